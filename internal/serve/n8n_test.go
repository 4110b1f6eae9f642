package serve

import (
	"bytes"
	"os"
	"path/filepath"
	"testing"

	"evidence/examples"
	"evidence/internal/experiment"
	"evidence/internal/n8n"
	"evidence/internal/n8n/n8ntest"
)

func TestCopyGivesThePublishedCountsOnN8N(t *testing.T) {
	install := n8ntest.Install(t)
	folder, _ := examples.Open("http-retry")
	options := Options{Scenario: "recover_429", Port: freePort(), CopyPath: filepath.Join(t.TempDir(), "copy.json")}
	driver := must(n8n.StartServer(t.Context(), install, n8n.Options{Allow: []int{options.Port}}))
	defer driver.Close()

	var out bytes.Buffer
	session := must(Start(must(experiment.Load(folder)), options, &out))
	imported := n8n.Workflow{JSON: must(os.ReadFile(options.CopyPath)), Trigger: session.Copy.Trigger}
	loaded := must(driver.Load(t.Context(), n8n.Setup{Workflows: []n8n.Workflow{imported}}))
	must(driver.Execute(t.Context(), loaded[0], n8n.Input{}))
	session.Close()
	wantOutput(t, &out, `^no_retry: 1 request \(expected 1\)`, `^retry: 3 requests \(expected 3\)`)
}
