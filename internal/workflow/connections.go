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

// Parents returns the names of the nodes that send items straight to a node.
func (w *Workflow) Parents(name string) []string {
	return w.neighbours(func(c Connection) (string, bool) { return c.From, c.To == name })
}

// Children returns the names of the nodes that a node sends items straight to.
func (w *Workflow) Children(name string) []string {
	return w.neighbours(func(c Connection) (string, bool) { return c.To, c.From == name })
}

func (w *Workflow) neighbours(pick func(Connection) (string, bool)) []string {
	var names []string
	for _, c := range w.Connections() {
		if name, ok := pick(c); ok && c.Type == Main && !slices.Contains(names, name) {
			names = append(names, name)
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

// Remove takes a node out, with every connection from or to it.
func (w *Workflow) Remove(name string) {
	removeWhere(w.JSON.Get("nodes"), "name", name)
	w.JSON.Get("connections").Delete(name)
	for _, from := range w.JSON.Get("connections").Members() {
		for _, kind := range from.Value.Members() {
			for _, slot := range kind.Value.Items() {
				removeWhere(slot, "node", name)
			}
		}
	}
}

func removeWhere(array *jsontree.Value, member, text string) {
	for i, item := range slices.Backward(array.Items()) {
		if item.Get(member).Text() == text {
			array.Delete(strconv.Itoa(i))
		}
	}
}
