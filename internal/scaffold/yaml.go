package scaffold

import (
	"strconv"
	"strings"

	"evidence/internal/jsontree"
)

// lineWidth is the length up to which [block] keeps a value on one line.
const lineWidth = 90

// flow writes a value as YAML on one line.
func flow(v *jsontree.Value) string {
	var parts []string
	switch v.Kind() {
	case jsontree.Object:
		for _, m := range v.Members() {
			parts = append(parts, scalar(m.Name)+": "+flow(m.Value))
		}
		return "{" + strings.Join(parts, ", ") + "}"
	case jsontree.Array:
		for _, item := range v.Items() {
			parts = append(parts, flow(item))
		}
		return "[" + strings.Join(parts, ", ") + "]"
	case jsontree.String:
		return scalar(v.Text())
	case jsontree.Null:
		return "null"
	}
	return v.Text()
}

// block writes what follows the colon of a key at that indent: the value on the
// same line if it is short, else a member a line.
func block(indent int, v *jsontree.Value) string {
	if line := flow(v); indent+len(line) <= lineWidth || len(v.Members()) == 0 {
		return " " + line
	}
	return members(indent+2, v)
}

// members writes each member of an object on a new line.
func members(indent int, v *jsontree.Value) string {
	var b strings.Builder
	for _, m := range v.Members() {
		b.WriteString("\n" + strings.Repeat(" ", indent) + scalar(m.Name) + ":" + block(indent, m.Value))
	}
	return b.String()
}

var plainPattern = lazyPattern(`^\pL[\pL\pN_-]*$`)

// scalar quotes text unless every YAML reader takes it for text as it is. Go's
// escapes are YAML's too.
func scalar(s string) string {
	switch strings.ToLower(s) {
	case "true", "false", "null", "yes", "no", "on", "off", "y", "n":
	default:
		if plainPattern().MatchString(s) {
			return s
		}
	}
	return strconv.Quote(s)
}
