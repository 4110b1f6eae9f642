package verify

import (
	"fmt"
	"strings"

	"evidence/internal/dataset"
	"evidence/internal/script"
	"evidence/internal/text"
	"evidence/schema"
)

const (
	hintWitnesses = "n8n's account and the fixture's must agree; rows that do not were edited after the run"
	hintComplete  = "every observation of the protocol appears exactly once; a run is repeated whole, never in part"
)

// examiner cross-examines the two witnesses of a run: n8n's account in runs.csv,
// and the fixture's in requests.csv and records.csv.
type examiner struct {
	*pass
	s    *subject
	rows *dataset.Set
	own  bool // the rows are complete in form, as our runner writes them
	run  schema.Provenance
	ends earlyEnds

	graphs  map[string]*graph         // by file
	scripts map[string]*script.Script // by scenario

	hasRequestCounter, hasRecordCounter, hasDuration, hasFailedNode bool

	unscripted int // requests from elsewhere that no script covers
	timed      int // observations whose outcome and duration could be held against the replies
}

func checkRows(s *subject, p *pass) {
	if reason := s.noRows(); reason != "" {
		p.skip(reason)
		return
	}
	rows := s.tables.Rows
	e := &examiner{
		pass: p, s: s, rows: rows, own: !s.fromElsewhere(), ends: s.earlyEnds(),
		graphs: s.graphs(), scripts: map[string]*script.Script{},
		hasRequestCounter: rows.Runs.Has("requests") && rows.Requests.Present(),
		hasRecordCounter:  rows.Runs.Has("records") && rows.Records.Present(),
		hasDuration:       rows.Runs.Has("duration_ms"),
		hasFailedNode:     rows.Runs.Has("failed_node"),
	}
	if s.manifest.Run != nil {
		e.run = *s.manifest.Run
	}
	for _, strays := range []schema.Problems{rows.Runs.Strays, rows.Requests.Strays, rows.Records.Strays} {
		p.problems(strays, "a row belongs to an observation that the protocol calls for")
	}
	e.checkClock()
	captures := e.indexCaptures()
	for _, cell := range rows.Cells() {
		if cell.IsEmpty() {
			e.missing(cell.Cell, 1, s.protocol.Repetitions)
		} else {
			e.examineCell(cell, captures)
		}
	}
	e.conclude()
}

func (e *examiner) examineCell(cell dataset.Cell, captures map[schema.Observation]int) {
	scenario, _ := e.s.protocol.Scenarios.Get(cell.Scenario)
	strategy, _ := e.s.protocol.Strategies.Get(cell.Strategy)
	capture := e.s.protocol.CaptureFor(cell.Cell)
	if e.scripts[cell.Scenario] == nil {
		e.scripts[cell.Scenario] = script.New(scenario.Setting)
	}
	replay := newReplay(e, e.scripts[cell.Scenario])
	caller := findCaller(e.graphs[strategy.Workflow], scenario, strategy, scenario.Expect[cell.Strategy])

	next := 1
	for o := range cell.Observations {
		if len(o.Runs) == 0 {
			e.orphaned(o)
			continue
		}
		e.missing(cell.Cell, next, o.Repetition-1)
		next = o.Repetition + 1
		for _, again := range o.Runs[1:] {
			e.errorf(atLine(schema.RunsFile, again.Line), hintComplete, "%v is already on line %d", o.Observation, o.Runs[0].Line)
		}
		e.checkCounters(o)
		e.checkEnding(o, &scenario, &strategy)
		e.checkCaptured(o, strategy.Node, capture, captures)
		if replies, agreed := replay.check(o); agreed && caller != nil {
			e.checkOutcome(o, caller, replies)
		}
	}
	e.missing(cell.Cell, next, e.s.protocol.Repetitions)
}

func (e *examiner) orphaned(o *dataset.Observation) {
	var at place
	if len(o.Requests) > 0 {
		at = atLine(schema.RequestsFile, o.Requests[0].Line)
	} else {
		at = atLine(schema.RecordsFile, o.Records[0].Line)
	}
	e.errorf(at, hintWitnesses, "%v has no row in %s", o.Observation, schema.RunsFile)
}

// missing reports a range of repetitions, unless it is empty or the bundle owns
// up to being incomplete.
func (e *examiner) missing(cell schema.Cell, first, last int) {
	switch {
	case first > last || e.s.manifest.State == schema.Aborted:
	case first == last:
		e.errorf(inFile(schema.RunsFile), hintComplete, "%v #%d is missing", cell, first)
	default:
		e.errorf(inFile(schema.RunsFile), hintComplete, "%v #%d to #%d are missing", cell, first, last)
	}
}

func (e *examiner) checkCounters(o *dataset.Observation) {
	run := &o.Runs[0]
	differs := func(column string, stated int32, rows int) {
		if int(stated) != rows {
			e.errorf(atLine(schema.RunsFile, run.Line), hintWitnesses,
				"%v: %s is stated as %d, and %[2]s.csv has %[4]d", o.Observation, column, stated, rows)
		}
	}
	if e.hasRequestCounter {
		differs("requests", run.Requests, len(o.Requests))
	}
	if e.hasRecordCounter {
		differs("records", run.Records, len(o.Records))
	}
}

// checkEnding holds the columns of n8n's own account against each other.
func (e *examiner) checkEnding(o *dataset.Observation, scenario *schema.Scenario, strategy *schema.Strategy) {
	run := &o.Runs[0]
	contradiction := e.exitsContradiction(run, scenario, strategy)
	switch failedNode := e.rows.Runs.Text(run.FailedNode); {
	case int(run.Stopped) > scenario.Executions:
		contradiction = fmt.Sprintf("%d of %d executions were stopped", run.Stopped, scenario.Executions)
	case run.Stopped > 0 && !run.Failed:
		contradiction = "an execution was stopped, and the outcome is success"
	case run.Stopped > 0 && !e.ends.waits[strategy.Workflow] && !e.fitsInRun(e.s.protocol.TimeLimit().Milliseconds()):
		contradiction = "an execution was stopped, but the whole run was shorter than the time limit"
	case !e.fitsInRun(int64(run.DurationMS) / int64(scenario.Executions)):
		contradiction = fmt.Sprintf("duration_ms is %d, longer than the whole run", run.DurationMS)
	case failedNode == "":
	case !run.Failed:
		contradiction = fmt.Sprintf("node %q failed, and the outcome is success", failedNode)
	case e.graphs[strategy.Workflow] != nil && e.graphs[strategy.Workflow].nodes[failedNode] == nil:
		contradiction = fmt.Sprintf("failed_node is %q, which %s does not have", failedNode, strategy.Workflow)
	}
	if contradiction != "" {
		e.errorf(atLine(schema.RunsFile, run.Line), "the row contradicts itself or the manifest", "%v: %s", o.Observation, contradiction)
	}
}

func (e *examiner) exitsContradiction(run *dataset.Run, scenario *schema.Scenario, strategy *schema.Strategy) string {
	if run.Exits == 0 {
		if e.run.Driver == "cli" {
			return "exits is empty, and the cli driver records them"
		}
		return ""
	}
	cell := e.rows.Runs.Text(run.Exits)
	exits, ok := schema.ParseExits(cell)
	allZero := strings.Trim(cell, "0 ") == ""
	switch {
	case !ok || len(exits) != scenario.Executions:
		return fmt.Sprintf("exits is %q, and should hold %s", cell, text.Count(scenario.Executions, "exit code"))
	case e.own && e.run.Driver != "cli":
		return "exits is filled in, and only the cli driver records them"
	case !allZero && !run.Failed:
		return fmt.Sprintf("exits is %q, and the outcome is success", cell)
	case allZero && run.Failed && run.Stopped == 0 && strategy.Node == "":
		return "every execution exited with 0, and the outcome is failure"
	}
	return ""
}

// conclude says what was covered. Rows from elsewhere may leave too little to
// cross-examine, and that is never shown as a pass.
func (e *examiner) conclude() {
	observations := text.Count(len(e.rows.Runs.Rows), "observation")
	switch {
	case !e.rows.Requests.Present():
		e.skip(observations + " counted; there is no " + schema.RequestsFile + " to hold them against")
	case e.unscripted > 0:
		e.skip(fmt.Sprintf("%s counted; no script covers %s", observations, text.Count(e.unscripted, "request")))
	default:
		e.cover("%s; %s and %s replayed; %d held against their last reply", observations,
			text.Count(len(e.rows.Requests.Rows), "request"), text.Count(len(e.rows.Records.Rows), "record"), e.timed)
	}
}
