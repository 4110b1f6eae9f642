package n8n

import (
	"cmp"
	"fmt"

	"evidence/internal/workflow"
)

// ids maps the IDs that the caller gave to those that n8n uses.
type ids struct {
	credentials  map[string]string
	subWorkflows map[string]string
}

func newIDs() ids { return ids{map[string]string{}, map[string]string{}} }

// bind points the workflow at what the driver loaded, and refuses any other
// reference: on an instance that is not ours, it could name something real.
func (known ids) bind(w *workflow.Workflow) error {
	for _, node := range w.Nodes() {
		if node.Disabled() {
			node.JSON.Delete("credentials")
			continue
		}
		for _, credential := range node.Credentials() {
			id, ok := known.credentials[credential.ID]
			if !ok {
				return fmt.Errorf("node %q refers to a %s credential that was not supplied", node.Name(), credential.Type)
			}
			node.JSON.Ensure("credentials", credential.Type).Set("id", id)
		}
		if err := known.bindCall(node); err != nil {
			return err
		}
	}
	return nil
}

func (known ids) bindCall(node *workflow.Node) error {
	switch source, reference := node.Source(); {
	case source == workflow.FromInline:
		inline, err := node.Inline()
		if err != nil || inline == nil {
			return err
		}
		if err := known.bind(inline); err != nil {
			return err
		}
		node.SetInline(inline)
	case source == workflow.FromID && !node.CallsItself():
		id, ok := known.subWorkflows[reference]
		if !ok {
			return fmt.Errorf("node %q calls the sub-workflow %q, which was not supplied", node.Name(), reference)
		}
		// As an expression, n8n does not ask that it be published first, which a cycle could not be.
		cmp.Or(node.Parameter("workflowId", "value"), node.Parameter("workflowId")).SetText("=" + id)
	}
	return nil
}
