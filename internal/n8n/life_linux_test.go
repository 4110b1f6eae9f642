package n8n_test

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"syscall"
	"testing"
	"time"

	"evidence/internal/n8n"
	"evidence/internal/n8n/n8ntest"
)

// ownTemp gives the test's instances a temporary folder to themselves.
func ownTemp(t *testing.T) string {
	t.Helper()
	temp := t.TempDir()
	t.Setenv("TMPDIR", temp)
	return temp
}

// processesIn returns the processes that work in a folder under dir.
func processesIn(dir string) (pids []int) {
	links, _ := filepath.Glob("/proc/[0-9]*/cwd")
	for _, link := range links {
		if cwd, _ := os.Readlink(link); strings.HasPrefix(cwd, dir+"/") {
			pid, _ := strconv.Atoi(filepath.Base(filepath.Dir(link)))
			pids = append(pids, pid)
		}
	}
	return pids
}

func eventually(t *testing.T, what string, holds func() bool) {
	t.Helper()
	for begun := time.Now(); !holds(); time.Sleep(10 * time.Millisecond) {
		if time.Since(begun) > time.Minute {
			t.Fatalf("gave up waiting until %s", what)
		}
	}
}

func wantNothingLeft(t *testing.T, temp string) {
	t.Helper()
	eventually(t, "no process is left", func() bool { return len(processesIn(temp)) == 0 })
	if files, err := os.ReadDir(temp); err != nil || len(files) > 0 {
		t.Errorf("left behind: %v, %v", files, err)
	}
}

// midRun starts a long execution, and returns once n8n is in the middle of it.
func midRun(ctx context.Context, t *testing.T, start starter) (n8n.Driver, <-chan error) {
	t.Helper()
	fixture := listen(t)
	d, err := start(ctx, n8ntest.Install(t), n8n.Options{Allow: []int{portOf(fixture)}})
	started(t, d, err)
	loaded := load(t, d, only(chain(manual, code("Code", "return [{}]"), get("Get", "http://"+fixture.Addr().String()))))[0]
	ended := make(chan error, 1)
	go func() {
		_, err := d.Execute(t.Context(), loaded, n8n.Input{})
		ended <- err
		fixture.Close()
	}()
	conn, err := fixture.Accept()
	if err != nil {
		t.Fatal(<-ended)
	}
	t.Cleanup(func() { conn.Close() })
	return d, ended
}

func TestCancellingLeavesNothing(t *testing.T) {
	for name, start := range starters {
		t.Run(name, func(t *testing.T) {
			temp := ownTemp(t)
			ctx, cancel := context.WithCancel(t.Context())
			d, ended := midRun(ctx, t, start)
			if n := len(processesIn(temp)); n != 2 {
				t.Errorf("found %d processes, not n8n and its task runner", n)
			}
			cancel()
			if err := <-ended; !errors.Is(err, context.Canceled) {
				t.Errorf("Execute returned %v", err)
			}
			if err := d.Close(); err != nil {
				t.Error(err)
			}
			wantNothingLeft(t, temp)
		})
	}
}

func TestDeathOfN8NIsExplained(t *testing.T) {
	for name, start := range starters {
		t.Run(name, func(t *testing.T) {
			temp := ownTemp(t)
			d, ended := midRun(t.Context(), t, start)
			for _, pid := range processesIn(temp) {
				if group, _ := syscall.Getpgid(pid); group == pid {
					_ = syscall.Kill(pid, syscall.SIGKILL)
				}
			}
			err := <-ended
			wantError(t, err, "signal: killed")
			wantError(t, err, "Task Broker ready") // from its log
			if err := d.Close(); err != nil {
				t.Error(err)
			}
			wantNothingLeft(t, temp)
		})
	}
}

func TestOurDeathEndsN8N(t *testing.T) {
	const role = "TEST_AS_VICTIM"
	install := n8ntest.Install(t)
	if os.Getenv(role) != "" {
		midRun(t.Context(), t, n8n.StartServer)
		fmt.Println("ready")
		time.Sleep(time.Minute)
		return
	}

	temp := ownTemp(t)
	victim := exec.Command(os.Args[0], "-test.run=^"+t.Name()+"$")
	victim.Env = append(os.Environ(), role+"=1")
	stdout, err := victim.StdoutPipe()
	if err == nil {
		err = victim.Start()
	}
	if err != nil {
		t.Fatal(err)
	}
	line, _ := bufio.NewReader(stdout).ReadString('\n')
	_, _ = victim.Process.Kill(), victim.Wait()
	if line != "ready\n" {
		t.Fatalf("the victim said %q", line)
	}
	eventually(t, "no process is left", func() bool { return len(processesIn(temp)) == 0 })

	next, err := n8n.StartCLI(t.Context(), install, n8n.Options{}) // sweeps the folder
	if err := started(t, next, err).Close(); err != nil {
		t.Error(err)
	}
	wantNothingLeft(t, temp)
}
