package instance

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"evidence/internal/n8n/install"
)

func TestCheckEnv(t *testing.T) {
	for _, name := range []string{"SHOP_URL", "DB_HOST", "api_key", "_x1", "HOMEPAGE", "PATH_PREFIX", "TEMPLATE"} {
		if err := CheckEnv(map[string]string{name: "x"}); err != nil {
			t.Error(err)
		}
	}
	refused := []string{
		"", "1X", "A=B", "A B", "Ä", "NODE_OPTIONS", "node_options", "NODES_EXCLUDE", "DB_TYPE", "DB_POSTGRESDB_HOST",
		"EXTERNAL_HOOK_FILES", "https_proxy", "LD_PRELOAD", "Path", "__proto__",
	}
	in := &Instance{install: &install.Install{}, options: Options{CACert: []byte("x")}}
	ours, err := in.environment(in.site(), mainHome, ports{})
	if err != nil {
		t.Fatal(err)
	}
	for _, variable := range ours {
		name, _, _ := strings.Cut(variable, "=")
		refused = append(refused, name)
	}
	for _, name := range refused {
		if CheckEnv(map[string]string{name: "x"}) == nil {
			t.Errorf("%q is allowed", name)
		}
	}
	if CheckEnv(map[string]string{"A": "\x00"}) == nil {
		t.Error("a NUL is allowed")
	}
}

func TestInterceptMustBeLoopback(t *testing.T) {
	for _, address := range []string{"fixture.invalid:80", "0.0.0.0:80", "127.0.0.1"} {
		if in, err := empty(t.Context(), &install.Install{}, Options{Intercept: address}, startup{}); err == nil {
			in.Close()
			t.Errorf("%s is allowed", address)
		}
	}
}

func TestSweepTakesOnlyTheDead(t *testing.T) {
	temp := t.TempDir()
	t.Setenv("TMPDIR", temp)
	t.Setenv("TMP", temp)
	var dirs []string
	for _, dead := range []bool{false, true} {
		in, err := empty(t.Context(), &install.Install{}, Options{}, startup{})
		if err != nil {
			t.Fatal(err)
		}
		defer in.Close()
		if dead {
			in.lock.Close() // as the system does for a process that was killed
		}
		dirs = append(dirs, in.dir)
	}
	stranger := filepath.Join(temp, folderPrefix+"notes")
	if err := os.Mkdir(stranger, 0o700); err != nil {
		t.Fatal(err)
	}

	sweep()
	for dir, want := range map[string]bool{dirs[0]: true, dirs[1]: false, stranger: true} {
		if _, err := os.Stat(dir); (err == nil) != want {
			t.Errorf("%s: %v; want it to exist: %v", dir, err, want)
		}
	}
}

func TestDesktopContainersReachTheHostByName(t *testing.T) {
	desktop := &install.Install{Engine: "docker", ImageID: "sha256:abc", Node: "/bin/node", Package: "/n8n", Desktop: true}
	in, err := empty(t.Context(), desktop, Options{Allow: []int{7}, Intercept: "localhost:8"}, startup{})
	if err != nil {
		t.Fatal(err)
	}
	defer in.Close()
	cmd, _, err := in.command(mainHome, ports{1, 2}, []string{"start"})
	if err != nil {
		t.Fatal(err)
	}
	got := strings.Join(cmd.Args, " ")
	for _, want := range []string{
		"--publish 127.0.0.1:1:1 ", "N8N_LISTEN_ADDRESS=0.0.0.0 ",
		`"allow":[7],"host":"host.docker.internal","intercept":{"host":"host.docker.internal","port":8}`,
		"--entrypoint /bin/node sha256:abc --heap-growing-percent=900 --max-old-space-size=2048 --no-memory-reducer /evidence/instance/launch.js /n8n start",
	} {
		if !strings.Contains(got, want) {
			t.Errorf("%s\nlacks %s", got, want)
		}
	}
}
