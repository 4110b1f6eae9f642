package pack

import (
	"fmt"
	"os"
	"regexp"
	"slices"
	"strings"

	"evidence/bundle"
	"evidence/internal/jsontree"
	"evidence/internal/text"
	"evidence/schema"
)

// addCaptures adds execution-checks.json, less what n8n's errors tell of the
// machine that ran it.
func (b *builder) addCaptures(f bundle.File) (*schema.Captures, error) {
	saved, err := f.ReadAll(schema.MaxDocumentBytes)
	if err != nil {
		return nil, err
	}
	tree, err := jsontree.Parse(text.Decode(saved))
	if err != nil {
		return nil, schema.Problems{{File: f.Name, Message: err.Error()}}
	}
	if dropStacks(tree) {
		b.noteStripped("stack traces")
	}
	if home, err := os.UserHomeDir(); err == nil && hideFolder(tree, home) {
		b.noteStripped("the path of the home folder")
	}
	b.documents[f.Name] = tree.Indented()
	return schema.DecodeCaptures(b.documents[f.Name])
}

func (b *builder) noteStripped(what string) {
	if note := (schema.Stripped{File: schema.CapturesFile, What: what}); !slices.Contains(b.manifest.Stripped, note) {
		b.manifest.Stripped = append(b.manifest.Stripped, note)
	}
}

// dropStacks removes each member called stack that holds a JavaScript stack trace.
func dropStacks(v *jsontree.Value) (dropped bool) {
	if strings.Contains(v.Get("stack").Text(), "\n    at ") {
		v.Delete("stack")
		dropped = true
	}
	for _, item := range v.Items() {
		dropped = dropStacks(item) || dropped
	}
	for _, member := range v.Members() {
		dropped = dropStacks(member.Value) || dropped
	}
	return dropped
}

// hideFolder writes ~ for a folder wherever it starts a path.
func hideFolder(tree *jsontree.Value, folder string) (hidden bool) {
	if len(folder) < 2 {
		return false
	}
	start := regexp.MustCompile(fmt.Sprintf(`(^|[\s'"(=]|file://)%s([/\\]|$)`, regexp.QuoteMeta(folder)))
	tree.Strings(func(s *jsontree.Value) {
		if strings.Contains(s.Text(), folder) && start.MatchString(s.Text()) {
			s.SetText(start.ReplaceAllString(s.Text(), "$1~$2"))
			hidden = true
		}
	})
	return hidden
}
