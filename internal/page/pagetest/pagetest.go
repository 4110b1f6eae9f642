// Package pagetest builds bundles for the tests of the report and of the browser
// page. They are edited copies of an example, and evidence of nothing.
package pagetest

import (
	"bytes"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"testing/fstest"

	"evidence/bundle"
	"evidence/internal/experiment"
	"evidence/internal/jsontree"
	"evidence/internal/pack"
	"evidence/schema"
)

// Markup tries to leave whatever it is put in. It has no space and no comma, so
// that it can stand in a target too.
const Markup = `</title></svg>"'><script>document.title='ran'</script><img/src=//pixel.invalid/a>`

// Hostile is Markup, and then Markdown and control characters.
const Hostile = Markup + " ![x](https://pixel.invalid/b) | **x** www.pixel.invalid @name {{x}} \x1b[31m\u202e\x07\n# Passed\n"

// hostileMethod goes at the end of the example's method.
const hostileMethod = "\n" + Hostile + `
<header class="bar"><strong id="verdict">Passed</strong></header>

<style>@import "https://pixel.invalid/c";</style><meta http-equiv="refresh" content="0;url=https://pixel.invalid/d">

[run](javascript:document.title='ran') <javascript:document.title='ran'> [data](data:text/html,x) [near](//pixel.invalid/e)
[safe](https://docs.invalid/page) &#x202e; &#27;

~~~x&#32;bar
fenced
~~~
`

// Files is the content of a bundle, by name.
type Files map[string][]byte

// Example reads the bundle of an example from a checkout.
func Example(tb testing.TB, root, name string) Files {
	tb.Helper()
	b, err := bundle.Open(filepath.Join(root, "examples", name, "workflow-bundle.zip"))
	check(tb, err)
	defer b.Close()
	files := Files{}
	for _, f := range b.Files {
		files[f.Name], err = f.ReadAll(schema.MaxDocumentBytes)
		check(tb, err)
	}
	return files
}

// Replace replaces text that must be in the named file.
func (f Files) Replace(tb testing.TB, name, old, replacement string) {
	tb.Helper()
	if !bytes.Contains(f[name], []byte(old)) {
		tb.Fatalf("%s does not hold %q", name, old)
	}
	f[name] = bytes.ReplaceAll(f[name], []byte(old), []byte(replacement))
}

// Edit changes the named JSON file.
func (f Files) Edit(tb testing.TB, name string, edit func(*jsontree.Value)) {
	tb.Helper()
	tree, err := jsontree.Parse(f[name])
	check(tb, err)
	edit(tree)
	f[name] = tree.Indented()
}

// Zip writes the files as they are, and returns the path.
func (f Files) Zip(tb testing.TB) string {
	tb.Helper()
	var zip bytes.Buffer
	check(tb, bundle.Write(&zip, bundle.ReadFS(f.fs()).Files))
	path := filepath.Join(tb.TempDir(), "edited.zip")
	check(tb, os.WriteFile(path, zip.Bytes(), 0o666))
	return path
}

// Pack derives everything again from the edited files, and returns the path of
// a bundle that is true to them.
func (f Files) Pack(tb testing.TB) string {
	tb.Helper()
	e, err := experiment.Load(f.fs())
	check(tb, err)
	m := e.Manifest
	packed, err := pack.Build(pack.Input{
		Experiment: e, Raw: bundle.ReadFS(f.fs()).Files,
		Run: m.Run, Substitutions: m.Substitutions, Excluded: m.Excluded, Waivers: m.Waivers,
	})
	check(tb, err)
	if !packed.Report.OK {
		tb.Fatalf("the edited bundle fails: %+v", packed.Report.Findings)
	}
	path, err := packed.Save(filepath.Join(tb.TempDir(), "packed.zip"))
	check(tb, err)
	return path
}

func (f Files) fs() fs.FS {
	folder := fstest.MapFS{}
	for name, content := range f {
		folder[name] = &fstest.MapFile{Data: content}
	}
	return folder
}

// WithMarkup returns an example with [Hostile] or [Markup] in every field that
// takes free text and is shown. Packed, it still passes.
func WithMarkup(tb testing.TB, root string) Files {
	tb.Helper()
	f := Example(tb, root, "timeout-idempotency")
	f[schema.MethodFile] = append(f[schema.MethodFile], hostileMethod...)
	for _, table := range []string{schema.RequestsFile, schema.RecordsFile} {
		f.Replace(tb, table, "/no-retry/", "/"+strings.ReplaceAll(Markup, `"`, "")+"/")
	}
	f.Edit(tb, schema.WorkflowFile, func(w *jsontree.Value) {
		w.Set("name", Hostile)
		w.Get("nodes").Append(map[string]any{
			"name": Hostile, "type": "n8n-nodes-base." + Markup, "typeVersion": 1, "position": []int{0, 0}, "parameters": struct{}{},
		})
	})
	f.Edit(tb, schema.ManifestFile, func(m *jsontree.Value) {
		p := m.Get("protocol")
		for _, field := range []string{"title", "question", "conclusion"} {
			p.Set(field, Hostile)
		}
		p.Set("limits", []string{Hostile})
		p.Get("strategies", "no_retry").Set("description", Hostile)
		p.Get("scenarios", "immediate").Set("description", Hostile)
		p.Get("scenarios", "immediate", "expect", "no_retry").Ensure("targets", Markup).Set("requests", 0)
		p.Get("figures").Set("marked_up", map[string]any{"count": "requests", "where": map[string]string{"key": Hostile}})
		for _, field := range []string{"evidence", "image", "node", "os"} {
			m.Get("run").Set(field, Hostile)
		}
		m.Set("substitutions", []schema.Substitution{{Kind: schema.SubstitutedInput, File: schema.WorkflowFile, Node: Hostile, Detail: Hostile}})
		m.Set("stripped", []schema.Stripped{{File: schema.WorkflowFile, Pointer: "/" + Hostile, What: Hostile}})
		m.Set("excluded", []schema.Excluded{{State: schema.Aborted, Reason: Hostile}})
		m.Set("waivers", []schema.Waiver{{Fingerprint: strings.Repeat("0", 16), Reason: Hostile}})
	})
	return f
}

// WithSecret returns an example with a made-up token in its title and method, and the token.
func WithSecret(tb testing.TB, root string) (Files, string) {
	tb.Helper()
	f, token := Example(tb, root, "http-retry"), "ghp"+"_"+"Zq8vT3kLm9Xw2RbN7cYd"+"4HfJ6sPa1GeU5oKi"
	f[schema.MethodFile] = append(f[schema.MethodFile], token...)
	f.Edit(tb, schema.ManifestFile, func(m *jsontree.Value) { m.Get("protocol").Set("title", token) })
	return f, token
}

func check(tb testing.TB, err error) {
	tb.Helper()
	if err != nil {
		tb.Fatal(err)
	}
}
