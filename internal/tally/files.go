package tally

import (
	"fmt"
	"slices"
	"strconv"

	"github.com/gocarina/gocsv"

	"evidence/internal/marks"
	"evidence/schema"
)

// Files returns the derived files by name. The raw tables must be among listed,
// since datapackage.json repeats their sizes and hashes.
func (t *Tally) Files(listed []schema.Listed) (map[string][]byte, error) {
	results := make([]schema.Result, len(t.Summary.Cells))
	for i, cell := range t.Summary.Cells {
		results[i] = cell.Result
	}
	csv, err := gocsv.MarshalBytes(results)
	if err != nil {
		return nil, fmt.Errorf("writing %s: %w", schema.ResultsFile, err)
	}

	documents := map[string]any{
		schema.SummaryFile:     t.Summary,
		schema.DataPackageFile: t.reader.dataPackage(listed, csv),
	}
	if slices.Contains(t.reader.protocol.Publish, schema.SamplesFile) {
		documents[schema.SamplesFile] = t.Samples
	}
	if slices.Contains(t.reader.protocol.Publish, schema.TimelinesFile) {
		documents[schema.TimelinesFile] = t.timelines
	}

	files := map[string][]byte{schema.ResultsFile: csv}
	for name, document := range documents {
		if files[name], err = schema.Encode(document); err != nil {
			return nil, fmt.Errorf("writing %s: %w", name, err)
		}
	}
	return files, nil
}

// Marks returns the values that prose about a bundle can show: each figure, and
// the tables "results" and "timings".
func Marks(summary *schema.Summary) marks.Values {
	figures := map[string]string{}
	for name, value := range summary.Figures.All() {
		figures[name] = value.String()
	}
	results := marks.Table{Header: schema.ResultsTable().Header()}
	timings := marks.Table{Header: []string{"scenario", "strategy", "min_ms", "median_ms", "max_ms"}}
	for _, c := range summary.Cells {
		results.Rows = append(results.Rows, []string{
			c.Scenario, c.Strategy,
			count(&c.Observations), count(&c.Successes), count(&c.Failures), count(c.Requests), count(c.Records), count(&c.Mismatches),
		})
		if d := c.DurationMS; d != nil {
			timings.Rows = append(timings.Rows, []string{c.Scenario, c.Strategy, d.Min.String(), d.Median.String(), d.Max.String()})
		}
	}
	return marks.Values{Figures: figures, Tables: map[string]marks.Table{"results": results, "timings": timings}}
}

func count(n *int) string {
	if n == nil {
		return schema.Number("").String()
	}
	return strconv.Itoa(*n)
}
