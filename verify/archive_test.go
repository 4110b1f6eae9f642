package verify

import (
	"bytes"
	"errors"
	"io"
	"testing"

	"evidence/bundle"
)

func runAlone(c check, b *bundle.Bundle, opts Options) *Report {
	s := newSubject(b, opts)
	s.read()
	return s.run("", []check{c})
}

func TestArchive(t *testing.T) {
	unreadable := bundle.File{Name: "runs.csv", Open: func() (io.ReadCloser, error) { return nil, errors.New("damaged") }}
	for name, tc := range map[string]struct {
		bundle *bundle.Bundle
		want   Severity
	}{
		"clutter":    {bundle.New(bundle.Bytes(".DS_Store", nil)), Note},
		"unsafe":     {bundle.New(bundle.Bytes("../runs.csv", nil)), Error},
		"no zip":     {bundle.ReadZip(bytes.NewReader(nil), 0), Error},
		"unreadable": {bundle.New(unreadable), Error},
	} {
		report := runAlone(check{Archive, checkArchive}, tc.bundle, Options{Strict: true})
		if len(report.Findings) != 1 || report.Findings[0].Severity != tc.want || report.OK != (tc.want == Note) {
			t.Errorf("%s: got ok %t and %+v", name, report.OK, report.Findings)
		}
	}
}
