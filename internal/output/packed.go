package output

import (
	"io"
	"slices"

	"evidence/verify"
)

// Packed prints what an author needs to know of a bundle that was just written:
// its results, any warnings, and its state, path and digest.
func Packed(w io.Writer, path string, r *verify.Report) error {
	if err := Results(w, r.Contents.Summary); err != nil {
		return err
	}
	t := &textWriter{w: w, colour: wantsColour(w)}
	t.figures(r.Figures)
	t.findings(&verify.Report{OK: true, Findings: slices.DeleteFunc(slices.Clone(r.Findings), func(f verify.Finding) bool {
		return f.Severity == verify.Note // for readers; the table has shown the mismatches
	})})
	t.line("")
	t.line("state   " + string(r.State))
	t.line("bundle  " + path)
	t.line("digest  " + r.Digest)
	return t.flush()
}
