package main

import (
	"bytes"
	"crypto/sha256"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"evidence/internal/output"
)

// These tests are in Go because their secrets are made at run time, so that no
// scanner trips over the repository.

var madeUpKey = fmt.Sprintf("%.16x", sha256.Sum256([]byte("made up")))

// leakyExperiment writes a folder, ready to pack, whose workflow holds the key
// in a header and, where nothing marks it as one, in its names and its URL.
func leakyExperiment(t *testing.T) {
	t.Helper()
	t.Chdir(t.TempDir())
	for name, content := range map[string]string{
		"protocol.yaml": "id: shop\ntitle: Shop\nrepetitions: 1\nscenarios: {ok: {expect: {default: {outcome: success}}}}\nlimits: [One run.]\n",
		"method.md":     "# Method\n",
		"runs.csv":      "scenario,strategy,repetition,outcome\nok,default,1,success\n",
		"workflow.json": `{"name": "Shop KEY", "connections": {}, "nodes": [{"name": "Call KEY", "type": "n8n-nodes-base.httpRequest",
			"typeVersion": 4, "position": [0, 0], "maxTries": 3, "parameters": {"url": "https://KEY.invalid/",
			"headerParameters": {"parameters": [{"name": "X-Api-Key", "value": "KEY"}]}}}]}`,
	} {
		if err := os.MkdirAll("shop", 0o777); err != nil {
			t.Fatal(err)
		}
		if err := os.WriteFile(filepath.Join("shop", name), []byte(strings.ReplaceAll(content, "KEY", madeUpKey)), 0o666); err != nil {
			t.Fatal(err)
		}
	}
}

// runQuietly runs a command that must exit with want, and must not show the key.
func runQuietly(t *testing.T, want int, args ...string) string {
	t.Helper()
	var printed bytes.Buffer
	if got := run(t.Context(), append([]string{"evidence"}, args...), nil, &printed, &printed); got != want {
		t.Fatalf("%v: exit status %d, want %d\n%s", args, got, want, &printed)
	}
	if strings.Contains(printed.String(), madeUpKey[:12]) {
		t.Errorf("%v shows the secret:\n%s", args, &printed)
	}
	return printed.String()
}

func TestASecretStopsPackingUntilCleaned(t *testing.T) {
	leakyExperiment(t)
	runQuietly(t, exitFindings, "pack", "shop")
	runQuietly(t, exitFindings, "freeze", "shop")
	if _, err := os.Stat("workflow-bundle.zip"); err == nil {
		t.Error("a bundle was written")
	}
	for _, format := range output.Formats {
		runQuietly(t, exitFindings, "scan", "shop", "--format", format)
		runQuietly(t, exitFindings, "verify", "shop/workflow.json", "--format", format)
	}
	runQuietly(t, exitPassed, "inspect", "shop/workflow.json")
	runQuietly(t, exitPassed, "inspect", "shop/workflow.json", "--format", "json")

	if listed := runQuietly(t, exitPassed, "clean", "shop/workflow.json", "--in-place"); !strings.Contains(listed, "YOUR_X_API_KEY") {
		t.Errorf("clean does not name the placeholder:\n%s", listed)
	}
	if cleaned, _ := os.ReadFile("shop/workflow.json"); bytes.Contains(cleaned, []byte(madeUpKey)) {
		t.Errorf("clean left the secret:\n%s", cleaned)
	}
	runQuietly(t, exitPassed, "pack", "shop")
}

func TestOnlyTheCallerCanWaive(t *testing.T) {
	leakyExperiment(t)
	fingerprint := regexp.MustCompile(`fingerprint (\w+)`).FindStringSubmatch(runQuietly(t, exitFindings, "scan", "shop"))[1]
	waiver := fingerprint + "=a public demo, free for all"

	runQuietly(t, exitFindings, "scan", "shop", "--waive", strings.Repeat("0", len(fingerprint))+"=another")
	runQuietly(t, exitPassed, "scan", "shop", "--waive", waiver)
	runQuietly(t, exitPassed, "pack", "shop", "--waive", waiver, "-o", "bundle")
	for _, command := range []string{"verify", "scan"} {
		for _, format := range output.Formats {
			if shown := runQuietly(t, exitFindings, command, "bundle", "--format", format); !strings.Contains(shown, "free for all") {
				t.Errorf("%s as %s does not show the author's waiver:\n%s", command, format, shown)
			}
		}
		runQuietly(t, exitPassed, command, "bundle", "--accept-waivers")
		runQuietly(t, exitPassed, command, "bundle", "--waive", waiver)
	}
	runQuietly(t, exitFindings, "inspect", "bundle")
	runQuietly(t, exitPassed, "inspect", "bundle", "--accept-waivers")
	runQuietly(t, exitFindings, "pack", "bundle") // a recorded waiver does not carry over by itself
}

func TestASecretOfOneWorkflowIsHiddenInTheOthersOfItsExport(t *testing.T) {
	t.Chdir(t.TempDir())
	export := `[{"name": "A", "nodes": [{"name": "Hook KEY", "type": "n8n-nodes-base.webhook", "notes": "cut \ud83d"}]},
		{"name": "B", "nodes": [{"name": "Set", "type": "n8n-nodes-base.set", "parameters": {"apiKey": "KEY"}}]}]`
	if err := os.WriteFile("all.json", []byte(strings.ReplaceAll(export, "KEY", madeUpKey)), 0o666); err != nil {
		t.Fatal(err)
	}
	for want, args := range map[string][]string{
		`(?s)"name":"A",.*"secrets":0,.*"name":"B",.*"secrets":1,`:                       {"inspect", "all.json", "--format", "json"},
		`(?s)"Hook YOUR_API_KEY".*"cut \\ud83d".*/1/nodes/0/parameters/apiKey: replaced`: {"clean", "all.json", "-o", "-"},
	} {
		if got := runQuietly(t, exitPassed, args...); !regexp.MustCompile(want).MatchString(got) {
			t.Errorf("%v gives:\n%s", args, got)
		}
	}
}
