package schema

import (
	"bytes"
	"encoding/json/jsontext"
	"encoding/json/v2"
	"fmt"
	"slices"

	"github.com/goccy/go-yaml/ast"
)

// converter writes YAML as JSON. The library's own conversion reads 010 as 8,
// loses 1.10's last digit and expands aliases without a limit.
type converter struct {
	out     *jsontext.Encoder
	anchors map[string]ast.Node
	depth   int
}

func toJSON(document ast.Node) ([]byte, Problems) {
	var out bytes.Buffer
	c := converter{out: jsontext.NewEncoder(&out), anchors: map[string]ast.Node{}}
	for _, node := range ast.Filter(ast.AnchorType, document) {
		anchor, _ := node.(*ast.AnchorNode)
		name := anchor.Name.GetToken().Value
		if c.anchors[name] != nil {
			return nil, problemAt(anchor, fmt.Sprintf("the anchor &%s is defined twice", name), "give each anchor a name of its own")
		}
		c.anchors[name] = anchor.Value
	}
	problems := c.write(document)
	return out.Bytes(), problems
}

func (c *converter) write(node ast.Node) Problems {
	if c.out.OutputOffset() > MaxProtocolBytes {
		return tooLarge(MaxProtocolBytes)
	}
	if c.out.StackDepth() > MaxDepth {
		return tooDeep(node.GetToken().Position.Line)
	}
	node, problems := c.resolve(node)
	switch node := node.(type) {
	case nil:
		return problems
	case *ast.MappingNode:
		return c.writeMapping(node)
	case *ast.SequenceNode:
		_ = c.out.WriteToken(jsontext.BeginArray)
		for _, value := range node.Values {
			if problems := c.write(value); problems != nil {
				return problems
			}
		}
		return c.put(node, jsontext.EndArray)
	case *ast.IntegerNode, *ast.FloatNode:
		if c.out.WriteValue(jsontext.Value(node.GetToken().Value)) != nil {
			return problemAt(node, node.GetToken().Value+" is not a plain number", "write numbers as 10 or 0.5, and put quotes round text")
		}
		return nil
	case *ast.LiteralNode:
		return c.put(node, jsontext.String(node.Value.Value))
	case *ast.StringNode, *ast.BoolNode, *ast.NullNode:
		scalar, _ := node.(ast.ScalarNode)
		if err := json.MarshalEncode(c.out, scalar.GetValue()); err != nil {
			return problemAt(node, "the text is not UTF-8", "save the file as UTF-8")
		}
		return nil
	}
	return problemAt(node, "this kind of YAML value has no form in JSON", "remove the tag, or put the value in quotes")
}

func (c *converter) writeMapping(mapping *ast.MappingNode) Problems {
	var members Ordered[ast.Node]
	if problems := c.collect(mapping, &members, false); problems != nil {
		return problems
	}
	_ = c.out.WriteToken(jsontext.BeginObject)
	for name, value := range members.All() {
		if problems := c.put(value, jsontext.String(name)); problems != nil {
			return problems
		}
		if problems := c.write(value); problems != nil {
			return problems
		}
	}
	return c.put(mapping, jsontext.EndObject)
}

// collect gathers a mapping's members, and those that "<<" merges into it.
func (c *converter) collect(mapping *ast.MappingNode, members *Ordered[ast.Node], merging bool) Problems {
	if c.depth++; c.depth > MaxDepth {
		return tooDeep(mapping.GetToken().Position.Line)
	}
	defer func() { c.depth-- }()

	var merged ast.Node
	for _, member := range mapping.Values {
		if !isPlainKey(member.Key) {
			return problemAt(member.Key, "a key cannot have an anchor, alias, tag or ?", "put quotes round a key that starts with *, &, ! or ?")
		}
		name := member.Key.GetToken().Value
		if member.Key.IsMergeKey() {
			merged = member.Value
		} else if _, taken := members.Get(name); !taken || !merging {
			members.Set(name, member.Value)
		}
	}
	if merged == nil {
		return nil
	}
	source, problems := c.resolve(merged)
	if source, ok := source.(*ast.MappingNode); ok {
		return c.collect(source, members, true)
	}
	return append(problems, problemAt(merged, "<< takes one mapping", "")...)
}

func isPlainKey(key ast.Node) bool {
	return !slices.Contains([]ast.NodeType{ast.AnchorType, ast.AliasType, ast.TagType, ast.MappingKeyType}, key.Type())
}

// resolve looks through anchors and aliases.
func (c *converter) resolve(node ast.Node) (ast.Node, Problems) {
	switch n := node.(type) {
	case *ast.AnchorNode:
		return n.Value, nil
	case *ast.AliasNode:
		name := n.Value.GetToken().Value
		if c.anchors[name] == nil {
			return nil, problemAt(n, fmt.Sprintf("no anchor is called &%s", name), "put quotes round text that starts with *")
		}
		return c.anchors[name], nil
	}
	return node, nil
}

func (c *converter) put(node ast.Node, t jsontext.Token) Problems {
	if c.out.WriteToken(t) != nil {
		return problemAt(node, "the text is not UTF-8", "save the file as UTF-8")
	}
	return nil
}

func problemAt(node ast.Node, message, hint string) Problems {
	return Problems{{Line: node.GetToken().Position.Line, Message: message, Hint: hint}}
}
