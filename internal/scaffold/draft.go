package scaffold

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"evidence/internal/hint"
	"evidence/internal/jsontree"
	"evidence/internal/runner/plan"
	"evidence/internal/workflow"
	"evidence/schema"
)

// Draft is a first protocol for a workflow.
type Draft struct {
	ID, Workflow string
	Starts       []*Start // the first is the protocol's own trigger
	IdleTriggers []string
	Env          *jsontree.Value
	Calls        []*Call
	Canned       []Canned
	Scenarios    []Scenario

	// Warnings name what the author must see to before a run can succeed.
	Warnings []string

	names map[string]bool // the labels that are taken
}

// Start is a trigger that scenarios start from.
type Start struct {
	Node      string
	Label     string
	IsWebhook bool
	Input     *jsontree.Value

	reaches map[string]bool
}

func newDraft(id string, w *workflow.Workflow) (*Draft, error) {
	d := &Draft{ID: id, Workflow: cmp.Or(strings.TrimSpace(w.Name()), "the workflow"), names: map[string]bool{}}
	if flaws := w.Flaws(); flaws != nil {
		return nil, hint.With(fmt.Errorf("n8n would not import the workflow: %s: %s", flaws[0].Pointer, flaws[0].Message),
			"open it in n8n's editor and export it again; evidence scan lists every such flaw")
	}
	g := newGraph(w)
	d.findCanned(g)
	if d.findStarts(g); d.Starts == nil {
		return nil, hint.With(errors.New("the workflow has no enabled trigger to start from"),
			"connect a Manual Trigger node to it in n8n, and export it again")
	}
	// A node that no trigger leads to never runs.
	d.Canned = slices.DeleteFunc(d.Canned, func(c Canned) bool { return d.startFor(c.Node) == nil })
	d.findEnv(w)
	d.findCalls(g)
	d.addScenarios(g)
	return d, nil
}

// findStarts takes first the trigger that leads to the most nodes. Another is
// idle if it leads to no node that those before it do not.
func (d *Draft) findStarts(g *graph) {
	canned := map[string]schema.Items{}
	for _, c := range d.Canned {
		canned[c.Node] = nil
	}
	var candidates []*Start
	for _, n := range g.Nodes() {
		switch {
		case n.Trigger() == workflow.NoTrigger:
		case !n.Disabled():
			candidates = append(candidates, &Start{Node: n.Name(), reaches: plan.Reachable(g.Workflow, []string{n.Name()}, canned)})
		case n.Trigger().Live():
			d.IdleTriggers = append(d.IdleTriggers, n.Name())
		}
	}
	// A manual trigger beside a live one is mostly left over from testing.
	weight := func(s *Start) int {
		if g.Node(s.Node).Trigger().Live() {
			return len(s.reaches) + 1
		}
		return len(s.reaches)
	}
	slices.SortStableFunc(candidates, func(a, b *Start) int { return weight(b) - weight(a) })

	for _, start := range candidates {
		n := g.Node(start.Node)
		isNew := func(child string) bool { return d.startFor(child) == nil }
		switch {
		case d.Starts == nil || slices.ContainsFunc(g.children[start.Node], isNew):
			start.Label, start.IsWebhook, start.Input = d.label(start.Node), n.Trigger() == workflow.Webhook, g.input(n)
			d.Starts = append(d.Starts, start)
		case n.Trigger().Live():
			d.IdleTriggers = append(d.IdleTriggers, start.Node)
		}
	}
}

// startFor returns the first start that leads to a node, or nil.
func (d *Draft) startFor(node string) *Start {
	for _, start := range d.Starts {
		if start.reaches[node] {
			return start
		}
	}
	return nil
}

// label returns a short name for a node that no other has been given.
func (d *Draft) label(node string) string {
	base := slug(node, '_', "node")
	label := base
	for n := 2; d.names[label]; n++ {
		label = base + strconv.Itoa(n)
	}
	d.names[label] = true
	return label
}

// slug makes a name that a protocol accepts, and that YAML takes for text.
func slug(s string, separator rune, fallback string) string {
	words := strings.FieldsFunc(strings.ToLower(s), func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) })
	name := []rune(strings.Join(words, string(separator)))
	const longest = 40
	short := strings.TrimRight(string(name[:min(len(name), longest)]), string(separator))
	if short != "" && !unicode.IsLetter(name[0]) {
		return fmt.Sprintf("%s%c%s", fallback, separator, short)
	}
	return cmp.Or(short, fallback)
}
