//go:build unix

package process_test

import (
	"context"
	"errors"
	"io"
	"os"
	"os/exec"
	"strings"
	"testing"
	"time"

	"evidence/internal/n8n/process"
)

func TestFailureCarriesTheEndOfTheOutput(t *testing.T) {
	err := process.Run(t.Context(), "counting", exec.Command("sh", "-c", `seq 10000; printf '\033[2Jlast' >&2; exit 3`))
	got := err.Error()
	if !strings.HasPrefix(got, "counting: exit status 3") || !strings.Contains(got, "10000") || !strings.HasSuffix(got, "last") ||
		strings.Contains(got, "9900") || strings.Contains(got, "\033") {
		t.Errorf("got %q", got)
	}
}

func TestDescendantsEndToo(t *testing.T) {
	for name, test := range map[string]struct {
		script string
		end    func(*process.Process, context.CancelFunc)
	}{
		"cancelled": {"sleep 600 & echo up; wait", func(_ *process.Process, cancel context.CancelFunc) { cancel() }},
		"asked":     {"sleep 600 & echo up; read line", func(p *process.Process, _ context.CancelFunc) { p.Stop(time.Hour) }},
		"deaf":      {"sleep 600 & echo up; wait", func(p *process.Process, _ context.CancelFunc) { p.Stop(0) }},
	} {
		t.Run(name, func(t *testing.T) {
			// The pipe ends once no process holds it.
			alive, held, err := os.Pipe()
			if err != nil {
				t.Fatal(err)
			}
			defer alive.Close()
			cmd := exec.Command("sh", "-c", test.script)
			cmd.ExtraFiles = []*os.File{held}
			ctx, cancel := context.WithCancel(t.Context())
			defer cancel()
			p, err := process.Start(ctx, cmd)
			if err != nil {
				t.Fatal(err)
			}
			if err := errors.Join(held.Close(), p.Await(ctx, "sh", "up")); err != nil {
				t.Fatal(err)
			}
			test.end(p, cancel)
			_ = alive.SetDeadline(time.Now().Add(time.Minute))
			if _, err := io.ReadAll(alive); err != nil {
				t.Errorf("a descendant lives on: %v", err)
			}
		})
	}
}
