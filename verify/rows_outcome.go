package verify

import (
	"bytes"
	"slices"
	"strings"

	"evidence/internal/dataset"
	"evidence/internal/script"
	"evidence/internal/workflow"
	"evidence/schema"
)

// stallMarginMS is by how much a delay must exceed the timeout before the
// request is sure to time out, short of n8n standing still for that long.
const stallMarginMS = 250

const hintLoad = "only an overloaded machine could explain this; run again with a lower --parallel"

// effect is what a reply does to a try.
type effect int

const (
	uncertain effect = iota
	succeeds         // unless the machine is so slow that it times out
	fails
	timesOut
)

func (c *caller) effectOf(reply *schema.Reply) effect {
	switch {
	case reply.Fault == schema.Reset, reply.Fault == schema.Empty, reply.Fault == schema.Drop:
		return fails
	case reply.Fault != "":
		return uncertain
	case reply.Status >= 400 && c.statusFails:
		return fails
	case c.timeoutMS > 0 && reply.DelayMS >= c.timeoutMS+stallMarginMS:
		return timesOut
	case c.timeoutMS > 0 && reply.DelayMS+stallMarginMS > c.timeoutMS && reply.DelayMS > 0:
		return uncertain
	case reply.Status >= 300 || !c.parsesFreely || !isHarmless(reply):
		return uncertain
	}
	return succeeds
}

// isHarmless reports whether a reply is sure to parse, and to give items with no error.
func isHarmless(reply *schema.Reply) bool {
	return reply.BodyFile == "" && len(reply.Headers) == 0 && reply.Body.Kind() != '"' && !bytes.Contains(reply.Body, []byte("error"))
}

// checkOutcome holds n8n's outcome and duration against what the fixture answered.
func (e *examiner) checkOutcome(o *dataset.Observation, c *caller, replies []schema.Reply) {
	run := &o.Runs[0]
	if len(replies) == 0 || e.mayBeCutShort(run) || !c.answersForIt || !oneRequestPerTry(o, c, replies) {
		return
	}
	e.timed++
	last := &replies[len(replies)-1]
	if !run.Failed && c.effectOf(last) == fails {
		e.errorf(atLine(schema.RunsFile, run.Line), hintWitnesses, "%v: the outcome is success, and the last reply was %s", o.Observation, last.Label())
		return
	}
	if e.own && c.direct {
		e.checkTargets(o, c)
	}
	oneTarget := !slices.ContainsFunc(o.Requests, func(r dataset.Request) bool { return r.Target != o.Requests[0].Target })
	if c.upstream != nil && (c.direct || oneTarget) {
		e.checkTries(o, c, replies)
	}
}

func (e *examiner) checkTargets(o *dataset.Observation, c *caller) {
	for i := range o.Requests {
		target := e.rows.Requests.Text(o.Requests[i].Target)
		if !strings.HasPrefix(target, c.targetStart) && !strings.Contains(target, "redacted") && script.IsHTTP(target) {
			e.errorf(atLine(schema.RequestsFile, o.Requests[i].Line), hintWitnesses, "the target is %s, and node %q calls %s", target, c.name, c.targetStart)
		}
	}
}

// oneRequestPerTry rules out what makes a request out of a reply (a redirect, a
// login) and messages whose recipients may fare differently.
func oneRequestPerTry(o *dataset.Observation, c *caller, replies []schema.Reply) bool {
	for i := range replies {
		status := replies[i].Status
		if (status >= 300 && status < 400) || status == 401 {
			return false
		}
		if c.isMail && (o.Requests[i].Message == 0 || (i > 0 && o.Requests[i].Message <= o.Requests[i-1].Message)) {
			return false
		}
	}
	return true
}

// checkTries follows the tries of a single item.
func (e *examiner) checkTries(o *dataset.Observation, c *caller, replies []schema.Reply) {
	run, at := &o.Runs[0], atLine(schema.RunsFile, o.Runs[0].Line)
	if len(replies) > c.Tries {
		e.errorf(at, hintWitnesses, "%v: %d requests for one item, and node %q tries %d times at most", o.Observation, len(replies), c.name, c.Tries)
		return
	}
	for i := 1; i < len(o.Requests); i++ {
		if gap := int(o.Requests[i].At - o.Requests[i-1].At); gap < c.WaitMS-toleranceMS && !c.differs(o) {
			e.errorf(atLine(schema.RequestsFile, o.Requests[i].Line), hintClock, "the retry came after %d ms, and node %q waits %d", gap, c.name, c.WaitMS)
		}
	}

	nodeFailed, known := e.nodeFailed(run, c)
	if !known {
		return
	}
	least, oddity := c.account(o, replies, nodeFailed)
	switch {
	case oddity != "" && c.timeoutMS == 0:
		e.errorf(at, hintWitnesses, "%v: %s", o.Observation, oddity)
	case e.hasDuration && int(run.DurationMS) < least-toleranceMS && oddity != "":
		e.errorf(at, hintWitnesses, "%v: %s, and %d ms is too short for a slow machine to explain that", o.Observation, oddity, run.DurationMS)
	case e.hasDuration && int(run.DurationMS) < least-toleranceMS:
		e.errorf(at, hintWitnesses, "%v: duration_ms is %d, and its requests, delays and waits take at least %d", o.Observation, run.DurationMS, least)
	case oddity == "":
	case c.differs(o):
		e.notef(at, hintLoad, "%v: %s", o.Observation, oddity)
	case c.expect.Outcome == "" && nodeFailed:
		e.warnf(at, hintLoad, "%v: %s", o.Observation, oddity)
	default:
		// An accident of load cannot be what the protocol expects.
		e.errorf(at, hintLoad, "%v: %s", o.Observation, oddity)
	}
}

// nodeFailed reports whether the caller failed. If the execution failed further
// on, the row does not tell.
func (e *examiner) nodeFailed(run *dataset.Run, c *caller) (failed, known bool) {
	if !run.Failed {
		return false, true
	}
	if name := e.rows.Runs.Text(run.FailedNode); name != "" {
		return true, !c.mayFailInstead(c.graph.nodes[name])
	}
	return true, e.hasFailedNode || !slices.ContainsFunc(c.graph.stopping, c.mayFailInstead)
}

func (c *caller) mayFailInstead(n *workflow.Node) bool {
	return n != nil && n.Name() != c.name && !c.upstream[n.Name()] && stops(n)
}

// account returns the least time that the tries can have taken, and what about
// them, if anything, needs a timeout or a stall that the script did not cause.
func (c *caller) account(o *dataset.Observation, replies []schema.Reply, nodeFailed bool) (least int, oddity string) {
	last := len(replies) - 1
	least = last * c.WaitMS
	for i := range replies {
		reply, tryFailed := &replies[i], i < last || nodeFailed
		switch effect := c.effectOf(reply); {
		case !tryFailed && effect == timesOut:
			least, oddity = least+reply.DelayMS, "the outcome is success, and the last reply came after the timeout"
		case tryFailed && effect == succeeds && i == last:
			least, oddity = least+c.timeoutMS, "the outcome is failure, and the last reply was a prompt "+reply.Label()
		case tryFailed && effect == succeeds:
			least, oddity = least+c.timeoutMS, "the node tried again after a prompt "+reply.Label()
		case reply.Fault == schema.Drip, c.isMail: // the client may give up early
		case tryFailed && c.timeoutMS > 0:
			least += min(reply.DelayMS, c.timeoutMS)
		case !tryFailed:
			least += reply.DelayMS
		}
	}
	if nodeFailed && len(replies) < c.Tries && oddity == "" && !c.isMail && c.effectOf(&replies[last]) != uncertain {
		least, oddity = least+(c.Tries-len(replies))*c.WaitMS, "the node failed with tries to spare"
	}
	if !nodeFailed { // else the last request may have been logged after n8n gave up on it
		least = max(least, int(o.Requests[last].At-o.Requests[0].At))
	}
	return least, oddity
}

// differs reports whether the observation is a mismatch anyway. Such a one
// claims nothing, and is kept as it happened.
func (c *caller) differs(o *dataset.Observation) bool {
	return (c.expect.Outcome != "" && c.expect.Outcome != o.Runs[0].Outcome()) ||
		(c.expect.Requests != nil && *c.expect.Requests != len(o.Requests))
}
