package synthetic

import (
	"encoding/json/jsontext"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strings"
)

// nodeForms are the nodes that exports hold most of, each a type and the
// members that follow it. TEXT, CODE and HEX stand for generated content.
var nodeForms = [][2]string{
	{"n8n-nodes-base.stickyNote", `"parameters": {"content": "## Setup\nTEXT", "width": 420, "height": 300}`},
	{"n8n-nodes-base.code", `"parameters": {"jsCode": "CODE"}`},
	{"n8n-nodes-base.httpRequest", `"parameters": {"method": "POST", "url": "=https://api.shop.invalid/v1/orders/{{ $json.id }}",
		"authentication": "genericCredentialType", "genericAuthType": "httpHeaderAuth", "sendHeaders": true,
		"headerParameters": {"parameters": [{"name": "Accept", "value": "application/json"}, {"name": "X-Api-Key", "value": "={{ $env.SHOP_KEY }}"}]},
		"sendBody": true, "specifyBody": "json", "jsonBody": "={\n  \"max_tokens\": 512,\n  \"query\": \"{{ $json.text }}\"\n}", "options": {}},
		"credentials": {"httpHeaderAuth": {"id": "HEX", "name": "Shop account"}}`},
	{"n8n-nodes-base.set", `"parameters": {"assignments": {"assignments": [
		{"id": "HEX", "name": "customer", "type": "string", "value": "={{ $json.body.customer.email }}"},
		{"id": "HEX", "name": "access_token", "type": "string", "value": "YOUR_TOKEN_HERE"}]}, "options": {}}`},
	{"n8n-nodes-base.if", `"parameters": {"conditions": {"combinator": "and", "options": {"caseSensitive": true, "typeValidation": "strict"},
		"conditions": [{"id": "HEX", "leftValue": "={{ $json.status }}", "rightValue": "paid", "operator": {"type": "string", "operation": "equals"}}]}}`},
	{"n8n-nodes-base.googleSheets", `"parameters": {"operation": "append", "documentId": {"__rl": true, "mode": "list", "value": "HEX",
		"cachedResultUrl": "https://sheets.invalid/d/HEX/edit?usp=drivesdk"}, "sheetName": {"__rl": true, "mode": "name", "value": "Orders"}},
		"credentials": {"googleSheetsOAuth2Api": {"id": "HEX", "name": "Sheets account"}}`},
	{"@n8n/n8n-nodes-langchain.agent", `"parameters": {"promptType": "define", "text": "={{ $json.chatInput }}", "options": {"systemMessage": "TEXT"}}`},
}

const vocabulary = "the a to of and in your with this for each from when then add set open check send read reply " +
	"workflow node order customer message sheet account webhook summary model request result list field " +
	"API key token credentials Slack Telegram OpenAI GitHub Airtable path https://docs.invalid/setup"

// Workflows writes n files into dir that resemble exports from n8n's editor:
// 4 to 35 nodes with notes, code, expressions and credential references, and no secret.
func Workflows(dir string, n int) error {
	random, words := rand.New(rand.NewPCG(3, 4)), strings.Fields(vocabulary)
	word := func() string { return words[random.IntN(len(words))] }
	hex := func() string { return fmt.Sprintf("%016x", random.Uint64()) }
	lines := func(most int, line func() string) string {
		var all strings.Builder
		for range 1 + random.IntN(most) {
			all.WriteString(line() + `\n`)
		}
		return all.String()
	}
	prose := func() string {
		return strings.Join([]string{"-", word(), word(), word(), word(), word(), word(), word(), word(), word()}, " ") + "."
	}
	code := func() string {
		return fmt.Sprintf(`const v%d = $input.all().map(item => item.json[\"%s\"]); // %s`, random.IntN(1000), word(), word())
	}

	for i := range n {
		nodes := []string{`{"name": "Step 0", "type": "n8n-nodes-base.manualTrigger", "typeVersion": 1, "position": [0, 0], "parameters": {}}`}
		var connections []string
		for step := range 3 + random.IntN(32) {
			form := nodeForms[random.IntN(len(nodeForms))]
			members := strings.NewReplacer("TEXT", lines(24, prose), "CODE", lines(24, code), "HEX", hex()).Replace(form[1])
			nodes = append(nodes, fmt.Sprintf(`{"id": "%s-%s", "name": "Step %d", "type": %q, "typeVersion": 2, "position": [%d, 0], %s}`,
				hex(), hex(), step+1, form[0], 220*step, members))
			connections = append(connections, fmt.Sprintf(`"Step %d": {"main": [[{"node": "Step %d", "type": "main", "index": 0}]]}`, step, step+1))
		}
		export := jsontext.Value(fmt.Sprintf(`{"name": "Synthetic %d", "active": false, "meta": {"instanceId": %q}, "nodes": [%s], "connections": {%s}}`,
			i, hex()+hex()+hex()+hex(), strings.Join(nodes, ","), strings.Join(connections, ",")))
		if err := export.Indent(jsontext.WithIndent("  ")); err != nil {
			return err
		}
		if err := os.WriteFile(filepath.Join(dir, fmt.Sprintf("synthetic-%04d.json", i)), export, 0o666); err != nil {
			return err
		}
	}
	return nil
}
