package diff_test

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"testing"
	"testing/fstest"

	"evidence/bundle"
	"evidence/internal/diff"
	"evidence/internal/experiment"
	"evidence/internal/pack"
	"evidence/schema"
	"evidence/verify"
)

// made describes a bundle of made-up rows, with one cell unless it has others.
type made struct {
	runs     []run
	others   []string // further scenarios, with the same runs
	without  []string // columns of runs.csv, and files, to leave out
	expect   string
	protocol string // further lines
	nodes    string // beside the trigger
	rest     string // the workflow's other members
	run      *schema.Provenance
	files    map[string]string
	waivers  []schema.Waiver
}

// run is an observation. Each letter of calls is a request to the path of that
// name; those in upper case leave a record.
type run struct {
	calls       string
	failed      bool
	ms, stopped int
	exits       string
}

func calls(each ...string) (runs []run) {
	for _, calls := range each {
		runs = append(runs, run{calls: calls})
	}
	return runs
}

func (m made) pack(t *testing.T) *verify.Report {
	t.Helper()
	scenarios := append([]string{"one"}, m.others...)
	protocol := fmt.Appendf(nil, "id: made-up\ntitle: Made up\nlimits: [Nothing ran.]\nrepetitions: %d\n%s\nscenarios:\n", len(m.runs), m.protocol)
	for _, name := range scenarios {
		protocol = fmt.Appendf(protocol, `  %s: {http: {"/keep/*": [{commit: true}], "*": [{status: 200}]}, expect: {default: {%s}}}`+"\n", name, m.expect)
	}
	e, err := experiment.Load(fstest.MapFS{
		schema.ProtocolFile: {Data: protocol},
		schema.MethodFile:   {Data: []byte("None.\n")},
		schema.WorkflowFile: {Data: fmt.Appendf(nil, `{"name": "w", %s, "nodes": [%s
			{"name": "Start", "type": "n8n-nodes-base.manualTrigger", "typeVersion": 1, "position": [0, 0], "parameters": {}}]}`,
			cmp.Or(m.rest, `"connections": {}`), m.nodes)},
		"body.txt": {Data: []byte(m.files["body.txt"])},
	})
	if err != nil {
		t.Fatal(err)
	}
	raw := m.rows(scenarios)
	if captures, ok := m.files[schema.CapturesFile]; ok {
		raw = append(raw, bundle.Bytes(schema.CapturesFile, []byte(captures)))
	}
	packed, err := pack.Build(pack.Input{Experiment: e, Raw: raw, Waivers: m.waivers, Run: cmp.Or(m.run, &schema.Provenance{Source: schema.Elsewhere})})
	if err != nil {
		t.Fatal(err)
	}
	return packed.Report
}

func (m made) rows(scenarios []string) []bundle.File {
	tables := map[string][][]string{
		schema.RunsFile:     {strings.Fields("scenario strategy repetition outcome duration_ms exits requests records stopped")},
		schema.RequestsFile: {strings.Fields("scenario strategy repetition seq attempt received_at target reply")},
		schema.RecordsFile:  {strings.Fields("scenario strategy repetition request_seq target")},
	}
	for _, scenario := range scenarios {
		for i, r := range m.runs {
			add := func(file string, cells ...any) {
				row := []string{scenario, "default", fmt.Sprint(i + 1)}
				for _, cell := range cells {
					row = append(row, fmt.Sprint(cell))
				}
				tables[file] = append(tables[file], row)
			}
			attempts, records := map[rune]int{}, 0
			for _, call := range r.calls {
				attempts[call]++
				seq, target := len(tables[schema.RequestsFile]), fmt.Sprintf("POST api.invalid/%c", call)
				if 'A' <= call && call <= 'Z' {
					records, target = records+1, fmt.Sprintf("POST api.invalid/keep/%c", call)
					add(schema.RecordsFile, seq, target)
				}
				add(schema.RequestsFile, seq, attempts[call], "2027-01-01T00:00:00.000Z", target, 200)
			}
			outcome := schema.Success
			if r.failed {
				outcome = schema.Failure
			}
			add(schema.RunsFile, outcome, r.ms, r.exits, len([]rune(r.calls)), records, r.stopped)
		}
	}
	return m.write(tables)
}

func (m made) write(tables map[string][][]string) (files []bundle.File) {
	for name, rows := range tables {
		var csv strings.Builder
		for _, row := range rows {
			var kept []string
			for i, cell := range row {
				if !slices.Contains(m.without, rows[0][i]) {
					kept = append(kept, cell)
				}
			}
			csv.WriteString(strings.Join(kept, ",") + "\n")
		}
		if !slices.Contains(m.without, name) {
			files = append(files, bundle.Bytes(name, []byte(csv.String())))
		}
	}
	return files
}

func compare(t *testing.T, a, b made, tolerance string) *diff.Comparison {
	t.Helper()
	var parsed diff.Tolerance
	var err error
	if tolerance != "" {
		parsed, err = diff.ParseTolerance(tolerance)
	}
	reportA, reportB := a.pack(t), b.pack(t)
	c, compareErr := diff.Compare(reportA, reportB, parsed)
	if err := cmp.Or(err, compareErr); err != nil {
		t.Fatalf("%v\nA: %v\nB: %v", err, reportA.Findings, reportB.Findings)
	}
	return c
}

func lines(differences []diff.Difference) (all []string) {
	for _, d := range differences {
		all = append(all, strings.TrimPrefix(fmt.Sprintf("%s: %s: %s | %s", d.Where, d.What, d.A, d.B), ": "))
	}
	return all
}
