package runner

import (
	"context"
	"fmt"
	"slices"
	"sync"
	"sync/atomic"

	"golang.org/x/sync/errgroup"

	"evidence/fixtures"
	"evidence/internal/n8n"
	"evidence/internal/runner/plan"
	"evidence/internal/script"
	"evidence/schema"
)

// observed is a complete observation.
type observed struct {
	place    int // among all observations: by repetition, then as the protocol orders cells
	run      schema.Run
	ledger   fixtures.Ledger
	captured *schema.Captured // nil if the protocol captures nothing of it
	failure  string           // n8n's message, if an execution failed
	strained bool
	unmet    []string // see [script.Unmet]
}

// observeAll makes every observation, and passes them to keep one at a time. It
// goes through all scenarios before it repeats any, so that a busy spell of the
// machine is not taken for a trait of one scenario.
func (s *stage) observeAll(ctx context.Context, keep func(*observed) error) error {
	group, ctx := errgroup.WithContext(ctx)
	var (
		taken   atomic.Int64
		keeping sync.Mutex
	)
	keepAll := func(all []*observed) error {
		keeping.Lock()
		defer keeping.Unlock()
		for _, o := range all {
			if err := keep(o); err != nil {
				return err
			}
		}
		return nil
	}
	for _, l := range s.lanes {
		group.Go(func() error {
			for {
				next := int(taken.Add(1)) - 1
				trial, repetition := s.plan.Trials[next%len(s.plan.Trials)], next/len(s.plan.Trials)+1
				if repetition > s.protocol.Repetitions {
					return nil
				}
				all, err := s.observe(ctx, l, trial, repetition)
				if err != nil {
					return fmt.Errorf("scenario %s, repetition %d: %w", trial.Scenario, repetition, err)
				}
				if err := keepAll(all); err != nil {
					return err
				}
			}
		})
	}
	return group.Wait()
}

// observe makes one trial, and returns an observation for each of its strategies.
func (s *stage) observe(ctx context.Context, l *lane, trial plan.Trial, repetition int) ([]*observed, error) {
	if err := s.clear(ctx, l); err != nil {
		return nil, err
	}
	underWay, err := s.pacer.admit(ctx)
	if err != nil {
		return nil, err
	}
	defer underWay()
	loaded, err := l.ready(ctx, trial.Copy)
	if err != nil {
		return nil, err
	}

	scenario, _ := s.protocol.Scenarios.Get(trial.Scenario)
	input := n8n.Input{Items: scenario.Input, Vars: map[string]string{}}
	ids := make([]schema.Observation, len(trial.Strategies))
	watching := make([]*fixtures.Observation, len(trial.Strategies))
	for i, strategy := range trial.Strategies {
		ids[i] = schema.Observation{Scenario: trial.Scenario, Strategy: strategy, Repetition: repetition}
		watching[i] = s.fixtures.Observe(s.scripts[trial.Scenario], fixtures.Plan{
			ID:        ids[i],
			KeepSent:  s.protocol.CaptureFor(ids[i].Cell).Sent,
			OnRequest: func(schema.Request) { underWay() },
		})
		defer watching[i].End()
		if s.addressed() {
			input.Vars[addressVar(i)] = watching[i].BaseURL()
		}
	}
	if l.port != nil {
		l.port.Attach(watching[0]) // strategies that need a port never share a trial
	}

	executions, err := execute(ctx, l.station.driver, loaded, input, scenario)
	if err != nil {
		return nil, err
	}
	if slices.ContainsFunc(executions, wasCutShort) {
		l.cutShort = trial.Copy
	}
	all := make([]*observed, len(ids))
	for i, id := range ids {
		strategy, _ := s.protocol.Strategies.Get(id.Strategy)
		o := &observed{
			place:  (repetition-1)*len(s.cells) + s.cells[id.Cell],
			run:    account(id, strategy.Node, executions),
			ledger: watching[i].End(),
		}
		o.run.Requests, o.run.Records = o.ledger.RequestCount, o.ledger.RecordCount
		o.captured = s.capture(id, executions, o.ledger.Sent, input.Vars)
		o.failure = s.scrubber.Text(firstError(executions))
		o.strained = strained(trial.Copy.Workflow.Node(strategy.Node), scenario.Setting, o)
		// A stated number of requests may say that a call is not to be made.
		if repetition == 1 && scenario.Expect[id.Strategy].Requests == nil {
			o.unmet = script.Unmet(scenario.Setting, s.protocol.Common, targetsOf(o.ledger))
		}
		all[i] = o
	}
	return all, nil
}

func targetsOf(ledger fixtures.Ledger) []string {
	var targets []string
	for _, request := range ledger.Requests {
		targets = append(targets, string(request.Target))
	}
	return targets
}

// execute runs a scenario's executions, together or one after another.
func execute(ctx context.Context, driver n8n.Driver, loaded *n8n.Loaded, input n8n.Input, scenario schema.Scenario) ([]*n8n.Execution, error) {
	group, ctx := errgroup.WithContext(ctx)
	if !scenario.Concurrent {
		group.SetLimit(1)
	}
	executions := make([]*n8n.Execution, scenario.Executions)
	for i := range executions {
		group.Go(func() (err error) {
			if err = ctx.Err(); err == nil {
				executions[i], err = driver.Execute(ctx, loaded, input)
			}
			return err
		})
	}
	return executions, group.Wait()
}
