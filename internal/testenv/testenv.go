// Package testenv decides which tests can run on this machine.
package testenv

import (
	"os"
	"os/exec"
	"testing"
)

// Slow skips a test that starts n8n or another large program under -short.
func Slow(tb testing.TB) {
	tb.Helper()
	if testing.Short() {
		tb.Skip("slow; run without -short")
	}
}

// Tool returns the path of an outside program. Without it the test is skipped,
// except in CI, where it fails.
func Tool(tb testing.TB, name string) string {
	tb.Helper()
	Slow(tb)
	path, err := exec.LookPath(name)
	if err != nil {
		if os.Getenv("CI") != "" {
			tb.Fatalf("CI must install %s: %v", name, err)
		}
		tb.Skipf("%s is not installed", name)
	}
	return path
}
