package n8n

import (
	"context"
	"encoding/json/jsontext"
	"encoding/json/v2"
	"fmt"
	"net/http"
	"net/url"
	"sync"
	"time"

	"evidence/internal/jsontree"
)

// apiDriver loads workflows through the public API and starts them by webhook.
// The server driver and the remote one are both this, and differ in how they
// begin and end.
type apiDriver struct {
	client *client
	label  string // goes in front of the names of what it creates

	// An execution past its limit is stopped by n8n's own timeout, which is set
	// lenience later, or else from outside once it is overdue.
	lenience, overdue time.Duration

	mu      sync.Mutex // held throughout a Load
	known   ids
	created created
}

// created lists, by ID, what a driver has put into n8n.
type created struct {
	workflows   []string
	credentials []string
}

func (d *apiDriver) Load(ctx context.Context, setup Setup) ([]*Loaded, error) {
	subs, mains, err := prepareAll(setup, startByWebhook, d.lenience)
	if err != nil {
		return nil, err
	}
	d.mu.Lock()
	defer d.mu.Unlock()

	for _, credential := range setup.Credentials {
		if d.known.credentials[credential.ID], err = d.createCredential(ctx, credential); err != nil {
			delete(d.known.credentials, credential.ID)
			return nil, fmt.Errorf("creating the %s credential: %w", credential.Type, err)
		}
	}
	// Sub-workflows may call one another, so each needs its ID before any is bound.
	for i, sub := range subs {
		blank := sub.document(d.label + sub.name())
		blank.Set("nodes", []any{})
		blank.Set("connections", struct{}{})
		if sub.loaded.id, err = d.create(ctx, "workflows", blank, &d.created.workflows); err != nil {
			return nil, fmt.Errorf("creating sub-workflow %q: %w", setup.SubWorkflows[i].ID, err)
		}
		d.known.subWorkflows[setup.SubWorkflows[i].ID] = sub.loaded.id
	}
	for i, sub := range subs {
		if err := d.publish(ctx, sub); err != nil {
			return nil, fmt.Errorf("loading sub-workflow %q: %w", setup.SubWorkflows[i].ID, err)
		}
	}
	var loaded []*Loaded
	for _, main := range mains {
		if err := d.publish(ctx, main); err != nil {
			return nil, fmt.Errorf("loading the workflow: %w", err)
		}
		loaded = append(loaded, main.loaded)
	}
	return loaded, nil
}

// publish creates the workflow, or fills it in if it has an ID, and makes it live.
func (d *apiDriver) publish(ctx context.Context, w draft) error {
	err := d.known.bind(w.Workflow)
	if err != nil {
		return err
	}
	document := w.document(d.label + w.name())
	if w.loaded.id == "" {
		w.loaded.id, err = d.create(ctx, "workflows", document, &d.created.workflows)
	} else {
		err = d.client.call(ctx, http.MethodPut, "workflows/"+w.loaded.id, document, nil)
	}
	if err != nil {
		return err
	}
	// Every version has "activate"; the later ones call it "publish" too.
	return d.client.call(ctx, http.MethodPost, "workflows/"+w.loaded.id+"/activate", struct{}{}, nil)
}

// create makes one thing and adds its ID to list. It sees the call through even
// if ctx ends: otherwise the thing could exist with no one knowing its ID.
func (d *apiDriver) create(ctx context.Context, kind string, body any, list *[]string) (string, error) {
	if ctx.Err() != nil {
		return "", context.Cause(ctx)
	}
	var answer struct {
		ID string `json:"id"`
	}
	if err := d.client.call(context.WithoutCancel(ctx), http.MethodPost, kind, body, &answer); err != nil {
		return "", err
	}
	if answer.ID == "" {
		return "", fmt.Errorf("n8n gave the new entry in %s no ID", kind)
	}
	*list = append(*list, url.PathEscape(answer.ID))
	return url.PathEscape(answer.ID), nil
}

// createCredential leaves out the fields that the API refuses. Those are the
// hidden ones, which n8n fills in itself.
func (d *apiDriver) createCredential(ctx context.Context, credential Credential) (string, error) {
	var schema struct {
		Properties map[string]jsontext.Value `json:"properties"`
	}
	if err := d.client.call(ctx, http.MethodGet, "credentials/schema/"+url.PathEscape(credential.Type), nil, &schema); err != nil {
		return "", err
	}
	var data map[string]jsontext.Value
	if err := json.Unmarshal(credential.Data, &data); err != nil {
		return "", err
	}
	for name := range data {
		if schema.Properties[name] == nil {
			delete(data, name)
		}
	}
	body := jsontree.Of(map[string]string{"name": d.label + credential.Name, "type": credential.Type})
	body.Set("data", data)
	return d.create(ctx, "credentials", body, &d.created.credentials)
}
