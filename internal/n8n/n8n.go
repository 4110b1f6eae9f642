// Package n8n executes workflows on a real n8n and reports what n8n recorded.
//
// A [Driver] loads workflows once and executes them any number of times.
// [StartServer] and [StartCLI] run a private n8n: it has a folder and a
// database of its own, an environment built from nothing, and a guard that
// hands every connection to the caller. [Connect] uses an instance that exists
// already, through its public API.
package n8n

import (
	"context"
	"encoding/json/jsontext"
	"net/http"
	"time"

	"evidence/internal/n8n/instance"
)

// Driver is one way to execute workflows. It is safe for concurrent use.
type Driver interface {
	// Load makes the setup ready to execute and returns one [Loaded] for each
	// of setup.Workflows, in order. It may be called again; each call is slow,
	// so load many workflows at once, and vary executions with [Var].
	Load(ctx context.Context, setup Setup) ([]*Loaded, error)

	// Execute runs a workflow that this driver loaded and waits for its end.
	// A workflow that fails or is stopped is a result, not an error: an error
	// means that there is no result, because ctx ended or n8n broke down.
	Execute(ctx context.Context, workflow *Loaded, input Input) (*Execution, error)

	// Close ends and removes all that the driver started or created. It works
	// after cancellation too, and may be called more than once.
	Close() error
}

// Options configure a private n8n.
type Options = instance.Options

// CheckEnv refuses names for $env that would configure n8n, Node or the guard.
func CheckEnv(env map[string]string) error { return instance.CheckEnv(env) }

// Setup is what [Driver.Load] puts into n8n. Every credential and sub-workflow
// that an enabled node names must be in it, or in an earlier one.
type Setup struct {
	Workflows    []Workflow
	SubWorkflows []SubWorkflow
	Credentials  []Credential
}

// Workflow is a workflow and the place to start it from.
type Workflow struct {
	// JSON is one workflow object, as n8n exports it.
	JSON jsontext.Value

	// Trigger names the node to start from. A Webhook node really runs, on a
	// path of its own and without authentication. Any other is replaced by a
	// node of the same name that emits [Input.Items]. All other triggers are
	// switched off.
	Trigger string

	// Limit is how long an execution may last before it is stopped.
	Limit time.Duration
}

// DefaultLimit is the time limit of a [Workflow] that sets none.
const DefaultLimit = time.Minute

// SubWorkflow is a workflow that others call by its ID.
type SubWorkflow struct {
	ID   string
	JSON jsontext.Value
}

// Credential is a credential that nodes refer to by its ID.
type Credential struct {
	ID   string         `json:"id"`
	Name string         `json:"name"`
	Type string         `json:"type"`
	Data jsontext.Value `json:"data"`
}

// Loaded is a workflow that is ready to execute. Its executions share what n8n
// keeps for a workflow: see [Remembers].
type Loaded struct {
	// Substitutions lists how the loaded workflow differs from the given one.
	// It is the same from run to run, and holds nothing private.
	Substitutions []Substitution

	id        string        // in n8n
	limit     time.Duration // the caller's
	timeout   time.Duration // the lesser of that and the workflow's own
	remembers bool
	start     start

	finished, running listing // for the drivers that use the API
}

// Substitution is one change that a driver made to a workflow.
type Substitution struct {
	Node   string // empty for a change to the workflow as a whole
	Change string // such as "replaced by a node that emits the input"
}

// Input is what one execution starts with.
type Input struct {
	// Items are the JSON objects that the trigger emits; none means one empty
	// object. A Webhook trigger takes one item, the request, with the optional
	// members "body", "headers", "query", "params" and "method".
	Items []jsontext.Value

	// Vars holds the values of this execution's [Var] expressions.
	Vars map[string]string
}

// Var returns a JavaScript expression for Input.Vars[name], to be used between
// "{{" and "}}" in the node parameters of a [Workflow]. With it one loaded
// workflow can call another address in each execution:
//
//	"url": "={{ " + n8n.Var("base") + " }}/orders"
//
// The name must be a JavaScript identifier. Sub-workflows and credentials
// cannot use it.
func Var(name string) string { return varsPlaceholder + "." + name }

const varsPlaceholder = "$evidenceVars"

// Execution is n8n's record of one execution.
type Execution struct {
	Failed     bool   // it ended with an error, or was stopped
	FailedNode string // the node that threw, if one did
	Error      string // n8n's message, if it failed
	Stopped    bool   // it would have outlasted the time limit

	ExitCode *int          // of "n8n execute"; nil with the other drivers
	Duration time.Duration // from start to stop, by n8n's clock

	// Nodes holds the runs of each node that ran, in order, without the nodes
	// that the driver added.
	Nodes map[string][]NodeRun

	// Response is what a Webhook trigger answered, if it did.
	Response *Response
}

// NodeRun is one run of a node, with all its tries.
type NodeRun struct {
	Start    time.Time
	Duration time.Duration // n8n's executionTime
	Error    string        // set if the node threw

	// Outputs holds, for each output of the node, the "json" of each item.
	Outputs [][]jsontext.Value
}

// Response is a webhook's HTTP response.
type Response struct {
	Status int
	Header http.Header
	Body   []byte
}
