package verify

import (
	"slices"
	"strings"

	"evidence/internal/workflow"
	"evidence/schema"
)

// maxPath is the longest path that is followed back to a trigger. It ends loops.
const maxPath = 1000

// graph is what the rows check asks of a workflow, worked out once: each of
// many cells and observations asks again.
type graph struct {
	nodes    map[string]*workflow.Node
	incoming map[string][]string
	calling  []*workflow.Node // those that may make requests
	unowned  []*workflow.Node // those of them that no strategy names
	stopping []*workflow.Node // those whose failure ends the execution
}

// graphs returns the graph of each readable workflow, by its file's name.
func (s *subject) graphs() map[string]*graph {
	owned := map[[2]string]bool{}
	for _, strategy := range s.protocol.Strategies.All() {
		owned[[2]string{strategy.Workflow, strategy.Node}] = true
	}
	graphs := map[string]*graph{}
	for file, f := range s.byName {
		if f.workflow == nil {
			continue
		}
		g := &graph{nodes: map[string]*workflow.Node{}, incoming: map[string][]string{}}
		for _, n := range slices.Backward(f.workflow.Nodes()) { // of two with one name, the first counts
			g.nodes[n.Name()] = n
			if mayCall(n) {
				g.calling = append(g.calling, n)
				if !owned[[2]string{file, n.Name()}] {
					g.unowned = append(g.unowned, n)
				}
			}
			if stops(n) {
				g.stopping = append(g.stopping, n)
			}
		}
		for _, c := range f.workflow.Connections() {
			g.incoming[c.To] = append(g.incoming[c.To], c.From)
		}
		graphs[file] = g
	}
	return graphs
}

func mayCall(n *workflow.Node) bool {
	return !n.Disabled() && n.Trigger() == workflow.NoTrigger && n.MayCallOut()
}

func stops(n *workflow.Node) bool {
	return n.OnError() == workflow.StopWorkflow && !n.IsNote()
}

// onlyCaller returns the one node that can have made a strategy's requests, or
// nil. Those of another strategy's node belong to that strategy.
func (g *graph) onlyCaller(strategy schema.Strategy, scenario schema.Scenario) (only *workflow.Node) {
	runs := func(n *workflow.Node) bool {
		_, canned := scenario.Canned[n.Name()]
		return !canned
	}
	if strategy.Node != "" {
		if n := g.nodes[strategy.Node]; n != nil && runs(n) && mayCall(n) && !slices.ContainsFunc(g.unowned, runs) {
			return n
		}
		return nil
	}
	if i := slices.IndexFunc(g.calling, runs); i >= 0 && !slices.ContainsFunc(g.calling[i+1:], runs) {
		return g.calling[i]
	}
	return nil
}

// singleItemPath returns the nodes from node's parent back to the trigger, if
// at most one item can come down them, once.
func (g *graph) singleItemPath(node *workflow.Node, scenario schema.Scenario) map[string]bool {
	path := map[string]bool{}
	for steps := 0; len(scenario.Input) <= 1 && steps < maxPath; steps++ {
		from := g.incoming[node.Name()]
		if len(from) != 1 {
			return nil
		}
		if node = g.nodes[from[0]]; node == nil {
			return nil
		}
		path[node.Name()] = true
		items, canned := scenario.Canned[node.Name()]
		switch {
		case len(items) > 1:
			return nil
		case node.Trigger() != workflow.NoTrigger:
			return path
		case !canned && !slices.Contains(neverMultiply, strings.TrimPrefix(node.Type(), workflow.Base)):
			return nil
		}
	}
	return nil
}

// neverMultiply lists nodes that give an output at most one item for each that they get.
var neverMultiply = []string{"set", "noOp", "if", "switch", "filter", "limit", "wait", "dateTime", "renameKeys"}
