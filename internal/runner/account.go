package runner

import (
	"cmp"
	"slices"
	"strings"
	"time"

	"github.com/go-json-experiment/json/jsontext"

	"evidence/internal/jsontree"
	"evidence/internal/n8n"
	"evidence/schema"
)

// account returns n8n's part of a row of runs.csv. It is given nothing that the
// fixtures saw. An empty node stands for the whole execution.
func account(id schema.Observation, node string, executions []*n8n.Execution) schema.Run {
	run := schema.Run{Observation: id, Outcome: schema.Success}
	var duration time.Duration
	for _, execution := range executions {
		if node == "" {
			duration += execution.Duration
		}
		for _, nodeRun := range execution.Nodes[node] {
			duration += nodeRun.Duration
		}
		if execution.ExitCode != nil {
			run.Exits = append(run.Exits, *execution.ExitCode)
		}
		if execution.Stopped {
			run.Stopped++
		}

		failedNode := execution.FailedNode
		itemFailed := schema.Items(itemsOf(execution, node)).HasError()
		if itemFailed {
			failedNode = cmp.Or(failedNode, node)
		}
		if itemFailed || execution.Failed {
			run.Outcome, run.FailedNode = schema.Failure, cmp.Or(run.FailedNode, schema.Text(failedNode))
		}
	}
	run.DurationMS = int(duration.Milliseconds())
	return run
}

func firstError(executions []*n8n.Execution) string {
	for _, execution := range executions {
		if execution.Failed {
			return execution.Error
		}
	}
	return ""
}

// itemsOf returns the items of all runs and all outputs of a node.
func itemsOf(execution *n8n.Execution, node string) []jsontext.Value {
	var items []jsontext.Value
	for _, run := range execution.Nodes[node] {
		items = append(items, slices.Concat(run.Outputs...)...)
	}
	return items
}

// capture returns what the protocol keeps of an observation, or nil.
func (s *stage) capture(id schema.Observation, executions []*n8n.Execution, sent []schema.Sent, addresses map[string]string) *schema.Captured {
	wanted := s.protocol.CaptureFor(id.Cell)
	if wanted.IsEmpty() {
		return nil
	}
	// An observation's address is followed by the published host and path.
	var pairs []string
	for _, address := range addresses {
		pairs = append(pairs, address+"/", "http://", address[strings.LastIndexByte(address, '/'):], "")
	}
	restore := strings.NewReplacer(pairs...)
	clean := func(value jsontext.Value) jsontext.Value {
		if len(value) == 0 {
			return nil
		}
		return s.scrubber.JSON(value, restore)
	}

	captured := &schema.Captured{Observation: id, Outputs: map[string]schema.Items{}}
	for _, execution := range executions {
		for _, node := range wanted.Outputs {
			items := captured.Outputs[node]
			for _, item := range itemsOf(execution, node) {
				items = append(items, clean(item))
			}
			captured.Outputs[node] = items
		}
		if response := execution.Response; wanted.Response && response != nil {
			captured.Responses = append(captured.Responses, schema.Response{Status: response.Status, Body: clean(bodyValue(response.Body))})
		}
	}
	for _, one := range sent {
		for _, fields := range []map[string]string{one.Query, one.Headers} {
			for name, value := range fields {
				fields[name] = s.scrubber.Text(restore.Replace(value))
			}
		}
		one.Body = clean(one.Body)
		captured.Sent = append(captured.Sent, one)
	}
	return captured
}

// bodyValue returns a body that is JSON as it is, and any other as a string.
func bodyValue(body []byte) jsontext.Value {
	if len(body) == 0 || jsontext.Value(body).IsValid() {
		return body
	}
	return jsontree.Of(string(body)).Indented()
}
