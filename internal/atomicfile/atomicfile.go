// Package atomicfile writes a file whole or not at all.
package atomicfile

import (
	"bufio"
	"crypto/rand"
	"errors"
	"io"
	"os"
	"path/filepath"
)

// Write replaces path with what write produces, creating its folder if need
// be. If anything fails, an earlier file at path stays as it was.
func Write(path string, write func(io.Writer) error) error {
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

// WriteBytes is [Write] for content that is already in memory.
func WriteBytes(path string, content []byte) error {
	return Write(path, func(w io.Writer) error {
		_, err := w.Write(content)
		return err
	})
}
