package runner

import (
	"cmp"
	"encoding/json/jsontext"
	"slices"
	"time"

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
