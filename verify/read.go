package verify

import (
	"bytes"
	"cmp"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"io"
	"runtime"
	"slices"
	"strings"
	"sync"

	"golang.org/x/sync/errgroup"

	"evidence/bundle"
	"evidence/internal/secrets"
	"evidence/internal/table"
	"evidence/internal/tally"
	"evidence/internal/workflow"
	"evidence/schema"
)

// headBytes is how much of each file's start is kept, to tell what it is.
const headBytes = 4096

// file is what one pass over a file has learnt.
type file struct {
	bundle.File
	sha256   string
	head     []byte
	err      error           // the container could not give the content
	content  []byte          // of a document: a file that the checks need whole
	problems schema.Problems // with its form
	workflow *workflow.Workflow

	survey
	nameSecrets []secrets.Match
	zipScanned  bool // its entries have a report of their own
}

// sound reports whether the file is there, readable and well formed.
func (f *file) sound() bool { return f != nil && f.err == nil && f.problems == nil }

// read passes once over every file, side by side. Only documents can start
// before the manifest is in, since its protocol gives the tables their shape.
func (s *subject) read() {
	var readingManifest sync.WaitGroup
	if f := s.manifestFile; f != nil {
		readingManifest.Go(func() { f.stream(func(r io.Reader) { s.readDocument(f, r) }) })
	}

	var reading errgroup.Group
	reading.SetLimit(runtime.GOMAXPROCS(0) + 1)
	largestFirst := slices.SortedFunc(slices.Values(s.files), func(a, b *file) int { return cmp.Compare(b.Size, a.Size) })
	start := func(documents bool) {
		for _, f := range largestFirst {
			if f != s.manifestFile && isDocument(f.Name) == documents {
				reading.Go(func() error {
					f.stream(func(r io.Reader) { s.parse(f, r) })
					return nil
				})
			}
		}
	}
	start(true)
	s.remarkSecrets = secrets.Scan("", []byte(s.bundle.Root+"\n"+strings.Join(s.bundle.Remarks, "\n")))
	readingManifest.Wait()
	if s.protocol != nil && !s.safetyOnly {
		s.tables = tally.NewReader(s.protocol)
	}
	start(false)
	_ = reading.Wait() // errors stay with their files
}

// stream hands the content to parse, and meanwhile to everything that must see
// all of every file, however early parse gives up.
func (f *file) stream(parse func(io.Reader)) {
	defer func() { f.nameSecrets = secrets.ScanName(f.Name) }() // last, so as not to wait for the rules to load
	in, err := f.Open()
	if err != nil {
		f.err = err
		return
	}
	defer in.Close()

	hash, scanner := sha256.New(), secrets.NewScanner(f.Name)
	tapped := &tap{in: in, out: io.MultiWriter(hash, scanner)}
	parse(tapped)
	_, _ = io.Copy(io.Discard, tapped) // the tap keeps the error
	f.sha256, f.head = hex.EncodeToString(hash.Sum(nil)), tapped.head
	f.survey = surveyFile(f, scanner)
	if !errors.Is(tapped.err, io.EOF) {
		f.err, f.problems = tapped.err, nil
	}
}

// tap is an [io.TeeReader] that keeps the first bytes and the first error.
type tap struct {
	in   io.Reader
	out  io.Writer
	head []byte
	err  error
}

func (t *tap) Read(p []byte) (n int, _ error) {
	if t.err == nil {
		n, t.err = t.in.Read(p)
		_, _ = t.out.Write(p[:n]) // neither a hash nor the scanner fails
		t.head = append(t.head, p[:min(n, headBytes-len(t.head))]...)
	}
	return n, t.err
}

func (s *subject) parse(f *file, r io.Reader) {
	switch {
	case s.safetyOnly:
	case s.byName[f.Name] != f: // clutter, or a repeated name
	case isDocument(f.Name):
		s.readDocument(f, r)
	case s.tables != nil && s.tables.Wants(f.Name):
		f.problems = s.tables.Read(f.Name, r, f.Size)
	}
}

func isDocument(name string) bool {
	return schema.IsDerivedFile(name) || schema.IsWorkflowFile(name) ||
		slices.Contains([]string{schema.ManifestFile, schema.SignatureFile, schema.MethodFile, schema.CapturesFile}, name)
}

func (s *subject) readDocument(f *file, r io.Reader) {
	if s.documentBytes > schema.MaxDocumentBytes {
		f.problems = schema.Problems{{
			File:    f.Name,
			Message: fmt.Sprintf("the files other than tables are together larger than the limit of %d MiB", schema.MaxDocumentBytes>>20),
			Hint:    "publish samples.json instead of results.json, or capture less",
		}}
		return
	}
	content := make([]byte, f.Size)
	if _, err := io.ReadFull(r, content); err != nil {
		return // stream has the error
	}
	f.content = content

	var err error
	switch {
	case f.Name == schema.ManifestFile:
		s.manifest, s.protocol, err = schema.DecodeManifest(content)
	case f.Name == schema.CapturesFile:
		s.captures, err = schema.DecodeCaptures(content)
	case f.Name == schema.ResultsFile:
		results := table.NewReader(bytes.NewReader(content), f.Size, schema.ResultsTable())
		results.Rows(func(*table.Row) bool { return true })
		f.problems = results.Problems()
	case schema.IsWorkflowFile(f.Name):
		// Parsed whatever the schema says, so that the other checks see it.
		var unreadable error
		f.workflow, unreadable = workflow.Parse(content)
		err = cmp.Or(schema.Validate(f.Name, content), unreadable)
	default:
		err = schema.Validate(f.Name, content)
	}
	if problems, ok := errors.AsType[schema.Problems](err); ok {
		f.problems = problems
	} else if err != nil {
		f.problems = schema.Problems{{File: f.Name, Message: err.Error()}}
	}
}
