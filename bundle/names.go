package bundle

import (
	"fmt"
	"path"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/cases"
	"golang.org/x/text/unicode/norm"

	"evidence/internal/filetype"
	"evidence/internal/text"
	"evidence/schema"
)

// admit applies the rules for names and sizes, and sets b.Files. Every way of
// making a bundle ends here.
func (b *Bundle) admit(files []File, folders []string) {
	if !b.withinLimits(files, folders) {
		return
	}
	for i := range files {
		files[i].Name = cleanName(files[i].Name)
		files[i].Clutter = filetype.IsClutter(files[i].Name)
	}
	for i := range folders {
		folders[i] = strings.TrimSuffix(cleanName(folders[i]), "/")
	}
	folders = slices.DeleteFunc(folders, func(name string) bool { return name == "" || name == "." })
	slices.SortStableFunc(files, byName)

	b.Root = enclosingFolder(files)
	for _, name := range folders {
		if fault := unsafeName(name); fault != "" {
			b.fail(name, hintDistrust, "the folder's name %s", fault)
		}
	}
	for _, f := range files {
		b.checkName(f.Name)
	}
	b.checkDistinct(files, folders)

	b.Remarks = append(b.Remarks, folders...)
	if b.Root != "" {
		b.Remarks = append(b.Remarks, b.Root)
		removeRoot(files, b.Root)
	}
	b.Files = files
	b.noteClutter()
}

func byName(a, b File) int { return strings.Compare(a.Name, b.Name) }

func (b *Bundle) withinLimits(files []File, folders []string) bool {
	if len(files)+len(folders) > MaxEntries {
		b.failTooManyEntries()
		return false
	}
	names, room := slices.Clone(folders), MaxBytes
	for _, f := range files {
		if f.Size < 0 || f.Size > room {
			b.fail("", hintLimit, "unpacks to more than the limit of %d GiB", MaxBytes>>30)
			return false
		}
		room -= f.Size
		names = append(names, f.Name)
	}
	for _, name := range names {
		if len(name) > MaxNameBytes {
			b.fail("", hintLimit, "holds a path longer than the limit of %d bytes", MaxNameBytes)
			return false
		}
		if strings.Count(strings.TrimSuffix(cleanName(name), "/"), "/") >= MaxDepth {
			b.fail("", hintLimit, "nests folders deeper than the limit of %d", MaxDepth)
			return false
		}
	}
	return true
}

// cleanName undoes what differs from one zip tool to the next.
func cleanName(name string) string {
	return norm.NFC.String(strings.TrimPrefix(strings.ReplaceAll(name, `\`, "/"), "./"))
}

func (b *Bundle) noteClutter() {
	clutter := slices.DeleteFunc(slices.Clone(b.Files), func(f File) bool { return !f.Clutter })
	if len(clutter) == 0 {
		return
	}
	message := "left by a file manager, and no part of the evidence"
	if others := len(clutter) - 1; others > 0 {
		message += fmt.Sprintf(" (as with %s)", text.Count(others, "other file"))
	}
	b.Problems = append(b.Problems, Problem{File: clutter[0].Name, Message: message, Note: true})
}

// enclosingFolder returns the folder that holds a manifest and, clutter aside,
// every file. Without a manifest there is none: the names in any other zip
// are more use to a reader as they are.
func enclosingFolder(files []File) string {
	root, found := "", false
	for _, f := range files {
		folder, base := path.Split(f.Name)
		if base == schema.ManifestFile && !f.Clutter && (!found || len(folder) < len(root)) {
			root, found = folder, true
		}
	}
	outside := func(f File) bool { return !f.Clutter && !strings.HasPrefix(f.Name, root) }
	if root == "" || unsafeName(strings.TrimSuffix(root, "/")) != "" || slices.ContainsFunc(files, outside) {
		return ""
	}
	return root
}

func removeRoot(files []File, root string) {
	// Clutter can lie both beside the root and in it, under one name.
	beside := make(map[string]bool)
	for _, f := range files {
		beside[f.Name] = !strings.HasPrefix(f.Name, root)
	}
	for i, f := range files {
		if name := strings.TrimPrefix(f.Name, root); !beside[name] {
			files[i].Name = name
		}
	}
	slices.SortStableFunc(files, byName)
}

func (b *Bundle) checkName(name string) {
	// The root is named by whoever zipped the bundle again, in their system's
	// encoding and by its rules. It need only be safe.
	_, below, enclosed := strings.Cut(name, b.Root)
	if !enclosed {
		below = name
	}
	if fault := unsafeName(name); fault != "" {
		b.fail(name, hintDistrust, "the name %s", fault)
	} else if fault := unportableName(below); fault != "" {
		b.fail(below, "rename the file, so that it unpacks under the same name everywhere", "the name %s", fault)
	}
}

// unsafeName says why unpacking name could write somewhere unexpected, or
// returns "".
func unsafeName(name string) string {
	switch {
	case strings.HasPrefix(name, "/"):
		return "is an absolute path"
	case len(name) > 1 && name[1] == ':' && unicode.IsLetter(rune(name[0])):
		return "starts with a Windows drive"
	case strings.ContainsFunc(name, func(r rune) bool { return r < ' ' || r == 0x7f }):
		return "holds a control character"
	}
	for part := range strings.SplitSeq(name, "/") {
		switch {
		case strings.TrimRight(part, " ") == "..":
			return "leads out of its folder with .."
		case strings.Trim(part, ". ") == "":
			return "has an empty part"
		case isDevice(part):
			return "is that of a device on Windows"
		}
	}
	return ""
}

// isDevice follows Microsoft's "Naming Files, Paths, and Namespaces": these
// names are reserved in any folder and with any extension.
func isDevice(part string) bool {
	if end := strings.IndexAny(part, ".:"); end >= 0 {
		part = part[:end]
	}
	part = strings.ToUpper(strings.TrimRight(part, " "))
	if strings.HasPrefix(part, "COM") || strings.HasPrefix(part, "LPT") {
		return utf8.RuneCountInString(part) == 4 && strings.ContainsAny(part[3:], "123456789¹²³")
	}
	return slices.Contains([]string{"CON", "PRN", "AUX", "NUL", "CONIN$", "CONOUT$"}, part)
}

// unportableName says why name would not be the same on every system, or
// returns "".
func unportableName(name string) string {
	invisible := func(r rune) bool {
		return unicode.IsControl(r) || unicode.Is(unicode.Bidi_Control, r) || r == '\ufeff'
	}
	switch {
	case !utf8.ValidString(name):
		return "is not UTF-8"
	case strings.ContainsFunc(name, invisible):
		return "holds an invisible character that can disguise it"
	case strings.ContainsAny(strings.TrimSuffix(name, filetype.ZoneSuffix), `<>:"|?*`):
		return "holds a character that Windows forbids"
	case strings.Contains(name+"/", "./"), strings.Contains(name+"/", " /"):
		return "has a part that ends in a dot or space, which Windows drops"
	}
	return ""
}

// checkDistinct reports names that some file system would take for the same.
func (b *Bundle) checkDistinct(files []File, folders []string) {
	fold := cases.Fold()
	// Folding is what macOS compares; Windows compares upper case.
	key := func(name string) string { return norm.NFC.String(fold.String(strings.ToUpper(name))) }

	isFolder := make(map[string]bool)
	markParents := func(key string) {
		for i := range len(key) {
			if key[i] == '/' {
				isFolder[key[:i]] = true
			}
		}
	}
	for _, name := range folders {
		markParents(key(name) + "/")
	}
	keys := make([]string, len(files))
	for i, f := range files {
		keys[i] = key(f.Name)
		markParents(keys[i])
	}

	first := make(map[string]string)
	for i, f := range files {
		name := strings.TrimPrefix(f.Name, b.Root)
		earlier, repeated := first[keys[i]]
		switch {
		case repeated && earlier == name:
			b.fail(name, hintDistrust, "the name occurs twice, and tools differ in which file they keep")
		case repeated:
			b.fail(name, hintDistrust, "the name differs from %q only in case, so one file can replace the other", earlier)
		case isFolder[keys[i]]:
			b.fail(name, hintDistrust, "the name is that of both a file and a folder")
		default:
			first[keys[i]] = name
		}
	}
}
