package verify_test

import (
	"bytes"
	"encoding/csv"
	"encoding/json/jsontext"
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"evidence/bundle"
	"evidence/internal/jsontree"
	"evidence/internal/marks"
	"evidence/internal/tally"
	"evidence/schema"
	"evidence/verify"
)

// forgery is a bundle's files in the hands of someone who knows the format.
// Its methods panic when a test asks for something that is not there.
type forgery map[string][]byte

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func examplePath(name string) string {
	return filepath.Join("..", "examples", name, "workflow-bundle.zip")
}

func forge(example string) forgery {
	b := must(bundle.Open(examplePath(example)))
	defer b.Close()
	f := forgery{}
	for _, file := range b.Files {
		f[file.Name] = must(file.ReadAll(schema.MaxDocumentBytes))
	}
	return f
}

func (f forgery) verify(opts verify.Options) *verify.Report {
	var files []bundle.File
	for name, content := range f {
		files = append(files, bundle.Bytes(name, content))
	}
	return verify.Bundle("forged", bundle.New(files...), opts)
}

func (f forgery) replace(file, old, replacement string) {
	if !bytes.Contains(f[file], []byte(old)) {
		panic(file + " has no " + old)
	}
	f[file] = bytes.Replace(f[file], []byte(old), []byte(replacement), 1)
}

// set puts a JSON value at a pointer, or deletes the member there if it is "".
func (f forgery) set(file, pointer, value string) {
	tree := must(jsontree.Parse(f[file]))
	path := slices.Collect(jsontext.Pointer(pointer).Tokens())
	parent, name := tree.Get(path[:len(path)-1]...), path[len(path)-1]
	switch {
	case value == "":
		parent.Delete(name)
	case parent.Get(name) != nil:
		*parent.Get(name) = *must(jsontree.Parse([]byte(value)))
	default:
		parent.Set(name, jsontext.Value(value))
	}
	f[file] = tree.Indented()
}

// row is a CSV row by column name.
type row map[string]string

func (f forgery) rows(file string) (header []string, rows []row) {
	records := must(csv.NewReader(bytes.NewReader(f[file])).ReadAll())
	for _, record := range records[1:] {
		r := row{}
		for i, name := range records[0] {
			r[name] = record[i]
		}
		rows = append(rows, r)
	}
	return records[0], rows
}

func (f forgery) setRows(file string, header []string, rows []row) {
	records := [][]string{header}
	for _, r := range rows {
		var record []string
		for _, name := range header {
			record = append(record, r[name])
		}
		records = append(records, record)
	}
	var out bytes.Buffer
	_ = csv.NewWriter(&out).WriteAll(records)
	f[file] = out.Bytes()
}

// pairs reads "column=value, column=value".
func pairs(text string) row {
	r := row{}
	for pair := range strings.SplitSeq(text, ", ") {
		name, value, _ := strings.Cut(pair, "=")
		r[name] = value
	}
	return r
}

func (r row) has(cells row) bool {
	for name, value := range cells {
		if r[name] != value {
			return false
		}
	}
	return true
}

// rewrite replaces the first row that has the cells in where.
func (f forgery) rewrite(file, where string, with func(row) []row) {
	header, rows := f.rows(file)
	i := slices.IndexFunc(rows, func(r row) bool { return r.has(pairs(where)) })
	f.setRows(file, header, slices.Replace(rows, i, i+1, with(rows[i])...))
}

func (f forgery) find(file, where string) (found row) {
	f.rewrite(file, where, func(r row) []row { found = r; return []row{r} })
	return found
}

func (f forgery) edit(file, where, cells string) {
	f.rewrite(file, where, func(r row) []row { maps.Copy(r, pairs(cells)); return []row{r} })
}

func (f forgery) drop(file, where string) { f.rewrite(file, where, func(row) []row { return nil }) }

func (f forgery) double(file, where string) {
	f.rewrite(file, where, func(r row) []row { return []row{r, r} })
}

func (f forgery) listed() (listed []schema.Listed) {
	for _, name := range slices.Sorted(maps.Keys(f)) {
		if name != schema.ManifestFile {
			listed = append(listed, schema.List(name, f[name]))
		}
	}
	return listed
}

// rehash brings the manifest's hashes up to date.
func (f forgery) rehash() {
	f.set(schema.ManifestFile, "/files", string(must(schema.Encode(f.listed()))))
	if _, protocol, err := schema.DecodeManifest(f[schema.ManifestFile]); err == nil {
		f.set(schema.ManifestFile, "/protocol_sha256", `"`+protocol.Digest()+`"`)
	}
}

// rederive brings the derived files, the marks and the state up to date too.
func (f forgery) rederive() {
	f.rehash()
	_, protocol, err := schema.DecodeManifest(f[schema.ManifestFile])
	reader := tally.NewReader(must(protocol, err))
	for name, content := range f {
		if reader.Wants(name) {
			_ = reader.Read(name, bytes.NewReader(content), int64(len(content)))
		}
	}
	captures, _ := schema.DecodeCaptures(f[schema.CapturesFile])
	t := reader.Tally(captures)
	maps.Copy(f, must(t.Files(f.listed())))
	f[schema.MethodFile], _, _ = marks.Fill(schema.MethodFile, f[schema.MethodFile], tally.Marks(&t.Summary))
	f.set(schema.ManifestFile, "/state", `"`+string(t.Summary.State)+`"`)
	f.rehash()
}

// freeze returns the freeze that the bundle's author could have published.
func (f forgery) freeze() *verify.Freeze {
	frozen := maps.Clone(f)
	frozen.set(schema.ManifestFile, "/state", `"FROZEN"`)
	frozen.set(schema.ManifestFile, "/run", "")
	return must(verify.ParseFreeze(frozen[schema.ManifestFile]))
}

// expectNothing removes every expectation, so that only cross-examination is left.
func (f forgery) expectNothing() {
	tree := must(jsontree.Parse(f[schema.ManifestFile]))
	for _, scenario := range tree.Get("protocol", "scenarios").Members() {
		for _, strategy := range scenario.Value.Get("expect").Members() {
			outputs := strategy.Value.Get("outputs")
			scenario.Value.Get("expect").Set(strategy.Name, struct{}{})
			if outputs != nil { // which is also what gets them captured
				scenario.Value.Get("expect", strategy.Name).Set("outputs", outputs)
			}
		}
	}
	f[schema.ManifestFile] = tree.Indented()
}
