// Package install finds an n8n to run, and installs one if need be.
package install

import (
	"context"
	"errors"
	"io"
)

// Pinned is the version of n8n that this release is tested on.
const Pinned = "2.41.1"

// Install is an n8n that can be started.
type Install struct {
	Version     string // of n8n
	NodeVersion string // without the "v"

	Image  string // the container image as it was named, or ""
	Digest string // the image's digest
}

// Locate returns the n8n that spec names: "" for [Pinned], a version, the path
// of an existing install, or "docker:IMAGE". It installs a version that is not
// in the cache yet, and reports on that to progress.
func Locate(_ context.Context, spec string, progress io.Writer) (*Install, error) {
	return nil, errors.ErrUnsupported
}

// IsVersion reports whether spec is an exact version number, and so names no
// path, package or image.
func IsVersion(spec string) bool { return false }

// Host is the host name under which this n8n reaches the caller's loopback.
func (in *Install) Host() string { return "127.0.0.1" }
