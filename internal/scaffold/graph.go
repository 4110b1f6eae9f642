package scaffold

import (
	"evidence/internal/workflow"
)

// graph is a workflow with its connections and expressions indexed by node.
type graph struct {
	*workflow.Workflow
	nodes    map[string]*workflow.Node
	children map[string][]string // where a node's items go
	branches map[branch][]string // the same, by output
	users    map[string][]string // the nodes that use a model, memory or tool
	parts    map[string][]string // the reverse of users
	tools    map[string]bool     // the parts that run only if a model asks

	readsInput map[string][]field // what a node reads of its input
	readOf     map[string][]field // what others read of a node, naming it
}

// branch is an output of a node.
type branch struct {
	node   string
	output int
}

func newGraph(w *workflow.Workflow) *graph {
	g := &graph{
		Workflow: w, nodes: map[string]*workflow.Node{},
		children: map[string][]string{}, branches: map[branch][]string{}, users: map[string][]string{}, parts: map[string][]string{}, tools: map[string]bool{},
		readsInput: map[string][]field{}, readOf: map[string][]field{},
	}
	for _, n := range w.Nodes() {
		g.nodes[n.Name()] = n
	}
	for _, c := range w.Connections() {
		switch {
		case g.nodes[c.From] == nil || g.nodes[c.To] == nil:
		case c.Type == workflow.Main:
			g.children[c.From] = append(g.children[c.From], c.To)
			g.branches[branch{c.From, c.Output}] = append(g.branches[branch{c.From, c.Output}], c.To)
		default:
			g.tools[c.From] = c.Type == "ai_tool"
			g.users[c.From] = append(g.users[c.From], c.To)
			g.parts[c.To] = append(g.parts[c.To], c.From)
		}
	}
	for _, n := range w.Nodes() {
		g.indexFields(n)
	}
	return g
}

// Node is the workflow's own method, without the search.
func (g *graph) Node(name string) *workflow.Node { return g.nodes[name] }

// errorBranch returns where a node that has one output sends the items that failed.
func (g *graph) errorBranch(name string) []string {
	if g.Node(name).OnError() != workflow.ContinueErrorOutput {
		return nil
	}
	return g.branches[branch{name, 1}]
}
