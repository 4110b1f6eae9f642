package scaffold

import (
	"cmp"
	"fmt"

	"evidence/internal/jsontree"
	"evidence/internal/n8n"
	"evidence/internal/workflow"
)

// input returns an item such as a trigger emits, with every field that the
// workflow reads of it.
func (g *graph) input(trigger *workflow.Node) *jsontree.Value {
	item := object()
	switch trigger.Trigger() {
	case workflow.Webhook:
		return g.webhookRequest(trigger)
	case workflow.Chat:
		item.Set("sessionId", "1001")
		item.Set("chatInput", "Hello")
	case workflow.Schedule:
		item.Set("timestamp", plausible("timestamp"))
	case workflow.Form:
		for _, f := range trigger.Parameter("formFields", "values").Items() {
			name := cmp.Or(f.Get("fieldName").Text(), f.Get("fieldLabel").Text())
			item.Set(name, formValue(name, f))
		}
	}
	if trigger.Type() == workflow.LangChain+"manualChatTrigger" {
		item.Set("chatInput", "Hello")
	}
	return g.sample(trigger.Name(), item)
}

// webhookRequest keeps only what a caller can send.
func (g *graph) webhookRequest(webhook *workflow.Node) *jsontree.Value {
	read, request := g.sample(webhook.Name(), object()), object()
	for _, part := range []string{"body", "query", "headers", "params"} {
		if read.Get(part).Kind() == jsontree.Object || part == "body" && read.Get(part).Kind() == jsontree.Array {
			request.Set(part, read.Get(part))
		}
	}
	if request.Empty() {
		request.Ensure("body")
	}
	return request
}

func formValue(name string, f *jsontree.Value) any {
	if option := f.Get("fieldOptions", "values", "0", "option"); option != nil {
		return option.Text()
	}
	switch kind := f.Get("fieldType").Text(); kind {
	case "number":
		return 2
	case "email", "date":
		return plausible(kind)
	}
	return plausible(name)
}

var envPattern = lazyPattern(`\$env(?:\.|\[["'])([A-Za-z_]\w*)`)

func (d *Draft) findEnv(w *workflow.Workflow) {
	d.Env = object()
	seen := map[string]bool{}
	for _, n := range w.Nodes() {
		if d.startFor(n.Name()) == nil {
			continue
		}
		n.Parameter().Strings(func(s *jsontree.Value) {
			for _, match := range envPattern().FindAllStringSubmatch(s.Text(), -1) {
				switch name := match[1]; {
				case seen[name]:
				case n8n.CheckEnv(map[string]string{name: ""}) != nil:
					d.Warnings = append(d.Warnings, fmt.Sprintf("node %q reads $env.%s, which a protocol cannot set", n.Name(), name))
				default:
					d.Env.Set(name, plausible(name))
				}
				seen[match[1]] = true
			}
		})
	}
}
