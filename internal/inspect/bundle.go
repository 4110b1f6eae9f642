package inspect

import (
	"maps"
	"slices"

	"evidence/internal/workflow"
	"evidence/schema"
	"evidence/verify"
)

// Description is the result for one input.
type Description struct {
	Path      string     `json:"path"`
	Bundle    *Bundle    `json:"bundle,omitzero"` // nil for a workflow file
	Workflows []Workflow `json:"workflows"`
}

// Bundle is what a bundle claims. The state, results and figures are
// recomputed from its rows; the rest is its author's word.
type Bundle struct {
	OK     bool             `json:"ok"` // whether it verifies
	Errors []verify.Finding `json:"errors"`
	Digest string           `json:"digest"`
	State  schema.State     `json:"state"`

	ID         string                        `json:"id"`
	Title      string                        `json:"title"`
	Question   string                        `json:"question,omitzero"`
	Conclusion string                        `json:"conclusion,omitzero"` // only if verified
	Results    []schema.Result               `json:"results"`
	Figures    schema.Ordered[schema.Number] `json:"figures"`
	Limits     []string                      `json:"limits"`

	Run           *schema.Provenance    `json:"run,omitzero"`
	Substitutions []schema.Substitution `json:"substitutions"`
	Stripped      []schema.Stripped     `json:"stripped"`
	Excluded      []schema.Excluded     `json:"excluded"`
	Waivers       []schema.Waiver       `json:"waivers"`
}

// OfReport describes a bundle as the verifier understood it.
func OfReport(report *verify.Report) Description {
	b := &Bundle{OK: report.OK, Digest: report.Digest, State: report.State, Figures: report.Figures}
	for _, f := range report.Findings {
		if f.Severity == verify.Error {
			b.Errors = append(b.Errors, f)
		}
	}
	if p := report.Contents.Protocol; p != nil {
		b.ID, b.Title, b.Question, b.Limits = p.ID, p.Title, p.Question, p.Limits
	}
	if s := report.Contents.Summary; s != nil {
		if report.OK {
			b.Conclusion = s.Conclusion
		}
		for _, cell := range s.Cells {
			b.Results = append(b.Results, cell.Result)
		}
	}
	if m := report.Contents.Manifest; m != nil {
		b.Run, b.Substitutions, b.Stripped, b.Excluded, b.Waivers = m.Run, m.Substitutions, m.Stripped, m.Excluded, m.Waivers
	}

	d := Description{Path: report.Path, Bundle: b}
	for _, file := range slices.Sorted(maps.Keys(report.Contents.Workflows)) {
		// One that does not parse is among the errors.
		if all, err := workflow.ParseAll(report.Contents.Workflows[file]); err == nil {
			d.Workflows = append(d.Workflows, Describe(file, all...)...)
		}
	}
	return d
}

// OfExport describes the workflows of a loose file.
func OfExport(path string, all []*workflow.Workflow) Description {
	described := Describe(path, all...)
	return Description{Path: described[0].File, Workflows: described}
}
