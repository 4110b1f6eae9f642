package page

import (
	"slices"

	"evidence/internal/script"
	"evidence/schema"
)

// maxSteps is how many requests of one observation are drawn.
const maxSteps = 40

// A step is a request, and what came of it.
type step struct {
	schema.Event
	at     float64 // milliseconds since the observation's first request
	delay  float64 // as scripted: the rows do not say when a reply left
	late   bool    // the delay outlasts the node's timeout
	record int     // which record of its target it made, from 1; 0 for none
}

// A story is the first observation of a cell.
type story struct {
	schema.Timeline
	strategy         schema.Strategy
	steps            []step // the first maxSteps
	sole             string // the target, if they all have the same
	records, repeats int    // of all its events
}

func newStory(p *schema.Protocol, replies *script.Script, t schema.Timeline) story {
	s := story{Timeline: t}
	s.strategy, _ = p.Strategies.Get(t.Strategy)
	made := map[string]int{}
	for _, e := range t.Events {
		next := step{Event: e, at: float64(e.ReceivedAt - t.Events[0].ReceivedAt)}
		if e.Committed {
			made[e.Target]++
			next.record = made[e.Target]
			s.records++
		}
		if len(s.steps) == maxSteps {
			continue
		}
		// A conflict over an idempotency key is answered at once, off the script.
		if reply := replies.Route(e.Target).Reply(e.Attempt); reply.Label() == e.Reply {
			timeout := s.strategy.TimeoutMS
			next.delay = float64(reply.DelayMS)
			next.late = timeout != nil && reply.DelayMS > *timeout && reply.Fault != schema.Drip
		}
		s.steps = append(s.steps, next)
	}
	s.repeats = s.records - len(made)
	if len(s.steps) > 0 && !slices.ContainsFunc(s.steps, func(other step) bool { return other.Target != s.steps[0].Target }) {
		s.sole = s.steps[0].Target
	}
	return s
}
