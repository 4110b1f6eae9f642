package n8n

import (
	"context"
	"fmt"
	"net/http"
	"time"

	"evidence/internal/hint"
)

const (
	// quietSpell is how long a webhook's answer is awaited before n8n is polled too.
	quietSpell = 2 * time.Second

	firstPoll   = 10 * time.Millisecond // the pause between polls doubles from here
	slowestPoll = 250 * time.Millisecond

	// An execution can slip between two listings as it starts and as it ends, but no more often.
	maxMisses = 3
)

// watch follows one execution from its request to its end.
type watch struct {
	driver   *apiDriver
	workflow *Loaded
	token    string

	answered chan struct{} // closed once response or callErr is set
	response *Response
	callErr  error

	found    *listed   // the latest sight of it
	deadline time.Time // its limit, counted from when it was last known not to have started
	misses   int
}

// await returns the execution once it has ended, or is parked beyond its limit.
func (w *watch) await(ctx context.Context) (*listed, error) {
	w.deadline = time.Now().Add(w.workflow.limit)
	w.awaitAnswer(quietSpell)
	for wait := firstPoll; ; wait = min(2*wait, slowestPoll) {
		if w.hasAnswer() && w.callErr != nil {
			return nil, w.callErr
		}
		if err := w.look(ctx, wait > firstPoll); err != nil {
			return nil, err
		}
		switch {
		case w.found == nil:
		case w.found.over(w.deadline):
			return w.found, nil
		case w.found.Status == statusRunning && time.Since(w.deadline) > w.driver.overdue:
			if err := w.driver.stop(ctx, w.found); err != nil {
				return nil, err
			}
		case !w.hasAnswer():
			// Polling would only slow an n8n that is slow already.
			w.awaitAnswer(time.Until(w.deadline))
		}
		if err := pause(ctx, wait); err != nil {
			return nil, err
		}
	}
}

// awaitAnswer waits for the webhook's answer, for a quiet spell at most. The
// call ends with its context, so this does too.
func (w *watch) awaitAnswer(limit time.Duration) {
	select {
	case <-w.answered:
	case <-time.After(min(limit, quietSpell, w.workflow.timeout/4)):
	}
}

// look updates w.found. It prefers the listings, which executions share.
func (w *watch) look(ctx context.Context, thorough bool) error {
	d, workflow := w.driver, w.workflow
	lost := w.hasAnswer() && !w.mayBeQueued()
	all, err := workflow.finished.refreshed(ctx, func() ([]*listed, error) { return d.listFinished(ctx, workflow) })
	asked := time.Now()
	found := find(all, w.token)
	if err == nil && found == nil && thorough {
		all, err = workflow.running.refreshed(ctx, func() ([]*listed, error) { return d.list(ctx, workflow, statusRunning) })
		found = find(all, w.token)
	}
	switch {
	case err != nil:
		return err
	case found != nil:
		w.found = found
	case !thorough:
	case w.found != nil:
		// In queue mode, one that a worker ended at its timeout is in no listing.
		w.found, err = d.get(ctx, w.found)
	case lost && w.misses == maxMisses:
		return hint.With(fmt.Errorf("the webhook started no execution: %w", d.client.refusal(w.response)),
			"check that the input is a request that the webhook accepts, and that n8n serves webhooks at this address")
	case lost:
		w.misses++
	default:
		w.deadline = asked.Add(workflow.limit)
	}
	return err
}

func (w *watch) hasAnswer() bool {
	select {
	case <-w.answered:
		return true
	default:
		return false
	}
}

// mayBeQueued reports whether the answer leaves room for an execution that waits
// for a worker, which no listing shows. Our own webhook answers only at the end.
func (w *watch) mayBeQueued() bool {
	const filteredOut = `{"message":"Webhook call received"}`
	return w.callErr != nil || w.workflow.start.request && w.response.Status < http.StatusBadRequest && !w.response.says(filteredOut)
}
