package plan

import (
	"fmt"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"evidence/internal/hint"
	"evidence/internal/workflow"
	"evidence/schema"
)

// node describes a node that is fed by from, or by the trigger "Start".
type node struct {
	name, kind, from string
	parameters       map[string]any
	continues        bool
}

func get(name, url string) node {
	return node{name: name, kind: "httpRequest", parameters: map[string]any{"url": url}, continues: true}
}

func build(t *testing.T, nodes ...node) *workflow.Workflow {
	t.Helper()
	w, err := workflow.Parse([]byte(`{"nodes": [], "connections": {}}`))
	if err != nil {
		t.Fatal(err)
	}
	w.Add("Start", workflow.Base+"manualTrigger", 1, nil)
	for _, n := range nodes {
		if !strings.Contains(n.kind, ".") {
			n.kind = workflow.Base + n.kind
		}
		w.Add(n.name, n.kind, 4, n.parameters).JSON.Set("continueOnFail", n.continues)
		switch user, isPart := strings.CutPrefix(n.from, "part of "); {
		case isPart:
			w.Connect(workflow.Connection{From: n.name, To: user, Type: "ai_memory"})
		case n.from == "":
			w.Connect(workflow.Connection{From: "Start", To: n.name})
		case n.from != "nowhere":
			w.Connect(workflow.Connection{From: n.from, To: n.name})
		}
	}
	return w
}

func planned(t *testing.T, yaml string, main *workflow.Workflow, subs ...*workflow.Workflow) (*Plan, error) {
	t.Helper()
	if !strings.Contains(yaml, "scenarios:") {
		yaml += "\nscenarios: {only: {}}"
	}
	protocol, err := schema.ParseProtocol([]byte("id: t\ntitle: t\nlimits: [none]\n" + yaml))
	if err != nil {
		t.Fatal(err)
	}
	workflows := map[string]*workflow.Workflow{"workflow.json": main}
	for _, sub := range subs {
		workflows["workflow.sub.json"] = sub
	}
	before := string(main.Marshal())
	p, err := New(protocol, workflows)
	if string(main.Marshal()) != before {
		t.Error("the published workflow was edited")
	}
	return p, err
}

func mustPlan(t *testing.T, yaml string, main *workflow.Workflow, subs ...*workflow.Workflow) *Plan {
	t.Helper()
	p, err := planned(t, yaml, main, subs...)
	if err != nil {
		t.Fatal(err)
	}
	return p
}

const local = "http://127.0.0.1:8787/x"

func TestAddressedOrIntercepted(t *testing.T) {
	with := func(parameters map[string]any) node {
		parameters["url"] = local
		return node{name: "A", kind: "httpRequest", parameters: parameters}
	}
	code := func(js string) node { return node{name: "A", kind: "code", parameters: map[string]any{"jsCode": js}} }
	for name, test := range map[string]struct {
		node node
		why  string
	}{
		"loopback":           {get("A", local), ""},
		"localhost":          {get("A", "http://LOCALHOST?x=1"), ""},
		"IPv6":               {get("A", "http://[::1]:80/"), ""},
		"expression in path": {get("A", "=http://127.0.0.1/{{ $json.id }}"), ""},
		"mail":               {node{name: "A", kind: "emailSend"}, ""},
		"plain code":         {code("return []"), ""},
		"header credential":  {with(map[string]any{"authentication": "genericCredentialType", "genericAuthType": "httpHeaderAuth"}), ""},

		"real host":          {get("A", "https://api.shop.invalid/x"), "calls https://api.shop.invalid"},
		"lookalike host":     {get("A", "http://127.0.0.1.shop.invalid/x"), "calls"},
		"TLS on loopback":    {get("A", "https://127.0.0.1/x"), "calls"},
		"user name":          {get("A", "http://127.0.0.1@shop.invalid/"), "no literal"},
		"expression in host": {get("A", "=http://127.0.0.1{{ $json.rest }}"), "no literal"},
		"expression in port": {get("A", "=http://127.0.0.1:{{ $json.port }}/x"), "no literal"},
		"literal braces":     {get("A", "http://127.0.0.1/{{ id }}"), "no literal"},
		"proxy":              {with(map[string]any{"options": map[string]string{"proxy": "http://proxy.invalid"}}), "proxy"},
		"OAuth2":             {with(map[string]any{"authentication": "genericCredentialType", "genericAuthType": "oAuth2Api"}), "credential"},
		"vendor":             {node{name: "A", kind: "gitlab"}, "its own address"},
		"calling code":       {code("await this.helpers.httpRequest({})"), "code"},
	} {
		got := mustPlan(t, "", build(t, test.node)).Intercepted
		if (got == "") != (test.why == "") || !strings.Contains(got, test.why) {
			t.Errorf("%s: intercepted = %q, want %q", name, got, test.why)
		}
	}
}

func TestStrategiesShareOnlyWhenIndependent(t *testing.T) {
	const two = "strategies: {a: {node: A}, b: {node: B}}\n"
	stops := get("B", local)
	stops.continues = false
	for name, test := range map[string]struct {
		yaml  string
		nodes []node
		want  string // for each trial, its strategies and its disabled nodes
	}{
		"independent":       {two, []node{get("A", local), get("B", local)}, "[a b][]"},
		"one left out":      {two + "scenarios: {only: {expect: {b: {}}}}", []node{get("A", local), get("B", local)}, "[b][A]"},
		"one stops":         {two, []node{get("A", local), stops}, "[a][B][b][A]"},
		"a third call":      {two, []node{get("A", local), get("B", local), get("C", local)}, "[a][B][b][A]"},
		"a node downstream": {two, []node{get("A", local), get("B", local), {name: "C", kind: "stopAndError", from: "A"}}, "[a][B][b][A]"},
		"intercepted":       {two, []node{get("A", local), get("B", "http://shop.invalid")}, "[a][B][b][A]"},
		"the same node":     {"strategies: {a: {node: A}, b: {node: A}}", []node{get("A", local), get("B", local)}, "[a][][b][]"},
		"whole execution":   {"strategies: {a: {node: A}, b: {}}", []node{get("A", local), get("B", local)}, "[a][][b][A]"},
	} {
		p := mustPlan(t, test.yaml, build(t, test.nodes...))
		var got strings.Builder
		for _, trial := range p.Trials {
			var disabled []string
			for _, n := range trial.Copy.Workflow.Nodes() {
				if n.Disabled() {
					disabled = append(disabled, n.Name())
				}
			}
			fmt.Fprintf(&got, "%v%v", trial.Strategies, disabled)
		}
		if got.String() != test.want {
			t.Errorf("%s: got %s, want %s", name, &got, test.want)
		}
		if recorded := len(p.Substitutions) > 0; recorded != strings.ContainsAny(test.want, "AB") {
			t.Errorf("%s: substitutions = %v", name, p.Substitutions)
		}
	}
}

func calling(parameters map[string]any) node {
	return node{name: "X", kind: "executeWorkflow", parameters: parameters}
}

func TestUncontainableNodesAreRefusedUnlessCanned(t *testing.T) {
	for reason, n := range map[string]node{
		"shell":           {name: "X", kind: "executeCommand"},
		"files":           {name: "X", kind: "readWriteFile"},
		"database":        {name: "X", kind: "postgres"},
		"Python":          {name: "X", kind: "code", parameters: map[string]any{"language": "pythonNative"}},
		"community":       {name: "X", kind: "n8n-nodes-other.thing"},
		"do not list":     calling(map[string]any{"workflowId": "7"}),
		"does not wait":   calling(map[string]any{"options": map[string]bool{"waitForSubWorkflow": false}}),
		"from outside":    calling(map[string]any{"source": "url", "workflowUrl": "https://shop.invalid/w.json"}),
		"not known until": calling(map[string]any{"source": "parameter", "workflowJson": "={{ $json.workflow }}"}),
	} {
		_, err := planned(t, "", build(t, n))
		if err == nil || !strings.Contains(err.Error(), `workflow.json: "X"`) || !strings.Contains(err.Error(), reason) || !strings.Contains(hint.Of(err), "canned") {
			t.Errorf("%s: got %v", reason, err)
		}
		if _, err := planned(t, "scenarios: {with: {canned: {X: {}}}, without: {}}", build(t, n)); err == nil {
			t.Errorf("%s: ran in the scenario that cans nothing", reason)
		}

		p := mustPlan(t, "common: {canned: {X: {note: fetch}}}", build(t, n))
		if kind := p.Trials[0].Copy.Workflow.Node("X").Kind(); kind != workflow.JavaScript || p.Intercepted != "" || p.Substitutions[0].Kind != schema.SubstitutedOutput {
			t.Errorf("%s, canned: kind %s, plan %+v", reason, kind, p)
		}

		n.from = "nowhere"
		if idle := mustPlan(t, "", build(t, n)).Trials[0].Copy.Workflow.Node("X"); !idle.Disabled() || idle.Kind() != workflow.Local {
			t.Errorf("%s, unreachable: left as %s", reason, idle.JSON.Indented())
		}
	}
}

func TestSubWorkflowsAreContainedToo(t *testing.T) {
	const listed = "subworkflows: {'7': workflow.sub.json}\n"
	byID := build(t, calling(map[string]any{"workflowId": map[string]string{"value": "7"}}))
	sub := build(t, node{name: "Query", kind: "postgres"})
	inline := build(t, calling(map[string]any{"source": "parameter", "workflowJson": string(sub.Marshal())}))
	for _, main := range []*workflow.Workflow{byID, inline} {
		if _, err := planned(t, listed, main, sub); err == nil || !strings.Contains(err.Error(), `"Query"`) {
			t.Errorf("got %v, want the inner node refused", err)
		}
	}

	p := mustPlan(t, listed+"scenarios: {one: {canned: {Query: {n: 111}}}, two: {canned: {Query: {n: 222}}}}", byID, sub)
	for i, want := range []string{"111", "222"} {
		_, called := p.Trials[i].Copy.Workflow.Node("X").Source()
		if sub := p.SubWorkflows[i]; called != sub.ID || !strings.Contains(string(sub.Workflow.Marshal()), want) {
			t.Errorf("scenario %d calls %q, not the copy that gives %s", i, called, want)
		}
	}

	if p := mustPlan(t, listed, byID, build(t, get("A", local))); !strings.Contains(p.Intercepted, "sub-workflow") {
		t.Errorf("a sub-workflow has no variables to be addressed by, but intercepted = %q", p.Intercepted)
	}
	if p := mustPlan(t, "", build(t, calling(map[string]any{"workflowId": "={{ $workflow.id }}"}))); len(p.SubWorkflows) != 1 {
		t.Errorf("a workflow that calls itself has %d sub-workflows", len(p.SubWorkflows))
	}
}

func TestMistakesInTheProtocol(t *testing.T) {
	agent := []node{
		{name: "Agent", kind: workflow.LangChain + "agent"},
		{name: "Memory", kind: workflow.LangChain + "memoryPostgresChat", from: "part of Agent"},
	}
	mustPlan(t, "common: {canned: {Agent: {}}}", build(t, agent...))
	for yaml, want := range map[string]string{
		"":                               `"Memory" uses a database`,
		"common: {canned: {Memory: {}}}": `a part of "Agent"`,
		"common: {canned: {Start: {}}}":  "is a trigger",
		"common: {canned: {agent: {}}}":  "no workflow has such a node",
		"trigger: Agent":                 `no enabled trigger called "Agent"`,
	} {
		if _, err := planned(t, yaml, build(t, agent...)); err == nil || !strings.Contains(err.Error(), want) || hint.Of(err) == "" {
			t.Errorf("%q: got %v, want %q and a hint", yaml, err, want)
		}
	}

	w := build(t, node{name: "Hook", kind: "webhook", from: "nowhere"})
	w.Node("Start").JSON.Set("disabled", true)
	if _, err := planned(t, "", w); !strings.Contains(hint.Of(err), `"Hook"`) {
		t.Errorf("got %v, want a hint that names the trigger", err)
	}
}

func TestReaddress(t *testing.T) {
	w := build(t, get("A", "https://shop.invalid/a"), get("B", "=https://shop.invalid/{{ $json.id }}"))
	move := func(c Call) string { return strings.Replace(c.URL, "https://", "http://localhost/", 1) }
	if err := Readdress(w, move); err != nil {
		t.Fatal(err)
	}
	got := []string{w.Node("A").Parameter("url").Text(), w.Node("B").Parameter("url").Text()}
	if diff := cmp.Diff([]string{"http://localhost/shop.invalid/a", "=http://localhost/shop.invalid/{{ $json.id }}"}, got); diff != "" {
		t.Error(diff)
	}

	w = build(t, get("A", "https://shop.invalid/a"), node{name: "Vendor", kind: "gitlab"})
	if err := Readdress(w, move); err == nil || !strings.Contains(err.Error(), `"Vendor"`) || w.Node("A").Parameter("url").Text() != "https://shop.invalid/a" {
		t.Errorf("got %v, want the vendor node named and nothing changed", err)
	}
}

// Neither what is canned nor a node's notes decide whether code calls out.
func TestCannedOutputIsNoCall(t *testing.T) {
	w := build(t, node{name: "A", kind: "code", parameters: map[string]any{"jsCode": "this.helpers.httpRequest({})"}})
	w.Node("A").JSON.Set("notes", "canned output")
	if mustPlan(t, "", w).Intercepted == "" {
		t.Error("a note hid the call")
	}
	if why := mustPlan(t, `common: {canned: {A: {text: "helpers fetch(it)"}}}`, w).Intercepted; why != "" {
		t.Errorf("intercepted, because %s", why)
	}
}
