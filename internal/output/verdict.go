package output

import (
	"slices"

	"evidence/internal/hint"
	"evidence/internal/secrets"
	"evidence/verify"
)

// verdict stands for a check where an input fails and no check has an error to
// show for it. A dashboard that reads only the report must not see all green.
const verdict verify.Check = "verdict"

// StrictFailure is the reason for a failed report that has no error.
const StrictFailure = "Failed under --strict, for a warning or for a check that could not run."

// FailedWithoutError reports whether [StrictFailure] applies.
func FailedWithoutError(r *verify.Report) bool {
	return !r.OK && !slices.ContainsFunc(r.Findings, func(f verify.Finding) bool { return f.Severity == verify.Error })
}

// withVerdict returns a report's findings, which hold an error if it failed.
func withVerdict(r *verify.Report) []verify.Finding {
	if !FailedWithoutError(r) {
		return r.Findings
	}
	return append(slices.Clone(r.Findings), verify.Finding{Check: verdict, Severity: verify.Error, Message: StrictFailure})
}

// Unchecked returns the report on an input that err kept from being checked.
func Unchecked(path string, err error) *verify.Report {
	return &verify.Report{Path: secrets.Redact(path), Findings: []verify.Finding{{
		Check: verdict, Severity: verify.Error,
		Message: secrets.Redact("could not be checked: " + err.Error()), Hint: secrets.Redact(hint.Of(err)),
	}}}
}

func isUnchecked(r *verify.Report) bool { return len(r.Checks) == 0 }
