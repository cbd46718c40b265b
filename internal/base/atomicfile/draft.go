package atomicfile

import (
	"crypto/rand"
	"os"
	"path/filepath"
	"regexp"
	"sync"
	"time"
)

// publish has build make a draft, and renames that to target. A draft is locked
// for as long as it exists, which tells it from one that a killed process left.
func publish(target string, build func(draft string) error) error {
	folder := filepath.Dir(target)
	if _, done := swept.LoadOrStore(folder, true); !done {
		removeStale(folder)
	}
	draft := filepath.Join(folder, ".simdist-"+rand.Text()[:10]+".tmp")
	unlock, err := TryLock(draft)
	if err != nil {
		return err
	}
	defer unlock()
	defer os.RemoveAll(draft) //nolint:errcheck // gone already after a rename
	if err := build(draft); err != nil {
		return err
	}
	return os.Rename(draft, target)
}

// swept holds the folders that have been rid of stale drafts. Listing one for
// each of its many new files would take quadratic time.
var swept sync.Map

// leftover matches the names of drafts and of their locks.
var leftover = regexp.MustCompile(`^\.?\.simdist-[A-Z2-7]{10}\.tmp(\.lock)?$`)

// removeStale removes the drafts whose lock is free, and whatever has no lock to
// go by and has not been touched for a day.
func removeStale(folder string) {
	entries, _ := os.ReadDir(folder) // Writing will report a bad folder.
	for _, entry := range entries {
		if !leftover.MatchString(entry.Name()) {
			continue
		}
		path := filepath.Join(folder, entry.Name())
		if _, err := os.Stat(lockName(path)); err == nil {
			if unlock, err := lockFile(lockName(path)); err == nil {
				_ = os.RemoveAll(path)
				unlock()
				continue
			}
		}
		if info, err := entry.Info(); err == nil && time.Since(info.ModTime()) > 24*time.Hour {
			_ = os.RemoveAll(path)
		}
	}
}
