package n8n

import (
	"bytes"
	"cmp"
	"encoding/json/jsontext"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"evidence/internal/hint"
	"evidence/internal/jsontree"
	"evidence/internal/workflow"
)

const calledTrigger = workflow.Base + "executeWorkflowTrigger"

// Remembers reports whether executions of the workflow can see what earlier
// ones did: through static data, the history of Remove Duplicates, or a memory
// in n8n's process. Executions that must not need a [Loaded] each.
func Remembers(workflowJSON jsontext.Value) bool {
	return slices.ContainsFunc([]string{
		"getWorkflowStaticData", "removeItemsSeenInPreviousExecutions", workflow.LangChain + "memoryBufferWindow",
	}, func(sign string) bool { return bytes.Contains(workflowJSON, []byte(sign)) })
}

// draft is a workflow on its way into n8n.
type draft struct {
	*workflow.Workflow
	loaded *Loaded
}

func (d draft) note(node, change string) {
	d.loaded.Substitutions = append(d.loaded.Substitutions, Substitution{node, change})
}

// name is the workflow's own, which expressions can read, within n8n's bounds.
func (d draft) name() string {
	return fmt.Sprintf("%.100s", cmp.Or(strings.TrimSpace(d.Name()), "Workflow"))
}

// prepareAll makes the private copies of a setup's workflows, in order.
func prepareAll(setup Setup, addStart func(draft, *workflow.Node) error, lenience time.Duration) (subs, mains []draft, err error) {
	for _, given := range setup.SubWorkflows {
		sub, err := prepareSub(given)
		if err != nil {
			return nil, nil, err
		}
		subs = append(subs, sub)
	}
	for _, given := range setup.Workflows {
		main, err := prepare(given, addStart, lenience)
		if err != nil {
			return nil, nil, err
		}
		for i, sub := range subs {
			main.loaded.remembers = main.loaded.remembers || Remembers(setup.SubWorkflows[i].JSON)
			for _, s := range sub.loaded.Substitutions {
				main.note(s.Node, fmt.Sprintf("%s, in sub-workflow %q", s.Change, setup.SubWorkflows[i].ID))
			}
		}
		mains = append(mains, main)
	}
	return subs, mains, nil
}

// prepare makes the private copy of a workflow, with a way in from addStart
// and a timeout that is lenience later than its limit.
func prepare(given Workflow, addStart func(draft, *workflow.Node) error, lenience time.Duration) (draft, error) {
	parsed, err := workflow.Parse(given.JSON)
	if err != nil {
		return draft{}, err
	}
	d := draft{parsed, &Loaded{limit: cmp.Or(given.Limit, DefaultLimit), remembers: Remembers(given.JSON)}}
	trigger := d.Node(given.Trigger)
	if trigger == nil {
		return draft{}, fmt.Errorf("the workflow has no node %q to start from", given.Trigger)
	}
	for _, name := range addedNodes {
		if d.Node(name) != nil {
			return draft{}, hint.With(fmt.Errorf("the node name %q is reserved", name), "rename that node")
		}
	}
	d.switchOffTriggers(given.Trigger)
	if err := addStart(d, trigger); err != nil {
		return draft{}, err
	}
	d.JSON.Get("nodes").Strings(func(v *jsontree.Value) {
		v.SetText(strings.ReplaceAll(v.Text(), varsPlaceholder, d.loaded.start.vars))
	})

	settings := d.settle("all")
	d.loaded.timeout = d.loaded.limit
	if own := d.Timeout(); own > 0 && own < d.loaded.limit {
		d.loaded.timeout = own
	} else {
		settings.Set("executionTimeout", (d.loaded.limit + lenience).Seconds())
	}
	return d, nil
}

// prepareSub makes the private copy of a sub-workflow. Its executions are not
// kept, since the caller's record shows what came of them.
func prepareSub(given SubWorkflow) (draft, error) {
	parsed, err := workflow.Parse(given.JSON)
	if err != nil {
		return draft{}, fmt.Errorf("sub-workflow %q: %w", given.ID, err)
	}
	d := draft{parsed, &Loaded{}}
	if !slices.ContainsFunc(d.Nodes(), func(n *workflow.Node) bool { return n.Type() == calledTrigger }) {
		// n8n would start it at a manual trigger, but cannot publish it with only that.
		manual := slices.IndexFunc(d.Nodes(), func(n *workflow.Node) bool { return n.Trigger() == workflow.Manual })
		if manual < 0 {
			return draft{}, hint.With(fmt.Errorf("sub-workflow %q has no node to start from", given.ID),
				"give it an Execute Workflow Trigger")
		}
		d.Nodes()[manual].Replace(calledTrigger, 1, nil)
		d.note(d.Nodes()[manual].Name(), "trigger replaced by an Execute Workflow Trigger")
	}
	d.switchOffTriggers("")
	d.settle("none")
	return d, nil
}

// switchOffTriggers leaves only the one to keep, and any through which a
// workflow is called.
func (d draft) switchOffTriggers(keep string) {
	for _, node := range d.Nodes() {
		if node.Trigger() != workflow.NoTrigger && node.Name() != keep && node.Type() != calledTrigger {
			d.switchOff(node)
		}
	}
}

func (d draft) switchOff(trigger *workflow.Node) {
	trigger.Replace(workflow.Base+"noOp", 1, nil)
	d.note(trigger.Name(), "trigger switched off")
}

// settle keeps only the settings that bear on what an execution does, says
// which executions to save, and returns the result.
func (d draft) settle(save string) *jsontree.Value {
	given := d.JSON.Get("settings")
	if !given.Get("errorWorkflow").Empty() {
		d.note("", "error workflow not called")
	}
	if given.Get("binaryMode").Text() == "combined" { // the public API drops it
		d.note("", "binary mode left at n8n's default")
	}
	if !d.JSON.Get("staticData").Empty() {
		d.note("", "started without its static data")
	}
	settings := jsontree.Of(map[string]string{
		"executionOrder":           cmp.Or(given.Get("executionOrder").Text(), "v0"),
		"saveDataSuccessExecution": save,
		"saveDataErrorExecution":   save,
	})
	if zone := given.Get("timezone").Text(); zone != "" {
		settings.Set("timezone", zone)
	}
	if seconds, ok := given.Get("executionTimeout").Float(); ok {
		settings.Set("executionTimeout", seconds)
	}
	d.JSON.Set("settings", settings)
	return d.JSON.Get("settings")
}

// nodeMembers are those that bear on an execution. The public API refuses
// members that it does not know, and old exports have some.
var nodeMembers = []string{
	"name", "type", "typeVersion", "position", "parameters", "credentials", "webhookId", "disabled",
	"executeOnce", "alwaysOutputData", "retryOnFail", "maxTries", "waitBetweenTries", "continueOnFail", "onError",
}

// document returns the workflow as n8n takes it, without its pinned data,
// static data and metadata.
func (d draft) document(name string) *jsontree.Value {
	document := jsontree.Of(struct {
		Name  string `json:"name"`
		Nodes []any  `json:"nodes"`
	}{Name: name})
	for i, node := range d.Nodes() {
		kept := document.Get("nodes").Append(map[string]string{"id": "node-" + strconv.Itoa(i)})
		node.Parameters() // adds them where they are missing
		for _, member := range node.JSON.Members() {
			if slices.Contains(nodeMembers, member.Name) && member.Value.Kind() != jsontree.Null {
				kept.Set(member.Name, member.Value)
			}
		}
	}
	document.Set("connections", d.JSON.Ensure("connections"))
	document.Set("settings", d.JSON.Get("settings"))
	return document
}
