package diff_test

import (
	"encoding/json/v2"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"evidence/schema"
)

func node(name, nodeType, rest string) string {
	return fmt.Sprintf(`{"name": %q, "type": "n8n-nodes-base.%s", %s},`, name, nodeType, rest)
}

func request(settings, parameters string) made {
	return made{runs: calls(""), nodes: node("Call", "httpRequest",
		fmt.Sprintf(`"typeVersion": 4.2, "position": [0, 0], %s "parameters": {%s "url": "http://api.invalid"}`, settings, parameters))}
}

func TestWorkflows(t *testing.T) {
	const plain = `"typeVersion": 1, "position": [9, 9], "parameters": {}`
	with := func(nodes, rest string) made { return made{runs: calls(""), nodes: nodes, rest: rest} }
	for name, tc := range map[string]struct {
		a, b made
		want []string
	}{
		"written otherwise, to the same effect": {
			request(`"retryOnFail": true, "maxTries": 10, "continueOnFail": true, "id": "1",`, ""),
			request(`"retryOnFail": true, "maxTries": 5, "waitBetweenTries": 1000, "onError": "continueRegularOutput", "notes": "hi",`, `"options": {"timeout": 300000},`),
			nil,
		},
		"the layout": {with(node("N", "noOp", plain), ""), with(node("N", "noOp", strings.ReplaceAll(plain, "9", "8"))+node("Note", "stickyNote", plain), ""), nil},
		"effective settings": {
			request(`"maxTries": 4,`, ""),
			request(`"retryOnFail": true, "maxTries": 1, "onError": "continueErrorOutput", "executeOnce": true,`, `"method": "POST", "options": {"timeout": 300},`),
			[]string{
				"workflow.json: Call: on error: stopWorkflow | continueErrorOutput",
				"workflow.json: Call: timeout: 300000 ms | 300 ms",
				"workflow.json: Call: tries: 1 | 2",
				"workflow.json: Call: wait between tries: nothing | 1000 ms",
				"workflow.json: Call: /executeOnce: nothing | true",
				`workflow.json: Call: /parameters/method: nothing | "POST"`,
			},
		},
		"a timeout that an expression decides": {
			request("", `"options": {"timeout": "={{ $json.a }}"},`), request("", `"options": {"timeout": "={{ $json.b }}"},`),
			[]string{`workflow.json: Call: /parameters/options/timeout: "={{ $json.a }}" | "={{ $json.b }}"`},
		},
		"nodes, connections and settings": {
			with(node("Gone", "noOp", plain)+node("N", "set", plain)+node("Other", "noOp", plain), ""),
			with(node("N", "set", `"typeVersion": 3.4, "disabled": true, "position": [0, 0], "parameters": {}`)+node("Other", "limit", plain),
				`"settings": {"executionOrder": "v1"}, "connections": {"Start": {"main": [[{"node": "N", "type": "main", "index": 0}]]}}`),
			[]string{
				"workflow.json: Gone: node: n8n-nodes-base.noOp | nothing",
				"workflow.json: N: disabled: false | true",
				"workflow.json: N: version: 1 | 3.4",
				"workflow.json: Other: node: n8n-nodes-base.noOp | n8n-nodes-base.limit",
				"workflow.json: output 0 of Start to input 0 of N: nothing | main connection",
				`workflow.json: /settings/executionOrder: nothing | "v1"`,
			},
		},
	} {
		t.Run(name, func(t *testing.T) {
			c := compare(t, tc.a, tc.b, "")
			if d := cmp.Diff(tc.want, lines(c.Workflows)); d != "" || !c.OK {
				t.Errorf("OK is %v; differences (-want +got):\n%s", c.OK, d)
			}
		})
	}
}

func TestProtocolAndEnvironment(t *testing.T) {
	const replies = `common: {http: {"/file": [{body_file: body.txt}]}}`
	c := compare(t,
		made{runs: calls("a"), protocol: replies, files: map[string]string{"body.txt": "a"},
			run: &schema.Provenance{Source: schema.Elsewhere, N8N: "2.35.7", OS: "linux/amd64"}},
		made{runs: calls("a"), protocol: replies + "\ntime_limit_ms: 5", files: map[string]string{"body.txt": "b"},
			run: &schema.Provenance{Source: schema.Elsewhere, N8N: "2.41.1", OS: "linux/amd64", Parallel: 2}}, "")
	want := []string{
		"/time_limit_ms: nothing | 5",
		"body.txt: 1 byte, SHA-256 ca978112ca1b | 1 byte, SHA-256 3e23e8160039",
		"n8n: 2.35.7 | 2.41.1",
		"parallel: nothing | 2",
	}
	if d := cmp.Diff(want, lines(slices.Concat(c.Protocol, c.Environment))); d != "" || !c.OK {
		t.Errorf("OK is %v; differences (-want +got):\n%s", c.OK, d)
	}
}

func TestWaivedSecretsAreNotShown(t *testing.T) {
	secret := "ghp_" + "k3Jd9Qw2L" + "x8Zr5Tn7V" + "b1Mc4Hy6P" + "f0Gs2Ua9E"
	a, b := request("", `"body": "none",`), request("", `"body": "`+secret+`",`)
	a.protocol, b.protocol = "env: {SHOP: none}", "env: {SHOP: "+secret+"}"
	for _, f := range b.pack(t).Findings {
		if w := (schema.Waiver{Fingerprint: f.Fingerprint, Reason: "a test"}); f.Fingerprint != "" && !slices.Contains(b.waivers, w) {
			b.waivers = append(b.waivers, w)
		}
	}
	c := compare(t, a, b, "")
	if shown, err := json.Marshal(c); err != nil || len(c.Workflows)+len(c.Protocol) != 2 || strings.Contains(string(shown), secret[4:]) {
		t.Errorf("got %s (error %v)", shown, err)
	}
}
