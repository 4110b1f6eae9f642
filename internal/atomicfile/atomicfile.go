// Package atomicfile writes a file whole or not at all.
package atomicfile

import (
	"bufio"
	"crypto/rand"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"

	"evidence/internal/hint"
)

// Write replaces path with what write produces, creating its folder if need
// be. If anything fails, an earlier file at path stays as it was.
func Write(path string, write func(io.Writer) error) error {
	path, err := destination(path)
	if err != nil {
		return err
	}
	dir, name := filepath.Split(path)
	if err := os.MkdirAll(filepath.Clean(dir), 0o777); err != nil {
		return err
	}
	// Not os.CreateTemp: its mode 0600 would outlive the rename.
	draft, err := os.OpenFile(filepath.Join(dir, "."+name+"."+rand.Text()), os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o666)
	if err != nil {
		return err
	}
	defer os.Remove(draft.Name())

	if earlier, err := os.Stat(path); err == nil {
		_ = draft.Chmod(earlier.Mode().Perm()) // not every file system has modes
	}
	buffered := bufio.NewWriterSize(draft, 1<<16)
	if err := errors.Join(write(buffered), buffered.Flush(), draft.Sync(), draft.Close()); err != nil {
		return err
	}
	return os.Rename(draft.Name(), path)
}

// destination looks through links, and refuses what is not a file: renaming
// would replace the link, pipe or device itself.
func destination(path string) (string, error) {
	info, err := os.Stat(path)
	if _, name := filepath.Split(path); name == "" || (err == nil && !info.Mode().IsRegular()) {
		return "", hint.With(fmt.Errorf("cannot write %s: it is a folder, pipe or device", path), "name a file")
	}
	if err != nil {
		return path, nil //nolint:nilerr // a new file; creating it shows any other cause
	}
	return filepath.EvalSymlinks(path)
}

// WriteBytes is [Write] for content that is already in memory.
func WriteBytes(path string, content []byte) error {
	return Write(path, func(w io.Writer) error {
		_, err := w.Write(content)
		return err
	})
}
