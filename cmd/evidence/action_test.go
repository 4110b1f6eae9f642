//go:build unix

package main

import (
	"bytes"
	"cmp"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/goccy/go-yaml"
	"golang.org/x/tools/txtar"

	"evidence/internal/testenv"
)

type action struct {
	Inputs map[string]struct{ Default string }
	Runs   struct{ Steps []actionStep }
}

type actionStep struct {
	Env map[string]string
	Run string
}

// run runs a step's script as GitHub's runner does, and returns its output and
// exit status.
func (a action) run(t *testing.T, step actionStep, with map[string]string) (string, int) {
	t.Helper()
	if strings.Contains(step.Run, "${{") {
		t.Fatal("an expression in a script is pasted into the shell")
	}
	cmd := exec.Command(testenv.Tool(t, "bash"), "--noprofile", "--norc", "-e", "-o", "pipefail", "-c", step.Run)
	cmd.Env = os.Environ()
	for variable, expression := range step.Env {
		name := strings.TrimSuffix(strings.TrimPrefix(expression, "${{ inputs."), " }}")
		value, given := with[name]
		if !given {
			value = a.Inputs[name].Default
		}
		cmd.Env = append(cmd.Env, variable+"="+value)
	}
	out, _ := cmd.CombinedOutput()
	return string(out), cmd.ProcessState.ExitCode()
}

func TestAction(t *testing.T) {
	root, err := filepath.Abs("../..")
	definition, readErr := os.ReadFile("../../action.yml")
	script, parseErr := txtar.ParseFile("testdata/script/fill.txtar")
	var a action
	if err := cmp.Or(err, readErr, parseErr, yaml.Unmarshal(definition, &a)); err != nil {
		t.Fatal(err)
	}
	build, check := a.Runs.Steps[1], a.Runs.Steps[2]
	t.Setenv("GITHUB_ACTION_PATH", root)
	t.Setenv("RUNNER_TEMP", t.TempDir())
	t.Chdir(t.TempDir())
	if out, status := a.run(t, build, nil); status != 0 {
		t.Fatal(out)
	}

	checkout, err := txtar.FS(script)
	if err := cmp.Or(err, os.CopyFS(".", checkout)); err != nil {
		t.Fatal(err)
	}
	for _, name := range []string{"workflow-bundle.zip", "my dist/a.zip", "my dist/$(touch ran) b.zip"} {
		var out bytes.Buffer
		if run(t.Context(), []string{"evidence", "pack", "experiment", "-o", name}, nil, &out, &out) != exitPassed {
			t.Fatal(&out)
		}
	}

	type inputs = map[string]string
	for _, tc := range []struct {
		with   inputs
		status int
		want   string
	}{
		{inputs{}, 1, "::error file=workflow-bundle.zip,"}, // strict, and its rows cannot be cross-checked
		{inputs{"strict": "false", "paths": "my dist/*.zip\n\n  workflow-bundle.zip \r\n"}, 0, "3 passed, 0 failed"},
		{inputs{"strict": "false", "articles": "post.md\npage.*", "sarif": "out.sarif"}, 1, "::error file=page.html,line=1,"},
		{inputs{"strict": "false", "digest": strings.Repeat("0", 64)}, 1, "evidence integrity"},
		{inputs{"strict": "false", "allow-mismatch": "true", "accept-waivers": "true"}, 0, "PASSED"},
		{inputs{"command": "scan", "paths": "experiment/workflow.json"}, 0, "PASSED"},
		{inputs{"paths": "none/*.zip", "sarif": "new/out.sarif"}, 2, "::error file=none/*.zip,"},
		{inputs{"paths": ""}, 2, "usage"},
		{inputs{"paths": "--help"}, 2, "--help"},
		{inputs{"paths": "$(touch ran); `touch ran`"}, 2, "no such file"},
		{inputs{"digest": ""}, 2, "--digest"},
		{inputs{"signers": "post.md"}, 2, "no public key"},
		{inputs{"frozen": "missing.json"}, 2, "missing.json"},
		{inputs{"articles": ""}, 2, "is empty"},
		{inputs{"strict": "yes"}, 2, "true or false"},
		{inputs{"command": "help"}, 2, "verify or scan"},
	} {
		if out, status := a.run(t, check, tc.with); status != tc.status || !strings.Contains(out, tc.want) {
			t.Errorf("with %q: got status %d, want %d and %q in:\n%s", tc.with, status, tc.status, tc.want, out)
		}
	}
	if sarif, err := os.ReadFile("out.sarif"); !bytes.Contains(sarif, []byte(`"uri": "post.md"`)) {
		t.Errorf("got SARIF %s (error %v)", sarif, err)
	}
	if sarif, err := os.ReadFile("new/out.sarif"); !bytes.Contains(sarif, []byte("could not be checked")) {
		t.Errorf("got SARIF %s (error %v)", sarif, err)
	}
	if _, err := os.Stat("ran"); err == nil {
		t.Error("an input ran as a command")
	}
}
