package output

import (
	"fmt"
	"io"
	"slices"
	"strconv"
	"strings"

	textwidth "golang.org/x/text/width"

	"evidence/internal/text"
	"evidence/schema"
)

// Limits that keep the results on a screen. The bundle has the rest.
const (
	maxCells      = 40
	maxMismatches = 10
)

// Results prints an experiment's counts, a row per scenario and strategy, and
// expected beside observed wherever the two differ.
func Results(w io.Writer, s *schema.Summary) error {
	t := textWriter{w: w}
	t.counts(s.Cells)
	t.mismatches(s)
	return t.flush()
}

func (t *textWriter) counts(cells []schema.CellSummary) {
	optional := func(n *int) string {
		if n == nil {
			return ""
		}
		return strconv.Itoa(*n)
	}
	rows := [][]string{{"scenario", "strategy", "successes", "requests", "records", "median ms", "mismatches"}}
	for _, c := range cells[:min(len(cells), maxCells)] {
		median, mismatches := "", ""
		if c.DurationMS != nil {
			median = c.DurationMS.Median.String()
		}
		if c.Mismatches > 0 {
			mismatches = strconv.Itoa(c.Mismatches)
		}
		rows = append(rows, []string{
			c.Scenario, c.Strategy, fmt.Sprintf("%d/%d", c.Successes, c.Observations),
			optional(c.Requests), optional(c.Records), median, mismatches,
		})
	}
	t.table(rows, 2)
	if more := len(cells) - maxCells; more > 0 {
		t.line(fmt.Sprintf("and %d more in results.csv", more))
	}
}

// Mismatches returns one row for all the repetitions that differ in one way:
// scenario, strategy, field, expected, observed, and which repetitions.
func Mismatches(s *schema.Summary) (rows [][]string) {
	var ways []schema.Mismatch
	repetitions := make(map[schema.Mismatch][]string)
	for _, m := range s.Mismatches {
		repetition := strconv.Itoa(m.Repetition)
		m.Repetition = 0
		if repetitions[m] == nil {
			ways = append(ways, m)
		}
		repetitions[m] = append(repetitions[m], repetition)
	}
	for _, m := range ways {
		const most = 5
		listed := repetitions[m]
		if len(listed) > most {
			listed = append(listed[:most-1], "…", listed[len(listed)-1])
		}
		rows = append(rows, []string{m.Scenario, m.Strategy, m.Field, m.Expected, m.Observed, strings.Join(listed, " ")})
	}
	return rows
}

func (t *textWriter) mismatches(s *schema.Summary) {
	ways := Mismatches(s)
	if len(ways) == 0 {
		return
	}
	header := []string{"scenario", "strategy", "mismatch", "expected", "observed", "in repetition"}
	t.line("")
	t.table(append([][]string{header}, ways[:min(len(ways), maxMismatches)]...), len(header))
	if len(ways) > maxMismatches || len(s.Mismatches) >= schema.MaxListedMismatches {
		t.line(fmt.Sprintf("summary.json lists the first %d mismatches.", schema.MaxListedMismatches))
	}
}

// table prints a header and rows, leaving out columns that have no values.
// Those from firstNumber on are set flush right. Unlike text/tabwriter, it
// knows that Chinese characters are wide.
func (t *textWriter) table(rows [][]string, firstNumber int) {
	lines := make([]string, len(rows))
	for column := range rows[0] {
		if !slices.ContainsFunc(rows[1:], func(row []string) bool { return row[column] != "" }) {
			continue
		}
		widest := 0
		for _, row := range rows {
			row[column] = text.Printable(row[column])
			widest = max(widest, width(row[column]))
		}
		for i, row := range rows {
			padding := strings.Repeat(" ", widest-width(row[column]))
			if column < firstNumber {
				lines[i] += row[column] + padding + "  "
			} else {
				lines[i] += padding + row[column] + "  "
			}
		}
	}
	for _, line := range lines {
		t.line(line)
	}
}

// width returns how many columns of a terminal s takes.
func width(s string) int {
	n := 0
	for _, r := range s {
		n++
		if kind := textwidth.LookupRune(r).Kind(); kind == textwidth.EastAsianWide || kind == textwidth.EastAsianFullwidth {
			n++
		}
	}
	return n
}
