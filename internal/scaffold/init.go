// Package scaffold writes the parts of an experiment that need no judgement:
// [Init] drafts a folder from a workflow, and [Adopt] turns what a run observed
// into expectations.
package scaffold

import (
	"bytes"
	"embed"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"text/template"

	"evidence/internal/atomicfile"
	"evidence/internal/hint"
	"evidence/internal/marks"
	"evidence/internal/text"
	"evidence/internal/workflow"
	"evidence/schema"
)

//go:embed templates
var templates embed.FS

// Starter returns a small workflow to begin with, for an author who has none.
func Starter() (*workflow.Workflow, error) {
	data, err := templates.ReadFile("templates/workflow.json")
	if err != nil {
		return nil, err
	}
	return workflow.Parse(data)
}

// Init drafts an experiment in dir around a workflow, which the caller has
// cleaned. It writes every file or none, and overwrites nothing.
func Init(dir string, w *workflow.Workflow) (*Draft, error) {
	absolute, err := filepath.Abs(dir)
	if err != nil {
		return nil, err
	}
	draft, err := newDraft(slug(filepath.Base(absolute), '-', "experiment"), w)
	if err != nil {
		return nil, err
	}
	files, err := draft.files(w)
	if err != nil {
		return nil, err
	}
	return draft, create(dir, files)
}

func (d *Draft) files(w *workflow.Workflow) (map[string][]byte, error) {
	forms, err := template.New("").Funcs(template.FuncMap{
		"text":     scalar,
		"members":  members,
		"flow":     flow,
		"value":    block,
		"comment":  text.Printable,
		"markdown": marks.EscapeMarkdown,
	}).ParseFS(templates, "templates/*.tmpl")
	if err != nil {
		return nil, err
	}
	files := map[string][]byte{schema.WorkflowFile: w.Marshal()}
	for _, name := range []string{schema.ProtocolFile, schema.MethodFile} {
		var content bytes.Buffer
		if err := forms.ExecuteTemplate(&content, name+".tmpl", d); err != nil {
			return nil, err
		}
		files[name] = content.Bytes()
	}
	if _, err := schema.ParseProtocol(files[schema.ProtocolFile]); err != nil {
		return nil, fmt.Errorf("cannot draft a protocol for this workflow: %w", err)
	}
	files[schema.ProtocolSchemaFile], err = schema.Files.ReadFile(schema.ProtocolSchemaFile)
	return files, err
}

func create(dir string, files map[string][]byte) error {
	if info, err := os.Stat(dir); err == nil && !info.IsDir() {
		return hint.With(fmt.Errorf("%s is a file", dir), "name a new folder, and the export after --from: evidence init DIR --from FILE")
	}
	names := slices.Sorted(maps.Keys(files))
	for _, name := range names {
		path := filepath.Join(dir, name)
		if _, err := os.Lstat(path); err == nil {
			return hint.With(fmt.Errorf("%s exists already", path), "name a new folder; init overwrites nothing")
		} else if !errors.Is(err, fs.ErrNotExist) {
			return err
		}
	}
	for i, name := range names {
		if err := atomicfile.WriteBytes(filepath.Join(dir, name), files[name]); err != nil {
			for _, written := range names[:i] {
				err = errors.Join(err, os.Remove(filepath.Join(dir, written)))
			}
			return err
		}
	}
	return nil
}
