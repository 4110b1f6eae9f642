// Package filetype tells data from programs, by a file's first bytes and by
// its name. The content decides first, so renaming a program does not help.
package filetype

import (
	"bytes"
	"path"
	"slices"
	"strings"

	"evidence/internal/text"
)

// Class is what opening a file may do.
type Class int

// The classes.
const (
	Data    Class = iota // known to be inert
	Unknown              // neither known to be data nor to run
	Script               // text that runs, by its name or its first line
	Program              // compiled code, a shortcut or an installer
	Archive              // may hold anything
)

// Type is the verdict on one file.
type Type struct {
	Class Class
	What  string // a noun phrase, such as "an ELF program"; "" for data
}

// The extensions of what is known to be data.
const (
	textExtensions  = ".json .jsonl .ndjson .csv .tsv .md .txt .log .xml .yaml .yml .sig"
	imageExtensions = ".png .jpg .jpeg .gif .webp"
)

// NamedAsData reports whether a file's name promises that it is inert.
func NamedAsData(name string) bool {
	return slices.Contains(strings.Fields(textExtensions+" "+imageExtensions), strings.ToLower(path.Ext(name)))
}

// Of classifies a file by its slash-separated name and its first kilobyte or more.
func Of(name string, head []byte) Type {
	if t, ok := byContent(head); ok {
		return t
	}
	// Windows ignores trailing dots and spaces, so "run.bat." runs.
	base := strings.ToLower(strings.TrimRight(path.Base(name), ". "))
	extension := path.Ext(base)
	among := func(list string) bool { return slices.Contains(strings.Fields(list), extension) }
	decoded := bytes.TrimLeft(text.Decode(head), " \t\r\n")
	switch {
	case bytes.HasPrefix(decoded, []byte("#!")):
		return Type{Script, `a script (it begins with "#!")`}
	case among(".exe .dll .com .scr .pif .cpl .msi .msix .appx .lnk .app .dylib .so .node .wasm .class .jar .apk .deb .rpm .pkg .dmg .appimage .pyc"):
		return Type{Program, "a program, by its name"}
	case among(".bat .cmd .ps1 .psm1 .vbs .vbe .js .mjs .cjs .jse .wsf .wsh .hta .reg .url .scf .sh .bash .zsh .command .desktop .scpt .py .pyw .rb .pl .php"):
		return Type{Script, "a script, by its name"}
	case among(".html .htm .xhtml .mht .mhtml .svg .svgz .chm .docm .xlsm .pptm"):
		return Type{Script, "a document that can run scripts, by its name"}
	case among(".zip .tar .gz .tgz .bz2 .xz .zst .7z .rar .cab .iso"):
		return Type{Archive, "an archive, by its name"}
	case among(imageExtensions):
		if isImage(head) {
			return Type{}
		}
		return Type{Unknown, "not the image that its name says"}
	case isBinaryClutter(base), strings.HasPrefix(base, "._") && bytes.HasPrefix(head, []byte("\x00\x05\x16\x07")):
		return Type{}
	case isTextClutter(base), among(textExtensions), base == "license", base == "licence", base == "readme":
		return ofText(extension, decoded)
	}
	return Type{Unknown, "not of a type known to be data"}
}

func ofText(extension string, decoded []byte) Type {
	if bytes.IndexByte(decoded, 0) >= 0 {
		return Type{Unknown, "binary, though its name says text"}
	}
	// A browser runs the scripts of an XML file in these namespaces.
	if extension == ".xml" && (bytes.Contains(decoded, []byte("w3.org/1999/xhtml")) ||
		bytes.Contains(decoded, []byte("w3.org/2000/svg")) || bytes.Contains(decoded, []byte("<?xml-stylesheet"))) {
		return Type{Script, "a web page or drawing that can run scripts"}
	}
	return Type{}
}

var signatures = [...]struct {
	offset int
	magic  string
	Type
}{
	{0, "\x7fELF", Type{Program, "an ELF program"}},
	{0, "\xfe\xed\xfa\xce", Type{Program, "a Mach-O program"}},
	{0, "\xfe\xed\xfa\xcf", Type{Program, "a Mach-O program"}},
	{0, "\xce\xfa\xed\xfe", Type{Program, "a Mach-O program"}},
	{0, "\xcf\xfa\xed\xfe", Type{Program, "a Mach-O program"}},
	{0, "\xca\xfe\xba\xbe", Type{Program, "a Java class or Mach-O program"}},
	{0, "\xca\xfe\xba\xbf", Type{Program, "a Mach-O program"}},
	{0, "\x00asm", Type{Program, "a WebAssembly module"}},
	{0, "dex\n03", Type{Program, "an Android program"}},
	{0, "L\x00\x00\x00\x01\x14\x02\x00", Type{Program, "a Windows shortcut"}},
	{0, "\xed\xab\xee\xdb", Type{Program, "an RPM package"}},
	{0, "PK\x03\x04", Type{Archive, "a zip archive"}},
	{0, "PK\x05\x06", Type{Archive, "a zip archive"}},
	{0, "PK\x07\x08", Type{Archive, "a zip archive"}},
	{0, "\x1f\x8b", Type{Archive, "a gzip archive"}},
	{4, "1AY&SY", Type{Archive, "a bzip2 archive"}},
	{0, "\xfd7zXZ\x00", Type{Archive, "an xz archive"}},
	{0, "\x28\xb5\x2f\xfd", Type{Archive, "a Zstandard archive"}},
	{0, "7z\xbc\xaf\x27\x1c", Type{Archive, "a 7-Zip archive"}},
	{0, "Rar!\x1a\x07", Type{Archive, "a RAR archive"}},
	{0, "MSCF\x00", Type{Archive, "a cabinet archive"}},
	{0, "xar!\x00", Type{Archive, "a macOS package"}},
	{0, "!<arch>\n", Type{Archive, "an ar archive"}},
	{257, "ustar\x00", Type{Archive, "a tar archive"}},
	{257, "ustar  \x00", Type{Archive, "a tar archive"}},
	{0, "SQLite format 3\x00", Type{Unknown, "an SQLite database"}},
}

func byContent(head []byte) (Type, bool) {
	for _, s := range signatures {
		if len(head) > s.offset && bytes.HasPrefix(head[s.offset:], []byte(s.magic)) {
			return s.Type, true
		}
	}
	// Text can begin with "MZ" too, but has no NUL bytes.
	if bytes.HasPrefix(head, []byte("MZ")) && bytes.IndexByte(head, 0) >= 0 {
		return Type{Program, "a Windows program"}, true
	}
	return Type{}, false
}

func isImage(head []byte) bool {
	s := string(head[:min(len(head), 12)])
	return strings.HasPrefix(s, "\x89PNG\r\n\x1a\n") || strings.HasPrefix(s, "\xff\xd8\xff") || strings.HasPrefix(s, "GIF8") ||
		strings.HasPrefix(s, "RIFF") && strings.HasSuffix(s, "WEBP")
}
