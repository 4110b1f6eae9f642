package reproduce

import (
	"maps"
	"slices"
	"strconv"
	"strings"

	"evidence/internal/jsontree"
	"evidence/internal/workflow"
)

// snippet is a text that n8n may evaluate.
type snippet struct {
	file, node string
	parameter  string // its path within the node, joined by dots
	text       string
}

// snippets returns all code in the workflows, that of inline sub-workflows and
// of nodes that will not run included.
func snippets(workflows map[string]*workflow.Workflow) []snippet {
	var all []snippet
	for _, file := range slices.Sorted(maps.Keys(workflows)) {
		collect := func(node string, root *jsontree.Value) {
			walk(root, nil, func(path []string, text string) {
				if isCode(path, text) {
					all = append(all, snippet{file, node, strings.TrimPrefix(strings.Join(path, "."), "parameters."), text})
				}
			})
		}
		for _, n := range workflows[file].AllNodes() {
			if !n.IsNote() {
				collect(n.Name(), n.JSON)
			}
		}
		collect("the workflow's settings", workflows[file].JSON.Get("settings"))
	}
	return all
}

// isCode errs towards yes. Some nodes evaluate {{ }} in a text that is not
// marked as an expression, and the Merge node's SQL can hold JavaScript.
func isCode(path []string, text string) bool {
	if workflow.IsExpression(text) || strings.Contains(text, "{{") {
		return true
	}
	return strings.TrimSpace(text) != "" && slices.ContainsFunc(path, func(name string) bool {
		name = strings.ToLower(name)
		return strings.HasSuffix(name, "code") || strings.HasSuffix(name, "script") || name == "query"
	})
}

func walk(v *jsontree.Value, path []string, visit func(path []string, text string)) {
	if v.Kind() == jsontree.String {
		visit(path, v.Text())
	}
	for i, item := range v.Items() {
		walk(item, append(path, strconv.Itoa(i)), visit)
	}
	for _, m := range v.Members() {
		walk(m.Value, append(path, m.Name), visit)
	}
}
