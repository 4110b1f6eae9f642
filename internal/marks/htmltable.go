package marks

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"golang.org/x/net/html"
)

// parseHTMLTable reads a table of HTML, in any wrapping that shows no text.
func parseHTMLTable(s string) ([]row, error) {
	var t htmlTable
	tokens := html.NewTokenizer(strings.NewReader(s))
	for line := 0; tokens.Next() != html.ErrorToken; {
		breaks := strings.Count(string(tokens.Raw()), "\n")
		if err := t.add(tokens.Token(), line); err != nil {
			return nil, err
		}
		line += breaks
	}
	t.endCell()
	if len(t.rows) == 0 {
		return nil, errors.New("is empty")
	}
	return t.rows, nil
}

type htmlTable struct {
	rows   []row
	cell   *strings.Builder // nil between cells
	opened bool
}

func (t *htmlTable) add(token html.Token, line int) error {
	switch token.Type {
	case html.TextToken:
		if t.cell != nil {
			t.cell.WriteString(token.Data)
		} else if strings.TrimSpace(token.Data) != "" {
			return errOtherText
		}
	case html.StartTagToken, html.SelfClosingTagToken:
		return t.open(token, line)
	case html.EndTagToken:
		if slices.Contains([]string{"td", "th", "tr", "table"}, token.Data) {
			t.endCell()
		}
	}
	return nil
}

func (t *htmlTable) open(tag html.Token, line int) error {
	for _, attribute := range tag.Attr {
		if attribute.Key == "hidden" || (attribute.Key == "colspan" || attribute.Key == "rowspan") && attribute.Val != "1" {
			return fmt.Errorf("uses %s, which changes what a reader sees", attribute.Key)
		}
	}
	if n := len(t.rows); n > MaxLines || n > 0 && len(t.rows[n-1].cells) > maxColumns {
		return errTooLarge
	}
	switch tag.Data {
	case "table":
		if t.opened {
			return errors.New("holds a second table")
		}
		t.opened = true
	case "tr":
		t.endCell()
		t.rows = append(t.rows, row{line: line})
	case "td", "th":
		if !t.opened || len(t.rows) == 0 {
			return errOtherText
		}
		t.endCell()
		t.cell = new(strings.Builder)
	case "thead", "tbody", "tfoot", "colgroup", "col", "div", "figure", "p", "span", "a", "b", "i", "em", "strong", "code", "wbr":
		// Renderers add these, and they neither add text nor take any away.
	default:
		return fmt.Errorf("holds the element %s, which changes what a reader sees", quote(tag.Data))
	}
	return nil
}

func (t *htmlTable) endCell() {
	if t.cell != nil {
		last := &t.rows[len(t.rows)-1]
		last.cells, t.cell = append(last.cells, t.cell.String()), nil
	}
}

func (t Table) htmlLines() []string {
	line := func(element string, cells []string) string {
		var b strings.Builder
		for _, cell := range cells {
			fmt.Fprintf(&b, "<%s>%s</%[1]s>", element, html.EscapeString(visible(cell)))
		}
		return "<tr>" + b.String() + "</tr>"
	}
	lines := []string{"<table>", "<thead>", line("th", t.Header), "</thead>", "<tbody>"}
	for _, cells := range t.Rows {
		lines = append(lines, line("td", cells))
	}
	return append(lines, "</tbody>", "</table>")
}
