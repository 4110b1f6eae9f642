package plan

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"evidence/internal/hint"
	"evidence/internal/jsontree"
	"evidence/internal/text"
	"evidence/internal/workflow"
	"evidence/schema"
)

// refusal is a node that stops the run before it starts.
type refusal struct{ file, node, reason string }

func refuse(refusals []refusal) error {
	if refusals == nil {
		return nil
	}
	all := []error{fmt.Errorf("%s cannot be rehearsed safely:", text.Count(len(refusals), "node"))} //nolint:revive,staticcheck // heads a list
	for _, r := range refusals {
		all = append(all, fmt.Errorf("%s: %q %s", r.file, r.node, r.reason))
	}
	return hint.With(errors.Join(all...),
		"give each its output under canned in the protocol; for an agent's model, memory or tool, that of the agent")
}

// contain edits w so that nothing can run but what the socket guard holds and
// the fixtures answer, and notes the nodes for which that cannot be done.
func (p *planner) contain(file string, w *workflow.Workflow, starts []string, v *variant) error {
	reached := Reachable(w, starts, v.canned)
	for _, n := range w.Nodes() {
		items, isCanned := v.canned[n.Name()]
		switch {
		case slices.Contains(starts, n.Name()):
		case n.Disabled() || !reached[n.Name()]:
			p.switchOff(file, n)
		case isCanned:
			can(n, items)
			p.Substitute(schema.SubstitutedOutput, file, n.Name(), "replaced by the protocol's canned output, in the scenarios that give one")
		case Danger(p.protocol, n) != "":
			if r := (refusal{file, n.Name(), Danger(p.protocol, n)}); !slices.Contains(p.refusals, r) {
				p.refusals = append(p.refusals, r)
			}
		case n.Kind() == workflow.SubWorkflow:
			if err := p.containSubWorkflow(file, n, v); err != nil {
				return err
			}
		}
	}
	return nil
}

// Danger says why a node must not run, or returns "".
func Danger(protocol *schema.Protocol, n *workflow.Node) string {
	switch n.Kind() {
	case workflow.Shell:
		return "runs shell commands"
	case workflow.Files:
		return "uses this machine's files"
	case workflow.Database:
		return "uses a database or other server that the fixtures cannot stand in for"
	case workflow.Python:
		return "runs Python, which the socket guard does not reach"
	case workflow.Community:
		return "is a community node"
	case workflow.SubWorkflow:
		return subWorkflowDanger(protocol, n)
	}
	return ""
}

func subWorkflowDanger(protocol *schema.Protocol, n *workflow.Node) string {
	switch source, reference := n.Source(); {
	case n.Parameter("options", "waitForSubWorkflow").Text() == "false":
		return "does not wait for its sub-workflow, whose calls would outlast the observation"
	case source == workflow.FromInline:
		if inline, _ := n.Inline(); inline == nil {
			return "runs a workflow that is not known until then"
		}
	case source != workflow.FromID:
		return "runs a workflow from outside the experiment"
	case protocol.Subworkflows[reference] == "" && !n.CallsItself():
		return fmt.Sprintf("runs the workflow %q, which the protocol's subworkflows do not list", reference)
	}
	return ""
}

func (p *planner) containSubWorkflow(file string, n *workflow.Node, v *variant) error {
	source, published := n.Source()
	if source == workflow.FromInline {
		inline, _ := n.Inline() // Danger has read it
		err := p.contain(file, inline, entries(inline), v)
		n.SetInline(inline)
		return err
	}
	called := p.protocol.Subworkflows[published]
	if n.CallsItself() {
		called = file
	}
	private, err := p.subWorkflow(called, v)
	if id := n.Parameter("workflowId"); id.Kind() == jsontree.Object {
		id.Set("value", private)
	} else {
		n.Parameters().Set("workflowId", private)
	}
	return err
}

// switchOff makes sure of a node that is not meant to run. n8n looks up the type
// even of a disabled node, and has none for some of these.
func (p *planner) switchOff(file string, n *workflow.Node) {
	if n.Kind() == workflow.Local {
		return
	}
	if !n.Disabled() {
		p.Substitute(schema.SubstitutedDisabled, file, n.Name(), "disabled where the trigger does not lead to it")
	}
	if Danger(p.protocol, n) != "" {
		n.Replace(workflow.Base+"noOp", 1, nil)
	}
	n.JSON.Set("disabled", true)
}

// can replaces a node by one that emits items, whatever its input. Each is
// paired with an input item, so that later expressions can look back past it.
func can(n *workflow.Node, items schema.Items) {
	literal, _ := jsontree.Of(string(jsontree.Of(items).Indented())).MarshalJSON()
	n.Replace(workflow.Base+"code", 2, map[string]string{
		"jsCode": "const last = $input.all().length - 1;\n" +
			"return JSON.parse(" + asData.Replace(string(literal)) + ").map((json, i) => ({json, pairedItem: Math.min(i, last)}));",
	})
	n.JSON.Set("notes", "canned output")
}

// asData escapes, in a JavaScript string, what could be taken for a call.
var asData = strings.NewReplacer("(", `\u0028`, "helpers", `\u0068elpers`)

// checkCanned refuses canned output that would silently have no effect.
func (p *planner) checkCanned(canned map[string]schema.Items) error {
	for _, name := range slices.Sorted(maps.Keys(canned)) {
		found := false
		for _, file := range slices.Sorted(maps.Keys(p.workflows)) {
			w := p.workflows[file]
			for _, n := range w.AllNodes() {
				if n.Name() == name && n.Trigger() != workflow.NoTrigger {
					return hint.With(fmt.Errorf("canned names %q, which is a trigger", name), "give its output as input instead")
				}
				found = found || n.Name() == name
			}
			for _, c := range w.Connections() {
				if c.From == name && c.Type != workflow.Main {
					return hint.With(fmt.Errorf("canned names %q, which is a part of %q and has no output of its own", name, c.To),
						"script its replies, or give canned output for the node that uses it")
				}
			}
		}
		if !found {
			return hint.With(fmt.Errorf("canned names %q, but no workflow has such a node", name), "spell it as n8n's editor shows it")
		}
	}
	return nil
}
