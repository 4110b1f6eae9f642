package n8n_test

import (
	"fmt"
	"net/http"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"evidence/internal/n8n"
	"evidence/internal/n8n/n8ntest"
)

func TestServer(t *testing.T) {
	fixture := echo(t)
	d, err := n8n.StartServer(t.Context(), n8ntest.Install(t), n8n.Options{
		Allow: []int{portOf(fixture.Listener)}, Env: map[string]string{"SHOP": "corner"},
	})
	started(t, d, err)
	testEveryDriver(t, d, fixture.URL, server)
	testWebhooks(t, d)
	testEnv(t, d)
}

func TestCLI(t *testing.T) {
	fixture := echo(t)
	d, err := n8n.StartCLI(t.Context(), n8ntest.Install(t), n8n.Options{
		Allow: []int{portOf(fixture.Listener)}, Env: map[string]string{"SHOP": "corner"},
	})
	started(t, d, err)
	testEveryDriver(t, d, fixture.URL, cli)
	testEnv(t, d)

	t.Run("refuses to answer a request", func(t *testing.T) {
		_, err := d.Load(t.Context(), only(chain(node("Hook", "webhook", 2, ""), node("Reply", "respondToWebhook", 1.1, ""))))
		wantError(t, err, `node "Reply" answers a request`)
	})
}

func testEnv(t *testing.T, d n8n.Driver) {
	t.Helper()
	t.Run("env", func(t *testing.T) {
		t.Setenv("OF_THE_USER", "private")
		w := chain(manual, set("Read", "{shop: $env.SHOP, user: $env.OF_THE_USER ?? 'unseen'}"), code("Code", "return [{shop: $env.SHOP}]"))
		e := execute(t, d, load(t, d, only(w))[0], n8n.Input{})
		wantOutput(t, e, "Read", `[[{"shop":"corner","user":"unseen"}]]`)
		wantOutput(t, e, "Code", `[[{"shop":"corner"}]]`)
	})
}

// kind is the driver under test.
type kind int

const (
	server kind = iota
	cli
	queue
)

// contract is a case that every driver must pass.
type contract struct {
	name     string
	workflow n8n.Workflow
	check    func(*testing.T, *n8n.Loaded, func(n8n.Input) *n8n.Execution)
}

// testEveryDriver loads all cases at once, since each load is slow by command line.
func testEveryDriver(t *testing.T, d n8n.Driver, fixture string, kind kind) {
	t.Helper()
	setup := n8n.Setup{
		Credentials: []n8n.Credential{
			{ID: "key", Name: "Key", Type: "httpHeaderAuth", Data: []byte(`{"name": "Authorization", "value": " key"}`)},
			{ID: "oauth", Name: "OAuth", Type: "gmailOAuth2", Data: []byte(`{"clientId": "a", "clientSecret": "b", "serverUrl": "",
				"sendAdditionalBodyProperties": false, "additionalBodyProperties": "",
				"grantType": "authorizationCode", "oauthTokenData": {"access_token": "token", "token_type": "bearer"}}`)},
		},
		SubWorkflows: []n8n.SubWorkflow{
			{ID: "outer", JSON: chain(manual, node("Call", "executeWorkflow", 1, `"workflowId": "inner"`)).JSON},
			{ID: "inner", JSON: chain(node("Called", "executeWorkflowTrigger", 1, ""), set("Double", "{n: $json.n * 2}")).JSON},
		},
	}
	cases := slices.Concat(inputCases(fixture, kind), endCases(fixture, kind))
	for _, c := range cases {
		setup.Workflows = append(setup.Workflows, c.workflow)
	}
	for i, loaded := range load(t, d, setup) {
		t.Run(cases[i].name, func(t *testing.T) {
			cases[i].check(t, loaded, func(input n8n.Input) *n8n.Execution {
				e := execute(t, d, loaded, input)
				if (e.ExitCode != nil) != (kind == cli) {
					t.Fatalf("exit code is %v", e.ExitCode)
				}
				return e
			})
		})
	}

	t.Run("side by side", func(t *testing.T) {
		loaded := load(t, d, only(chain(manual, wait(0.2), get("Get", "="+fixture+"/{{ "+n8n.Var("n")+" }}"))))[0]
		n := 120 // more than a page of the API
		if kind == cli {
			n = 3
		}
		var wg sync.WaitGroup
		for i := range n {
			wg.Go(func() {
				e, err := d.Execute(t.Context(), loaded, n8n.Input{Vars: map[string]string{"n": fmt.Sprint(i)}})
				if err != nil {
					t.Error(err)
					return
				}
				wantOutput(t, e, "Get", fmt.Sprintf(`[[{"saw":"/%d"}]]`, i))
			})
		}
		wg.Wait()
	})
}

func inputCases(fixture string, kind kind) []contract {
	hidden := `"settings": {"saveDataSuccessExecution": "none", "errorWorkflow": "gone", "unheardOf": 1}, "pinData": {"Look": [{"json": {}}]},`
	return []contract{{
		"a trigger emits the input",
		beside(
			chainWith(hidden,
				node("It's a chat", "@n8n/n8n-nodes-langchain.chatTrigger", 1.1, "", `"unheardOf": null`),
				node("Split", "if", 1, `"conditions": {"number": [{"value1": "={{ $json.n }}", "operation": "equal", "value2": 1}]}`),
				set("Look", `{from: $("It's a chat").item.json.n}`)),
			node("Clock", "scheduleTrigger", 1.2, `"rule": {"interval": [{"field": "seconds", "secondsInterval": 1}]}`)),
		func(t *testing.T, loaded *n8n.Loaded, run func(n8n.Input) *n8n.Execution) {
			t.Helper()
			big := strings.Repeat("x", 200_000) // more than an environment variable holds
			first, second := `{"n":1,"text":"={{ 1 + 1 }} 雪","a.b":[null]}`, `{"n":2,"big":"`+big+`"}`
			e := run(items(first, second))
			wantOutput(t, e, "It's a chat", "[["+first+" "+second+"]]")
			wantOutput(t, e, "Split", "[["+first+"] ["+second+"]]")
			wantOutput(t, e, "Look", `[[{"from":1}]]`)
			if e.Failed || len(e.Nodes) != 3 || e.Response != nil || e.ExitCode != nil && *e.ExitCode != 0 {
				t.Errorf("failed %v, with %d nodes and response %v", e.Failed, len(e.Nodes), e.Response)
			}
			want := []n8n.Substitution{
				{Node: "Clock", Change: "trigger switched off"},
				{Node: "It's a chat", Change: "trigger replaced by a node that emits the input"},
				{Change: "error workflow not called"},
				{Node: "Start", Change: `trigger replaced by an Execute Workflow Trigger, in sub-workflow "outer"`},
			}
			if diff := cmp.Diff(want, loaded.Substitutions); diff != "" {
				t.Error(diff)
			}
		},
	}, {
		"a webhook's item",
		chain(node("Hook", "webhook", 2, `"httpMethod": "POST", "path": "orders"`),
			set("Read", "{id: $json.body.id, q: $json.query.q, h: $json.headers['x-shop'], v: "+n8n.Var("v")+"}")),
		func(t *testing.T, _ *n8n.Loaded, run func(n8n.Input) *n8n.Execution) {
			t.Helper()
			input := items(`{"body": {"id": 7}, "query": {"q": 1}, "headers": {"X-Shop": "corner"}}`)
			input.Vars = map[string]string{"v": "雪 100%"}
			wantOutput(t, run(input), "Read", `[[{"id":7,"q":"1","h":"corner","v":"雪 100%"}]]`)
		},
	}, {
		"credentials and sub-workflows",
		chain(manual,
			node("Call", "executeWorkflow", 1.2, `"workflowId": {"__rl": true, "mode": "id", "value": "outer"}`),
			node("Key", "httpRequest", 4.2, `"url": "`+fixture+`", "authentication": "genericCredentialType", "genericAuthType": "httpHeaderAuth"`,
				`"credentials": {"httpHeaderAuth": {"id": "key", "name": "Key"}}`),
			node("OAuth", "httpRequest", 4.2, `"url": "`+fixture+`", "authentication": "predefinedCredentialType", "nodeCredentialType": "gmailOAuth2"`,
				`"credentials": {"gmailOAuth2": {"id": "oauth", "name": "OAuth"}}`)),
		func(t *testing.T, _ *n8n.Loaded, run func(n8n.Input) *n8n.Execution) {
			t.Helper()
			e := run(items(`{"n": 21}`))
			wantOutput(t, e, "Call", `[[{"n":42}]]`)
			wantOutput(t, e, "Key", `[[{"saw":"/key"}]]`)
			wantOutput(t, e, "OAuth", `[[{"saw":"/Bearer token"}]]`)
		},
	}, {
		"static data lasts",
		chainWith(`"staticData": {"global": {"n": 40}},`, manual,
			code("Count", "const s = $getWorkflowStaticData('global'); s.n = (s.n ?? 0) + 1; return [{n: s.n}]")),
		func(t *testing.T, _ *n8n.Loaded, run func(n8n.Input) *n8n.Execution) {
			t.Helper()
			wantOutput(t, run(n8n.Input{}), "Count", `[[{"n":1}]]`)
			if kind != queue { // whose workers do not read static data back
				wantOutput(t, run(n8n.Input{}), "Count", `[[{"n":2}]]`)
			}
		},
	}}
}

func endCases(fixture string, kind kind) []contract {
	limited := func(w n8n.Workflow, limit time.Duration) n8n.Workflow { w.Limit = limit; return w }
	return []contract{{
		"a node fails",
		chain(manual, get("Get", fixture+"/fail", `"retryOnFail": true`, `"maxTries": 2`, `"waitBetweenTries": 200`), set("After", "{}")),
		func(t *testing.T, _ *n8n.Loaded, run func(n8n.Input) *n8n.Execution) {
			t.Helper()
			e := run(n8n.Input{})
			if !e.Failed || e.Stopped || e.FailedNode != "Get" || e.Error == "" || e.Nodes["After"] != nil || e.ExitCode != nil && *e.ExitCode != 1 {
				t.Fatalf("got %+v", e)
			}
			if run := e.Nodes["Get"][0]; run.Error == "" || run.Duration < 190*time.Millisecond || e.Duration < run.Duration {
				t.Errorf("the run is %+v, in an execution of %s", run, e.Duration)
			}
		},
	}, {
		"past the limit",
		limited(chain(manual, set("Before", "{n: 1}"), wait(50), set("After", "{}")), 1500*time.Millisecond),
		func(t *testing.T, _ *n8n.Loaded, run func(n8n.Input) *n8n.Execution) {
			t.Helper()
			e := run(n8n.Input{})
			if !e.Failed || !e.Stopped || e.Nodes["After"] != nil || e.Error != "stopped at the time limit of 1.5s" {
				t.Errorf("got %+v", e)
			}
			if kind == server { // the others may lose the node runs
				wantOutput(t, e, "Before", `[[{"n":1}]]`)
			}
		},
	}, {
		"past the workflow's own timeout",
		chainWith(`"settings": {"executionTimeout": 1},`, manual, wait(50)),
		func(t *testing.T, _ *n8n.Loaded, run func(n8n.Input) *n8n.Execution) {
			t.Helper()
			if e := run(n8n.Input{}); !e.Failed || e.Stopped || !strings.Contains(e.Error, "cancel") || e.Duration < time.Second/2 {
				t.Errorf("got %+v", e)
			}
		},
	}, {
		"parked",
		chain(manual, set("Before", "{n: 1}"), wait(3600), set("After", "{}")),
		func(t *testing.T, _ *n8n.Loaded, run func(n8n.Input) *n8n.Execution) {
			t.Helper()
			e := run(n8n.Input{})
			if !e.Failed || !e.Stopped || e.Nodes["After"] != nil || !strings.Contains(e.Error, `"Wait" would wait`) {
				t.Errorf("got %+v", e)
			}
			wantOutput(t, e, "Before", `[[{"n":1}]]`)
		},
	}}
}

// testWebhooks holds the cases for the drivers in which a Webhook node really runs.
func testWebhooks(t *testing.T, d n8n.Driver) {
	t.Helper()
	run := func(t *testing.T, w n8n.Workflow, input n8n.Input) *n8n.Execution {
		t.Helper()
		return execute(t, d, load(t, d, only(w))[0], input)
	}
	reply := node("Reply", "respondToWebhook", 1.1, `"respondWith": "text", "responseBody": "={{ $json.params.id }} {{ $json.body.a }}",
		"options": {"responseCode": 404, "responseHeaders": {"entries": [{"name": "X-Shop", "value": "corner"}]}}`)

	t.Run("responds, then goes on", func(t *testing.T) {
		hook := node("Hook", "webhook", 2, `"httpMethod": "PUT", "path": "orders/:id", "responseMode": "responseNode",
			"authentication": "headerAuth", "options": {"ignoreBots": true, "ipWhitelist": "192.0.2.1"}`,
			`"credentials": {"httpHeaderAuth": {"id": "the author's", "name": "Key"}}`)
		load(t, d, only(chain(hook, reply))) // two copies can be live at once
		e := run(t, chain(hook, reply, wait(1.5), set("After", "{n: 1}")),
			items(`{"params": {"id": 7}, "body": {"a": "b c"}, "headers": {"content-type": "application/x-www-form-urlencoded"}}`))
		if r := e.Response; r == nil || r.Status != http.StatusNotFound || string(r.Body) != "7 b c" || r.Header.Get("X-Shop") != "corner" {
			t.Errorf("the response is %+v", r)
		}
		wantOutput(t, e, "After", `[[{"n":1}]]`)
		if item := output(e, "Hook"); strings.Contains(item, "127.0.0.1") || strings.Contains(item, "localhost") || !strings.Contains(item, "//n8n.invalid/webhook/evidence/") {
			t.Errorf("the item shows n8n's address: %s", item)
		}
	})

	t.Run("an output for each method", func(t *testing.T) {
		e := run(t, chain(node("Hook", "webhook", 2, `"multipleMethods": true`), set("Got", "{}")), items(`{"body": "text"}`))
		if item := output(e, "Hook"); !strings.HasPrefix(item, "[[] [{") || !strings.Contains(item, `"body":"text"`) {
			t.Errorf("Hook emitted %s", item)
		}
	})

	t.Run("a request that starts nothing", func(t *testing.T) {
		loaded := load(t, d, only(chain(node("Hook", "webhook", 2, `"httpMethod": "POST"`))))[0]
		_, err := d.Execute(t.Context(), loaded, items(`{"body": "{", "headers": {"Content-Type": "application/json"}}`))
		wantError(t, err, "started no execution: n8n answered 422")
	})

	t.Run("parked before it responds", func(t *testing.T) {
		w := chain(node("Hook", "webhook", 2, `"responseMode": "responseNode"`), node("Wait", "wait", 1.1, `"resume": "webhook"`), reply)
		w.Limit = time.Second
		if e := run(t, w, n8n.Input{}); !e.Stopped || e.Response != nil {
			t.Errorf("got %+v", e)
		}
	})

	t.Run("a form's Respond node", func(t *testing.T) {
		e := run(t, chain(node("Form", "formTrigger", 2, ""), reply), items(`{"params": {}, "body": {}}`))
		if e.Failed || e.Response != nil {
			t.Errorf("got %+v", e)
		}
	})

	t.Run("calls itself", func(t *testing.T) {
		w := beside(chain(manual, node("Call", "executeWorkflow", 1, `"workflowId": "={{ $workflow.id }}"`)),
			node("Called", "executeWorkflowTrigger", 1, ""))
		wantOutput(t, run(t, w, items(`{"n":1}`)), "Call", `[[{"n":1}]]`)
	})
}
