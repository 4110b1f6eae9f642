package pack

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"evidence/bundle"
	"evidence/internal/experiment"
	"evidence/internal/hint"
	"evidence/internal/table"
	"evidence/schema"
)

// FromFolder gathers the input from a folder that already holds raw rows: an
// unzipped bundle, or an experiment with rows collected elsewhere. It writes
// the strict form of the tables into scratch, which must outlive the input.
func FromFolder(dir, scratch string) (Input, error) {
	e, err := experiment.Load(os.DirFS(dir))
	if err != nil {
		return Input{}, err
	}
	in := Input{Experiment: e, Run: &schema.Provenance{Source: schema.Elsewhere}}
	if m := e.Manifest; m != nil && m.Run != nil {
		in.Run, in.Substitutions, in.Excluded = m.Run, m.Substitutions, m.Excluded
	}
	tables := e.Protocol.RawTables()
	if err := checkTableNames(dir, tables); err != nil {
		return Input{}, err
	}
	if _, err := os.Stat(filepath.Join(dir, schema.RunsFile)); err != nil {
		return Input{}, hint.With(fmt.Errorf("there is no %s to pack", schema.RunsFile), "evidence run makes the rows and packs them")
	}

	failures := make([]error, len(tables))
	var cleaning sync.WaitGroup
	for i, t := range tables {
		cleaning.Go(func() { failures[i] = cleanTable(dir, scratch, t, in.Run.Source) })
	}
	cleaning.Wait()
	if err := errors.Join(failures...); err != nil {
		return Input{}, e.Redact(err)
	}

	in.Raw = bundle.ReadFS(os.DirFS(scratch)).Files
	if captures, err := os.Stat(filepath.Join(dir, schema.CapturesFile)); err == nil {
		open := func() (io.ReadCloser, error) { return os.Open(filepath.Join(dir, schema.CapturesFile)) }
		in.Raw = append(in.Raw, bundle.File{Name: schema.CapturesFile, Size: captures.Size(), Open: open})
	}
	return in, nil
}

// checkTableNames finds a table that was saved as Requests.csv or requests.xlsx.
// Most tables may be missing, so it would be left out without a word.
func checkTableNames(dir string, tables []schema.Table) error {
	entries, err := os.ReadDir(dir)
	if err != nil {
		return err
	}
	saved := map[string]string{} // by the table that the name suggests
	for _, entry := range entries {
		name := strings.ToLower(entry.Name())
		if slices.Contains([]string{".csv", ".tsv", ".txt", ".xlsx", ".xls", ".ods", ".numbers"}, filepath.Ext(name)) {
			stem, _, _ := strings.Cut(name, ".")
			saved[stem] = entry.Name()
		}
	}
	for _, t := range tables {
		other := saved[strings.ToLower(t.Name)]
		if _, err := os.Stat(filepath.Join(dir, t.File())); err != nil && other != "" {
			return hint.With(fmt.Errorf("there is %s, but no %s", other, t.File()), `save it as "CSV UTF-8" under exactly that name, or move it away`)
		}
	}
	return nil
}

func cleanTable(dir, scratch string, t schema.Table, source schema.Source) error {
	saved, err := os.Open(filepath.Join(dir, t.File()))
	if errors.Is(err, fs.ErrNotExist) {
		return nil // the checks know which tables may be missing
	} else if err != nil {
		return err
	}
	defer saved.Close()

	clean, err := os.Create(filepath.Join(scratch, t.File()))
	if err != nil {
		return err
	}
	return errors.Join(table.Clean(clean, saved, t, source), clean.Close())
}
