package runner

import (
	"encoding/json/jsontext"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"evidence/internal/n8n"
	"evidence/schema"
)

// gave is an execution of 50 ms in which node A ran for 10 ms per item.
func gave(items ...string) *n8n.Execution {
	e := &n8n.Execution{Duration: 50 * time.Millisecond, Nodes: map[string][]n8n.NodeRun{}}
	for _, item := range items {
		e.Nodes["A"] = append(e.Nodes["A"], n8n.NodeRun{Duration: 10 * time.Millisecond, Outputs: [][]jsontext.Value{{}, {jsontext.Value(item)}}})
	}
	return e
}

func TestAccount(t *testing.T) {
	const ok, bad = `{"ok": true}`, `{"error": {"message": "no"}}`
	passed, threw, stopped := gave(ok), gave(bad), gave()
	passed.ExitCode = new(0)
	threw.Failed, threw.FailedNode, threw.ExitCode = true, "B", new(1)
	stopped.Failed, stopped.Stopped = true, true

	for name, test := range map[string]struct {
		node       string
		executions []*n8n.Execution
		want       schema.Run
	}{
		"all runs of the node": {"A", []*n8n.Execution{gave(ok, ok)}, schema.Run{Outcome: schema.Success, DurationMS: 20}},
		"the whole execution":  {"", []*n8n.Execution{gave(bad)}, schema.Run{Outcome: schema.Success, DurationMS: 50}},
		"a later item fails":   {"A", []*n8n.Execution{gave(ok, bad)}, schema.Run{Outcome: schema.Failure, DurationMS: 20, FailedNode: "A"}},
		"an error that is none": {
			"A", []*n8n.Execution{gave(`{"error": null}`, `{"error": false}`, `{"error": ""}`)}, schema.Run{Outcome: schema.Success, DurationMS: 30},
		},
		"one of three throws": {
			"A", []*n8n.Execution{passed, threw, passed}, schema.Run{Outcome: schema.Failure, DurationMS: 30, Exits: schema.Exits{0, 1, 0}, FailedNode: "B"},
		},
		"stopped": {"A", []*n8n.Execution{stopped, stopped}, schema.Run{Outcome: schema.Failure, Stopped: 2}},
	} {
		if diff := cmp.Diff(test.want, account(schema.Observation{}, test.node, test.executions)); diff != "" {
			t.Errorf("%s (-want +got):\n%s", name, diff)
		}
	}
}
