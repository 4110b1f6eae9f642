package inspect

import (
	"fmt"
	"strings"
	"testing"

	"evidence/internal/workflow"
)

func TestALongNameIsNotRepeatedForEachHost(t *testing.T) {
	name := strings.Repeat("x", 100_000)
	w, err := workflow.Parse(fmt.Appendf(nil, `{"nodes": [{"name": %q, "type": "n8n-nodes-base.code",
		"parameters": {"jsCode": "https://a.invalid https://b.invalid"}}]}`, name))
	if err != nil {
		t.Fatal(err)
	}
	hosts := Describe("w.json", w)[0].Hosts
	if len(hosts) != 2 || hosts[1].Name != "b.invalid" || hosts[1].Nodes[0] != name[:maxRepeatedName]+"…" {
		t.Errorf("got %.500s", fmt.Sprint(hosts))
	}
}
