package pack

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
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
	if _, err := os.Stat(filepath.Join(dir, schema.RunsFile)); err != nil {
		return Input{}, hint.With(fmt.Errorf("there is no %s to pack", schema.RunsFile), "evidence run makes the rows and packs them")
	}

	tables := e.Protocol.RawTables()
	failures := make([]error, len(tables))
	var cleaning sync.WaitGroup
	for i, t := range tables {
		cleaning.Go(func() { failures[i] = cleanTable(dir, scratch, t) })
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

func cleanTable(dir, scratch string, t schema.Table) error {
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
	return errors.Join(table.Clean(clean, saved, t), clean.Close())
}
