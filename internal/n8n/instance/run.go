package instance

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json/v2"
	"errors"
	"fmt"
	"io"
	"maps"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"time"

	"evidence/internal/n8n/process"
)

const (
	valuesFile = "values.json" // what launch.js adds to the environment

	// startTries allows for another program taking a port that was free when we chose it.
	startTries = 3
	portTaken  = "is already in use"

	startLimit = 5 * time.Minute
	stopGrace  = 2 * time.Second
)

type ports struct{ main, broker int }

// FreePorts returns n different loopback ports that are free at this moment.
func FreePorts(n int) ([]int, error) {
	var free []int
	for range n {
		listener, err := net.Listen("tcp", "127.0.0.1:0")
		if err != nil {
			return nil, err
		}
		defer listener.Close()
		free = append(free, listener.Addr().(*net.TCPAddr).Port)
	}
	return free, nil
}

// launched is one n8n process.
type launched struct {
	*process.Process
	ports ports
	gone  chan struct{} // closed once nothing is left of it
}

// launch starts "n8n args...", which ends with ctx or with the instance.
func (in *Instance) launch(ctx context.Context, home string, values map[string]string, stdout io.Writer, args ...string) (*launched, error) {
	free, err := FreePorts(2)
	if err != nil {
		return nil, err
	}
	all := map[string]string{}
	maps.Copy(all, in.options.Env)
	maps.Copy(all, values)
	content, err := json.Marshal(all)
	if err != nil {
		return nil, err
	}
	if err := os.WriteFile(filepath.Join(in.path(home), valuesFile), content, 0o600); err != nil {
		return nil, err
	}
	n8n := &launched{ports: ports{free[0], free[1]}, gone: make(chan struct{})}
	cmd, cleanup, err := in.command(home, n8n.ports, args)
	if err != nil {
		return nil, err
	}
	cmd.Stdout = stdout

	leave, err := in.enter()
	if err != nil {
		return nil, err
	}
	// The process is asked to stop, not killed at once, so that it saves its compile cache.
	if n8n.Process, err = process.Start(context.WithoutCancel(ctx), cmd); err != nil {
		leave()
		return nil, fmt.Errorf("starting n8n: %w", err)
	}
	go func() {
		defer leave()
		defer close(n8n.gone)
		defer cleanup()
		select {
		case <-n8n.Done():
		case <-ctx.Done():
		case <-in.life.Done():
		}
		n8n.Stop(stopGrace)
	}()
	return n8n, nil
}

// Server is an "n8n start" that is ready for requests.
type Server struct {
	URL string

	// Life ends when the server does. Its cause says why, with the end of n8n's log.
	Life context.Context
}

// Ready is what "n8n start" prints once it serves. Watching for that costs n8n
// nothing, and no other program on the port can answer in its place.
const Ready = "Editor is now accessible"

// Serve starts the instance's server, which runs until the instance ends.
func (in *Instance) Serve() (*Server, error) {
	starting, cancel := context.WithTimeout(in.life, startLimit)
	defer cancel()
	for try := 1; ; try++ {
		n8n, err := in.launch(in.life, mainHome, nil, nil, "start")
		if err != nil {
			return nil, err
		}
		switch err := n8n.Await(starting, "n8n", Ready); {
		case err == nil:
			life, end := context.WithCancelCause(in.life)
			go func() { end(n8n.Death("n8n")) }()
			return &Server{"http://127.0.0.1:" + strconv.Itoa(n8n.ports.main), life}, nil
		case in.life.Err() != nil:
			return nil, context.Cause(in.life)
		case starting.Err() != nil:
			return nil, n8n.Explain(fmt.Errorf("n8n was not ready after %s", startLimit))
		case try == startTries || !n8n.Said(portTaken):
			return nil, err
		}
	}
}

// Command is one use of n8n's command line.
type Command struct {
	Args  []string
	Files map[string][]byte // written to its working folder first
	Env   map[string]string // added to what $env holds

	// Scratch gives the command a copy of the database, and so lets it run
	// beside other such commands. Any other needs the instance to itself.
	Scratch bool
}

// Result is how a [Command] ended.
type Result struct {
	Stdout   []byte
	ExitCode int

	// Explain adds the end of n8n's log to an error.
	Explain func(error) error
}

// Run runs a command to its end, whatever its exit code.
func (in *Instance) Run(ctx context.Context, command Command) (*Result, error) {
	leave, err := in.enter()
	if err != nil {
		return nil, err
	}
	defer leave()

	home := mainHome
	if command.Scratch {
		dir, err := os.MkdirTemp(in.dir, mainHome)
		if err != nil {
			return nil, err
		}
		defer os.RemoveAll(dir)
		if err := copyDatabase(dir, in.path(mainHome)); err != nil {
			return nil, err
		}
		home = filepath.Base(dir)
	}
	for name, content := range command.Files {
		if err := os.WriteFile(filepath.Join(in.path(home), name), content, 0o600); err != nil {
			return nil, err
		}
	}

	for try := 1; ; try++ {
		var stdout bytes.Buffer
		n8n, err := in.launch(ctx, home, command.Env, &stdout, command.Args...)
		if err != nil {
			return nil, err
		}
		<-n8n.gone
		if err := cmp.Or(context.Cause(ctx), context.Cause(in.life)); err != nil {
			return nil, err
		}
		result := &Result{Stdout: stdout.Bytes(), Explain: n8n.Explain}
		if exit, ok := errors.AsType[*exec.ExitError](n8n.Wait()); ok {
			if result.ExitCode = exit.ExitCode(); result.ExitCode < 0 {
				return nil, n8n.Death("n8n")
			}
		}
		// Only n8n's own report of the port counts: a workflow must never run twice.
		if try == startTries || result.ExitCode == 0 || !n8n.Said("Broker's port "+strconv.Itoa(n8n.ports.broker)+" "+portTaken) {
			return result, nil
		}
	}
}
