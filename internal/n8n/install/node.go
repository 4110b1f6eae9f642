package install

import (
	"context"
	"fmt"
	"io"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"

	"github.com/Masterminds/semver/v3"

	"evidence/internal/hint"
	"evidence/internal/n8n/cache"
)

// nodeMajor returns the Node.js that a version of n8n in the cache runs on. It is
// one major version and no range, because n8n's native modules are built for one.
// Whatever its package.json says, 2.35.7 has no isolated-vm for Node.js 26, and
// 2.41.1 is the first that is known to.
func nodeMajor(n8n string) string {
	if v, err := semver.NewVersion(n8n); err == nil && v.LessThan(semver.MustParse("2.41.1")) {
		return "24"
	}
	return "26"
}

type node struct {
	path    string
	version string
}

// findNode returns a Node.js within the range wanted: one of the preferred,
// the one on PATH, or that major version from conda-forge.
func findNode(ctx context.Context, wanted, major string, preferred []string, progress io.Writer) (node, error) {
	suitable, err := semver.NewConstraint(wanted)
	if err != nil {
		return node{}, fmt.Errorf("n8n asks for Node.js %q: %w", wanted, err)
	}
	for _, program := range append(preferred, "node") {
		if found, ok := probeNode(ctx, program, suitable); ok {
			return found, nil
		}
	}
	missing := hint.With(fmt.Errorf("this n8n needs Node.js %s, and there is none on PATH", wanted),
		fmt.Sprintf("install Node.js %s with npm, from nodejs.org for example, and put it first on PATH", wanted))
	if !suitable.Check(semver.MustParse(major + ".99")) {
		return node{}, missing
	}

	entry, err := cache.At(cache.Node, major)
	if err != nil {
		return node{}, err
	}
	err = entry.Ensure(ctx, progress, func() error {
		conda, ok := firstOnPath("micromamba", "mamba", "conda")
		if !ok {
			return hint.With(missing, hint.Of(missing)+"; or install micromamba, and Node.js is fetched for you")
		}
		fmt.Fprintf(progress, "Installing Node.js %s from conda-forge into %s (about 0.3 GB).\n", major, entry.Dir)
		return step(ctx, progress, "installing Node.js", exec.Command(conda, "create", "--yes", "--quiet",
			"--prefix", entry.Dir, "--override-channels", "--channel", "conda-forge", "nodejs="+major))
	})
	if err != nil {
		return node{}, err
	}
	program := filepath.Join(entry.Dir, "bin", "node")
	if runtime.GOOS == "windows" {
		program = filepath.Join(entry.Dir, "node.exe")
	}
	if found, ok := probeNode(ctx, program, suitable); ok {
		return found, nil
	}
	if ctx.Err() != nil {
		return node{}, context.Cause(ctx)
	}
	return node{}, hint.With(fmt.Errorf("%s does not run, or is not Node.js %s", program, wanted),
		`"evidence cache remove node" makes the next run fetch it again`)
}

// probeNode asks program for its real path too: a version manager's stand-in
// would not work in the environment that n8n gets.
func probeNode(ctx context.Context, program string, suitable *semver.Constraints) (node, bool) {
	out, err := exec.CommandContext(ctx, program, "-p", "process.versions.node + ' ' + process.execPath").Output()
	if err != nil {
		return node{}, false
	}
	number, path, _ := strings.Cut(strings.TrimSpace(string(out)), " ")
	version, err := semver.NewVersion(number)
	return node{path, number}, err == nil && suitable.Check(version)
}

func firstOnPath(names ...string) (string, bool) {
	for _, name := range names {
		if path, err := exec.LookPath(name); err == nil {
			return path, true
		}
	}
	return "", false
}
