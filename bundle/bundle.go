// Package bundle reads and writes the container of an evidence bundle: a zip,
// or the folder it unpacks to. It knows nothing of what the files say; package
// verify does.
//
// A container is a stranger's input, so nothing is extracted to disk, and one
// that two tools could read differently is reported, not interpreted. The same
// rules hold for reading and writing:
//
//   - A name is relative, stays inside the container, and can be created on
//     Linux, macOS and Windows.
//   - No two names are equal, even ignoring case and Unicode normalisation.
//   - Every entry is a plain file or a folder. Links are never followed.
//   - Every byte of a zip belongs to exactly one entry or to the index, and
//     each entry's own header agrees with the index.
//   - Entries are stored or deflated, and not encrypted.
//   - The limits from [MaxEntries] on are kept.
//
// What zipping a bundle again changes makes no difference: an enclosing folder,
// folder entries, backslashes, order, compression, times, modes, Zip64, data
// descriptors, and the files that file managers leave behind.
package bundle

import (
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"io"
	"slices"
)

// Limits on a container. One that is past a limit is refused before any
// content is read, and offers no files.
const (
	// MaxEntries bounds the number of files and folders.
	MaxEntries = 10_000
	// MaxBytes bounds the size of all files together, unpacked. Ten million
	// requests take about 1.2 GB.
	MaxBytes int64 = 4 << 30
	// MaxDepth bounds the number of parts in a path.
	MaxDepth = 32
	// MaxNameBytes bounds the length of a path.
	MaxNameBytes = 1024
	// MaxHeaderBytes bounds a zip's index and entry headers together.
	MaxHeaderBytes = 16 << 20
)

// Kind says what a bundle was read from.
type Kind string

// A Loose file is one that is neither a zip nor named like one.
const (
	Zip    Kind = "zip"
	Folder Kind = "folder"
	Loose  Kind = "file"
)

// A Bundle is an opened container, sound or not.
type Bundle struct {
	// Kind is empty for a bundle made by [New].
	Kind Kind
	// Root is the folder that encloses the manifest and every other file, and
	// that was removed from their names. It is empty or ends in a slash.
	Root string
	// Files are sorted by name. Whatever can be read is listed, so that it can
	// be scanned: where Problems says so, names may be unsafe or repeated.
	Files []File
	// Problems lists what breaks the rules, and what is worth a note.
	Problems []Problem
	// Remarks holds whatever else in the container can carry text: comments,
	// extra fields, and the names of folders and of unreadable entries.
	Remarks []string

	source io.Closer
}

// A Problem is something wrong with a container, or worth saying about it.
type Problem struct {
	File    string // empty if it concerns the whole container
	Message string
	Hint    string
	Note    bool // not a failure
}

// New returns a bundle of the given files, held to the same rules for names
// and sizes as one that was read.
func New(files ...File) *Bundle {
	b := new(Bundle)
	b.admit(slices.Clone(files), nil)
	return b
}

// File returns the file of the given name.
func (b *Bundle) File(name string) (File, bool) {
	i := slices.IndexFunc(b.Files, func(f File) bool { return f.Name == name })
	if i < 0 {
		return File{}, false
	}
	return b.Files[i], true
}

// Close releases what [Open] opened. Files cannot be read afterwards.
func (b *Bundle) Close() error {
	if b.source == nil {
		return nil
	}
	return b.source.Close()
}

// Digest returns the digest of the bundle that has the given manifest: the
// manifest's SHA-256 in hexadecimal. The manifest lists the hashes of the other
// files, so the digest covers them all and survives zipping again.
func Digest(manifest []byte) string {
	sum := sha256.Sum256(manifest)
	return hex.EncodeToString(sum[:])
}

func (b *Bundle) fail(file, hint, format string, args ...any) {
	b.Problems = append(b.Problems, Problem{File: file, Message: fmt.Sprintf(format, args...), Hint: hint})
}

// Advice that several problems share.
const (
	hintDistrust = "do not unpack this; ask its author for the zip that evidence pack wrote"
	hintDamaged  = "the zip is damaged or was edited; download it again"
	hintLimit    = "no real bundle comes near this limit; check that this is the right path, and do not unpack it"
)

func (b *Bundle) failTooManyEntries() {
	b.fail("", hintLimit, "holds more than the limit of %d files and folders", MaxEntries)
}
