package marks

import (
	"errors"
	"fmt"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/yuin/goldmark/util"
	"golang.org/x/net/html"
)

// containers is what starts a line inside a quote or list item.
const containers = "> \t"

// parsePipeTable reads a table of GitHub Flavored Markdown.
func parsePipeTable(s string) ([]row, error) {
	var rows []row
	for i, line := range strings.Split(s, "\n") {
		line = strings.TrimSpace(strings.TrimLeft(line, containers))
		switch {
		case line == "":
			continue
		case !strings.Contains(line, "|"), len(rows) > 0 && rows[len(rows)-1].line != i-1:
			return nil, errOtherText
		case strings.Count(line, "|") > maxColumns+1, len(rows) > MaxLines:
			return nil, errTooLarge
		case len(rows) == 1 && (!isDelimiterRow(line) || len(splitRow(line)) != len(rows[0].cells)):
			return nil, errNoDelimiter
		}
		rows = append(rows, row{i, splitRow(line)})
	}
	switch len(rows) {
	case 0:
		return nil, errors.New("is empty")
	case 1:
		return nil, errNoDelimiter
	}
	return append(rows[:1], rows[2:]...), nil
}

var errNoDelimiter = errors.New("lacks the row of hyphens that matches its header")

func isDelimiterRow(line string) bool {
	line = strings.TrimLeft(line, containers)
	return strings.Trim(line, "|:- \t\r\n") == "" && strings.Contains(line, "|") && strings.Contains(line, "-")
}

// splitRow returns the text of each cell, with escapes and entities resolved.
func splitRow(line string) []string {
	var cells []string
	var cell strings.Builder
	endCell := func() {
		cells = append(cells, html.UnescapeString(cell.String()))
		cell.Reset()
	}
	line = strings.TrimPrefix(line, "|")
	for i := 0; i < len(line); i++ {
		switch {
		case line[i] == '\\' && i+1 < len(line) && util.IsPunct(line[i+1]):
			i++
			fmt.Fprintf(&cell, "&#%d;", line[i])
		case line[i] == '|':
			endCell()
		default:
			cell.WriteByte(line[i])
		}
	}
	if cell.Len() > 0 {
		endCell()
	}
	return cells
}

// pipeLines returns t as Markdown, padded so that the source is legible too.
func (t Table) pipeLines() []string {
	const narrowest, widest = 3, 40
	rows := t.all()
	lines := make([]string, len(rows)+1)
	for column := range t.Header {
		cells, width := make([]string, len(rows)), narrowest
		for i := range rows {
			cells[i] = EscapeMarkdown(rows[i][column])
			width = min(max(width, utf8.RuneCountInString(cells[i])), widest)
		}
		format, rule := "| %-*s ", strings.Repeat("-", width)
		if t.numeric(column) {
			format, rule = "| %*s ", rule[1:]+":"
		}
		for i, cell := range append([]string{cells[0], rule}, cells[1:]...) {
			lines[i] += fmt.Sprintf(format, width, cell)
		}
	}
	for i := range lines {
		lines[i] += "|"
	}
	return lines
}

// EscapeMarkdown returns s on one line, such that it renders as plain text in a
// Markdown table's cell.
func EscapeMarkdown(s string) string {
	runes := []rune(visible(s))
	inWord := func(i int) bool {
		return i >= 0 && i < len(runes) && (unicode.IsLetter(runes[i]) || unicode.IsDigit(runes[i]))
	}
	var b strings.Builder
	for i, r := range runes {
		switch {
		case r == '_' && inWord(i-1) && inWord(i+1): // cannot be emphasis
			b.WriteRune(r)
		case strings.ContainsRune("\\|<>&", r):
			// As entities, since dialects differ on these after a backslash.
			fmt.Fprintf(&b, "&#%d;", r)
		case strings.ContainsRune("`*_[]~$", r):
			b.WriteString(`\` + string(r))
		default:
			b.WriteRune(r)
		}
	}
	return b.String()
}
