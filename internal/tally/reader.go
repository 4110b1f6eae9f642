// Package tally computes every derived file of a bundle from the protocol and
// the raw rows. Packing calls it to write those files, and verifying calls it
// to compare them.
package tally

import (
	"io"
	"slices"
	"strings"

	"evidence/internal/dataset"
	"evidence/internal/table"
	"evidence/schema"
)

// Reader takes in the raw tables of one bundle, each in a single pass.
type Reader struct {
	// Rows holds the built-in tables that have been read.
	Rows *dataset.Set

	protocol *schema.Protocol
	tables   map[string]*rawTable // by name
}

type rawTable struct {
	schema.Table
	header     []string // nil until it is read
	collectors *collectors
}

// NewReader returns a reader for the rows of a protocol.
func NewReader(protocol *schema.Protocol) *Reader {
	r := &Reader{Rows: dataset.New(protocol), protocol: protocol, tables: map[string]*rawTable{}}
	for _, t := range protocol.RawTables() {
		r.tables[t.Name] = &rawTable{Table: t, collectors: newCollectors(protocol, t)}
	}
	return r
}

// Wants reports whether file is one of the protocol's raw tables.
func (r *Reader) Wants(file string) bool { return r.table(file) != nil }

// Header returns the columns of a wanted table, or nil if it has not been read.
func (r *Reader) Header(file string) []string { return r.table(file).header }

func (r *Reader) table(file string) *rawTable {
	if name, isCSV := strings.CutSuffix(file, ".csv"); isCSV {
		return r.tables[name]
	}
	return nil
}

// Read takes in a table that the reader wants, and returns what is malformed in
// it. Different tables may be read at the same time.
func (r *Reader) Read(file string, in io.Reader, size int64) schema.Problems {
	t := r.table(file)
	csv := table.NewReader(in, size, t.Table)
	t.header = csv.Header
	r.Rows.Load(dataset.Source{Table: t.Table, Header: csv.Header, Size: size, Rows: func(yield func(*table.Row) bool) {
		csv.Rows(func(row *table.Row) bool {
			t.collectors.add(row)
			return yield(row)
		})
	}})
	return csv.Problems()
}

// lacks names the file, or the first of the columns, that is not there.
func (t *rawTable) lacks(columns []string) string {
	if t.header == nil {
		return t.File()
	}
	for _, column := range columns {
		if column != "" && !slices.Contains(t.header, column) {
			return "the column " + column + " of " + t.File()
		}
	}
	return ""
}
