package reproduce_test

import (
	"cmp"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"testing/fstest"

	"evidence/bundle"
	"evidence/internal/experiment"
	"evidence/internal/n8n/cache"
	"evidence/internal/n8n/install"
	"evidence/internal/pack"
	"evidence/internal/reproduce"
	"evidence/internal/runner"
	"evidence/schema"
	"evidence/verify"
)

// stranger describes a bundle with one made-up row, whose trigger leads to the node "Next".
type stranger struct {
	protocol string // further lines
	next     string // the node's type and parameters
	run      schema.Provenance
}

// unzipped writes the bundle to a new folder.
func (s stranger) unzipped(t *testing.T) string {
	t.Helper()
	e, err := experiment.Load(fstest.MapFS{
		schema.ProtocolFile: {Data: []byte("id: made-up\ntitle: Made up\nlimits: [Nothing ran.]\nscenarios: {one: {executions: 100}}\n" + s.protocol)},
		schema.MethodFile:   {Data: []byte("None.\n")},
		schema.WorkflowFile: {Data: fmt.Appendf(nil, `{"name": "w", "connections": {"Start": {"main": [[{"node": "Next", "type": "main", "index": 0}]]}}, "nodes": [
			{"name": "Start", "type": "n8n-nodes-base.manualTrigger", "typeVersion": 1, "position": [0, 0], "parameters": {}},
			{"name": "Next", "typeVersion": 1, "position": [0, 0], "type": %s}]}`, cmp.Or(s.next, node("noOp", "")))},
	})
	if err != nil {
		t.Fatal(err)
	}
	rows, exits := "scenario,strategy,repetition,outcome,exits\n", ""
	if s.run.Driver == runner.CLIDriver {
		exits = strings.TrimSpace(strings.Repeat("0 ", 100))
	}
	for i := range e.Protocol.Repetitions {
		rows += fmt.Sprintf("one,default,%d,success,%s\n", i+1, exits)
	}
	raw := []bundle.File{bundle.Bytes(schema.RunsFile, []byte(rows)), bundle.Bytes("costs.csv", []byte("cents\n1\n"))}
	s.run.Source = schema.Elsewhere
	packed, err := pack.Build(pack.Input{Experiment: e, Run: &s.run, Raw: raw})
	if err != nil {
		t.Fatal(err)
	}
	dir, err := packed.Save(filepath.Join(t.TempDir(), "bundle"))
	if err != nil {
		t.Fatal(err, packed.Report.Findings)
	}
	return dir
}

func node(nodeType, parameters string) string {
	return fmt.Sprintf(`"n8n-nodes-base.%s", "parameters": {%s}`, nodeType, parameters)
}

func verified(t *testing.T, dir string) (*bundle.Bundle, *verify.Report) {
	t.Helper()
	b, err := bundle.Open(dir)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { b.Close() })
	return b, verify.Bundle("theirs", b, verify.Options{})
}

func (s stranger) prepare(t *testing.T, options runner.Options) (*reproduce.Job, error) {
	t.Helper()
	b, report := verified(t, s.unzipped(t))
	return reproduce.Prepare(b, report, options)
}

func TestWhatABundleChooses(t *testing.T) {
	type run = schema.Provenance
	for _, tc := range []struct {
		bundle      stranger
		caller      runner.Options
		n8n, driver string
	}{
		{stranger{}, runner.Options{}, install.Pinned, "server"},
		{stranger{protocol: "n8n: 2.1.0\ndriver: cli"}, runner.Options{}, "2.1.0", "cli"},
		{stranger{protocol: "n8n: 2.1.0", run: run{N8N: "2.2.0", Driver: "cli"}}, runner.Options{}, "2.2.0", "cli"},
		{stranger{run: run{N8N: "2.2.0", Image: "images.invalid/n8n:2.2.0", Driver: "remote", Parallel: 200}}, runner.Options{}, "2.2.0", "server"},
		{stranger{run: run{N8N: "02.2.0", Driver: "cli"}}, runner.Options{N8N: "/opt/n8n", Driver: "server"}, "/opt/n8n", "server"},
	} {
		job, err := tc.bundle.prepare(t, tc.caller)
		if err != nil {
			t.Fatal(err)
		}
		if o := job.Options; o.N8N != tc.n8n || o.Driver != tc.driver || o.Remote != nil || o.Parallel != 1 {
			t.Errorf("%+v: got %+v", tc.bundle, o)
		}
	}
}

func TestWhatABundleCannotChoose(t *testing.T) {
	const notVersion = "not a plain version number"
	refused := map[stranger]string{
		{protocol: "n8n: 02.41.1"}:                                                            notVersion, // would be a folder's name
		{protocol: "env: {NODE_OPTIONS: --require=x}"}:                                        "would configure n8n",
		{protocol: "env: {db_type: postgresdb}"}:                                              "would configure n8n",
		{protocol: "tables: {costs: {cents: integer}}"}:                                       "tables",
		{next: node("readWriteFile", "")}:                                                     "this machine's files",
		{next: node("executeWorkflow", `"workflowId": "7"`)}:                                  "subworkflows do not list",
		{next: node("executeWorkflow", `"source": "localFile", "workflowPath": "../w.json"`)}: "from outside the experiment",
	}
	for s, want := range refused {
		if _, err := s.prepare(t, runner.Options{}); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%+v: got %v, want %q", s, err, want)
		}
	}

	// The manifest's schema refuses most of these already. Prepare does not rely on that.
	b, report := verified(t, stranger{}.unzipped(t))
	for _, spec := range []string{"02.41.1", "./n8n", "/tmp", "docker:images.invalid/n8n", "latest", "^2.0.0", "2.41.1-x.tgz", "npm:other@1.0.0"} {
		report.Contents.Manifest.Run.N8N = spec
		if _, err := reproduce.Prepare(b, report, runner.Options{}); err == nil || !strings.Contains(err.Error(), notVersion) {
			t.Errorf("n8n %s: got %v", spec, err)
		}
	}
}

func TestOnlyVerifiedBytesRun(t *testing.T) {
	for name, edit := range map[string][2]string{schema.WorkflowFile: {"1 + 1", "2 + 2"}, schema.ManifestFile: {"Made up", "Made UP"}} {
		dir := stranger{next: node("code", `"jsCode": "1 + 1"`)}.unzipped(t)
		b, report := verified(t, dir)
		content, err := os.ReadFile(filepath.Join(dir, name))
		if err := cmp.Or(err, os.WriteFile(filepath.Join(dir, name), []byte(strings.Replace(string(content), edit[0], edit[1], 1)), 0o666)); err != nil {
			t.Fatal(err)
		}
		if _, err := reproduce.Prepare(b, report, runner.Options{}); err == nil || !strings.Contains(err.Error(), name+" has changed") {
			t.Errorf("with %s changed after verifying: got %v", name, err)
		}
		b, report = verified(t, dir)
		if _, err := reproduce.Prepare(b, report, runner.Options{}); err == nil {
			t.Errorf("with %s changed before verifying: no error", name)
		}
	}
}

func TestBrief(t *testing.T) {
	t.Setenv(cache.Variable, t.TempDir())
	const inline = `{\"nodes\": [{\"name\": \"Inner\", \"type\": \"n8n-nodes-base.code\", \"parameters\": {\"jsCode\": \"inner()\"}}], \"connections\": {}}`
	for s, wants := range map[stranger][]string{
		{}: {"code    none", "rows were collected elsewhere", "the default, as the bundle names no version"},
		{next: node("code", `"jsCode": "first()\n\n\n\n\r\u001b[1AhiddenOne()\u2028hiddenTwo() // ##[x]"`)}: {
			"Code in workflow.json, Next:\n  jsCode\n    | first()\n" + `    | \r\x1b[1AhiddenOne()\u2028hiddenTwo() // #\#[x]` + "\n", "2 lines in 1 place",
		},
		{next: node("set", `"a": [{"b": "={{ deep() }}"}]`)}:                                   {"  a.0.b\n    | ={{ deep() }}"},
		{next: node("html", `"html": "<p>{{ unmarked() }}</p>"`)}:                              {"unmarked()"},
		{next: node("sort", `"type": "code", "code": "return compare()"`)}:                     {"compare()"},
		{next: node("merge", `"mode": "combineBySql", "query": "SELECT sql()"`)}:               {"sql()"},
		{next: node("executeWorkflow", `"source": "parameter", "workflowJson": "`+inline+`"`)}: {"Inner:\n  jsCode\n    | inner()"},
		{protocol: "env: {SHOP: north}\nrepetitions: 1000\ntime_limit_ms: 3600000"}: {
			`$env.SHOP = "north"`, "100000 executions in 1000 repetitions", "each may take 1h0m0s: about 260 days",
		},
		{run: schema.Provenance{N8N: "1.0.0", Image: "images.invalid/n8n"}}: {
			"1.0.0 (the bundle's choice)", "npm will download it", "older than " + install.Pinned, "which a bundle cannot choose",
		},
	} {
		job, err := s.prepare(t, runner.Options{})
		if err != nil {
			t.Fatal(err)
		}
		var got strings.Builder
		if err := job.Brief(&got); err != nil {
			t.Fatal(err)
		}
		for _, want := range wants {
			if !strings.Contains(got.String(), want) {
				t.Errorf("no %q in:\n%s", want, &got)
			}
		}
	}
}

func TestCheckOutput(t *testing.T) {
	t.Chdir(t.TempDir())
	if err := cmp.Or(os.WriteFile("a.zip", nil, 0o666), os.MkdirAll("folder/inner", 0o777)); err != nil {
		t.Fatal(err)
	}
	if err := cmp.Or(os.Symlink("a.zip", "link.zip"), os.Symlink(filepath.Join("folder", "inner"), "shortcut")); err != nil {
		t.Skip(err)
	}
	for _, tc := range []struct {
		output, original string
		allowed          bool
	}{
		{"b.zip", "a.zip", true}, {"new/a.zip", "a.zip", true}, {"folder.zip", "folder", true},
		{"a.zip", "a.zip", false}, {"new/../a.zip", "a.zip", false}, {"a.zip", "link.zip", false}, {"link.zip", "a.zip", false},
		{"folder/", "folder", false}, {"folder/new/b.zip", "folder", false}, {"shortcut/b.zip", "folder", false}, {"b.zip", ".", false},
	} {
		if err := reproduce.CheckOutput(tc.output, tc.original); (err == nil) != tc.allowed {
			t.Errorf("writing %s for %s: got %v", tc.output, tc.original, err)
		}
	}
}
