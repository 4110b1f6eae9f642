package workflow

import (
	"cmp"
	"slices"
	"strings"

	"evidence/internal/jsontree"
)

// Node is one node of a workflow.
type Node struct {
	JSON *jsontree.Value
	// Pointer locates the node in its file. For a node of an inline
	// sub-workflow it carries on into the string that holds it.
	Pointer string

	depth        int // of inline nesting
	inlineBefore int // bytes of inline sub-workflows in the nodes before it
}

// Name returns the name by which connections and expressions know the node.
func (n *Node) Name() string { return n.JSON.Get("name").Text() }

// Type returns the full type, such as "n8n-nodes-base.httpRequest".
func (n *Node) Type() string { return n.JSON.Get("type").Text() }

// ShortType returns a type without its package, if that is one of n8n's own.
func ShortType(nodeType string) string {
	return strings.TrimPrefix(strings.TrimPrefix(nodeType, Base), LangChain)
}

// IsNote reports whether the node is a sticky note, which does nothing.
func (n *Node) IsNote() bool { return n.Type() == Base+"stickyNote" }

// Version returns the version of the node's type, which may be fractional.
func (n *Node) Version() float64 {
	version, _ := n.JSON.Get("typeVersion").Float()
	return cmp.Or(version, 1)
}

// Disabled reports whether n8n passes the node's input on without running it.
func (n *Node) Disabled() bool { return n.JSON.Get("disabled").True() }

// Parameters returns the node's parameters for editing, adding an empty
// object if it has none.
func (n *Node) Parameters() *jsontree.Value { return n.JSON.Ensure("parameters") }

// Parameter returns the parameter at a path, or nil where the export leaves it
// out, as it does for every default.
func (n *Node) Parameter(path ...string) *jsontree.Value {
	return n.JSON.Get("parameters").Get(path...)
}

// IsExpression reports whether n8n works a parameter's text out at run time.
func IsExpression(parameter string) bool {
	return strings.HasPrefix(parameter, "=") && strings.Contains(parameter, "{{")
}

// OnError is what an execution does when a node fails.
type OnError string

// The values of a node's onError setting.
const (
	StopWorkflow          OnError = "stopWorkflow"
	ContinueRegularOutput OnError = "continueRegularOutput"
	ContinueErrorOutput   OnError = "continueErrorOutput"
)

// OnError returns the effective setting, taking the older continueOnFail
// into account.
func (n *Node) OnError() OnError {
	switch set := OnError(n.JSON.Get("onError").Text()); {
	case set == ContinueErrorOutput:
		return set
	case set == ContinueRegularOutput, n.JSON.Get("continueOnFail").True():
		return ContinueRegularOutput
	}
	return StopWorkflow
}

// Credential is a node's reference to a stored credential.
type Credential struct{ Type, ID, Name string }

// Credentials returns the node's references. Old exports give only a name.
func (n *Node) Credentials() []Credential {
	var references []Credential
	for _, m := range n.JSON.Get("credentials").Members() {
		references = append(references, Credential{m.Name, m.Value.Get("id").Text(), cmp.Or(m.Value.Get("name").Text(), m.Value.Text())})
	}
	return references
}

// CredentialTypes returns the types that the node's references or parameters
// name, sorted. Once stripped, an app's node no longer says which it needs.
func (n *Node) CredentialTypes() []string {
	var types []string
	for _, reference := range n.Credentials() {
		types = append(types, reference.Type)
	}
	switch n.Parameter("authentication").Text() {
	case "predefinedCredentialType":
		types = append(types, n.Parameter("nodeCredentialType").Text())
	case "genericCredentialType":
		types = append(types, n.Parameter("genericAuthType").Text())
	}
	slices.Sort(types)
	return slices.DeleteFunc(slices.Compact(types), func(t string) bool { return t == "" })
}

// Replace makes the node one of another type. It keeps its id, name, position
// and connections, and loses every other setting. The parameters are as for
// [Workflow.Add].
func (n *Node) Replace(nodeType string, version float64, parameters any) {
	for _, m := range slices.Clone(n.JSON.Members()) {
		if m.Name != "id" && m.Name != "name" && m.Name != "position" {
			n.JSON.Delete(m.Name)
		}
	}
	n.JSON.Set("type", nodeType)
	n.JSON.Set("typeVersion", version)
	n.JSON.Set("parameters", parameters)
	n.JSON.Ensure("parameters")
}
