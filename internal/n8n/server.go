package n8n

import (
	"context"
	_ "embed"
	"errors"
	"fmt"
	"net/url"
	"time"

	"evidence/internal/n8n/install"
	"evidence/internal/n8n/instance"
)

// warmUpWorkflow calls n8n itself, with success and without.
//
//go:embed warmup.json
var warmUpWorkflow []byte

// StartServer starts one private n8n that stays warm and runs executions side
// by side. It ends with ctx, or on Close.
func StartServer(ctx context.Context, n8n *install.Install, options Options) (Driver, error) {
	private, err := instance.New(ctx, n8n, options)
	if err != nil {
		return nil, err
	}
	d, err := serve(ctx, private)
	if err != nil {
		return nil, errors.Join(err, private.Close())
	}
	return d, nil
}

type serverDriver struct {
	api     *apiDriver
	private *instance.Instance
	life    context.Context // of n8n's process
}

func serve(ctx context.Context, private *instance.Instance) (*serverDriver, error) {
	server, err := private.Serve()
	if err != nil {
		return nil, err
	}
	base, err := url.Parse(server.URL)
	if err != nil {
		return nil, err
	}
	// n8n's own timeout gets the first chance, since it keeps the node runs.
	api := &apiDriver{client: newClient(base, private.APIKey(), nil), overdue: 5 * time.Second, known: newIDs()}
	d := &serverDriver{api, private, server.Life}
	if err := d.warmUp(ctx, server.URL); err != nil {
		return nil, fmt.Errorf("trying n8n out: %w", err)
	}
	return d, nil
}

// warmUp has n8n load the code that it loads on first use, standing still
// meanwhile. Left to the first executions, that would make their requests time
// out. It also shows that a later failure is the workflow's, and not n8n's.
func (d *serverDriver) warmUp(ctx context.Context, address string) error {
	loaded, err := d.Load(ctx, Setup{Workflows: []Workflow{{JSON: warmUpWorkflow, Trigger: "Start"}}})
	if err != nil {
		return err
	}
	execution, err := d.Execute(ctx, loaded[0], Input{Vars: map[string]string{"n8n": address}})
	if err == nil && execution.Failed {
		return errors.New(execution.Error)
	}
	return err
}

func (d *serverDriver) Load(ctx context.Context, setup Setup) ([]*Loaded, error) {
	return whileAlive(ctx, d.life, func(ctx context.Context) ([]*Loaded, error) { return d.api.Load(ctx, setup) })
}

func (d *serverDriver) Execute(ctx context.Context, workflow *Loaded, input Input) (*Execution, error) {
	return whileAlive(ctx, d.life, func(ctx context.Context) (*Execution, error) { return d.api.Execute(ctx, workflow, input) })
}

func (d *serverDriver) Close() error {
	d.api.client.http.CloseIdleConnections()
	return d.private.Close()
}

// whileAlive cuts do short when life ends, and then gives the cause of that
// rather than whichever connection broke first.
func whileAlive[T any](ctx, life context.Context, do func(context.Context) (T, error)) (T, error) {
	if life.Err() != nil {
		var none T
		return none, context.Cause(life)
	}
	bounded, cancel := context.WithCancelCause(ctx)
	defer cancel(nil)
	defer context.AfterFunc(life, func() { cancel(context.Cause(life)) })()

	result, err := do(bounded)
	if errors.Is(err, errUnreachable) {
		_ = pause(bounded, 2*time.Second) // a connection breaks before the process is seen to end
	}
	if err != nil && bounded.Err() != nil {
		err = context.Cause(bounded)
	}
	return result, err
}
