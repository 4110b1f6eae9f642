package verify

import (
	"fmt"
	"maps"
	"slices"

	"evidence/internal/text"
	"evidence/internal/workflow"
	"evidence/schema"
)

const hintLateFreeze = "a freeze counts only before the run"

// checkProtocol holds the workflows, the observations and the stated state
// against the protocol, and the protocol against its digest and any freeze.
func checkProtocol(s *subject, p *pass) {
	if reason := s.noProtocol(); reason != "" {
		p.skip(reason)
		return
	}
	if digest := s.protocol.Digest(); digest != s.manifest.ProtocolSHA256 {
		p.errorf(inManifest("/protocol_sha256"), "the protocol was edited after packing",
			"stated %.12s…, recomputed %.12s…", s.manifest.ProtocolSHA256, digest)
	}
	checkStrategies(s, p)
	checkNodeNames(s, p)
	checkProvenance(s, p)

	covered := "digest, settings and state"
	if s.opts.Freeze != nil {
		for _, change := range s.opts.Freeze.Changes(s.protocol, s.manifest.Files) {
			p.errorf(place{change.File, 0, change.Pointer}, "this is not the experiment that was frozen", "%s", change.Message)
		}
		if s.startedBefore(s.opts.Freeze.At) {
			p.errorf(inManifest("/run/started_at"), hintLateFreeze, "the run started before the given freeze was made")
		}
		covered = "digest, freeze, settings and state"
	} else if !s.manifest.FrozenAt.IsZero() && !s.frozen() {
		p.notef(inManifest("/frozen_at"), "pass the published freeze to --frozen", "that the protocol was frozen beforehand is only the author's claim")
	}

	if s.state() == "" {
		p.skip(s.noRows())
		return
	}
	checkState(s, p)
	p.cover("%s", covered)
	if t := s.tally(); t != nil {
		p.cover("%s; %s", covered, text.Count(t.Summary.Observations, "observation"))
	}
}

func checkStrategies(s *subject, p *pass) {
	nodes := map[string]map[string]*workflow.Node{} // by file and name
	for name, strategy := range s.protocol.Strategies.All() {
		w := s.workflow(strategy.Workflow)
		if w == nil || strategy.Node == "" {
			continue
		}
		if nodes[strategy.Workflow] == nil {
			nodes[strategy.Workflow] = w.NodesByName()
		}
		checkStrategy(p, name, strategy, nodes[strategy.Workflow][strategy.Node])
	}
}

func checkStrategy(p *pass, name string, strategy schema.Strategy, node *workflow.Node) {
	at := "/protocol/strategies/" + name
	if node == nil || node.Disabled() {
		p.errorf(inManifest(at+"/node"), "write the name as the editor shows it", "%s has no enabled node %q", strategy.Workflow, strategy.Node)
		return
	}
	retry := node.Retry()
	request, _ := node.Request()
	for _, setting := range []struct {
		field     string
		stated    *int
		effective int
	}{
		{"tries", strategy.Tries, retry.Tries},
		{"wait_ms", strategy.WaitMS, retry.WaitMS},
		{"timeout_ms", strategy.TimeoutMS, request.TimeoutMS},
	} {
		if setting.stated != nil && *setting.stated != setting.effective {
			p.errorf(inManifest(at+"/"+setting.field), "state the value that n8n uses; evidence inspect shows it",
				"the protocol states %s %d, but node %q in %s has %d", setting.field, *setting.stated, strategy.Node, strategy.Workflow, setting.effective)
		}
	}
}

// checkNodeNames finds names in the protocol that no workflow has, and settings
// that n8n does not take as written.
func checkNodeNames(s *subject, p *pass) {
	known := map[string]bool{}
	for _, file := range s.protocol.WorkflowFiles() {
		w := s.workflow(file)
		if w == nil {
			return // another check says why
		}
		for _, node := range w.AllNodes() {
			known[node.Name()] = true
			for _, change := range node.Retry().Changed {
				p.notef(place{file: file, pointer: node.Pointer}, "n8n keeps tries within 2 to 5, and waits within 5 s", "node %q: %s", node.Name(), change)
			}
		}
	}

	named := slices.Concat(s.protocol.Triggers(), s.protocol.Capture.Outputs)
	for _, scenario := range s.protocol.Scenarios.All() {
		named = slices.AppendSeq(named, maps.Keys(scenario.Canned))
		for _, expect := range scenario.Expect {
			named = slices.AppendSeq(named, maps.Keys(expect.Outputs))
		}
	}
	slices.Sort(named)
	for _, name := range slices.Compact(named) {
		if !known[name] {
			p.errorf(inManifest("/protocol"), "write the name as the editor shows it", "the protocol names the node %q, which no workflow has", name)
		}
	}
}

// checkProvenance says what a reader should know about where the rows came from.
func checkProvenance(s *subject, p *pass) {
	run := s.manifest.Run
	if run == nil {
		if !s.frozen() {
			p.errorf(inManifest("/run"), hintRepack, "the bundle has rows, and does not say where they came from")
		}
		return
	}
	switch run.Source {
	case schema.Synthetic:
		p.warnf(inManifest("/run/source"), "do not cite it", "the rows were generated, and are evidence of nothing")
	case schema.Elsewhere:
		p.notef(inManifest("/run/source"), "the method should say how", "the rows were collected elsewhere, not by evidence run")
	}
	if s.protocol.N8N != "" && run.N8N != "" && run.N8N != s.protocol.N8N {
		p.notef(inManifest("/run/n8n"), "the results are those of the version that ran", "the protocol names n8n %s, and %s ran", s.protocol.N8N, run.N8N)
	}
	if s.startedBefore(s.manifest.FrozenAt) {
		p.errorf(inManifest("/frozen_at"), hintLateFreeze, "the protocol was frozen after the run started")
	}
	for i, attempt := range s.manifest.Excluded {
		p.notef(inManifest(fmt.Sprint("/excluded/", i)), "its rows are not in this bundle",
			"an earlier attempt ended as %s: %s", attempt.State, attempt.Reason)
	}
}

func checkState(s *subject, p *pass) {
	at, state := inManifest("/state"), s.state()
	if state != s.manifest.State {
		p.errorf(at, "the state follows from the rows; evidence pack works it out", "stated %s, recomputed %s", s.manifest.State, state)
	}
	if (state == schema.Frozen || state == schema.Aborted) && !s.opts.AllowIncomplete {
		p.errorf(at, "only a complete run is evidence", "the state is %s: the protocol's observations have not all been made", state)
	}
	t := s.tally()
	if t == nil {
		return
	}

	severity := Error
	if s.opts.AllowMismatch {
		severity = Note
	}
	for i, m := range t.Summary.Mismatches {
		p.addf(severity, place{file: schema.RunsFile, line: t.MismatchLines[i]}, "a mismatch is evidence too: --allow-mismatch accepts it",
			"%v: %s: expected %s, observed %s", m.Observation, m.Field, m.Expected, m.Observed)
	}
	if n := len(t.Unexpected); n > 0 {
		p.warnf(inManifest("/protocol/scenarios/"+t.Unexpected[0].Scenario), "evidence adopt turns what was observed into expectations",
			"no expectation for %s, such as %v", text.Count(n, "cell"), t.Unexpected[0])
	}
	if t.ExitsUnseen {
		p.warnf(inFile(schema.RunsFile), "only --driver cli records them", "the protocol expects exit codes, and none were recorded")
	}
}
