package output

import (
	"encoding/json/v2"
	"encoding/xml"
	"io"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"unicode"

	"github.com/google/go-cmp/cmp"

	"evidence/schema"
	"evidence/verify"
)

func passed() *verify.Report {
	r := &verify.Report{
		Path: "good.zip", OK: true, Digest: "d1", State: schema.Verified,
		Checks: []verify.Result{
			{Check: verify.Rows, Status: verify.Passed, Covered: "140 observations"},
			{Check: verify.Signature, Status: verify.NotChecked, Covered: "unsigned"},
		},
		Contents: verify.Contents{Protocol: &schema.Protocol{Title: "Retries"}, Summary: &schema.Summary{Conclusion: "They work."}},
	}
	r.Figures.Set("sent", "70")
	r.Figures.Set("median", "")
	return r
}

func failed() *verify.Report {
	r := passed()
	r.Path, r.OK, r.Checks[0].Status = "dist/a, b.zip", false, verify.Failed
	r.Findings = []verify.Finding{
		{Check: verify.Rows, Severity: verify.Note, File: "summary.json", Pointer: "/cells/0", Message: "odd"},
		{Check: verify.Rows, Severity: verify.Error, File: "runs.csv", Line: 3, Message: "states 100%, recomputed 3", Hint: "Pack again."},
		{Check: verify.Rows, Severity: verify.Error, File: "runs.csv", Line: 4, Message: "states 2%, recomputed 1", Hint: "Pack again."},
	}
	return r
}

func printed(t *testing.T, format string, reports ...*verify.Report) string {
	t.Helper()
	var out strings.Builder
	w, err := New(format, &out)
	must(t, err)
	for _, r := range reports {
		must(t, w.Add(r))
	}
	must(t, w.Close())
	return out.String()
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func same(t *testing.T, got, want string) {
	t.Helper()
	if diff := cmp.Diff(want, got); diff != "" {
		t.Errorf("(-want +got):\n%s", diff)
	}
}

func holds(t *testing.T, got string, wants ...string) {
	t.Helper()
	for _, want := range wants {
		if !strings.Contains(got, want) {
			t.Errorf("no %q in:\n%s", want, got)
		}
	}
}

func TestUnknownFormat(t *testing.T) {
	if _, err := New("yaml", io.Discard); err == nil {
		t.Error("no error")
	}
}

func TestText(t *testing.T) {
	same(t, printed(t, "text", passed(), failed()), `PASSED  good.zip
  title   Retries
  state   VERIFIED
  digest  d1

  passed       rows         140 observations
  not checked  signature    unsigned

  Recomputed: sent = 70, median = n/a

  The author concludes: They work.

FAILED  dist/a, b.zip
  title   Retries
  state   VERIFIED
  digest  d1

  failed       rows         140 observations
  not checked  signature    unsigned

  Recomputed: sent = 70, median = n/a

  error [rows] runs.csv:3: states 100%, recomputed 3
  error [rows] runs.csv:4: states 2%, recomputed 1
    hint: Pack again.
  note [rows] summary.json at /cells/0: odd

1 passed, 1 failed.
`+caveat+"\n")
}

func TestConclusionNeedsVerifiedState(t *testing.T) {
	r := passed()
	r.State = schema.Mismatched // and passed under --allow-mismatch
	if got := printed(t, "text", r); strings.Contains(got, "They work") {
		t.Errorf("got:\n%s", got)
	}
}

func TestCleanScanTakesOneLine(t *testing.T) {
	r := &verify.Report{Path: "w.json", OK: true, Checks: []verify.Result{
		{Check: verify.Workflow, Status: verify.NotChecked}, {Check: verify.Credentials, Status: verify.Passed},
	}}
	same(t, printed(t, "text", r), "PASSED  w.json  (workflow not checked, credentials)\n")
}

func TestColour(t *testing.T) {
	var out strings.Builder
	must(t, (&textWriter{w: &out, colour: true}).Add(failed()))
	holds(t, out.String(), "\x1b[1;31mFAILED\x1b[0m")

	t.Setenv("TERM", "xterm")
	t.Setenv("NO_COLOR", "")
	file, err := os.Create(filepath.Join(t.TempDir(), "report.txt"))
	must(t, err)
	defer file.Close()
	if !colourAllowed() || wantsColour(file) {
		t.Error("want colour allowed, but not for a file")
	}
	if t.Setenv("NO_COLOR", "1"); colourAllowed() {
		t.Error("colour is allowed under NO_COLOR")
	}
}

func TestGitHub(t *testing.T) {
	holds(t, printed(t, "github", failed()),
		"FAILED  dist/a, b.zip\n",
		"\n::error file=dist/a%2C b.zip,title=evidence rows::runs.csv:3: states 100%25, recomputed 3%0Ahint: Pack again.\n",
		"\n::notice file=")
}

func TestAnnotationsPointAtFilesOnDisk(t *testing.T) {
	dir := t.TempDir()
	t.Chdir(dir)
	must(t, os.Mkdir("b", 0o777))
	must(t, os.WriteFile("b/runs.csv", nil, 0o666))
	for _, path := range []string{"b", "./b/", filepath.Join(dir, "b"), "b/runs.csv"} {
		r := failed()
		r.Path = path
		holds(t, printed(t, "github", r), "file=b/runs.csv,line=3,")
		holds(t, printed(t, "sarif", r), `"uri": "b/runs.csv"`, `"startLine": 3`)
	}

	r := failed()
	r.Findings = []verify.Finding{{Check: verify.Aggregates, Severity: verify.Error, File: "post.md", Line: 7, External: true}}
	holds(t, printed(t, "github", r), "file=post.md,line=7,")
}

func TestJUnit(t *testing.T) {
	var got junitSuites
	must(t, xml.Unmarshal([]byte(printed(t, "junit", passed(), failed())), &got))
	if got.Tests != 4 || got.Failures != 1 || got.Suites[0].Skipped != 1 {
		t.Fatalf("got %+v", got)
	}
	same(t, got.Suites[1].Cases[0].Failure.Message, "error: runs.csv:3: states 100%, recomputed 3")
}

func TestStrictFailureShows(t *testing.T) {
	r := passed()
	r.OK = false
	holds(t, printed(t, "text", r), StrictFailure)
	holds(t, printed(t, "github", r), "::error file=good.zip,title=evidence verdict::"+StrictFailure)
	holds(t, printed(t, "junit", r), `failures="1"`, StrictFailure)
	holds(t, printed(t, "sarif", r), `"level": "error"`, StrictFailure)
}

func sarifResults(t *testing.T, reports ...*verify.Report) []sarifResult {
	t.Helper()
	var log sarifLog
	must(t, json.Unmarshal([]byte(printed(t, "sarif", reports...)), &log))
	return log.Runs[0].Results
}

func TestSARIF(t *testing.T) {
	holds(t, printed(t, "sarif", passed()), `"results": []`)

	r := failed()
	r.Path, r.Findings[0].Message = "http:a b#.zip", `[click](https://x.invalid) {0} \`
	got := sarifResults(t, r)[0]
	same(t, got.Message.Text, `summary.json at /cells/0: \[click\](https://x.invalid) {{0}} \\`)
	same(t, got.Locations[0].Physical.Artifact.URI, "./http:a%20b%23.zip")
}

func TestFingerprintsAreDistinctAndStable(t *testing.T) {
	moved := failed()
	moved.Digest, moved.Findings = "d2", moved.Findings[1:]
	moved.Findings[0].Line, moved.Findings[0].Message = 30, "states 99%, recomputed 4"
	before, after := sarifResults(t, failed()), sarifResults(t, moved)
	if !cmp.Equal(before[1].Fingerprints, after[0].Fingerprints) || cmp.Equal(before[1].Fingerprints, before[2].Fingerprints) {
		t.Errorf("before %v, after %v", before, after)
	}
}

const hostile = "::stop-commands::x\n::error::x\r ###[error]x ##vso[task.complete]\x1b[2J\u009b\u202e\u2028</failure>]]>[[ATTACHMENT|/x]]"

func TestStrangersTextStaysText(t *testing.T) {
	r := passed()
	r.Path, r.Checks[0].Covered = hostile, hostile
	r.Contents.Protocol.Title, r.Contents.Summary.Conclusion = hostile, strings.Repeat(hostile+" ", 9)
	r.Figures.Set(hostile, "1")
	r.Findings = []verify.Finding{{Check: verify.Rows, Severity: verify.Note, File: hostile, Pointer: hostile, Message: hostile + "\xff", Hint: hostile}}

	var results strings.Builder
	cell := schema.Cell{Scenario: hostile, Strategy: hostile}
	must(t, Results(&results, &schema.Summary{
		Cells:      []schema.CellSummary{{Cell: cell}},
		Mismatches: []schema.Mismatch{{Cell: cell, Field: hostile}},
	}))
	outputs := map[string]string{"results": results.String()}
	for _, format := range Formats {
		outputs[format] = printed(t, format, r)
	}
	for format, out := range outputs {
		for line := range strings.SplitSeq(out, "\n") {
			command := strings.HasPrefix(strings.TrimSpace(line), "::") && !strings.HasPrefix(line, "::notice file=")
			steers := func(r rune) bool { return unicode.IsControl(r) || r == '\u202e' || r == '\u2028' }
			if command || strings.Contains(line, "##") || strings.ContainsFunc(line, steers) {
				t.Errorf("%s prints %q", format, line)
			}
		}
	}

	var asJSON verify.Report
	must(t, json.Unmarshal([]byte(outputs["json"]), &asJSON))
	same(t, asJSON.Findings[0].Hint, hostile)
	var asXML junitSuites
	must(t, xml.Unmarshal([]byte(outputs["junit"]), &asXML))
	if out := asXML.Suites[0].Cases[0].Output; !strings.Contains(out, "</failure>]]>") || strings.Contains(out, "[[ATTACHMENT") {
		t.Errorf("the test case's output is %q", out)
	}
}

func TestResults(t *testing.T) {
	retry := schema.Cell{Scenario: "超时", Strategy: "retry"}
	s := &schema.Summary{Cells: []schema.CellSummary{
		{Scenario: "control", Strategy: "retry", Observations: 10, Successes: 10, Requests: new(10)},
		{Cell: retry, Observations: 10, Requests: new(30), Mismatches: 10},
	}}
	for repetition := range 10 {
		s.Mismatches = append(s.Mismatches, schema.Mismatch{
			Cell: retry, Repetition: repetition + 1, Field: "requests", Expected: "2", Observed: "3",
		})
	}
	var out strings.Builder
	must(t, Results(&out, s))
	same(t, out.String(), `scenario  strategy  successes  requests  mismatches
control   retry         10/10        10
超时      retry          0/10        30          10

scenario  strategy  mismatch  expected  observed  in repetition
超时      retry     requests  2         3         1 2 3 4 … 10
`)
}
