package verify

import (
	"evidence/internal/dataset"
	"evidence/schema"
)

// toleranceMS is how far times may contradict each other. It covers rounding to
// milliseconds, timers that fire early, and a fixture that is slow to log.
const toleranceMS = 25

const hintClock = "the fixture logs each request as it arrives; times that cannot be were edited"

// fitsInRun reports whether something so long can have happened during the run.
func (e *examiner) fitsInRun(ms int64) bool {
	return !e.hasPeriod() || ms <= e.run.EndedAt.Sub(e.run.StartedAt).Milliseconds()+toleranceMS
}

func (e *examiner) hasPeriod() bool {
	return e.s.isGiven(e.run.StartedAt) && e.s.isGiven(e.run.EndedAt)
}

// checkClock holds all requests against the run's start and end, and each other.
func (e *examiner) checkClock() {
	if e.hasPeriod() {
		start, end := schema.Timestamp(e.run.StartedAt.UnixMilli()), schema.Timestamp(e.run.EndedAt.UnixMilli())
		if end < start {
			e.errorf(inManifest("/run/ended_at"), hintClock, "the run ended at %v, before it started at %v", end, start)
		}
		for i := range e.rows.Requests.Rows {
			if r := &e.rows.Requests.Rows[i]; r.At < start-toleranceMS || r.At > end+toleranceMS {
				e.errorf(atLine(schema.RequestsFile, r.Line), hintClock, "received at %v, outside the run from %v to %v", r.At, start, end)
			}
		}
	}
	// An aborted run leaves out its unfinished observations, and other runners
	// may number each observation's requests on their own.
	if e.own && e.s.manifest.State != schema.Aborted {
		e.checkSequence(e.rows.Requests.Rows)
	}
}

// checkSequence wants seq to number the run's requests from 1 without a gap, in
// order of time. So a row cannot be dropped or added without renumbering the rest.
func (e *examiner) checkSequence(requests []dataset.Request) {
	const hint = "seq numbers all requests from 1; a row was removed, added or renumbered"
	bySeq := make([]int32, len(requests)+1) // each an index in requests, plus 1
	for i := range requests {
		switch r := &requests[i]; {
		case r.Seq < 1 || int(r.Seq) > len(requests):
			e.errorf(atLine(schema.RequestsFile, r.Line), hint, "seq is %d, and there are %d requests", r.Seq, len(requests))
		case bySeq[r.Seq] != 0:
			e.errorf(atLine(schema.RequestsFile, r.Line), hint, "seq %d is also on line %d", r.Seq, requests[bySeq[r.Seq]-1].Line)
		default:
			bySeq[r.Seq] = int32(i + 1)
		}
	}
	var previous *dataset.Request
	for _, index := range bySeq {
		if index == 0 {
			continue
		}
		r := &requests[index-1]
		// Within an observation, the replay says so.
		if previous != nil && previous.ID != r.ID {
			e.checkOrder(previous, r)
		}
		previous = r
	}
}

func (e *examiner) checkOrder(earlier, later *dataset.Request) {
	if later.At < earlier.At {
		e.errorf(atLine(schema.RequestsFile, later.Line), hintClock,
			"seq %d was received at %v, before seq %d at %v", later.Seq, later.At, earlier.Seq, earlier.At)
	}
}
