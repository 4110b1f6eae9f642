package serve

import (
	"bytes"
	"cmp"
	"encoding/json/jsontext"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"evidence/internal/hint"
	"evidence/internal/runner/plan"
	"evidence/internal/scaffold"
	"evidence/internal/workflow"
	"evidence/schema"
)

// setup is one execution of a scenario, arranged for a person to start.
type setup struct {
	plan.Trial
	scenario schema.Scenario
	calls    []plan.Call

	// ports are those that the workflow calls as it is published, and patterns
	// tell its strategies' requests apart. Both are nil if it must be readdressed.
	ports    []int
	patterns []string

	// differences say why the published workflow will not do.
	differences []string
}

func newSetup(protocol *schema.Protocol, workflows map[string]*workflow.Workflow, options Options) (*setup, error) {
	scenario, ok := protocol.Scenarios.Get(options.Scenario)
	if !ok {
		err := fmt.Errorf("there is no scenario called %q", options.Scenario)
		if options.Scenario == "" {
			err = errors.New("no scenario given")
		}
		return nil, hint.With(err, "give --scenario one of "+strings.Join(protocol.Scenarios.Names(), ", "))
	}
	trial, err := chooseTrial(protocol, workflows, options)
	if err != nil {
		return nil, err
	}
	s := &setup{Trial: trial, scenario: scenario, calls: plan.Calls(trial.Copy.Workflow)}

	if !bytes.Equal(s.Copy.Workflow.Marshal(), workflows[s.Copy.File].Marshal()) {
		s.differences = append(s.differences, "has only the nodes that run in this scenario")
	}
	if scenario.Input != nil {
		s.differences = append(s.differences, "has the scenario's input pinned to its trigger")
		s.pinInput()
	}
	if options.Host != "" || options.Port != 0 || !s.findPublishedPorts() {
		s.differences = append(s.differences, "is addressed to the fixtures")
		s.ports, s.patterns = nil, nil
	}
	return s, nil
}

// chooseTrial prefers workflow.json, which is what a reader has imported.
func chooseTrial(protocol *schema.Protocol, workflows map[string]*workflow.Workflow, options Options) (plan.Trial, error) {
	all, err := plan.New(protocol, workflows)
	if err != nil {
		return plan.Trial{}, err
	}
	var chosen plan.Trial
	var strategies []string
	for _, trial := range all.Trials {
		if trial.Scenario != options.Scenario {
			continue
		}
		strategies = append(strategies, trial.Strategies...)
		isBetter := chosen.Copy == nil || chosen.Copy.File != schema.WorkflowFile && trial.Copy.File == schema.WorkflowFile
		if slices.Contains(trial.Strategies, options.Strategy) || options.Strategy == "" && isBetter {
			chosen = trial
		}
	}
	if chosen.Copy == nil {
		return chosen, hint.With(fmt.Errorf("the scenario runs no strategy called %q", options.Strategy), "choose from "+strings.Join(strategies, ", "))
	}
	return chosen, nil
}

// pinInput relies on n8n using pinned data whenever a person clicks Execute.
func (s *setup) pinInput() {
	type item struct {
		JSON jsontext.Value `json:"json"`
	}
	var items []item
	for _, input := range s.scenario.Input {
		items = append(items, item{input})
	}
	s.Copy.Workflow.JSON.Ensure("pinData").Set(s.Copy.Trigger, items)
}

// findPublishedPorts reports whether the fixtures can listen where the workflow
// calls, and tell there which strategy a request is from.
func (s *setup) findPublishedPorts() bool {
	s.patterns = make([]string, len(s.Strategies))
	for _, call := range s.calls {
		if call.Mail {
			continue
		}
		if call.Obstacle != "" || !call.Loopback() {
			return false
		}
		origin := call.Origin()
		port, _ := strconv.Atoi(cmp.Or(origin.Port(), "80"))
		if host := strings.ToLower(origin.Hostname()); host != "127.0.0.1" && host != "localhost" || port == 0 {
			return false
		}
		if !slices.Contains(s.ports, port) {
			s.ports = append(s.ports, port)
		}
		if len(s.Strategies) > 1 {
			request, _ := call.Node.Request()
			s.patterns[s.owner(call)] = scaffold.Pattern(request)
		}
	}
	return len(s.Strategies) == 1 || !overlap(s.patterns)
}

// overlap reports whether a request might match two of the patterns, going by
// what comes before their first wildcards.
func overlap(patterns []string) bool {
	for i, a := range patterns {
		start, _, isWild := strings.Cut(a, "*")
		for j, b := range patterns {
			if i != j && (a == b || isWild && strings.HasPrefix(b, start)) {
				return true
			}
		}
	}
	return false
}

// owner returns the index of the strategy to which a call's requests count.
func (s *setup) owner(call plan.Call) int { return s.Copy.Owners[call.Node.Name()] }

func (s *setup) isReaddressed() bool { return s.patterns == nil }

func (s *setup) sendsMail() bool {
	return slices.ContainsFunc(s.calls, func(c plan.Call) bool { return c.Mail })
}

// checkSubWorkflows refuses calls by id, which would run whatever the person's
// own n8n has under that id.
func (s *setup) checkSubWorkflows() error {
	for _, n := range s.Copy.Workflow.AllNodes() {
		if source, _ := n.Source(); source == workflow.FromID && !n.Disabled() {
			return fmt.Errorf("node %q runs another workflow by its id", n.Name())
		}
	}
	return nil
}
