package text

import (
	"fmt"
	"io"
	"os"

	"evidence/schema"
)

// ReadFile reads a file or pipe that the caller named, within the limit for documents.
func ReadFile(path string) ([]byte, error) {
	f, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer f.Close()
	content, err := io.ReadAll(io.LimitReader(f, schema.MaxDocumentBytes+1))
	if len(content) > schema.MaxDocumentBytes {
		return nil, fmt.Errorf("%s is larger than the limit of %d MiB", path, schema.MaxDocumentBytes>>20)
	}
	return content, err
}
