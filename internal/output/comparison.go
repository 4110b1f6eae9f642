package output

import (
	"fmt"
	"io"
	"slices"
	"strconv"
	"strings"
	"time"

	"evidence/internal/diff"
	"evidence/internal/marks"
	"evidence/internal/text"
	"evidence/schema"
)

// ComparisonFormats lists the names that [Comparison] takes, the default first.
var ComparisonFormats = []string{"text", "markdown", "json"}

// Comparison prints how two bundles differ.
func Comparison(format string, w io.Writer, c *diff.Comparison) error {
	if format == "json" {
		return JSON(w, c)
	}
	t := &textWriter{w: w, colour: wantsColour(w)}
	table := t.textSection
	if format == "markdown" {
		t.colour, table = false, t.markdownSection
	}

	if c.OK {
		t.labelled("", green, "AGREE", "  "+headline(c))
	} else {
		t.labelled("", red, "DIFFER", "  "+headline(c))
	}
	for _, s := range sections(c) {
		more := len(s.rows) - maxCells
		if s.rows = s.rows[:min(len(s.rows), maxCells)]; len(s.rows) > 0 {
			t.line("")
			table(s)
		}
		if more > 0 {
			t.line("")
			t.line(fmt.Sprintf("And %d more in --format json.", more))
		}
	}
	t.line("")
	for _, note := range append(unchanged(c), c.Notes...) {
		t.line("- " + note) // our own words, in either format
	}
	return t.flush()
}

func headline(c *diff.Comparison) string {
	cells, figures, timings := map[diff.Verdict]int{}, map[diff.Verdict]int{}, map[diff.Verdict]int{}
	for _, cell := range c.Cells {
		cells[cell.Counts]++
		timings[cell.Timing]++
	}
	for _, f := range c.Figures {
		if f.Timing {
			timings[f.Verdict]++
		} else {
			figures[f.Verdict]++
		}
	}

	line := "Counts and outcomes are equal in " + text.Count(len(c.Cells), "cell") + "."
	if cells[diff.Differs] > 0 {
		line = fmt.Sprintf("Counts or outcomes differ in %d of %s.", cells[diff.Differs], text.Count(len(c.Cells), "cell"))
	}
	if figures[diff.Differs] > 0 {
		line += " Not equal: " + text.Count(figures[diff.Differs], "figure") + "."
	}
	judged := timings[diff.Agrees] + timings[diff.Differs]
	if judged == 0 {
		return line + " Timings were not judged."
	}
	return line + fmt.Sprintf(" Within %s: %d of %s.", c.Tolerance, timings[diff.Agrees], text.Count(judged, "timing"))
}

// unchanged says which lists of differences are empty, and so have no section.
func unchanged(c *diff.Comparison) (sentences []string) {
	if len(c.Protocol) == 0 {
		sentences = append(sentences, "The protocols are the same.")
	}
	if len(c.Workflows) == 0 {
		sentences = append(sentences, "The workflows have the same nodes, settings and connections.")
	}
	if len(c.Environment) == 0 {
		sentences = append(sentences, "The environments are the same.")
	}
	return sentences
}

// section is a table of a comparison, ready for either layout.
type section struct {
	title  string
	header []string
	rows   [][]string
}

func sections(c *diff.Comparison) []section {
	return []section{
		{"Bundles", []string{"", "path", "state", "n8n", "run on", "digest"}, [][]string{sideRow("A", c.A), sideRow("B", c.B)}},
		cellSection(c.Cells),
		resultSection(c.Cells),
		figureSection(c.Figures),
		differenceSection("Protocol", c.Protocol),
		differenceSection("Workflows", c.Workflows),
		differenceSection("Environment", c.Environment),
	}
}

func sideRow(letter string, s diff.Side) []string {
	day := ""
	if !s.Run.StartedAt.IsZero() {
		day = s.Run.StartedAt.Format(time.DateOnly)
	}
	return []string{letter, s.Path, string(s.State), s.Run.N8N, day, fmt.Sprintf("%.12s", s.Digest)}
}

func cellSection(cells []diff.Cell) section {
	s := section{title: "Results (A → B where they are not the same)"}
	s.header = []string{"scenario", "strategy", "successes", "requests", "records", "counts", "median ms", "timing"}
	for _, c := range differingFirst(cells, func(c diff.Cell) bool { return c.Counts == diff.Differs || c.Timing == diff.Differs }) {
		a, b := cellValues(c.A), cellValues(c.B)
		s.rows = append(s.rows, []string{
			c.Scenario, c.Strategy, change(a[0], b[0]), change(a[1], b[1]), change(a[2], b[2]), verdictWord(c.Counts),
			change(a[3], b[3]), verdictWord(c.Timing),
		})
	}
	return s
}

// cellValues returns the successes, requests, records and median duration.
func cellValues(c *schema.CellSummary) (values [4]string) {
	if c == nil {
		return values
	}
	values[0] = fmt.Sprintf("%d/%d", c.Successes, c.Observations)
	if c.Requests != nil {
		values[1] = strconv.Itoa(*c.Requests)
	}
	if c.Records != nil {
		values[2] = strconv.Itoa(*c.Records)
	}
	if c.DurationMS != nil {
		values[3] = string(c.DurationMS.Median)
	}
	return values
}

func change(a, b string) string {
	if a == b {
		return a
	}
	return schema.Number(a).String() + " → " + schema.Number(b).String()
}

func verdictWord(v diff.Verdict) string {
	return map[diff.Verdict]string{diff.Agrees: "agree", diff.Differs: "DIFFER"}[v]
}

// differingFirst keeps what differs from being cut off the end of a long list.
func differingFirst[T any](all []T, differs func(T) bool) []T {
	if len(all) <= maxCells {
		return all
	}
	differing := slices.DeleteFunc(slices.Clone(all), func(one T) bool { return !differs(one) })
	return append(differing, slices.DeleteFunc(slices.Clone(all), differs)...)
}

func resultSection(cells []diff.Cell) section {
	s := section{title: "Differences in the results", header: []string{"scenario", "strategy", "what", "A", "B"}}
	for _, c := range cells {
		for _, d := range c.Differences {
			s.rows = append(s.rows, []string{c.Scenario, c.Strategy, d.What, d.A, d.B})
		}
		if c.Unlisted > 0 {
			s.rows = append(s.rows, []string{c.Scenario, c.Strategy, fmt.Sprintf("and %d more", c.Unlisted), "", ""})
		}
	}
	return s
}

func figureSection(figures []diff.Figure) section {
	s := section{title: "Figures", header: []string{"figure", "A", "B", "values"}}
	for _, f := range differingFirst(figures, func(f diff.Figure) bool { return f.Verdict == diff.Differs }) {
		word := verdictWord(f.Verdict)
		if f.Verdict == diff.NotJudged {
			word = "not judged, " + f.Reason
		}
		s.rows = append(s.rows, []string{f.Name, f.A.String(), f.B.String(), word})
	}
	return s
}

func differenceSection(title string, differences []diff.Difference) section {
	s := section{title: title, header: []string{"where", "what", "A", "B"}}
	for _, d := range differences {
		s.rows = append(s.rows, []string{d.Where, d.What, d.A, d.B})
	}
	return s
}

func (t *textWriter) textSection(s section) {
	t.line(s.title)
	rows := append([][]string{s.header}, s.rows...)
	first := slices.IndexFunc(s.rows[0], func(cell string) bool { return cell != "" })
	for _, row := range rows {
		row[first] = "  " + row[first]
	}
	t.table(rows, len(s.header))
}

func (t *textWriter) markdownSection(s section) {
	t.line("**" + s.title + "**")
	t.line("")
	lines := slices.Repeat([]string{"|"}, len(s.rows)+2)
	for column, heading := range s.header {
		if !slices.ContainsFunc(s.rows, func(row []string) bool { return row[column] != "" }) {
			continue
		}
		lines[0] += " " + heading + " |"
		lines[1] += "---|"
		for i, row := range s.rows {
			lines[i+2] += " " + markdownCell(row[column]) + " |"
		}
	}
	for _, line := range lines {
		t.line(line)
	}
}

// markdownCell sets as code whatever is not plain words. Escapes would not keep
// an address from becoming a link, or a name from notifying its owner.
func markdownCell(s string) string {
	if marks.EscapeMarkdown(s) == s && !strings.ContainsAny(s, "@#:") && !strings.Contains(strings.ToLower(s), "www.") {
		return s
	}
	// Dialects differ on whether a backslash before an escaped bar cancels it.
	s = strings.NewReplacer(`\|`, `\\u007c`, `|`, `\|`).Replace(text.Printable(s))
	longest, run := 0, 0
	for _, r := range s {
		if run++; r != '`' {
			run = 0
		}
		longest = max(longest, run)
	}
	fence := strings.Repeat("`", longest+1)
	return fence + " " + s + " " + fence
}
