package schema

import (
	"cmp"
	"encoding/json/jsontext"
	"maps"
	"strconv"
)

// Scenario is one behaviour of the outside world, and what each strategy is
// expected to make of it.
type Scenario struct {
	Description string `json:"description"`
	Setting
	Trigger    string `json:"trigger"`
	Executions int    `json:"executions"` // per observation, against one fixture state
	Concurrent bool   `json:"concurrent"` // start the executions together

	// Expect has an entry for every strategy that runs.
	Expect map[string]Expectation `json:"expect"`
}

// Setting is all that a workflow is given: its input and the replies it gets.
type Setting struct {
	// Input is what the trigger emits. For a Webhook node it is the request:
	// one item with body, headers and query.
	Input       Items              `json:"input"`
	HTTP        map[string][]Reply `json:"http"` // by target pattern
	SMTP        map[string][]Reply `json:"smtp"` // by recipient pattern, SMTPGreeting or SMTPMail
	Idempotency *Idempotency       `json:"idempotency"`
	Canned      map[string]Items   `json:"canned"` // nodes to replace, and their output
}

// over returns s with whatever it leaves unsaid taken from common.
func (s Setting) over(common Setting) Setting {
	if s.Input == nil {
		s.Input = common.Input
	}
	s.Idempotency = cmp.Or(s.Idempotency, common.Idempotency)
	s.HTTP = merged(common.HTTP, s.HTTP)
	s.SMTP = merged(common.SMTP, s.SMTP)
	s.Canned = merged(common.Canned, s.Canned)
	return s
}

func merged[T any](base, top map[string]T) map[string]T {
	if len(top) == 0 {
		return base
	}
	all := make(map[string]T, len(base)+len(top))
	maps.Copy(all, base)
	maps.Copy(all, top)
	return all
}

// Keys of an SMTP script, and targets of requests, for the two steps that come
// before any recipient is known. They are logged only where they are scripted.
const (
	SMTPGreeting = "greeting"
	SMTPMail     = "mail"
)

// Reply is one step of a script.
type Reply struct {
	Status  int   `json:"status"` // 0 means 200 over HTTP, 220 as a greeting, else 250
	Times   int   `json:"times"`  // 0 means once; the last reply repeats for ever
	DelayMS int   `json:"delay_ms"`
	Fault   Fault `json:"fault"`

	// HTTP only.
	Commit   bool              `json:"commit"` // make a record, before any delay
	Headers  map[string]Scalar `json:"headers"`
	Body     jsontext.Value    `json:"body"` // a string is sent as it is, anything else as JSON
	BodyFile string            `json:"body_file"`

	// SMTP recipients only: "data" accepts the recipient, and gives the status
	// and delay when the message has been sent.
	At string `json:"at"`
}

// Label returns the reply as requests.csv shows it.
func (r Reply) Label() string { return string(r.AppendLabel(nil)) }

// AppendLabel is [Reply.Label] for a caller with millions of replies.
func (r Reply) AppendLabel(b []byte) []byte {
	if r.Fault != "" {
		return append(b, r.Fault...)
	}
	return strconv.AppendInt(b, int64(r.Status), 10)
}

// Fault is a reply that breaks the conversation instead of answering.
type Fault string

// The faults. All but Drip strike after the reply's delay.
const (
	Reset         Fault = "reset"          // HTTP: the connection is reset
	Empty         Fault = "empty"          // HTTP: it is closed without a byte
	Cut           Fault = "cut"            // HTTP: it is closed halfway through the body
	Drip          Fault = "drip"           // HTTP: the body trickles out over the delay
	MalformedJSON Fault = "malformed_json" // HTTP: the body claims to be JSON and is not
	Drop          Fault = "drop"           // SMTP: the message is accepted, but never acknowledged
	Refused       Fault = "refused"        // no script matches; cannot be scripted
)

// Idempotency makes the HTTP fixture honour keys: a committing reply to a key
// that it has stored commits nothing.
type Idempotency struct {
	Header      string `json:"header"`       // "" means Idempotency-Key
	InFlight    int    `json:"in_flight"`    // if set, the status while the key's first request is unanswered
	ChangedBody int    `json:"changed_body"` // if set, the status when the key comes with another body
}

// Outcome is how an observation ended, according to n8n.
type Outcome string

// An observation is a Failure if an execution failed, or an output item of the
// strategy's node has an error.
const (
	Success Outcome = "success"
	Failure Outcome = "failure"
)

// Expectation is what every observation of a cell should show.
type Expectation struct {
	Outcome Outcome `json:"outcome"`
	Counts
	Exits   []int             `json:"exits"`
	Stopped *int              `json:"stopped"`
	Targets map[string]Counts `json:"targets"` // by target pattern

	// These match by subset: an object needs the members written here and may
	// have more; an array needs exactly the elements written here.
	Sent     map[string]jsontext.Value `json:"sent"`     // target pattern to each such [Sent]
	Outputs  map[string]Items          `json:"outputs"`  // node name to its items
	Response jsontext.Value            `json:"response"` // each [Response]
}

// Counts are expected numbers of rows. Nil expects nothing.
type Counts struct {
	Requests *int `json:"requests"`
	Records  *int `json:"records"`
}

// IsEmpty reports whether the cell is only explored.
func (e Expectation) IsEmpty() bool {
	for _, counts := range e.Targets {
		if counts != (Counts{}) {
			return false
		}
	}
	return e.Outcome == "" && e.Counts == Counts{} && e.Exits == nil && e.Stopped == nil &&
		len(e.Sent) == 0 && len(e.Outputs) == 0 && e.Response == nil
}
