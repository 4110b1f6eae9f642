package schema

import (
	"bytes"
	"cmp"
	"encoding/json/jsontext"
	"errors"
	"fmt"
	"slices"
	"strings"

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
	if problems := checkTokens(tokens); problems != nil {
		return nil, problems
	}
	file, err := parser.Parse(tokens, 0)
	if err != nil {
		return nil, yamlProblem(err, source)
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

// Limits on YAML. The parser's cost grows with the square of a mapping's size
// and of the depth, and with the length of each key above a value.
const (
	maxYAMLTokens = 100_000
	maxKeyBytes   = 1024
)

// checkTokens refuses, before it is parsed, what is past those limits.
func checkTokens(tokens token.Tokens) Problems {
	count, brackets, openers := 0, 0, 0 // openers nest without brackets, on one line
	for _, t := range tokens {
		if t.Prev != nil && t.Prev.Position.Line != t.Position.Line {
			openers = 0
		}
		switch t.Type {
		case token.CommentType:
			continue
		case token.SequenceStartType, token.MappingStartType:
			brackets++
		case token.SequenceEndType, token.MappingEndType:
			brackets = max(0, brackets-1)
		case token.CollectEntryType:
			openers = 0
		case token.SequenceEntryType, token.MappingKeyType, token.MappingValueType, token.AnchorType, token.TagType:
			openers++
		}
		switch count++; {
		case max(brackets, openers) > MaxDepth:
			return tooDeep(t.Position.Line)
		case t.NextType() == token.MappingValueType && len(t.Value) > maxKeyBytes:
			return Problems{{Line: t.Position.Line, Message: fmt.Sprintf("the key is longer than the limit of %d bytes", maxKeyBytes)}}
		case count > maxYAMLTokens:
			return Problems{{
				Line:    t.Position.Line,
				Message: fmt.Sprintf("more keys, values and punctuation than the limit of %d", maxYAMLTokens),
				Hint:    "put large bodies in files with body_file, and what scenarios share under common",
			}}
		}
	}
	return nil
}

func yamlProblem(err error, source []byte) Problems {
	problem := Problem{
		Line:    1,
		Message: err.Error(),
		Hint:    `indent with spaces, and put quotes round text that starts with * or holds ": "`,
	}
	if located, ok := errors.AsType[yaml.Error](err); ok && located.GetToken() != nil {
		problem.Line, problem.Message = located.GetToken().Position.Line, located.GetMessage()
	}
	switch {
	case strings.Contains(problem.Message, "already defined"):
		problem.Hint = "keep one of the two"
	// The others come along when YAML is copied from a chat or a web page.
	case bytes.HasPrefix(bytes.TrimSpace(source), []byte("```")):
		problem.Hint = "remove the Markdown fence, ```, from the first and last lines"
	case bytes.Contains(source, []byte(":\u00a0")), bytes.Contains(source, []byte("\n\u00a0")):
		problem.Hint = "the file has no-break spaces (U+00A0) where YAML needs plain ones; replace them"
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
