package bundle

import (
	"bytes"
	"fmt"
	"io"
	"os"
	"path"
	"path/filepath"
	"strings"

	"evidence/internal/hint"
	"evidence/schema"
)

// Open reads the zip, folder or loose file at path. The error is for a path
// that cannot be opened at all; what is wrong with a container is in
// [Bundle.Problems]. The caller closes the bundle.
func Open(path string) (*Bundle, error) {
	// Before opening, because opening a named pipe can block.
	info, err := os.Stat(path)
	if err != nil {
		return nil, err
	}
	if info.IsDir() {
		root, err := os.OpenRoot(path)
		if err != nil {
			return nil, err
		}
		b := ReadFS(root.FS())
		b.source = root
		return b, nil
	}
	if !info.Mode().IsRegular() {
		return nil, hint.With(fmt.Errorf("%s is neither a file nor a folder", path),
			"a zip cannot be read from a pipe or device; save it to a file first")
	}
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	b := ReadFile(filepath.Base(path), file, info.Size())
	b.source = file
	return b, nil
}

// ReadFile is [ReadZip] for a file that starts like a zip or is named like
// one. Any other, such as a workflow.json, becomes a bundle of that one file
// and a problem that says so.
func ReadFile(name string, r io.ReaderAt, size int64) *Bundle {
	if hasZipName(name) || bytes.HasPrefix(head(r), []byte(localMagic)) {
		return ReadZip(r, size)
	}
	b := &Bundle{Kind: Loose}
	advice := "no number can be checked without the rest of a bundle; evidence scan runs the safety checks alone"
	if name == schema.ManifestFile {
		advice = "give the folder that holds it"
	}
	b.fail("", advice, "is a single file, not a bundle")
	files := []File{{Name: name, Size: size, Open: func() (io.ReadCloser, error) {
		return &sizedReader{io.NopCloser(io.NewSectionReader(r, 0, size)), size}, nil
	}}}
	if b.withinLimits(files, nil) {
		b.Files = files
	}
	return b
}

func hasZipName(name string) bool { return strings.EqualFold(path.Ext(name), ".zip") }

// head returns as much of the start of r as can be read, up to 512 bytes.
func head(r io.ReaderAt) []byte {
	start := make([]byte, 512)
	n, _ := r.ReadAt(start, 0)
	return start[:n]
}

// failNotZip names what a file without a zip's end record is instead.
func (b *Bundle) failNotZip(start []byte) {
	content := strings.TrimLeft(string(start), "\ufeff \t\r\n")
	switch {
	case len(start) == 0:
		b.fail("", "the download did not start; download it again", "is empty")
	case strings.HasPrefix(content, "PK"):
		b.fail("", "the download was cut short; download it again", "starts like a zip, but its end is missing")
	case strings.HasPrefix(content, "version https://git-lfs."):
		b.fail("", "run git lfs pull, or check out with LFS turned on", "is a Git LFS pointer, not the zip it points to")
	case strings.HasPrefix(content, "<"):
		b.fail("", "a sign-in, error or preview page was saved in its place; use the link to the raw file", "is a web page, not a zip")
	case strings.HasPrefix(content, "{"), strings.HasPrefix(content, "["):
		b.fail("", "it may be a server's error message, or a workflow: evidence scan checks one of those", "is JSON, not a zip")
	default:
		b.fail("", "if it is another kind of archive, unpack it and give the folder", "is not a zip")
	}
}

// checkNotWrapped recognises a container that holds a bundle instead of being
// one, as the download of a CI artefact does.
func (b *Bundle) checkNotWrapped(advice string) {
	wrapped := ""
	for _, f := range b.Files {
		switch {
		case f.Name == schema.ManifestFile, f.Name == schema.WorkflowFile:
			return
		case wrapped == "" && !f.Clutter && hasZipName(f.Name):
			wrapped = f.Name
		}
	}
	if wrapped != "" {
		b.fail(wrapped, advice, "is a zip inside the %s, where a bundle's own files should be", b.Kind)
	}
}
