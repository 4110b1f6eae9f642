package main

import (
	"bytes"
	"os"
	"strings"
	"testing"
)

func TestInitKeepsNoSecret(t *testing.T) {
	t.Chdir(t.TempDir())
	token := "ghp_" + strings.Repeat("aZ3kQ9xT7mB2", 3)
	save(t, "export.json", `{"nodes": [
		{"name": "Go", "type": "n8n-nodes-base.manualTrigger", "typeVersion": 1, "position": [0, 0], "parameters": {}},
		{"name": "Call", "type": "n8n-nodes-base.httpRequest", "typeVersion": 4, "position": [0, 0],
			"parameters": {"url": "https://a.invalid/hooks/`+token+`"}}],
		"connections": {"Go": {"main": [[{"node": "Call", "type": "main", "index": 0}]]}}}`)

	var written bytes.Buffer
	if status := run(t.Context(), strings.Fields("evidence init orders --from export.json"), nil, &written, &written); status != exitPassed {
		t.Fatalf("exit status %d\n%s", status, &written)
	}
	wantIn(t, "orders/method.md", "GET a.invalid/hooks/YOUR")
	for _, name := range []string{"workflow.json", "protocol.yaml", "method.md"} {
		content, err := os.ReadFile("orders/" + name)
		if err != nil {
			t.Fatal(err)
		}
		written.Write(content)
	}
	if strings.Contains(written.String(), token[4:16]) {
		t.Errorf("the secret was shown or kept:\n%s", &written)
	}
}
