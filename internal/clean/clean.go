// Package clean makes a copy of an export that is fit to publish.
package clean

import (
	"fmt"
	"slices"

	"evidence/internal/hint"
	"evidence/internal/secrets"
	"evidence/internal/workflow"
	"evidence/schema"
)

// Result is a cleaned export. Its sentences hold no secret, but do hold the
// export's own names.
type Result struct {
	JSON     []byte
	Changes  []string // each with its JSON pointer
	Cautions []string // what is left for the author to do
}

// Workflows strips the workflows of one export in place, and replaces every
// secret that is not waived. One workflow comes out alone, several as an array.
func Workflows(all []*workflow.Workflow, waivers []schema.Waiver) (Result, error) {
	waived := func(m secrets.Match) bool {
		return slices.ContainsFunc(waivers, func(w schema.Waiver) bool { return w.Fingerprint == m.Fingerprint })
	}
	var result Result
	var redactor secrets.Redactor
	// Before stripping, and in the whole export at once: a secret in pinned data
	// or in one workflow may be repeated elsewhere without its name.
	export := workflow.Export(all)
	replacements := secrets.Replace(export, waived)
	for _, w := range all {
		for _, change := range w.Strip() {
			result.Changes = append(result.Changes, change.String())
		}
		result.Cautions = append(result.Cautions, cautions(w)...)
	}
	for _, r := range replacements {
		redactor.Learn(r.Match)
		result.Changes = append(result.Changes, fmt.Sprintf("%s: replaced %s with %s (fingerprint %s)", r.Pointer, r.What(), r.Placeholder, r.Fingerprint))
	}
	for _, m := range secrets.ScanJSON(export) {
		if redactor.Learn(m); !waived(m) {
			return Result{}, hint.With(fmt.Errorf("cannot take out %s at %s", m.What(), redactor.Redact(m.Pointer)),
				"remove it in n8n's editor, and export the workflow again")
		}
	}
	if len(replacements) > 0 {
		result.Cautions = append(result.Cautions, "Revoke any of these secrets that has been shared or committed.")
	}
	for _, sentences := range [...][]string{result.Changes, result.Cautions} {
		for i, sentence := range sentences {
			sentences[i] = redactor.Redact(sentence)
		}
	}
	if len(all) == 1 {
		export = all[0].JSON
	}
	result.JSON = export.Indented()
	return result, nil
}

func cautions(w *workflow.Workflow) []string {
	var sentences []string
	for _, n := range w.AllNodes() {
		if n.Kind() == workflow.Shell {
			sentences = append(sentences, fmt.Sprintf("Node %q still runs shell commands, so the workflow cannot go into a bundle.", n.Name()))
		}
		if _, err := n.Inline(); err != nil {
			sentences = append(sentences, fmt.Sprintf("The sub-workflow in node %q could not be read (%v): remove its private metadata yourself.", n.Name(), err))
		}
	}
	return sentences
}
