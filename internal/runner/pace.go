package runner

import (
	"context"
	"sync"
	"time"

	"evidence/internal/script"
	"evidence/internal/workflow"
	"evidence/schema"
)

const (
	// starting is how many executions may be on the way to their first request.
	starting = 4
	// startLimit is how long one that makes no request holds the others back.
	startLimit = 500 * time.Millisecond
)

// pacer staggers starts. n8n does most of an execution's work before the first
// request, all on one thread, and while it starts many at once the timeouts of
// the others run out. Waiting for that request slows the pace just as much as
// the machine is slow. A nil pacer admits all.
type pacer chan struct{}

func newPacer(driver string) pacer {
	if driver == CLIDriver {
		return nil // executions share no thread
	}
	return make(pacer, starting)
}

// admit waits for a trial's turn. The trial calls underWay at its first request
// or its end; further calls do nothing.
func (p pacer) admit(ctx context.Context) (underWay func(), err error) {
	if p == nil {
		return func() {}, nil
	}
	select {
	case p <- struct{}{}:
	case <-ctx.Done():
		return nil, context.Cause(ctx)
	}
	underWay = sync.OnceFunc(func() { <-p })
	time.AfterFunc(startLimit, underWay)
	return underWay, nil
}

// strained reports whether an HTTP Request node took so much longer than the
// script and its own waits explain that a prompt reply may have missed its
// timeout. That only ever goes into advice, never into a row.
func strained(n *workflow.Node, setting schema.Setting, o *observed) bool {
	if n == nil {
		return false
	}
	request, _ := n.Request()
	timeout, rules := request.TimeoutMS, script.New(setting)
	explained, margin := 0, timeout
	for _, row := range o.ledger.Requests {
		delay := rules.Route(string(row.Target)).Reply(row.Attempt).DelayMS
		explained += min(delay, timeout)
		if delay < timeout {
			margin = min(margin, timeout-delay)
		}
		if row.Attempt > 1 {
			explained += n.Retry().WaitMS
		}
	}
	return timeout > 0 && o.run.DurationMS-explained >= margin
}
