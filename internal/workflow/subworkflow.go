package workflow

import (
	"cmp"
	"fmt"
	"strings"

	"evidence/internal/jsontree"
)

// Source is where a [SubWorkflow] node finds the workflow it runs.
type Source string

// The sources, by n8n's names for them.
const (
	FromID     Source = "database"
	FromInline Source = "parameter"
	FromFile   Source = "localFile"
	FromURL    Source = "url"
)

// Source returns where the node finds its sub-workflow, and the id, path or
// URL as written. Any of them may be an expression. The source is "" for a
// node of another kind.
func (n *Node) Source() (source Source, reference string) {
	if n.Kind() != SubWorkflow {
		return "", ""
	}
	switch source = cmp.Or(Source(n.Parameter("source").Text()), FromID); source {
	case FromID:
		// Newer versions wrap the id in a resource locator.
		reference = cmp.Or(n.Parameter("workflowId", "value").Text(), n.Parameter("workflowId").Text())
	case FromFile:
		reference = n.Parameter("workflowPath").Text()
	case FromURL:
		reference = n.Parameter("workflowUrl").Text()
	}
	return source, reference
}

// CallsItself reports whether the node runs the workflow that it is in.
func (n *Node) CallsItself() bool {
	source, reference := n.Source()
	return source == FromID && strings.Join(strings.Fields(reference), "") == "={{$workflow.id}}"
}

// Inline returns a copy of the workflow written out in the node's parameters,
// or nil if there is none. It does so whatever the source, since the text is
// published either way. Text that an expression assembles is an error unless
// it is a workflow as it stands.
func (n *Node) Inline() (*Workflow, error) {
	holder := n.Parameter("workflowJson")
	if n.Kind() != SubWorkflow || holder.Kind() != jsontree.Object && strings.TrimSpace(holder.Text()) == "" {
		return nil, nil
	}
	if n.depth >= MaxInlineDepth {
		return nil, fmt.Errorf("sub-workflows are nested more than %d deep", MaxInlineDepth)
	}
	if n.inlineBefore+len(holder.Text()) > MaxInlineBytes {
		return nil, fmt.Errorf("the inline sub-workflows are together larger than %d MiB", MaxInlineBytes>>20)
	}
	inline := &Workflow{JSON: holder.Clone(), Pointer: n.Pointer + "/parameters/workflowJson", depth: n.depth + 1}
	if holder.Kind() != jsontree.Object {
		var err error
		if inline.JSON, err = jsontree.Parse([]byte(strings.TrimPrefix(holder.Text(), "="))); err != nil {
			return nil, err
		}
	}
	if err := inline.checkShape(); err != nil {
		return nil, err
	}
	return inline, nil
}

// SetInline writes an edited result of [Node.Inline] back, in the form that
// the parameter had.
func (n *Node) SetInline(inline *Workflow) {
	holder := n.Parameter("workflowJson")
	if holder.Kind() == jsontree.Object {
		n.Parameters().Set("workflowJson", inline.JSON)
		return
	}
	// Indented, because n8n takes "}}" for the end of an expression.
	written := strings.TrimSuffix(string(inline.Marshal()), "\n")
	if strings.HasPrefix(holder.Text(), "=") {
		written = "=" + written
	}
	n.Parameters().Set("workflowJson", written)
}
