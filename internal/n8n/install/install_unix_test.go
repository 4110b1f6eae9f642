//go:build unix

package install_test

import (
	"errors"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"evidence/internal/hint"
	"evidence/internal/n8n/cache"
	"evidence/internal/n8n/install"
)

// machine is a folder with an empty cache, whose bin is all of PATH.
type machine struct {
	*testing.T
	dir string
}

func newMachine(t *testing.T) machine {
	t.Helper()
	dir, err := filepath.EvalSymlinks(t.TempDir())
	if err != nil {
		t.Fatal(err)
	}
	t.Setenv("PATH", filepath.Join(dir, "bin"))
	t.Setenv(cache.Variable, filepath.Join(dir, "cache"))
	return machine{t, dir}
}

func (m machine) write(name, content string) {
	path := filepath.Join(m.dir, name)
	if err := errors.Join(os.MkdirAll(filepath.Dir(path), 0o700), os.WriteFile(path, []byte(content), 0o700)); err != nil {
		m.Fatal(err)
	}
}

// program writes a script that notes its arguments in the file "calls".
func (m machine) program(name, script string) {
	m.write(name, "#!/bin/sh\necho \"${0##*/} $*\" >> "+m.dir+"/calls\nPATH=/usr/bin:/bin\n"+script+"\n")
}

func (m machine) node(name, version string) { m.program(name, `echo "`+version+` $0"`) }

func (m machine) calls() string {
	calls, _ := os.ReadFile(filepath.Join(m.dir, "calls"))
	return string(calls)
}

func (m machine) wantError(spec, phrase string) {
	m.Helper()
	_, err := install.Locate(m.Context(), spec, nil)
	if err == nil || !strings.Contains(err.Error()+hint.Of(err), phrase) {
		m.Errorf("%q gave %v (%s), want %q", spec, err, hint.Of(err), phrase)
	}
}

func TestIsVersion(t *testing.T) {
	for spec, want := range map[string]bool{
		"2.41.1": true, "2.41": false, "latest": false, "^2.41.1": false, "2.41.1-x.tgz": false,
		"2.41.1+x": false, "./2.41.1": false, "2.41.1/..": false, "docker:n8n": false, "": false,
	} {
		if install.IsVersion(spec) != want {
			t.Errorf("IsVersion(%q) is not %v", spec, want)
		}
	}
}

func TestOlderN8NKeepsOlderNode(t *testing.T) {
	m := newMachine(t)
	m.node("bin/node", "26.1.0")
	m.wantError("2.35.7", "install Node.js 24.x with npm")
	m.node("bin/node", "24.1.0")
	m.wantError("2.41.1", "install Node.js 26.x with npm")
	m.wantError("2.100.0", "install Node.js 26.x with npm")
}

func TestInstallsOnceWithNodeFromConda(t *testing.T) {
	m := newMachine(t)
	m.node("bin/node", "20.1.0")
	m.wantError("", "install Node.js 26.x with npm")

	m.node("conda/bin/node", "26.1.0")
	m.program("conda/bin/npm", "test -e "+m.dir+"/online || { echo no route to the registry; exit 1; }; mkdir -p node_modules/n8n")
	m.program("bin/micromamba", "cp -R "+m.dir+"/conda "+m.dir+"/cache/node/26")
	m.wantError("", "no route to the registry")

	m.write("online", "")
	for _, announced := range []bool{true, false} {
		var progress strings.Builder
		in, err := install.Locate(t.Context(), "v"+install.Pinned, &progress)
		if err != nil {
			t.Fatal(err)
		}
		if in.Version != install.Pinned || in.NodeVersion != "26.1.0" || in.Package != m.dir+"/cache/n8n/"+install.Pinned+"/node_modules/n8n" {
			t.Errorf("located %+v", in)
		}
		if strings.Contains(progress.String(), "3 GB") != announced {
			t.Errorf("the progress was %q", &progress)
		}
	}
	for call, want := range map[string]int{"micromamba create": 1, "npm install --ignore-scripts": 2, "npm rebuild sqlite3": 1} {
		if n := strings.Count(m.calls(), call); n != want {
			t.Errorf("%q was called %d times, want %d", call, n, want)
		}
	}
}

func TestFindsAnExistingInstall(t *testing.T) {
	m := newMachine(t)
	const pkg = "prefix/lib/node_modules/n8n"
	m.write(pkg+"/package.json", `{"name": "n8n", "version": "1.99.0", "engines": {"node": ">=20.19 <= 22.x"}}`)
	m.write(pkg+"/bin/n8n", "")
	m.write("prefix/lib/package.json", `{"name": "n8n"}`) // of a project by the same name
	m.write("prefix/lib/n8n.cmd", "")
	m.write("prefix/lib/node_modules/.bin/n8n", "a script")
	m.node("prefix/bin/node", "22.5.0")
	m.node("bin/node", "22.9.0")
	if err := os.Symlink("../lib/node_modules/n8n/bin/n8n", m.dir+"/prefix/bin/n8n"); err != nil {
		t.Fatal(err)
	}
	t.Chdir(m.dir)

	for _, path := range []string{
		"prefix", "prefix/lib/", "prefix/lib/node_modules", pkg, pkg + "/bin/n8n",
		"prefix/bin/n8n", "prefix/lib/n8n.cmd", "prefix/lib/node_modules/.bin/n8n",
	} {
		in, err := install.Locate(t.Context(), path, nil)
		if err != nil || in.Package != filepath.Join(m.dir, pkg) || in.Version != "1.99.0" || in.NodeVersion != "22.5.0" {
			t.Errorf("%s: %+v, %v", path, in, err)
		}
	}

	m.node("prefix/bin/node", "24.0.0")
	m.node("bin/node", "18.0.0")
	m.wantError("prefix", "needs Node.js >=20.19 <= 22.x")
	m.wantError("bin", "neither a version of n8n nor the path")
	m.wantError("latest", "an exact version")
}

func TestFindsAContainerEngine(t *testing.T) {
	m := newMachine(t)
	m.wantError("docker:n8n", "neither is on PATH")
	m.wantError("docker:--privileged", "not the name of an image")
	m.program("bin/docker", `echo '{"ServerErrors": ["the daemon is down"]}'`)
	m.wantError("docker:n8n", "the daemon is down")

	m.program("bin/podman", `case $1 in
		info) echo '{"host": {"security": {"rootless": true}}}';;
		image) echo '[{"Id": "abc", "RepoDigests": []}]';;
		run) echo '{"Version": "2.30.5"}';;
	esac`)
	in, err := install.Locate(t.Context(), "docker:n8n", nil)
	if err != nil || in.Engine != m.dir+"/bin/podman" || !in.Rootless || in.Digest != "sha256:abc" || in.Version != "2.30.5" {
		t.Errorf("%+v, %v", in, err)
	}

	m.program("bin/docker", `test $1 = info && echo '{"OperatingSystem": "Docker Desktop"}' || exec `+m.dir+`/bin/podman "$@"`)
	in, err = install.Locate(t.Context(), "docker:n8n@sha256:def", nil)
	if err != nil || in.Rootless || in.Digest != "sha256:def" || in.Host() != "host.docker.internal" {
		t.Errorf("%+v, %v", in, err)
	}
}
