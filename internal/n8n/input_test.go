package n8n

import (
	"encoding/json/jsontext"
	"strings"
	"testing"
)

func TestUnfitWorkflowsAreRefused(t *testing.T) {
	const start = `{"name": "Start", "type": "n8n-nodes-base.manualTrigger"}`
	call := func(id string) string {
		return start + `, {"name": "Call", "type": "n8n-nodes-base.executeWorkflow", "parameters": {"workflowId": "` + id + `"}}`
	}
	for nodes, want := range map[string]string{
		`{"name": "Other", "type": "a.b"}`:                     `no node "Start"`,
		start + `, {"name": "evidence: input", "type": "a.b"}`: "is reserved",
		call("elsewhere"):         `sub-workflow "elsewhere", which was not supplied`,
		call("={{ $json.id }}"):   "which was not supplied",
		call("={{$workflow.id}}"): "calls its own workflow",
		start + `, {"name": "Mail", "type": "a.b", "credentials": {"smtp": {"id": "7"}}}`:              "smtp credential that was not supplied",
		`{"name": "Start", "type": "n8n-nodes-base.webhook", "parameters": {"multipleMethods": true}}`: "an output for each method",
	} {
		d, err := prepare(Workflow{JSON: []byte(`{"nodes": [` + nodes + `], "connections": {}}`), Trigger: "Start"}, startByCommand, 0)
		if err == nil {
			err = newIDs().bind(d.Workflow)
		}
		if err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s\ngave %v, want %q", nodes, err, want)
		}
	}
}

var webhook = start{trigger: "Hook", request: true, prefix: "own", route: "orders/:id", methods: []string{"POST"}}

func TestUnfitRequestsAreRefused(t *testing.T) {
	for items, want := range map[string]string{
		`[1]`:               "item 1 is not a JSON object",
		`{} | {}`:           "takes one request",
		`{"order":7}`:       `no part called "order"`,
		`{"method":"put"}`:  "listens for POST, not PUT",
		`{"body":{"a":1,}}`: "line 1",
	} {
		var input Input
		for item := range strings.SplitSeq(items, " | ") {
			input.Items = append(input.Items, jsontext.Value(item))
		}
		if _, err := webhook.call(t.Context(), "http://n8n.invalid", "token", input); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s gave %v, want %q", items, err, want)
		}
	}
}

// FuzzRequest holds that no input takes the request away from our own webhook.
func FuzzRequest(f *testing.F) {
	f.Add(`{"params": {"id": "../../api/v1?x#"}, "query": {"a": [1, {}]}, "headers": {"X-Evidence-Execution": "x"}, "body": "x"}`)
	f.Add(`{"params": {"id": ".."}}`)
	f.Fuzz(func(t *testing.T, item string) {
		input := Input{Items: []jsontext.Value{jsontext.Value(item)}}
		_, _ = commandInput(webhook, input)
		request, err := webhook.call(t.Context(), "http://n8n.invalid", "token", input)
		if err != nil {
			return
		}
		id, ok := strings.CutPrefix(request.URL.EscapedPath(), "/webhook/own/orders/")
		if !ok || strings.Contains(id, "/") || id == ".." || request.URL.Host != "n8n.invalid" || request.Header.Get(tokenHeader) != "token" {
			t.Errorf("the request goes to %s with %v", request.URL, request.Header)
		}
	})
}

const printed = `n8n Task Broker ready
{
  "data": {"logged": "by a Code node"}
}
{
  "data": {
    "resultData": {"runData": {"Cut": [{"executionTime": 3, "data": {"main": [null, [{"json": {"half": "\ud83d"}}]]}}]}}
  },
  "status": "success", "waitTill": null
}
Error: after the result`

func TestReadOutput(t *testing.T) {
	e, err := readOutput([]byte(printed), &Loaded{})
	if err != nil {
		t.Fatal(err)
	}
	if outputs := e.Nodes["Cut"][0].Outputs; e.Failed || len(outputs[0]) != 0 || string(outputs[1][0]) != "{\"half\":\"\ufffd\"}" {
		t.Errorf("got %+v", e)
	}
	for _, broken := range []string{"", printed[:len(printed)-40], printed[:70]} {
		if e, err := readOutput([]byte(broken), &Loaded{}); err == nil {
			t.Errorf("%q gave %+v", broken, e)
		}
	}
}

func TestFailureOfN8NIsNoResult(t *testing.T) {
	const record = `{"status": "error", "data": {"resultData": {"error": {"message": "not set up"}, "runData": {"evidence: input": [{}]}}}}`
	if e, err := readExecution([]byte(record), &Loaded{}); err == nil || !strings.Contains(err.Error(), "not set up") {
		t.Errorf("got %+v, %v", e, err)
	}
}

func FuzzReadOutput(f *testing.F) {
	f.Add(printed)
	f.Fuzz(func(t *testing.T, stdout string) {
		if e, err := readOutput([]byte(stdout), &Loaded{}); err == nil && e.Failed != (e.Error != "") {
			t.Errorf("failed is %v, with the error %q", e.Failed, e.Error)
		}
	})
}
