package schema

import (
	"slices"
	"strings"
)

// The tables that every protocol has.
const (
	RunsTable     = "runs"
	RequestsTable = "requests"
	RecordsTable  = "records"
)

// Type is the type of a column, named as in Table Schema.
type Type string

// The types.
const (
	String   Type = "string"
	Integer  Type = "integer"  // no sign but "-", no leading zero, at most 18 digits
	Decimal  Type = "number"   // an integer, and optionally "." and up to 18 digits
	Boolean  Type = "boolean"  // true or false
	DateTime Type = "datetime" // see TimeLayout
)

// Column describes a column of a table.
type Column struct {
	Name      string
	Type      Type
	Enum      []string // if set, the only values allowed
	Blank     bool     // a cell may be empty
	Omissible bool     // rows from elsewhere may lack the column
	Counter   bool     // an integer from 0 to 2³¹-1
}

// Table describes a CSV file.
type Table struct {
	Name    string
	Columns []Column
}

// File returns the table's file name.
func (t Table) File() string { return t.Name + ".csv" }

// Header returns the names of the columns.
func (t Table) Header() []string {
	names := make([]string, len(t.Columns))
	for i, column := range t.Columns {
		names[i] = column.Name
	}
	return names
}

// Column returns the column called name.
func (t Table) Column(name string) (Column, bool) {
	i := slices.IndexFunc(t.Columns, func(c Column) bool { return c.Name == name })
	if i < 0 {
		return Column{}, false
	}
	return t.Columns[i], true
}

// RawTables returns runs, requests and records with any columns that the
// protocol adds, and then the protocol's own tables.
func (p *Protocol) RawTables() []Table {
	tables := builtInTables()
	for name, declared := range p.Tables.All() {
		i := slices.IndexFunc(tables, func(t Table) bool { return t.Name == name })
		if i < 0 {
			i, tables = len(tables), append(tables, Table{Name: name})
		}
		for column, spec := range declared.All() {
			kind, blank := strings.CutSuffix(spec, "?")
			tables[i].Columns = append(tables[i].Columns, Column{Name: column, Type: Type(kind), Blank: blank || Type(kind) == String})
		}
	}
	return tables
}

// ResultsTable describes results.csv, whose rows are [Result] values.
func ResultsTable() Table {
	return Table{"results", []Column{
		{Name: "scenario", Type: String},
		{Name: "strategy", Type: String},
		{Name: "observations", Type: Integer},
		{Name: "successes", Type: Integer},
		{Name: "failures", Type: Integer},
		{Name: "requests", Type: Integer, Blank: true},
		{Name: "records", Type: Integer, Blank: true},
		{Name: "mismatches", Type: Integer},
	}}
}

func builtInTables() []Table {
	observed := func(columns ...Column) []Column {
		return append([]Column{
			{Name: "scenario", Type: String},
			{Name: "strategy", Type: String},
			{Name: "repetition", Type: Integer, Counter: true},
		}, columns...)
	}
	return []Table{
		{RunsTable, observed(
			Column{Name: "outcome", Type: String, Enum: []string{string(Success), string(Failure)}},
			Column{Name: "duration_ms", Type: Integer, Counter: true, Omissible: true},
			Column{Name: "exits", Type: String, Blank: true, Omissible: true},
			Column{Name: "requests", Type: Integer, Counter: true, Omissible: true},
			Column{Name: "records", Type: Integer, Counter: true, Omissible: true},
			Column{Name: "stopped", Type: Integer, Counter: true, Omissible: true},
			Column{Name: "failed_node", Type: String, Blank: true, Omissible: true},
		)},
		{RequestsTable, observed(
			Column{Name: "seq", Type: Integer, Counter: true},
			Column{Name: "attempt", Type: Integer, Counter: true},
			Column{Name: "received_at", Type: DateTime},
			Column{Name: "target", Type: String},
			Column{Name: "reply", Type: String},
			Column{Name: "key", Type: String, Blank: true, Omissible: true},
			Column{Name: "body_hash", Type: String, Blank: true, Omissible: true},
			Column{Name: "message", Type: Integer, Counter: true, Blank: true, Omissible: true},
		)},
		{RecordsTable, observed(
			Column{Name: "request_seq", Type: Integer, Counter: true},
			Column{Name: "target", Type: String},
			Column{Name: "key", Type: String, Blank: true, Omissible: true},
			Column{Name: "key_state", Type: String, Enum: []string{string(NoKey), string(KeyStored), string(KeyIgnored)}, Omissible: true},
		)},
	}
}

func cutColumn(reference string) (table, column string) {
	table, column, _ = strings.Cut(reference, ".")
	return table, column
}
