package verify

import (
	"cmp"

	"evidence/internal/hint"
	"evidence/internal/text"
)

// checkArchive reports what the container found wrong with itself, on opening
// and while its files were read.
func checkArchive(s *subject, p *pass) {
	for _, problem := range s.bundle.Problems {
		severity := Error
		if problem.Note {
			severity = Note
		}
		if problem.File == "" {
			problem.Message = "this " + problem.Message // a problem's message follows the name of its file
		}
		if p.admit(severity, problem.Hint) {
			p.findings = append(p.findings, p.finding(severity, inFile(problem.File), problem.Message, problem.Hint))
		}
	}
	for _, f := range s.files {
		if f.err != nil {
			p.errorf(inFile(f.Name), cmp.Or(hint.Of(f.err), "get the bundle afresh"), "cannot be read: %v", f.err)
		}
	}
	p.cover("names, layout and limits of %s", text.Count(len(s.files), "file"))
}
