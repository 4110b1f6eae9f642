// Package n8ntest gives tests a real n8n.
package n8ntest

import (
	"os"
	"testing"

	"evidence/internal/n8n/install"
	"evidence/internal/testenv"
)

// Variable names the environment variable that holds another n8n to test on,
// in any form that [install.Locate] takes.
const Variable = "EVIDENCE_TEST_N8N"

// Install returns the pinned n8n, and installs it on first use. Under -short
// the test is skipped.
func Install(tb testing.TB) *install.Install {
	tb.Helper()
	testenv.Slow(tb)
	n8n, err := install.Locate(tb.Context(), os.Getenv(Variable), os.Stderr)
	if err != nil {
		tb.Fatal(err)
	}
	return n8n
}
