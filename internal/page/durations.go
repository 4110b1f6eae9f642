package page

import (
	"slices"
	"strconv"

	g "maragu.dev/gomponents"

	"evidence/schema"
	"evidence/verify"
)

// durationsSection draws a box plot of every cell against one axis.
func durationsSection(c verify.Contents, cells []schema.CellSummary) g.Node {
	if slices.ContainsFunc(cells, func(cell schema.CellSummary) bool { return cell.DurationMS == nil }) {
		return nil // runs.csv has no such column
	}
	longest := 0.0
	for _, cell := range cells {
		longest = max(longest, value(cell.DurationMS.Max))
	}
	a, sample := newAxis(longest), axis{end: 2}
	median := el("path.median", attrs("d", "M0-8v16"))
	scenario := ""
	rows, leftOut := fit(durationsBudget, cells, func(cell schema.CellSummary) g.Node {
		d, first := cell.DurationMS, cell.Scenario != scenario
		scenario = cell.Scenario
		return el("tr", g.If(first, attrs("data-first", "")),
			el("td.what", el("span", el("b", label(cell.Scenario)), g.Text(" "), label(cell.Strategy))),
			a.track(a.span("reach", 0, value(d.Min)), a.span("range", value(d.Min), value(d.Max)),
				a.span("box", value(d.P25), value(d.P75)), a.point(value(d.Median), median)),
			el("td.reply", g.Textf("%s ms", d.Median)),
			el("td.record", g.If(cell.Observations > 1, el("small", g.Textf("%s to %s", d.Min, d.Max)))))
	})
	return section("durations", "Durations", "How long each strategy ran, by n8n's clock. Times belong to the machine; counts do not.",
		el("p.legend", key("median", sample.point(1, median)), key("middle half", sample.span("box", 0, 2)), key("shortest to longest", sample.span("range", 0, 2))),
		el("table.chart.durations",
			el("thead", el("tr", el("th.what", g.Text("Scenario and strategy")), a.scale(), el("th.reply", g.Text("Median")), el("th.record", g.Text("Range")))),
			el("tbody", rows)),
		note(omission(len(c.Summary.Cells)-len(cells)+leftOut, "cell", schema.SummaryFile)))
}

func value(n schema.Number) float64 {
	f, _ := strconv.ParseFloat(string(n), 64) // an undefined number is drawn as 0
	return f
}
