package resume

import (
	"os"
	"path/filepath"
	"testing"
	"time"
)

func TestOldJournalsArePruned(t *testing.T) {
	k := keeper{Cache: Cache{Folder: t.TempDir()}, outline: "ours"}
	files := []struct {
		name string
		days int
		kept bool
	}{{"a.1.journal", 31, false}, {"a.1.journal.lock", 31, false}, {"b.2.journal", 29, true}, {"notes.txt", 400, true}}
	for _, f := range files {
		path := filepath.Join(k.Folder, f.name)
		if err := os.WriteFile(path, nil, 0o666); err != nil {
			t.Fatal(err)
		}
		if err := os.Chtimes(path, time.Time{}, time.Now().AddDate(0, 0, -f.days)); err != nil {
			t.Fatal(err)
		}
	}
	k.restore()
	for _, f := range files {
		if _, err := os.Stat(filepath.Join(k.Folder, f.name)); (err == nil) != f.kept {
			t.Errorf("%s, %d days old: kept is %v", f.name, f.days, err == nil)
		}
	}
}
