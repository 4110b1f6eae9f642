package clean_test

import (
	"crypto/sha256"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"evidence/internal/clean"
	"evidence/internal/n8n"
	"evidence/internal/n8n/n8ntest"
	"evidence/internal/workflow"
)

// export has a secret in a URL, a header, a JSON body, code and an inline
// sub-workflow, and every kind of private metadata.
const export = `[{"name": "Orders", "active": true, "meta": {"instanceId": "abc"}, "staticData": {"last": 1},
"pinData": {"Start": [{"json": {"customer": "Ann"}}]}, "shared": [{"project": {"name": "Ann"}}],
"nodes": [
 {"name": "Start", "type": "n8n-nodes-base.manualTrigger", "typeVersion": 1, "position": [0, 0], "parameters": {}},
 {"name": "Hook", "type": "n8n-nodes-base.webhook", "typeVersion": 2, "position": [0, 200], "webhookId": "w", "parameters": {"path": "orders"},
  "credentials": {"httpHeaderAuth": {"id": "1", "name": "Ann"}}},
 {"name": "Code", "type": "n8n-nodes-base.code", "typeVersion": 2, "position": [200, 0],
  "parameters": {"jsCode": "const secret = 'KEY1';\nreturn [{json: {secret}}];"}},
 {"name": "Sub", "type": "n8n-nodes-base.executeWorkflow", "typeVersion": 1, "position": [400, 0], "parameters": {"source": "parameter",
  "workflowJson": "{\"pinData\": {\"In\": []}, \"connections\": {}, \"nodes\": [{\"name\": \"In\", \"type\": \"n8n-nodes-base.executeWorkflowTrigger\", \"typeVersion\": 1, \"position\": [0, 0], \"parameters\": {}, \"notes\": \"token=KEY2\"}]}"}},
 {"name": "Call", "type": "n8n-nodes-base.httpRequest", "typeVersion": 4.2, "position": [600, 0], "parameters": {
  "method": "POST", "url": "ADDRESS/orders?api_key=KEY3",
  "sendHeaders": true, "headerParameters": {"parameters": [{"name": "Authorization", "value": "Bearer KEY4"}]},
  "sendBody": true, "specifyBody": "json", "jsonBody": "={\"token\": \"KEY5\", \"from\": \"{{ $json.secret }}\"}"}}],
"connections": {
 "Start": {"main": [[{"node": "Code", "type": "main", "index": 0}]]},
 "Code": {"main": [[{"node": "Sub", "type": "main", "index": 0}]]},
 "Sub": {"main": [[{"node": "Call", "type": "main", "index": 0}]]}}}]`

func TestCleanedWorkflowImportsAndRuns(t *testing.T) {
	install := n8ntest.Install(t)
	received := make(chan string, 1)
	server := httptest.NewServer(http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		received <- fmt.Sprint(r.URL, " ", r.Header.Get("Authorization"), " ", string(body))
	}))
	defer server.Close()

	source := strings.Replace(export, "ADDRESS", server.URL, 1)
	for i := range byte(6) {
		source = strings.Replace(source, fmt.Sprint("KEY", i), fmt.Sprintf("%.16x", sha256.Sum256([]byte{i})), 1)
	}
	all, err := workflow.ParseAll([]byte(source))
	if err != nil {
		t.Fatal(err)
	}
	cleaned, err := clean.Workflows(all, nil)
	if err != nil || strings.Contains(string(cleaned.JSON), "Ann") {
		t.Fatalf("%v\n%s", err, cleaned.JSON)
	}

	driver, err := n8n.StartCLI(t.Context(), install, n8n.Options{Allow: []int{server.Listener.Addr().(*net.TCPAddr).Port}})
	if err != nil {
		t.Fatal(err)
	}
	defer driver.Close()
	loaded, err := driver.Load(t.Context(), n8n.Setup{Workflows: []n8n.Workflow{{JSON: cleaned.JSON, Trigger: "Start"}}})
	if err != nil {
		t.Fatal(err)
	}
	execution, err := driver.Execute(t.Context(), loaded[0], n8n.Input{})
	if err != nil || execution.Failed || len(received) == 0 {
		t.Fatalf("%v, %+v", err, execution)
	}
	const want = `/orders?api_key=YOUR_API_KEY Bearer YOUR_BEARER_TOKEN {"token":"YOUR_TOKEN_2","from":"YOUR_SECRET"}`
	if got := <-received; got != want {
		t.Errorf("got  %s\nwant %s", got, want)
	}
}

func TestASecretInPinnedDataIsReplacedWhereItIsRepeated(t *testing.T) {
	secret := fmt.Sprintf("%.16x", sha256.Sum256(nil))
	all, err := workflow.ParseAll(fmt.Appendf(nil, `{"connections": {}, "pinData": {"Code": [{"json": {"token": %q}}]},
		"nodes": [{"name": "Code", "type": "n8n-nodes-base.code", "parameters": {"jsCode": "login('%[1]s')"}}]}`, secret))
	if err != nil {
		t.Fatal(err)
	}
	cleaned, err := clean.Workflows(all, nil)
	if got := string(cleaned.JSON); err != nil || !strings.Contains(got, "login('YOUR_TOKEN')") || strings.Contains(got, secret) {
		t.Errorf("got %s, %v", got, err)
	}
}
