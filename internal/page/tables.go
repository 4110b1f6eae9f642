package page

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	"evidence/internal/output"
	"evidence/internal/text"
	"evidence/schema"
	"evidence/verify"
)

// A table is a part of the report that is the same in HTML and in Markdown. Its
// cells are not yet clipped or escaped. One without rows is not shown.
type table struct {
	id, title string
	lead      string
	header    []string
	rows      [][]string
	source    string // where the rows that do not fit are
	// graded says that the first cell of each row is a severity or a status.
	graded bool
}

func (t *table) add(cells ...string) { t.rows = append(t.rows, cells) }

func findingsTable(r *verify.Report) table {
	t := table{id: "findings", title: "Findings", graded: true, source: "evidence verify"}
	t.header = []string{"Severity", "Check", "Finding", "What to do"}
	for _, f := range output.GravestFirst(r.Findings) {
		f.File, f.Pointer = clip(f.File, maxLabel), clip(f.Pointer, maxLabel) // leave room for the message
		t.add(string(f.Severity), string(f.Check), output.Describe(f), f.Hint)
	}
	return t
}

func checksTable(r *verify.Report) table {
	t := table{id: "checks", title: "Checks", graded: true, source: "evidence verify"}
	t.header = []string{"Status", "Check", "What it covered"}
	for _, c := range r.Checks {
		t.add(string(c.Status), string(c.Check), c.Covered)
	}
	return t
}

func strategiesTable(c verify.Contents) table {
	t := table{id: "strategies", title: "Strategies", header: []string{"Strategy", "What it is"}, source: schema.ManifestFile}
	if c.Protocol == nil {
		return t
	}
	setting := func(format string, n *int) string {
		if n == nil {
			return ""
		}
		return fmt.Sprintf(format, *n)
	}
	for name, s := range c.Protocol.Strategies.All() {
		observes := "The whole execution of " + s.Workflow + "."
		if s.Node != "" {
			observes = text.Join(", ", "The node “"+s.Node+"”", setting("tries: %d", s.Tries), setting("wait: %d ms", s.WaitMS), setting("timeout: %d ms", s.TimeoutMS)) + "."
		}
		t.add(name, text.Join(" ", s.Description, observes))
	}
	return t
}

func mismatchesTable(c verify.Contents) table {
	t := table{id: "mismatches", title: "Differences from the expectation", source: schema.SummaryFile}
	t.header = []string{"Scenario", "Strategy", "What differs", "Expected", "Observed", "In repetition"}
	if c.Summary == nil {
		return t
	}
	t.rows = output.Mismatches(c.Summary)
	if len(c.Summary.Mismatches) >= schema.MaxListedMismatches {
		t.lead = fmt.Sprintf("These sum up the first %d differences; there may be more.", schema.MaxListedMismatches)
	}
	return t
}

func figuresTable(c verify.Contents) table {
	t := table{id: "figures", title: "Figures", lead: "Each is recomputed from the raw rows.", source: schema.SummaryFile}
	t.header = []string{"Figure", "Value", "Definition"}
	if c.Summary == nil {
		return t
	}
	for name, value := range c.Summary.Figures.All() {
		figure, _ := c.Protocol.Figures.Get(name)
		t.add(name, value.String(), define(figure))
	}
	return t
}

// define puts a figure's declaration into words.
func define(f schema.Figure) string {
	var what string
	switch {
	case f.Percent:
		return strings.Join(f.Ratio, " ÷ ") + " × 100"
	case f.Ratio != nil:
		return strings.Join(f.Ratio, " ÷ ")
	case f.Count != "":
		what = "number of " + f.Count
	case f.Sum != "":
		what = "sum of " + f.Sum
	case f.Min != "":
		what = "least " + f.Min
	case f.Max != "":
		what = "greatest " + f.Max
	case f.Mean != "":
		what = "mean of " + f.Mean
	case f.Median != "":
		what = "median of " + f.Median
	default:
		what = "percentile " + f.P.String() + " of " + f.Percentile
	}
	var conditions []string
	for column, values := range f.Where {
		accepted := make([]string, len(values))
		for i, value := range values {
			accepted[i] = string(value)
		}
		conditions = append(conditions, column+" is "+strings.Join(accepted, " or "))
	}
	slices.Sort(conditions)
	return text.Join(" where ", what, strings.Join(conditions, ", "))
}

func limitsTable(c verify.Contents) table {
	t := table{id: "limits", title: "Limits", header: []string{"What the author says this does not show"}, source: schema.ManifestFile}
	if c.Protocol != nil {
		for _, limit := range c.Protocol.Limits {
			t.add(limit)
		}
	}
	return t
}

func disclosuresTable(c verify.Contents) table {
	t := table{id: "disclosures", title: "Excluded, waived and changed", source: schema.ManifestFile}
	t.header = []string{"Kind", "What", "Detail"}
	m := c.Manifest
	if m == nil {
		return t
	}
	t.lead = "As the manifest states them."
	if len(m.Excluded)+len(m.Waivers) == 0 {
		t.lead = "The manifest states no excluded attempt and no waiver."
	}
	for _, e := range m.Excluded {
		t.add("excluded attempt", text.Join(", ", string(e.State), text.Count(e.Observations, "observation"), moment(e.StartedAt)), e.Reason)
	}
	for _, w := range m.Waivers {
		t.add("waived finding", w.Fingerprint, w.Reason)
	}
	for _, s := range m.Substitutions {
		t.add(string(s.Kind)+" substituted", text.Join(": ", s.File, s.Node), s.Detail)
	}
	for _, s := range m.Stripped {
		t.add("stripped", text.Join(" at ", s.File, s.Pointer), s.What)
	}
	return t
}

func runTable(c verify.Contents) table {
	t := table{id: "run", title: "The run", header: []string{"Detail", "As the manifest states it"}, source: schema.ManifestFile}
	if c.Manifest == nil {
		return t
	}
	run := cmp.Or(c.Manifest.Run, &schema.Provenance{})
	parallel := ""
	if run.Parallel > 0 {
		parallel = text.Count(run.Parallel, "execution") + " at a time"
	}
	t.rows = slices.DeleteFunc([][]string{
		{"Rows collected by", text.Join(" ", string(run.Source), run.Evidence)},
		{"n8n", text.Join(", ", run.N8N, run.Image)},
		{"Node and system", text.Join(", ", run.Node, run.OS)},
		{"Driver", text.Join(", ", run.Driver, parallel)},
		{"Protocol frozen", moment(c.Manifest.FrozenAt)},
		{"Time", text.Join(" to ", moment(run.StartedAt), moment(run.EndedAt))},
		{"Broke off because", run.AbortReason},
		{"Protocol digest", c.Manifest.ProtocolSHA256},
	}, func(row []string) bool { return row[1] == "" })
	return t
}

func moment(t time.Time) string {
	if t.IsZero() {
		return ""
	}
	return t.UTC().Format(time.DateTime) + " UTC"
}
