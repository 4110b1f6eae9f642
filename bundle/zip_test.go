package bundle

import (
	"archive/zip"
	"bytes"
	"compress/flate"
	"encoding/binary"
	"fmt"
	"hash/crc32"
	"io"
	"io/fs"
	"slices"
	"strings"
	"testing"
	"time"

	"golang.org/x/text/unicode/norm"
)

func TestOrdinaryZips(t *testing.T) {
	backwards := members(nil)
	slices.Reverse(backwards)
	javaFolder := member{zip.FileHeader{Name: "b_", Method: zip.Deflate, CompressedSize64: 2}, "\x03\x00"}

	for name, archive := range map[string][]byte{
		"plain":              with(t),
		"another order":      zipOf(t, backwards...),
		"stored, descriptor": zipOf(t, members(func(m *member) { m.Method = zip.Store })...),
		"time stamps":        zipOf(t, members(func(m *member) { m.Modified = time.Unix(1e9, 0) })...),
		"mode 0777":          zipOf(t, members(func(m *member) { m.SetMode(0o777) })...),
		"decomposed names":   zipOf(t, members(func(m *member) { m.Name = norm.NFD.String(m.Name) })...),
		"Zip64":              asZip64(t, with(t)),
		"enclosing folder":   zipOf(t, append(under("我的 bundle/"), named("我的 bundle/", ""))...),
		"enclosing path":     zipOf(t, under("dist/run 22:00/")...),
		"leading dot":        zipOf(t, append(under("./"), named("./", ""))...),
		"backslashes":        zipOf(t, append(under(`bundle\`), named(`bundle\`, ""))...),
		"folder in GBK":      zipOf(t, under("\xd6\xa4\xbe\xdd/")...),
		"deflated folder":    bytes.ReplaceAll(zipOf(t, append(under("b/"), javaFolder)...), []byte("b_"), []byte("b/")),
		"folder in two encodings": zipOf(t, members(func(m *member) {
			m.Extra = extraField(extraUnicodePath, "\x01crc.证据/"+m.Name)
			m.Name = "__/" + m.Name
		})...),
		"Finder": zipOf(t, append(under("b/"),
			named(".DS_Store", "x"), named("b/.DS_Store", "y"), named("__MACOSX/", ""), named("__MACOSX/b/._runs.csv", "z"))...),
		"Explorer and WSL": with(t, named("Thumbs.db", "x"), named("desktop.ini", "y"), named("runs.csv:Zone.Identifier", "z")),
	} {
		t.Run(name, func(t *testing.T) { wantSample(t, readZip(archive)) })
	}
}

func TestClutterIsNotedAndOffered(t *testing.T) {
	b := readZip(zipOf(t, append(under("b/"), named(".DS_Store", "beside"), named("b/.DS_Store", "inside"))...))
	for name, want := range map[string]string{".DS_Store": "beside", "b/.DS_Store": "inside"} {
		f, ok := b.File(name)
		if !ok || !f.Clutter {
			t.Fatalf("%s is not offered as clutter", name)
		}
		if got, err := f.ReadAll(100); string(got) != want {
			t.Errorf("%s holds %q (error %v), want %q", name, got, err, want)
		}
	}
	if len(b.Problems) != 1 || !b.Problems[0].Note || b.Root != "b/" {
		t.Errorf("got problems %v and root %q", b.Problems, b.Root)
	}
}

func TestRootStaysWithoutManifest(t *testing.T) {
	if _, ok := readZip(zipOf(t, named(".n8n/config", "{}"))).File(".n8n/config"); !ok {
		t.Error("the file lost its folder")
	}
}

func TestRemarksHoldAllOtherText(t *testing.T) {
	all := append(under("the-root/"), named("the-root/the-folder/", ""), named("the-root/the-link", ""))
	all[0].Comment, all[1].Extra = "the-entry-comment", extraField(0xcafe, "the-extra")
	all[len(all)-1].SetMode(fs.ModeSymlink)
	archive := patch(t, zipOf(t, all...), endMagic, func(e *endRecord) { e.CommentLen = 11 })

	got := strings.Join(readZip(append(archive, "the-comment"...)).Remarks, "\n")
	for _, want := range []string{"the-root", "the-folder", "the-link", "the-entry-comment", "the-extra", "the-comment"} {
		if !strings.Contains(got, want) {
			t.Errorf("%q is not among the remarks %q", want, got)
		}
	}
}

func TestAmbiguousZips(t *testing.T) {
	plain := with(t)
	entry := func(edit func(*member)) []byte {
		m := member{zip.FileHeader{Name: "x.txt", CompressedSize64: 5, UncompressedSize64: 5, CRC32: crc32.ChecksumIEEE([]byte("hello"))}, "hello"}
		edit(&m)
		return with(t, m)
	}
	deflated := func(size uint64, after string) []byte {
		return entry(func(m *member) {
			m.Method, m.content = zip.Deflate, deflate(t, m.content)+after
			m.CompressedSize64, m.UncompressedSize64 = uint64(len(m.content)), size
		})
	}
	sound := entry(func(*member) {})
	indexAt := bytes.Index(plain, []byte(centralMagic))
	unlisted := patch(t, slices.Insert(bytes.Clone(plain), indexAt, plain[:indexAt]...), endMagic, func(e *endRecord) { e.IndexOffset *= 2 })
	earlyDescriptor := named("x.txt", "abc"+descriptorMagic+"crc.\x03\x00\x00\x00\x03\x00\x00\x00"+localMagic)
	earlyDescriptor.Method = zip.Store

	for _, tc := range []struct {
		name, want string
		archive    []byte
	}{
		{"bytes before", "10 bytes before", append([]byte("#!/bin/sh\n"), plain...)},
		{"bytes before Zip64", "3 bytes before", append([]byte("MZ\x00"), asZip64(t, plain)...)},
		{"two zips in a row", "bytes before", slices.Concat(plain, plain)},
		{"bytes after", "4 bytes after", slices.Concat(plain, []byte("more"))},
		{"bytes missing", "bytes are missing", plain[10:]},
		{"unlisted entries", "belong to no listed entry", unlisted},
		{"count too low", "stated number", patch(t, plain, endMagic, func(e *endRecord) { e.Count--; e.CountHere-- })},
		{"count too high", "stated number", patch(t, plain, endMagic, func(e *endRecord) { e.Count++; e.CountHere++ })},
		{"split", "split zip", patch(t, plain, endMagic, func(e *endRecord) { e.Disk = 1 })},
		{"end records differ", "disagree", patch(t, asZip64(t, plain), endMagic, func(e *endRecord) { e.Count = 1 })},
		{"Zip64 end elsewhere", "disagree", patch(t, asZip64(t, plain), locatorMagic, func(l *end64Locator) { l.Offset = 0 })},
		{"overlap", "overlaps", patch(t, plain, centralMagic, func(h *centralHeader) { h.Offset = 0 })},
		{"wrong offset", "is not where", patch(t, plain, centralMagic, func(h *centralHeader) { h.Offset++ })},
		{"runs into the index", "does not fit", patch(t, sound, centralMagic, func(h *centralHeader) { h.Shared.Packed += 9 })},
		{"names differ", "another name", bytes.Replace(plain, []byte("runs.csv"), []byte("runs.bat"), 1)},
		{"sizes differ", "another size", patch(t, sound, localMagic, func(h *localHeader) { h.Shared.Size-- })},
		{"methods differ", "another size", patch(t, sound, localMagic, func(h *localHeader) { h.Shared.Method = zip.Deflate })},
		{"descriptor differs", "another size", patch(t, plain, descriptorMagic, func(d *[4]uint32) { d[3]++ })},
		{"descriptor too early", "hide another", with(t, earlyDescriptor)},
		{"size too low", "stated size", deflated(4, "")},
		{"size too high", "stated size", deflated(6, "")},
		{"byte after the stream", "hide another", deflated(5, "x")},
		{"wrong checksum", "checksum", entry(func(m *member) { m.CRC32++ })},
		{"zero checksum", "checksum", entry(func(m *member) { m.CRC32 = 0 })},
		{"encrypted", "encrypted", entry(func(m *member) { m.Flags |= 1 })},
		{"bzip2", "not every tool", entry(func(m *member) { m.Method = 12 })},
		{"link", "link", entry(func(m *member) { m.SetMode(fs.ModeSymlink) })},
		{"link by extra field", "link", entry(func(m *member) { m.Extra = extraField(extraASiUnix, "mode") })},
		{"device", "special file", entry(func(m *member) { m.SetMode(fs.ModeDevice) })},
		{"setuid", "owner's rights", entry(func(m *member) { m.SetMode(fs.ModeSetuid) })},
		{"folder with content", "content of its own", entry(func(m *member) { m.SetMode(fs.ModeDir) })},
		{"second name", "second name", entry(func(m *member) { m.Extra = extraField(extraUnicodePath, "\x01crc.é.bat") })},
		{"extra field cut short", "sound entries", entry(func(m *member) { m.Extra = extraField(1, "12345678")[:6] })},
	} {
		t.Run(tc.name, func(t *testing.T) { wantFailure(t, readZip(tc.archive), tc.want) })
	}
	if _, failures := examine(readZip(deflated(5, ""))); failures != nil {
		t.Errorf("the entry fails even when it is left alone: %q", failures)
	}
}

func deflate(t *testing.T, content string) string {
	t.Helper()
	var out strings.Builder
	w, _ := flate.NewWriter(&out, flate.DefaultCompression)
	_, err := io.WriteString(w, content)
	must(t, err)
	must(t, w.Close())
	return out.String()
}

func TestEveryTruncationFails(t *testing.T) {
	archive := with(t)
	for n := 2; n < len(archive); n++ {
		wantFailure(t, readZip(archive[:n]), "cut short")
	}
}

func TestLimits(t *testing.T) {
	many := func(n int, extra []byte) []byte {
		all := make([]member, n)
		for i := range all {
			all[i].Name, all[i].Extra = fmt.Sprint(i), extra
		}
		return zipOf(t, all...)
	}
	claiming := func(size int64) member {
		return member{zip.FileHeader{Name: fmt.Sprint(size), Flags: flagDescriptor, CompressedSize64: 1, UncompressedSize64: uint64(size)}, "x"}
	}
	bulky := extraField(0xcafe, strings.Repeat("x", 60_000))

	for name, tc := range map[string]struct{ within, past []byte }{
		"entries":       {many(MaxEntries, nil), many(MaxEntries+1, nil)},
		"index":         {many(100, bulky), many(300, bulky)},
		"entry headers": {many(100, bulky), many(200, bulky)},
		"bytes":         {zipOf(t, claiming(MaxBytes)), zipOf(t, claiming(MaxBytes), claiming(1))},
		"name":          {with(t, named(strings.Repeat("x", MaxNameBytes), "")), with(t, named(strings.Repeat("x", MaxNameBytes+1), ""))},
		"depth":         {zipOf(t, under(strings.Repeat("x/", MaxDepth-1))...), zipOf(t, under(strings.Repeat("x/", MaxDepth))...)},
	} {
		t.Run(name, func(t *testing.T) {
			if b := readZip(tc.within); len(b.Problems) > 0 {
				t.Errorf("within the limit: %v", b.Problems)
			}
			b := readZip(tc.past)
			wantFailure(t, b, "the limit of")
			if len(b.Files) > 0 {
				t.Errorf("past the limit, %d files are offered", len(b.Files))
			}
		})
	}
}

type countingReader struct {
	io.ReaderAt
	read int
}

func (r *countingReader) ReadAt(p []byte, offset int64) (int, error) {
	r.read += len(p)
	return r.ReaderAt.ReadAt(p, offset)
}

func TestHugeIndexIsRefusedUnread(t *testing.T) {
	archive, err := binary.Append(make([]byte, MaxHeaderBytes+1), binary.LittleEndian,
		endRecord{Magic: [4]byte([]byte(endMagic)), IndexLen: MaxHeaderBytes + 1})
	must(t, err)
	r := &countingReader{ReaderAt: bytes.NewReader(archive)}
	wantFailure(t, ReadZip(r, int64(len(archive))), "the limit of")
	if r.read > 100_000 {
		t.Errorf("read %d bytes", r.read)
	}
}

// FuzzReadZip holds that archive/zip finds the same content in whatever passes.
func FuzzReadZip(f *testing.F) {
	f.Add(with(f))
	f.Add(zipOf(f, named("b/", ""), member{zip.FileHeader{Name: "b/manifest.json", Comment: "c", Modified: time.Unix(1e9, 0)}, "{}"}))
	f.Fuzz(func(t *testing.T, archive []byte) {
		b := readZip(archive)
		contents, failures := examine(b)
		if len(failures) > 0 {
			return
		}
		other, err := zip.NewReader(bytes.NewReader(archive), int64(len(archive)))
		if err != nil {
			return // refusing is not another reading
		}
		for _, entry := range other.File {
			want, ok := contents[strings.TrimPrefix(cleanName(entry.Name), b.Root)]
			r, err := entry.Open()
			if !ok || err != nil || entry.UncompressedSize64 == 0 {
				continue
			}
			if got, _ := io.ReadAll(r); string(got) != want {
				t.Errorf("%q: archive/zip reads %q, we read %q", entry.Name, got, want)
			}
		}
		for name := range contents {
			if !fs.ValidPath(name) {
				t.Errorf("accepted the name %q", name)
			}
		}
	})
}
