package workflow

import (
	"bytes"
	"encoding/json/jsontext"
	"errors"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"evidence/internal/hint"
)

const oddities = `[{"id": 7, "active": "false", "pinData": null, "meta": {"instanceId": "abc", "templateId": "9"},
"shared": [{"project": {"name": "Ann <ann@example.invalid>"}}],
"nodes": [
 {"name": "Hook", "type": "n8n-nodes-base.webhook", "typeVersion": 2.1, "webhookId": "w-1", "parameters": {"z": 1.50, "a": "\ud83d"}},
 {"name": "Mail", "type": "n8n-nodes-base.emailSend", "credentials": {"smtp": "Ann's mail"}, "continueOnFail": true},
 {"name": "Model", "type": "@n8n/n8n-nodes-langchain.lmChatOpenAi"}],
"connections": {"Hook": {"main": [null, [{"node": "Mail", "type": "main", "index": 0}]]},
 "Model": {"ai_languageModel": [[{"node": "Mail", "type": "ai_languageModel", "index": 0}]]}}}]`

func mustParse(t *testing.T, source string) *Workflow {
	t.Helper()
	w, err := Parse([]byte(source))
	if err != nil {
		t.Fatal(err)
	}
	return w
}

func node(t *testing.T, nodeType, members string) *Node {
	t.Helper()
	return mustParse(t, `{"nodes":[{"name":"N","type":"`+nodeType+`"`+members+`}]}`).Node("N")
}

func equal[T any](t *testing.T, got, want T) {
	t.Helper()
	if diff := cmp.Diff(want, got); diff != "" {
		t.Error(diff)
	}
}

func TestReadsOddExports(t *testing.T) {
	w := mustParse(t, oddities)
	equal(t, w.Active(), false)
	equal(t, w.Node("Hook").Version(), 2.1)
	equal(t, w.Node("Mail").Credentials(), []Credential{{Type: "smtp", Name: "Ann's mail"}})
	equal(t, w.Node("Mail").OnError(), ContinueRegularOutput)
	equal(t, w.Connections(), []Connection{{"Hook", "Mail", Main, 1, 0}, {"Model", "Mail", "ai_languageModel", 0, 0}})
	if want := "\"z\": 1.50,\n        \"a\": \"\\ud83d\"\n"; !bytes.Contains(w.Marshal(), []byte(want)) {
		t.Errorf("order, number or string not kept:\n%s", w.Marshal())
	}
}

func TestRefusals(t *testing.T) {
	for source, want := range map[string]string{
		``:                            "ends before",
		`{"nodes": [`:                 "ends before",
		"{\n'nodes'":                  "line 2: not valid JSON",
		"{\"nodes\": []}\n{}":         "line 2: there is text after",
		`{"nodes": [], "nodes": []}`:  "a key is repeated",
		"{\n\"name\": \"caf\xe9\"}":   "line 2: the text is not UTF-8",
		`{"nodes": [], }`:             "a comma before",
		"```json\n{}":                 "a Markdown fence",
		"// mine\n{}":                 "a comment",
		`[]`:                          "not an n8n workflow",
		`{"nodes": [{"name": "A"}]}`:  "/nodes/0 has no type",
		`[{"nodes":[]},{"nodes":[]}]`: "holds 2 workflows",
	} {
		_, err := Parse([]byte(source))
		if err == nil || !strings.Contains(err.Error(), want) || hint.Of(err) == "" {
			t.Errorf("%q: got %v, want %q with a hint", source, err, want)
		}
	}
	if _, err := Parse([]byte(`{"name": "package"}`)); !errors.Is(err, ErrNotWorkflow) {
		t.Errorf("got %v, want ErrNotWorkflow", err)
	}
}

func TestLimits(t *testing.T) {
	for want, source := range map[string]string{
		"levels deep": strings.Repeat("[", 200),
		"JSON values": "[" + strings.Repeat("0,", 1_000_000) + "0]",
		"MiB":         strings.Repeat(" ", MaxBytes+1),
	} {
		if _, err := Parse([]byte(source)); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}

func TestStrip(t *testing.T) {
	w := mustParse(t, oddities)
	w.Add("Sub", Base+"executeWorkflow", 1, map[string]string{"source": "parameter",
		"workflowJson": `={"active":true,"nodes":[{"name":"S","type":"n8n-nodes-base.ssh","credentials":{"sshPassword":{"name":"Ann"}}}]}`})
	equal(t, w.Strip(), []Change{
		{"/0/active", Tidied, "the active flag"},
		{"/0/meta/instanceId", PrivateMetadata, "the id of the n8n instance"},
		{"/0/pinData", Tidied, "pinned data"},
		{"/0/shared", PrivateMetadata, "the owner's details"},
		{"/0/nodes/0/webhookId", PrivateMetadata, "the id of a webhook"},
		{"/0/nodes/1/credentials", CredentialReference, "a credential reference (smtp)"},
		{"/0/nodes/3/parameters/workflowJson/active", WasActive, "the active flag"},
		{"/0/nodes/3/parameters/workflowJson/nodes/0/credentials", CredentialReference, "a credential reference (sshPassword)"},
	})
	stripped := string(w.Marshal())
	if strings.Contains(stripped, "Ann") || !strings.Contains(stripped, "templateId") || !strings.Contains(stripped, `"={\n`) {
		t.Errorf("stripped too little or too much:\n%s", stripped)
	}
	again := mustParse(t, stripped)
	equal(t, again.Strip(), nil)
	equal(t, string(again.Marshal()), stripped)
}

func TestEditing(t *testing.T) {
	original := mustParse(t, oddities)
	w := original.Clone()
	w.Node("Mail").Replace(Base+"noOp", 1, nil)
	w.Add("Next", Base+"set", 3.4, nil).Parameters().Ensure("options").Set("dotNotation", false)
	w.Connect(Connection{From: "Hook", To: "Next"})
	w.Connect(Connection{From: "Next", To: "Model", Output: 2})
	w = mustParse(t, string(w.Marshal()))
	equal(t, w.Children("Hook"), []string{"Next", "Mail"})
	equal(t, w.Node("Mail").Credentials(), nil)
	equal(t, w.Node("Next").Parameter("options", "dotNotation").Text(), "false")
	equal(t, Walk([]string{"Hook"}, w.Children), []string{"Hook", "Next", "Mail", "Model"})
	equal(t, original.Marshal(), mustParse(t, oddities).Marshal())
}

func TestFlaws(t *testing.T) {
	const a = `{"name":"A","id":"1","type":"t","position":[0,0]}`
	for source, want := range map[string][]Flaw{
		`{"nodes":[` + a + `],"connections":{"A":{"main":[null]}}}`: nil,
		`{"nodes":[` + a + `]}`: {{"/connections", "there is no object of connections"}},
		`{"nodes":[` + a + `,` + a + `],"connections":{}}`: {
			{"/nodes/1/name", `two nodes are called "A"`}, {"/nodes/1/id", `node "A" has the id of another`},
		},
		`{"nodes":[{"name":"A","type":"t","position":[0]}],"connections":{"B/C":{"main":[[{"node":"D"}]]}}}`: {
			{"/nodes/0/position", `node "A" has no valid position`},
			{"/connections/B~1C", `a connection leads from "B/C", which is not a node`},
			{"/connections/B~1C", `a connection leads to "D", which is not a node`},
		},
	} {
		equal(t, mustParse(t, source).Flaws(), want)
	}
}

func TestRetry(t *testing.T) {
	for members, want := range map[string][3]int{ // tries, wait, changes
		``:                    {1, 0, 0},
		`,"maxTries":4`:       {1, 0, 1},
		`,"retryOnFail":true`: {3, 1000, 0},
		`,"retryOnFail":true,"maxTries":3,"waitBetweenTries":100`:   {3, 100, 0},
		`,"retryOnFail":true,"maxTries":1,"waitBetweenTries":0`:     {2, 1000, 2},
		`,"retryOnFail":true,"maxTries":10,"waitBetweenTries":9000`: {5, 5000, 2},
	} {
		r := node(t, Base+"set", members).Retry()
		equal(t, [3]int{r.Tries, r.WaitMS, len(r.Changed)}, want)
	}
}

func TestRequest(t *testing.T) {
	for members, want := range map[string]Request{
		`,"typeVersion":4.2,"parameters":{"url":"u"}`:                                 {"GET", "u", 300_000},
		`,"typeVersion":4,"parameters":{"method":"POST","options":{"timeout":300}}`:   {"POST", "", 300},
		`,"typeVersion":4,"parameters":{"options":{"timeout":0}}`:                     {"GET", "", 300_000},
		`,"typeVersion":4,"parameters":{"options":{"timeout":"={{ 250 }}"}}`:          {"GET", "", 250},
		`,"typeVersion":4,"parameters":{"options":{"timeout":"={{ $json.timeout}}"}}`: {"GET", "", 0},
		`,"typeVersion":2,"parameters":{"requestMethod":"PUT"}`:                       {"PUT", "", 3_600_000},
	} {
		got, _ := node(t, Base+"httpRequest", members).Request()
		equal(t, got, want)
	}
	if _, ok := node(t, Base+"set", "").Request(); ok {
		t.Error("a Set node has a request")
	}
}

func TestClassification(t *testing.T) {
	for _, c := range []struct {
		nodeType, members string
		kind              Kind
		trigger           Trigger
	}{
		{Base + "manualTrigger", "", Local, Manual},
		{Base + "executeWorkflowTrigger", "", Local, Called},
		{Base + "cron", "", Local, Schedule},
		{Base + "slackTrigger", "", Network, App},
		{Base + "emailReadImap", "", Database, App},
		{LangChain + "chatTrigger", "", Local, Chat},
		{Base + "executeCommandTool", "", Shell, NoTrigger},
		{Base + "postgresTool", "", Database, NoTrigger},
		{Base + "readWriteFile", "", Files, NoTrigger},
		{Base + "code", "", JavaScript, NoTrigger},
		{Base + "code", `,"parameters":{"language":"pythonNative"}`, Python, NoTrigger},
		{LangChain + "toolWorkflow", "", SubWorkflow, NoTrigger},
		{Base + "notYetInvented", "", Network, NoTrigger},
		{"n8n-nodes-shop.shopTrigger", "", Community, App},
	} {
		if n := node(t, c.nodeType, c.members); n.Kind() != c.kind || n.Trigger() != c.trigger {
			t.Errorf("%s: got %q and %q, want %q and %q", c.nodeType, n.Kind(), n.Trigger(), c.kind, c.trigger)
		}
	}
}

func TestSubWorkflows(t *testing.T) {
	source, id := node(t, Base+"executeWorkflow", `,"parameters":{"workflowId":{"__rl":true,"value":"42"}}`).Source()
	equal(t, []string{string(source), id}, []string{"database", "42"})

	nested := `{"nodes":[{"name":"Run","type":"n8n-nodes-base.ssh"}]}`
	for depth := 1; depth <= MaxInlineDepth+1; depth++ {
		nested = `{"nodes":[{"name":"Sub","type":"n8n-nodes-base.executeWorkflow","parameters":{"workflowJson":` + strconv.Quote(nested) + `}}]}`
		nodes := mustParse(t, nested).AllNodes()
		found := slices.ContainsFunc(nodes, func(n *Node) bool { return n.Kind() == Shell })
		_, err := nodes[len(nodes)-1].Inline()
		if within := depth <= MaxInlineDepth; found != within || (err == nil) != within {
			t.Errorf("depth %d: shell node found: %t, error: %v", depth, found, err)
		}
	}
}

func TestInlineSubWorkflowsShareALimit(t *testing.T) {
	w := mustParse(t, `{"nodes": []}`)
	for _, name := range []string{"A", "B"} {
		w.Add(name, Base+"executeWorkflow", 1, map[string]string{"workflowJson": `{"nodes": []}` + strings.Repeat(" ", MaxInlineBytes/2)})
	}
	_, first := w.Nodes()[0].Inline()
	_, second := w.Nodes()[1].Inline()
	if first != nil || second == nil {
		t.Errorf("got %v and %v, want only the second refused", first, second)
	}
}

func FuzzParse(f *testing.F) {
	f.Add([]byte(oddities))
	f.Fuzz(func(t *testing.T, data []byte) {
		w, err := Parse(data)
		if err != nil {
			return
		}
		w.Connections()
		for _, n := range w.AllNodes() {
			n.Retry()
			n.Request()
			n.Source()
		}
		w.Strip()
		again := mustParse(t, string(w.Marshal()))
		equal(t, again.Strip(), nil)
		equal(t, again.Marshal(), w.Marshal())
	})
}

func TestWait(t *testing.T) {
	for _, test := range []struct {
		kind       string
		version    float64
		parameters string
		wait       time.Duration
		fixed      bool
	}{
		{"set", 3, `{"amount": 7}`, 0, true},
		{"wait", 1, `{}`, time.Hour, true},
		{"wait", 1.1, `{"amount": 1.5, "unit": "minutes"}`, 90 * time.Second, true},
		{"wait", 1.1, `{"amount": "={{ $json.after }}"}`, 5 * time.Second, false},
		{"wait", 1.1, `{"resume": "webhook"}`, Indefinitely, true},
		{"slack", 2, `{"operation": "sendAndWait"}`, Indefinitely, true},
	} {
		wait, fixed := mustParse(t, oddities).Add("A", Base+test.kind, test.version, jsontext.Value(test.parameters)).Wait()
		if wait != test.wait || fixed != test.fixed {
			t.Errorf("%+v: got %v, %v", test, wait, fixed)
		}
	}
}

func TestCodeThatMayCallOut(t *testing.T) {
	for code, want := range map[string]bool{
		"// fetch the important ones\nconst required = []": false,
		"require('crypto').randomUUID()":                   false,
		"require('crypto');\nrequire('https')":             true,
		"await this.helpers.httpRequest(options)":          true,
		"await\nfetch (url)":                               true,
	} {
		if got := mustParse(t, oddities).Add("A", Base+"code", 2, map[string]string{"jsCode": code}).MayCallOut(); got != want {
			t.Errorf("%q: got %v", code, got)
		}
	}
}
