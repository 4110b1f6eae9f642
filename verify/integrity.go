package verify

import (
	"bytes"
	"fmt"
	"slices"
	"strings"

	"evidence/internal/text"
	"evidence/schema"
)

const hintRepack = "get the bundle afresh; if it is yours, pack it again with evidence pack"

// checkIntegrity holds the files against the manifest's list, and the list
// against what the protocol calls for.
func checkIntegrity(s *subject, p *pass) {
	if s.manifestFile == nil {
		if len(s.files) > 0 || len(s.bundle.Problems) == 0 {
			hint := "for a workflow, or a zip that is no bundle, use evidence scan"
			if s.byName[schema.ProtocolFile] != nil {
				hint = "this is an experiment's folder; verify the zip that evidence run makes of it"
			}
			p.errorf(inFile(schema.ManifestFile), hint, "missing, so this is not a bundle and no number was checked")
		}
		p.skip(s.noProtocol())
		return
	}
	if want := strings.ToLower(s.opts.Digest); want != "" && want != s.manifestFile.sha256 {
		p.errorf(inFile(schema.ManifestFile), "this is not the bundle that the digest was published for",
			"the digest is %s, not %s", s.manifestFile.sha256, want)
	}
	if s.manifest == nil {
		p.skip(s.noProtocol())
		return
	}

	listed := checkListed(s, p)
	for _, f := range s.files {
		if !f.Clutter && !listed[f.Name] && !unlistable(f.Name) {
			p.errorf(inFile(f.Name), "it was added after packing; remove it", "not listed in the manifest")
		}
	}
	if s.protocol != nil {
		checkCalledFor(s, p, listed)
	}
	p.cover("size and SHA-256 of %s", text.Count(len(listed), "file"))
}

func unlistable(name string) bool { return name == schema.ManifestFile || name == schema.SignatureFile }

func checkListed(s *subject, p *pass) map[string]bool {
	listed := map[string]bool{}
	for i, entry := range s.manifest.Files {
		switch f := s.byName[entry.Path]; {
		case listed[entry.Path] || unlistable(entry.Path):
			p.errorf(inManifest(fmt.Sprint("/files/", i)), hintRepack, "%s is listed twice, or cannot be listed", entry.Path)
		case f == nil:
			p.errorf(inFile(entry.Path), hintRepack, "listed in the manifest, but missing")
		case f.err == nil && (f.Size != entry.Bytes || f.sha256 != entry.SHA256):
			p.errorf(inFile(entry.Path), likelyCause(f, entry), "not the listed bytes: stated %d bytes with SHA-256 %.12s…, found %d with %.12s…",
				entry.Bytes, entry.SHA256, f.Size, f.sha256)
		}
		listed[entry.Path] = true
	}
	return listed
}

// likelyCause guesses how a file came to differ from its entry.
func likelyCause(f *file, entry schema.Listed) string {
	firstLine, _, _ := bytes.Cut(f.head, []byte("\n"))
	crlf := bytes.HasSuffix(firstLine, []byte("\r"))
	marked := !bytes.Equal(text.Decode(firstLine), firstLine)
	isCSV := strings.HasSuffix(f.Name, ".csv")
	switch {
	case bytes.HasPrefix(f.head, []byte("version https://git-lfs")):
		return "this is a Git LFS pointer, not the file; run git lfs pull"
	case isCSV && (marked || bytes.ContainsAny(firstLine, ";\t\"")):
		return "a spreadsheet has saved it again; " + hintRepack
	case isCSV && crlf:
		return "its line ends are now CRLF, from Git (core.autocrlf) or a spreadsheet; verify the zip instead"
	case crlf:
		return "its line ends are now CRLF, as Git (core.autocrlf) converts them; verify the zip, or mark the folder -text in .gitattributes"
	case marked:
		return "an editor has saved it again with a byte order mark; " + hintRepack
	case isCSV:
		return "it was edited, cut short or saved again by a spreadsheet; " + hintRepack
	case f.Size < entry.Bytes:
		return "it was edited or cut short; " + hintRepack
	}
	return "it was changed after packing; " + hintRepack
}

// checkCalledFor finds files that were dropped, or added, together with their entry.
func checkCalledFor(s *subject, p *pass, listed map[string]bool) {
	authored := slices.Concat(s.protocol.WorkflowFiles(), s.protocol.BodyFiles(), []string{schema.MethodFile})
	raw := s.rawFiles()
	needed := authored
	if !s.frozen() {
		needed = slices.Concat(authored, raw)
	}
	optional := []string{schema.RequestsFile, schema.RecordsFile, schema.CapturesFile}
	isNeeded := map[string]bool{}
	for _, name := range needed {
		isNeeded[name] = true
		if !listed[name] && s.byName[name] == nil && (!s.fromElsewhere() || !slices.Contains(optional, name)) {
			p.errorf(inFile(name), "a bundle with this protocol must hold it", "missing")
		}
	}
	for _, entry := range s.manifest.Files {
		if !isNeeded[entry.Path] && !schema.IsDerivedFile(entry.Path) && !schema.IsWorkflowFile(entry.Path) {
			p.warnf(inFile(entry.Path), "no check vouches for what it says; remove it, or declare it in the protocol",
				"the protocol has no use for this file")
		}
	}
}
