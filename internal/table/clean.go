package table

import (
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"evidence/internal/hint"
	"evidence/internal/text"
	"evidence/schema"
)

// maxTitleLines is how far down a file its header may stand.
const maxTitleLines = 50

// bufferSize spares most of the system calls that the libraries' 4 KiB would make.
const bufferSize = 256 << 10

// noSeparator is for a table of one column, in which spreadsheets leave a
// decimal comma unquoted.
const noSeparator = '\x1f'

const hintSaveAs = `save the file as "CSV UTF-8"`

var (
	errSavedAs = hint.With(errors.New("the row is not UTF-8"), hintSaveAs)
	errOldMac  = hint.With(errors.New(`the lines end in CR alone, as in "CSV (Macintosh)"`), hintSaveAs)
)

// Clean rewrites a table as a spreadsheet or another program saved it in the
// strict form, with the columns in the table's order. Mistakes in the file are
// [schema.Problems].
//
// Spaces around text are padding in rows from elsewhere. In those of a run they
// are part of a node's name or a key, and stay.
func Clean(out io.Writer, saved io.Reader, table schema.Table, source schema.Source) error {
	// The added line end is one that may be missing, or an empty row.
	in := io.MultiReader(text.NewReader(bufio.NewReaderSize(saved, bufferSize)), strings.NewReader("\n"))
	rows := newSplitter(in, schema.MaxRowBytes)
	layout, err := findHeader(rows.in, table)
	if err != nil {
		return schema.Problems{problem(table, layout.line, err)}
	}
	layout.padded = source == schema.Elsewhere
	rows.saved, rows.separator, rows.next = true, layout.separator, layout.line+1

	clean := bufio.NewWriterSize(out, bufferSize)
	_, _ = clean.WriteString(strings.Join(layout.names, ",") + "\n") // Flush reports the error
	var problems schema.Problems
	for row := []byte(nil); len(problems) < maxProblems; {
		fields, err := rows.split()
		switch {
		case errors.Is(err, io.EOF) && problems == nil:
			return clean.Flush()
		case errors.Is(err, io.EOF):
			return problems
		case errors.Is(err, errNotUTF8):
			return append(problems, problem(table, rows.line, errSavedAs))
		case err != nil:
			return append(problems, problem(table, rows.line, err))
		case !slices.ContainsFunc(fields, isFilled):
			continue
		}
		if row, err = layout.appendRow(row[:0], fields, rows.line); err != nil {
			problems = append(problems, problem(table, rows.line, err))
		}
		_, _ = clean.Write(row)
	}
	return problems
}

func isFilled(field []byte) bool { return len(bytes.TrimSpace(field)) > 0 }

// layout is how a saved file is arranged.
type layout struct {
	line      int // of the header
	separator byte
	width     int             // fields up to the last named one
	names     []string        // of the columns that the file has, in the table's order
	columns   []schema.Column // likewise
	fields    []int           // for each of those, its place in a saved row
	unnamed   []int           // places under an empty header, which must stay empty
	padded    bool            // spaces around text mean nothing
	marks     decimalMarks
}

// findHeader skips titles, up to the first line that names the table's columns.
func findHeader(in *bufio.Reader, table schema.Table) (layout, error) {
	known := table.Header()
	for line := 1; line <= maxTitleLines; line++ {
		candidate, err := in.ReadSlice('\n')
		if bytes.ContainsRune(bytes.TrimRight(candidate, "\r\n"), '\r') {
			return layout{line: line}, errOldMac
		}
		if errors.Is(err, bufio.ErrBufferFull) {
			return layout{line: line}, errTooLong
		}
		for _, separator := range []byte(",;\t|") {
			s := newSplitter(bytes.NewReader(bytes.ToValidUTF8(candidate, []byte("\ufffd"))), 3*int64(len(candidate)))
			s.saved, s.separator = true, separator
			fields, _ := s.split()
			if names, recognised := recognise(fields, known); recognised >= min(2, len(known)) {
				if len(fields) == 1 {
					separator = noSeparator
				}
				l := layout{line: line, separator: separator}
				return l, l.arrange(names, table)
			}
		}
		if errors.Is(err, io.EOF) {
			break
		} else if err != nil {
			return layout{line: line}, err
		}
	}
	return layout{line: 1}, hint.With(errors.New("no line is a header"), "the columns are "+strings.Join(known, ", "))
}

// recognise spells a header's names as the table does, where it has them.
func recognise(fields [][]byte, known []string) (names []string, recognised int) {
	fold := strings.NewReplacer(" ", "_", "-", "_")
	for _, field := range fields {
		name := string(bytes.TrimSpace(field))
		if i := slices.IndexFunc(known, func(k string) bool { return strings.EqualFold(fold.Replace(k), fold.Replace(name)) }); i >= 0 {
			name = known[i]
			recognised++
		}
		names = append(names, name)
	}
	return names, recognised
}

func (l *layout) arrange(names []string, table schema.Table) error {
	for i, name := range names {
		if name == "" {
			l.unnamed = append(l.unnamed, i)
		} else {
			l.width = i + 1
		}
	}
	for _, column := range table.Columns {
		if i := slices.Index(names, column.Name); i >= 0 {
			l.names, l.columns, l.fields = append(l.names, column.Name), append(l.columns, column), append(l.fields, i)
		}
	}
	_, err := matchHeader(slices.DeleteFunc(names, func(name string) bool { return name == "" }), table)
	return err
}

// appendRow appends the strict form of a saved row.
func (l *layout) appendRow(row []byte, fields [][]byte, line int) ([]byte, error) {
	if len(fields) < l.width || slices.ContainsFunc(fields[l.width:], isFilled) {
		return nil, errRagged(len(fields), l.width)
	}
	for _, i := range l.unnamed {
		if i < l.width && isFilled(fields[i]) {
			return nil, hint.With(fmt.Errorf("column %d has a value and no header", i+1), "name the column and declare it under tables, or remove it")
		}
	}
	for i := range l.columns {
		field := fields[l.fields[i]]
		column := &l.columns[i]
		if l.padded || column.Type != schema.String || column.Enum != nil {
			field = bytes.TrimSpace(field)
		}
		cell, err := cleanCell(column, field, l.separator)
		if err == nil && column.Type == schema.Decimal {
			err = l.marks.see(field, line)
		}
		if err != nil {
			return nil, cellError(l.names[i], field, err)
		}
		if column.Type == schema.String && needsQuotes(cell) {
			cell = []byte(`"` + strings.ReplaceAll(string(cell), `"`, `""`) + `"`)
		}
		row = append(append(row, cell...), ',')
	}
	row[len(row)-1] = '\n'
	return row, nil
}

// needsQuotes agrees with encoding/csv, through which a run writes its rows.
func needsQuotes(cell []byte) bool {
	for _, b := range cell {
		if b <= ',' && (b == ',' || b == '"' || b == '\n' || b == '\r') {
			return true
		}
	}
	first, _ := utf8.DecodeRune(cell)
	return unicode.IsSpace(first) || string(cell) == `\.`
}
