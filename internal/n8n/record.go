package n8n

import (
	"cmp"
	"encoding/json/jsontext"
	"encoding/json/v2"
	"fmt"
	"slices"
	"time"
)

// record is an execution as the public API returns it and "n8n execute" prints it.
type record struct {
	Status    string    `json:"status"`
	StartedAt time.Time `json:"startedAt"`
	StoppedAt time.Time `json:"stoppedAt"`
	WaitTill  time.Time `json:"waitTill"`
	Data      *struct {
		ResultData struct {
			Error            *failure          `json:"error"`
			LastNodeExecuted string            `json:"lastNodeExecuted"`
			RunData          map[string][]task `json:"runData"`
		} `json:"resultData"`
	} `json:"data"`
}

type task struct {
	StartTime     int64    `json:"startTime"`
	ExecutionTime float64  `json:"executionTime"`
	Error         *failure `json:"error"`

	// Data holds the items of each output, by type of connection.
	Data map[string][][]struct {
		JSON jsontext.Value `json:"json"`
	} `json:"data"`
}

type failure struct {
	Message any `json:"message"` // some nodes pass on whatever a server sent
}

func (f *failure) String() string {
	switch {
	case f == nil:
		return ""
	case f.Message == nil || f.Message == "":
		return "error without a message"
	}
	return fmt.Sprint(f.Message)
}

// The statuses that matter here.
const (
	statusSuccess  = "success"
	statusCanceled = "canceled"
	statusWaiting  = "waiting"
	statusNew      = "new"
	statusRunning  = "running"
)

// lenient lets through the half of a surrogate pair that cutting a JavaScript
// string can leave, which JSON.stringify writes as it is.
var lenient = jsontext.AllowInvalidUTF8(true)

// readExecution turns n8n's record into an [Execution] of workflow.
func readExecution(raw jsontext.Value, workflow *Loaded) (*Execution, error) {
	var r record
	if err := json.Unmarshal(raw, &r, lenient); err != nil {
		return nil, fmt.Errorf("reading n8n's record of the execution: %w", err)
	}
	if r.Data == nil {
		return nil, fmt.Errorf("n8n's record of the execution (%s) has no data", r.Status)
	}
	result := r.Data.ResultData
	parked := r.Status == statusWaiting || !r.WaitTill.IsZero() && r.Status != statusSuccess
	execution := &Execution{
		Failed:  r.Status != statusSuccess || result.Error != nil,
		Stopped: parked || r.Status == statusCanceled && !workflow.hasOwnTimeout(),
		Nodes:   map[string][]NodeRun{},
	}
	if r.StoppedAt.After(r.StartedAt) {
		execution.Duration = r.StoppedAt.Sub(r.StartedAt)
	}
	for name, tasks := range result.RunData {
		if !slices.Contains(addedNodes, name) {
			for _, task := range tasks {
				execution.Nodes[name] = append(execution.Nodes[name], task.run())
			}
		}
	}
	switch {
	case parked:
		execution.Error = fmt.Sprintf("node %q would wait beyond the time limit", result.LastNodeExecuted)
	case execution.Stopped:
		execution.Error = workflow.overLimit()
	case execution.Failed:
		execution.Error = cmp.Or(result.Error.String(), "the execution ended as "+r.Status)
		if runs := execution.Nodes[result.LastNodeExecuted]; len(runs) > 0 && runs[len(runs)-1].Error != "" {
			execution.FailedNode = result.LastNodeExecuted
		}
		// Our own nodes cannot fail, so this says nothing about how the workflow behaves.
		if len(execution.Nodes) == 0 && r.Status != statusCanceled {
			return nil, fmt.Errorf("n8n failed before the workflow began: %s", execution.Error)
		}
	}
	return execution, nil
}

// hasOwnTimeout reports whether the workflow's own timeout comes before its limit.
func (l *Loaded) hasOwnTimeout() bool { return l.timeout < l.limit }

func (l *Loaded) overLimit() string { return fmt.Sprintf("stopped at the time limit of %s", l.limit) }

func (t task) run() NodeRun {
	run := NodeRun{
		Start:    time.UnixMilli(t.StartTime),
		Duration: time.Duration(t.ExecutionTime * float64(time.Millisecond)),
		Error:    t.Error.String(),
	}
	for _, outputs := range t.Data { // one type: "main", or that of an AI node's part
		for _, output := range outputs {
			items := []jsontext.Value{}
			for _, item := range output {
				// Compact, valid UTF-8 is the same from every driver, and any decoder takes it.
				if item.JSON.Format(lenient) == nil {
					items = append(items, item.JSON)
				}
			}
			run.Outputs = append(run.Outputs, items)
		}
	}
	return run
}
