package page

import (
	"slices"

	"evidence/internal/output"
	"evidence/internal/text"
	"evidence/schema"
	"evidence/verify"
)

// verdict is the head of a report. None of it comes from the bundle.
type verdict struct {
	word    string
	meaning string
	advice  string
	// cautions are what a reader who stops at the verdict would otherwise miss.
	cautions []string
}

func verdictOf(r *verify.Report) verdict {
	v := verdict{word: "Passed", meaning: "The bundle is whole and clean, and its numbers follow from its rows.",
		advice: "That does not prove that the run took place; evidence reproduce runs it again."}
	if !r.OK {
		v = verdict{word: "Failed", meaning: "The bundle did not pass its checks.",
			advice: "Read the findings before you rely on its numbers or import its workflow."}
	}
	caution := func(applies bool, sentence string) {
		if applies {
			v.cautions = append(v.cautions, sentence)
		}
	}
	caution(output.FailedWithoutError(r), output.StrictFailure)
	caution(r.OK && slices.ContainsFunc(r.Findings, func(f verify.Finding) bool { return f.Severity == verify.Warning }),
		"There are warnings among the findings.")
	caution(r.OK && r.State == schema.Mismatched, "It passed only because a mismatch was allowed.")
	if m := r.Contents.Manifest; m != nil {
		caution(m.Run != nil && m.Run.Source == schema.Synthetic, "The rows are synthetic, and evidence of nothing.")
		caution(m.Run != nil && m.Run.Source == schema.Elsewhere, "The rows were not collected by evidence.")
		caution(len(m.Excluded) > 0, "The author excluded "+text.Count(len(m.Excluded), "earlier attempt")+".")
		caution(len(m.Waivers) > 0, "The author waived "+text.Count(len(m.Waivers), "possible secret")+".")
	}
	return v
}

// state gives the bundle's state and what it means.
func state(r *verify.Report) string {
	if !r.OK && r.State == schema.Verified {
		// The state's name would read as a pass.
		return "the rows are complete and as expected, but the bundle fails for other reasons"
	}
	return text.Join(": ", string(r.State), stateMeaning(r.State))
}

// stateMeaning explains a state in a few words.
func stateMeaning(s schema.State) string {
	switch s {
	case schema.Verified:
		return "the rows are complete, and all as expected"
	case schema.Exploratory:
		return "the rows are complete, and some had no expectation"
	case schema.Mismatched:
		return "some observations differ from what was expected"
	case schema.Frozen:
		return "the experiment has not been run"
	case schema.Aborted:
		return "the run broke off"
	}
	return "unknown, since the rows could not be read"
}

// conclusion returns the author's conclusion if the bundle has earned it.
func conclusion(r *verify.Report) string {
	if s := r.Contents.Summary; r.OK && s != nil {
		return s.Conclusion
	}
	return ""
}
