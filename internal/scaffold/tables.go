package scaffold

import (
	"cmp"
	"encoding/csv"
	"strconv"
	"strings"

	"evidence/internal/jsontree"
	"evidence/internal/workflow"
)

// addSheet adds a Google Sheets node's sheet and columns to the one reply that
// all its calls get. The node fails if it does not find them there.
func (g *graph) addSheet(body *jsontree.Value, n *workflow.Node) {
	locator := n.Parameter("sheetName")
	title, id := locator.Get("value").Text(), 0
	if locator.Get("mode").Text() != "name" {
		_, gid, _ := strings.Cut("="+title, "gid=")
		id, _ = strconv.Atoi(cmp.Or(gid, title)) // of an expression, nothing is known
		title = locator.Get("cachedResultName").Text()
	}
	properties := body.Get("sheets").Append(object()).Ensure("properties")
	properties.Set("sheetId", id)
	properties.Set("title", cmp.Or(title, "Sheet1"))

	header, values := body.Get("values", "0"), body.Get("values", "1")
	row := object()
	for i, name := range header.Items() {
		row.Set(name.Text(), values.Get(strconv.Itoa(i)))
	}
	for _, column := range n.Parameter("columns", "schema").Items() {
		withField(row, "", field{path: []string{column.Get("id").Text()}})
	}
	g.sample(n.Name(), row).Delete("row_number") // the node adds it
	body.Set("values", [][]string{{}, {}})
	for _, m := range row.Members() {
		body.Get("values", "0").Append(m.Name)
		body.Get("values", "1").Append(m.Value)
	}
}

// csvReader returns the node that reads what an HTTP Request node fetched as CSV, or "".
func (g *graph) csvReader(n *workflow.Node) string {
	_, fetches := n.Request()
	for _, name := range g.children[n.Name()] {
		child := g.Node(name)
		if fetches && child.Type() == workflow.Base+"extractFromFile" && cmp.Or(child.Parameter("operation").Text(), "csv") == "csv" {
			return name
		}
	}
	return ""
}

// csv returns a table of one row, with the columns that the workflow reads of a node.
func (g *graph) csv(node string) string {
	var header, row []string
	for _, m := range g.sample(node, jsontree.Of(map[string]any{"name": plausible("name")})).Members() {
		header, row = append(header, m.Name), append(row, m.Value.Text())
	}
	var table strings.Builder
	_ = csv.NewWriter(&table).WriteAll([][]string{header, row}) // a Builder takes all
	return table.String()
}
