package page

import (
	"encoding/json/v2"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	g "maragu.dev/gomponents"

	"evidence/internal/script"
	"evidence/internal/text"
	"evidence/schema"
	"evidence/verify"
)

const (
	maxCells   = 200
	maxDetails = 6 // lines under a cell's counts

	resultsLead = "Counts are per observation: the mean over a cell's repetitions."
)

// shownCells chooses up to maxCells cells, those with mismatches before others,
// and returns them in the protocol's order.
func shownCells(s *schema.Summary) []schema.CellSummary {
	room := maxCells
	for _, cell := range s.Cells {
		room -= min(cell.Mismatches, 1)
	}
	var shown []schema.CellSummary
	for _, cell := range s.Cells {
		if cell.Mismatches == 0 {
			room--
		}
		if (cell.Mismatches > 0 || room >= 0) && len(shown) < maxCells {
			shown = append(shown, cell)
		}
	}
	return shown
}

// A side is what was expected of a cell, or what was observed. What is unsaid
// or unrecorded is empty.
type side struct {
	outcome, requests, records string
	details                    []string
}

// A comparison is a cell's expectation beside its observations.
type comparison struct {
	schema.Cell
	expected, observed side
	grade              grade
	agreement          string
}

func compare(p *schema.Protocol, cell schema.CellSummary) comparison {
	scenario, _ := p.Scenarios.Get(cell.Scenario)
	expect := scenario.Expect[cell.Strategy]
	c := comparison{Cell: cell.Cell, expected: expected(expect), observed: observed(cell, expect)}
	switch {
	case expect.IsEmpty():
		c.grade, c.agreement = neutral, "no expectation"
	case cell.Mismatches > 0:
		c.grade, c.agreement = bad, fmt.Sprintf("differs in %d of %d", cell.Mismatches, cell.Observations)
	default:
		c.grade, c.agreement = good, fmt.Sprintf("%d of %[1]d", cell.Observations)
		if len(expect.Sent)+len(expect.Outputs)+len(expect.Response) > 0 {
			c.observed.details = append(c.observed.details, "captured values as expected")
		}
	}
	return c
}

func expected(e schema.Expectation) side {
	s := side{outcome: string(e.Outcome), requests: each(e.Requests, 1, "request"), records: each(e.Records, 1, "record")}
	if e.Exits != nil {
		s.details = append(s.details, "exit "+schema.Exits(e.Exits).String())
	}
	for _, target := range slices.Sorted(maps.Keys(e.Targets)) {
		s.addTarget(target, e.Targets[target], 1)
	}
	if e.Stopped != nil {
		s.details = append(s.details, each(e.Stopped, 1, "execution")+" stopped at the time limit")
	}
	for _, target := range slices.Sorted(maps.Keys(e.Sent)) {
		s.details = append(s.details, "sent to "+target+": "+compact(e.Sent[target]))
	}
	for _, node := range slices.Sorted(maps.Keys(e.Outputs)) {
		s.details = append(s.details, "output of "+node+": "+compact(e.Outputs[node]))
	}
	if e.Response != nil {
		s.details = append(s.details, "response: "+compact(e.Response))
	}
	return s
}

func compact(expected any) string {
	encoded, _ := json.Marshal(expected) // it was decoded from JSON
	return string(encoded)
}

func observed(c schema.CellSummary, e schema.Expectation) side {
	s := side{requests: each(c.Requests, c.Observations, "request"), records: each(c.Records, c.Observations, "record")}
	switch {
	case c.Failures == 0:
		s.outcome = string(schema.Success)
	case c.Successes == 0:
		s.outcome = string(schema.Failure)
	default:
		s.outcome = fmt.Sprintf("%d of %d succeeded", c.Successes, c.Observations)
	}
	if len(c.Exits) > 0 {
		s.details = append(s.details, "exit "+strings.Join(slices.Sorted(maps.Keys(c.Exits)), " or "))
	}
	if c.Targets == nil { // none, or too many for the summary to list
		return s
	}
	for _, name := range slices.Sorted(maps.Keys(e.Targets)) {
		pattern, requests, records := script.ParsePattern(name), 0, 0
		for _, t := range c.Targets {
			if len(s.details) < maxDetails && pattern.Match(t.Target) { // the others are only counted
				requests, records = requests+t.Requests, records+t.Records
			}
		}
		s.addTarget(name, schema.Counts{Requests: &requests, Records: &records}, c.Observations)
	}
	return s
}

func (s *side) addTarget(target string, c schema.Counts, observations int) {
	counts := text.Join(", ", each(c.Requests, observations, "request"), each(c.Records, observations, "record"))
	s.details = append(s.details, target+": "+counts)
}

// each spreads a total over observations. A mean that is not whole never looks it.
func each(total *int, observations int, noun string) string {
	switch {
	case total == nil:
		return ""
	case *total%observations == 0:
		return text.Count(*total/observations, noun)
	}
	return strconv.FormatFloat(float64(*total)/float64(observations), 'f', 2, 64) + " " + noun + "s"
}

func (s side) shownDetails() []string {
	if more := len(s.details) - maxDetails; more > 0 {
		return append(s.details[:maxDetails:maxDetails], fmt.Sprintf("and %d more", more))
	}
	return s.details
}

func (s side) String() string {
	return text.Join("; ", append([]string{text.Join(", ", s.outcome, s.requests, s.records)}, s.shownDetails()...)...)
}

func resultsSection(c verify.Contents, cells []schema.CellSummary) g.Node {
	// A column of "0 records" says nothing about an experiment that makes none.
	records := slices.ContainsFunc(cells, func(cell schema.CellSummary) bool {
		return cell.Records != nil && *cell.Records > 0 || compare(c.Protocol, cell).expected.records != ""
	})
	sideCell := func(heading string, s side) g.Node {
		return el("td.side", attrs("data-label", heading),
			el("div.counts", el("span", g.Text(s.outcome)), el("span", g.Text(s.requests)), g.If(records, el("span", g.Text(s.records)))),
			g.Map(s.shownDetails(), func(detail string) g.Node { return el("small", label(detail)) }))
	}
	scenario := ""
	rows, leftOut := fit(resultsBudget, cells, func(cell schema.CellSummary) g.Node {
		row, first := compare(c.Protocol, cell), cell.Scenario != scenario
		scenario = cell.Scenario
		return el("tr", g.If(first, attrs("data-first", "")), attrs("class", string(row.grade)),
			el("th.scenario", label(row.Scenario)), el("th.strategy", label(row.Strategy)),
			sideCell("Expected", row.expected), sideCell("Observed", row.observed),
			el("td.agreement", badge(row.grade, row.agreement)))
	})
	return section("results", "Expected and observed", text.Count(c.Summary.Observations, "observation")+". "+resultsLead,
		el("table.results", headerRow("Scenario", "Strategy", "Expected", "Observed", "As expected"), el("tbody", rows)),
		note(omission(len(c.Summary.Cells)-len(cells)+leftOut, "cell", schema.ResultsFile)))
}
