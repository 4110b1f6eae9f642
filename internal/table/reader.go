// Package table reads a bundle's CSV files strictly and as a stream, and brings
// those that a spreadsheet saved into that strict form.
package table

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"
	"unicode/utf8"

	"evidence/internal/hint"
	"evidence/schema"
)

// maxProblems is how many bad rows are described before reading stops.
const maxProblems = 100

// Row is a well-typed row. Its cells are indexed like the columns of the
// [schema.Table], whatever their order in the file.
type Row struct {
	Line    int
	Offset  int64 // bytes of the file up to the row's end
	cells   [][]byte
	numbers []int64
}

// Text returns a cell without the apostrophe that guards it in a spreadsheet.
// It is empty for a column that the file lacks, and valid until the next row.
func (r *Row) Text(column int) []byte { return schema.Unguard(r.cells[column]) }

// Int returns an integer cell, or a time as a [schema.Timestamp].
func (r *Row) Int(column int) int64 { return r.numbers[column] }

// Reader reads the rows of one file.
type Reader struct {
	// Header names the file's columns in the file's order.
	Header []string

	table    schema.Table
	splitter *splitter
	columns  []int // for each field, its index in table.Columns
	row      Row
	problems schema.Problems
	stopped  bool
}

// NewReader reads the header of a file of the given size.
func NewReader(in io.Reader, size int64, table schema.Table) *Reader {
	r := &Reader{
		table:    table,
		splitter: newSplitter(in, size),
		row:      Row{cells: make([][]byte, len(table.Columns)), numbers: make([]int64, len(table.Columns))},
	}
	fields, err := r.splitter.split()
	if errors.Is(err, io.EOF) {
		err = errors.New("the file is empty, and needs a header")
	}
	if err == nil {
		for _, field := range fields {
			r.Header = append(r.Header, string(field))
		}
		r.columns, err = matchHeader(r.Header, table)
	}
	if err != nil {
		r.report(err)
		r.stopped = true
	}
	return r
}

// matchHeader finds each name's column in the table.
func matchHeader(header []string, table schema.Table) ([]int, error) {
	known := table.Header()
	var columns []int
	for _, name := range header {
		column := slices.Index(known, name)
		switch {
		case column < 0 && (strings.ContainsAny(name, ";\t\ufeff") || slices.Contains(known, strings.ToLower(name))):
			return nil, hint.With(fmt.Errorf("unknown column %s", quote([]byte(name))), resaved)
		case column < 0:
			return nil, hint.With(fmt.Errorf("unknown column %s", quote([]byte(name))),
				fmt.Sprintf("the columns are %s; the protocol declares further ones under tables", strings.Join(known, ", ")))
		case slices.Contains(columns, column):
			return nil, hint.With(fmt.Errorf("the column %q appears twice", name), "programs disagree on which of the two counts; keep one")
		}
		columns = append(columns, column)
	}
	for i, column := range table.Columns {
		if !column.Omissible && !slices.Contains(columns, i) {
			return nil, hint.With(fmt.Errorf("the column %q is missing", column.Name), "the columns are "+strings.Join(known, ", "))
		}
	}
	return columns, nil
}

// Rows yields each well-typed row, and keeps what is wrong with the others for
// [Reader.Problems]. It yields the same Row every time, refilled.
func (r *Reader) Rows(yield func(*Row) bool) {
	for !r.stopped {
		fields, err := r.splitter.split()
		switch {
		case errors.Is(err, io.EOF):
			return
		case err != nil:
			r.report(err)
			return // where the next row starts is anyone's guess
		}
		if err := r.fill(fields); err != nil {
			r.report(err)
			r.stopped = len(r.problems) == maxProblems
		} else if !yield(&r.row) {
			return
		}
	}
}

func (r *Reader) fill(fields [][]byte) error {
	if len(fields) != len(r.columns) {
		return errRagged(len(fields), len(r.columns))
	}
	r.row.Line, r.row.Offset = r.splitter.line, r.splitter.offset
	for i, field := range fields {
		column := r.columns[i]
		number, err := r.table.Columns[column].Parse(field)
		if err != nil {
			return hint.With(cellError(r.table.Columns[column].Name, field, err), "a bundle writes each value in one way only; "+resaved)
		}
		r.row.cells[column], r.row.numbers[column] = field, number
	}
	return nil
}

// Problems returns what is wrong with the file as far as it has been read.
func (r *Reader) Problems() schema.Problems { return r.problems }

func (r *Reader) report(err error) {
	r.problems = append(r.problems, problem(r.table, r.splitter.line, err))
}

func problem(table schema.Table, line int, err error) schema.Problem {
	return schema.Problem{File: table.File(), Line: line, Message: err.Error(), Hint: hint.Of(err)}
}

func errRagged(got, want int) error {
	return hint.With(fmt.Errorf("the header has %d columns, and this row has %d", want, got),
		"give every row a cell for each column, and put quotes round a cell that holds the separator")
}

func cellError(column string, cell []byte, err error) error {
	return fmt.Errorf("%s: %s %w", column, quote(cell), err)
}

// quote shows a short cell whole and a long one not at all. Part of a secret
// would no longer be known for one when the report is redacted.
func quote(cell []byte) string {
	const longest = 200
	if len(cell) > longest {
		return fmt.Sprintf("a cell of %d characters", utf8.RuneCount(cell))
	}
	return `"` + string(bytes.ToValidUTF8(cell, []byte("\ufffd"))) + `"`
}
