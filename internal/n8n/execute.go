package n8n

import (
	"bytes"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"strings"
	"time"

	"evidence/internal/hint"
)

const (
	firstPoll   = 10 * time.Millisecond // the pause between polls doubles from here
	slowestPoll = 250 * time.Millisecond

	// overdue is how long past its limit an execution is left for n8n's own
	// timeout, which keeps the node runs, before it is stopped from outside.
	overdue = 5 * time.Second

	// shortestParking is the shortest wait for which n8n parks an execution.
	shortestParking = 65 * time.Second

	registerLimit = 30 * time.Second // for a webhook to go live
)

// Execute calls the workflow's webhook, and finds the execution by a token that
// the request carries.
func (d *apiDriver) Execute(ctx context.Context, workflow *Loaded, input Input) (*Execution, error) {
	ctx, cancel := context.WithTimeoutCause(ctx, workflow.limit+hangGrace, errHangs)
	defer cancel()
	token := rand.Text()

	// The wait for an answer is bounded, since a parked execution may never give one.
	callCtx, hangUp := context.WithTimeoutCause(ctx, workflow.limit+overdue, errNoAnswer)
	defer hangUp()
	deadline := time.Now().Add(workflow.limit)
	response, err := d.callWebhook(callCtx, workflow.start, token, input)
	if err != nil && !errors.Is(err, errNoAnswer) {
		return nil, err
	}
	found, err := d.await(ctx, workflow, token, deadline)
	if errors.Is(err, errNotStarted) && response != nil {
		return nil, hint.With(fmt.Errorf("%w: %w", err, d.client.refusal(response)),
			"check that the input is a request that the webhook accepts, and that n8n serves webhooks at this address")
	}
	if err != nil {
		return nil, err
	}
	// Deleting what has been read keeps both the database and the next listing small.
	if err := d.delete(ctx, found); err != nil {
		return nil, err
	}

	private := d.concealer(workflow.start, token, found.raw)
	execution, err := readExecution([]byte(private.Replace(string(found.raw))), workflow)
	if err == nil && workflow.start.request && response != nil && !execution.Stopped {
		response.Body = []byte(private.Replace(string(response.Body)))
		execution.Response = response
	}
	return execution, err
}

var (
	errNoAnswer   = errors.New("the webhook did not answer")
	errNotStarted = errors.New("the webhook started no execution")
)

// callWebhook calls again only where it is sure that nothing ran.
func (d *apiDriver) callWebhook(ctx context.Context, s start, token string, input Input) (*Response, error) {
	for try, begun := 1, time.Now(); ; try++ {
		request, err := s.call(ctx, d.client.base.String(), token, input)
		if err != nil {
			return nil, err
		}
		response, err := d.client.send(request)
		if err != nil {
			return nil, err
		}
		// An instance that publishes in the background has no such path for a moment.
		early := response.Status == http.StatusNotFound && bytes.Contains(response.Body, []byte(s.prefix)) &&
			bytes.Contains(response.Body, []byte("is not registered")) && time.Since(begun) < registerLimit
		// Only our own node is sure never to answer 429 itself.
		throttled := response.Status == http.StatusTooManyRequests && !s.request && try < callTries
		if !early && !throttled {
			return response, nil
		}
		if err := pause(ctx, backOff(min(try, 4), response)); err != nil {
			return nil, err
		}
	}
}

// await returns the execution once it has ended, or is parked beyond deadline.
func (d *apiDriver) await(ctx context.Context, workflow *Loaded, token string, deadline time.Time) (*listed, error) {
	misses := 0
	for wait := firstPoll; ; wait = min(2*wait, slowestPoll) {
		all, err := workflow.finished.refreshed(func() ([]*listed, error) { return d.listFinished(ctx, workflow) })
		if err != nil {
			return nil, err
		}
		found := find(all, token)
		if found != nil && found.over(deadline) {
			return found, nil
		}
		// It is slow. See that it exists at all, and keeps to its limit.
		if found == nil && wait == slowestPoll {
			all, err := workflow.running.refreshed(func() ([]*listed, error) { return d.list(ctx, workflow, statusRunning) })
			if err != nil {
				return nil, err
			}
			found = find(all, token)
			// It can slip between the two listings as it starts and as it ends, but no more often.
			if misses++; found != nil {
				misses = 0
			} else if misses > 3 {
				return nil, errNotStarted
			}
		}
		if found != nil && found.Status == statusRunning && time.Since(deadline) > overdue {
			if err := d.stop(ctx, found); err != nil {
				return nil, err
			}
		}
		if err := pause(ctx, wait); err != nil {
			return nil, err
		}
	}
}

// concealer replaces what is private or differs from run to run in a record:
// n8n's address, the webhook's path and the token.
func (d *apiDriver) concealer(s start, token string, raw []byte) *strings.Replacer {
	hosts := []string{d.client.base.Host}
	// The webhook's item shows the address by which n8n knows itself, which may be another.
	if before, _, ok := bytes.Cut(raw, []byte("/webhook/"+s.prefix)); ok {
		if own, err := url.Parse(string(before[bytes.LastIndexByte(before, '"')+1:])); err == nil && own.Host != "" {
			hosts = append(hosts, own.Host)
		}
	}
	pairs := []string{token, "evidence", s.prefix, "evidence"}
	for _, host := range hosts {
		// Only as a host: a short name such as "n8n" is part of much else.
		pairs = append(pairs, "//"+host+"/", "//"+hiddenHost+"/", `host":"`+host+`"`, `host":"`+hiddenHost+`"`)
	}
	return strings.NewReplacer(pairs...)
}
