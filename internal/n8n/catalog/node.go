package catalog

import (
	"slices"
	"strings"
)

// nodeType is the part of a node's description that decides its credentials.
type nodeType struct {
	Name        string `json:"name"`
	Version     any    `json:"version"` // a number, or a list of them
	Credentials []struct {
		Name     string    `json:"name"`
		Required bool      `json:"required"`
		Display  condition `json:"displayOptions"`
	} `json:"credentials"`
	Properties []property `json:"properties"`
}

type property struct {
	Name    string    `json:"name"`
	Type    string    `json:"type"`
	Default any       `json:"default"`
	Display condition `json:"displayOptions"`
}

// condition maps parameters to the values for which something applies, or does not.
type condition struct {
	Show map[string]any `json:"show"`
	Hide map[string]any `json:"hide"`
}

func (t nodeType) has(version float64) bool { return matches(t.Version, version) }

// node is a node of a workflow.
type node struct {
	nodeType
	version    float64
	parameters map[string]any
}

// maxDepth ends the search where parameters depend on one another in a circle.
const maxDepth = 4

func (n node) credentialTypes() []string {
	var types []string
	for _, credential := range n.Credentials {
		// An optional one with no condition is used only if the author chose one.
		optional := !credential.Required && len(credential.Display.Show) == 0
		if !optional && n.meets(credential.Display, 0) {
			types = append(types, credential.Name)
		}
	}
	// Nodes such as HTTP Request let a parameter name the type.
	for _, p := range n.Properties {
		if name, _ := n.parameters[p.Name].(string); p.Type == "credentialsSelect" && name != "" && n.meets(p.Display, 0) {
			types = append(types, name)
		}
	}
	slices.Sort(types)
	return slices.Compact(types)
}

func (n node) meets(c condition, depth int) bool {
	for name, wanted := range c.Show {
		if !matches(wanted, n.value(name, depth)) {
			return false
		}
	}
	for name, unwanted := range c.Hide {
		if matches(unwanted, n.value(name, depth)) {
			return false
		}
	}
	return true
}

// value is a parameter as given or, since exports leave defaults out, the
// default of the first property of that name that applies.
func (n node) value(name string, depth int) any {
	if name == "@version" {
		return n.version
	}
	name = strings.TrimPrefix(name, "/")
	if given, ok := n.parameters[name]; ok {
		return given
	}
	for _, p := range n.Properties {
		if p.Name == name && depth < maxDepth && n.meets(p.Display, depth+1) {
			return p.Default
		}
	}
	return nil
}

// matches reports whether value is one that wanted describes: a scalar, a
// comparison such as {"_cnd": {"gte": 2}}, or a list of either.
func matches(wanted, value any) bool {
	switch wanted := wanted.(type) {
	case []any:
		return slices.ContainsFunc(wanted, func(one any) bool { return matches(one, value) })
	case map[string]any:
		comparison, _ := wanted["_cnd"].(map[string]any)
		for operator, operand := range comparison {
			return compare(value, operator, operand)
		}
		return false
	}
	return wanted == value // wanted is a scalar, so this cannot panic
}

func compare(value any, operator string, operand any) bool {
	a, _ := value.(float64)
	b, _ := operand.(float64)
	switch operator {
	case "eq":
		return matches(operand, value)
	case "not":
		return !matches(operand, value)
	case "gt":
		return a > b
	case "gte":
		return a >= b
	case "lt":
		return a < b
	case "lte":
		return a <= b
	}
	return false
}
