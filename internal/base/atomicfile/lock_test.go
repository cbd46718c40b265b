package atomicfile

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"sync"
	"sync/atomic"
	"syscall"
	"testing"
	"time"

	"github.com/gofrs/flock"
)

func TestLockAdmitsOneAtATime(t *testing.T) {
	path := filepath.Join(t.TempDir(), "out")
	var inside atomic.Int32
	var writers sync.WaitGroup
	for range 4 {
		writers.Go(func() {
			for range 300 {
				unlock, err := TryLock(path)
				if err != nil {
					continue
				}
				if inside.Add(1) != 1 {
					t.Error("two hold the lock")
				}
				time.Sleep(20 * time.Microsecond)
				inside.Add(-1)
				unlock()
			}
		})
	}
	writers.Wait()

	unlock, err := Lock(t.Context(), path)
	must(t, err)
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	if _, err := Lock(ctx, path); !errors.Is(err, context.Canceled) {
		t.Errorf("a cancelled wait gave %v", err)
	}
	unlock()
	if left, _ := os.ReadDir(filepath.Dir(path)); len(left) != 0 {
		t.Errorf("%v is left", left)
	}
}

func TestAFileSystemWithoutLocks(t *testing.T) {
	defer func() { tryFlock = (*flock.Flock).TryLock }()
	for errno, works := range map[syscall.Errno]bool{syscall.ENOSYS: true, syscall.ENOLCK: true, syscall.EIO: false} {
		tryFlock = func(*flock.Flock) (bool, error) { return false, errno }
		if err := Write(t.Context(), filepath.Join(t.TempDir(), "out"), text("a")); (err == nil) != works {
			t.Errorf("where locking says %q, writing gave %v", errno, err)
		}
	}
}

func TestOnlyStaleDraftsAreRemoved(t *testing.T) {
	folder := t.TempDir()
	const killed, live, old, recent, users = ".simdist-AAAAAAAAAA.tmp", ".simdist-BBBBBBBBBB.tmp", ".simdist-CCCCCCCCCC.tmp", ".simdist-DDDDDDDDDD.tmp", ".simdist-notes.tmp"
	for _, name := range []string{killed, lockName(killed), live, old, recent, users} {
		must(t, os.WriteFile(filepath.Join(folder, name), nil, 0o666))
	}
	for _, name := range []string{old, users} {
		must(t, os.Chtimes(filepath.Join(folder, name), time.Time{}, time.Now().AddDate(0, 0, -2)))
	}
	unlock, err := TryLock(filepath.Join(folder, live))
	must(t, err)
	defer unlock()
	must(t, Write(t.Context(), filepath.Join(folder, "out"), text("a")))

	entries, err := os.ReadDir(folder)
	must(t, err)
	var left []string
	for _, entry := range entries {
		left = append(left, entry.Name())
	}
	if want := []string{lockName(live), live, recent, users, "out"}; !slices.Equal(left, want) {
		t.Errorf("%q is left, want %q", left, want)
	}
}
