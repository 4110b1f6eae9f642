package cache_test

import (
	"context"
	"errors"
	"io"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"evidence/internal/n8n/cache"
)

func newEntry(t *testing.T) cache.Entry {
	t.Helper()
	t.Setenv(cache.Variable, t.TempDir())
	entry, err := cache.At(cache.N8N, "1.2.3")
	if err != nil {
		t.Fatal(err)
	}
	return entry
}

func write(entry cache.Entry, name string) error {
	return errors.Join(os.MkdirAll(entry.Dir, 0o700), os.WriteFile(filepath.Join(entry.Dir, name), []byte("four"), 0o600))
}

func TestConcurrentRunsBuildOnce(t *testing.T) {
	entry := newEntry(t)
	var builds atomic.Int32
	var wg sync.WaitGroup
	for range 5 {
		wg.Go(func() {
			err := entry.Ensure(t.Context(), io.Discard, func() error {
				builds.Add(1)
				time.Sleep(20 * time.Millisecond)
				return write(entry, "file")
			})
			if err != nil || entry.Size() != 4 {
				t.Errorf("%v, with %d bytes", err, entry.Size())
			}
		})
	}
	wg.Wait()
	if builds.Load() != 1 {
		t.Errorf("built %d times", builds.Load())
	}
}

func TestBrokenBuildsLeaveNoTrace(t *testing.T) {
	entry, failure := newEntry(t), errors.New("disk full")
	err := entry.Ensure(t.Context(), io.Discard, func() error { return errors.Join(write(entry, "failed"), failure) })
	if !errors.Is(err, failure) || entry.Complete() || entry.Size() != 0 {
		t.Errorf("%v, with %d bytes left", err, entry.Size())
	}

	if err := write(entry, "left by a run that was killed"); err != nil {
		t.Fatal(err)
	}
	err = entry.Ensure(t.Context(), io.Discard, func() error { return write(entry, "file") })
	if err != nil || !entry.Complete() || entry.Size() != 4 {
		t.Errorf("%v, with %d bytes", err, entry.Size())
	}
}

func TestWaitingIsShownAndCanBeCancelled(t *testing.T) {
	entry := newEntry(t)
	err := entry.Ensure(t.Context(), io.Discard, func() error {
		ctx, cancel := context.WithTimeout(t.Context(), 20*time.Millisecond)
		defer cancel()
		var progress strings.Builder
		if err := entry.Remove(ctx, &progress); !errors.Is(err, context.DeadlineExceeded) || !strings.Contains(progress.String(), "Waiting") {
			t.Errorf("removing gave %v, and said %q", err, &progress)
		}
		return write(entry, "file")
	})
	if err != nil {
		t.Error(err)
	}
}
