package n8ntest

import (
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"testing"

	"evidence/internal/n8n/cache"
)

// The one image that [StandInDocker] can pull.
const (
	Image  = "registry.invalid/n8n:test"
	Digest = "sha256:2222222222222222222222222222222222222222222222222222222222222222"
)

// StandInDocker makes a stand-in for Docker the only program on the test's PATH,
// and gives the test a cache of its own. Running [Image] starts the real n8n.
func StandInDocker(tb testing.TB) {
	tb.Helper()
	if runtime.GOOS != "linux" {
		tb.Skip("the stand-in has only host networking")
	}
	n8n, dir := Install(tb), tb.TempDir()
	if out, err := exec.Command("go", "build", "-o", dir, "evidence/internal/n8n/n8ntest/docker").CombinedOutput(); err != nil {
		tb.Fatalf("%v: %s", err, out)
	}
	tb.Setenv("PATH", dir)
	tb.Setenv(cache.Variable, tb.TempDir())
	tb.Setenv("STANDIN_IMAGE", Image)
	tb.Setenv("STANDIN_DIGEST", Digest)
	tb.Setenv("STANDIN_PATH", filepath.Dir(n8n.Node)+string(os.PathListSeparator)+filepath.Join(n8n.Package, "bin"))
	tb.Setenv("STANDIN_PULLED", filepath.Join(dir, "pulled"))
}
