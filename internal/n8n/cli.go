package n8n

import (
	"bytes"
	"context"
	"encoding/json/jsontext"
	"encoding/json/v2"
	"errors"
	"fmt"
	"maps"
	"strconv"
	"sync"
	"time"

	"evidence/internal/jsontree"
	"evidence/internal/n8n/install"
	"evidence/internal/n8n/instance"
)

// hangGrace is how long past an execution's limit n8n may stay silent before it
// is taken to hang. It covers a start on a busy machine, and a wait in a queue.
const hangGrace = 2 * time.Minute

// StartCLI prepares a private n8n in which each execution is one "n8n execute".
// Its processes end with ctx, or on Close. It has no request to answer, so it
// refuses a workflow that reaches a Respond to Webhook node.
func StartCLI(ctx context.Context, n8n *install.Install, options Options) (Driver, error) {
	private, err := instance.New(ctx, n8n, options)
	if err != nil {
		return nil, err
	}
	return &cliDriver{private: private, known: newIDs()}, nil
}

type cliDriver struct {
	private *instance.Instance

	// mu is held for writing to change the database, and for reading to run on a copy.
	mu       sync.RWMutex
	known    ids
	imported int
}

func (d *cliDriver) Close() error { return d.private.Close() }

func (d *cliDriver) Load(ctx context.Context, setup Setup) ([]*Loaded, error) {
	d.mu.Lock()
	defer d.mu.Unlock()

	known := ids{maps.Clone(d.known.credentials), maps.Clone(d.known.subWorkflows)}
	credentials := make([]Credential, len(setup.Credentials))
	for i, credential := range setup.Credentials {
		credentials[i] = credential
		credentials[i].ID = d.newID()
		known.credentials[credential.ID] = credentials[i].ID
	}
	subs, mains, err := prepareAll(setup, startByCommand, 0)
	if err != nil {
		return nil, err
	}
	for i, sub := range subs {
		sub.loaded.id = d.newID()
		known.subWorkflows[setup.SubWorkflows[i].ID] = sub.loaded.id
	}
	var loaded []*Loaded
	for _, main := range mains {
		main.loaded.id = d.newID()
		loaded = append(loaded, main.loaded)
	}
	var documents []*jsontree.Value
	for _, draft := range append(subs, mains...) {
		if err := known.bind(draft.Workflow); err != nil {
			return nil, err
		}
		document := draft.document(draft.name())
		document.Set("id", draft.loaded.id)
		document.Set("active", false)
		documents = append(documents, document)
	}

	if err := importAll(ctx, d, "credentials", credentials); err != nil {
		return nil, err
	}
	if err := importAll(ctx, d, "workflow", documents); err != nil {
		return nil, err
	}
	for _, sub := range subs {
		err := d.manage(ctx, instance.Command{Args: []string{"publish:workflow", "--id=" + sub.loaded.id}}, "Publishing workflow")
		if err != nil {
			return nil, err
		}
	}
	d.known = known
	return loaded, nil
}

func (d *cliDriver) newID() string {
	d.imported++
	return "evidence" + strconv.Itoa(d.imported)
}

func importAll[T any](ctx context.Context, d *cliDriver, what string, all []T) error {
	if len(all) == 0 {
		return nil
	}
	content, err := json.Marshal(all)
	if err != nil {
		return err
	}
	return d.manage(ctx, instance.Command{
		Args:  []string{"import:" + what, "--input=import.json"},
		Files: map[string][]byte{"import.json": content},
	}, fmt.Sprintf("Successfully imported %d ", len(all)))
}

// manage runs a command that changes the database. Some fail with exit code 0,
// so it must also print what success does.
func (d *cliDriver) manage(ctx context.Context, command instance.Command, success string) error {
	result, err := d.private.Run(ctx, command)
	if err != nil {
		return err
	}
	if result.ExitCode != 0 || !bytes.Contains(result.Stdout, []byte(success)) {
		return result.Explain(fmt.Errorf("n8n %s failed", command.Args[0]))
	}
	return nil
}

func (d *cliDriver) Execute(ctx context.Context, workflow *Loaded, input Input) (*Execution, error) {
	value, err := commandInput(workflow.start, input)
	if err != nil {
		return nil, err
	}
	if workflow.remembers {
		d.mu.Lock()
		defer d.mu.Unlock()
	} else {
		d.mu.RLock()
		defer d.mu.RUnlock()
	}
	ctx, cancel := context.WithTimeoutCause(ctx, workflow.limit+hangGrace, errHangs)
	defer cancel()
	result, err := d.private.Run(ctx, instance.Command{
		Args:    []string{"execute", "--id=" + workflow.id, "--rawOutput"},
		Env:     map[string]string{inputVariable: value},
		Scratch: !workflow.remembers,
	})
	if err != nil {
		return nil, err
	}
	execution, err := readOutput(result.Stdout, workflow)
	if err != nil {
		return nil, result.Explain(fmt.Errorf("n8n execute ended with code %d: %w", result.ExitCode, err))
	}
	execution.ExitCode = &result.ExitCode
	return execution, nil
}

var errHangs = errors.New("n8n did not end the execution, long after its time limit")

// commandInput returns the value of inputVariable.
func commandInput(s start, input Input) (string, error) {
	if s.request {
		r, err := input.request()
		if err != nil {
			return "", err
		}
		item, err := r.item()
		if err != nil {
			return "", err
		}
		input.Items = []jsontext.Value{item}
	}
	body, err := input.envelope()
	if err != nil {
		return "", err
	}
	value, err := json.Marshal(map[string]envelope{"body": body})
	return string(value), err
}

// readOutput finds the record among the log lines of "n8n execute". It is the
// last thing there to be indented JSON: a Code node may have logged some too.
func readOutput(stdout []byte, workflow *Loaded) (*Execution, error) {
	if at := bytes.LastIndex(stdout, []byte("{\n  \"data\": {")); at >= 0 {
		raw, err := jsontext.NewDecoder(bytes.NewReader(stdout[at:]), lenient).ReadValue()
		if err != nil {
			return nil, fmt.Errorf("its result is cut short: %w", err)
		}
		if listed, err := readListed(raw); err == nil && listed.Status != "" {
			return readExecution(raw, workflow)
		}
	}
	// After a timeout it prints no record.
	const timedOut = "The execution was cancelled because it timed out"
	switch {
	case !bytes.Contains(stdout, []byte(timedOut)):
		return nil, errors.New("it printed no result")
	case workflow.hasOwnTimeout():
		return &Execution{Failed: true, Error: timedOut, Duration: workflow.timeout}, nil
	}
	return &Execution{Failed: true, Stopped: true, Error: workflow.overLimit(), Duration: workflow.limit}, nil
}
