// Package process runs a program so that nothing of it is left behind: it ends
// together with all that it started, and a failure carries the end of its output.
package process

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os/exec"
	"runtime"
	"strings"
	"sync"
	"syscall"
	"time"

	"evidence/internal/text"
)

// Process is a program that was started, and its descendants.
type Process struct {
	cancel context.CancelFunc
	stdin  io.Closer
	done   chan struct{}
	err    error // set before done is closed
	output tail
}

// Start starts cmd, and kills it when ctx ends. The program's standard input
// stays open and silent while we live, so that it can watch for our death.
func Start(ctx context.Context, cmd *exec.Cmd) (*Process, error) {
	if ctx.Err() != nil {
		return nil, context.Cause(ctx)
	}
	stdin, err := cmd.StdinPipe()
	if err != nil {
		return nil, err
	}
	ctx, cancel := context.WithCancel(ctx)
	p := &Process{cancel: cancel, stdin: stdin, done: make(chan struct{})}
	cmd.Stderr = &p.output
	if cmd.Stdout == nil {
		cmd.Stdout = &p.output
	} else {
		cmd.Stdout = io.MultiWriter(cmd.Stdout, &p.output)
	}
	cmd.WaitDelay = time.Second // an orphan may hold the pipes open
	cmd.SysProcAttr = cmp.Or(cmd.SysProcAttr, &syscall.SysProcAttr{})
	ownGroup(cmd.SysProcAttr)

	started := make(chan error)
	go func() {
		defer close(p.done)
		defer cancel()
		// Linux takes the end of the starting thread for the parent's death.
		runtime.LockOSThread()
		defer runtime.UnlockOSThread()

		err := cmd.Start()
		started <- err
		if err != nil {
			return
		}
		stop := context.AfterFunc(ctx, func() { killGroup(cmd.Process) })
		p.err = cmd.Wait()
		stop()
		killOrphans(cmd.Process)
	}()
	if err := <-started; err != nil {
		return nil, err
	}
	return p, nil
}

// Run runs cmd to its end. A failure is reported under name.
func Run(ctx context.Context, name string, cmd *exec.Cmd) error {
	p, err := Start(ctx, cmd)
	if err != nil {
		return fmt.Errorf("%s: %w", name, err)
	}
	switch err := p.Wait(); {
	case ctx.Err() != nil:
		return context.Cause(ctx)
	case err != nil:
		return p.Explain(fmt.Errorf("%s: %w", name, err))
	}
	return nil
}

// Wait waits for the program's end and returns what [exec.Cmd.Wait] did.
func (p *Process) Wait() error {
	<-p.done
	return p.err
}

// Done is closed once the program has ended.
func (p *Process) Done() <-chan struct{} { return p.done }

// Stop closes the program's standard input, kills it unless it ends within
// grace, and waits for its end.
func (p *Process) Stop(grace time.Duration) {
	_ = p.stdin.Close() // fails only if the program has ended
	defer time.AfterFunc(grace, p.cancel).Stop()
	<-p.done
}

// Said reports whether the end of the program's output holds phrase.
func (p *Process) Said(phrase string) bool {
	p.output.mu.Lock()
	defer p.output.mu.Unlock()
	return bytes.Contains(p.output.end, []byte(phrase))
}

// Await waits until the program says phrase. If it ends first, that is
// reported under name.
func (p *Process) Await(ctx context.Context, name, phrase string) error {
	for tick := time.Tick(5 * time.Millisecond); !p.Said(phrase); {
		select {
		case <-tick:
		case <-p.done:
			return p.Death(name)
		case <-ctx.Done():
			return context.Cause(ctx)
		}
	}
	return nil
}

// Death waits for the end of a program that should not end, and describes it.
func (p *Process) Death(name string) error {
	return p.Explain(fmt.Errorf("%s ended unexpectedly (%w)", name, cmp.Or(p.Wait(), errors.New("exit status 0"))))
}

// Explain returns err with the program's last lines of output.
func (p *Process) Explain(err error) error {
	lines := p.output.lines()
	if len(lines) == 0 {
		return err
	}
	return fmt.Errorf("%w; its last output:\n    %s", err, strings.Join(lines, "\n    "))
}

const (
	tailBytes = 8 << 10
	tailLines = 20
)

// tail is a writer that remembers the end of what it was given.
type tail struct {
	mu  sync.Mutex
	end []byte
}

func (t *tail) Write(p []byte) (int, error) {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.end = append(t.end, p...)
	t.end = t.end[max(0, len(t.end)-tailBytes):]
	return len(p), nil
}

func (t *tail) lines() []string {
	t.mu.Lock()
	defer t.mu.Unlock()
	var lines []string
	for line := range strings.Lines(string(t.end)) {
		if line = strings.TrimSpace(line); line != "" {
			lines = append(lines, text.Printable(line))
		}
	}
	return lines[max(0, len(lines)-tailLines):]
}
