package verify

import (
	"time"

	"evidence/internal/dataset"
	"evidence/internal/workflow"
)

// earlyEnds says how a bundle's workflows can end an execution in mid-course
// before the protocol's time limit does.
type earlyEnds struct {
	timeout time.Duration // the shortest in a workflow's own settings, or 0
	// waits holds the files whose executions n8n may park. One that cannot wake
	// in time is stopped at once.
	waits map[string]bool
}

func (s *subject) earlyEnds() earlyEnds {
	ends := earlyEnds{waits: map[string]bool{}}
	for _, f := range s.byName {
		if f.workflow == nil {
			continue
		}
		if own := f.workflow.Timeout(); own > 0 && (ends.timeout == 0 || own < ends.timeout) {
			ends.timeout = own
		}
		for _, n := range f.workflow.AllNodes() {
			if wait, fixed := n.Wait(); !n.Disabled() && (wait >= workflow.ShortestParking || !fixed) {
				ends.waits[f.Name] = true
			}
		}
	}
	for _, called := range s.protocol.Subworkflows {
		if ends.waits[called] { // any workflow may be its caller
			for name := range s.byName {
				ends.waits[name] = true
			}
			break
		}
	}
	return ends
}

// mayBeCutShort reports whether an execution may have ended through no node's
// doing. The last reply then says nothing about the outcome.
func (e *examiner) mayBeCutShort(run *dataset.Run) bool {
	return run.Stopped > 0 || run.Failed && e.ends.timeout > 0 && e.fitsInRun(e.ends.timeout.Milliseconds())
}
