package scaffold

import (
	"cmp"
	"slices"
	"strings"

	"evidence/internal/jsontree"
	"evidence/internal/secrets"
)

// maxFields keeps a sample short enough to edit.
const maxFields = 100

// sample adds to item the fields that the workflow reads of a node's output.
func (g *graph) sample(node string, item *jsontree.Value) *jsontree.Value {
	fields := slices.DeleteFunc(g.fieldsOf(node, map[string]bool{}), func(f field) bool {
		return len(f.path) == 0 || f.path[0] == intoList || f.path[0] == "error" // n8n takes an item with an error for a failure
	})
	fields = fields[:min(len(fields), maxFields)]
	for _, f := range fields {
		item = withField(item, "", field{path: f.path})
	}
	for _, f := range slices.Backward(fields) { // so that the nearest reader has the last word
		item = withField(item, "", f)
	}
	return item
}

// withField returns v, which stands under name and may be nil, with the field in it.
func withField(v *jsontree.Value, name string, f field) *jsontree.Value {
	if len(f.path) == 0 {
		if v.Kind() == jsontree.Object || v.Kind() == jsontree.Array {
			return v
		}
		return cmp.Or(f.value, v, jsontree.Of(plausible(name)))
	}
	next, rest := f.path[0], field{f.path[1:], f.value}
	switch {
	case next == intoList && v.Kind() != jsontree.Object:
		return jsontree.Of([]*jsontree.Value{withField(v.Get("0"), name, rest)})
	case next == intoList || v.Kind() == jsontree.Array:
		return v // read in two ways, of which the first stands
	case v.Kind() != jsontree.Object:
		v = object()
	}
	v.Set(next, withField(v.Get(next), next, rest))
	return v
}

func object() *jsontree.Value { return jsontree.Of(struct{}{}) }

// plausible returns a made-up value that suits a field's name.
func plausible(name string) any {
	lower := strings.ToLower(name)
	has := func(words ...string) bool {
		return slices.ContainsFunc(words, func(word string) bool { return strings.Contains(lower, word) })
	}
	switch {
	case secrets.IsSecretName(name):
		return "YOUR_" + strings.ToUpper(slug(name, '_', "secret"))
	case has("url", "link", "endpoint", "website"):
		return "https://example.invalid"
	case lower == "id" || has("_id") || strings.HasSuffix(name, "Id") || strings.HasSuffix(name, "ID"):
		return "1001"
	case has("mail", "recipient") || lower == "to" || lower == "from":
		return "ada@example.invalid"
	case has("host", "domain"):
		return "example.invalid"
	case has("amount", "price", "total", "quantity", "score", "limit") || strings.HasSuffix(lower, "count") && !has("account"):
		return 2
	case has("timestamp", "_at") || strings.HasPrefix(lower, "date") || strings.HasSuffix(name, "Date") || strings.HasSuffix(name, "At"):
		return "2025-01-15T09:00:00.000Z"
	}
	return "example"
}
