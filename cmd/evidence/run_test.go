package main

import (
	"bytes"
	"encoding/csv"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/rogpeppe/go-internal/testscript"

	"evidence/bundle"
	"evidence/examples"
	"evidence/internal/experiment"
	"evidence/internal/n8n/cache"
	"evidence/internal/n8n/n8ntest"
	"evidence/schema"
)

// TestRehearsals runs testdata/rehearsal, whose scripts start a real n8n.
func TestRehearsals(t *testing.T) {
	n8ntest.Install(t)
	installs, err := cache.Dir()
	if err != nil {
		t.Fatal(err)
	}
	params := scriptParams(t, "rehearsal")
	setup := params.Setup
	params.Setup = func(env *testscript.Env) error {
		env.Setenv("EVIDENCE_CACHE", installs)
		return setup(env)
	}
	testscript.Run(t, params)
}

// mustRun runs a command in this process, and returns all that it printed.
func mustRun(t *testing.T, args ...string) string {
	t.Helper()
	var printed bytes.Buffer
	if status := run(t.Context(), append([]string{"evidence"}, args...), nil, &printed, &printed); status != exitPassed {
		t.Fatalf("evidence %s: exit status %d\n%s", strings.Join(args, " "), status, &printed)
	}
	return printed.String()
}

// countRows counts the rows of a table by some of their columns, as lines such as
// "10 × control_200 retry", in order of first appearance.
func countRows(t *testing.T, file string, columns ...string) string {
	t.Helper()
	content, err := os.ReadFile(file)
	if err != nil {
		t.Fatal(err)
	}
	rows, err := csv.NewReader(bytes.NewReader(content)).ReadAll()
	if err != nil {
		t.Fatal(err)
	}
	var counts schema.Ordered[int]
	for _, row := range rows[1:] {
		var cells []string
		for _, column := range columns {
			cells = append(cells, row[slices.Index(rows[0], column)])
		}
		key := strings.Join(cells, " ")
		n, _ := counts.Get(key)
		counts.Set(key, n+1)
	}
	var lines strings.Builder
	for key, n := range counts.All() {
		fmt.Fprintf(&lines, "%d × %s\n", n, key)
	}
	return lines.String()
}

func sameLines(t *testing.T, what, want, got string) {
	t.Helper()
	tidy := func(table string) (lines []string) {
		for line := range strings.Lines(strings.TrimSpace(table)) {
			lines = append(lines, strings.Join(strings.Fields(line), " "))
		}
		return lines
	}
	if diff := cmp.Diff(tidy(want), tidy(got)); diff != "" {
		t.Errorf("%s (-want +got):\n%s", what, diff)
	}
}

func sameRuns(t *testing.T, want, out string) {
	t.Helper()
	got := countRows(t, filepath.Join(out, schema.RunsFile), "scenario", "strategy", "outcome", "requests", "records", "exits")
	sameLines(t, schema.RunsFile, want, got)
}

// exampleResults has, for each example, the observations by scenario, strategy,
// outcome, requests, records and exit codes. They are stated here a second time,
// so that no edit of a protocol can change them unnoticed.
var exampleResults = map[string]struct {
	runs               string
	figures            []string
	attempts, accepted string // by recipient
}{
	"http-retry": {runs: `
		10 × control_200        no_retry success 1 0
		10 × control_200        retry    success 1 0
		10 × recover_429        no_retry failure 1 0
		10 × recover_429        retry    success 3 0
		10 × recover_500        no_retry failure 1 0
		10 × recover_500        retry    success 3 0
		10 × recover_timeout    no_retry failure 1 0
		10 × recover_timeout    retry    success 3 0
		10 × persistent_429     no_retry failure 1 0
		10 × persistent_429     retry    failure 3 0
		10 × persistent_500     no_retry failure 1 0
		10 × persistent_500     retry    failure 3 0
		10 × persistent_timeout no_retry failure 1 0
		10 × persistent_timeout retry    failure 3 0`,
		figures: []string{
			"control_without = 10,", "control_with = 10,", "recovered_without = 0,", "recovered_with = 30,",
			"failed_without = 30,", "failed_with = 30,", "sent_without = 70,", "sent_with = 190,", "multiplier = 2.714,",
		},
	},
	"timeout-idempotency": {runs: `
		10 × immediate   no_retry       success 1 1
		10 × immediate   retry_no_key   success 1 1
		10 × immediate   retry_with_key success 1 1
		10 × one_delayed no_retry       failure 1 1
		10 × one_delayed retry_no_key   success 2 2
		10 × one_delayed retry_with_key success 2 1
		10 × two_delayed no_retry       failure 1 1
		10 × two_delayed retry_no_key   success 3 3
		10 × two_delayed retry_with_key success 3 1
		10 × all_delayed no_retry       failure 1 1
		10 × all_delayed retry_no_key   failure 3 3
		10 × all_delayed retry_with_key failure 3 1`,
	},
	"smtp-retry": {runs: `
		1 × transient       batch    success 4 3 0
		1 × transient       one_item success 3 2 0
		1 × transient_twice one_item success 5 4 0 0
		1 × permanent       one_item failure 2 0 1`,
		attempts: `
		2 × transient       batch    first@example.invalid
		2 × transient       batch    retry@example.invalid
		1 × transient       one_item first@example.invalid
		2 × transient       one_item retry@example.invalid
		2 × transient_twice one_item first@example.invalid
		3 × transient_twice one_item retry@example.invalid
		2 × permanent       one_item fail@example.invalid`,
		accepted: `
		2 × transient       batch    first@example.invalid
		1 × transient       batch    retry@example.invalid
		1 × transient       one_item first@example.invalid
		1 × transient       one_item retry@example.invalid
		2 × transient_twice one_item first@example.invalid
		2 × transient_twice one_item retry@example.invalid`,
	},
	"retry-after": {runs: `
		3 × limited_once   built_in  success 2 0
		3 × limited_once   wait_node success 2 0
		3 × always_limited built_in  failure 3 0
		3 × always_limited wait_node failure 3 0`,
	},
	"retry-limits": {runs: `
		3 × control_200   ten_tries success 1 0
		3 × control_200   one_try   success 1 0
		3 × always_500    ten_tries failure 5 0
		3 × always_500    one_try   failure 2 0
		3 × error_in_body ten_tries failure 5 0
		3 × error_in_body one_try   failure 2 0`,
	},
	"batch-retry": {runs: `
		3 × none_fails   stop_on_error     success 3 3
		3 × none_fails   continue_on_error success 3 3
		3 × first_fails  stop_on_error     failure 9 6
		3 × first_fails  continue_on_error failure 9 6
		3 × second_fails stop_on_error     failure 9 6
		3 × second_fails continue_on_error failure 3 2`,
	},
	"idempotency-conflict": {runs: `
		3 × immediate  quick   success 1 1
		3 × immediate  patient success 1 1
		3 × immediate  stamped success 1 1
		3 × slow_first quick   failure 3 1
		3 × slow_first patient success 2 1
		3 × slow_first stamped failure 3 1`,
		figures: []string{"quick_conflicts = 6,", "stamped_rejections = 6,"},
	},
	"broken-replies": {runs: `
		3 × control_200    no_retry success 1 0
		3 × control_200    retry    success 1 0
		3 × reset          no_retry failure 1 0
		3 × reset          retry    success 2 0
		3 × empty          no_retry failure 1 0
		3 × empty          retry    success 2 0
		3 × cut            no_retry failure 1 0
		3 × cut            retry    success 2 0
		3 × drip           no_retry success 1 0
		3 × drip           retry    success 1 0
		3 × malformed_json no_retry failure 1 0
		3 × malformed_json retry    success 2 0`,
	},
}

// TestExamples covers both drivers, since smtp-retry asks for cli.
func TestExamples(t *testing.T) {
	n8ntest.Install(t)
	for _, name := range examples.Names() {
		t.Run(name, func(t *testing.T) {
			want, out := exampleResults[name], t.TempDir()
			printed := mustRun(t, "run", name, "-o", out)
			mustRun(t, "verify", "--strict", out)

			sameRuns(t, want.runs, out)
			for _, figure := range want.figures {
				if !strings.Contains(printed, figure) {
					t.Errorf("no %q in\n%s", figure, printed)
				}
			}
			if want.attempts != "" {
				byRecipient := []string{"scenario", "strategy", "target"}
				sameLines(t, "attempts", want.attempts, countRows(t, filepath.Join(out, schema.RequestsFile), byRecipient...))
				sameLines(t, "accepted", want.accepted, countRows(t, filepath.Join(out, schema.RecordsFile), byRecipient...))
			}
		})
	}
}

// TestMailSideBySide has every lane of one warm n8n send to its own port.
func TestMailSideBySide(t *testing.T) {
	n8ntest.Install(t)
	out := t.TempDir()
	mustRun(t, "run", "smtp-retry", "--driver", "server", "-o", out)
	sameRuns(t, smtpRunsWithoutExits, out)
}

const smtpRunsWithoutExits = `
	1 × transient       batch    success 4 3
	1 × transient       one_item success 3 2
	1 × transient_twice one_item success 5 4
	1 × permanent       one_item failure 2 0`

func manifestOf(t *testing.T, path string) *schema.Manifest {
	t.Helper()
	b, err := bundle.Open(path)
	if err != nil {
		t.Fatal(err)
	}
	defer b.Close()
	e, err := experiment.FromBundle(b)
	if err != nil {
		t.Fatal(err)
	}
	return e.Manifest
}

// TestExampleBundles keeps each committed bundle in step with its folder.
func TestExampleBundles(t *testing.T) {
	for _, name := range examples.Names() {
		path := filepath.Join("..", "..", "examples", name, "workflow-bundle.zip")
		mustRun(t, "verify", "--strict", path)

		e, err := openExperiment(name)
		if err != nil {
			t.Fatal(err)
		}
		manifest := manifestOf(t, path)
		if manifest.ProtocolSHA256 != e.Protocol.Digest() || manifest.Run.Source != schema.Rehearsal {
			t.Errorf("%s is not from a run of the present protocol", path)
		}
		for _, file := range e.Protocol.WorkflowFiles() {
			if !slices.Contains(manifest.Files, schema.List(file, e.Files[file])) {
				t.Errorf("%s has another %s", path, file)
			}
		}
	}
}
