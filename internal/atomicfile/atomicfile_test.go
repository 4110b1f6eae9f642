package atomicfile

import (
	"errors"
	"io"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

func TestFailedWriteLeavesOnlyTheEarlierFile(t *testing.T) {
	dir := filepath.Join(t.TempDir(), "new")
	path := filepath.Join(dir, "out.zip")
	if err := WriteBytes(path, []byte("earlier")); err != nil {
		t.Fatal(err)
	}

	broken := errors.New("broken")
	err := Write(path, func(w io.Writer) error {
		_, err := io.WriteString(w, "half")
		return errors.Join(err, broken)
	})
	if !errors.Is(err, broken) {
		t.Fatalf("got error %v, want %v", err, broken)
	}
	if got, _ := os.ReadFile(path); string(got) != "earlier" {
		t.Errorf("the file now holds %q", got)
	}
	if left, _ := os.ReadDir(dir); len(left) != 1 {
		t.Errorf("the folder holds %v", left)
	}
}

func TestALinkIsWrittenThrough(t *testing.T) {
	dir := t.TempDir()
	file, link := filepath.Join(dir, "file"), filepath.Join(dir, "link")
	if err := errors.Join(WriteBytes(file, []byte("earlier")), os.Symlink(file, link)); err != nil {
		t.Skip("no links here:", err)
	}
	if err := WriteBytes(link, []byte("later")); err != nil {
		t.Fatal(err)
	}
	if got, _ := os.ReadFile(file); string(got) != "later" {
		t.Errorf("the file holds %q", got)
	}
}

func TestOnlyAFileIsReplaced(t *testing.T) {
	dir := t.TempDir()
	for _, path := range []string{dir, filepath.Join(dir, "new") + "/"} {
		if err := WriteBytes(path, nil); err == nil || !strings.Contains(err.Error(), "a folder, pipe or device") {
			t.Errorf("%s: got %v", path, err)
		}
	}
	if left, _ := os.ReadDir(dir); len(left) != 0 {
		t.Errorf("the folder holds %v", left)
	}
}
