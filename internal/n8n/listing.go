package n8n

import (
	"bytes"
	"context"
	"encoding/json/jsontext"
	"encoding/json/v2"
	"fmt"
	"net/http"
	"net/url"
	"slices"
	"sync"
	"time"

	"evidence/internal/workflow"
)

const pageSize = "100"

// listed is an execution in a list from the API.
type listed struct {
	ID       jsontext.Value `json:"id"` // a string or a number, by version
	Mode     string         `json:"mode"`
	Status   string         `json:"status"`
	WaitTill time.Time      `json:"waitTill"`

	raw jsontext.Value
}

func readListed(raw jsontext.Value) (*listed, error) {
	execution := &listed{raw: raw}
	if err := json.Unmarshal(raw, execution, lenient); err != nil {
		return nil, fmt.Errorf("reading n8n's record of an execution: %w", err)
	}
	return execution, nil
}

func (e *listed) path() string {
	return "executions/" + url.PathEscape(string(bytes.Trim(e.ID, `"`)))
}

func (e *listed) active() bool {
	return e.Status == statusNew || e.Status == statusRunning || e.Status == statusWaiting
}

// over reports whether the execution has ended, or cannot resume by deadline.
func (e *listed) over(deadline time.Time) bool {
	if e.Status != statusWaiting {
		return !e.active()
	}
	// A caller is parked for ever while its sub-workflow is, and wakes with it.
	if e.WaitTill.Year() >= 3000 {
		return time.Until(deadline) < workflow.ShortestParking
	}
	return e.WaitTill.After(deadline) || time.Now().After(deadline)
}

// find returns the execution that the request with token started, or nil.
func find(all []*listed, token string) *listed {
	i := slices.IndexFunc(all, func(e *listed) bool { return e.Mode == "webhook" && bytes.Contains(e.raw, []byte(token)) })
	if i < 0 {
		return nil
	}
	return all[i]
}

// listing lets executions that wait side by side share one call to the API.
type listing struct {
	mu          sync.Mutex
	begun, next time.Time
	all         []*listed
}

// refreshed returns a list that was asked for after this call began.
func (l *listing) refreshed(ctx context.Context, list func() ([]*listed, error)) ([]*listed, error) {
	asked := time.Now()
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.begun.After(asked) {
		return l.all, nil
	}
	if err := pause(ctx, time.Until(l.next)); err != nil {
		return nil, err
	}
	begun := time.Now()
	all, err := list()
	if err != nil {
		return nil, err
	}
	// Listing runs on the thread that executes, so the slower n8n is, the longer it is left alone.
	l.begun, l.next, l.all = begun, time.Now().Add(min(4*time.Since(begun), slowestPoll)), all
	return all, nil
}

// list returns the workflow's executions of that status, or for "" all that are
// not running.
func (d *apiDriver) list(ctx context.Context, workflow *Loaded, status string) ([]*listed, error) {
	query := url.Values{"workflowId": {workflow.id}, "includeData": {"true"}, "limit": {pageSize}}
	if status != "" {
		query.Set("status", status)
	}
	var all []*listed
	for {
		var page struct {
			Data       []jsontext.Value `json:"data"`
			NextCursor string           `json:"nextCursor"`
		}
		if err := d.client.call(ctx, http.MethodGet, "executions?"+query.Encode(), nil, &page); err != nil {
			return nil, fmt.Errorf("listing executions: %w", err)
		}
		for _, raw := range page.Data {
			execution, err := readListed(raw)
			if err != nil {
				return nil, err
			}
			all = append(all, execution)
		}
		if page.NextCursor == "" || page.NextCursor == query.Get("cursor") {
			return all, nil
		}
		query.Set("cursor", page.NextCursor)
	}
}

// listFinished also deletes what a workflow's calls to itself leave, which no one awaits.
func (d *apiDriver) listFinished(ctx context.Context, workflow *Loaded) ([]*listed, error) {
	all, err := d.list(ctx, workflow, "")
	for _, execution := range all {
		if err == nil && execution.Mode != "webhook" && !execution.active() {
			err = d.delete(ctx, execution)
		}
	}
	return all, err
}

// get reads an execution again.
func (d *apiDriver) get(ctx context.Context, execution *listed) (*listed, error) {
	var raw jsontext.Value
	if err := d.client.call(ctx, http.MethodGet, execution.path()+"?includeData=true", nil, &raw); err != nil {
		return nil, fmt.Errorf("reading an execution: %w", err)
	}
	return readListed(raw)
}

func (d *apiDriver) stop(ctx context.Context, execution *listed) error {
	err := d.client.call(ctx, http.MethodPost, execution.path()+"/stop", struct{}{}, nil)
	if err == nil || hasStatus(err, http.StatusConflict) { // it has ended meanwhile
		return nil
	}
	return fmt.Errorf("stopping an execution: %w", err)
}

func (d *apiDriver) delete(ctx context.Context, execution *listed) error {
	if execution.active() {
		if err := d.stop(ctx, execution); err != nil {
			return err
		}
	}
	err := d.client.call(ctx, http.MethodDelete, execution.path(), nil, nil)
	if err == nil || hasStatus(err, http.StatusNotFound) {
		return nil
	}
	return fmt.Errorf("deleting an execution: %w", err)
}
