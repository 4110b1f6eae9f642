package main

import (
	"bytes"
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"

	"evidence/examples"
	"evidence/fixtures"
	"evidence/internal/experiment"
	"evidence/internal/n8n/install"
	"evidence/internal/workflow"
	"evidence/schema"
)

// publishedAddress is where the examples' workflows send their requests.
const publishedAddress = "127.0.0.1:8787"

// executeInLoop runs an example as one would without evidence: one n8n execute
// for each scenario and repetition, against the same fixtures. The import that
// comes first is not timed.
func executeInLoop(t *trial) error {
	folder, _ := examples.Open(t.input.name)
	e, err := experiment.Load(folder)
	if err != nil {
		return err
	}
	server, err := fixtures.Start(fixtures.Options{})
	if err != nil {
		return err
	}
	defer server.Close()
	port, err := server.ListenHTTP(0)
	if err != nil {
		return err
	}
	execute, err := importWorkflow(t, bytes.ReplaceAll(e.Files[schema.WorkflowFile], []byte(publishedAddress), []byte(port.Addr())))
	if err != nil {
		return err
	}

	done := 0
	for name, scenario := range e.Protocol.Scenarios.All() {
		script, err := fixtures.NewScript(scenario.Setting, e.Files)
		if err != nil {
			return err
		}
		expected := 0
		for _, expect := range scenario.Expect {
			expected += *expect.Requests
		}
		for range e.Protocol.Repetitions {
			if t.partial = done > 0 && done == t.executions; t.partial {
				return nil
			}
			observation := server.Observe(script, fixtures.Plan{})
			port.Attach(observation)
			if err := t.run(`"status": "success"`, execute()); err != nil {
				return err
			}
			if got := len(observation.End().Requests); got != expected {
				return fmt.Errorf("n8n made %d requests in %s, not %d", got, name, expected)
			}
			done++
		}
	}
	return nil
}

// importWorkflow returns the command that executes a workflow on a new n8n
// which calls no one, and has none of the caches that evidence run keeps.
func importWorkflow(t *trial, content []byte) (execute func() *exec.Cmd, err error) {
	in, err := install.Locate(context.Background(), "", os.Stderr)
	if err != nil {
		return nil, err
	}
	env := []string{
		"PATH=" + filepath.Dir(in.Node), "SystemRoot=" + os.Getenv("SystemRoot"), "HOME=" + t.dir, "TMPDIR=" + t.dir, "N8N_USER_FOLDER=" + t.dir,
		"N8N_RUNNERS_BROKER_PORT=15679", // not that of an n8n which may be running
		"N8N_DISABLED_MODULES=mcp-registry,instance-ai,chat-hub,insights",
	}
	for _, feature := range []string{
		"DIAGNOSTICS", "VERSION_NOTIFICATIONS", "TEMPLATES", "LICENSE_AUTO_RENEW",
		"DYNAMIC_BANNERS", "COMMUNITY_PACKAGES", "VERIFIED_PACKAGES", "PERSONALIZATION",
	} {
		env = append(env, "N8N_"+feature+"_ENABLED=false")
	}
	n8n := func(args ...string) *exec.Cmd {
		cmd := t.command(in.Node, append([]string{filepath.Join(in.Package, "bin", "n8n")}, args...)...)
		cmd.Env = env
		return cmd
	}

	w, err := workflow.Parse(content)
	if err != nil {
		return nil, err
	}
	if err := os.WriteFile(filepath.Join(t.dir, schema.WorkflowFile), content, 0o666); err != nil {
		return nil, err
	}
	var untimed trial
	err = untimed.run(`imported 1 workflow`, n8n("import:workflow", "--input="+schema.WorkflowFile))
	return func() *exec.Cmd { return n8n("execute", "--id="+w.JSON.Get("id").Text(), "--rawOutput") }, err
}
