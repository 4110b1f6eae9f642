package runner

import (
	"fmt"
	"io"
	"maps"
	"slices"

	"evidence/internal/text"
	"evidence/schema"
)

// maxNoted limits each list in [Notes], so that a long run needs no more memory
// than a short one. The rows hold everything.
const maxNoted = 100

// Notes is what the person who started a run should hear, beside its results.
type Notes struct {
	// Strays are targets that an addressed run refused outside any observation.
	Strays []string
	// CleanUp is set if something that the run made could not be removed.
	CleanUp error

	calls    map[schema.Cell][]call // of the first repetition
	refused  map[schema.Text]int
	strained map[schema.Observation]bool
}

// call is a row of requests made to one target, with one reply.
type call struct {
	target schema.Text
	reply  string
	times  int
}

func (n *Notes) note(o *observed) {
	if n.calls == nil {
		n.calls, n.refused, n.strained = map[schema.Cell][]call{}, map[schema.Text]int{}, map[schema.Observation]bool{}
	}
	if o.strained {
		n.strained[o.run.Observation] = true
	}
	var calls []call
	for _, request := range o.ledger.Requests {
		if request.Reply == string(schema.Refused) && (len(n.refused) < maxNoted || n.refused[request.Target] > 0) {
			n.refused[request.Target]++
		}
		if last := len(calls) - 1; last >= 0 && calls[last].target == request.Target && calls[last].reply == request.Reply {
			calls[last].times++
		} else if len(calls) <= maxNoted {
			calls = append(calls, call{request.Target, request.Reply, 1})
		}
	}
	if o.run.Repetition == 1 {
		n.calls[o.run.Cell] = calls
	}
}

// WriteCalls lists, in order, the calls of each cell that is only explored, as
// its first observation made them.
func (n *Notes) WriteCalls(w io.Writer, protocol *schema.Protocol) {
	cells := slices.DeleteFunc(protocol.Cells(), func(cell schema.Cell) bool {
		scenario, _ := protocol.Scenarios.Get(cell.Scenario)
		_, observed := n.calls[cell]
		return !observed || !scenario.Expect[cell.Strategy].IsEmpty()
	})
	if len(cells) == 0 {
		return
	}
	say(w, "Calls in the first repetition:")
	for _, cell := range cells {
		calls := n.calls[cell]
		say(w, "  %v", cell)
		for _, c := range calls[:min(len(calls), maxNoted)] {
			mark, reply, times := " ", c.reply, ""
			if reply == string(schema.Refused) {
				mark, reply = "!", "REFUSED"
			}
			if c.times > 1 {
				times = fmt.Sprintf("  (%d times)", c.times)
			}
			say(w, "  %s %-7s  %s%s", mark, reply, c.target, times)
		}
		switch {
		case len(calls) == 0:
			say(w, "    none")
		case len(calls) > maxNoted:
			say(w, "    and more: see %s", schema.RequestsFile)
		}
	}
	say(w, "")
}

// WriteWarnings reports refused calls, and says when load is the likely cause
// of the mismatches in summary.
func (n *Notes) WriteWarnings(w io.Writer, summary *schema.Summary) {
	for _, target := range slices.Sorted(maps.Keys(n.refused)) {
		say(w, "warning: refused %s to %s", text.Count(n.refused[target], "call"), target)
	}
	if len(n.refused) > 0 {
		say(w, "  hint: no script covers these; add replies under http or smtp in the protocol")
	}
	for _, target := range n.Strays {
		say(w, "warning: refused %s, which came from no addressed node and is in no observation", target)
	}
	if n.CleanUp != nil {
		say(w, "warning: %v", n.CleanUp)
	}
	if summary == nil {
		return
	}
	if summary.State == schema.Exploratory && len(n.strained) > 0 {
		say(w, "warning: in %s, n8n ran late by enough to miss a timeout; run again before adopting these results", text.Count(len(n.strained), "observation"))
	}
	explained := func(m schema.Mismatch) bool { return n.strained[m.Observation] }
	if len(summary.Mismatches) > 0 && !slices.ContainsFunc(summary.Mismatches, func(m schema.Mismatch) bool { return !explained(m) }) {
		say(w, "note: load on this machine is the likely cause: in each mismatch, n8n ran late by enough to miss a timeout")
		say(w, "  hint: lower --parallel, or run when the machine is idle; the next bundle will list this attempt")
	}
}
