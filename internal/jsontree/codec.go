package jsontree

import (
	"bytes"
	"encoding/json/jsontext"
	"encoding/json/v2"
	"errors"
	"fmt"
	"io"
	"strings"
	"unicode/utf8"
)

// Limits on a document, which bound the memory that its tree takes.
const (
	MaxDepth  = 128
	MaxValues = 1_000_000
)

// Error says where and why a document was refused. It never quotes the
// document, which may hold a secret.
type Error struct {
	Line   int
	Reason string
}

func (e *Error) Error() string { return fmt.Sprintf("line %d: %s", e.Line, e.Reason) }

// Parse reads one JSON value in UTF-8. It refuses what has two readings: a
// repeated key, and text after the value. The error is an [*Error].
func Parse(data []byte) (*Value, error) {
	if !utf8.Valid(data) {
		at := 0
		for line := range bytes.Lines(data) {
			if at++; !utf8.Valid(line) {
				break
			}
		}
		return nil, &Error{at, "the text is not UTF-8"}
	}
	return parse(data, limits{MaxDepth, MaxValues}, 1)
}

type limits struct{ depth, values int }

type parser struct {
	*jsontext.Decoder
	data []byte
	left limits

	line    int32
	counted int64 // the offset up to which line breaks have been counted
}

func parse(data []byte, l limits, firstLine int32) (*Value, error) {
	p := parser{jsontext.NewDecoder(bytes.NewBuffer(data), jsontext.AllowInvalidUTF8(true)), data, l, firstLine, 0}
	v, err := p.value()
	if err != nil {
		return nil, p.explain(err)
	}
	if rest := bytes.TrimLeft(data[p.InputOffset():], " \t\r\n"); len(rest) > 0 {
		return nil, p.errorAt(int64(len(data)-len(rest)), "there is text after the JSON value")
	}
	return v, nil
}

func (p *parser) value() (*Value, error) {
	if p.left.values--; p.left.values < 0 {
		return nil, fmt.Errorf("more than %d JSON values", MaxValues)
	}
	start := p.InputOffset()
	token, err := p.ReadToken()
	if err != nil {
		return nil, err
	}
	p.line += int32(bytes.Count(p.data[p.counted:p.InputOffset()], []byte("\n")))
	p.counted = p.InputOffset()
	switch token.Kind() {
	case '{':
		return p.container(Object, '}')
	case '[':
		return p.container(Array, ']')
	case 'n':
		return &Value{kind: Null, line: p.line}, nil
	case '0':
		return &Value{kind: Number, line: p.line, text: token.String()}, nil
	case '"':
		v := &Value{kind: String, line: p.line, text: token.String()}
		if strings.Contains(v.text, string(utf8.RuneError)) {
			v.quoted = string(bytes.TrimLeft(p.data[start:p.InputOffset()], " \t\r\n:,"))
		}
		return v, nil
	default:
		return &Value{kind: Bool, line: p.line, text: token.String()}, nil
	}
}

func (p *parser) container(kind Kind, end jsontext.Kind) (*Value, error) {
	if p.StackDepth() > p.left.depth {
		return nil, fmt.Errorf("nested more than %d levels deep", MaxDepth)
	}
	v := &Value{kind: kind, line: p.line}
	for p.PeekKind() != end {
		var child Member
		if kind == Object {
			name, err := p.ReadToken()
			if err != nil {
				return nil, err
			}
			child.Name = name.String()
		}
		var err error
		if child.Value, err = p.value(); err != nil {
			return nil, err
		}
		v.children = append(v.children, child)
	}
	_, err := p.ReadToken()
	return v, err
}

func (p *parser) explain(err error) error {
	syntax, isSyntax := errors.AsType[*jsontext.SyntacticError](err)
	switch {
	case errors.Is(err, io.EOF), errors.Is(err, io.ErrUnexpectedEOF):
		return p.errorAt(int64(len(p.data)), "the text ends before the JSON value does")
	case !isSyntax:
		return p.errorAt(p.InputOffset(), err.Error())
	case errors.Is(err, jsontext.ErrDuplicateName):
		return p.errorAt(syntax.ByteOffset, "a key is repeated")
	default:
		return p.errorAt(syntax.ByteOffset, "not valid JSON"+likelyCause(p.data[syntax.ByteOffset:]))
	}
}

// likelyCause names the slips of hand-edited JSON by the text at the error.
func likelyCause(rest []byte) string {
	switch next := string(bytes.TrimLeft(rest[:min(len(rest), 200)], ", \t\r\n")); {
	case strings.HasPrefix(next, "```"):
		return " (a Markdown fence)"
	case strings.HasPrefix(next, "//"), strings.HasPrefix(next, "/*"):
		return " (a comment)"
	case bytes.HasPrefix(rest, []byte(",")) && strings.IndexAny(next, "]}") == 0:
		return " (a comma before a closing bracket)"
	}
	return ""
}

func (p *parser) errorAt(offset int64, reason string) error {
	return &Error{1 + bytes.Count(p.data[:offset], []byte("\n")), reason}
}

// MarshalJSON returns v without white space.
func (v *Value) MarshalJSON() ([]byte, error) { return v.appendTo(nil, ""), nil }

// Indented returns v as n8n's editor would save it, with a final line break.
func (v *Value) Indented() []byte { return append(v.appendTo(nil, "\n"), '\n') }

// Decode stores v in the Go value that into points to.
func (v *Value) Decode(into any) error {
	return json.Unmarshal(v.appendTo(nil, ""), into, jsontext.AllowInvalidUTF8(true))
}

// appendTo writes v with newline, which carries the indentation, before each
// line. An empty newline gives the compact form.
func (v *Value) appendTo(out []byte, newline string) []byte {
	switch v.Kind() {
	case Absent, Null:
		return append(out, "null"...)
	case Bool, Number:
		return append(out, v.text...)
	case Array:
		return append(v.appendChildren(append(out, '['), newline), ']')
	case Object:
		return append(v.appendChildren(append(out, '{'), newline), '}')
	}
	if v.quoted != "" {
		return append(out, v.quoted...)
	}
	return appendQuoted(out, v.text)
}

func (v *Value) appendChildren(out []byte, newline string) []byte {
	if len(v.children) == 0 {
		return out
	}
	inner, colon := "", ":"
	if newline != "" {
		inner, colon = newline+"  ", ": "
	}
	for i, child := range v.children {
		if i > 0 {
			out = append(out, ',')
		}
		out = append(out, inner...)
		if v.kind == Object {
			out = append(appendQuoted(out, child.Name), colon...)
		}
		out = child.Value.appendTo(out, inner)
	}
	return append(out, newline...)
}

func appendQuoted(out []byte, s string) []byte {
	out, _ = jsontext.AppendQuote(out, s) // invalid UTF-8 is replaced as well as reported
	return out
}
