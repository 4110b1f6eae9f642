package scaffold

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"evidence/internal/experiment"
	"evidence/internal/jsontree"
	"evidence/internal/runner/plan"
	"evidence/internal/script"
	"evidence/internal/workflow"
	"evidence/schema"
)

// build makes a workflow from lines "NAME | TYPE | PARAMETERS" for nodes,
// "A > B" for connections, and "A ~ B" where A is a part of B.
func build(t *testing.T, lines ...string) *workflow.Workflow {
	t.Helper()
	w := must(workflow.Parse([]byte(`{"nodes": [], "connections": {}}`)))
	for _, line := range lines {
		if parts := strings.SplitN(line, " | ", 3); len(parts) == 3 {
			nodeType := workflow.Base + parts[1]
			if name, ok := strings.CutPrefix(parts[1], "ai."); ok {
				nodeType = workflow.LangChain + name
			}
			w.Add(parts[0], nodeType, 4, must(jsontree.Parse([]byte(parts[2]))))
		} else if from, to, ok := strings.Cut(line, " > "); ok {
			w.Connect(workflow.Connection{From: from, To: to})
		} else {
			from, to, _ = strings.Cut(line, " ~ ")
			w.Connect(workflow.Connection{From: from, To: to, Type: "ai_tool"})
		}
	}
	return w
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func equal[T any](t *testing.T, what string, got, want T) {
	t.Helper()
	if diff := cmp.Diff(want, got); diff != "" {
		t.Errorf("%s (-want +got):\n%s", what, diff)
	}
}

// drafted returns the protocol that Init writes, having checked that it can run.
func drafted(t *testing.T, w *workflow.Workflow) *schema.Protocol {
	t.Helper()
	dir := filepath.Join(t.TempDir(), "My Test")
	must(Init(dir, w))
	e := must(experiment.Load(os.DirFS(dir)))
	if _, err := plan.New(e.Protocol, e.Workflows); err != nil {
		t.Errorf("the draft cannot run: %v", err)
	}
	return e.Protocol
}

func TestFailuresOfEachCall(t *testing.T) {
	p := drafted(t, build(t,
		`In | webhook | {}`,
		`Create | httpRequest | {"method": "POST", "url": "https://a.invalid/orders", "options": {"timeout": 300}}`,
		`Tell | slack | {}`, `Tell again | slack | {}`, `Rare | bannerbear | {}`, `Mail | emailSend | {}`,
		`Loose | httpRequest | {"url": "https://never.invalid"}`,
		"In > Create", "Create > Tell", "Tell > Tell again", "Tell > Rare", "Tell > Mail"))

	equal(t, "id", p.ID, "my-test")
	equal(t, "scenarios", strings.Join(p.Scenarios.Names(), " "), "control create_429 create_500 create_timeout "+
		"tell_429 tell_500 tell_reset rare_429 rare_500 rare_reset mail_450 mail_550 mail_drop")

	for _, test := range []struct{ scenario, target, replies string }{
		{"control", "POST a.invalid/orders", "200+ 200+"},
		{"control", "GET unforeseen.invalid/", "200 200"},
		{"create_429", "POST a.invalid/orders", "429 200+"},
		{"create_timeout", "POST a.invalid/orders", "200+1300 200+"},
		{"tell_500", "POST slack.com/api/chat.postMessage", "500 500"},
		{"rare_reset", "GET unforeseen.invalid/", "reset 200"},
		{"rare_reset", "POST a.invalid/orders", "200+ 200+"},
		{"mail_drop", "ada@example.invalid", "drop 250"},
	} {
		scenario, _ := p.Scenarios.Get(test.scenario)
		var replies []string
		for attempt := range 2 {
			reply := script.New(scenario.Setting).Route(test.target).Reply(attempt + 1)
			label := reply.Label()
			if reply.Commit {
				label += "+"
			}
			if reply.DelayMS > 0 {
				label += fmt.Sprint(reply.DelayMS)
			}
			replies = append(replies, label)
		}
		equal(t, test.scenario+" "+test.target, strings.Join(replies, " "), test.replies)
	}
}

func TestInputHasWhatTheWorkflowReads(t *testing.T) {
	for _, test := range []struct{ trigger, reads, want string }{
		{`webhook | {}`, `$json.body.customer?.email $json.body.lines[0][\"unit price\"] $json.query.q.trim() $json.webhookUrl`,
			`{"body":{"customer":{"email":"ada@example.invalid"},"lines":[{"unit price":2}]},"query":{"q":"example"}}`},
		{`webhook | {}`, ``, `{"body":{}}`},
		{`ai.chatTrigger | {}`, `$json.chatInput`, `{"sessionId":"1001","chatInput":"Hello"}`},
		{`formTrigger | {"formFields": {"values": [{"fieldLabel": "Age", "fieldType": "number"}, {"fieldLabel": "Size", "fieldOptions": {"values": [{"option": "S"}]}}]}}`,
			``, `{"Age":2,"Size":"S"}`},
		{`telegramTrigger | {}`, `$('In').item.json.message.chat.id $node['In'].json.tags.map(x => x) $input.first().json.tags.length $json.error`,
			`{"message":{"chat":{"id":"1001"}},"tags":["example"]}`},
	} {
		p := drafted(t, build(t, "In | "+test.trigger, `If | if | {}`, `Use | set | {"value": "={{ `+test.reads+` }}"}`,
			`Later | set | {"value": "={{ $json.notOfTheTrigger }}"}`, "In > If", "If > Use", "Use > Later"))
		equal(t, test.trigger, string(p.Common.Input[0]), test.want)
	}
}

func TestWhatCannotRunIsCanned(t *testing.T) {
	p := drafted(t, build(t,
		`In | manualTrigger | {}`, `Look up | postgres | {}`, `Pause | wait | {"amount": 2, "unit": "days"}`, `Blink | wait | {"amount": 1}`,
		`Agent | ai.agent | {"text": "={{ $('Look up').item.json.name }} {{ $env.SHOP_URL }}"}`,
		`Model | ai.lmChatOpenAi | {}`, `Helper | ai.agentTool | {}`, `Memory | ai.memoryRedisChat | {}`, `Unused | mySql | {}`,
		"In > Look up", "Look up > Pause", "Pause > Blink", "Blink > Agent", "Model ~ Agent", "Helper ~ Agent", "Memory ~ Helper"))

	equal(t, "canned", fmt.Sprintf("%s", p.Common.Canned), `map[Agent:[{}] Look up:[{"name":"example"}] Pause:[{}]]`)
	equal(t, "scenarios", p.Scenarios.Names(), []string{"control"})
	equal(t, "env", p.Env["SHOP_URL"], "https://example.invalid")
}

func TestEveryTriggerIsDeclared(t *testing.T) {
	w := build(t,
		`Test | manualTrigger | {}`, `Hook | webhook | {}`, `Also | formTrigger | {}`, `Nightly | scheduleTrigger | {}`, `Off | cron | {}`,
		`A | httpRequest | {"url": "https://a.invalid"}`, `B | httpRequest | {"url": "https://b.invalid"}`,
		"Test > A", "Hook > A", "Also > A", "Nightly > B")
	w.Node("Off").JSON.Set("disabled", true)
	p := drafted(t, w)

	equal(t, "trigger", p.Trigger, "Hook")
	equal(t, "idle", p.IdleTriggers, []string{"Off", "Also"})
	failure, _ := p.Scenarios.Get("b_500")
	equal(t, "the second trigger's", failure.Trigger+" "+string(failure.Input[0]), `Nightly {"timestamp":"2025-01-15T09:00:00.000Z"}`)

	if _, err := Init(t.TempDir(), build(t, `A | set | {}`)); err == nil || !strings.Contains(err.Error(), "no enabled trigger") {
		t.Errorf("without a trigger: got %v", err)
	}
}

func FuzzNamesStayText(f *testing.F) {
	for _, name := range []string{"null", "1e3", "订单", "a: b # c", "*x", "\"'\\", "two\nlines", "\u2028\x7f", "<!--figure:x-->", "control", "<<", "😀"} {
		f.Add(name)
	}
	f.Fuzz(func(t *testing.T, name string) {
		if name = strings.ToValidUTF8(name, ""); name == "" || len(name) > 200 {
			t.Skip()
		}
		w := build(t)
		w.JSON.Set("name", name)
		w.Add(name, workflow.Base+"webhook", 2, nil)
		w.Add(name+"!", workflow.Base+"httpRequest", 4, map[string]string{"url": name})
		w.Add(name+"?", workflow.Base+"postgres", 2, nil)
		w.Connect(workflow.Connection{From: name, To: name + "!"})
		w.Connect(workflow.Connection{From: name, To: name + "?"})
		p := drafted(t, w)
		if p.Trigger != name || p.Common.Canned[name+"?"] == nil {
			t.Errorf("%q came back as %q and %v", name, p.Trigger, p.Common.Canned)
		}
	})
}

func TestPattern(t *testing.T) {
	for _, test := range []struct{ url, pattern, target string }{
		{"https://API.shop.invalid:443", "GET api.shop.invalid/", "api.shop.invalid/"},
		{"http://localhost:8080/a?b={{ 1 }}", "GET localhost:8080/a", "localhost:8080/a"},
		{"=https://a.invalid/{{ $json.x ? 'a/b' : {c: 1}}}/lines", "GET a.invalid/*/lines", "a.invalid/a/b/lines"},
		{"https://me:YOUR_PASSWORD@a.invalid/my café/{id}", "GET a.invalid/my*café/*", "a.invalid/my%20caf%C3%A9/7"},
		{"=https://{{ $json.shop }}.shops.invalid/x", "GET *.shops.invalid/x", "s.shops.invalid/x"},
		{"={{ $env.BASE }}/orders", "GET */*orders", "a.invalid/v2/orders"},
		{"=https://a.invalid{{ $json.path }}", "GET *", "a.invalid/x"},
		{"={{ $json.url }}", "GET *", "a.invalid/"},
	} {
		pattern := Pattern(workflow.Request{Method: "GET", URL: test.url})
		equal(t, test.url, pattern, test.pattern)
		if !script.ParsePattern(pattern).Match("GET " + test.target) {
			t.Errorf("%q does not match %q", pattern, test.target)
		}
	}
	equal(t, "a method that varies", Pattern(workflow.Request{Method: "={{ $json.m }}", URL: "http://a.invalid/x"}), "a.invalid/x")
}

func TestKnownAPIsAreWellFormed(t *testing.T) {
	known := []api{chatCompletions, responses, messages, generateContent, ollamaChat}
	for _, vendor := range vendorAPIs() {
		known = append(known, vendor)
	}
	for _, a := range known {
		if _, err := jsontree.Parse([]byte(a.body)); a.body != "" && err != nil {
			t.Errorf("%s: %v", a.pattern, err)
		}
	}
}

func condition(left, kind, operation, right string) string {
	return fmt.Sprintf(`{"conditions": {"conditions": [{"leftValue": "={{ %s }}", "rightValue": %s, "operator": {"type": %q, "operation": %q}}]}}`,
		left, right, kind, operation)
}

func TestInputTakesTheBranchWithMoreToRehearse(t *testing.T) {
	for _, test := range []struct{ kind, operation, right, whenTrue, whenFalse string }{
		{"number", "gt", `18`, `19`, `18`},
		{"number", "lt", `"5"`, `4`, `5`},
		{"number", "notEquals", `0`, `-1`, `0`},
		{"number", "gte", `"={{ $now.year }}"`, `2`, `2`},
		{"boolean", "false", `""`, `false`, `true`},
		{"string", "equals", `"paid"`, `"paid"`, `"2"`},
		{"string", "notEmpty", `""`, `"2"`, `""`},
		{"array", "exists", `""`, `[2]`, `[2]`},
	} {
		for output, want := range []string{test.whenTrue, test.whenFalse} {
			w := build(t, `In | manualTrigger | {}`, `If | if | `+condition("$json.total", test.kind, test.operation, test.right), `Work | set | {}`, "In > If")
			w.Connect(workflow.Connection{From: "If", To: "Work", Output: output})
			equal(t, fmt.Sprint(test, output), string(drafted(t, w).Common.Input[0]), `{"total":`+want+`}`)
		}
	}

	// Polling must come to an end.
	w := build(t, `In | manualTrigger | {}`, `Poll | postgres | {}`, `Done | if | `+condition("$json.done", "boolean", "true", `""`), "In > Poll", "Poll > Done")
	w.Connect(workflow.Connection{From: "Done", To: "Poll", Output: 1})
	equal(t, "polled", string(drafted(t, w).Common.Canned["Poll"][0]), `{"done":true}`)
}

func TestInputHasWhatCodeAndSplitItemsRead(t *testing.T) {
	for want, nodes := range map[string][]string{
		`{"user":{"email":"ada@example.invalid"}}`: {`Use | code | {"jsCode": "for (const item of $input.all()) item.json.user.email.trim()"}`},
		`{"body":{"名字":"example"}}`:                {`Use | code | {"jsCode": "const body = $input.first().json.body;\nreturn body.名字.trim() + other.body.x"}`},
		`{"age":2}`:                                {`Use | set | {"assignments": {"assignments": [{"type": "number", "value": "={{ $json.age }}"}]}}`},
		`{"lines":[{"sku":"example"}]}`:            {`Use | splitOut | {"fieldToSplitOut": "lines"}`, `Each | set | {"value": "={{ $json.sku }}"}`, "Use > Each"},
	} {
		equal(t, nodes[0], string(drafted(t, build(t, append(nodes, `In | manualTrigger | {}`, "In > Use")...)).Common.Input[0]), want)
	}
}

// goodReplies returns what the draft answers to the node called Use, as status and body.
func goodReplies(t *testing.T, pattern string, lines ...string) (replies []string) {
	t.Helper()
	for _, reply := range drafted(t, build(t, append(lines, `In | manualTrigger | {}`, "In > Use")...)).Common.HTTP[pattern] {
		replies = append(replies, strings.TrimSpace(fmt.Sprint(reply.Status, " ", string(reply.Body))))
	}
	return replies
}

func TestPagesComeToAnEnd(t *testing.T) {
	const other = `"paginationCompleteWhen": "other", "completeExpression": `
	for paging, want := range map[string][]string{
		``:                        {`200 {}`, `200 []`},
		`"paginationMode": "off"`: {`200`},
		`"paginationCompleteWhen": "receiveSpecificStatusCodes", "statusCodesWhenComplete": "404, 400"`: {`200 {}`, `404`},
		other + `"={{ $response.body.meta.more === false }}"`:                                           {`200 {}`, `200 {"meta":{"more":false}}`},
		other + `"={{ $response.body.rows.length == 0 }}"`:                                              {`200 {}`, `200 {"rows":[]}`},
		other + `"={{ !$response.body.next }}", "nextURL": "={{ $response.body.next }}"`:                {`200 {"next":"https://a.invalid/x"}`, `200 {"next":false}`},
	} {
		node := `Use | httpRequest | {"url": "https://a.invalid/x", "options": {"pagination": {"pagination": {` + paging + `}}}}`
		equal(t, paging, goodReplies(t, "GET a.invalid/x", node), want)
	}
}

func TestTheModelAnswersInTheFormAskedOfIt(t *testing.T) {
	for want, nodes := range map[string][]string{
		plainAnswer:          {`Use | ai.agent | {}`},
		`{"output":{"n":1}}`: {`Use | ai.chainLlm | {}`, `Parser | ai.outputParserStructured | {"jsonSchemaExample": "{\"n\": 1}"}`, "Parser ~ Use"},
		`{"sizes":["S"],"ok":true}`: {`Use | ai.informationExtractor | {"inputSchema": ` +
			`"{\"type\": \"object\", \"properties\": {\"sizes\": {\"type\": \"array\", \"items\": {\"enum\": [\"S\"]}}, \"ok\": {\"type\": \"boolean\"}}}"}`},
		`{"Bug":true,"Idea":false,"fallback":false}`: {`Use | ai.textClassifier | {"categories": {"categories": [{"category": "Bug"}, {"category": "Idea"}]}}`},
	} {
		reply := goodReplies(t, ollamaChat.pattern, append(nodes, `Model | ai.lmChatOllama | {}`, "Model ~ Use")...)[0]
		equal(t, nodes[0], must(jsontree.Parse([]byte(strings.TrimPrefix(reply, "200 ")))).Get("message", "content").Text(), want)
	}
}

func TestEverySheetAndColumnExists(t *testing.T) {
	equal(t, "reply", goodReplies(t, "sheets.googleapis.com",
		`Use | googleSheets | {"sheetName": {"mode": "list", "value": 77, "cachedResultName": "Leads"}, "columns": {"schema": [{"id": "Email"}]}}`,
		`Read | googleSheets | {"sheetName": {"mode": "name", "value": "Owners"}}`, `Set | set | {"value": "={{ $json.Owner }} {{ $json.row_number }}"}`,
		"Use > Read", "Read > Set"),
		[]string{`200 {"sheets":[{"properties":{"sheetId":77,"title":"Leads"}},{"properties":{"sheetId":0,"title":"Owners"}}],` +
			`"values":[["name","Email","Owner"],["example","ada@example.invalid","example"]]}`})
}

func TestACallOnAnErrorBranchIsGivenItsCause(t *testing.T) {
	w := build(t, `In | manualTrigger | {}`, `Order | httpRequest | {"url": "https://a.invalid/x"}`, `Alert | emailSend | {}`,
		`Next | httpRequest | {"url": "https://b.invalid/x"}`, "In > Order", "Order > Next")
	w.Node("Order").JSON.Set("onError", workflow.ContinueErrorOutput)
	w.Connect(workflow.Connection{From: "Order", To: "Alert", Output: 1})
	p := drafted(t, w)
	for name, want := range map[string]int{"alert_550": 500, "next_500": 200} {
		scenario, _ := p.Scenarios.Get(name)
		equal(t, name, scenario.HTTP["GET a.invalid/x"][0].Status, want)
	}
}

func TestADownloadThatIsReadAsCSV(t *testing.T) {
	equal(t, "reply", goodReplies(t, "GET a.invalid/x", `Use | httpRequest | {"url": "https://a.invalid/x"}`,
		`Read | extractFromFile | {}`, `Set | set | {"value": "={{ $json.price }}"}`, "Use > Read", "Read > Set"),
		[]string{`200 "name,price\nexample,2\n"`})
}

func TestAToolIsAskedForInItsScenarios(t *testing.T) {
	for model, want := range map[string]string{
		`lmChatOpenAi | {"responsesApiEnabled": false}`: `"function":{"name":"Look_up","arguments":"{\"id\":\"1001\",\"n\":2}"}`,
		`lmChatOpenAi | {}`:                             `"name":"Look_up","arguments":"{\"id\":\"1001\",\"n\":2}"`,
		`lmChatAnthropic | {}`:                          `"name":"Look_up","input":{"id":"1001","n":2}`,
	} {
		p := drafted(t, build(t, `In | manualTrigger | {}`, `Agent | ai.agent | {}`, `Model | ai.`+model,
			`Look up | httpRequestTool | {"url": "=https://a.invalid/{{ $fromAI('id') }}/{{ $fromAI('n', 'how many', 'number') }}"}`,
			"In > Agent", "Model ~ Agent", "Look up ~ Agent"))
		scenario, _ := p.Scenarios.Get("look_up_500")
		var bodies strings.Builder
		for _, replies := range scenario.HTTP {
			bodies.Write(replies[0].Body)
		}
		if !strings.Contains(bodies.String(), want) {
			t.Errorf("%s: no %s in %s", model, want, &bodies)
		}
	}
}
