package bundle

import (
	"archive/zip"
	"fmt"
	"io"
	"slices"
	"time"

	"github.com/klauspost/compress/flate"

	"evidence/internal/hint"
	"evidence/schema"
)

// compression is the level past which CSV rows shrink little and slowly.
const compression = 5

// Write writes files as a zip: the manifest first and the rest by name, with
// fixed times and modes, so that the same files give the same bytes. If the
// files break a rule for names or sizes, it writes nothing.
func Write(w io.Writer, files []File) error {
	b := New(files...)
	for _, p := range b.Problems {
		if !p.Note {
			return p.err()
		}
	}
	if i := slices.IndexFunc(b.Files, func(f File) bool { return f.Name == schema.ManifestFile }); i > 0 {
		b.Files = slices.Concat(b.Files[i:i+1], b.Files[:i], b.Files[i+1:])
	}

	compressor, err := flate.NewWriter(nil, compression)
	if err != nil {
		return err
	}
	archive := zip.NewWriter(w)
	archive.RegisterCompressor(zip.Deflate, func(w io.Writer) (io.WriteCloser, error) {
		compressor.Reset(w)
		return compressor, nil
	})
	for _, f := range b.Files {
		// Not 1980, the first year a zip can state: west of Greenwich, a file
		// unpacked with that date cannot be zipped again by every tool.
		header := &zip.FileHeader{Name: f.Name, Method: zip.Deflate, Modified: time.Date(2000, 1, 1, 12, 0, 0, 0, time.UTC)}
		header.SetMode(0o644)
		content, err := archive.CreateHeader(header)
		if err == nil {
			err = f.copyTo(content)
		}
		if err != nil {
			return fmt.Errorf("%s: %w", f.Name, err)
		}
	}
	return archive.Close()
}

func (p Problem) err() error {
	if p.File == "" {
		return fmt.Errorf("the bundle %s", p.Message)
	}
	return hint.With(fmt.Errorf("%q: %s", p.File, p.Message), "rename or remove the file")
}
