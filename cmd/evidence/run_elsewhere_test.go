package main

import (
	"io"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"evidence/internal/n8n"
	"evidence/internal/n8n/n8ntest"
)

func TestRunInAContainer(t *testing.T) {
	n8ntest.StandInDocker(t)
	out := t.TempDir()
	mustRun(t, "run", "batch-retry", "--n8n", "docker:"+n8ntest.Image, "-o", out)
	sameRuns(t, exampleResults["batch-retry"].runs, out)
	if got, want := manifestOf(t, out).Run.Image, n8ntest.Image+"@"+n8ntest.Digest; got != want {
		t.Errorf("image = %q, want %q", got, want)
	}
}

func TestRunInQueueMode(t *testing.T) {
	cluster := n8ntest.StartCluster(t)
	t.Setenv(n8n.KeyVariable, cluster.APIKey)
	address := strings.TrimPrefix(cluster.URL, "http://")

	for name, want := range map[string]string{"batch-retry": exampleResults["batch-retry"].runs, "smtp-retry": smtpRunsWithoutExits} {
		out := t.TempDir()
		printed := mustRun(t, "run", name, "-o", out, "--n8n-url", cluster.URL, "--fixtures-listen", "127.0.0.1", "--fixtures-host", "127.0.0.1")
		sameRuns(t, want, out)
		if driver := manifestOf(t, out).Run.Driver; driver != "remote" {
			t.Errorf("driver = %q", driver)
		}
		shown := map[string]string{"the output": printed}
		files, _ := filepath.Glob(filepath.Join(out, "*"))
		for _, file := range files {
			content, _ := os.ReadFile(file)
			shown[file] = string(content)
		}
		for where, text := range shown {
			if strings.Contains(text, cluster.APIKey) || strings.Contains(text, address) {
				t.Errorf("%s: the key or the address is in %s", name, where)
			}
		}
	}

	for _, kind := range []string{"workflows", "executions", "credentials"} {
		if list := listOn(t, cluster, kind); !strings.Contains(list, `"data":[]`) {
			t.Errorf("%s left on the instance: %s", kind, list)
		}
	}
}

func listOn(t *testing.T, cluster n8ntest.Cluster, kind string) string {
	t.Helper()
	request, err := http.NewRequestWithContext(t.Context(), http.MethodGet, cluster.URL+"/api/v1/"+kind, nil)
	if err != nil {
		t.Fatal(err)
	}
	request.Header.Set("X-N8N-API-KEY", cluster.APIKey)
	response, err := http.DefaultClient.Do(request)
	if err != nil {
		t.Fatal(err)
	}
	defer response.Body.Close()
	body, _ := io.ReadAll(response.Body)
	return string(body)
}
