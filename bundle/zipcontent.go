package bundle

import (
	"archive/zip"
	"bufio"
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"hash/crc32"
	"io"

	"github.com/klauspost/compress/flate"

	"evidence/internal/hint"
)

var (
	errChecksum = errors.New("content does not have the stated checksum")
	errEarlyEnd = errors.New("content ends before its entry does, and the rest may hide another")
)

// open returns the content of e, given its bytes in the zip.
func (e entry) open(packed *io.SectionReader) io.ReadCloser {
	if e.method == zip.Deflate {
		buffered := bufio.NewReaderSize(packed, int(min(e.packed, 64<<10)))
		return &contentReader{sized: sizedReader{flate.NewReader(buffered), e.size}, stated: e.crc, packed: buffered}
	}
	var stored io.Reader = packed
	if e.flags&flagDescriptor != 0 {
		stored = &descriptorWatch{r: packed}
	}
	return &contentReader{sized: sizedReader{io.NopCloser(stored), e.size}, stated: e.crc, packed: packed}
}

// A contentReader fails unless an entry's content is what its headers say, and
// takes up the whole entry.
type contentReader struct {
	sized       sizedReader
	packed      io.Reader
	crc, stated uint32
	err         error
}

func (r *contentReader) Read(p []byte) (int, error) {
	if r.err != nil {
		return 0, r.err
	}
	n, err := r.sized.Read(p)
	r.crc = crc32.Update(r.crc, crc32.IEEETable, p[:n])
	if errors.Is(err, io.EOF) {
		if left, _ := r.packed.Read(make([]byte, 1)); left > 0 {
			err = errEarlyEnd
		} else if r.crc != r.stated {
			err = errChecksum
		}
	}
	if err != nil && !errors.Is(err, io.EOF) {
		err = hint.With(fmt.Errorf("damaged zip entry: %w", err), hintDamaged)
	}
	r.err = err
	return n, err
}

func (r *contentReader) Close() error { return r.sized.Close() }

// A descriptorWatch fails on stored content that holds a data descriptor for
// the bytes before it. A tool that unpacks a stream has only the descriptor to
// tell it where such an entry ends, and would read on into a hidden one.
type descriptorWatch struct {
	r      io.Reader
	window []byte // the latest bytes, of which a descriptor may be the start
	offset int64  // of window in the content
}

func (w *descriptorWatch) Read(p []byte) (int, error) {
	const sizeAt, sizeEnd = 8, 12 // after the magic and the checksum
	n, err := w.r.Read(p)
	w.window = append(w.window, p[:n]...)
	for at := 0; ; at++ {
		i := bytes.Index(w.window[at:], []byte(descriptorMagic))
		if at += i; i < 0 || at+sizeEnd > len(w.window) {
			break
		}
		if binary.LittleEndian.Uint32(w.window[at+sizeAt:]) == uint32(w.offset+int64(at)) {
			return 0, errEarlyEnd
		}
	}
	done := max(0, len(w.window)-sizeEnd)
	w.window = append(w.window[:0], w.window[done:]...)
	w.offset += int64(done)
	return n, err
}
