package n8n

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"time"

	"evidence/internal/hint"
)

// KeyVariable names the environment variable that holds the key for [Connect].
const KeyVariable = "N8N_API_KEY"

// cleanUpLimit bounds the removal of one workflow or credential.
const cleanUpLimit = 30 * time.Second

// Connect returns a driver for the n8n at address, which it uses through the
// public API with key. No socket guard applies there. It changes and removes
// only what it created, and its errors hold neither the address nor the key.
func Connect(ctx context.Context, address, key string) (Driver, error) {
	base, err := url.Parse(strings.TrimSuffix(strings.TrimRight(strings.TrimSpace(address), "/"), "/api/v1"))
	if err != nil || base.Scheme != "http" && base.Scheme != "https" || base.Hostname() == "" || base.RawQuery != "" || base.Fragment != "" {
		return nil, hint.With(errors.New("the address of n8n is not a plain HTTP or HTTPS URL"),
			"give the address of the editor, such as https://n8n.example.com")
	}
	const aboutKey = "create a key under Settings, n8n API, and put it in " + KeyVariable
	if key = strings.TrimSpace(key); key == "" {
		return nil, hint.With(errors.New("there is no key to n8n's API"), aboutKey)
	}
	// n8n's own timeout is only for if we die: in queue mode, the main process goes
	// on counting an execution that ended by it as running.
	d := &remoteDriver{api: &apiDriver{
		client: newClient(base, key, http.ProxyFromEnvironment), label: "evidence: ", lenience: time.Minute, known: newIDs(),
	}}
	d.life, d.end = context.WithCancelCause(context.Background())

	// This asks for nothing that exists, and so shows only that the key works.
	if _, err := d.api.list(ctx, &Loaded{id: "evidence"}, ""); hasStatus(err, http.StatusUnauthorized) || hasStatus(err, http.StatusForbidden) {
		return nil, hint.With(err, aboutKey+"; it needs the scopes for workflows, executions and credentials")
	} else if err != nil {
		return nil, hint.With(err, "check the address, and that the instance's public API is switched on")
	}
	return d, nil
}

type remoteDriver struct {
	api  *apiDriver
	life context.Context // until Close
	end  context.CancelCauseFunc
}

func (d *remoteDriver) Load(ctx context.Context, setup Setup) ([]*Loaded, error) {
	return whileAlive(ctx, d.life, func(ctx context.Context) ([]*Loaded, error) { return d.api.Load(ctx, setup) })
}

func (d *remoteDriver) Execute(ctx context.Context, workflow *Loaded, input Input) (*Execution, error) {
	return whileAlive(ctx, d.life, func(ctx context.Context) (*Execution, error) { return d.api.Execute(ctx, workflow, input) })
}

// Close removes callers before their sub-workflows, and those before the
// credentials. A workflow's executions go with it.
func (d *remoteDriver) Close() error {
	d.end(errors.New("the connection to n8n has been closed"))
	d.api.mu.Lock()
	defer d.api.mu.Unlock()
	defer d.api.client.http.CloseIdleConnections()

	var paths []string
	for _, id := range slices.Backward(d.api.created.workflows) {
		paths = append(paths, "workflows/"+id)
	}
	for _, id := range d.api.created.credentials {
		paths = append(paths, "credentials/"+id)
	}
	d.api.created = created{}

	var left []string
	var failure error
	for _, path := range paths {
		if !errors.Is(failure, errUnreachable) { // or each would take as long to fail
			err := d.remove(path)
			if err == nil {
				continue
			}
			failure = err
		}
		left = append(left, path)
	}
	if failure != nil {
		return hint.With(fmt.Errorf("could not remove %s from n8n: %w", strings.Join(left, ", "), failure),
			fmt.Sprintf("delete them by hand; their names begin with %q", d.api.label))
	}
	return nil
}

func (d *remoteDriver) remove(path string) error {
	ctx, cancel := context.WithTimeout(context.Background(), cleanUpLimit)
	defer cancel()
	call := func(method, path string, body any) error { return d.api.client.call(ctx, method, path, body, nil) }

	if id, ok := strings.CutPrefix(path, "workflows/"); ok {
		// If either of these failed and mattered, deleting will say so.
		_ = call(http.MethodPost, path+"/deactivate", struct{}{})
		_ = call(http.MethodPost, "executions/stop", struct {
			WorkflowID string   `json:"workflowId"`
			Status     []string `json:"status"`
		}{id, []string{"queued", statusRunning, statusWaiting}})
	}
	for {
		err := call(http.MethodDelete, path, nil)
		if hasStatus(err, http.StatusNotFound) {
			return nil
		}
		// It is a conflict for as long as n8n is still unpublishing the workflow.
		if !hasStatus(err, http.StatusConflict) || pause(ctx, firstPause) != nil {
			return err
		}
	}
}
