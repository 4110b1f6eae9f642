package n8n_test

import (
	"context"
	"encoding/json/jsontext"
	"fmt"
	"net"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"evidence/internal/n8n"
	"evidence/internal/n8n/install"
)

// node returns a node as JSON. The extras are further members, such as `"disabled": true`.
func node(name, nodeType string, version float64, parameters string, extras ...string) string {
	if !strings.Contains(nodeType, ".") {
		nodeType = "n8n-nodes-base." + nodeType
	}
	return fmt.Sprintf(`{"name": %q, "type": %q, "typeVersion": %v, "position": [0, 0], "parameters": {%s}%s}`,
		name, nodeType, version, parameters, strings.Join(append([]string{""}, extras...), ", "))
}

var manual = node("Start", "manualTrigger", 1, "")

func get(name, url string, extras ...string) string {
	return node(name, "httpRequest", 4.2, fmt.Sprintf(`"url": %q`, url), extras...)
}

// set returns a node that emits the value of a JavaScript expression.
func set(name, expression string) string {
	return node(name, "set", 3.4, fmt.Sprintf(`"mode": "raw", "jsonOutput": %q`, "={{ "+expression+" }}"))
}

func code(name, script string) string {
	return node(name, "code", 2, fmt.Sprintf(`"jsCode": %q`, script))
}

func wait(seconds float64) string {
	return node("Wait", "wait", 1.1, fmt.Sprintf(`"amount": %v`, seconds))
}

// chain returns a workflow of nodes in a row, which starts from the first.
func chain(nodes ...string) n8n.Workflow { return chainWith("", nodes...) }

// chainWith is chain with further members of the workflow, each followed by a comma.
func chainWith(members string, nodes ...string) n8n.Workflow {
	name := func(node string) string { return strings.Split(node, `"`)[3] }
	var links []string
	for i := 1; i < len(nodes); i++ {
		links = append(links, fmt.Sprintf(`%q: {"main": [[{"node": %q, "type": "main", "index": 0}]]}`, name(nodes[i-1]), name(nodes[i])))
	}
	return n8n.Workflow{
		JSON:    fmt.Appendf(nil, `{%s "nodes": [%s], "connections": {%s}}`, members, strings.Join(nodes, ", "), strings.Join(links, ", ")),
		Trigger: name(nodes[0]),
	}
}

// beside adds nodes that are connected to nothing.
func beside(w n8n.Workflow, nodes ...string) n8n.Workflow {
	w.JSON = []byte(strings.Replace(string(w.JSON), `"nodes": [`, `"nodes": [`+strings.Join(nodes, ", ")+", ", 1))
	return w
}

func items(objects ...string) n8n.Input {
	var input n8n.Input
	for _, object := range objects {
		input.Items = append(input.Items, jsontext.Value(object))
	}
	return input
}

func load(t *testing.T, d n8n.Driver, setup n8n.Setup) []*n8n.Loaded {
	t.Helper()
	loaded, err := d.Load(t.Context(), setup)
	if err != nil {
		t.Fatal(err)
	}
	return loaded
}

func only(w n8n.Workflow) n8n.Setup { return n8n.Setup{Workflows: []n8n.Workflow{w}} }

func execute(t *testing.T, d n8n.Driver, w *n8n.Loaded, input n8n.Input) *n8n.Execution {
	t.Helper()
	execution, err := d.Execute(t.Context(), w, input)
	if err != nil {
		t.Fatal(err)
	}
	return execution
}

// output returns what a node's first run emitted, as in "[[item item] [item]]".
func output(e *n8n.Execution, node string) string {
	if len(e.Nodes[node]) == 0 {
		return "no run; the execution's error is: " + e.Error
	}
	return fmt.Sprintf("%s", e.Nodes[node][0].Outputs)
}

func wantOutput(t *testing.T, e *n8n.Execution, node, want string) {
	t.Helper()
	if got := output(e, node); got != want {
		t.Errorf("%s emitted\n%.300s, want\n%.300s", node, got, want)
	}
}

func wantError(t *testing.T, err error, phrase string) {
	t.Helper()
	if err == nil || !strings.Contains(err.Error(), phrase) {
		t.Errorf("got error %v, want one with %q", err, phrase)
	}
}

// echo starts a server that answers with the path and the Authorization header
// it was sent, or with 500 for /fail.
func echo(t *testing.T) *httptest.Server {
	t.Helper()
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("Content-Type", "application/json")
		if r.URL.Path == "/fail" {
			w.WriteHeader(http.StatusInternalServerError)
		}
		fmt.Fprintf(w, `{"saw": %q}`, r.URL.Path+r.Header.Get("Authorization"))
	}))
	t.Cleanup(server.Close)
	return server
}

func portOf(l net.Listener) int { return l.Addr().(*net.TCPAddr).Port }

// started fails the test unless the driver started, and closes it afterwards.
func started(t *testing.T, d n8n.Driver, err error) n8n.Driver {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() {
		if err := d.Close(); err != nil {
			t.Error(err)
		}
	})
	return d
}

type starter = func(context.Context, *install.Install, n8n.Options) (n8n.Driver, error)

var starters = map[string]starter{"server": n8n.StartServer, "cli": n8n.StartCLI}
