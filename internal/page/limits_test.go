package page

import (
	"fmt"
	"strings"
	"testing"

	"evidence/internal/workflow"
	"evidence/schema"
	"evidence/verify"
)

// chain returns a workflow of n connected nodes, all in one place.
func chain(t *testing.T, n int, name string) *workflow.Workflow {
	t.Helper()
	w, err := workflow.Parse([]byte(`{"nodes": [], "connections": {}}`))
	if err != nil {
		t.Fatal(err)
	}
	for i := range n {
		w.Add(fmt.Sprint(i, name), workflow.Base+"noOp", 1, nil).JSON.Set("position", []float64{1e300, -5})
		if i > 0 {
			w.Connect(workflow.Connection{From: fmt.Sprint(i-1, name), To: fmt.Sprint(i, name)})
		}
	}
	return w
}

// crowded returns a report with a thousand of everything, and s for every text.
// Only its last cell has a mismatch.
func crowded(t *testing.T, s string) *verify.Report {
	t.Helper()
	c := verify.Contents{
		Manifest: &schema.Manifest{Run: &schema.Provenance{Evidence: s, Image: s, Node: s, OS: s, AbortReason: s}},
		Protocol: &schema.Protocol{Title: s, Question: s}, Summary: &schema.Summary{Conclusion: s}, Samples: &schema.Timelines{},
		Method: []byte(strings.Repeat(s+"\n", 1+(1<<20)/len(s))), Workflows: map[string][]byte{},
	}
	r := &verify.Report{OK: true, Path: s}
	events := make([]schema.Event, 100)
	for i := range events {
		events[i] = schema.Event{Attempt: i + 1, Target: fmt.Sprint(i%2, s), Reply: s, Committed: true}
	}
	for i := range 1000 {
		cell := schema.Cell{Scenario: fmt.Sprint("s", i), Strategy: fmt.Sprint(i, s)}
		c.Protocol.Strategies.Set(cell.Strategy, schema.Strategy{Description: s})
		expect := schema.Expectation{Outcome: schema.Success, Targets: map[string]schema.Counts{s: {}}}
		c.Protocol.Scenarios.Set(cell.Scenario, schema.Scenario{Description: s, Expect: map[string]schema.Expectation{cell.Strategy: expect}})
		c.Protocol.Limits = append(c.Protocol.Limits, s)
		c.Summary.Cells = append(c.Summary.Cells, schema.CellSummary{
			Cell: cell, Observations: 1, Mismatches: i / 999,
			Targets: []schema.TargetCounts{{Target: s}}, DurationMS: &schema.Spread{Max: "2147483647"},
		})
		c.Summary.Figures.Set(cell.Strategy, "1")
		c.Summary.Mismatches = append(c.Summary.Mismatches, schema.Mismatch{Field: cell.Strategy, Expected: s, Observed: s})
		c.Samples.Observations = append(c.Samples.Observations, schema.Timeline{Cell: cell, Events: events})
		c.Manifest.Excluded = append(c.Manifest.Excluded, schema.Excluded{Reason: s})
		r.Findings = append(r.Findings, verify.Finding{Message: s, Hint: s})
	}
	large := chain(t, maxNodes+100, s[:min(len(s), 200)]).Marshal()
	for i := range 5 {
		c.Workflows[fmt.Sprintf("workflow.%d.json", i)] = large
	}
	r.Contents = c
	return r
}

func TestReportIsSmallAndSaysWhatItLeftOut(t *testing.T) {
	// A quotation mark is five bytes when escaped.
	for _, s := range []string{strings.Repeat("word ", 20), strings.Repeat(`"`, 2000)} {
		r := crowded(t, s)
		page, markdown := render(t, HTML, r), render(t, Markdown, r)
		// GitHub takes 1 MiB for a step's summary.
		if len(page) >= MaxBytes || len(markdown) >= 1<<20 {
			t.Errorf("the page has %d bytes, the Markdown %d", len(page), len(markdown))
		}
		doc := parse(page)
		for id := range strings.FieldsSeq("#findings #strategies #results #mismatches #timelines #durations #figures #workflow #method #limits #disclosures") {
			if len(texts(doc, id, ".omission")) == 0 {
				t.Errorf("%s does not say what it left out", id)
			}
		}
		shown := len(texts(doc, "#results", "tbody", "tr"))
		wantTexts(t, texts(doc, "#results", ".omission"), fmt.Sprintf(": %d cells.", 1000-shown))
		wantTexts(t, texts(doc, "#timelines", ".omission"), ": 60 later requests.")
		wantTexts(t, texts(doc, "#timelines", "th"), "100 requests, 100 records 98 repeated records")
		wantTexts(t, []string{markdown}, "Left out of this report: 800 cells.")
	}
}

func TestMismatchesAreShownBeforeOtherCells(t *testing.T) {
	cells := shownCells(crowded(t, "x").Contents.Summary)
	if len(cells) != maxCells || cells[0].Scenario != "s0" || cells[maxCells-1].Scenario != "s999" {
		t.Errorf("got %d cells, from %v to %v", len(cells), cells[0].Cell, cells[len(cells)-1].Cell)
	}
}

func TestLargeWorkflowIsDrawnWholeAndHidesNoNode(t *testing.T) {
	w := chain(t, maxNodes, " Send the order to the warehouse")
	var out strings.Builder
	_ = drawing(schema.WorkflowFile, w, nil).Render(&out)
	doc := parse(out.String())
	if nodes, edges := len(texts(doc, ".node")), len(texts(doc, ".edge")); nodes != maxNodes || edges != maxNodes-1 {
		t.Errorf("drew %d nodes and %d connections", nodes, edges)
	}
	boxes, _ := layOut(w.Nodes())
	for name, box := range boxes {
		for other, otherBox := range boxes {
			if name != other && box.Overlaps(otherBox) {
				t.Fatalf("%s covers %s", name, other)
			}
		}
	}
}
