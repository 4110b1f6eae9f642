package bundle

import (
	"archive/zip"
	"bytes"
	"fmt"
	"io"
	"os/exec"
	"slices"
	"testing"
	"testing/iotest"

	"evidence/internal/testenv"
	"evidence/schema"
)

func written(t *testing.T, files []File) []byte {
	t.Helper()
	var out bytes.Buffer
	must(t, Write(&out, files))
	return out.Bytes()
}

func TestWrittenZipReadsBack(t *testing.T) {
	archive := written(t, sampleFiles())
	wantSample(t, readZip(archive))

	other, err := zip.NewReader(bytes.NewReader(archive), int64(len(archive)))
	must(t, err)
	if first := other.File[0]; first.Name != schema.ManifestFile || first.Mode() != 0o644 {
		t.Errorf("the first entry is %s with mode %v", first.Name, first.Mode())
	}
}

func TestUnzipAcceptsWrittenZip(t *testing.T) {
	out, err := exec.Command(testenv.Tool(t, "unzip"), "-t", saved(t, "bundle.zip", written(t, sampleFiles()))).CombinedOutput()
	if err != nil {
		t.Errorf("%v\n%s", err, out)
	}
}

func TestSameFilesGiveSameBytes(t *testing.T) {
	var rows []byte
	for i := range 30_000 {
		rows = fmt.Appendf(rows, "control,retry,%d,%d\n", i, i*i%977)
	}
	whole := Bytes("requests.csv", rows)
	inPieces := whole
	inPieces.Open = func() (io.ReadCloser, error) { return io.NopCloser(iotest.HalfReader(bytes.NewReader(rows))), nil }

	backwards := append(sampleFiles(), inPieces)
	slices.Reverse(backwards)
	if !bytes.Equal(written(t, append(sampleFiles(), whole)), written(t, backwards)) {
		t.Error("the order of the files, or the size of reads, changes the zip")
	}
}

func TestWriteRefusesWrongSize(t *testing.T) {
	f := Bytes("runs.csv", []byte("rows"))
	f.Size++
	if err := Write(io.Discard, []File{f}); err == nil {
		t.Error("no error")
	}
}
