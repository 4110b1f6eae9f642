package schema

import (
	"bytes"
	"encoding/json/jsontext"
	"fmt"
	"strconv"
	"strings"
	"time"
)

// Observation identifies one repetition of a cell, counted from 1.
type Observation struct {
	Cell
	Repetition int `json:"repetition" csv:"repetition"`
}

func (o Observation) String() string { return fmt.Sprintf("%v #%d", o.Cell, o.Repetition) }

// Run is a row of runs.csv. Requests and Records are the fixture's counters;
// the rest is n8n's account.
type Run struct {
	Observation
	Outcome    Outcome `csv:"outcome"`
	DurationMS int     `csv:"duration_ms"` // all runs of the strategy's node, or the whole executions
	Exits      Exits   `csv:"exits"`       // one per execution, under the cli driver only
	Requests   int     `csv:"requests"`
	Records    int     `csv:"records"`
	Stopped    int     `csv:"stopped"`     // executions ended at the time limit
	FailedNode Text    `csv:"failed_node"` // where a failure arose, if n8n says
}

// Request is a row of requests.csv.
type Request struct {
	Observation
	Seq        int       `csv:"seq"`     // from 1, through the whole run, in order of arrival
	Attempt    int       `csv:"attempt"` // from 1, per observation and target
	ReceivedAt Timestamp `csv:"received_at"`
	Target     Text      `csv:"target"`
	Reply      string    `csv:"reply"`     // see [Reply.Label]
	Key        Text      `csv:"key"`       // the idempotency key, if one was sent
	BodyHash   string    `csv:"body_hash"` // with a key: the first 16 hex digits of the body's SHA-256
	Message    Ordinal   `csv:"message"`   // SMTP recipients: which message of the observation
}

// Record is a row of records.csv: a side effect, or a message accepted for one
// recipient.
type Record struct {
	Observation
	RequestSeq int      `csv:"request_seq"`
	Target     Text     `csv:"target"`
	Key        Text     `csv:"key"`
	KeyState   KeyState `csv:"key_state"`
}

// KeyState says what became of a record's idempotency key.
type KeyState string

// The states of a key.
const (
	NoKey      KeyState = "none"    // the request had none
	KeyStored  KeyState = "stored"  // it now guards against a second record
	KeyIgnored KeyState = "ignored" // the scenario does not honour keys
)

// Text is free text in a CSV cell. Where a spreadsheet would take it for a
// formula it is written with a leading apostrophe, which readers drop.
type Text string

// MarshalCSV returns the cell as it is written.
func (t Text) MarshalCSV() (string, error) {
	if StartsLikeFormula([]byte(strings.TrimLeft(string(t), "'"))) {
		return "'" + string(t), nil
	}
	return string(t), nil
}

// Unguard returns the text of a written cell.
func Unguard(cell []byte) []byte {
	if len(cell) > 0 && cell[0] == '\'' && StartsLikeFormula(bytes.TrimLeft(cell, "'")) {
		return cell[1:]
	}
	return cell
}

// StartsLikeFormula reports whether a spreadsheet might evaluate a cell.
func StartsLikeFormula(cell []byte) bool {
	if len(cell) == 0 {
		return false
	}
	switch cell[0] {
	case '=', '+', '-', '@', '\t', '\r':
		return true
	}
	return false
}

// TimeLayout is the one form that times take in tables and timelines.
const TimeLayout = "2006-01-02T15:04:05.000Z"

// Timestamp is a time in milliseconds since the Unix epoch.
type Timestamp int64

func (t Timestamp) String() string { return time.UnixMilli(int64(t)).UTC().Format(TimeLayout) }

// MarshalCSV returns the cell as it is written.
func (t Timestamp) MarshalCSV() (string, error) { return t.String(), nil }

// MarshalText implements [encoding.TextMarshaler].
func (t Timestamp) MarshalText() ([]byte, error) { return []byte(t.String()), nil }

// UnmarshalText implements [encoding.TextUnmarshaler].
func (t *Timestamp) UnmarshalText(text []byte) error {
	parsed, err := time.Parse(TimeLayout, string(text))
	*t = Timestamp(parsed.UnixMilli())
	return err
}

// Exits are exit codes, separated by spaces in a cell.
type Exits []int

// ParseExits reads a cell, and reports whether it is in the one form allowed.
func ParseExits(cell string) (Exits, bool) {
	var exits Exits
	for field := range strings.FieldsSeq(cell) {
		code, err := strconv.ParseUint(field, 10, 32)
		if err != nil {
			return nil, false
		}
		exits = append(exits, int(code))
	}
	return exits, exits.String() == cell
}

func (e Exits) String() string { return strings.Trim(fmt.Sprint([]int(e)), "[]") }

// MarshalCSV returns the cell as it is written.
func (e Exits) MarshalCSV() (string, error) { return e.String(), nil }

// Ordinal counts from 1. Zero is an empty cell.
type Ordinal int

// MarshalCSV returns the cell as it is written.
func (o Ordinal) MarshalCSV() (string, error) {
	if o == 0 {
		return "", nil
	}
	return strconv.Itoa(int(o)), nil
}

// Captures is execution-checks.json. It has an entry for each observation of
// which the protocol captures anything; see [Protocol.CaptureFor].
type Captures struct {
	Observations []Captured `json:"observations"`
}

// Captured is the detail kept of one observation, over all its executions.
type Captured struct {
	Observation
	Outputs   map[string]Items `json:"outputs,omitempty"` // no items for a node that did not run
	Sent      []Sent           `json:"sent,omitempty"`
	Responses []Response       `json:"responses,omitempty"`
}

// Sent is what the fixture received in one request or message, less secrets.
type Sent struct {
	Seq     int               `json:"seq"`
	Target  string            `json:"target"`
	Query   map[string]string `json:"query,omitempty"`
	Headers map[string]string `json:"headers,omitempty"` // names in lower case
	Body    jsontext.Value    `json:"body,omitzero"`     // JSON and forms as values, else a string
}

// Response is what a workflow answered its webhook's caller.
type Response struct {
	Status int            `json:"status"`
	Body   jsontext.Value `json:"body,omitzero"` // JSON as a value, else a string
}
