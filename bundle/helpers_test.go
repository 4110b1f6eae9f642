package bundle

import (
	"archive/zip"
	"bytes"
	"encoding/binary"
	"io"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"evidence/internal/hint"
	"evidence/schema"
)

// sample is the content of the bundle that the tests zip in various ways.
func sample() map[string]string {
	return map[string]string{
		schema.ManifestFile: `{"format":1}`,
		"empty.csv":         "",
		"méthode.md":        "方法\n",
		"runs.csv":          strings.Repeat("control,retry,success\n", 200),
	}
}

func sampleFiles() []File {
	var files []File
	for name, content := range sample() {
		files = append(files, Bytes(name, []byte(content)))
	}
	return files
}

func writeSample(t *testing.T, dir string) {
	t.Helper()
	must(t, os.MkdirAll(dir, 0o777))
	for name, content := range sample() {
		must(t, os.WriteFile(filepath.Join(dir, name), []byte(content), 0o666))
	}
}

type member struct {
	zip.FileHeader
	content string
}

func named(name, content string) member {
	return member{zip.FileHeader{Name: name, Method: zip.Deflate}, content}
}

// members returns the sample by name, each changed by edit.
func members(edit func(*member)) []member {
	var all []member
	for _, name := range slices.Sorted(maps.Keys(sample())) {
		m := named(name, sample()[name])
		if edit != nil {
			edit(&m)
		}
		all = append(all, m)
	}
	return all
}

func under(folder string) []member {
	return members(func(m *member) { m.Name = folder + m.Name })
}

// zipOf zips with archive/zip. A member that states a packed size is written
// as it is, true or not.
func zipOf(tb testing.TB, all ...member) []byte {
	tb.Helper()
	var out bytes.Buffer
	w := zip.NewWriter(&out)
	for _, m := range all {
		create := w.CreateHeader
		if m.CompressedSize64 != 0 {
			create = w.CreateRaw
		}
		content, err := create(&m.FileHeader)
		must(tb, err)
		_, err = io.WriteString(content, m.content)
		must(tb, err)
	}
	must(tb, w.Close())
	return out.Bytes()
}

// with zips the sample and some more.
func with(tb testing.TB, more ...member) []byte {
	tb.Helper()
	return zipOf(tb, append(members(nil), more...)...)
}

// patch edits the last record that starts with magic.
func patch[T any](t *testing.T, archive []byte, magic string, edit func(*T)) []byte {
	t.Helper()
	archive = bytes.Clone(archive)
	raw := archive[bytes.LastIndex(archive, []byte(magic)):]
	var record T
	_, err := binary.Decode(raw, binary.LittleEndian, &record)
	must(t, err)
	edit(&record)
	_, err = binary.Encode(raw, binary.LittleEndian, &record)
	must(t, err)
	return archive
}

// asZip64 puts Zip64 end records ahead of the end record.
func asZip64(t *testing.T, archive []byte) []byte {
	t.Helper()
	at := bytes.LastIndex(archive, []byte(endMagic))
	wide := end64Record{Magic: [4]byte([]byte(end64Magic)), Len: 44}
	archive = patch(t, archive, endMagic, func(e *endRecord) {
		wide.Count, wide.CountHere = uint64(e.Count), uint64(e.Count)
		wide.IndexLen, wide.IndexOffset = uint64(e.IndexLen), uint64(e.IndexOffset)
		e.Count, e.CountHere, e.IndexLen, e.IndexOffset = 0xffff, 0xffff, 0xffffffff, 0xffffffff
	})
	records, err := binary.Append(nil, binary.LittleEndian, struct {
		End     end64Record
		Locator end64Locator
	}{wide, end64Locator{Magic: [4]byte([]byte(locatorMagic)), Offset: uint64(at), Disks: 1}})
	must(t, err)
	return slices.Insert(archive, at, records...)
}

func extraField(id uint16, content string) []byte {
	le := binary.LittleEndian
	return append(le.AppendUint16(le.AppendUint16(nil, id), uint16(len(content))), content...)
}

func readZip(archive []byte) *Bundle { return ReadZip(bytes.NewReader(archive), int64(len(archive))) }

// examine reads every file, and returns the evidence and each failure with its
// hint.
func examine(b *Bundle) (contents map[string]string, failures []string) {
	for _, p := range b.Problems {
		if !p.Note {
			failures = append(failures, p.File+": "+p.Message+" "+p.Hint)
		}
	}
	contents = make(map[string]string)
	for _, f := range b.Files {
		content, err := f.ReadAll(1 << 20)
		if err != nil {
			failures = append(failures, f.Name+": "+err.Error()+" "+hint.Of(err))
		} else if !f.Clutter {
			contents[f.Name] = string(content)
		}
	}
	return contents, failures
}

func wantSample(t *testing.T, b *Bundle) {
	t.Helper()
	contents, failures := examine(b)
	if len(failures) > 0 {
		t.Errorf("failed: %q", failures)
	}
	if diff := cmp.Diff(sample(), contents); diff != "" {
		t.Errorf("contents (-want +got):\n%s", diff)
	}
}

func wantFailure(t *testing.T, b *Bundle, want string) {
	t.Helper()
	if _, failures := examine(b); !strings.Contains(strings.Join(failures, "\n"), want) {
		t.Errorf("got failures %q, want one with %q", failures, want)
	}
}

func must(tb testing.TB, err error) {
	tb.Helper()
	if err != nil {
		tb.Fatal(err)
	}
}
