package scaffold

import (
	"cmp"
	"strings"

	"evidence/internal/jsontree"
	"evidence/internal/workflow"
)

// plainAnswer is what a model says, unless a node wants JSON of it.
const plainAnswer = "A scripted answer."

// modelAnswer returns a text that suits every node that parses a model's answer.
// They share one script, and each ignores the members that are for the others.
func (g *graph) modelAnswer() string {
	answer := object()
	for _, n := range g.Nodes() {
		switch strings.TrimPrefix(n.Type(), workflow.LangChain) {
		case "outputParserStructured":
			answer.Set("output", cmp.Or(exampleOf(n), object()))
		case "informationExtractor":
			for _, attribute := range n.Parameter("attributes", "attributes").Items() {
				name := attribute.Get("name").Text()
				answer.Set(name, valueFor(attribute, name))
			}
			for _, m := range exampleOf(n).Members() {
				answer.Set(m.Name, m.Value)
			}
		case "textClassifier":
			for i, category := range n.Parameter("categories", "categories").Items() {
				answer.Set(category.Get("category").Text(), i == 0)
			}
			answer.Set("fallback", false)
		case "sentimentAnalysis":
			first, _, _ := strings.Cut(cmp.Or(n.Parameter("options", "categories").Text(), "Positive"), ",")
			answer.Set("sentiment", strings.TrimSpace(first))
			answer.Set("strength", 1)
			answer.Set("confidence", 1)
		}
	}
	if answer.Empty() {
		return plainAnswer
	}
	return marshal(answer)
}

func marshal(v *jsontree.Value) string {
	text, _ := v.MarshalJSON() // a tree always has a JSON form
	return string(text)
}

// exampleOf returns a value of the form that a node asks of a model, or nil.
func exampleOf(n *workflow.Node) *jsontree.Value {
	parse := func(parameter string) *jsontree.Value {
		value, _ := jsontree.Parse([]byte(strings.TrimPrefix(n.Parameter(parameter).Text(), "="))) // the run will show what is wrong with it
		return value
	}
	if described := cmp.Or(parse("inputSchema"), parse("jsonSchema")); described != nil {
		return valueFor(described, "")
	}
	return parse("jsonSchemaExample")
}

// valueFor returns a value that a JSON Schema describes, for the field called name.
func valueFor(described *jsontree.Value, name string) *jsontree.Value {
	switch kind := cmp.Or(described.Get("type", "0"), described.Get("type")).Text(); {
	case described.Get("enum", "0") != nil:
		return described.Get("enum", "0")
	case kind == "array":
		return jsontree.Of([]*jsontree.Value{valueFor(described.Get("items"), name)})
	case kind == "object":
		value := object()
		for _, m := range described.Get("properties").Members() {
			value.Set(m.Name, valueFor(m.Value, m.Name))
		}
		return value
	default:
		return cmp.Or(ofType(cmp.Or(kind, "string"), name), jsontree.Of(plausible(name)))
	}
}
