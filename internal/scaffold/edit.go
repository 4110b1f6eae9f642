package scaffold

import (
	"cmp"
	"slices"
	"strings"

	"github.com/goccy/go-yaml/ast"
	"github.com/goccy/go-yaml/parser"

	"evidence/internal/jsontree"
)

// document is YAML that is edited as text, so that its comments and layout stay
// as they are. The syntax tree only says where things stand.
type document struct {
	lines [][]rune
	root  ast.Node
	edits []edit
}

// edit replaces the characters from start to end of a line. All count from 0.
type edit struct {
	line, start, end int
	text             string
}

// toLF spells each of YAML's line breaks as LF, so that the parser and the
// editor count lines alike.
var toLF = strings.NewReplacer("\r\n", "\n", "\r", "\n")

func parseDocument(source []byte) (*document, error) {
	content := toLF.Replace(string(source))
	file, err := parser.ParseBytes([]byte(content), 0)
	if err != nil {
		return nil, err
	}
	d := &document{}
	for line := range strings.SplitSeq(content, "\n") {
		d.lines = append(d.lines, []rune(line))
	}
	for _, doc := range file.Docs {
		if _, ok := doc.Body.(*ast.MappingNode); ok {
			d.root = doc.Body
		}
	}
	return d, nil
}

// add gives the mapping at path these members. A mapping on the way may be
// missing or empty. It reports false, and changes nothing, if one is shared
// through an anchor or a merge, since the edit would then reach further.
func (d *document) add(path []string, value *jsontree.Value) bool {
	var key *ast.MappingValueNode
	node, inFlow := d.root, false
	for ; len(path) > 0; path = path[1:] {
		mapping, ok := node.(*ast.MappingNode)
		if !ok {
			break
		}
		i := slices.IndexFunc(mapping.Values, func(m *ast.MappingValueNode) bool { return m.Key.GetToken().Value == path[0] })
		if i < 0 {
			if slices.ContainsFunc(mapping.Values, func(m *ast.MappingValueNode) bool { return m.Key.IsMergeKey() }) {
				return false
			}
			break
		}
		key, node, inFlow = mapping.Values[i], mapping.Values[i].Value, mapping.IsFlowStyle
	}
	for _, name := range slices.Backward(path) {
		value = jsontree.Of(map[string]*jsontree.Value{name: value})
	}

	mapping, isMapping := node.(*ast.MappingNode)
	_, isNull := node.(*ast.NullNode)
	switch {
	case key == nil || !isMapping && !isNull:
		return false
	case isNull || len(mapping.Values) == 0:
		return d.fill(key, inFlow, value)
	case mapping.IsFlowStyle:
		first := mapping.Values[0].Key.GetToken().Position
		inner := flow(value)
		d.edits = append(d.edits, edit{first.Line - 1, first.Column - 1, first.Column - 1, inner[1:len(inner)-1] + ", "})
	default:
		last := mapping.Values[len(mapping.Values)-1].Key.GetToken().Position
		d.appendTo(d.lastLine(last.Line-1, last.Column-1), members(last.Column-1, value))
	}
	return true
}

// fill replaces a member's empty value, however that is spelt.
func (d *document) fill(member *ast.MappingValueNode, inFlow bool, value *jsontree.Value) bool {
	key := member.Key.GetToken().Position
	line := d.lines[key.Line-1]
	colon := slices.Index(line[key.Column-1:], ':') // a name holds none
	if colon < 0 || member.Value.Type() == ast.MappingType && member.Value.GetToken().Position.Line != key.Line {
		return false
	}
	start := key.Column + colon
	rest := strings.TrimLeft(string(line[start:]), " \t")
	if inside, ok := strings.CutPrefix(rest, "{"); ok {
		rest = strings.TrimPrefix(strings.TrimLeft(inside, " "), "}")
	} else if word := strings.TrimLeft(rest, "~nulNUL"); word != rest {
		rest = word
	} else {
		rest = string(line[start:])
	}

	emptied := edit{key.Line - 1, start, len(line) - len([]rune(rest)), ""}
	if inFlow {
		emptied.text = " " + flow(value)
		d.edits = append(d.edits, emptied)
	} else {
		d.edits = append(d.edits, emptied)
		d.appendTo(key.Line-1, members(key.Column+1, value))
	}
	return true
}

func (d *document) appendTo(line int, text string) {
	d.edits = append(d.edits, edit{line, len(d.lines[line]), len(d.lines[line]), text})
}

// lastLine returns the last line of the member whose key is at that line and indent.
func (d *document) lastLine(line, indent int) int {
	for next := line + 1; next < len(d.lines); next++ {
		content := strings.TrimLeft(string(d.lines[next]), " ")
		switch depth := len(string(d.lines[next])) - len(content); {
		case content == "" || depth <= indent && content[0] == '#':
		case depth > indent || depth == indent && strings.ContainsAny(content[:1], "-]}"):
			line = next
		default:
			return line
		}
	}
	return line
}

// edited returns the document with all edits made. Of two at one place, the
// text of the earlier comes first.
func (d *document) edited() []byte {
	slices.SortStableFunc(d.edits, func(a, b edit) int { return cmp.Or(a.line-b.line, a.start-b.start) })
	lines := slices.Clone(d.lines)
	for _, e := range slices.Backward(d.edits) {
		lines[e.line] = slices.Concat(lines[e.line][:e.start], []rune(e.text), lines[e.line][e.end:])
	}
	text := make([]string, len(lines))
	for i, line := range lines {
		text[i] = string(line)
	}
	return []byte(strings.Join(text, "\n"))
}
