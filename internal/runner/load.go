package runner

import (
	"context"
	"fmt"
	"slices"

	"evidence/fixtures"
	"evidence/internal/n8n"
	"evidence/internal/runner/plan"
	"evidence/internal/workflow"
	"evidence/schema"
)

// laneWorkflow is a copy with its addresses and credentials. Lanes share one
// unless they differ in their mailbox.
type laneWorkflow struct {
	n8n.Workflow
	file string

	// loaded is nil if executions would remember one another. Each observation
	// then loads the workflow anew.
	loaded *n8n.Loaded
}

// addressVar names the variable that holds the address of a trial's nth observation.
func addressVar(n int) string { return fmt.Sprint("fixture", n) }

// prepare gives every lane its workflows.
func (s *stage) prepare(ctx context.Context) error {
	types, err := s.readCatalog(ctx)
	if err != nil {
		return err
	}
	for _, st := range s.stations {
		st.credentials.Catalog = types
		for _, sub := range s.plan.SubWorkflows {
			w, err := s.equip(sub, st.lanes[0])
			if err != nil {
				return err
			}
			st.subWorkflows = append(st.subWorkflows, n8n.SubWorkflow{ID: sub.ID, JSON: w.Marshal()})
		}
		distinct := map[[2]string]*laneWorkflow{}
		for _, l := range st.lanes {
			if err := s.prepareLane(l, distinct); err != nil {
				return err
			}
		}
	}
	return nil
}

func (s *stage) prepareLane(l *lane, distinct map[[2]string]*laneWorkflow) error {
	l.workflows = map[*plan.Copy]*laneWorkflow{}
	for _, trial := range s.plan.Trials {
		private := trial.Copy
		if scenario, _ := s.protocol.Scenarios.Get(trial.Scenario); scenario.Input != nil {
			s.plan.Substitute(schema.SubstitutedInput, private.File, private.Trigger, "given the protocol's input, in the scenarios that have one")
		}
		if l.workflows[private] != nil {
			continue
		}
		w, err := s.equip(private, l)
		if err != nil {
			return err
		}
		given := n8n.Workflow{JSON: w.Marshal(), Trigger: private.Trigger, Limit: s.protocol.TimeLimit()}
		key := [2]string{given.Trigger, string(given.JSON)}
		if distinct[key] == nil {
			distinct[key] = &laneWorkflow{Workflow: given, file: private.File}
		}
		l.workflows[private] = distinct[key]
	}
	return nil
}

// equip returns a copy with the addresses and credentials that it has in a lane.
func (s *stage) equip(private *plan.Copy, l *lane) (*workflow.Workflow, error) {
	w := private.Workflow.Clone()
	if s.addressed() {
		err := plan.Readdress(w, func(call plan.Call) string {
			name := call.Node.Name()
			s.plan.Substitute(schema.SubstitutedAddress, private.File, name, "origin of the URL replaced by the observation's address at the fixture")
			return "{{ " + n8n.Var(addressVar(private.Owners[name])) + " }}" + fixtures.Path(call.URL)
		})
		if err != nil {
			return nil, err
		}
	} else {
		s.plan.Substitute(schema.SubstitutedAddress, private.File, "", "every connection led to the fixtures, whose certificates were trusted")
	}
	needs, err := l.station.credentials.Attach(w, l.mailbox)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", private.File, err)
	}
	for _, need := range needs {
		s.plan.Substitute(schema.SubstitutedCredential, private.File, need.Node, "given a synthetic "+need.Type+" credential")
	}
	return w, nil
}

// load puts a station's workflows into its n8n. Those that remember are loaded
// too, though not executed, to hear now of any that n8n refuses or changes.
func (s *stage) load(ctx context.Context, st *station) error {
	setup := n8n.Setup{SubWorkflows: st.subWorkflows, Credentials: st.credentials.All}
	var all []*laneWorkflow
	for _, l := range st.lanes {
		for _, trial := range s.plan.Trials {
			if w := l.workflows[trial.Copy]; !slices.Contains(all, w) {
				all, setup.Workflows = append(all, w), append(setup.Workflows, w.Workflow)
			}
		}
	}
	loaded, err := st.driver.Load(ctx, setup)
	if err != nil {
		return err
	}
	for i, w := range all {
		if !n8n.Remembers(w.JSON) && !st.subWorkflowsRemember() {
			w.loaded = loaded[i]
		}
		for _, change := range loaded[i].Substitutions {
			kind := schema.SubstitutedTrigger
			if change.Node == "" {
				kind = schema.SubstitutedSetting
			}
			s.plan.Substitute(kind, w.file, change.Node, change.Change)
		}
	}
	return nil
}

func (st *station) subWorkflowsRemember() bool {
	return slices.ContainsFunc(st.subWorkflows, func(sub n8n.SubWorkflow) bool { return n8n.Remembers(sub.JSON) })
}

// ready returns the copy in a state in which no other observation has left a trace.
func (l *lane) ready(ctx context.Context, private *plan.Copy) (*n8n.Loaded, error) {
	w := l.workflows[private]
	if w.loaded != nil {
		return w.loaded, nil
	}
	setup := n8n.Setup{Workflows: []n8n.Workflow{w.Workflow}}
	if l.station.subWorkflowsRemember() {
		setup.SubWorkflows = l.station.subWorkflows
	}
	loaded, err := l.station.driver.Load(ctx, setup)
	if err != nil {
		return nil, err
	}
	return loaded[0], nil
}
