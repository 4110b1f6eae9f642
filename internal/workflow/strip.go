package workflow

import (
	"strings"

	"evidence/internal/jsontree"
)

// Reason says why [Workflow.Strip] changed something.
type Reason int

// The reasons for a change.
const (
	Tidied              Reason = iota // it gave nothing away, being empty or merely misspelt
	WasActive                         // the workflow was switched on
	CredentialReference               // it named a stored credential
	PrivateMetadata                   // it described the author's instance, people or data
)

// Change is one thing that [Workflow.Strip] removed or reset. It holds no
// private value.
type Change struct {
	Pointer string
	Reason  Reason
	What    string // a noun phrase, such as "pinned data"
}

// String describes the change as done.
func (c Change) String() string {
	if strings.HasSuffix(c.Pointer, "/active") {
		return c.Pointer + ": set to false"
	}
	return c.Pointer + ": removed " + c.What
}

// privateMembers are the members of an export that belong to the instance it
// came from.
var privateMembers = [...]struct{ path, what string }{
	{"meta/instanceId", "the id of the n8n instance"},
	{"meta/instanceBaseUrl", "the address of the n8n instance"},
	{"pinData", "pinned data"},
	{"staticData", "data kept from earlier executions"},
	{"shared", "the owner's details"},
	{"ownedBy", "the owner's details"},
	{"homeProject", "the owner's details"},
	{"owner", "the owner's details"},
	{"sharedWith", "the list of who has access"},
	{"sharedWithProjects", "the list of who has access"},
	{"scopes", "the exporter's permissions"},
	{"parentFolder", "the folder it was kept in"},
	{"parentFolderId", "the folder it was kept in"},
	{"usedCredentials", "the list of credentials in use"},
	{"activeVersion", "a copy of the published version"},
	{"activeVersionId", "the id of the published version"},
	{"workflowPublishHistory", "the history of who published it"},
}

// Strip makes the workflow inactive and removes its credential references and
// private metadata, in inline sub-workflows too. It returns what it changed,
// which is nothing the second time. It does not look for secrets.
func (w *Workflow) Strip() []Change {
	var changes []Change
	remove := func(parent *jsontree.Value, name string, c Change) {
		if removed := parent.Delete(name); removed != nil {
			if removed.Empty() {
				c.Reason = Tidied
			}
			changes = append(changes, c)
		}
	}

	if active := w.JSON.Get("active"); active != nil && (active.Kind() != jsontree.Bool || active.True()) {
		c := Change{w.Pointer + "/active", Tidied, "the active flag"}
		if w.Active() {
			c.Reason = WasActive
		}
		changes = append(changes, c)
		w.JSON.Set("active", false)
	}
	for _, private := range privateMembers {
		path := strings.Split(private.path, "/")
		last := len(path) - 1
		remove(w.JSON.Get(path[:last]...), path[last], Change{w.Pointer + "/" + private.path, PrivateMetadata, private.what})
	}
	for _, n := range w.Nodes() {
		remove(n.JSON, "credentials", Change{n.Pointer + "/credentials", CredentialReference, describeReferences(n)})
		remove(n.JSON, "webhookId", Change{n.Pointer + "/webhookId", PrivateMetadata, "the id of a webhook"})
		if inline, _ := n.Inline(); inline != nil {
			if inner := inline.Strip(); len(inner) > 0 {
				n.SetInline(inline)
				changes = append(changes, inner...)
			}
		}
	}
	return changes
}

func describeReferences(n *Node) string {
	var types []string
	for _, reference := range n.Credentials() {
		types = append(types, reference.Type)
	}
	if len(types) == 0 {
		return "a credential reference"
	}
	return "a credential reference (" + strings.Join(types, ", ") + ")"
}
