package schema

import (
	"cmp"
	"errors"
	"fmt"
	"slices"

	"github.com/go-json-experiment/json/jsontext"
	"github.com/goccy/go-yaml"
	"github.com/goccy/go-yaml/ast"
	"github.com/goccy/go-yaml/lexer"
	"github.com/goccy/go-yaml/parser"
	"github.com/goccy/go-yaml/token"
)

// ParseProtocol reads protocol.yaml, given as UTF-8. Errors are [Problems],
// each with its line.
func ParseProtocol(source []byte) (*Protocol, error) {
	document, problems := parseYAML(source)
	if problems != nil {
		return nil, problems.in(ProtocolFile)
	}
	data, problems := toJSON(document)
	if problems != nil {
		return nil, problems.in(ProtocolFile)
	}
	protocol, problems := decodeProtocol(data)
	for i := range problems {
		problems[i].Line = lineOf(document, jsontext.Pointer(problems[i].Pointer))
	}
	slices.SortStableFunc(problems, func(a, b Problem) int { return cmp.Compare(a.Line, b.Line) })
	return protocol, problems.in(ProtocolFile)
}

func parseYAML(source []byte) (ast.Node, Problems) {
	if len(source) > MaxProtocolBytes {
		return nil, tooLarge(MaxProtocolBytes)
	}
	tokens := lexer.Tokenize(string(source))
	if line := lineTooDeep(tokens); line > 0 {
		return nil, tooDeep(line)
	}
	file, err := parser.Parse(tokens, 0)
	if err != nil {
		return nil, yamlProblem(err)
	}
	documents := slices.DeleteFunc(file.Docs, func(d *ast.DocumentNode) bool {
		return d.Body == nil || d.Body.Type() == ast.DirectiveType
	})
	if len(documents) != 1 {
		return nil, Problems{{
			Line:    1,
			Message: fmt.Sprintf("the file holds %d YAML documents, and a protocol is one", len(documents)),
			Hint:    "evidence init writes a protocol to start from",
		}}
	}
	return documents[0].Body, nil
}

// lineTooDeep returns the line at which brackets, or dashes on one line, nest
// past the limit, or 0. The parser's memory grows with the square of the depth.
func lineTooDeep(tokens token.Tokens) int {
	brackets, dashes := 0, 0
	for _, t := range tokens {
		switch t.Type {
		case token.SequenceStartType, token.MappingStartType:
			brackets++
		case token.SequenceEndType, token.MappingEndType:
			brackets--
		case token.SequenceEntryType, token.MappingKeyType:
			dashes++
		default:
			dashes = 0
		}
		if brackets+dashes > MaxDepth {
			return t.Position.Line
		}
	}
	return 0
}

func yamlProblem(err error) Problems {
	problem := Problem{
		Line:    1,
		Message: err.Error(),
		Hint:    `indent with spaces, and put quotes round text that starts with * or holds ": "`,
	}
	if located, ok := errors.AsType[yaml.Error](err); ok && located.GetToken() != nil {
		problem.Line, problem.Message = located.GetToken().Position.Line, located.GetMessage()
	}
	return Problems{problem}
}

// lineOf returns the line of the value that a pointer names, or of its nearest
// ancestor in the document.
func lineOf(node ast.Node, pointer jsontext.Pointer) int {
	line := node.GetToken().Position.Line
	for name := range pointer.Tokens() {
		if anchor, ok := node.(*ast.AnchorNode); ok {
			node = anchor.Value
		}
		var place ast.Node
		switch parent := node.(type) {
		case *ast.MappingNode:
			for _, member := range parent.Values {
				if member.Key.GetToken().Value == name {
					place, node = member.Key, member.Value
				}
			}
		case *ast.SequenceNode:
			node = element(parent.Values, name)
			place = node
		}
		if place == nil {
			break
		}
		line = place.GetToken().Position.Line
	}
	return line
}
