package marks

import (
	"errors"
	"slices"
	"strings"

	"evidence/internal/text"
)

// maxColumns and [MaxLines] bound the memory that a stated table takes.
const maxColumns = 32

var (
	errOtherText = errors.New("holds text that is not in a cell")
	errTooLarge  = errors.New("has far too many rows or columns")
)

// A row is one row of a table as an article states it.
type row struct {
	line  int // counted from the line of the opening tag, as 0
	cells []string
}

// parseTable returns the rows of the one table that s holds, header first.
func parseTable(s string) ([]row, error) {
	if strings.HasPrefix(strings.TrimSpace(s), "<") {
		return parseHTMLTable(s)
	}
	return parsePipeTable(s)
}

func (a *article) checkTable(m mark, stated string, want Table) {
	parse := parseTable
	if a.html {
		parse = parseHTMLTable
	}
	rows, err := parse(stated)
	if err != nil {
		a.fail(m.line, "the mark must hold the table and nothing else; "+hintFill, "table %s %v", m.name, err)
		return
	}
	if len(rows) != 1+len(want.Rows) {
		a.fail(m.line, hintFill, "table %s states %s, recomputed %d", m.name, text.Count(max(len(rows)-1, 0), "row"), len(want.Rows))
		return
	}
	for i, cells := range want.all() {
		line, got := m.line+rows[i].line, rows[i].cells
		if len(got) != len(cells) {
			a.fail(line, hintFill, "table %s states a row of %s, recomputed %d", m.name, text.Count(len(got), "cell"), len(cells))
			return
		}
		for j, cell := range cells {
			if visible(got[j]) != visible(cell) {
				a.fail(line, hintFill, "table %s states %s under %s, recomputed %s", m.name, quote(visible(got[j])), quote(want.Header[j]), quote(cell))
			}
		}
	}
}

func (t Table) all() [][]string { return slices.Concat([][]string{t.Header}, t.Rows) }

// visible returns a cell's text as a reader sees it, on one line.
func visible(cell string) string { return text.Printable(strings.Join(strings.Fields(cell), " ")) }

// numeric reports whether a column holds only numbers, to be set flush right.
func (t Table) numeric(column int) bool {
	return !slices.ContainsFunc(t.Rows, func(cells []string) bool { return strings.Trim(cells[column], "0123456789.-/% ") != "" })
}

// layOut returns what follows the opening tag of a filled table mark.
func (a *article) layOut(m mark, t Table) string {
	closing, indent := a.text[m.to:m.end], a.continuation(m.start)
	var lines []string
	if a.html {
		lines = append(t.htmlLines(), closing)
	} else {
		// Blank lines part the table from any HTML block around it, and the
		// closing tag's own block from text on its line.
		lines = slices.Concat([]string{""}, t.pipeLines(), []string{"", closing})
	}
	var b strings.Builder
	for _, line := range lines {
		b.WriteString(a.newline + strings.TrimRight(indent+line, " \t"))
	}
	if after := strings.TrimLeft(a.text[m.end:], " \t"); !a.html && after != "" && after[0] != '\r' && after[0] != '\n' {
		b.WriteString(a.newline + strings.TrimRight(indent, " \t") + a.newline + indent)
	}
	return b.String()
}

// continuation returns what a new line must start with to stay in the quote or
// list item of the line that holds offset.
func (a *article) continuation(offset int) string {
	const farthest = 1024 // keeps time linear when a whole page is on one line
	before := a.text[max(0, offset-farthest):offset]
	line := before[strings.LastIndexByte(before, '\n')+1:]
	var indent strings.Builder
	for line != "" {
		marker, _, spaced := strings.Cut(line, " ")
		number := strings.TrimLeft(marker, "0123456789")
		listItem := marker == "-" || marker == "+" || marker == "*" || number != marker && (number == "." || number == ")")
		switch {
		case line[0] == ' ' || line[0] == '\t' || line[0] == '>' && !a.html:
			indent.WriteByte(line[0])
			line = line[1:]
		case listItem && spaced && !a.html:
			indent.WriteString(strings.Repeat(" ", len(marker)))
			line = line[len(marker):]
		default:
			line = ""
		}
	}
	return indent.String()
}
