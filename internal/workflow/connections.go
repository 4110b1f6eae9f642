package workflow

import (
	"slices"
	"strconv"

	"evidence/internal/jsontree"
)

// Main is the type of the connections that carry items. The other types begin
// with "ai_" and lead from a model, memory or tool to the node that uses it.
const Main = "main"

// Connection leads from an output of one node to an input of another.
type Connection struct {
	From, To      string
	Type          string
	Output, Input int
}

// Connections returns every connection, in the order written.
func (w *Workflow) Connections() []Connection {
	var all []Connection
	for _, from := range w.JSON.Get("connections").Members() {
		for _, kind := range from.Value.Members() {
			for output, slot := range kind.Value.Items() {
				for _, to := range slot.Items() {
					if name := to.Get("node"); name != nil {
						input, _ := strconv.Atoi(to.Get("index").Text())
						all = append(all, Connection{from.Name, name.Text(), kind.Name, output, input})
					}
				}
			}
		}
	}
	return all
}

// Children returns the names of the nodes that a node sends items straight to.
func (w *Workflow) Children(name string) []string {
	var names []string
	for _, c := range w.Connections() {
		if c.From == name && c.Type == Main && !slices.Contains(names, c.To) {
			names = append(names, c.To)
		}
	}
	return names
}

// Walk returns, once each and nearest first, the names that next leads to from
// those given, which are included.
func Walk(from []string, next func(name string) []string) []string {
	var names []string
	seen := map[string]bool{}
	for queue := slices.Clone(from); len(queue) > 0; queue = queue[1:] {
		if name := queue[0]; !seen[name] {
			seen[name] = true
			names, queue = append(names, name), append(queue, next(name)...)
		}
	}
	return names
}

// Connect adds a connection. An empty Type means [Main].
func (w *Workflow) Connect(c Connection) {
	if c.Type == "" {
		c.Type = Main
	}
	from, output := w.JSON.Ensure("connections", c.From), strconv.Itoa(c.Output)
	if from.Get(c.Type).Kind() != jsontree.Array {
		from.Set(c.Type, []any{})
	}
	slots := from.Get(c.Type)
	for len(slots.Items()) <= c.Output {
		slots.Append([]any{})
	}
	if slots.Get(output).Kind() != jsontree.Array {
		slots.Set(output, []any{})
	}
	slots.Get(output).Append(struct {
		Node  string `json:"node"`
		Type  string `json:"type"`
		Index int    `json:"index"`
	}{c.To, c.Type, c.Input})
}
