// Package plan decides how an experiment is executed: which private copies of
// its workflows n8n gets, which observations share an execution, and how a
// request finds its observation. It is pure, and never edits what it is given.
//
// An experiment is addressed if each of its outside calls is an HTTP Request
// node with a literal loopback origin, or a Send Email node. Every observation
// then gets addresses of its own, and many can run side by side. Any other
// experiment is intercepted: its connections are caught at the socket, where
// the executions of one n8n cannot be told apart.
package plan

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"evidence/internal/workflow"
	"evidence/schema"
)

// Plan is one repetition of an experiment.
type Plan struct {
	// Intercepted says why the experiment is not addressed. It is empty if it is.
	Intercepted string

	Trials        []Trial
	SubWorkflows  []*Copy
	Substitutions []schema.Substitution
}

// Trial is a scenario's executions, and the strategies that are observed in them.
type Trial struct {
	Scenario   string
	Strategies []string
	Copy       *Copy
}

// Copy is a private copy of a workflow. All that can run in it is contained.
type Copy struct {
	File     string
	Workflow *workflow.Workflow
	Trigger  string // the node to start from, unless it is a sub-workflow
	ID       string // by which other copies call it, if it is one

	// Owners gives the place in [Trial.Strategies] of the strategy whose
	// observation a node's requests belong to. It is 0 for a node not listed.
	Owners map[string]int
}

type planner struct {
	Plan
	protocol  *schema.Protocol
	workflows map[string]*workflow.Workflow
	copies    map[string]*Copy
	variants  map[string]*variant
	refusals  []refusal
}

// New plans an experiment, given its workflows by file name. It fails, naming
// every one, if nodes can run that a rehearsal cannot contain.
func New(protocol *schema.Protocol, workflows map[string]*workflow.Workflow) (*Plan, error) {
	alone, err := newPlan(protocol, workflows, false)
	if err != nil || alone.Intercepted != "" {
		return alone, err
	}
	return newPlan(protocol, workflows, true)
}

func newPlan(protocol *schema.Protocol, workflows map[string]*workflow.Workflow, share bool) (*Plan, error) {
	p := &planner{protocol: protocol, workflows: workflows, copies: map[string]*Copy{}, variants: map[string]*variant{}}
	for name, scenario := range protocol.Scenarios.All() {
		if err := p.checkCanned(scenario.Canned); err != nil {
			return nil, err
		}
		for _, strategies := range p.groups(scenario, share) {
			private, err := p.copyFor(scenario, strategies)
			if err != nil {
				return nil, err
			}
			p.Trials = append(p.Trials, Trial{name, strategies, private})
		}
	}
	if err := refuse(p.refusals); err != nil {
		return nil, err
	}
	p.Intercepted = p.whyIntercepted()
	return &p.Plan, nil
}

// groups returns a scenario's strategies, those that share executions together.
func (p *planner) groups(scenario schema.Scenario, share bool) [][]string {
	var groups [][]string
	shared := map[string]int{}
	for name, strategy := range p.protocol.Strategies.All() {
		if _, runs := scenario.Expect[name]; !runs {
			continue
		}
		if i, ok := shared[strategy.Workflow]; ok {
			groups[i] = append(groups[i], name)
			continue
		}
		if share && p.independent(strategy.Workflow) {
			shared[strategy.Workflow] = len(groups)
		}
		groups = append(groups, []string{name})
	}
	return groups
}

// independent reports whether the strategies of a file can neither disturb nor
// be mistaken for one another: each has a node of its own that continues on
// error and ends its branch, and no other node calls out.
func (p *planner) independent(file string) bool {
	w, nodes := p.workflows[file], p.strategyNodes(file)
	calls := Calls(w)
	if len(calls) != len(nodes) {
		return false
	}
	for _, call := range calls {
		name := call.Node.Name()
		if call.Mail || !slices.Contains(nodes, name) || call.Node.OnError() == workflow.StopWorkflow || len(w.Children(name)) > 0 {
			return false
		}
	}
	return true
}

// strategyNodes returns the node of each strategy of a file, "" where it has none.
func (p *planner) strategyNodes(file string) []string {
	var nodes []string
	for _, strategy := range p.protocol.Strategies.All() {
		if strategy.Workflow == file {
			nodes = append(nodes, strategy.Node)
		}
	}
	return nodes
}

func (p *planner) whyIntercepted() string {
	for _, sub := range p.SubWorkflows {
		if len(Calls(sub.Workflow)) > 0 {
			return fmt.Sprintf("the sub-workflow %s calls out", sub.File)
		}
	}
	for _, key := range slices.Sorted(maps.Keys(p.copies)) {
		for _, call := range Calls(p.copies[key].Workflow) {
			switch {
			case call.Obstacle != "":
				return fmt.Sprintf("node %q %s", call.Node.Name(), call.Obstacle)
			case !call.Mail && !call.Loopback():
				return fmt.Sprintf("node %q calls %v", call.Node.Name(), call.Origin())
			}
		}
	}
	return ""
}

// Substitute records a difference between what runs and what is published,
// unless it is recorded already.
func (p *Plan) Substitute(kind schema.SubstitutionKind, file, node, detail string) {
	s := schema.Substitution{Kind: kind, File: file, Node: node, Detail: detail}
	if !slices.Contains(p.Substitutions, s) {
		p.Substitutions = append(p.Substitutions, s)
	}
}

func quoted(names []string) string {
	return strings.Trim(strings.ReplaceAll(fmt.Sprintf("%q", names), `" "`, `", "`), "[]")
}
