package n8n

import (
	"bytes"
	"context"
	"crypto/rand"
	"net/http"
	"net/url"
	"strings"
	"time"
)

const (
	registerLimit = 30 * time.Second // for a webhook to go live
	answerGrace   = 2 * time.Second  // for a webhook's answer, once its execution has ended
)

// Execute calls the workflow's webhook, and finds the execution by a token that
// the request carries.
func (d *apiDriver) Execute(ctx context.Context, workflow *Loaded, input Input) (*Execution, error) {
	ctx, cancel := context.WithTimeoutCause(ctx, workflow.limit+hangGrace, errHangs)
	defer cancel()

	// An execution that is parked or stopped may never answer, so it is watched meanwhile.
	w := &watch{driver: d, workflow: workflow, token: rand.Text(), answered: make(chan struct{})}
	go func() {
		defer close(w.answered)
		w.response, w.callErr = d.callWebhook(ctx, workflow.start, w.token, input)
	}()
	found, err := w.await(ctx)
	if err != nil {
		return nil, err
	}
	// Deleting what has been read keeps both the database and the next listing small.
	if err := d.delete(ctx, found); err != nil {
		return nil, err
	}
	private := d.concealer(workflow.start, w.token, found.raw)
	execution, err := readExecution([]byte(private.Replace(string(found.raw))), workflow)
	if err != nil || !workflow.start.request || execution.Stopped {
		return execution, err
	}
	select {
	case <-w.answered:
		if execution.Response = w.response; w.response != nil {
			w.response.Body = []byte(private.Replace(string(w.response.Body)))
		}
		return execution, w.callErr
	case <-time.After(answerGrace):
		return execution, nil
	}
}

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
		early := response.Status == http.StatusNotFound && time.Since(begun) < registerLimit &&
			(response.says(s.prefix) && response.says("is not registered") || response.says("This webhook is not registered for"))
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

func (r *Response) says(phrase string) bool { return bytes.Contains(r.Body, []byte(phrase)) }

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
