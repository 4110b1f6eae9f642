package runner

import (
	"fmt"
	"io"
	"maps"
	"slices"

	"evidence/internal/output"
	"evidence/internal/text"
	"evidence/schema"
)

// maxNoted limits the lists in [Notes]. The rows hold everything.
const maxNoted = 100

// Notes is what the person who started a run should hear, beside its results.
// None of it goes into a row.
type Notes struct {
	strays  []string // targets that an addressed run refused outside any observation
	unmet   []string // a sentence for each cell whose scripted trouble no call met
	cleanUp error    // set if something that the run made could not be removed

	calls    map[schema.Cell][]call // of the first repetition
	failures map[schema.Cell]failure
	refused  map[schema.Text]int
	strained map[schema.Observation]bool
}

// call is a row of requests to one target, with one reply.
type call struct {
	target schema.Text
	reply  string
	times  int
}

// failure is n8n's word on the first execution of a cell that failed.
type failure struct {
	repetition int
	message    string
}

func newNotes() Notes {
	return Notes{
		calls: map[schema.Cell][]call{}, failures: map[schema.Cell]failure{},
		refused: map[schema.Text]int{}, strained: map[schema.Observation]bool{},
	}
}

func (n *Notes) note(o *observed) {
	id := o.run.Observation
	if o.strained {
		n.strained[id] = true
	}
	if o.unmet != nil && len(n.unmet) < maxNoted {
		n.unmet = append(n.unmet, fmt.Sprintf("%v tested nothing: no call met its replies for %q", id.Cell, o.unmet[0]))
	}
	if first, known := n.failures[id.Cell]; o.failure != "" && (!known || id.Repetition < first.repetition) {
		message := fmt.Sprintf("%.200s", o.failure)
		if o.run.FailedNode != "" {
			message = string(o.run.FailedNode) + ": " + message
		}
		n.failures[id.Cell] = failure{id.Repetition, message}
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
	if id.Repetition == 1 {
		n.calls[id.Cell] = calls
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
	output.Say(w, "Calls in the first repetition:")
	for _, cell := range cells {
		output.Say(w, "  %v", cell)
		writeCalls(w, n.calls[cell])
		if first := n.failures[cell]; first.repetition == 1 {
			output.Say(w, "    n8n: %s", first.message)
		}
	}
	output.Say(w, "")
}

func writeCalls(w io.Writer, calls []call) {
	for _, c := range calls[:min(len(calls), maxNoted)] {
		mark, reply, times := " ", c.reply, ""
		if reply == string(schema.Refused) {
			mark, reply = "!", "REFUSED"
		}
		if c.times > 1 {
			times = fmt.Sprintf("  (%d times)", c.times)
		}
		output.Say(w, "  %s %-7s  %s%s", mark, reply, c.target, times)
	}
	switch {
	case len(calls) == 0:
		output.Say(w, "    no calls")
	case len(calls) > maxNoted:
		output.Say(w, "    and more: see %s", schema.RequestsFile)
	}
}

// WriteWarnings reports refused calls, and what may explain the results in
// summary, which is nil if there are none.
func (n *Notes) WriteWarnings(w io.Writer, summary *schema.Summary) {
	for _, target := range slices.Sorted(maps.Keys(n.refused)) {
		output.Say(w, "warning: refused %s to %s", text.Count(n.refused[target], "call"), target)
	}
	if len(n.refused) > 0 {
		output.Say(w, "  hint: no script covers these; add replies under http or smtp in the protocol")
	}
	for _, sentence := range slices.Sorted(slices.Values(n.unmet)) {
		output.Say(w, "warning: %s", sentence)
	}
	if n.unmet != nil {
		output.Say(w, "  hint: check the pattern, which loses to a closer one under common; or give the scenario an input that leads to that call")
	}
	for _, target := range n.strays {
		output.Say(w, "warning: refused %s, which came from no addressed node and is in no observation", target)
	}
	if n.cleanUp != nil {
		output.Say(w, "warning: %v", n.cleanUp)
	}
	switch {
	case summary == nil:
	case len(summary.Mismatches) > 0:
		n.explain(w, summary.Mismatches)
	case summary.State == schema.Exploratory && len(n.strained) > 0:
		output.Say(w, "warning: in %s, n8n ran late by enough to miss a timeout; do not adopt these results", text.Count(len(n.strained), "observation"))
	}
}

func (n *Notes) explain(w io.Writer, mismatches []schema.Mismatch) {
	allStrained, told := true, map[schema.Cell]bool{}
	for _, m := range mismatches {
		allStrained = allStrained && n.strained[m.Observation]
		if first := n.failures[m.Cell]; first.repetition == m.Repetition && !told[m.Cell] {
			told[m.Cell] = true
			output.Say(w, "n8n in %v: %s", m.Observation, first.message)
		}
	}
	if allStrained {
		output.Say(w, "note: load on this machine is the likely cause: in each mismatch, n8n ran late by enough to miss a timeout")
		output.Say(w, "  hint: lower --parallel, or run when the machine is idle; the next bundle will list this attempt")
	}
}
