package verify

import (
	"fmt"
	"slices"
	"strings"

	"evidence/internal/secrets"
	"evidence/internal/text"
	"evidence/schema"
)

// maxSecretsShown is how many secrets are listed for one file. It is more than
// floodLimit, since each has to be dealt with by itself.
const maxSecretsShown = 50

const hintClean = "evidence clean writes a copy that is fit to publish"

// checkCredentials finds secrets in every file, name and comment, and what
// else in a workflow belongs to its author alone.
func checkCredentials(s *subject, p *pass) {
	var size int64
	for _, f := range s.files {
		size += f.Size
		reportSecrets(s, p, f.Name, "holds", f.secrets)
		reportSecrets(s, p, f.Name, "its name holds", f.nameSecrets)
	}
	reportSecrets(s, p, "", "a comment or a folder's name holds", s.remarkSecrets)

	s.traits(func(t trait) {
		switch t.kind {
		case reference:
			p.addf(s.gravity(), t.at, hintClean, "holds %s", t.what)
		case private:
			p.warnf(t.at, hintClean, "holds private metadata: %s", t.what)
		}
	})
	for i, w := range s.authorWaivers() {
		if i < maxSecretsShown {
			p.findings = append(p.findings, p.finding(Note, inManifest(fmt.Sprint("/waivers/", i)),
				fmt.Sprintf("the author waived %s: %s", w.Fingerprint, w.Reason), "an author's waiver counts only with --accept-waivers"))
		}
	}
	s.coverAll(p, "%s in %s", text.Count(int(size), "byte"), text.Count(len(s.files), "file"))
}

func reportSecrets(s *subject, p *pass, file, holds string, matches []secrets.Match) {
	shown := map[Severity]int{}
	for i, m := range matches {
		message := holds + " " + m.What()
		if m.Node != "" {
			message = fmt.Sprintf("node %q %s", m.Node, message)
		}
		if m.Fingerprint != "" {
			message += ", fingerprint " + m.Fingerprint
		}
		f := p.finding(Error, place{file, m.Line, m.Pointer}, message, secretHint(s, m))
		if w, ok := s.waiver(m); ok {
			f.Severity, f.Message, f.Hint = Note, message+"; waived: "+w.Reason, "check that the reason holds"
		}
		if shown[f.Severity]++; f.Severity == Error && shown[Error] == maxSecretsShown && i+1 < len(matches) {
			f.Message += fmt.Sprintf(" (and up to %d more in this file)", len(matches)-i-1)
		}
		if f.Fingerprint = m.Fingerprint; f.Severity == Note || shown[Error] <= maxSecretsShown {
			p.findings = append(p.findings, f)
		}
	}
}

func secretHint(s *subject, m secrets.Match) string {
	switch _, byAuthor := findWaiver(s.authorWaivers(), m); {
	case m.Rule == secrets.TooMany:
		return "take out those that are listed, and check again"
	case byAuthor:
		return "the author calls this a false alarm; if you agree, pass --accept-waivers"
	case m.Rule == secrets.CredentialExport:
		return "remove the file, and revoke the credentials in it, encrypted or not"
	}
	return "take it out (evidence clean does, in a workflow) and revoke it; if it is no secret, pass --waive FINGERPRINT=REASON"
}

// waiver returns the waiver for m that the caller gave or accepted.
func (s *subject) waiver(m secrets.Match) (schema.Waiver, bool) {
	if w, ok := findWaiver(s.opts.Waivers, m); ok || !s.opts.AcceptWaivers {
		return w, ok
	}
	return findWaiver(s.authorWaivers(), m)
}

func findWaiver(waivers []schema.Waiver, m secrets.Match) (schema.Waiver, bool) {
	i := slices.IndexFunc(waivers, func(w schema.Waiver) bool {
		return w.Fingerprint == m.Fingerprint && m.Fingerprint != "" && strings.TrimSpace(w.Reason) != ""
	})
	if i < 0 {
		return schema.Waiver{}, false
	}
	return waivers[i], true
}

func (s *subject) authorWaivers() []schema.Waiver {
	if s.manifest == nil {
		return nil
	}
	return s.manifest.Waivers
}
