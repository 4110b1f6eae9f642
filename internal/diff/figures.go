package diff

import (
	"maps"
	"reflect"
	"slices"
	"strings"

	"evidence/internal/jsondiff"
	"evidence/schema"
	"evidence/verify"
)

// Figure is a declared figure, as recomputed for each bundle.
type Figure struct {
	Name    string        `json:"name"`
	A       schema.Number `json:"a"`
	B       schema.Number `json:"b"`
	Timing  bool          `json:"timing"` // whether it depends on the clock
	Verdict Verdict       `json:"verdict"`
	Reason  string        `json:"reason,omitzero"` // why it was not judged
}

func (c *Comparison) compareFigures(a, b verify.Contents, tolerance Tolerance) {
	sameRows := a.Protocol.Repetitions == b.Protocol.Repetitions &&
		!slices.ContainsFunc(c.Cells, func(cell Cell) bool { return cell.A == nil || cell.B == nil })
	timingsA, timingsB := timingColumns(a.Protocol), timingColumns(b.Protocol)

	for _, name := range union(a.Summary.Figures.Names(), b.Summary.Figures.Names()) {
		declaredA, declaredB := declaration(a.Protocol, name), declaration(b.Protocol, name)
		f := Figure{Name: name, Verdict: NotJudged, Timing: reads(declaredA, timingsA) || reads(declaredB, timingsB)}
		f.A, _ = a.Summary.Figures.Get(name)
		f.B, _ = b.Summary.Figures.Get(name)
		switch {
		case declaredB == nil:
			f.Reason = "only in A"
		case declaredA == nil:
			f.Reason = "only in B"
		case !reflect.DeepEqual(jsondiff.Tree(declaredA), jsondiff.Tree(declaredB)):
			f.Reason = "declared differently"
		case !sameRows:
			f.Reason = "over other observations"
		case !f.Timing:
			f.Verdict = verdict(f.A == f.B)
		default:
			_, column := declaredA[0].Source()
			if f.Verdict = tolerance.judge(f.A, f.B, isMilliseconds(column)); f.Verdict == NotJudged {
				f.Reason = "a timing"
			}
		}
		c.Figures = append(c.Figures, f)
	}
}

// declaration returns a figure and then any that it is a ratio of, or nil.
func declaration(p *schema.Protocol, name string) []schema.Figure {
	figure, declared := p.Figures.Get(name)
	if !declared {
		return nil
	}
	all := []schema.Figure{figure}
	for _, name := range figure.Ratio {
		operand, _ := p.Figures.Get(name)
		all = append(all, operand)
	}
	return all
}

// timingColumns returns the columns, as TABLE.COLUMN, that the clock decides.
// Among them are the numbers that requests get as they arrive side by side.
func timingColumns(p *schema.Protocol) map[string]bool {
	timings := map[string]bool{schema.RequestsTable + ".seq": true, schema.RecordsTable + ".request_seq": true}
	for _, table := range p.RawTables() {
		for _, column := range table.Columns {
			if column.Type == schema.DateTime || isMilliseconds(column.Name) {
				timings[table.Name+"."+column.Name] = true
			}
		}
	}
	return timings
}

func isMilliseconds(column string) bool { return strings.HasSuffix(column, "_ms") }

// reads reports whether any figure takes its values from one of the columns, or
// picks its rows by one.
func reads(figures []schema.Figure, columns map[string]bool) bool {
	return slices.ContainsFunc(figures, func(f schema.Figure) bool {
		table, source := f.Source()
		return slices.ContainsFunc(slices.AppendSeq([]string{source}, maps.Keys(f.Where)), func(column string) bool {
			return columns[table+"."+column]
		})
	})
}
