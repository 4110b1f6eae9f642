package scaffold

import (
	"cmp"
	"regexp"
	"slices"
	"strings"
	"sync"

	"evidence/internal/jsontree"
	"evidence/internal/workflow"
)

// field is a place in an item that the workflow reads.
type field struct {
	path  []string        // the step "[]" enters a list
	value *jsontree.Value // nil if any will do
}

const (
	intoList = "[]"

	// maxFieldDepth keeps a sample short enough to edit.
	maxFieldDepth = 8

	quotedName = `["']([^"'\n]+)["']`
	step       = `\??\.([\pL_][\pL\pN_]*)(\(?)|(?:\?\.)?\[(?:` + quotedName + `|\d+)\]`
	steps      = `((?:` + step + `)*)`
	oneItem    = `(?:\.item|\.first\(\)|\.last\(\)|\.all\(\)\[\d+\])`

	// The groups are the name of a node in either form, and the steps.
	reference = `(?:\$json|\$input` + oneItem + `\.json|\$\(` + quotedName + `\)` + oneItem + `\.json|\$node\[` + quotedName + `\]\.json)` + steps
)

func lazyPattern(pattern string) func() *regexp.Regexp {
	return sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(pattern) })
}

var (
	stepPattern      = lazyPattern(step)
	referencePattern = lazyPattern(reference)
	wholePattern     = lazyPattern(`^=\s*\{\{\s*` + reference + `\s*\}\}\s*$`)

	// In code: an item in a variable, as in "item.json", and a name for a part of one.
	itemPattern  = lazyPattern(`([^\w.$])[A-Za-z]\w*(?:\[\w+\])?\.json\b`)
	aliasPattern = lazyPattern(`(?:const|let|var) (\w+) *= *(` + reference + `) *(?:[;\n]|\|\||\?\?)`)
	chainPattern = lazyPattern(`[\w.$]+`)
)

// indexFields notes the fields that a node's expressions and code read.
func (g *graph) indexFields(n *workflow.Node) {
	note := func(match []string, value *jsontree.Value) {
		f := field{parsePath(match[3]), value}
		if source := cmp.Or(match[1], match[2]); source != "" {
			g.readOf[source] = append(g.readOf[source], f)
		} else {
			g.readsInput[n.Name()] = append(g.readsInput[n.Name()], f)
		}
	}
	n.Parameter().Strings(func(s *jsontree.Value) {
		text := s.Text()
		if n.Kind() == workflow.JavaScript {
			text = spellOut(text)
		}
		for _, match := range referencePattern().FindAllStringSubmatch(text, -1) {
			note(match, nil)
		}
	})

	// These fail on a value of another type, and conditions choose the branch.
	for _, condition := range conditionsOf(n) {
		if match := wholePattern().FindStringSubmatch(condition.Get("leftValue").Text()); match != nil {
			note(match, meeting(condition, lastName(parsePath(match[3])), g.prefersTrue(n)))
		}
	}
	for _, assignment := range n.Parameter("assignments", "assignments").Items() {
		if match := wholePattern().FindStringSubmatch(assignment.Get("value").Text()); match != nil {
			note(match, ofType(assignment.Get("type").Text(), lastName(parsePath(match[3]))))
		}
	}
}

// spellOut rewrites code so that it names the input's fields as expressions do.
func spellOut(code string) string {
	code = itemPattern().ReplaceAllString(code, "${1}$$json")
	aliases := map[string]string{}
	for _, match := range aliasPattern().FindAllStringSubmatch(code, -1) {
		aliases[match[1]] = match[2]
	}
	return chainPattern().ReplaceAllStringFunc(code, func(chain string) string {
		first, _, _ := strings.Cut(chain, ".")
		return cmp.Or(aliases[first], first) + chain[len(first):]
	})
}

// parsePath reads steps such as .order.lines[0]["unit price"], up to any method call.
func parsePath(steps string) []string {
	var path []string
	for _, match := range stepPattern().FindAllStringSubmatch(steps, maxFieldDepth) {
		name, isCall := match[1], match[2] != ""
		switch {
		case isCall && slices.Contains([]string{"map", "filter", "find", "forEach", "join", "some", "every", "reduce", "sort", "first", "last"}, name):
			return append(path, intoList)
		case isCall || name == "length":
			return path
		}
		path = append(path, cmp.Or(name, match[3], intoList))
	}
	return path
}

func lastName(path []string) string {
	if len(path) == 0 {
		return ""
	}
	return path[len(path)-1]
}

// fieldsOf returns what the workflow reads of a node's output. It passes over the
// Split Out nodes in seen, and adds to them.
func (g *graph) fieldsOf(node string, seen map[string]bool) []field {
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
		if list := splitList(g.Node(reader)); list != nil && !seen[reader] {
			seen[reader] = true
			for _, inner := range append(g.fieldsOf(reader, seen), field{}) {
				fields = append(fields, field{slices.Concat(list, inner.path), inner.value})
			}
		}
	}
	return fields
}

// splitList returns the path to the elements that a Split Out node emits, or nil.
func splitList(n *workflow.Node) []string {
	list := n.Parameter("fieldToSplitOut").Text()
	if list == "" || workflow.IsExpression(list) {
		return nil
	}
	return append(parsePath("."+strings.TrimPrefix(list, "=")), intoList)
}

func passesItemsOn(n *workflow.Node) bool {
	return n.Disabled() || n.Parameter("includeOtherFields").True() || slices.Contains(
		[]string{"if", "switch", "filter", "noOp", "wait", "merge", "limit", "sort", "splitInBatches", "removeDuplicates", "respondToWebhook"},
		strings.TrimPrefix(n.Type(), workflow.Base))
}
