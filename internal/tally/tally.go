package tally

import (
	"cmp"
	"slices"

	"evidence/internal/dataset"
	"evidence/schema"
)

// Tally is all that follows from a protocol and its rows.
type Tally struct {
	Summary schema.Summary
	Samples schema.Timelines
	// Mismatched counts the observations that differ from their expectation.
	Mismatched int
	// MismatchLines has the line in runs.csv of each of Summary.Mismatches.
	MismatchLines []int
	// Unexpected lists the cells that have no expectation.
	Unexpected []schema.Cell
	// ExitsUnseen is set if exit codes were expected and not recorded.
	ExitsUnseen bool
	// Problems lists the figures that the rows cannot give.
	Problems schema.Problems

	reader    *Reader
	timelines schema.Timelines
}

// Tally sums up the tables that have been read. Captures may be nil. Of a
// doubled observation the first row counts.
func (r *Reader) Tally(captures *schema.Captures) *Tally {
	p := r.protocol
	t := &Tally{reader: r, Summary: schema.Summary{ID: p.ID, Title: p.Title, Question: p.Question, Limits: p.Limits}}
	t.Summary.Figures, t.Problems = r.figures()

	captured := map[schema.Observation]*schema.Captured{}
	if captures != nil {
		for i, c := range captures.Observations {
			captured[c.Observation] = &captures.Observations[i]
		}
	}
	cells := r.Rows.Cells()
	for _, cell := range cells {
		if len(cell.Runs) > 0 {
			t.addCell(cell, captured)
		}
	}

	switch {
	case t.Summary.Observations < len(cells)*p.Repetitions:
		t.Summary.State = schema.Aborted
	case t.Mismatched > 0:
		t.Summary.State = schema.Mismatched
	case len(t.Unexpected) > 0:
		t.Summary.State = schema.Exploratory
	default:
		t.Summary.State, t.Summary.Conclusion = schema.Verified, p.Conclusion
	}
	return t
}

func (t *Tally) addCell(cell dataset.Cell, captured map[schema.Observation]*schema.Captured) {
	rows := t.reader.Rows
	judge := newJudge(rows, cell.Cell)
	if judge.expect.IsEmpty() {
		t.Unexpected = append(t.Unexpected, cell.Cell)
	}
	publishAll := slices.Contains(rows.Protocol.Publish, schema.TimelinesFile)
	summary := schema.CellSummary{Cell: cell.Cell, Exits: map[string]int{}, Targets: targetCounts(rows, cell)}
	durations := map[int32]int64{}
	var requests, records int

	for o := range cell.Observations {
		if len(o.Runs) == 0 {
			continue
		}
		run := &o.Runs[0]
		summary.Observations++
		if run.Failed {
			summary.Failures++
		}
		if run.Exits != 0 {
			summary.Exits[rows.Runs.Text(run.Exits)]++
		}
		t.ExitsUnseen = t.ExitsUnseen || (run.Exits == 0 && judge.expect.Exits != nil)
		requests += judge.requests.of(run.Requests, len(o.Requests))
		records += judge.records.of(run.Records, len(o.Records))
		durations[run.DurationMS]++

		if t.addMismatches(judge.compare(o, captured), run) {
			summary.Mismatches++
		}
		if o.Repetition == 1 {
			t.Samples.Observations = append(t.Samples.Observations, timeline(rows, o))
		}
		if publishAll {
			t.timelines.Observations = append(t.timelines.Observations, timeline(rows, o))
		}
	}

	summary.Successes = summary.Observations - summary.Failures
	summary.Requests, summary.Records = judge.requests.known(requests), judge.records.known(records)
	if rows.Runs.Has("duration_ms") {
		summary.DurationMS = spread(durations)
	}
	t.Summary.Cells = append(t.Summary.Cells, summary)
	t.Summary.Observations += summary.Observations
	t.Mismatched += summary.Mismatches
}

// addMismatches lists as many as there is room for, and reports whether there were any.
func (t *Tally) addMismatches(mismatches []schema.Mismatch, run *dataset.Run) bool {
	room := schema.MaxListedMismatches - len(t.Summary.Mismatches)
	for _, mismatch := range mismatches[:min(room, len(mismatches))] {
		t.Summary.Mismatches = append(t.Summary.Mismatches, mismatch)
		t.MismatchLines = append(t.MismatchLines, int(run.Line))
	}
	return len(mismatches) > 0
}

func targetCounts(rows *dataset.Set, cell dataset.Cell) []schema.TargetCounts {
	requests, records := map[dataset.Word]int{}, map[string]int{}
	for i := range cell.Requests {
		if requests[cell.Requests[i].Target]++; len(requests) > schema.MaxListedTargets {
			return nil
		}
	}
	for i := range cell.Records {
		records[rows.Records.Text(cell.Records[i].Target)]++
	}
	var counts []schema.TargetCounts
	for word := range requests {
		target := rows.Requests.Text(word)
		counts = append(counts, schema.TargetCounts{Target: target, Requests: requests[word], Records: records[target]})
	}
	slices.SortFunc(counts, func(a, b schema.TargetCounts) int { return cmp.Compare(a.Target, b.Target) })
	return counts
}

func spread(durations map[int32]int64) *schema.Spread {
	values := make([]counted, 0, len(durations))
	for ms, times := range durations {
		values = append(values, counted{whole(int64(ms)), times})
	}
	s := newSample(values)
	at := func(p int64) schema.Number { return round(s.percentile(whole(p)), nil) }
	return &schema.Spread{Min: at(0), P25: at(25), Median: at(50), P75: at(75), Max: at(100)}
}

func timeline(rows *dataset.Set, o *dataset.Observation) schema.Timeline {
	run := &o.Runs[0]
	line := schema.Timeline{Observation: o.Observation, Outcome: run.Outcome()}
	line.Exits, _ = schema.ParseExits(rows.Runs.Text(run.Exits)) // the rows check reports a bad cell
	if rows.Runs.Has("duration_ms") {
		line.DurationMS = new(int(run.DurationMS))
	}
	for _, request := range o.Requests {
		line.Events = append(line.Events, schema.Event{
			Seq:        int(request.Seq),
			Attempt:    int(request.Attempt),
			ReceivedAt: request.At,
			Target:     rows.Requests.Text(request.Target),
			Reply:      rows.Requests.Text(request.Reply),
			Committed:  len(o.RecordsOf(request.Seq)) > 0,
		})
	}
	return line
}
