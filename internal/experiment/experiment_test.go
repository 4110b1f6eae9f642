package experiment_test

import (
	"crypto/sha256"
	"fmt"
	"os"
	"strings"
	"testing"
	"testing/fstest"

	"evidence/internal/experiment"
	"evidence/internal/hint"
)

func TestAMistakeDoesNotQuoteASecret(t *testing.T) {
	secret := fmt.Sprintf("%.7x", sha256.Sum256(nil))
	for _, value := range []string{"*" + secret, "0x" + secret, "|" + secret} {
		_, err := experiment.Load(fstest.MapFS{"protocol.yaml": {Data: []byte("env:\n  API_KEY: " + value + "\n")}})
		if err == nil || !strings.Contains(err.Error(), "protocol.yaml:2: ") || strings.Contains(err.Error(), secret) || hint.Of(err) == "" {
			t.Errorf("%.2s: got %v", value, err)
		}
	}
}

func TestAMistakeDoesNotQuoteTheWorkflowsSecret(t *testing.T) {
	secret := fmt.Sprintf("%.16x", sha256.Sum256(nil))
	_, err := experiment.Load(fstest.MapFS{
		"protocol.yaml": {Data: []byte(secret + ": 1\n")},
		"workflow.json": {Data: []byte(`{"apiKey": "` + secret + `"}`)},
	})
	if err == nil || !strings.Contains(err.Error(), "[redacted]: unknown field") {
		t.Errorf("got %v", err)
	}
}

func TestOnlyAFolderIsLoaded(t *testing.T) {
	for _, path := range []string{"experiment.go", "missing"} {
		if _, err := experiment.Load(os.DirFS(path)); err == nil || !strings.Contains(err.Error(), "not a folder") {
			t.Errorf("%s: got %v", path, err)
		}
	}
}

func TestTheOtherExtensionIsNamed(t *testing.T) {
	if _, err := experiment.Load(fstest.MapFS{"protocol.yml": {}}); hint.Of(err) != "rename protocol.yml" {
		t.Errorf("got %v with the hint %q", err, hint.Of(err))
	}
}
