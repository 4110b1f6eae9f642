package verify

import (
	"cmp"
	"fmt"

	"evidence/internal/dataset"
	"evidence/internal/script"
	"evidence/schema"
)

const (
	hintScript = "the fixture answers only as the protocol's script says; the row or the script was edited"
	hintCommit = "a record is made exactly when the script commits or accepts a message, and the key allows it"
)

// replay puts the requests of a cell's observations to the scenario's script
// again, with the code that the fixture used.
type replay struct {
	*examiner
	script  *script.Script
	state   *script.State
	routes  map[dataset.Word]*route
	hasKeys bool

	// For each request of the current observation:
	replies []schema.Reply
	due     []schema.KeyState // the record it must have, or ""
}

type route struct {
	*script.Route
	isRecipient bool
}

func newReplay(e *examiner, s *script.Script) *replay {
	return &replay{
		examiner: e, script: s, state: s.Start(), routes: map[dataset.Word]*route{},
		hasKeys: e.rows.Requests.Has("key") && e.rows.Records.Has("key"),
	}
}

func (r *replay) route(target dataset.Word) *route {
	if r.routes[target] == nil {
		name := r.rows.Requests.Text(target)
		r.routes[target] = &route{r.script.Route(name), script.IsRecipient(name)}
	}
	return r.routes[target]
}

// check returns the scripted reply to each request, valid until the next call,
// and whether those are the logged ones.
func (r *replay) check(o *dataset.Observation) (replies []schema.Reply, agreed bool) {
	r.state.Reset()
	r.replies, r.due = r.replies[:0], r.due[:0]
	unscripted, agreed := r.unscripted, true
	for i := range o.Requests {
		if i > 0 {
			r.checkNeighbours(&o.Requests[i-1], &o.Requests[i])
		}
		agreed = r.answer(&o.Requests[i]) && agreed
	}
	r.deliver(o)
	switch scripted := unscripted == r.unscripted; {
	case !r.rows.Requests.Present():
	case r.rows.Records.Present():
		r.checkRecords(o, scripted)
	case scripted && r.rows.Runs.Has("records"):
		r.checkRecordCounter(o)
	}
	return r.replies, agreed
}

func (r *replay) checkNeighbours(earlier, later *dataset.Request) {
	if !r.own && earlier.Seq == later.Seq {
		r.errorf(atLine(schema.RequestsFile, later.Line), "give each request its own seq", "seq %d is also on line %d", later.Seq, earlier.Line)
	}
	r.checkOrder(earlier, later)
}

func (r *replay) answer(request *dataset.Request) (agreed bool) {
	route := r.route(request.Target)
	answer := r.state.Answer(script.Request{
		Route: route.Route, Seq: int(request.Seq), At: request.At,
		Key: request.Key, BodyHash: script.Mark(request.BodyHash), Message: message(request),
	})
	r.replies, r.due = append(r.replies, answer.Reply), append(r.due, answer.KeyState)

	at, target := atLine(schema.RequestsFile, request.Line), r.rows.Requests.Text(request.Target)
	if int(request.Attempt) != answer.Attempt {
		r.errorf(at, "attempts count from 1 for each observation and target, in the order of seq",
			"attempt is stated as %d, and is number %d to %s", request.Attempt, answer.Attempt, target)
	}
	if r.own && (route.isRecipient != (request.Message > 0) || (request.Key == 0) != (request.BodyHash == 0) || (route.isRecipient && request.Key != 0)) {
		r.errorf(at, "a recipient has a message, and only an HTTP request has a key, which comes with a body_hash",
			"key, body_hash and message do not fit the target %s", target)
	}

	switch logged := r.rows.Requests.Text(request.Reply); {
	case !route.Scripted() && !r.own:
		r.unscripted++
		return false
	case logged != string(answer.Reply.AppendLabel(make([]byte, 0, 16))):
		r.errorf(at, hintScript, "the reply is stated as %s, and the script gives %s to attempt %d at %s", logged, answer.Reply.Label(), answer.Attempt, target)
		return false
	case !route.Scripted():
		r.warnf(at, "script a reply for it, or replace the node with canned output", "the workflow called %s, which has no script and was refused", target)
	}
	return true
}

// message tells a recipient's message. Where rows from elsewhere do not say,
// each recipient has its own.
func message(request *dataset.Request) int { return int(cmp.Or(request.Message, -request.Seq)) }

// deliver ends each SMTP message, which makes its recipients' records due.
func (r *replay) deliver(o *dataset.Observation) {
	for i := range o.Requests {
		if !r.route(o.Requests[i].Target).isRecipient {
			continue
		}
		for _, seq := range r.state.Deliver(message(&o.Requests[i])).Accepted {
			r.due[o.RequestIndex(int32(seq))] = schema.NoKey
		}
	}
}

func (r *replay) checkRecords(o *dataset.Observation, scripted bool) {
	for i := range o.Records {
		record := &o.Records[i]
		if fault := r.recordFault(o, i, scripted); fault != "" {
			r.errorf(atLine(schema.RecordsFile, record.Line), hintCommit, "%v: the record of request %d %s", o.Observation, record.RequestSeq, fault)
		}
	}
	hungUp := r.mayHaveHungUp(o)
	for i, due := range r.due {
		request := &o.Requests[i]
		if due != "" && len(o.RecordsOf(request.Seq)) == 0 && (!hungUp || !r.route(request.Target).isRecipient) {
			r.errorf(atLine(schema.RequestsFile, request.Line), hintCommit, "%v: request %d commits, and has no record", o.Observation, request.Seq)
		}
	}
}

// mayHaveHungUp reports whether a mail client had cause to leave between RCPT
// and DATA, so that a recipient was accepted and got no message.
func (r *replay) mayHaveHungUp(o *dataset.Observation) bool {
	for i := range r.replies {
		if r.replies[i].DelayMS > 0 && !script.AtData(r.replies[i]) && r.route(o.Requests[i].Target).isRecipient {
			return true
		}
	}
	return r.mayBeCutShort(&o.Runs[0])
}

// checkRecordCounter stands in for checkRecords where rows from elsewhere count
// their records and do not list them.
func (r *replay) checkRecordCounter(o *dataset.Observation) {
	run, hungUp := &o.Runs[0], r.mayHaveHungUp(o)
	var due, certain int32
	for i, state := range r.due {
		if state == "" {
			continue
		}
		if due++; !hungUp || !r.route(o.Requests[i].Target).isRecipient {
			certain++
		}
	}
	if run.Records > due || run.Records < certain {
		r.errorf(atLine(schema.RunsFile, run.Line), hintCommit, "%v: records is stated as %d, and its requests commit %d", o.Observation, run.Records, due)
	}
}

func (r *replay) recordFault(o *dataset.Observation, i int, scripted bool) string {
	record, index := &o.Records[i], o.RequestIndex(o.Records[i].RequestSeq)
	if index < 0 {
		return "follows from no request of this observation"
	}
	request, state := &o.Requests[index], schema.KeyState(r.rows.Records.Text(record.KeyState))
	switch {
	case i > 0 && o.Records[i-1].RequestSeq == record.RequestSeq:
		return fmt.Sprintf("is also on line %d", o.Records[i-1].Line)
	case r.rows.Records.Text(record.Target) != r.rows.Requests.Text(request.Target):
		return "has another target than the request"
	case r.hasKeys && record.Key != uint32(request.Key):
		return "has another key than the request"
	case !scripted:
	case r.due[index] == "":
		return "should not exist: the request commits nothing"
	case state != "" && state != r.due[index]:
		return fmt.Sprintf("has key_state %s, recomputed %s", state, r.due[index])
	}
	return ""
}
