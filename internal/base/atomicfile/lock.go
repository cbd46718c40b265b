package atomicfile

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"syscall"
	"time"

	"github.com/gofrs/flock"
)

// ErrLocked says that another process, or another part of this one, has a lock.
var ErrLocked = errors.New("it is locked")

// Lock waits until it has the lock that the writers of path share.
func Lock(ctx context.Context, path string) (unlock func(), err error) {
	for {
		if unlock, err = TryLock(path); !errors.Is(err, ErrLocked) {
			return unlock, failure(path, err)
		}
		select {
		case <-ctx.Done():
			return nil, failure(path, ctx.Err())
		case <-time.After(20 * time.Millisecond):
		}
	}
}

// TryLock is Lock, but returns [ErrLocked] at once. The lock is a hidden file
// beside path, and dies with its process. On a file system that has no locks,
// such as some network mounts, it always succeeds.
func TryLock(path string) (unlock func(), err error) {
	unlock, err = lockFile(lockName(followLinks(path)))
	if errors.Is(err, errors.ErrUnsupported) || errors.Is(err, syscall.ENOLCK) {
		return func() { _ = os.Remove(lockName(followLinks(path))) }, nil
	}
	return unlock, err
}

func lockName(path string) string {
	return filepath.Join(filepath.Dir(path), "."+filepath.Base(path)+".lock")
}

// tryFlock is the system's lock. Tests replace it.
var tryFlock = (*flock.Flock).TryLock

func lockFile(name string) (unlock func(), err error) {
	lock := flock.New(name, flock.SetPermissions(0o666))
	if locked, err := tryFlock(lock); err != nil {
		return nil, err
	} else if !locked {
		return nil, ErrLocked
	}
	// Each holder removes the file before it lets go, so the one that we opened
	// may have lost its name, and a lock on it would keep nobody out.
	held, heldErr := lock.Stat()
	named, namedErr := os.Stat(name)
	if err := errors.Join(heldErr, namedErr); err != nil || !os.SameFile(held, named) {
		_ = lock.Unlock()
		if err == nil || errors.Is(err, fs.ErrNotExist) {
			return lockFile(name)
		}
		return nil, err
	}
	return func() {
		err := os.Remove(name)
		_ = lock.Unlock()
		if err != nil { // Windows removes only what nobody has open.
			_ = os.Remove(name)
		}
	}, nil
}
