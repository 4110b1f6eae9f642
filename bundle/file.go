package bundle

import (
	"bytes"
	"errors"
	"fmt"
	"io"
)

// ErrTooLarge is returned by [File.ReadAll] for a file past the caller's limit.
var ErrTooLarge = errors.New("file is too large")

var errSize = errors.New("content is not of the stated size")

// A File is one file of a bundle.
type File struct {
	// Name is the path below [Bundle.Root], with slashes, in Unicode NFC.
	Name string
	// Size is the length of the content, unpacked.
	Size int64
	// Open starts reading the content. It may be called repeatedly and
	// concurrently. For a file of a zip or folder, reading fails rather than
	// yield more or less than Size bytes; a wrong checksum fails at the end.
	Open func() (io.ReadCloser, error)
	// Clutter marks what a file manager leaves behind, such as .DS_Store.
	// It is no part of the evidence, but should be scanned like the rest.
	Clutter bool
}

// Bytes returns a file with the given content, which it does not copy.
func Bytes(name string, content []byte) File {
	return File{
		Name: name,
		Size: int64(len(content)),
		Open: func() (io.ReadCloser, error) { return io.NopCloser(bytes.NewReader(content)), nil },
	}
}

// ReadAll returns the content. If that is more than limit bytes, it reads
// nothing and returns an error that wraps [ErrTooLarge].
func (f File) ReadAll(limit int64) ([]byte, error) {
	if f.Size > limit {
		return nil, fmt.Errorf("%w: %d bytes, and the limit is %d", ErrTooLarge, f.Size, limit)
	}
	content := bytes.NewBuffer(make([]byte, 0, f.Size+bytes.MinRead))
	if err := f.copyTo(content); err != nil {
		return nil, err
	}
	return content.Bytes(), nil
}

func (f File) copyTo(w io.Writer) error {
	r, err := f.Open()
	if err != nil {
		return err
	}
	defer r.Close()
	_, err = io.Copy(w, &sizedReader{r, f.Size})
	return err
}

// A sizedReader fails unless its source holds exactly the expected bytes.
type sizedReader struct {
	io.ReadCloser
	left int64
}

func (r *sizedReader) Read(p []byte) (int, error) {
	n, err := r.ReadCloser.Read(p)
	r.left -= int64(n)
	if r.left < 0 || r.left > 0 && errors.Is(err, io.EOF) {
		return 0, errSize
	}
	return n, err
}
