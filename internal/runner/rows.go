package runner

import (
	"bufio"
	"encoding/json/jsontext"
	"encoding/json/v2"
	"errors"
	"maps"
	"os"
	"path/filepath"
	"slices"

	"github.com/gocarina/gocsv"

	"evidence/schema"
)

// rows writes the raw files. Observations finish in any order, and wait here
// until those before them are written.
type rows struct {
	files                   []*os.File
	runs, requests, records *bufio.Writer
	captures                *jsontext.Encoder

	next    int
	waiting map[int]*observed
	err     error // the first failure to write
}

func createRows(dir string) (*rows, error) {
	r := &rows{waiting: map[int]*observed{}}
	for _, name := range []string{schema.RunsFile, schema.RequestsFile, schema.RecordsFile, schema.CapturesFile} {
		file, err := os.Create(filepath.Join(dir, name))
		if err != nil {
			return nil, errors.Join(err, r.closeFiles())
		}
		r.files = append(r.files, file)
	}
	r.runs, r.requests, r.records = bufio.NewWriter(r.files[0]), bufio.NewWriter(r.files[1]), bufio.NewWriter(r.files[2])
	r.captures = jsontext.NewEncoder(r.files[3], jsontext.WithIndent("  "), json.Deterministic(true))
	r.err = errors.Join(
		gocsv.Marshal([]schema.Run{}, r.runs),
		gocsv.Marshal([]schema.Request{}, r.requests),
		gocsv.Marshal([]schema.Record{}, r.records),
		r.tokens(jsontext.BeginObject, jsontext.String("observations"), jsontext.BeginArray),
	)
	return r, nil
}

func (r *rows) add(o *observed) error {
	r.waiting[o.place] = o
	for ; r.waiting[r.next] != nil; r.next++ {
		r.write(r.next)
	}
	return r.err
}

func (r *rows) write(place int) {
	o := r.waiting[place]
	delete(r.waiting, place)
	if r.err != nil {
		return
	}
	r.err = errors.Join(
		gocsv.MarshalWithoutHeaders([]schema.Run{o.run}, r.runs),
		gocsv.MarshalWithoutHeaders(o.ledger.Requests, r.requests),
		gocsv.MarshalWithoutHeaders(o.ledger.Records, r.records),
	)
	if r.err == nil && o.captured != nil {
		r.err = json.MarshalEncode(r.captures, o.captured)
	}
}

// close also writes the observations that wait for one which was never finished.
func (r *rows) close() error {
	for _, place := range slices.Sorted(maps.Keys(r.waiting)) {
		r.write(place)
	}
	if r.err == nil {
		r.err = errors.Join(r.tokens(jsontext.EndArray, jsontext.EndObject), r.runs.Flush(), r.requests.Flush(), r.records.Flush())
	}
	return errors.Join(r.err, r.closeFiles())
}

func (r *rows) tokens(tokens ...jsontext.Token) error {
	for _, token := range tokens {
		if err := r.captures.WriteToken(token); err != nil {
			return err
		}
	}
	return nil
}

func (r *rows) closeFiles() error {
	var errs []error
	for _, file := range r.files {
		errs = append(errs, file.Close())
	}
	return errors.Join(errs...)
}
