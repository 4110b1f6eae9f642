package runner

import (
	"evidence/internal/experiment"
	"evidence/internal/runner/plan"
)

// Preview returns what [Run] would execute, and the options with their defaults
// filled in. It refuses what Run would, and starts nothing.
func Preview(e *experiment.Experiment, options Options) (*plan.Plan, Options, error) {
	trials, err := plan.New(e.Protocol, e.Workflows)
	if err != nil {
		return nil, options, err
	}
	options, err = options.settle(e, trials)
	return trials, options, err
}
