package bundle

import (
	"errors"
	"io"
	"io/fs"
	"path"
	"slices"
	"strings"
)

// ReadFS reads a bundle from a folder.
func ReadFS(fsys fs.FS) *Bundle {
	b := &Bundle{Kind: Folder}
	w := folderWalk{bundle: b, fsys: fsys}
	w.visit(".", 0)
	if w.entries > MaxEntries {
		b.failTooManyEntries()
		return b
	}
	b.admit(w.files, w.folders)
	b.checkNotWrapped("give the zip itself, not the folder that holds it")
	return b
}

// A folderWalk differs from [fs.WalkDir] in that it never lists more of a
// folder than the limits allow.
type folderWalk struct {
	bundle  *Bundle
	fsys    fs.FS
	entries int
	files   []File
	folders []string
}

func (w *folderWalk) visit(folder string, depth int) {
	entries, err := w.list(folder)
	if err != nil {
		w.failUnreadable(folder, err)
	}
	w.entries += len(entries)
	for _, entry := range entries {
		if w.entries > MaxEntries {
			return
		}
		name := path.Join(folder, entry.Name())
		switch {
		case entry.IsDir():
			w.folders = append(w.folders, name)
			if depth < MaxDepth {
				w.visit(name, depth+1)
			}
		case entry.Type().IsRegular():
			w.addFile(name, entry)
		default:
			w.bundle.Remarks = append(w.bundle.Remarks, name)
			w.bundle.fail(name, "put a copy of the file in its place", "is a link or special file, and was not followed")
		}
	}
}

// list returns a folder's entries by name, stopping once there are too many.
func (w *folderWalk) list(folder string) ([]fs.DirEntry, error) {
	file, err := w.fsys.Open(folder)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	dir, ok := file.(fs.ReadDirFile)
	if !ok {
		return nil, errors.ErrUnsupported
	}
	var entries []fs.DirEntry
	for err == nil && len(entries) <= MaxEntries {
		var more []fs.DirEntry
		more, err = dir.ReadDir(MaxEntries)
		entries = append(entries, more...)
	}
	if err != nil && !errors.Is(err, io.EOF) {
		return nil, err
	}
	slices.SortFunc(entries, func(a, b fs.DirEntry) int { return strings.Compare(a.Name(), b.Name()) })
	return entries, nil
}

func (w *folderWalk) addFile(name string, entry fs.DirEntry) {
	info, err := entry.Info()
	if err != nil {
		w.failUnreadable(name, err)
		return
	}
	w.files = append(w.files, File{Name: name, Size: info.Size(), Open: func() (io.ReadCloser, error) {
		file, err := w.fsys.Open(name)
		if err != nil {
			return nil, err
		}
		return &sizedReader{file, info.Size()}, nil
	}})
}

func (w *folderWalk) failUnreadable(name string, err error) {
	w.bundle.fail(name, "check its name and permissions", "cannot be read: %v", err)
}
