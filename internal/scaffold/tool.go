package scaffold

import (
	"cmp"
	"fmt"
	"slices"

	"evidence/internal/jsontree"
	"evidence/internal/workflow"
)

// toolCalls has, for a model's pattern, the reply that asks for a tool. Its
// operands are the tool's name, the arguments, and the same as a JSON string.
var toolCalls = map[string]string{
	chatCompletions.pattern: `{"id": "1", "object": "chat.completion", "choices": [{"index": 0, "finish_reason": "tool_calls",
		"message": {"role": "assistant", "tool_calls": [{"id": "1", "type": "function", "function": {"name": %[1]q, "arguments": %[3]s}}]}}]}`,
	responses.pattern: `{"id": "1", "object": "response", "status": "completed",
		"output": [{"type": "function_call", "id": "1", "call_id": "1", "name": %[1]q, "arguments": %[3]s}]}`,
	messages.pattern: `{"id": "1", "type": "message", "role": "assistant", "stop_reason": "tool_use", "usage": {"input_tokens": 1, "output_tokens": 1},
		"content": [{"type": "tool_use", "id": "1", "name": %[1]q, "input": %[2]s}]}`,
}

var (
	notInToolName = lazyPattern(`[^\w-]+`)
	// The groups are the name of an argument and, if it is stated, its type.
	fromAIPattern = lazyPattern("\\$fromAI\\(\\s*[\"'`]([\\w-]+)[\"'`](?:(?:[^)$]*)[\"'`](number|boolean)[\"'`])?")
)

// askerOf returns the model that can ask for a call which only tools make, and
// the reply with which it does. It returns nil if there is none.
func (d *Draft) askerOf(call *Call, g *graph) (model *Call, reply *jsontree.Value) {
	if slices.ContainsFunc(call.Nodes, func(name string) bool { return !g.tools[name] }) {
		return nil, nil
	}
	tool := g.Node(call.Nodes[0])
	siblings := g.parts[g.users[tool.Name()][0]]
	for _, model := range d.Calls {
		form := toolCalls[model.Pattern]
		if form != "" && model != call && slices.ContainsFunc(model.Nodes, func(name string) bool { return slices.Contains(siblings, name) }) {
			arguments := marshal(argumentsOf(tool))
			body, _ := jsontree.Parse(fmt.Appendf(nil, form, notInToolName().ReplaceAllString(tool.Name(), "_"), arguments, marshal(jsontree.Of(arguments))))
			return model, jsontree.Of(map[string]*jsontree.Value{"body": body})
		}
	}
	return nil, nil
}

// argumentsOf makes up what a tool leaves to the model.
func argumentsOf(tool *workflow.Node) *jsontree.Value {
	arguments := object()
	tool.Parameter().Strings(func(s *jsontree.Value) {
		for _, match := range fromAIPattern().FindAllStringSubmatch(s.Text(), -1) {
			arguments.Set(match[1], cmp.Or(ofType(cmp.Or(match[2], "string"), match[1]), jsontree.Of(plausible(match[1]))))
		}
	})
	return arguments
}
