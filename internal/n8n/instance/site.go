package instance

import (
	"context"
	"crypto/rand"
	"fmt"
	"os"
	"os/exec"
	"path"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"time"
)

// site is where a process runs: on this machine, or in a container.
type site struct {
	path         func(names ...string) string // of a file of the instance, as the process sees it
	compileCache string
}

// Where a container sees the instance's folder and the compile cache.
const (
	containerDir   = "/evidence/instance"
	containerCache = "/evidence/compiled"
)

// heapFlags make full garbage collections rare. On a busy machine one stalls n8n
// for up to half a second, and a request that was answered in time then times out.
// V8 collects halfway to the cap at the latest, which bounds n8n's memory. Its
// memory reducer would compact the heap every 100 seconds, the longest stall of all.
var heapFlags = []string{"--heap-growing-percent=900", "--max-old-space-size=2048", "--no-memory-reducer"}

func (in *Instance) site() site {
	if in.install.Engine != "" {
		return site{func(names ...string) string { return path.Join(containerDir, path.Join(names...)) }, containerCache}
	}
	return site{func(names ...string) string { return in.path(filepath.Join(names...)) }, in.startup.compileCache()}
}

// command returns the command that runs "n8n args..." in home, and what to call
// once that has ended.
func (in *Instance) command(home string, ports ports, args []string) (cmd *exec.Cmd, cleanup func(), err error) {
	at := in.site()
	env, err := in.environment(at, home, ports)
	if err != nil {
		return nil, nil, err
	}
	args = slices.Concat(heapFlags, []string{at.path(launchFile), in.install.Package}, args)
	if in.install.Engine != "" {
		cmd, cleanup = in.containerCommand(at.path(home), ports, env, args)
		return cmd, cleanup, nil
	}
	cmd = exec.Command(in.install.Node, args...)
	cmd.Dir = in.path(home) // n8n reads .env from here
	// n8n starts "node" by name for its Code nodes.
	cmd.Env = append([]string{"PATH=" + filepath.Dir(in.install.Node)}, env...)
	return cmd, func() {}, nil
}

// containerCommand leaves the engine's client the user's environment, which says
// where the engine is. The container gets only the image's and env.
func (in *Instance) containerCommand(workDir string, ports ports, env, args []string) (*exec.Cmd, func()) {
	name := folderPrefix + strings.ToLower(rand.Text())
	run := []string{
		"run", "--rm", "--interactive", "--name", name, "--workdir", workDir,
		"--volume", in.dir + ":" + containerDir + ":z",
		"--volume", in.startup.compileCache() + ":" + containerCache + ":z",
	}
	if in.install.SharesLoopback() {
		run = append(run, "--network", "host")
	} else {
		run = append(run, "--publish", fmt.Sprintf("127.0.0.1:%d:%[1]d", ports.main))
	}
	// n8n must write to our folders as us. Where the engine is rootless, we are its root.
	if in.install.Rootless {
		run = append(run, "--user", "0:0")
	} else if runtime.GOOS == "linux" {
		run = append(run, "--user", fmt.Sprintf("%d:%d", os.Getuid(), os.Getgid()))
	}
	for _, variable := range env {
		run = append(run, "--env", variable)
	}
	run = append(append(run, "--entrypoint", in.install.Node, in.install.ImageID), args...)

	cmd := exec.Command(in.install.Engine, run...)
	return cmd, func() {
		if cmd.ProcessState != nil && cmd.ProcessState.Success() {
			return
		}
		// A container outlives a client that was killed. If it is gone already, this fails.
		ctx, cancel := context.WithTimeout(context.Background(), 30*time.Second)
		defer cancel()
		_ = exec.CommandContext(ctx, in.install.Engine, "rm", "--force", name).Run()
	}
}
