package serve

import (
	"bytes"
	"fmt"
	"net"
	"net/http"
	"net/smtp"
	"os"
	"path/filepath"
	"regexp"
	"testing"
	"testing/fstest"

	"evidence/examples"
	"evidence/internal/experiment"
	"evidence/internal/workflow"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func freePort() int {
	listener := must(net.Listen("tcp", "127.0.0.1:0"))
	defer listener.Close()
	return listener.Addr().(*net.TCPAddr).Port
}

// twoStrategies has a node for each of the strategies a and b, which send the same key.
func twoStrategies(urlA, urlB, scenario string) *experiment.Experiment {
	node := func(name, url string) string {
		return fmt.Sprintf(`{"name": %q, "type": "n8n-nodes-base.httpRequest", "typeVersion": 4, "position": [0, 0],
			"onError": "continueRegularOutput", "parameters": {"url": %q}}`, name, url)
	}
	return must(experiment.Load(fstest.MapFS{
		"method.md": {},
		"protocol.yaml": {Data: []byte(`{id: t, title: t, limits: [t], strategies: {a: {node: A}, b: {node: B}},
			scenarios: {s: {idempotency: {}, http: {"*": [{status: 429}, {commit: true}]}, ` + scenario + `}}}`)},
		"workflow.json": {Data: []byte(`{"id": "original", "nodes": [
			{"name": "Go", "type": "n8n-nodes-base.manualTrigger", "typeVersion": 1, "position": [0, 0], "parameters": {}},
			` + node("A", urlA) + `, ` + node("B", urlB) + `],
			"connections": {"Go": {"main": [[{"node": "A", "type": "main", "index": 0}, {"node": "B", "type": "main", "index": 0}]]}}}`)},
	}))
}

func statuses(urls ...string) string {
	var got []int
	for _, url := range urls {
		request := must(http.NewRequest(http.MethodGet, url, nil))
		request.Header.Set("Idempotency-Key", "k")
		request.Close = true
		response, err := http.DefaultClient.Do(request)
		if err != nil {
			return err.Error()
		}
		response.Body.Close()
		got = append(got, response.StatusCode)
	}
	return fmt.Sprint(got)
}

func wantOutput(t *testing.T, out *bytes.Buffer, patterns ...string) {
	t.Helper()
	for _, pattern := range patterns {
		if !regexp.MustCompile("(?m)" + pattern).Match(out.Bytes()) {
			t.Errorf("no %q in:\n%s", pattern, out)
		}
	}
}

func TestPublishedPorts(t *testing.T) {
	t.Chdir(t.TempDir())
	base := fmt.Sprintf("http://127.0.0.1:%d", freePort())
	var out bytes.Buffer
	e := twoStrategies("="+base+"/a/{{ 1 }}", base+"/b", "expect: {a: {requests: 2, records: 1}, b: {}}")
	session := must(Start(e, Options{Scenario: "s", Folder: "."}, &out))

	got := statuses(base+"/a/1", base+"/a/1", base+"/b", base+"/b")
	session.Restart()
	got += statuses(base + "/b")
	if _, err := Start(e, Options{Scenario: "s"}, &out); err == nil {
		t.Error("a second session took the same port")
	}
	session.Close()

	if want := "[429 200 429 200][429]"; got != want {
		t.Errorf("got %s, want %s", got, want)
	}
	wantOutput(t, &out, "^Import workflow.json", `\d  a  attempt 1  429 +GET 127.0.0.1:\d+/a/1$`, ` b  committed `,
		`^a: 2 requests \(expected 2\), 1 record \(expected 1\)$`, `^b: 2 requests, 1 record$`, `^b: 1 request, 0 records$`)
	if files := must(os.ReadDir(".")); len(files) > 0 {
		t.Errorf("wrote %v, though the published workflow will do", files)
	}
}

func urlOf(w *workflow.Workflow, node string) string { return w.Node(node).Parameter("url").Text() }

func TestCopyForRealHosts(t *testing.T) {
	path := filepath.Join(t.TempDir(), "copy.json")
	e := twoStrategies("https://a.invalid/x?y=1", "https://b.invalid", "input: {order: 7}")
	options := Options{Scenario: "s", Strategy: "b", Port: freePort(), CopyPath: path}
	var out bytes.Buffer
	must(Start(e, options, &out)).Close()
	session := must(Start(e, options, &out)) // replaces the earlier copy

	w := must(workflow.Parse(must(os.ReadFile(path))))
	if got := statuses(urlOf(w, "B"), urlOf(w, "B")); got != "[429 200]" {
		t.Errorf("got %s from %s", got, urlOf(w, "B"))
	}
	session.Close()
	if !w.Node("A").Disabled() || w.JSON.Get("id") != nil || w.JSON.Get("pinData", "Go", "0", "json", "order").Text() != "7" {
		t.Errorf("want A disabled, no id and the input pinned in:\n%s", w.Marshal())
	}
	wantOutput(t, &out, "copy.json, a copy of workflow.json that .* is addressed to the fixtures", `attempt 2  200 +GET b.invalid/$`)

	const mine = `{"name": "mine"}`
	if err := os.WriteFile(path, []byte(mine), 0o600); err != nil {
		t.Fatal(err)
	}
	if _, err := Start(e, options, &out); err == nil || string(must(os.ReadFile(path))) != mine {
		t.Errorf("a file that is no copy: got %v", err)
	}
}

func TestStrategiesWithOneAddressGetTheirOwn(t *testing.T) {
	for _, urls := range [][2]string{{"/x", "/x"}, {"/{{ 1 }}", "/b"}} {
		e := twoStrategies("=http://localhost:1"+urls[0], "http://localhost:1"+urls[1], "")
		if s := must(newSetup(e.Protocol, e.Workflows, Options{Scenario: "s"})); !s.isReaddressed() || len(s.Strategies) != 2 {
			t.Errorf("%v: served as published, for %v", urls, s.Strategies)
		}
	}
}

func TestMail(t *testing.T) {
	t.Chdir(t.TempDir())
	folder, _ := examples.Open("smtp-retry")
	port := freePort()
	var out bytes.Buffer
	session := must(Start(must(experiment.Load(folder)), Options{Scenario: "transient", SMTPPort: port}, &out))
	for range 2 {
		_ = smtp.SendMail(fmt.Sprint("127.0.0.1:", port), nil, "me@example.invalid", []string{"retry@example.invalid"}, nil)
	}
	session.Close()
	wantOutput(t, &out, fmt.Sprint("SMTP credential: host 127.0.0.1, port ", port), `attempt 1  450 +retry@`, `^one_item: 2 requests.*, 1 record`)
}

func TestEveryExampleCanBeServed(t *testing.T) {
	for _, name := range examples.Names() {
		folder, _ := examples.Open(name)
		e := must(experiment.Load(folder))
		for _, cell := range e.Protocol.Cells() {
			s := must(newSetup(e.Protocol, e.Workflows, Options{Scenario: cell.Scenario, Strategy: cell.Strategy}))
			if s.isReaddressed() {
				t.Errorf("%s %v is not served on its published ports", name, cell)
			}
		}
	}
}
