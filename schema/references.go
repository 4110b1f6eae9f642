package schema

import (
	"encoding/json/jsontext"
	"fmt"
	"maps"
	"slices"
	"strings"
)

// maxScriptEntries limits scenarios times common entries and strategies, the
// size of a protocol once its defaults are filled in.
const maxScriptEntries = 1_000_000

func (p *Protocol) checkSize() Problems {
	shared := p.Strategies.Len() + len(p.Common.HTTP) + len(p.Common.SMTP) + len(p.Common.Canned)
	if p.Scenarios.Len()*shared > maxScriptEntries {
		return Problems{{
			Pointer: "/scenarios",
			Message: fmt.Sprintf("scenarios times strategies and common entries exceed the limit of %d", maxScriptEntries),
		}}
	}
	return nil
}

// references collects the mistakes that a JSON Schema cannot see: names that
// refer to nothing.
type references struct {
	*Protocol
	tables   map[string]Table
	problems Problems
}

func (p *Protocol) checkReferences() Problems {
	r := references{Protocol: p, tables: map[string]Table{}}
	for _, table := range p.RawTables() {
		r.tables[table.Name] = table
	}
	r.checkScenarios()
	r.checkTables()
	for name, figure := range p.Figures.All() {
		r.checkFigure(pointer("figures", name), figure)
	}
	return r.problems
}

func (r *references) add(at jsontext.Pointer, message, hint string) {
	r.problems = append(r.problems, Problem{Pointer: string(at), Message: message, Hint: hint})
}

func (r *references) unknown(at jsontext.Pointer, what, name string, known []string) {
	const shown = 20
	hint := "choose from " + strings.Join(known[:min(len(known), shown)], ", ")
	r.add(at, fmt.Sprintf("unknown %s %q", what, name), hint)
}

func (r *references) checkScenarios() {
	for name, scenario := range r.Scenarios.All() {
		for _, strategy := range slices.Sorted(maps.Keys(scenario.Expect)) {
			at := pointer("scenarios", name, "expect", strategy)
			if _, ok := r.Strategies.Get(strategy); !ok {
				r.unknown(at, "strategy", strategy, r.Strategies.Names())
			}
			if exits := scenario.Expect[strategy].Exits; exits != nil && len(exits) != scenario.Executions {
				r.add(at+"/exits", fmt.Sprintf("%d exit codes for %d executions", len(exits), scenario.Executions), "list one for each execution")
			}
		}
	}
	for _, file := range r.BodyFiles() {
		if r.isReserved(file) {
			r.add("/scenarios", fmt.Sprintf("body_file %q has the name of one of the bundle's own files", file), "rename the file")
		}
	}
	if len(r.Cells())*r.Repetitions > MaxObservations {
		r.add("/repetitions", fmt.Sprintf("more observations than the limit of %d", MaxObservations), "")
	}
}

func (r *references) isReserved(file string) bool {
	_, isTable := r.tables[strings.TrimSuffix(file, ".csv")]
	return isTable || IsDerivedFile(file) || IsWorkflowFile(file) ||
		slices.Contains([]string{ManifestFile, SignatureFile, MethodFile, CapturesFile, ProtocolFile, FreezeFile}, file)
}

func (r *references) checkTables() {
	for _, name := range r.Tables.Names() {
		if name == ResultsTable().Name {
			r.add(pointer("tables", name), "results.csv is derived, and cannot be declared", "choose another name")
		}
		seen := map[string]bool{}
		for _, column := range r.tables[name].Columns {
			folded := strings.ToLower(column.Name)
			if seen[folded] {
				r.add(pointer("tables", name, column.Name), "the table already has this column", "declare only the columns that you add")
			}
			seen[folded] = true
		}
	}
}

func (r *references) checkFigure(at jsontext.Pointer, figure Figure) {
	if figure.Ratio != nil {
		for _, name := range figure.Ratio {
			operand, ok := r.Figures.Get(name)
			if !ok {
				r.unknown(at+"/ratio", "figure", name, r.Figures.Names())
			} else if operand.Ratio != nil {
				r.add(at+"/ratio", fmt.Sprintf("%q is a ratio itself", name), "a ratio divides two figures that come straight from the rows")
			}
		}
		return
	}

	tableName, columnName := figure.Source()
	table, ok := r.tables[tableName]
	if !ok {
		r.unknown(at, "table", tableName, slices.Sorted(maps.Keys(r.tables)))
		return
	}
	if columnName != "" {
		if column, ok := r.column(at, table, columnName); ok && column.Type != Integer && column.Type != Decimal {
			r.add(at, fmt.Sprintf("column %q holds no numbers", columnName), "use count with where")
		}
	}
	for _, name := range slices.Sorted(maps.Keys(figure.Where)) {
		at := (at + "/where").AppendToken(name)
		if column, ok := r.column(at, table, name); ok {
			r.checkValues(at, column, figure.Where[name])
		}
	}
}

func (r *references) column(at jsontext.Pointer, table Table, name string) (Column, bool) {
	column, ok := table.Column(name)
	if !ok {
		r.unknown(at, "column", name, table.Header())
	}
	return column, ok
}

// checkValues refuses a value that no cell could have, as it would pass for a
// count of zero.
func (r *references) checkValues(at jsontext.Pointer, column Column, values Scalars) {
	known := column.Enum
	switch column.Name {
	case "scenario":
		known = r.Scenarios.Names()
	case "strategy":
		known = r.Strategies.Names()
	}
	for _, value := range values {
		if known != nil && !slices.Contains(known, string(value)) {
			r.unknown(at, column.Name, string(value), known)
		} else if _, err := column.Parse([]byte(value)); err != nil && column.Type != String {
			r.add(at, fmt.Sprintf("%q %v", value, err), "")
		}
	}
}

func pointer(tokens ...string) jsontext.Pointer {
	var p jsontext.Pointer
	for _, token := range tokens {
		p = p.AppendToken(token)
	}
	return p
}
