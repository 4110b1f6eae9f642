package diff

import (
	"bytes"
	"fmt"
	"maps"
	"slices"
	"strconv"

	"evidence/internal/jsontree"
	"evidence/internal/secrets"
	"evidence/internal/text"
	"evidence/internal/workflow"
)

func compareWorkflows(a, b map[string][]byte) ([]Difference, error) {
	var all []Difference
	for _, file := range sortedKeys(a, b) {
		if bytes.Equal(a[file], b[file]) {
			continue
		}
		var both [2]*workflow.Workflow
		for i, content := range [][]byte{a[file], b[file]} {
			if content == nil {
				continue
			}
			var err error
			if both[i], err = workflow.Parse(content); err != nil {
				return nil, fmt.Errorf("%s: %w", file, err)
			}
			secrets.RedactJSON(both[i].JSON) // one that was waived is not shown either
		}
		all = append(all, compareWorkflow(file, both[0], both[1])...)
	}
	return all, nil
}

func compareWorkflow(file string, a, b *workflow.Workflow) []Difference {
	if a == nil || b == nil {
		return []Difference{{file, "workflow", describeWorkflow(a), describeWorkflow(b)}}
	}
	var all []Difference
	nodesA, nodesB := nodes(a), nodes(b)
	for _, name := range sortedKeys(nodesA, nodesB) {
		all = append(all, compareNodes(file+": "+name, nodesA[name], nodesB[name])...)
	}
	return slices.Concat(all,
		compareNamed(file, connections(a), connections(b)),
		compareJSON(file, settings(a), settings(b)))
}

func describeWorkflow(w *workflow.Workflow) string {
	if w == nil {
		return nothing
	}
	return text.Count(len(nodes(w)), "node")
}

func nodes(w *workflow.Workflow) map[string]*workflow.Node {
	byName := w.NodesByName()
	maps.DeleteFunc(byName, func(_ string, n *workflow.Node) bool { return n.IsNote() })
	return byName
}

func connections(w *workflow.Workflow) map[string]string {
	all := map[string]string{}
	for _, c := range w.Connections() {
		all[fmt.Sprintf("output %d of %s to input %d of %s", c.Output, c.From, c.Input, c.To)] = c.Type + " connection"
	}
	return all
}

func settings(w *workflow.Workflow) map[string]*jsontree.Value {
	return map[string]*jsontree.Value{"settings": w.JSON.Ensure("settings")}
}

func compareNodes(where string, a, b *workflow.Node) []Difference {
	if a == nil || b == nil || a.Type() != b.Type() {
		return []Difference{{where, "node", describeNode(a), describeNode(b)}}
	}
	return append(compareNamed(where, effective(a), effective(b)), compareJSON(where, remainder(a), remainder(b))...)
}

func describeNode(n *workflow.Node) string {
	if n == nil {
		return nothing
	}
	return n.Type()
}

// effective returns the settings that n8n does not simply take as written.
func effective(n *workflow.Node) map[string]string {
	retry := n.Retry()
	values := map[string]string{
		"version":  strconv.FormatFloat(n.Version(), 'g', -1, 64),
		"disabled": strconv.FormatBool(n.Disabled()),
		"on error": string(n.OnError()),
		"tries":    strconv.Itoa(retry.Tries),
	}
	if retry.Tries > 1 {
		values["wait between tries"] = fmt.Sprintf("%d ms", retry.WaitMS)
	}
	if request, _ := n.Request(); request.TimeoutMS > 0 {
		values["timeout"] = fmt.Sprintf("%d ms", request.TimeoutMS)
	}
	return values
}

// remainder returns a node without what [effective] covers, and without what
// only the editor looks at.
func remainder(n *workflow.Node) *jsontree.Value {
	rest := n.JSON.Clone()
	for _, name := range []string{
		"typeVersion", "disabled", "onError", "continueOnFail", "retryOnFail", "maxTries", "waitBetweenTries",
		"id", "position", "notes", "notesInFlow", "color",
	} {
		rest.Delete(name)
	}
	rest.Ensure("parameters")
	if request, isRequest := n.Request(); isRequest {
		if options := rest.Ensure("parameters", "options"); request.TimeoutMS > 0 {
			options.Delete("timeout")
		}
	}
	return rest
}
