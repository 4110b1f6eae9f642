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
	waits   bool          // n8n may park one, which is stopped at once if it cannot wake in time
}

func (s *subject) earlyEnds() (ends earlyEnds) {
	for _, f := range s.byName {
		if f.workflow == nil {
			continue
		}
		if own := f.workflow.Timeout(); own > 0 && (ends.timeout == 0 || own < ends.timeout) {
			ends.timeout = own
		}
		for _, n := range f.workflow.AllNodes() {
			wait, fixed := n.Wait()
			ends.waits = ends.waits || !n.Disabled() && (wait >= workflow.ShortestParking || !fixed)
		}
	}
	return ends
}

// mayBeCutShort reports whether an execution may have ended through no node's
// doing. The last reply then says nothing about the outcome.
func (e *examiner) mayBeCutShort(run *dataset.Run) bool {
	return run.Stopped > 0 || run.Failed && e.ends.timeout > 0 && e.fitsInRun(e.ends.timeout.Milliseconds())
}
