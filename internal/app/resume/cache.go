package resume

import (
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/simdist/simdist/internal/base/atomicfile"
)

// A Cache is where searches keep their journals. It is a convenience: a search
// that cannot use it says so, and goes on.
type Cache struct {
	// Folder is made when it is needed. "" stands for a system that has none.
	Folder string
	// After is how long a search runs before it writes anything.
	After time.Duration
}

// A keeper keeps the journal of one search, as OUTLINE.FINGERPRINT.journal. A
// short search never takes the fingerprint, which reads all the items.
type keeper struct {
	Cache
	outline     string
	fingerprint func() string
	note        func(format string, args ...any)
	begun       time.Time

	log     *journal // nil until it is needed
	waiting []record
	failed  bool
}

func (k *keeper) path() string {
	return filepath.Join(k.Folder, k.outline+"."+k.fingerprint()+".journal")
}

// restore returns what an earlier run of this search finished.
func (k *keeper) restore() (records []record) {
	entries, _ := os.ReadDir(k.Folder) // No folder holds no work.
	k.prune(entries)
	if !slices.ContainsFunc(entries, func(e os.DirEntry) bool { return strings.HasPrefix(e.Name(), k.outline) }) {
		return nil
	}
	var err error
	if k.log, records, err = openJournal(k.path()); err != nil {
		k.giveUp(err)
	} else if len(records) > 0 {
		k.note("going on from %s", k.path())
	}
	return records
}

// keepFor is how long the journal of an abandoned search stays in the cache.
const keepFor = 30 * 24 * time.Hour

// prune removes the old journals of other searches, and the locks that they left.
func (k *keeper) prune(entries []os.DirEntry) {
	for _, entry := range entries {
		name := strings.TrimPrefix(strings.TrimSuffix(entry.Name(), ".lock"), ".")
		info, err := entry.Info()
		if err != nil || time.Since(info.ModTime()) < keepFor || filepath.Ext(name) != ".journal" || strings.HasPrefix(name, k.outline) {
			continue
		}
		if unlock, err := atomicfile.TryLock(filepath.Join(k.Folder, name)); err == nil {
			_ = os.Remove(filepath.Join(k.Folder, entry.Name())) // The next search tries again.
			unlock()
		}
	}
}

func (k *keeper) append(r record) {
	if k.failed {
		return
	}
	if k.waiting = append(k.waiting, r); time.Since(k.begun) < k.After {
		return
	}
	if err := k.flush(); err != nil {
		k.giveUp(err)
	}
	k.waiting = nil
}

func (k *keeper) flush() error {
	if k.log == nil {
		if err := k.open(); err != nil {
			return err
		}
	}
	for _, r := range k.waiting {
		if err := k.log.append(r); err != nil {
			return err
		}
	}
	return nil
}

func (k *keeper) open() (err error) {
	if k.Folder == "" {
		return errors.New("there is no cache folder")
	}
	if err := os.MkdirAll(k.Folder, 0o700); err != nil {
		return err
	}
	var records []record
	if k.log, records, err = openJournal(k.path()); len(records) > 0 {
		return errors.New("another process has begun it too") // Two runs' records would overlap.
	}
	return err
}

func (k *keeper) giveUp(err error) {
	k.failed = true
	k.note("if this search is stopped, its work from here on will be lost: %v", err)
}

func (k *keeper) close(finished bool) {
	if k.log == nil {
		return
	}
	if !finished && !k.log.empty {
		k.note("the finished part is kept in %s: run the same command to go on", k.path())
	}
	_ = k.log.close(finished) // The result stands whatever becomes of the cache.
}
