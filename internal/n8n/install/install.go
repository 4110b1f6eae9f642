// Package install finds an n8n to run, and installs one if need be.
package install

import (
	"cmp"
	"context"
	"encoding/json/v2"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"strings"

	"github.com/Masterminds/semver/v3"

	"evidence/internal/hint"
	"evidence/internal/n8n/cache"
)

// Pinned is the version of n8n that this release is tested on.
const Pinned = "2.41.1"

// Install is an n8n that can be started, on this machine or in a container.
type Install struct {
	Version     string // of n8n
	NodeVersion string // without the "v"

	Node    string // the path of the node program
	Package string // the folder of the n8n package

	// These are set for a container, and the paths above are then inside it.
	Image    string // as it was named
	Digest   string // the registry's digest of the image, or the ID of one built here
	ImageID  string // what is run, so that a tag that moves changes nothing
	Engine   string // the path of docker or podman
	Rootless bool   // the container's root is this user
	Desktop  bool   // the engine runs in a virtual machine, with a loopback of its own
}

// Locate returns the n8n that spec names: "" for [Pinned], a version, the path
// of an existing install, or "docker:IMAGE". It installs a version that is not
// in the cache yet, and reports on that to progress, which may be nil.
func Locate(ctx context.Context, spec string, progress io.Writer) (*Install, error) {
	spec, progress = cmp.Or(spec, Pinned), cmp.Or(progress, io.Discard)
	if version := strings.TrimPrefix(spec, "v"); IsVersion(version) {
		return cached(ctx, version, progress)
	}
	if image, ok := strings.CutPrefix(spec, imagePrefix); ok {
		return container(ctx, image, progress)
	}
	return existing(ctx, spec, progress)
}

// IsVersion reports whether spec is an exact version number, and so names no
// path, package or image.
func IsVersion(spec string) bool {
	// npm would take a suffix such as "-x.tgz" for a file name.
	v, err := semver.StrictNewVersion(spec)
	return err == nil && v.Prerelease() == "" && v.Metadata() == ""
}

// Host is the host name under which this n8n reaches the caller's loopback.
func (in *Install) Host() string {
	if in.SharesLoopback() {
		return "127.0.0.1"
	}
	return "host.docker.internal"
}

// SharesLoopback reports whether this n8n's loopback is the caller's.
func (in *Install) SharesLoopback() bool { return !in.Desktop }

// ReadFile reads a file of a package that n8n depends on, such as
// "n8n-nodes-base/package.json". Node knows best where that is.
func (in *Install) ReadFile(ctx context.Context, name string) ([]byte, error) {
	const script = `
const fs = require('fs'), path = require('path'), [, n8n, name] = process.argv;
const file = require('module').createRequire(path.join(n8n, 'package.json')).resolve.paths(name)
  .map(dir => path.join(dir, name)).find(fs.existsSync);
if (!file) throw 'there is no ' + name;
process.stdout.write(fs.readFileSync(file))`
	if in.Engine != "" {
		return in.inImage(ctx, in.Node, "-e", script, in.Package, name)
	}
	return output(ctx, "node", exec.Command(in.Node, "-e", script, in.Package, name))
}

func cached(ctx context.Context, version string, progress io.Writer) (*Install, error) {
	entry, err := cache.At(cache.N8N, version)
	if err != nil {
		return nil, err
	}
	major := nodeMajor(version)
	node, err := findNode(ctx, major+".x", major, nil, progress)
	if err != nil {
		return nil, err
	}
	err = entry.Ensure(ctx, progress, func() error { return fromNPM(ctx, version, entry.Dir, node, progress) })
	if err != nil {
		return nil, err
	}
	return &Install{
		Version: version, Package: filepath.Join(entry.Dir, "node_modules", "n8n"),
		NodeVersion: node.version, Node: node.path,
	}, nil
}

// manifest is the part of a package.json that matters here.
type manifest struct {
	Name    string            `json:"name"`
	Version string            `json:"version"`
	Engines map[string]string `json:"engines"`
}

func existing(ctx context.Context, path string, progress io.Writer) (*Install, error) {
	dir, pkg, found := findPackage(path)
	if !found {
		return nil, hint.With(fmt.Errorf("%q is neither a version of n8n nor the path of an install", path),
			"give an exact version such as "+Pinned+", the n8n program or its folder, or docker:IMAGE")
	}
	// A global install in PREFIX/lib/node_modules was built for the Node in PREFIX/bin.
	own := filepath.Join(dir, "..", "..", "..", "bin", "node")
	node, err := findNode(ctx, cmp.Or(pkg.Engines["node"], "*"), nodeMajor(pkg.Version), []string{own}, progress)
	if err != nil {
		return nil, err
	}
	return &Install{Version: pkg.Version, Package: dir, NodeVersion: node.version, Node: node.path}, nil
}

// findPackage finds the n8n package from its own folder, the prefix that it
// was installed under, or its program, which may be a link or a script.
func findPackage(path string) (dir string, pkg manifest, found bool) {
	path, err := filepath.Abs(path)
	if err == nil {
		path, err = filepath.EvalSymlinks(path)
	}
	if err != nil {
		return "", pkg, false
	}
	places := []string{".", "n8n", "node_modules/n8n", "lib/node_modules/n8n"}
	if info, err := os.Stat(path); err == nil && !info.IsDir() {
		places = []string{"../..", "../../n8n", "../node_modules/n8n"}
	}
	for _, place := range places {
		dir, err := filepath.EvalSymlinks(filepath.Join(path, place))
		if err != nil {
			continue
		}
		var pkg manifest
		content, err := os.ReadFile(filepath.Join(dir, "package.json"))
		if err != nil || json.Unmarshal(content, &pkg) != nil || pkg.Name != "n8n" {
			continue
		}
		// A project that merely depends on n8n may be called "n8n" too.
		if _, err := os.Stat(filepath.Join(dir, "bin", "n8n")); err == nil {
			return dir, pkg, true
		}
	}
	return "", pkg, false
}
