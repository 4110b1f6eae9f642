package diff

import (
	"cmp"
	"fmt"
	"reflect"
	"slices"
	"strconv"

	"evidence/internal/dataset"
	"evidence/internal/jsondiff"
	"evidence/internal/secrets"
	"evidence/schema"
	"evidence/verify"
)

// MaxDifferences limits how many differences are listed for one cell.
const MaxDifferences = 20

// Cell is a scenario under a strategy, in both bundles.
type Cell struct {
	schema.Cell
	A *schema.CellSummary `json:"a"` // nil if the bundle does not run it
	B *schema.CellSummary `json:"b"`

	Counts      Verdict      `json:"counts"`
	Differences []Difference `json:"differences"`
	Unlisted    int          `json:"unlisted,omitzero"` // differences past MaxDifferences

	Timing Verdict `json:"timing"` // of the median durations
}

// observed is what one bundle holds of a cell.
type observed struct {
	summary *schema.CellSummary
	rows    dataset.Cell
	tables  *dataset.Set
}

func cellsOf(c verify.Contents) (order []schema.Cell, cells map[schema.Cell]observed) {
	cells = map[schema.Cell]observed{}
	for i, rows := range c.Rows.Cells() { // in the summary's order, as no cell is empty
		order = append(order, rows.Cell)
		cells[rows.Cell] = observed{&c.Summary.Cells[i], rows, c.Rows}
	}
	return order, cells
}

func (c *Comparison) compareCells(a, b verify.Contents, tolerance Tolerance) {
	if a.Protocol.Repetitions != b.Protocol.Repetitions {
		c.note("The numbers of repetitions differ, so counts are compared in proportion to them.")
	}
	orderA, cellsA := cellsOf(a)
	orderB, cellsB := cellsOf(b)
	for _, name := range union(orderA, orderB) {
		p := pair{a: cellsA[name], b: cellsB[name]}
		p.cell = Cell{Cell: name, A: p.a.summary, B: p.b.summary, Timing: NotJudged}
		if p.cell.A == nil || p.cell.B == nil {
			p.differ("observations", p.a.observations(), p.b.observations())
		} else {
			p.shared = c.sharedFacets(p.a, p.b)
			p.compareTotals()
			p.compareTargets()
			if len(p.cell.Differences) == 0 {
				p.compareBehaviours()
			}
			if len(p.cell.Differences) == 0 {
				c.compareMismatches(&p)
			}
			p.cell.Timing = tolerance.judge(p.a.median(), p.b.median(), true)
		}
		p.cell.Counts = verdict(len(p.cell.Differences) == 0)
		c.Cells = append(c.Cells, p.cell)
	}
}

func (o observed) observations() string {
	if o.summary == nil {
		return nothing
	}
	return strconv.Itoa(o.summary.Observations)
}

func (o observed) median() schema.Number {
	if o.summary.DurationMS == nil {
		return ""
	}
	return o.summary.DurationMS.Median
}

// facets says which sides of an observation both bundles recorded. Rows from
// elsewhere may lack any, and only the cli driver gives exit codes.
type facets struct {
	requests, records, stopped, exits bool
	requestTargets, recordTargets     bool
}

func (c *Comparison) sharedFacets(a, b observed) facets {
	both := func(what string, has func(observed) bool) bool {
		if inA, inB := has(a), has(b); inA != inB {
			c.note(what + " were not compared where only one bundle recorded them.")
			return false
		}
		return has(a)
	}
	return facets{
		requests:       both("Requests", func(o observed) bool { return o.summary.Requests != nil }),
		records:        both("Records", func(o observed) bool { return o.summary.Records != nil }),
		stopped:        both("Stopped executions", func(o observed) bool { return o.tables.Runs.Has("stopped") }),
		requestTargets: both("The targets of requests", func(o observed) bool { return o.tables.Requests.Present() }),
		recordTargets:  both("The targets of records", func(o observed) bool { return o.tables.Records.Present() }),
		exits: both("Exit codes", func(o observed) bool {
			return !slices.ContainsFunc(o.rows.Runs, func(run dataset.Run) bool { return run.Exits == 0 })
		}),
	}
}

// pair compares a cell that both bundles run.
type pair struct {
	a, b   observed
	shared facets
	cell   Cell
}

func (p *pair) differ(what, a, b string) {
	if len(p.cell.Differences) == MaxDifferences {
		p.cell.Unlisted++
		return
	}
	p.cell.Differences = append(p.cell.Differences, Difference{What: secrets.Redact(what), A: a, B: b})
}

// inProportion reports whether two totals come to the same per observation.
func (p *pair) inProportion(a, b int) bool {
	return int64(a)*int64(p.cell.B.Observations) == int64(b)*int64(p.cell.A.Observations)
}

func (p *pair) count(what string, a, b int) {
	switch inA, inB := p.cell.A.Observations, p.cell.B.Observations; {
	case p.inProportion(a, b):
	case inA == inB:
		p.differ(what, strconv.Itoa(a), strconv.Itoa(b))
	default:
		p.differ(what, fmt.Sprintf("%d in %d", a, inA), fmt.Sprintf("%d in %d", b, inB))
	}
}

// counts compares totals by name. One that a bundle lacks is zero there.
func (p *pair) counts(prefix string, a, b map[string]int) {
	var names []string
	for name := range a {
		if !p.inProportion(a[name], b[name]) {
			names = append(names, name)
		}
	}
	for name := range b {
		if a[name] == 0 {
			names = append(names, name)
		}
	}
	slices.Sort(names)
	listed := min(len(names), MaxDifferences)
	for _, name := range names[:listed] {
		p.count(prefix+name, a[name], b[name])
	}
	p.cell.Unlisted += len(names) - listed
}

func (p *pair) compareTotals() {
	a, b := p.cell.A, p.cell.B
	p.count("successes", a.Successes, b.Successes)
	if p.shared.requests {
		p.count("requests", *a.Requests, *b.Requests)
	}
	if p.shared.records {
		p.count("records", *a.Records, *b.Records)
	}
	if p.shared.stopped {
		p.count("stopped executions", p.a.stopped(), p.b.stopped())
	}
	if p.shared.exits {
		p.counts("exits ", a.Exits, b.Exits)
	}
}

func (o observed) stopped() (total int) {
	for i := range o.rows.Runs {
		total += int(o.rows.Runs[i].Stopped)
	}
	return total
}

// compareTargets goes by the rows, since a summary lists only so many targets.
func (p *pair) compareTargets() {
	byTarget := func(prefix string, a, b map[string]int) {
		// With one target between them, the totals have said it all.
		if len(a) > 1 || len(b) > 1 || len(sortedKeys(a, b)) > 1 {
			p.counts(prefix, a, b)
		}
	}
	if p.shared.requestTargets {
		byTarget("requests to ", p.a.requestsByTarget(p.a.rows.Requests), p.b.requestsByTarget(p.b.rows.Requests))
	}
	if p.shared.recordTargets {
		byTarget("records for ", p.a.recordsByTarget(p.a.rows.Records), p.b.recordsByTarget(p.b.rows.Records))
	}
}

func (o observed) requestsByTarget(requests []dataset.Request) map[string]int {
	counts := map[string]int{}
	for i := range requests {
		counts[o.tables.Requests.Text(requests[i].Target)]++
	}
	return counts
}

func (o observed) recordsByTarget(records []dataset.Record) map[string]int {
	counts := map[string]int{}
	for i := range records {
		counts[o.tables.Records.Text(records[i].Target)]++
	}
	return counts
}

// compareMismatches catches what no count shows, such as a changed output,
// provided that both protocols expect the same of the cell.
func (c *Comparison) compareMismatches(p *pair) {
	if reflect.DeepEqual(p.a.expectation(), p.b.expectation()) {
		p.count("observations not as expected", p.cell.A.Mismatches, p.cell.B.Mismatches)
	} else if cmp.Or(p.cell.A.Mismatches, p.cell.B.Mismatches) > 0 {
		c.note("Mismatches were not compared where the bundles were held to different expectations.")
	}
}

// expectation returns what the cell's observations were held to, as a JSON tree.
func (o observed) expectation() any {
	scenario, _ := o.tables.Protocol.Scenarios.Get(o.rows.Scenario)
	return jsondiff.Tree(scenario.Expect[o.rows.Strategy])
}
