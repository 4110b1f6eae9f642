package scaffold

import (
	"cmp"
	"fmt"
	"slices"
	"time"

	"evidence/internal/jsontree"
	"evidence/internal/runner/plan"
	"evidence/internal/workflow"
	"evidence/schema"
)

// Canned is a node that is replaced by its output.
type Canned struct {
	Node, Reason string
	Output       *jsontree.Value
}

// longestWait is the longest pause that is worth sitting through in every scenario.
const longestWait = 10 * time.Second

func (d *Draft) findCanned(g *graph) {
	for _, n := range g.Nodes() {
		reason := cmp.Or(plan.Danger(&schema.Protocol{}, n), longWait(n))
		if reason == "" || n.Disabled() {
			continue
		}
		if n.Trigger() != workflow.NoTrigger && slices.ContainsFunc(g.Connections(), func(c workflow.Connection) bool { return c.To == n.Name() }) {
			d.Warnings = append(d.Warnings, fmt.Sprintf("node %q is a trigger with an input, which a rehearsal cannot replace; disconnect that input", n.Name()))
		}
		// A model, memory or tool has no output of its own, so whatever uses it gives way.
		for _, name := range workflow.Walk([]string{n.Name()}, func(name string) []string { return g.users[name] }) {
			isCanned := func(c Canned) bool { return c.Node == name }
			if g.users[name] != nil || g.Node(name).Trigger() != workflow.NoTrigger || slices.ContainsFunc(d.Canned, isCanned) {
				continue
			}
			canned := Canned{name, "It " + reason + ".", g.sample(name, object())}
			if name != n.Name() {
				canned.Reason = fmt.Sprintf("Its part %q %s.", n.Name(), reason)
			}
			d.Canned = append(d.Canned, canned)
		}
	}
}

// longWait says why an execution would stand still at a node, or returns "".
func longWait(n *workflow.Node) string {
	switch wait, _ := n.Wait(); {
	case wait == workflow.Indefinitely:
		return "waits for a person, an event or a date"
	case wait > longestWait:
		return "waits longer than a rehearsal should take"
	}
	return ""
}
