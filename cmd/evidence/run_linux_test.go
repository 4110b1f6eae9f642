package main

import (
	"bufio"
	"bytes"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"syscall"
	"testing"
	"time"

	"evidence/internal/n8n/n8ntest"
)

// descendants returns the processes below pid, parents first.
func descendants(pid int) []int {
	var all []int
	lists, _ := filepath.Glob("/proc/" + strconv.Itoa(pid) + "/task/*/children")
	for _, list := range lists {
		children, _ := os.ReadFile(list)
		for field := range strings.FieldsSeq(string(children)) {
			child, _ := strconv.Atoi(field)
			all = append(append(all, child), descendants(child)...)
		}
	}
	return all
}

func alive(pid int) bool {
	stat, err := os.ReadFile("/proc/" + strconv.Itoa(pid) + "/stat")
	return err == nil && !bytes.Contains(stat, []byte(") Z "))
}

// breakOff runs an example into out until a fifth of it is done, and then calls
// strike with the ids of evidence and its n8n. It returns what was printed.
func breakOff(t *testing.T, out string, strike func(evidence, n8n int) error) string {
	t.Helper()
	temporary := t.TempDir()
	cmd := exec.CommandContext(t.Context(), "evidence", "run", "retry-limits", "--parallel", "1", "-o", out)
	cmd.Env = append(os.Environ(), "TMPDIR="+temporary)
	pipe, err := cmd.StdoutPipe()
	if err != nil {
		t.Fatal(err)
	}
	cmd.Stderr = cmd.Stdout
	if err := cmd.Start(); err != nil {
		t.Fatal(err)
	}

	var printed bytes.Buffer
	lines := bufio.NewScanner(io.TeeReader(pipe, &printed))
	var started []int
	for lines.Scan() {
		if lines.Text() == "Observed 4 of 18" {
			if started = descendants(cmd.Process.Pid); len(started) == 0 {
				t.Fatal("found no n8n process")
			}
			if err := strike(cmd.Process.Pid, started[0]); err != nil {
				t.Fatal(err)
			}
		}
	}
	if err := cmd.Wait(); cmd.ProcessState.ExitCode() != exitTrouble || started == nil {
		t.Fatalf("got %v, want exit status 2 in mid-run\n%s", err, &printed)
	}

	for _, pid := range started {
		// A process that has been killed takes a moment to go.
		for deadline := time.Now().Add(10 * time.Second); alive(pid); time.Sleep(10 * time.Millisecond) {
			if time.Now().After(deadline) {
				t.Fatalf("process %d is still running", pid)
			}
		}
	}
	if left, _ := os.ReadDir(temporary); len(left) > 0 {
		t.Errorf("left in the temporary folder: %v", left)
	}
	return printed.String()
}

func TestRunThatBreaksOff(t *testing.T) {
	n8ntest.Install(t)
	dir := t.TempDir()
	out, earlier := filepath.Join(dir, "out.zip"), []byte("an earlier output")
	if err := os.WriteFile(out, earlier, 0o600); err != nil {
		t.Fatal(err)
	}

	for _, strike := range []func(evidence, n8n int) error{
		func(evidence, _ int) error { return syscall.Kill(evidence, syscall.SIGINT) },
		func(_, n8n int) error { return syscall.Kill(n8n, syscall.SIGKILL) },
	} {
		if printed := breakOff(t, out, strike); !strings.Contains(printed, "ABORTED") || !strings.Contains(printed, "control_200") {
			t.Errorf("no aborted attempt with the rows so far in\n%s", printed)
		}
	}
	kept, _ := filepath.Glob(filepath.Join(dir, "out.aborted-*.zip"))
	entries, _ := os.ReadDir(dir)
	if content, _ := os.ReadFile(out); len(kept) != 2 || len(entries) != 3 || !bytes.Equal(content, earlier) {
		t.Fatalf("want the earlier output unharmed beside two attempts, got %v", entries)
	}

	mustRun(t, "run", "retry-limits", "-o", out)
	excluded := manifestOf(t, out).Excluded
	if len(excluded) != 2 || excluded[0].Reason != "interrupted" || !strings.Contains(excluded[1].Reason, "n8n") ||
		excluded[0].Observations < 4 || excluded[0].Observations >= 18 {
		t.Errorf("excluded = %+v", excluded)
	}
}
