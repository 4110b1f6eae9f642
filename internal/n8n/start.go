package n8n

import (
	"cmp"
	"crypto/rand"
	"encoding/json/jsontext"
	"encoding/json/v2"
	"fmt"
	"slices"
	"strings"

	"evidence/internal/hint"
	"evidence/internal/workflow"
)

// The nodes that a driver puts in front of a trigger that it replaces.
const (
	startNode = "evidence: start"
	inputNode = "evidence: input" // emits {"body": envelope}
)

var addedNodes = []string{startNode, inputNode}

const respondNode = workflow.Base + "respondToWebhook"

// inputVariable carries the envelope into "n8n execute".
const inputVariable = "EVIDENCE_INPUT"

// start is a workflow's way in.
type start struct {
	trigger string // the node's name
	vars    string // JavaScript for the object that holds Input.Vars
	request bool   // the trigger is a Webhook node, and its input a request

	// These are set where the way in is a webhook.
	prefix  string   // the part of its path that the driver chose
	route   string   // the rest, which may have ":parameters"
	methods []string // that it listens for
}

// envelope carries an execution's input to a replaced trigger.
type envelope struct {
	Items []jsontext.Value  `json:"items"`
	Vars  map[string]string `json:"vars"`
}

func (in Input) envelope() (envelope, error) {
	if len(in.Items) == 0 {
		return envelope{[]jsontext.Value{jsontext.Value("{}")}, in.Vars}, nil
	}
	for i, item := range in.Items {
		if item.Kind() != '{' {
			return envelope{}, fmt.Errorf("input item %d is not a JSON object", i+1)
		}
	}
	return envelope(in), nil
}

// emitInput makes the trigger a node that emits the items which inputNode holds.
// Split Out does so without the task runner that a Code node would need.
func (d draft) emitInput(trigger *workflow.Node) {
	trigger.Replace(workflow.Base+"splitOut", 1, map[string]string{"fieldToSplitOut": "body.items"})
	d.Connect(workflow.Connection{From: inputNode, To: trigger.Name()})
	d.note(trigger.Name(), "trigger replaced by a node that emits the input")
	d.loaded.start.trigger = trigger.Name()
	d.loaded.start.vars = outputOf(inputNode) + ".body.vars"
}

// outputOf is JavaScript for the first item of a node.
func outputOf(node string) string {
	name, _ := json.Marshal(node) // a name that was parsed from JSON has a JSON form
	return "$(" + string(name) + ").first().json"
}

// startByWebhook gives the workflow a webhook on a path that no one can guess.
func startByWebhook(d draft, trigger *workflow.Node) error {
	s := &d.loaded.start
	s.prefix = "evidence-" + strings.ToLower(rand.Text())
	if trigger.Trigger() != workflow.Webhook {
		d.emitInput(trigger)
		s.methods = []string{"POST"}
		// It answers when the execution ends, which spares polling for that. Version 2
		// costs n8n less, but refuses to do so ahead of a Respond to Webhook node.
		version := 2.0
		if slices.ContainsFunc(d.Nodes(), func(n *workflow.Node) bool { return n.Type() == respondNode }) {
			version = 1
		}
		d.Add(inputNode, workflow.Base+"webhook", version, map[string]string{
			"httpMethod": "POST", "path": s.prefix, "responseMode": "lastNode", "responseData": "noData",
		}).JSON.Set("webhookId", s.prefix)
		return nil
	}

	s.trigger, s.request, s.methods = trigger.Name(), true, methodsOf(trigger)
	s.vars = "JSON.parse(decodeURIComponent(" + outputOf(trigger.Name()) + ".headers['" + varsHeader + "']))"
	parameters := trigger.Parameters()
	if path := strings.Trim(parameters.Get("path").Text(), "/"); strings.Contains("/"+path, "/:") {
		// n8n puts the webhookId in front of a path with parameters, and yet
		// refuses one that another workflow has.
		s.route = s.prefix + "/" + path
	}
	parameters.Set("path", cmp.Or(s.route, s.prefix))
	parameters.Delete("authentication")
	parameters.Ensure("options").Delete("ipWhitelist")
	parameters.Ensure("options").Delete("ignoreBots")
	trigger.JSON.Delete("credentials")
	trigger.JSON.Delete("disabled")
	trigger.JSON.Set("webhookId", s.prefix)
	d.note(trigger.Name(), "webhook given a path of its own, without authentication or filters on the caller")
	return nil
}

func methodsOf(webhook *workflow.Node) []string {
	given := webhook.Parameter("httpMethod")
	methods := []string{}
	for _, method := range given.Items() {
		methods = append(methods, method.Text())
	}
	switch {
	case len(methods) > 0:
		return methods
	case given.Text() != "":
		return []string{given.Text()}
	case webhook.Parameter("multipleMethods").True():
		return []string{"GET", "POST"}
	}
	return []string{"GET"}
}

// startByCommand gives the workflow the manual trigger that "n8n execute" looks for.
func startByCommand(d draft, trigger *workflow.Node) error {
	const useServer = "use the server driver"
	for _, node := range d.Nodes() {
		switch {
		case node.Type() == calledTrigger && node.Name() != trigger.Name():
			d.switchOff(node) // "n8n execute" would start here
		case node.Disabled():
		case node.Type() == respondNode:
			if slices.Contains(workflow.Walk([]string{trigger.Name()}, d.Children), node.Name()) {
				return hint.With(fmt.Errorf("node %q answers a request, and n8n's command line has none", node.Name()), useServer)
			}
		case node.CallsItself():
			return hint.With(fmt.Errorf("node %q calls its own workflow, which n8n's command line cannot", node.Name()), useServer)
		}
	}
	if trigger.Trigger() == workflow.Webhook {
		if len(methodsOf(trigger)) > 1 {
			return hint.With(fmt.Errorf("node %q has an output for each method, and n8n's command line has no request", trigger.Name()), useServer)
		}
		d.loaded.start.request = true
	}
	d.emitInput(trigger)
	d.Add(startNode, workflow.Base+"manualTrigger", 1, nil)
	d.Add(inputNode, workflow.Base+"set", 3.3, map[string]string{
		"mode": "raw", "jsonOutput": "={{ $env." + inputVariable + " }}",
	})
	d.Connect(workflow.Connection{From: startNode, To: inputNode})
	return nil
}
