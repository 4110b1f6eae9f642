// Package experiment loads what an author wrote (the protocol, the workflows,
// the method and any reply bodies) and brings it into the form that is
// published. That form is also what runs.
package experiment

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"maps"
	"slices"
	"strings"
	"time"
	"unicode/utf8"

	"evidence/bundle"
	"evidence/internal/hint"
	"evidence/internal/secrets"
	"evidence/internal/text"
	"evidence/internal/workflow"
	"evidence/schema"
	"evidence/verify"
)

// Experiment is the authored part of a bundle.
type Experiment struct {
	Protocol *schema.Protocol
	// Files holds the workflows, the method and the reply bodies, as published.
	Files map[string][]byte
	// Workflows holds the workflows among Files, parsed. Clone one to edit it.
	Workflows map[string]*workflow.Workflow
	// Stripped lists the private details that the workflows have lost.
	Stripped []schema.Stripped
	// FrozenAt is zero unless the experiment keeps to a freeze.
	FrozenAt time.Time
	// Manifest is that of the bundle it was loaded from, if any.
	Manifest *schema.Manifest
}

// Load reads an experiment folder, or an unzipped bundle. It refuses an
// experiment that has changed since it was frozen.
func Load(folder fs.FS) (*Experiment, error) {
	if _, err := fs.Stat(folder, "."); err != nil {
		return nil, hint.With(errors.New("not a folder that can be read"), "name the folder that holds "+schema.ProtocolFile+", or unzip the bundle first")
	}
	return load(func(name string) ([]byte, error) {
		info, err := fs.Stat(folder, name)
		if err != nil {
			return nil, err
		}
		open := func() (io.ReadCloser, error) { return folder.Open(name) }
		return bundle.File{Name: name, Size: info.Size(), Open: open}.ReadAll(schema.MaxDocumentBytes)
	})
}

// FromBundle reads the experiment that a bundle's manifest describes. It does
// not verify the bundle.
func FromBundle(b *bundle.Bundle) (*Experiment, error) {
	return load(func(name string) ([]byte, error) {
		// Only the manifest's protocol is the one that a reader has verified.
		if f, ok := b.File(name); ok && name != schema.ProtocolFile && name != schema.FreezeFile {
			return f.ReadAll(schema.MaxDocumentBytes)
		}
		return nil, fs.ErrNotExist
	})
}

type readFunc func(name string) ([]byte, error)

// load keeps the files' secrets out of its error, which may quote a value
// without the name that gives it away.
func load(read readFunc) (*Experiment, error) {
	files := map[string][]byte{}
	e, err := assemble(func(name string) (saved []byte, err error) {
		files[name], err = read(name)
		return files[name], err
	})
	if err == nil {
		return e, nil
	}
	files[schema.WorkflowFile], _ = read(schema.WorkflowFile) // a mistake in the protocol comes before it is read
	return nil, redact(err, files)
}

// Redact keeps the experiment's secrets out of an error, which may be nil.
func (e *Experiment) Redact(err error) error {
	if err == nil {
		return nil
	}
	files := map[string][]byte{schema.ProtocolFile: e.Protocol.JSON}
	maps.Copy(files, e.Files)
	return redact(err, files)
}

func redact(err error, files map[string][]byte) error {
	var redactor secrets.Redactor
	for name, content := range files {
		redactor.Learn(secrets.Scan(name, content)...)
	}
	return redactor.Error(err)
}

func assemble(read readFunc) (*Experiment, error) {
	e := &Experiment{Files: map[string][]byte{}, Workflows: map[string]*workflow.Workflow{}}
	if err := e.loadProtocol(read); err != nil {
		return nil, err
	}
	for _, name := range slices.Concat(e.Protocol.WorkflowFiles(), e.Protocol.BodyFiles(), []string{schema.MethodFile}) {
		saved, err := read(name)
		if errors.Is(err, fs.ErrNotExist) {
			return nil, hint.With(fmt.Errorf("%s is missing", name), "it belongs in the same folder as "+schema.ProtocolFile)
		}
		if err == nil {
			err = e.add(name, saved)
		}
		if err != nil {
			return nil, fmt.Errorf("%s: %w", name, err)
		}
	}
	if err := e.keepFreeze(read); err != nil {
		return nil, err
	}
	return e, nil
}

// loadProtocol prefers protocol.yaml to the copy in a manifest.
func (e *Experiment) loadProtocol(read readFunc) error {
	saved, err := read(schema.ManifestFile)
	if err == nil {
		e.Manifest, e.Protocol, err = schema.DecodeManifest(text.Decode(saved))
	}
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return err
	}

	saved, err = read(schema.ProtocolFile)
	switch {
	case err == nil:
		e.Protocol, err = schema.ParseProtocol(text.Decode(saved))
	case errors.Is(err, fs.ErrNotExist) && e.Manifest == nil:
		advice := "evidence init starts an experiment; evidence examples lists the built-in ones"
		if _, other := read("protocol.yml"); other == nil {
			advice = "rename protocol.yml"
		}
		err = hint.With(errors.New("there is no "+schema.ProtocolFile), advice)
	case errors.Is(err, fs.ErrNotExist):
		err = nil
	}
	if err == nil && e.Manifest != nil {
		e.Stripped = slices.Clone(e.Manifest.Stripped)
		if e.Manifest.ProtocolSHA256 == e.Protocol.Digest() {
			e.FrozenAt = e.Manifest.FrozenAt
		}
	}
	return err
}

func (e *Experiment) add(name string, saved []byte) error {
	decoded := text.Decode(saved)
	switch {
	case schema.IsWorkflowFile(name):
		w, err := workflow.Parse(decoded)
		if err != nil {
			return err
		}
		for _, change := range w.Strip() {
			if change.Reason != workflow.Tidied {
				e.Stripped = append(e.Stripped, schema.Stripped{File: name, Pointer: strings.TrimPrefix(change.Pointer, w.Pointer), What: change.What})
			}
		}
		e.Files[name] = w.Marshal()
		// Parsed again, so that pointers are those of the published file.
		e.Workflows[name], err = workflow.Parse(e.Files[name])
		return err
	case utf8.Valid(decoded):
		e.Files[name] = decoded
	case name == schema.MethodFile:
		return hint.With(errors.New("not UTF-8"), "save it as UTF-8")
	default:
		e.Files[name] = saved // a binary reply body
	}
	return nil
}

func (e *Experiment) keepFreeze(read readFunc) error {
	saved, err := read(schema.FreezeFile)
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	} else if err != nil {
		return err
	}
	freeze, err := verify.ParseFreeze(text.Decode(saved))
	if err != nil {
		return fmt.Errorf("%s: %w", schema.FreezeFile, err)
	}

	var listed []schema.Listed
	for name, content := range e.Files {
		listed = append(listed, schema.List(name, content))
	}
	changes := freeze.Changes(e.Protocol, listed)
	for i, change := range changes {
		if pointer, ok := strings.CutPrefix(change.Pointer, "/protocol"); ok {
			changes[i].File, changes[i].Pointer = schema.ProtocolFile, pointer
		}
	}
	if changes != nil {
		return hint.With(fmt.Errorf("the experiment has changed since it was frozen:\n%w", changes),
			"undo the change; or delete "+schema.FreezeFile+", freeze again and publish the new freeze")
	}
	e.FrozenAt = freeze.At
	return nil
}
