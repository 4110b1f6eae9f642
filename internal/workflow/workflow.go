// Package workflow reads, classifies and edits n8n workflows.
//
// A [Workflow] and its nodes are views of one JSON tree. Edit the tree through
// their JSON fields and every method sees the change; whatever is not edited is
// written back as it was, key order included.
package workflow

import (
	"encoding/json/jsontext"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"evidence/internal/hint"
	"evidence/internal/jsontree"
)

// Limits on a workflow file, beside those of package jsontree.
const (
	MaxBytes       = 16 << 20 // what n8n itself accepts by default
	MaxInlineBytes = 2 << 20  // all inline sub-workflows together
	MaxInlineDepth = 8        // sub-workflows written out inside one another
)

// ErrNotWorkflow marks valid JSON that does not set out to be a workflow.
var ErrNotWorkflow = errors.New("not an n8n workflow: it has no list of nodes")

const exportAgain = "export it again with Download in n8n's editor, or with n8n export:workflow"

// Workflow is one n8n workflow.
type Workflow struct {
	JSON *jsontree.Value
	// Pointer locates the workflow in its file: "" or, in an array, "/0". The
	// pointer of an inline sub-workflow is that of the string that holds it.
	Pointer string
	depth   int // of inline nesting
}

// Parse reads an export that holds one workflow, alone or in an array. The
// data is UTF-8 without a byte order mark, as text.Decode returns it.
func Parse(data []byte) (*Workflow, error) {
	all, err := ParseAll(data)
	if err != nil {
		return nil, err
	}
	if len(all) > 1 {
		return nil, hint.With(fmt.Errorf("the file holds %d workflows", len(all)), "export one with n8n export:workflow --id=ID")
	}
	return all[0], nil
}

// ParseAll reads an export that holds one workflow or an array of them.
func ParseAll(data []byte) ([]*Workflow, error) {
	if len(data) > MaxBytes {
		return nil, hint.With(fmt.Errorf("larger than %d MiB, the limit for a workflow file", MaxBytes>>20),
			"unpin its data, or export the workflows one to a file")
	}
	root, err := jsontree.Parse(data)
	if err != nil {
		return nil, hint.With(err, exportAgain)
	}
	all := []*Workflow{{JSON: root}}
	if items := root.Items(); len(items) > 0 {
		all = nil
		for i, item := range items {
			all = append(all, &Workflow{JSON: item, Pointer: "/" + strconv.Itoa(i)})
		}
	}
	for _, w := range all {
		if err := w.checkShape(); err != nil {
			return nil, hint.With(err, exportAgain)
		}
	}
	return all, nil
}

// Export returns the tree that [ParseAll] took the workflows from, so that an
// edit to it reaches them all.
func Export(all []*Workflow) *jsontree.Value {
	if all[0].Pointer == "" {
		return all[0].JSON
	}
	trees := make([]*jsontree.Value, len(all))
	for i, w := range all {
		trees[i] = w.JSON
	}
	return jsontree.List(trees)
}

// Find returns the workflows in any JSON document, well formed or not: an
// export, an array of them, or either inside a reply of n8n's API.
func Find(root *jsontree.Value) []*Workflow { return find(root, "", 2) }

func find(v *jsontree.Value, at jsontext.Pointer, levels int) []*Workflow {
	isNode := func(item *jsontree.Value) bool { return strings.Contains(item.Get("type").Text(), "n8n-nodes-") }
	if nodes := v.Get("nodes"); nodes.Kind() == jsontree.Array &&
		(v.Get("connections").Kind() == jsontree.Object || slices.ContainsFunc(nodes.Items(), isNode)) {
		return []*Workflow{{JSON: v, Pointer: string(at)}}
	}
	if levels == 0 {
		return nil
	}
	var all []*Workflow
	for i, item := range v.Items() {
		all = append(all, find(item, at.AppendToken(strconv.Itoa(i)), levels-1)...)
	}
	for _, m := range v.Members() {
		if len(m.Name) <= 64 { // it becomes part of every node's pointer
			all = append(all, find(m.Value, at.AppendToken(m.Name), levels-1)...)
		}
	}
	return all
}

// checkShape asks only for what the methods of this package rely on.
func (w *Workflow) checkShape() error {
	if w.JSON.Get("nodes").Kind() != jsontree.Array {
		return ErrNotWorkflow
	}
	for _, n := range w.Nodes() {
		for _, member := range []string{"name", "type"} {
			if n.JSON.Get(member).Kind() != jsontree.String {
				return fmt.Errorf("the node at %s has no %s", n.Pointer, member)
			}
		}
	}
	return nil
}

// Marshal returns the workflow as indented JSON, never in an array.
func (w *Workflow) Marshal() []byte { return w.JSON.Indented() }

// Clone returns a copy that can be edited without changing w.
func (w *Workflow) Clone() *Workflow {
	return &Workflow{JSON: w.JSON.Clone(), Pointer: w.Pointer, depth: w.depth}
}

// Name returns the workflow's name, which may be missing.
func (w *Workflow) Name() string { return w.JSON.Get("name").Text() }

// Active reports whether the export says that the workflow's triggers are on.
func (w *Workflow) Active() bool {
	switch w.JSON.Get("active").Text() {
	case "", "false", "0":
		return false
	}
	return true
}

// Nodes returns the workflow's own nodes in order, disabled ones included.
func (w *Workflow) Nodes() []*Node {
	items := w.JSON.Get("nodes").Items()
	nodes := make([]*Node, len(items))
	inlineBytes := 0
	for i, item := range items {
		nodes[i] = w.nodeAt(i, item)
		nodes[i].inlineBefore = inlineBytes
		inlineBytes += len(nodes[i].Parameter("workflowJson").Text())
	}
	return nodes
}

func (w *Workflow) nodeAt(i int, item *jsontree.Value) *Node {
	return &Node{JSON: item, Pointer: w.Pointer + "/nodes/" + strconv.Itoa(i), depth: w.depth}
}

// AllNodes is [Workflow.Nodes] with the nodes of each readable inline
// sub-workflow after the node that holds it. Those are copies: to edit them,
// see [Node.SetInline].
func (w *Workflow) AllNodes() []*Node {
	var nodes []*Node
	for _, n := range w.Nodes() {
		nodes = append(nodes, n)
		if inline, _ := n.Inline(); inline != nil {
			nodes = append(nodes, inline.AllNodes()...)
		}
	}
	return nodes
}

// Node returns the node of that name, or nil.
func (w *Workflow) Node(name string) *Node {
	for i, item := range w.JSON.Get("nodes").Items() {
		if item.Get("name").Text() == name {
			return w.nodeAt(i, item)
		}
	}
	return nil
}

// NodesByName is for looking up many nodes, as [Workflow.Node] does one.
func (w *Workflow) NodesByName() map[string]*Node {
	byName := map[string]*Node{}
	for _, n := range slices.Backward(w.Nodes()) {
		byName[n.Name()] = n
	}
	return byName
}

// Add appends a node of that type. The parameters are any Go value that
// marshals to a JSON object, or nil.
func (w *Workflow) Add(name, nodeType string, version float64, parameters any) *Node {
	nodes := w.JSON.Get("nodes")
	n := w.nodeAt(len(nodes.Items()), nodes.Append(struct{}{}))
	n.JSON.Set("name", name)
	n.JSON.Set("position", []int{0, 0})
	n.Replace(nodeType, version, parameters)
	return n
}
