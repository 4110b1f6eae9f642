package runner

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"net/netip"
	"runtime"

	"evidence/internal/experiment"
	"evidence/internal/hint"
	"evidence/internal/n8n"
	"evidence/internal/runner/plan"
	"evidence/schema"
)

// The drivers. The third is chosen by [Options.Remote], not by name.
const (
	ServerDriver = "server"
	CLIDriver    = "cli"
	remoteDriver = "remote"
)

// MaxParallel limits [Options.Parallel].
const MaxParallel = 256

// sideBySide is how many trials one warm n8n is given by default. Most of them
// are waiting at any time; the [pacer] keeps them from starting all at once.
const sideBySide = 16

// Options say where and how to run. The zero value follows the protocol.
type Options struct {
	N8N      string // a version, the path of an install, or docker:IMAGE
	Driver   string // ServerDriver or CLIDriver
	Parallel int    // trials at a time
	Remote   *Remote
	Progress io.Writer
}

// Remote is an n8n that exists already.
type Remote struct {
	URL, Key string

	// Listen is the interface on which the fixtures listen, loopback unless it
	// is set, and Host the name by which the instance reaches it.
	Listen netip.Addr
	Host   string
}

// Preview returns what [Run] would execute, and the options with their defaults
// filled in. It refuses what Run would, and starts nothing.
func Preview(e *experiment.Experiment, options Options) (*plan.Plan, Options, error) {
	trials, err := plan.New(e.Protocol, e.Workflows)
	if err != nil {
		return nil, options, err
	}
	for _, trial := range trials.Trials {
		scenario, _ := e.Protocol.Scenarios.Get(trial.Scenario)
		if err := n8n.CheckInput(trial.Copy.Workflow.Node(trial.Copy.Trigger), scenario.Input); err != nil {
			return nil, options, fmt.Errorf("the input of scenario %s: %w", trial.Scenario, err)
		}
	}
	options, err = options.settle(e, trials)
	return trials, options, err
}

// settle fills in the defaults, and refuses what cannot be done.
func (o Options) settle(e *experiment.Experiment, trials *plan.Plan) (Options, error) {
	protocol := e.Protocol
	if o.Driver != "" && o.Driver != ServerDriver && o.Driver != CLIDriver {
		return o, hint.With(fmt.Errorf("unknown driver %q", o.Driver), "choose server or cli")
	}
	if o.Parallel < 0 || o.Parallel > MaxParallel {
		return o, hint.With(fmt.Errorf("cannot run %d at a time", o.Parallel), fmt.Sprintf("choose from 1 to %d", MaxParallel))
	}
	if protocol.Tables.Len() > 0 {
		return o, hint.With(errors.New("the protocol declares tables or columns of its own, which a rehearsal does not record"),
			"take them and their figures out of the protocol; evidence pack takes rows that were collected elsewhere")
	}
	if err := n8n.CheckEnv(env(protocol)); err != nil {
		return o, err
	}
	if o.Remote != nil {
		if err := o.checkRemote(e, trials); err != nil {
			return o, err
		}
		o.Driver = remoteDriver
	}

	o.N8N = cmp.Or(o.N8N, protocol.N8N)
	o.Driver = cmp.Or(o.Driver, protocol.Driver, ServerDriver)
	o.Progress = cmp.Or(o.Progress, io.Discard)
	switch {
	case o.Parallel > 0:
	case o.Driver == CLIDriver:
		o.Parallel = min(runtime.NumCPU(), 4) // each execution is a whole n8n, starting up
	case trials.Intercepted != "":
		o.Parallel = 1 // each further lane is a whole n8n
	default:
		o.Parallel = sideBySide
	}
	o.Parallel = min(o.Parallel, len(trials.Trials)*protocol.Repetitions)
	return o, nil
}

func (o Options) checkRemote(e *experiment.Experiment, trials *plan.Plan) error {
	const private = "leave out --n8n-url, and a private n8n is started"
	switch {
	case o.N8N != "" || o.Driver != "":
		return hint.With(errors.New("an existing instance has its own version and needs no driver"), "leave out --n8n and --driver")
	case e.Manifest != nil:
		return hint.With(errors.New("a bundle may be a stranger's, and is never run on an existing instance"), private)
	case trials.Intercepted != "":
		return hint.With(fmt.Errorf("an existing instance has no socket guard, so every call must be addressed to the fixtures, but %s", trials.Intercepted), private)
	case len(e.Protocol.Env) > 0:
		return hint.With(errors.New("the protocol sets env, which cannot be done on an existing instance"), private)
	}
	return nil
}

func env(protocol *schema.Protocol) map[string]string {
	values := map[string]string{}
	for name, value := range protocol.Env {
		values[name] = string(value)
	}
	return values
}
