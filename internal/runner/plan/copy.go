package plan

import (
	"fmt"

	"evidence/internal/hint"
	"evidence/internal/jsontree"
	"evidence/internal/workflow"
	"evidence/schema"
)

// variant holds the sub-workflows of the scenarios that have the same canned output.
type variant struct {
	number int
	canned map[string]schema.Items
	subs   map[string]*Copy // by file
}

func (p *planner) variantFor(scenario schema.Scenario) *variant {
	key := string(jsontree.Of(scenario.Canned).Indented())
	if p.variants[key] == nil {
		p.variants[key] = &variant{len(p.variants), scenario.Canned, map[string]*Copy{}}
	}
	return p.variants[key]
}

// copyFor returns the copy in which these strategies, all of one file, run.
func (p *planner) copyFor(scenario schema.Scenario, strategies []string) (*Copy, error) {
	v := p.variantFor(scenario)
	key := fmt.Sprintf("%d %q %q", v.number, scenario.Trigger, strategies)
	if private := p.copies[key]; private != nil {
		return private, nil
	}

	first, _ := p.protocol.Strategies.Get(strategies[0])
	private := &Copy{File: first.Workflow, Workflow: p.workflows[first.Workflow].Clone(), Owners: map[string]int{}}
	p.copies[key] = private
	var err error
	if private.Trigger, err = startOf(private, scenario.Trigger); err != nil {
		return nil, err
	}
	for i, name := range strategies {
		strategy, _ := p.protocol.Strategies.Get(name)
		private.Owners[strategy.Node] = i
	}
	for _, name := range p.strategyNodes(private.File) {
		if _, observed := private.Owners[name]; !observed && private.Workflow.Node(name) != nil {
			private.Workflow.Node(name).JSON.Set("disabled", true)
			p.Substitute(schema.SubstitutedDisabled, private.File, name, "disabled while another strategy is observed")
		}
	}
	return private, p.contain(private.File, private.Workflow, []string{private.Trigger}, v)
}

// startOf returns the trigger of that name or, given none, the manual trigger.
func startOf(c *Copy, name string) (string, error) {
	var triggers []string
	for _, n := range c.Workflow.Nodes() {
		if n.Trigger() == workflow.NoTrigger || n.Disabled() {
			continue
		}
		if n.Name() == name || name == "" && n.Trigger() == workflow.Manual {
			return n.Name(), nil
		}
		triggers = append(triggers, n.Name())
	}

	err := fmt.Errorf("%s has no enabled trigger called %q", c.File, name)
	if name == "" {
		err = fmt.Errorf("%s has no manual trigger to start from", c.File)
	}
	if triggers == nil {
		return "", hint.With(err, "add a Manual Trigger node")
	}
	return "", hint.With(err, "set trigger in the protocol to one of "+quoted(triggers))
}

// subWorkflow returns the id of the copy that stands for a file when it is called.
func (p *planner) subWorkflow(file string, v *variant) (string, error) {
	if sub := v.subs[file]; sub != nil {
		return sub.ID, nil
	}
	sub := &Copy{File: file, Workflow: p.workflows[file].Clone(), ID: fmt.Sprint("sub", len(p.SubWorkflows)+1)}
	v.subs[file] = sub // before its own nodes, which may call it
	p.SubWorkflows = append(p.SubWorkflows, sub)
	return sub.ID, p.contain(file, sub.Workflow, entries(sub.Workflow), v)
}

// entries returns the nodes at which n8n may enter a sub-workflow.
func entries(w *workflow.Workflow) []string {
	var names []string
	for _, n := range w.Nodes() {
		if trigger := n.Trigger(); trigger == workflow.Called || trigger == workflow.Manual {
			names = append(names, n.Name())
		}
	}
	return names
}

// Reachable returns the nodes that can run: those downstream of the starts, and
// the models, memories and tools that they use.
func Reachable(w *workflow.Workflow, starts []string, canned map[string]schema.Items) map[string]bool {
	next := map[string][]string{}
	for _, c := range w.Connections() {
		if _, isCanned := canned[c.To]; c.Type == workflow.Main {
			next[c.From] = append(next[c.From], c.To)
		} else if !isCanned {
			next[c.To] = append(next[c.To], c.From)
		}
	}
	reached := map[string]bool{}
	for _, name := range workflow.Walk(starts, func(name string) []string { return next[name] }) {
		reached[name] = true
	}
	return reached
}
