package scaffold

import (
	"cmp"
	"regexp"
	"slices"
	"strings"
	"sync"

	"evidence/internal/jsontree"
	"evidence/internal/secrets"
	"evidence/internal/workflow"
)

// field is a path into an item. The step "[]" enters a list.
type field []string

const (
	intoList = "[]"

	// Limits that keep a sample short enough to edit.
	maxFieldDepth = 8
	maxFields     = 100

	quotedName = `["']([^"'\n]+)["']`
	step       = `\??\.([A-Za-z_]\w*)(\(?)|(?:\?\.)?\[(?:` + quotedName + `|\d+)\]`
	oneItem    = `(?:\.item|\.first\(\)|\.last\(\)|\.all\(\)\[\d+\])`
)

var (
	// The groups are the name of a node in either form, and the steps.
	referencePattern = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`(?:\$json|\$input` + oneItem + `\.json|\$\(` + quotedName + `\)` + oneItem + `\.json|\$node\[` +
			quotedName + `\]\.json)((?:` + step + `)+)`)
	})
	stepPattern = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(step) })
)

// indexFields notes the fields that a node's expressions and code read.
func (g *graph) indexFields(n *workflow.Node) {
	n.Parameter().Strings(func(s *jsontree.Value) {
		for _, match := range referencePattern().FindAllStringSubmatch(s.Text(), -1) {
			if source := cmp.Or(match[1], match[2]); source != "" {
				g.readOf[source] = append(g.readOf[source], parseField(match[3]))
			} else {
				g.readsInput[n.Name()] = append(g.readsInput[n.Name()], parseField(match[3]))
			}
		}
	})
	if list := n.Parameter("fieldToSplitOut").Text(); list != "" && !workflow.IsExpression(list) {
		g.readsInput[n.Name()] = append(g.readsInput[n.Name()], append(parseField("."+strings.TrimPrefix(list, "=")), intoList))
	}
}

// parseField reads steps such as .order.lines[0]["unit price"], up to any method call.
func parseField(steps string) field {
	var f field
	for _, match := range stepPattern().FindAllStringSubmatch(steps, maxFieldDepth) {
		name, isCall := match[1], match[2] != ""
		switch {
		case isCall && slices.Contains([]string{"map", "filter", "find", "forEach", "join", "some", "every", "first", "last"}, name):
			return append(f, intoList)
		case isCall || name == "length":
			return f
		}
		f = append(f, cmp.Or(name, match[3], intoList))
	}
	return f
}

// sample adds to item the fields that the workflow reads of a node's output.
func (g *graph) sample(node string, item *jsontree.Value) *jsontree.Value {
	fields := slices.Clone(g.readOf[node])
	readers := workflow.Walk(g.children[node], func(name string) []string {
		if passesItemsOn(g.Node(name)) {
			return slices.Concat(g.children[name], g.parts[name])
		}
		return nil
	})
	for _, reader := range workflow.Walk(readers, func(name string) []string { return g.parts[name] }) {
		fields = append(fields, g.readsInput[reader]...)
		if passesItemsOn(g.Node(reader)) {
			fields = append(fields, g.readOf[reader]...)
		}
	}
	for _, f := range fields[:min(len(fields), maxFields)] {
		if len(f) > 0 && f[0] != intoList && f[0] != "error" { // n8n takes an item with an error for a failure
			item = withField(item, "", f)
		}
	}
	return item
}

func passesItemsOn(n *workflow.Node) bool {
	return n.Disabled() || slices.Contains(
		[]string{"if", "switch", "filter", "noOp", "wait", "merge", "limit", "sort", "splitInBatches", "removeDuplicates", "respondToWebhook"},
		strings.TrimPrefix(n.Type(), workflow.Base))
}

// withField returns v, which stands under name and may be nil, with a value at f.
func withField(v *jsontree.Value, name string, f field) *jsontree.Value {
	switch {
	case len(f) == 0 && v != nil:
		return v
	case len(f) == 0:
		return jsontree.Of(plausible(name))
	case f[0] == intoList && v.Kind() != jsontree.Object:
		return jsontree.Of([]*jsontree.Value{withField(v.Get("0"), name, f[1:])})
	case f[0] == intoList || v.Kind() == jsontree.Array:
		return v // read in two ways, of which the first stands
	case v.Kind() != jsontree.Object:
		v = object()
	}
	v.Set(f[0], withField(v.Get(f[0]), f[0], f[1:]))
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
