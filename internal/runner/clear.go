package runner

import (
	"context"
	"time"

	"evidence/internal/n8n"
	"evidence/internal/runner/plan"
)

// wasCutShort reports whether an execution ended through no node's doing, as at
// the protocol's time limit or the workflow's own.
func wasCutShort(execution *n8n.Execution) bool {
	return execution.Failed && execution.FailedNode == ""
}

// clear keeps a lane's last trial out of its next. n8n reports an execution as
// stopped while the node that was running goes on, retries and all, and the
// lane's port could not tell those requests from the next observation's.
func (s *stage) clear(ctx context.Context, l *lane) (err error) {
	last := l.cutShort
	l.cutShort = nil
	switch st := l.station; {
	case last == nil || l.port == nil || s.options.Driver == CLIDriver:
		return nil
	case !s.addressed():
		// Any node may be at it, for any time, but this n8n is the lane's alone.
		if err := st.driver.Close(); err != nil {
			return err
		}
		if st.driver, err = s.startDriver(ctx, st); err != nil {
			return err
		}
		return s.load(ctx, st)
	}

	// It can only be Send Email, and while no observation is attached each try fails at once.
	var retrying time.Duration
	for _, call := range plan.Calls(last.Workflow) {
		if retry := call.Node.Retry(); call.Mail {
			retrying = max(retrying, time.Duration(retry.Tries*retry.WaitMS)*time.Millisecond)
		}
	}
	select {
	case <-time.After(retrying + time.Second):
		return nil
	case <-ctx.Done():
		return context.Cause(ctx)
	}
}
