// Package cache keeps folders that are slow to make in the user's cache.
//
// An entry is built under a lock and counts only once it holds a marker, so an
// interrupted or concurrent build does no harm.
package cache

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/gofrs/flock"

	"evidence/internal/hint"
)

// Variable names the environment variable that moves the cache.
const Variable = "EVIDENCE_CACHE"

const marker = ".complete"

// Kind is what an entry holds.
type Kind string

// The kinds of entry.
const (
	N8N     Kind = "n8n"     // an install, named by its version
	Node    Kind = "node"    // Node.js, named by its major version
	Startup Kind = "startup" // what makes one n8n start faster, named by its version and a digest
)

// Entry is one folder of the cache.
type Entry struct {
	Kind Kind
	Name string
	Dir  string
}

// Dir returns the cache's folder, which may not exist yet.
func Dir() (string, error) {
	if dir := os.Getenv(Variable); dir != "" {
		return filepath.Abs(dir)
	}
	dir, err := os.UserCacheDir()
	if err != nil {
		return "", hint.With(err, "set "+Variable+" to a folder for n8n")
	}
	return filepath.Join(dir, "evidence"), nil
}

// At returns the entry of that kind and name, which may not exist yet.
func At(kind Kind, name string) (Entry, error) {
	dir, err := Dir()
	return Entry{kind, name, filepath.Join(dir, string(kind), name)}, err
}

// List returns the entries that exist, complete or not. Each has a lock beside
// it, which tells it from a folder that someone else put there.
func List() ([]Entry, error) {
	dir, err := Dir()
	if err != nil {
		return nil, err
	}
	var entries []Entry
	for _, kind := range []Kind{N8N, Node, Startup} {
		files, err := os.ReadDir(filepath.Join(dir, string(kind)))
		if err != nil && !errors.Is(err, fs.ErrNotExist) {
			return nil, err
		}
		for _, file := range files {
			entries = append(entries, Entry{kind, file.Name(), filepath.Join(dir, string(kind), file.Name())})
		}
	}
	return slices.DeleteFunc(entries, func(e Entry) bool { return !exists(e.lockFile()) }), nil
}

// Matches reports whether a user means this entry by name: "all", its kind, its
// own name, or the version of n8n that it belongs to.
func (e Entry) Matches(name string) bool {
	return name == "all" || name == string(e.Kind) || name == e.Name || strings.HasPrefix(e.Name, name+"-")
}

// Complete reports whether the entry was built to its end.
func (e Entry) Complete() bool { return exists(filepath.Join(e.Dir, marker)) }

// Ensure calls build, which must create e.Dir, unless the entry is complete.
func (e Entry) Ensure(ctx context.Context, progress io.Writer, build func() error) error {
	if e.Complete() {
		return nil
	}
	return e.locked(ctx, progress, func() error {
		if e.Complete() {
			return nil
		}
		if err := os.RemoveAll(e.Dir); err != nil {
			return err
		}
		if err := build(); err != nil {
			return errors.Join(err, os.RemoveAll(e.Dir))
		}
		return os.WriteFile(filepath.Join(e.Dir, marker), nil, 0o666)
	})
}

// Remove deletes the entry, once no one is building it.
func (e Entry) Remove(ctx context.Context, progress io.Writer) error {
	return e.locked(ctx, progress, func() error {
		// The marker goes first, in case we are interrupted.
		if err := os.RemoveAll(filepath.Join(e.Dir, marker)); err != nil {
			return err
		}
		return os.RemoveAll(e.Dir)
	})
}

// Size returns the bytes in those of the entry's files that can be read.
func (e Entry) Size() int64 {
	var size int64
	_ = filepath.WalkDir(e.Dir, func(_ string, file fs.DirEntry, err error) error {
		if err == nil && file.Type().IsRegular() {
			if info, err := file.Info(); err == nil {
				size += info.Size()
			}
		}
		return nil
	})
	return size
}

func (e Entry) lockFile() string { return e.Dir + ".lock" }

func (e Entry) locked(ctx context.Context, progress io.Writer, do func() error) error {
	if err := os.MkdirAll(filepath.Dir(e.Dir), 0o700); err != nil {
		return hint.With(err, "set "+Variable+" to a folder that you can write to")
	}
	lock := flock.New(e.lockFile())
	defer lock.Close()
	held, err := lock.TryLock()
	if err == nil && !held {
		fmt.Fprintf(progress, "Waiting for another run that is preparing %s %s\n", e.Kind, e.Name)
		_, err = lock.TryLockContext(ctx, 100*time.Millisecond)
	}
	if err != nil {
		return err
	}
	return do()
}

func exists(path string) bool {
	_, err := os.Stat(path)
	return err == nil
}
