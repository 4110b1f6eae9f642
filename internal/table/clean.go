package table

import (
	"bufio"
	"bytes"
	"encoding/csv"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"
	"unicode/utf8"

	"evidence/internal/hint"
	"evidence/internal/text"
	"evidence/schema"
)

// maxTitleLines is how far down a file its header may stand.
const maxTitleLines = 50

// noSeparator is for a table of one column, in which spreadsheets leave a
// decimal comma unquoted.
const noSeparator = '\x1f'

var errSavedAs = hint.With(errors.New("the row is not UTF-8"), `save the file as "CSV UTF-8"`)

// Clean rewrites a table as a spreadsheet or another program saved it in the
// strict form, with the columns in the table's order. What is already strict
// comes out as it went in. Mistakes in the file are [schema.Problems].
func Clean(out io.Writer, saved io.Reader, table schema.Table) error {
	in := bufio.NewReaderSize(&rowLimiter{in: text.NewReader(saved)}, 1<<16)
	layout, err := findHeader(in, table)
	if err != nil {
		return schema.Problems{problem(table, layout.line, err)}
	}

	rows := newSavedReader(in, layout.separator)
	clean := csv.NewWriter(out)
	_ = clean.Write(layout.names) // Error reports it
	var problems schema.Problems
	for cells := make([]string, len(layout.names)); len(problems) < maxProblems; {
		fields, err := rows.Read()
		if errors.Is(err, io.EOF) {
			break
		}
		if err != nil {
			return append(problems, layout.unreadable(table, err))
		}
		if !slices.ContainsFunc(fields, isFilled) {
			continue
		}
		if err := layout.fill(cells, fields); err != nil {
			line, _ := rows.FieldPos(0)
			problems = append(problems, problem(table, layout.line+line, err))
		}
		_ = clean.Write(cells)
	}
	if problems != nil {
		return problems
	}
	clean.Flush()
	return clean.Error()
}

func newSavedReader(in io.Reader, separator rune) *csv.Reader {
	r := csv.NewReader(in)
	r.Comma, r.FieldsPerRecord, r.ReuseRecord = separator, -1, true
	r.TrimLeadingSpace = separator != '\t' // or it would swallow empty cells
	return r
}

func isFilled(field string) bool { return strings.TrimSpace(field) != "" }

// layout is how a saved file is arranged.
type layout struct {
	line      int // of the header
	separator rune
	width     int             // fields up to the last named one
	names     []string        // of the columns that the file has, in the table's order
	columns   []schema.Column // likewise
	fields    []int           // for each of those, its place in a saved row
	unnamed   []int           // places under an empty header, which must stay empty
}

// findHeader skips titles, up to the first line that names the table's columns.
func findHeader(in *bufio.Reader, table schema.Table) (layout, error) {
	known := table.Header()
	for line := 1; line <= maxTitleLines; line++ {
		candidate, err := in.ReadString('\n')
		for _, separator := range ",;\t|" {
			fields, _ := newSavedReader(strings.NewReader(candidate), separator).Read()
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
func recognise(fields, known []string) (names []string, recognised int) {
	fold := strings.NewReplacer(" ", "_", "-", "_")
	for _, field := range fields {
		name := strings.TrimSpace(field)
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

func (l *layout) fill(cells, fields []string) error {
	if len(fields) < l.width || slices.ContainsFunc(fields[l.width:], isFilled) {
		return errRagged(len(fields), l.width)
	}
	for _, i := range l.unnamed {
		if i < l.width && isFilled(fields[i]) {
			return hint.With(fmt.Errorf("column %d has a value and no header", i+1), "name the column and declare it under tables, or remove it")
		}
	}
	for i := range l.columns {
		field := fields[l.fields[i]]
		if !utf8.ValidString(field) {
			return errSavedAs
		}
		cell, err := cleanCell(&l.columns[i], strings.TrimSpace(field), l.separator)
		if err != nil {
			return cellError(l.names[i], []byte(field), err)
		}
		cells[i] = cell
	}
	return nil
}

func (l *layout) unreadable(table schema.Table, err error) schema.Problem {
	if parse, ok := errors.AsType[*csv.ParseError](err); ok {
		return problem(table, l.line+parse.StartLine, errQuote)
	}
	return problem(table, 0, err)
}

// rowLimiter fails at a line past the limit, which encoding/csv would hold whole.
type rowLimiter struct {
	in     io.Reader
	length int
}

func (l *rowLimiter) Read(p []byte) (int, error) {
	n, err := l.in.Read(p)
	if end := bytes.LastIndexByte(p[:n], '\n'); end >= 0 {
		l.length = n - end
	} else if l.length += n; l.length > schema.MaxRowBytes {
		return 0, errTooLong
	}
	return n, err
}
