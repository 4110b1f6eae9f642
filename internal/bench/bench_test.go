package main

import (
	"os"
	"os/exec"
	"strings"
	"testing"
	"time"

	"evidence/internal/synthetic"
	"evidence/schema"
	"evidence/verify"
)

func TestOnlyRealWorkIsTimed(t *testing.T) {
	for _, c := range []struct{ command, proof, want string }{
		{"version", `go version`, ""},
		{"version", `rows: [1-9]`, "no sign of work"},
		{"no-such-command", ``, "not status 0"},
	} {
		var trial trial
		err := trial.run(c.proof, exec.Command("go", c.command))
		if (err == nil) != (c.want == "") || (err != nil && !strings.Contains(err.Error(), c.want)) {
			t.Errorf("go %s against %s: got %v, want %q", c.command, c.proof, err, c.want)
		}
	}
}

func TestVerdicts(t *testing.T) {
	ours, peer := sample{wall: time.Second, peak: 100e6}, sample{wall: 4 * time.Second}
	for goal, want := range map[target]string{
		{}:                   "",
		{faster: 4, mb: 101}: "met",
		{faster: 4.1}:        "**missed**",
		{faster: 4, mb: 100}: "**missed**",
		{within: 0.25}:       "met",
		{within: 0.2}:        "**missed**",
	} {
		if got := (result{target: goal, our: ours, their: peer}).verdict(); got != want {
			t.Errorf("%v: got %q, want %q", goal, got, want)
		}
	}
}

func TestRowsAreSelectedByName(t *testing.T) {
	if selected, err := selectRows(rows(), []string{"pack", "verify-example*"}); len(selected) != 3 || err != nil {
		t.Errorf("got %d rows, %v", len(selected), err)
	}
	if _, err := selectRows(rows(), []string{"pack", "pak"}); err == nil {
		t.Error("a misspelt row was accepted")
	}
}

// The generators build on an example, and must keep up with it.
func TestGeneratedInputsPass(t *testing.T) {
	for _, shape := range []synthetic.Shape{{Shuffled: true}, {Path: synthetic.LongPath}, {Path: synthetic.KeywordPath}} {
		in := inputIn(t.TempDir(), "small")
		if err := os.Mkdir(in.folder, 0o777); err != nil {
			t.Fatal(err)
		}
		if err := in.orders(synthetic.Scale{Repetitions: 2, Copies: 1, PublishAll: true}, shape); err != nil {
			t.Fatal(err)
		}
		if report, err := verify.Path(in.folder, verify.Options{}); err != nil || !report.OK || report.State != schema.Verified {
			t.Errorf("got %+v, %v", report, err)
		}
	}

	dir := t.TempDir()
	if err := synthetic.Workflows(dir, 20); err != nil {
		t.Fatal(err)
	}
	if report, err := verify.Scan(dir, verify.Options{}); err != nil || !report.OK {
		t.Errorf("got %+v, %v", report, err)
	}
}
