package tally

import (
	"maps"
	"slices"
	"strconv"

	"evidence/internal/dataset"
	"evidence/internal/script"
	"evidence/schema"
)

// notRecorded is what is observed where the rows have nothing to hold an
// expectation against. That is a mismatch, never a pass.
const notRecorded = "not recorded"

// counter is where an observation's number of requests or records comes from.
// Rows from elsewhere may lack the column in runs.csv, the table, or both.
type counter struct{ column, table bool }

func (c counter) of(stated int32, rows int) int {
	if c.column {
		return int(stated)
	}
	return rows
}

func (c counter) known(n int) *int {
	if !c.column && !c.table {
		return nil
	}
	return &n
}

// judge holds the observations of one cell against their expectation.
type judge struct {
	rows              *dataset.Set
	expect            schema.Expectation
	exits             string
	targets           []string // sorted keys of expect.Targets
	requests, records counter
	hasStopped        bool

	current    schema.Observation
	mismatches []schema.Mismatch
}

func newJudge(rows *dataset.Set, cell schema.Cell) *judge {
	scenario, _ := rows.Protocol.Scenarios.Get(cell.Scenario)
	expect := scenario.Expect[cell.Strategy]
	return &judge{
		rows:       rows,
		expect:     expect,
		exits:      schema.Exits(expect.Exits).String(),
		targets:    slices.Sorted(maps.Keys(expect.Targets)),
		requests:   counter{rows.Runs.Has("requests"), rows.Requests.Present()},
		records:    counter{rows.Runs.Has("records"), rows.Records.Present()},
		hasStopped: rows.Runs.Has("stopped"),
	}
}

// compare returns how an observation differs, valid until the next call.
func (j *judge) compare(o *dataset.Observation, captured map[schema.Observation]*schema.Captured) []schema.Mismatch {
	j.current, j.mismatches = o.Observation, j.mismatches[:0]
	run, expect := &o.Runs[0], &j.expect

	if expect.Outcome != "" && expect.Outcome != run.Outcome() {
		j.differs("outcome", string(expect.Outcome), string(run.Outcome()))
	}
	j.count("requests", expect.Requests, j.requests.of(run.Requests, len(o.Requests)), j.requests != counter{})
	j.count("records", expect.Records, j.records.of(run.Records, len(o.Records)), j.records != counter{})
	if exits := j.rows.Runs.Text(run.Exits); expect.Exits != nil && exits != "" && exits != j.exits {
		j.differs("exits", j.exits, exits)
	}
	j.count("stopped", expect.Stopped, int(run.Stopped), j.hasStopped)
	for _, pattern := range j.targets {
		j.compareTarget(o, pattern)
	}
	if len(expect.Sent)+len(expect.Outputs)+len(expect.Response) > 0 {
		j.compareCaptured(captured[o.Observation])
	}
	return j.mismatches
}

func (j *judge) compareTarget(o *dataset.Observation, text string) {
	pattern := script.ParsePattern(text)
	var requests, records int
	for i := range o.Requests {
		if pattern.Match(j.rows.Requests.Text(o.Requests[i].Target)) {
			requests++
		}
	}
	for i := range o.Records {
		if pattern.Match(j.rows.Records.Text(o.Records[i].Target)) {
			records++
		}
	}
	expect := j.expect.Targets[text]
	j.count("requests to "+text, expect.Requests, requests, j.requests.table)
	j.count("records for "+text, expect.Records, records, j.records.table)
}

func (j *judge) count(field string, expected *int, observed int, recorded bool) {
	switch {
	case expected == nil:
	case !recorded:
		j.differs(field, strconv.Itoa(*expected), notRecorded)
	case observed != *expected:
		j.differs(field, strconv.Itoa(*expected), strconv.Itoa(observed))
	}
}

func (j *judge) differs(field, expected, observed string) {
	j.mismatches = append(j.mismatches, schema.Mismatch{Observation: j.current, Field: field, Expected: expected, Observed: observed})
}
