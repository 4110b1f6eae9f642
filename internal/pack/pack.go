// Package pack turns an experiment and its raw rows into a bundle. It derives
// what can be derived, has package verify check the result as any reader would,
// and only then writes it.
package pack

import (
	"bytes"
	"cmp"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"io"
	"maps"
	"slices"
	"strings"
	"sync"

	"evidence/bundle"
	"evidence/internal/experiment"
	"evidence/internal/marks"
	"evidence/internal/tally"
	"evidence/schema"
	"evidence/verify"
)

// Input is all that goes into a bundle. The same input gives the same bytes.
type Input struct {
	Experiment *experiment.Experiment
	// Run is nil for an experiment that has not run, which gives a freeze.
	Run *schema.Provenance
	// Raw holds the raw tables in their strict form, and execution-checks.json.
	Raw           []bundle.File
	Substitutions []schema.Substitution
	Excluded      []schema.Excluded
	Waivers       []schema.Waiver
}

// Packed is a bundle that has been checked, and not yet written.
type Packed struct {
	// Report is OK if the bundle may be written. Neither a mismatch nor an
	// aborted run prevents that: they are evidence too.
	Report *verify.Report
	// Manifest is the content of manifest.json.
	Manifest []byte

	files  []bundle.File
	zip    bytes.Buffer
	zipErr error
}

// Build makes a bundle in memory, but for the raw tables, which stay where they
// are. Malformed input is a [schema.Problems].
func Build(in Input) (*Packed, error) {
	packed, err := build(in)
	if err == nil && in.Experiment.Manifest == nil {
		pointAtProtocol(packed.Report.Findings)
	}
	return packed, in.Experiment.Redact(err)
}

func build(in Input) (*Packed, error) {
	e := in.Experiment
	b := &builder{documents: maps.Clone(e.Files), manifest: schema.Manifest{
		Format:         schema.Format,
		State:          schema.Frozen,
		Protocol:       e.Protocol.JSON,
		ProtocolSHA256: e.Protocol.Digest(),
		FrozenAt:       e.FrozenAt,
		Run:            in.Run,
		Substitutions:  in.Substitutions,
		Stripped:       slices.Clone(e.Stripped),
		Excluded:       in.Excluded,
		Waivers:        in.Waivers,
	}}
	t, err := b.tally(e.Protocol, in.Raw)
	if err != nil {
		return nil, err
	}
	// Filled before a run too, so that a misspelt mark shows before n8n starts.
	method, _, problems := marks.Fill(schema.MethodFile, e.Files[schema.MethodFile], tally.Marks(&t.Summary))
	if problems != nil {
		return nil, problems
	}
	if in.Run != nil {
		derived, err := t.Files(b.manifest.Files)
		if err != nil {
			return nil, err
		}
		maps.Copy(b.documents, derived)
		b.documents[schema.MethodFile], b.manifest.State = method, t.Summary.State
	}
	return b.finish()
}

// pointAtProtocol moves findings from the manifest, which an author has not got
// yet, to the file that they wrote.
func pointAtProtocol(findings []verify.Finding) {
	for i := range findings {
		f := &findings[i]
		if pointer, ok := strings.CutPrefix(f.Pointer, "/protocol"); ok && f.File == schema.ManifestFile {
			f.File, f.Line, f.Pointer = schema.ProtocolFile, 0, pointer
		}
	}
}

// Preflight runs every check that needs no rows, the safety checks among them.
func Preflight(e *experiment.Experiment, waivers []schema.Waiver) (*verify.Report, error) {
	packed, err := Build(Input{Experiment: e, Waivers: waivers})
	if err != nil {
		return nil, err
	}
	return packed.Report, nil
}

type builder struct {
	manifest  schema.Manifest
	documents map[string][]byte
	tables    []bundle.File
}

// tally reads the raw files, and enters the tables in the manifest.
func (b *builder) tally(protocol *schema.Protocol, raw []bundle.File) (*tally.Tally, error) {
	reader := tally.NewReader(protocol)
	var captures *schema.Captures
	for _, f := range raw {
		if reader.Wants(f.Name) {
			b.tables = append(b.tables, f)
		} else if f.Name == schema.CapturesFile {
			var err error
			if captures, err = b.addCaptures(f); err != nil {
				return nil, err
			}
		}
	}

	b.manifest.Files = make([]schema.Listed, len(b.tables))
	failures := make([]error, len(b.tables))
	var reading sync.WaitGroup
	for i, f := range b.tables {
		reading.Go(func() { b.manifest.Files[i], failures[i] = readTable(reader, f) })
	}
	reading.Wait()
	if err := errors.Join(failures...); err != nil {
		return nil, err
	}
	return reader.Tally(captures), nil
}

func readTable(reader *tally.Reader, f bundle.File) (schema.Listed, error) {
	in, err := f.Open()
	if err != nil {
		return schema.Listed{}, err
	}
	defer in.Close()
	hash := sha256.New()
	if problems := reader.Read(f.Name, io.TeeReader(in, hash), f.Size); problems != nil {
		return schema.Listed{}, problems
	}
	return schema.Listed{Path: f.Name, Bytes: f.Size, SHA256: hex.EncodeToString(hash.Sum(nil))}, nil
}

func (b *builder) finish() (*Packed, error) {
	files := b.tables
	for name, content := range b.documents {
		files = append(files, bundle.Bytes(name, content))
		b.manifest.Files = append(b.manifest.Files, schema.List(name, content))
	}
	slices.SortFunc(b.manifest.Files, func(a, b schema.Listed) int { return cmp.Compare(a.Path, b.Path) })
	manifest, err := schema.Encode(b.manifest)
	if err != nil {
		return nil, err
	}
	files = append(files, bundle.Bytes(schema.ManifestFile, manifest))

	// Compressing keeps one core busy, and the checks leave one idle for about as long.
	p := &Packed{Manifest: manifest, files: files}
	var zipping sync.WaitGroup
	zipping.Go(func() { p.zipErr = bundle.Write(&p.zip, files) })
	p.Report = verify.Bundle("", bundle.New(files...), verify.Options{AllowMismatch: true, AllowIncomplete: true, Waivers: b.manifest.Waivers})
	zipping.Wait()
	return p, nil
}
