package workflow

import (
	"encoding/json/jsontext"
	"fmt"
	"strconv"

	"evidence/internal/jsontree"
)

// maxFlaws bounds the work for a workflow that is wrong throughout.
const maxFlaws = 20

// Flaw is a reason for n8n to refuse a workflow on import.
type Flaw struct {
	Pointer string
	Message string
}

// Flaws applies the rules of safeParseWorkflowStructure in n8n-workflow, which
// n8n's command line and API hold every import to. It returns the first few.
func (w *Workflow) Flaws() []Flaw {
	var flaws []Flaw
	add := func(pointer, format string, args ...any) {
		if len(flaws) < maxFlaws {
			flaws = append(flaws, Flaw{pointer, fmt.Sprintf(format, args...)})
		}
	}
	names, ids := map[string]bool{}, map[string]bool{}
	for _, n := range w.Nodes() {
		if member := n.malformedMember(); member != "" {
			add(n.Pointer+"/"+member, "node %q has no valid %s", n.Name(), member)
		}
		if names[n.Name()] {
			add(n.Pointer+"/name", "two nodes are called %q", n.Name())
		}
		id := n.JSON.Get("id").Text()
		if ids[id] && id != "" {
			add(n.Pointer+"/id", "node %q has the id of another", n.Name())
		}
		names[n.Name()], ids[id] = true, true
	}

	connections := w.JSON.Get("connections")
	if connections.Kind() != jsontree.Object {
		add(w.Pointer+"/connections", "there is no object of connections")
	}
	from := func(name string) string {
		return string(jsontext.Pointer(w.Pointer + "/connections").AppendToken(name))
	}
	for _, m := range connections.Members() {
		if !names[m.Name] {
			add(from(m.Name), "a connection leads from %q, which is not a node", m.Name)
		}
	}
	for _, c := range w.Connections() {
		if !names[c.To] && len(flaws) < maxFlaws {
			add(from(c.From), "a connection leads to %q, which is not a node", c.To)
		}
	}
	return flaws
}

// malformedMember names the first member that n8n would not accept, or "".
func (n *Node) malformedMember() string {
	for _, member := range [...]string{"name", "type"} {
		if v := n.JSON.Get(member); v.Kind() != jsontree.String || v.Empty() {
			return member
		}
	}
	for i, want := range [...]jsontree.Kind{jsontree.Number, jsontree.Number, jsontree.Absent} {
		if n.JSON.Get("position", strconv.Itoa(i)).Kind() != want {
			return "position"
		}
	}
	for _, optional := range [...]struct {
		member string
		kind   jsontree.Kind
	}{{"parameters", jsontree.Object}, {"id", jsontree.String}, {"typeVersion", jsontree.Number}, {"disabled", jsontree.Bool}} {
		if v := n.JSON.Get(optional.member); v != nil && v.Kind() != optional.kind {
			return optional.member
		}
	}
	return ""
}
