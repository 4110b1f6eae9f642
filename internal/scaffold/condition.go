package scaffold

import (
	"fmt"
	"slices"
	"strings"

	"evidence/internal/jsontree"
	"evidence/internal/workflow"
)

// conditionsOf returns the conditions of an IF, Filter or Switch node.
func conditionsOf(n *workflow.Node) []*jsontree.Value {
	all := n.Parameter("conditions", "conditions").Items()
	for _, rule := range n.Parameter("rules", "values").Items() {
		all = append(all, rule.Get("conditions", "conditions").Items()...)
	}
	return all
}

// prefersTrue reports whether the control should meet a node's conditions. Of an
// IF it takes the branch with more to rehearse, unless that leads back to it.
func (g *graph) prefersTrue(n *workflow.Node) bool {
	size := func(output int) int {
		nodes := workflow.Walk(g.branches[branch{n.Name(), output}], func(name string) []string { return g.children[name] })
		if slices.Contains(nodes, n.Name()) {
			return -1
		}
		return len(nodes)
	}
	return n.Type() != workflow.Base+"if" || size(0) >= size(1)
}

// opposites maps each operation to the one that it is the negation of.
var opposites = map[string]string{
	"false": "true", "lt": "gte", "lte": "gt", "notEquals": "equals", "notEmpty": "empty",
	"notContains": "contains", "notStartsWith": "startsWith", "notEndsWith": "endsWith",
}

// meeting returns a value for the field called name with which a condition is met,
// or is not. Where it knows none, the value has at least the right type.
func meeting(condition *jsontree.Value, name string, met bool) *jsontree.Value {
	kind, operation := condition.Get("operator", "type").Text(), condition.Get("operator", "operation").Text()
	if opposite, ok := opposites[operation]; ok {
		operation, met = opposite, !met
	}
	right := condition.Get("rightValue")
	number, isNumber := right.Float()
	text, isLiteral := strings.TrimPrefix(right.Text(), "="), !workflow.IsExpression(right.Text())

	switch kind + " " + operation {
	case "boolean true":
		return jsontree.Of(met)
	case "boolean equals":
		return jsontree.Of(right.True() == met)
	case "number equals", "number gte", "number gt":
		if operation == "gt" {
			number++
		}
		if !met {
			number--
		}
		if isNumber {
			return jsontree.Of(number)
		}
	case "string empty":
		if met {
			return jsontree.Of("")
		}
	case "string contains":
		if met && isLiteral && !strings.Contains(fmt.Sprint(plausible(name)), text) {
			return jsontree.Of(text)
		}
	case "string equals", "string startsWith", "string endsWith":
		if met && isLiteral {
			return jsontree.Of(text)
		}
	}
	return ofType(kind, name)
}

// ofType returns a value of one of n8n's or JSON Schema's types for the field
// called name, or nil if the usual made-up one is of that type.
func ofType(kind, name string) *jsontree.Value {
	switch kind {
	case "number", "integer":
		return jsontree.Of(2)
	case "boolean":
		return jsontree.Of(true)
	case "date", "dateTime":
		return jsontree.Of(plausible("date"))
	case "array":
		return jsontree.Of([]any{plausible(name)})
	case "object":
		return jsontree.Of(map[string]any{"name": plausible("name")})
	}
	if _, isText := plausible(name).(string); kind == "string" && !isText {
		return jsontree.Of(fmt.Sprint(plausible(name)))
	}
	return nil
}
