package verify

import (
	"slices"
	"strings"

	"evidence/internal/secrets"
	"evidence/schema"
)

// allSecrets returns every match, waived or not.
func (s *subject) allSecrets() []secrets.Match {
	all := slices.Clone(s.remarkSecrets)
	for _, f := range s.files {
		all = append(append(all, f.secrets...), f.nameSecrets...)
	}
	return all
}

// redact takes the secrets out of a report, whichever check quoted them.
func (s *subject) redact(r *Report) {
	found := s.allSecrets()
	var redactor secrets.Redactor
	redactor.Learn(found...)
	for _, article := range s.opts.Articles {
		redactor.Learn(secrets.Scan(article.Name, article.Content)...)
	}
	if s.opts.Freeze != nil {
		redactor.Learn(s.opts.Freeze.secrets...)
	}
	r.Path = redactor.Redact(r.Path)
	for i := range r.Checks {
		r.Checks[i].Covered = redactor.Redact(r.Checks[i].Covered)
	}
	for i := range r.Findings {
		f := &r.Findings[i]
		for _, field := range []*string{&f.File, &f.Pointer, &f.Message, &f.Hint} {
			*field = redactor.Redact(*field)
		}
		// Only now, since half a secret may no longer look like one.
		f.Message, f.Hint = shorten(f.Message), shorten(f.Hint)
	}
	if slices.ContainsFunc(r.Figures.Names(), func(name string) bool { return redactor.Redact(name) != name }) {
		r.Figures = schema.Ordered[schema.Number]{}
	}
	if slices.ContainsFunc(found, func(m secrets.Match) bool { _, waived := s.waiver(m); return !waived }) {
		r.Contents = Contents{}
	}
}

// maxMessageBytes keeps a finding that quotes a huge cell or name readable.
const maxMessageBytes = 1000

// shorten takes the middle out of a long message, whose end often has the cause.
func shorten(message string) string {
	if len(message) <= maxMessageBytes {
		return message
	}
	return strings.ToValidUTF8(message[:maxMessageBytes/2]+" … "+message[len(message)-maxMessageBytes/2:], "")
}
