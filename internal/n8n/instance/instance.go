// Package instance runs a private n8n.
//
// An instance is a fresh folder with a database of its own. The processes that
// run in it get an environment built from nothing and a socket guard, and end
// with it.
package instance

import (
	"context"
	_ "embed"
	"errors"
	"fmt"
	"io/fs"
	"net/netip"
	"os"
	"path/filepath"
	"strings"
	"sync"

	"github.com/gofrs/flock"

	"evidence/internal/n8n/install"
)

var (
	//go:embed guard.js
	guardScript []byte
	//go:embed launch.js
	launchScript []byte
)

// The files of an instance's folder.
const (
	folderPrefix = "evidence-n8n-"
	lockFile     = "lock"
	guardFile    = "guard.js"
	launchFile   = "launch.js"
	trustFile    = "trust.pem"
	mainHome     = "home"
)

// Options say what a private n8n may reach, and what its workflows may read.
type Options struct {
	// Allow lists the loopback ports that a workflow reaches directly.
	Allow []int

	// Intercept is the loopback "host:port" that receives every other TCP
	// connection, those to localhost included. Each begins with one line,
	// "HOST PORT tls\n" or "HOST PORT tcp\n", before any TLS handshake, that
	// says where it was meant to go. HOST is a name or a bare IP address.
	// If Intercept is empty, such connections fail.
	Intercept string

	// CACert holds the PEM certificates to trust beside Node's own.
	CACert []byte

	// Env holds values for $env. [CheckEnv] says which names are refused.
	Env map[string]string
}

// Instance is a private n8n's folder, and the processes that run in it.
type Instance struct {
	install   *install.Install
	options   Options
	intercept netip.AddrPort
	startup   startup

	dir  string
	lock *flock.Flock // held while we live, so that no other run sweeps dir

	life    context.Context // ends the processes
	end     context.CancelCauseFunc
	mu      sync.Mutex // orders running.Add before running.Wait
	running sync.WaitGroup
}

var errClosed = errors.New("n8n has been shut down")

// New makes an instance whose database has an owner and an API key, and
// nothing else. Its processes end with ctx; its folder goes on Close.
func New(ctx context.Context, n8n *install.Install, options Options) (*Instance, error) {
	if err := CheckEnv(options.Env); err != nil {
		return nil, err
	}
	sweep()
	startup, err := prepareStartup(ctx, n8n)
	if err != nil {
		return nil, err
	}
	in, err := empty(ctx, n8n, options, startup)
	if err != nil {
		return nil, err
	}
	if err := copyDatabase(in.path(mainHome), startup.dir); err != nil {
		return nil, errors.Join(err, in.Close())
	}
	return in, nil
}

// empty makes an instance that has no database yet.
func empty(ctx context.Context, n8n *install.Install, options Options, startup startup) (*Instance, error) {
	in := &Instance{install: n8n, options: options, startup: startup}
	var err error
	if options.Intercept != "" {
		in.intercept, err = netip.ParseAddrPort(strings.Replace(options.Intercept, "localhost:", "127.0.0.1:", 1))
		if err != nil || !in.intercept.Addr().IsLoopback() {
			return nil, fmt.Errorf("cannot send n8n's connections to %q, which is not a loopback address and port", options.Intercept)
		}
	}
	temp, err := filepath.Abs(os.TempDir())
	if err != nil {
		return nil, err
	}
	if in.dir, err = os.MkdirTemp(temp, folderPrefix); err != nil {
		return nil, err
	}
	in.life, in.end = context.WithCancelCause(ctx)
	in.lock = flock.New(in.path(lockFile))
	err = errors.Join(
		in.lock.Lock(), // before the guard is written: see sweep
		os.WriteFile(in.path(guardFile), guardScript, 0o600),
		os.WriteFile(in.path(launchFile), launchScript, 0o600),
		os.WriteFile(in.path(trustFile), options.CACert, 0o600),
		os.Mkdir(in.path(mainHome), 0o700),
	)
	if err != nil {
		return nil, errors.Join(err, in.Close())
	}
	return in, nil
}

// APIKey returns the owner's key to the public API.
func (in *Instance) APIKey() string { return in.startup.APIKey }

// Close ends the instance's processes and removes its folder.
func (in *Instance) Close() error {
	in.mu.Lock()
	in.end(errClosed)
	in.mu.Unlock()
	in.running.Wait()
	return errors.Join(in.lock.Close(), os.RemoveAll(in.dir))
}

// enter keeps the folder in place until leave is called.
func (in *Instance) enter() (leave func(), err error) {
	in.mu.Lock()
	defer in.mu.Unlock()
	if in.life.Err() != nil {
		return nil, context.Cause(in.life)
	}
	in.running.Add(1)
	return in.running.Done, nil
}

func (in *Instance) path(name string) string { return filepath.Join(in.dir, name) }

// sweep removes the folders of runs that were killed: those that got as far as
// holding a guard, and whose lock is free.
func sweep() {
	files, _ := os.ReadDir(os.TempDir()) // what cannot be swept is only litter
	for _, file := range files {
		if !file.IsDir() || !strings.HasPrefix(file.Name(), folderPrefix) {
			continue
		}
		dir := filepath.Join(os.TempDir(), file.Name())
		if _, err := os.Stat(filepath.Join(dir, guardFile)); err != nil {
			continue
		}
		lock := flock.New(filepath.Join(dir, lockFile), flock.SetFlag(os.O_RDWR))
		free, _ := lock.TryLock()
		_ = lock.Close()
		if free {
			_ = os.RemoveAll(dir)
		}
	}
}

// copyDatabase copies the database of one n8n home, which no process is using,
// to another.
func copyDatabase(to, from string) error {
	from, to = filepath.Join(from, ".n8n"), filepath.Join(to, ".n8n")
	if err := os.MkdirAll(to, 0o700); err != nil {
		return err
	}

	for i, name := range []string{"database.sqlite", "database.sqlite-wal"} {
		content, err := os.ReadFile(filepath.Join(from, name))
		if i > 0 && errors.Is(err, fs.ErrNotExist) {
			continue // a clean exit leaves no write-ahead log
		}
		if err == nil {
			err = os.WriteFile(filepath.Join(to, name), content, 0o600)
		}
		if err != nil {
			return err
		}
	}
	return nil
}
