package main

import (
	"bytes"
	"os"
	"regexp"
	"strings"
	"testing"

	"evidence/internal/n8n/n8ntest"
)

// TestTutorial follows docs/tutorial.md as it is typed. A fenced block with a
// title is a file to save or, as a diff, to edit. In a console block each
// command must succeed, and print the lines shown, where "…" is any text.
func TestTutorial(t *testing.T) {
	n8ntest.Install(t)
	page, err := os.ReadFile("../../docs/tutorial.md")
	if err != nil {
		t.Fatal(err)
	}
	t.Chdir(t.TempDir())

	var last string
	for _, block := range regexp.MustCompile("(?ms)^```(\\w+)(?: title=\"(.+?)\")?\n(.*?)^```$").FindAllStringSubmatch(string(page), -1) {
		switch language, file, content := block[1], block[2], block[3]; {
		case language == "console":
			for _, session := range strings.Split("\n"+content, "\n$ ")[1:] {
				var shown string
				last, shown, _ = strings.Cut(session, "\n")
				typeCommand(t, last, shown)
			}
		case language == "diff":
			applyDiff(t, file, content)
		case file != "":
			save(t, file, content)
		default:
			wantIn(t, "orders/protocol.yaml", content)
		}
	}
	if !strings.HasPrefix(last, "evidence verify") {
		t.Errorf("the tutorial ends with %q, not with a verified bundle", last)
	}
}

func typeCommand(t *testing.T, command, shown string) {
	t.Helper()
	var stdout, stderr bytes.Buffer
	if status := run(t.Context(), strings.Fields(command), strings.NewReader(""), &stdout, &stderr); status != exitPassed {
		t.Fatalf("%s: exit status %d\n%s%s", command, status, &stdout, &stderr)
	}
	rest := stdout.String()
	for line := range strings.Lines(shown) {
		words := strings.Fields(regexp.QuoteMeta(line))
		if len(words) == 0 || strings.TrimSpace(line) == "…" {
			continue
		}
		pattern := strings.NewReplacer("…", ".*", "/", `[/\\]`).Replace(strings.Join(words, " +"))
		found := regexp.MustCompile("(?m)^ *" + pattern + " *$").FindStringIndex(rest)
		if found == nil {
			t.Fatalf("%s: the page shows %q, but it printed:\n%s", command, line, &stdout)
		}
		rest = rest[found[1]:]
	}
}

// applyDiff takes hunks that are separated by "@@" lines.
func applyDiff(t *testing.T, file, diff string) {
	t.Helper()
	for hunk := range strings.SplitSeq(diff, "@@\n") {
		var before, after strings.Builder
		for line := range strings.Lines(hunk) {
			if line[0] != '+' {
				before.WriteString(line[1:])
			}
			if line[0] != '-' {
				after.WriteString(line[1:])
			}
		}
		save(t, file, strings.Replace(wantIn(t, file, before.String()), before.String(), after.String(), 1))
	}
}

// wantIn returns the content of a file, which must hold the excerpt once.
func wantIn(t *testing.T, file, excerpt string) string {
	t.Helper()
	content, err := os.ReadFile(file)
	if err != nil || strings.Count(string(content), excerpt) != 1 {
		t.Fatalf("%s should hold this once:\n%s\nIt has (%v):\n%s", file, excerpt, err, content)
	}
	return string(content)
}

func save(t *testing.T, file, content string) {
	t.Helper()
	if err := os.WriteFile(file, []byte(content), 0o600); err != nil {
		t.Fatal(err)
	}
}
