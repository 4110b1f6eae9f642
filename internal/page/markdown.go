package page

import (
	"io"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync"

	g "maragu.dev/gomponents"

	"evidence/internal/marks"
	"evidence/internal/text"
	"evidence/schema"
	"evidence/verify"
)

// Markdown writes the report's tables, for an article or a CI summary. A
// stranger's text stands only in their cells.
func Markdown(w io.Writer, r *verify.Report) error {
	c, v := r.Contents, verdictOf(r)
	parts := g.Group{g.Rawf("# Evidence report: %s\n\n%s\n", v.word, text.Join(" ", v.meaning, v.advice, text.Join(" ", v.cautions...)))}
	for _, t := range []table{
		identityTable(r), findingsTable(r), strategiesTable(c), resultsTable(c), mismatchesTable(c), figuresTable(c),
		limitsTable(c), disclosuresTable(c), checksTable(r), runTable(c),
	} {
		parts = append(parts, t.markdown())
	}
	return parts.Render(w)
}

func identityTable(r *verify.Report) table {
	t := table{title: "The bundle", header: []string{"Detail", "Value"}}
	t.add("File", filepath.Base(r.Path))
	t.add("State", state(r))
	t.add("Digest", r.Digest)
	if p := r.Contents.Protocol; p != nil {
		t.add("The author's title", p.Title)
		t.add("The author asks", p.Question)
		t.add("The author concludes", conclusion(r))
	}
	t.rows = slices.DeleteFunc(t.rows, func(row []string) bool { return row[1] == "" })
	return t
}

func resultsTable(c verify.Contents) table {
	t := table{title: "Expected and observed", source: schema.ResultsFile}
	t.header = []string{"Scenario", "Strategy", "Expected", "Observed", "As expected", "Median ms"}
	if c.Summary == nil {
		return t
	}
	for _, cell := range shownCells(c.Summary) {
		row, median := compare(c.Protocol, cell), ""
		if cell.DurationMS != nil {
			median = cell.DurationMS.Median.String()
		}
		t.add(row.Scenario, row.Strategy, row.expected.String(), row.observed.String(), row.agreement, median)
	}
	t.lead = text.Join(" ", resultsLead, omission(len(c.Summary.Cells)-len(t.rows), "cell", t.source))
	return t
}

func (t table) markdown() g.Node {
	if len(t.rows) == 0 {
		return nil
	}
	line := func(cells []string) g.Node {
		var b strings.Builder
		for _, cell := range cells {
			b.WriteString("| " + inert(cell) + " ")
		}
		return g.Raw(b.String() + "|\n")
	}
	rows, leftOut := fit(tableBudget, t.rows, line)
	return g.Group{
		g.Rawf("\n## %s\n\n", t.title), g.If(t.lead != "", g.Raw(t.lead+"\n\n")),
		line(t.header), g.Raw(strings.Repeat("|---", len(t.header)) + "|\n"), rows,
		g.If(leftOut > 0, g.Raw("\n"+omission(leftOut, "row", t.source)+"\n")),
	}
}

// inert escapes a cell, also against what goes beyond CommonMark: GitHub links
// bare addresses and notifies an @name, and site generators expand braces.
func inert(cell string) string {
	return beyondCommonMark().ReplaceAllStringFunc(marks.EscapeMarkdown(clip(cell, maxProse)), func(match string) string {
		return map[string]string{"://": `\://`, "www.": `www\.`, "{": "&#123;", "@": "@&#8288;"}[match]
	})
}

var beyondCommonMark = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`://|www\.|\{|\B@`) })
