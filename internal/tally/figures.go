package tally

import (
	"fmt"
	"maps"
	"math/big"
	"slices"
	"strconv"

	"evidence/internal/table"
	"evidence/schema"
)

// collector gathers what one figure needs while its table streams by.
type collector struct {
	figure     schema.Figure
	conditions []condition
	column     int               // -1 to count rows
	rows       int64             // that met the conditions
	cells      map[string]*int64 // how often each value stood in the column
}

type condition struct {
	column   int
	decimal  bool
	accepted []string
}

func newCollector(figure schema.Figure, t schema.Table) *collector {
	_, column := figure.Source()
	header := t.Header()
	c := &collector{figure: figure, column: slices.Index(header, column), cells: map[string]*int64{}}
	for name, values := range figure.Where {
		where := condition{column: slices.Index(header, name)}
		where.decimal = t.Columns[where.column].Type == schema.Decimal
		for _, value := range values {
			if where.decimal {
				value = schema.Scalar(trimZeros(string(value)))
			}
			where.accepted = append(where.accepted, string(value))
		}
		c.conditions = append(c.conditions, where)
	}
	return c
}

func (c *condition) holds(row *table.Row) bool {
	cell := row.Text(c.column)
	if c.decimal {
		return slices.Contains(c.accepted, trimZeros(string(cell)))
	}
	return slices.Contains(c.accepted, string(cell))
}

func (c *collector) add(row *table.Row) {
	for i := range c.conditions {
		if !c.conditions[i].holds(row) {
			return
		}
	}
	c.rows++
	if c.column < 0 || len(row.Text(c.column)) == 0 {
		return
	}
	times := c.cells[string(row.Text(c.column))]
	if times == nil {
		times = new(int64)
		c.cells[string(row.Text(c.column))] = times
	}
	*times++
}

func (c *collector) value() *big.Rat {
	values := make([]counted, 0, len(c.cells))
	for cell, times := range c.cells {
		value, _ := new(big.Rat).SetString(cell) // the column's type vouches for it
		values = append(values, counted{value, *times})
	}
	switch s, f := newSample(values), c.figure; {
	case f.Count != "":
		return whole(c.rows)
	case f.Sum != "":
		return s.sum()
	case f.Mean != "":
		return s.mean()
	case f.Min != "":
		return s.percentile(whole(0))
	case f.Median != "":
		return s.percentile(whole(50))
	case f.Max != "":
		return s.percentile(whole(100))
	default:
		// By way of a float, so that no exponent can ask for endless digits.
		float, _ := strconv.ParseFloat(string(f.P), 64)
		p, _ := new(big.Rat).SetString(strconv.FormatFloat(float, 'f', -1, 64))
		return s.percentile(p)
	}
}

// collectors serves all figures of one table. It looks only at those for a
// row's scenario, so that a figure for each of many scenarios stays cheap.
type collectors struct {
	byName     map[string]*collector
	general    []*collector
	byScenario map[string][]*collector
	scenario   int
}

func newCollectors(protocol *schema.Protocol, t schema.Table) *collectors {
	all := &collectors{
		byName:     map[string]*collector{},
		byScenario: map[string][]*collector{},
		scenario:   slices.Index(t.Header(), "scenario"),
	}
	for name, figure := range protocol.Figures.All() {
		if source, _ := figure.Source(); source != t.Name {
			continue
		}
		c := newCollector(figure, t)
		all.byName[name] = c
		scenarios := slices.Compact(slices.Sorted(slices.Values(figure.Where["scenario"])))
		for _, scenario := range scenarios {
			all.byScenario[string(scenario)] = append(all.byScenario[string(scenario)], c)
		}
		if len(scenarios) == 0 {
			all.general = append(all.general, c)
		}
	}
	return all
}

func (all *collectors) add(row *table.Row) {
	for _, c := range all.general {
		c.add(row)
	}
	if len(all.byScenario) > 0 {
		for _, c := range all.byScenario[string(row.Text(all.scenario))] {
			c.add(row)
		}
	}
}

// figures computes every figure. One whose table or columns the rows lack is
// undefined and a problem, never zero.
func (r *Reader) figures() (figures schema.Ordered[schema.Number], problems schema.Problems) {
	exact := map[string]*big.Rat{}
	for name, figure := range r.protocol.Figures.All() {
		source, column := figure.Source()
		if source == "" {
			continue
		}
		t := r.tables[source]
		if lacking := t.lacks(append(slices.Sorted(maps.Keys(figure.Where)), column)); lacking != "" {
			problems = append(problems, schema.Problem{
				File:    schema.ManifestFile,
				Pointer: "/protocol/figures/" + name,
				Message: fmt.Sprintf("the figure %s needs %s, which is not there", name, lacking),
				Hint:    "add it, or remove the figure",
			})
			continue
		}
		exact[name] = t.collectors.byName[name].value()
	}

	for name, figure := range r.protocol.Figures.All() {
		value := exact[name]
		if figure.Ratio != nil {
			value = divide(exact[figure.Ratio[0]], exact[figure.Ratio[1]])
		}
		if figure.Percent && value != nil {
			value.Mul(value, whole(100))
		}
		figures.Set(name, round(value, figure.Digits))
	}
	return figures, problems
}
