package gallery

import (
	"errors"
	"os"
	"path/filepath"
	"syscall"
	"testing"
)

// A limit on the size of files makes a write fail partway, as a full disk does.
func TestAFullDiskKeepsTheOldFile(t *testing.T) {
	path := filepath.Join(t.TempDir(), "g")
	g := filled(t, euclidean, Options{}, wave(0, bulky))
	check(t, errors.Join(g.Save(t.Context(), path), g.Add(t.Context(), wave(1, bulky))))
	var old syscall.Rlimit
	check(t, syscall.Getrlimit(syscall.RLIMIT_FSIZE, &old))
	for room := uint64(1 << 17); room <= 2*8*bulky; room += 1 << 17 {
		check(t, syscall.Setrlimit(syscall.RLIMIT_FSIZE, &syscall.Rlimit{Cur: room, Max: old.Max}))
		err := g.Save(t.Context(), path)
		check(t, syscall.Setrlimit(syscall.RLIMIT_FSIZE, &old))
		if left := must(os.ReadDir(filepath.Dir(path))); !errors.Is(err, syscall.EFBIG) || reopened(t, path).Len() != 1 || len(left) != 1 {
			t.Fatalf("with room for %d bytes: got %v, and the folder holds %v", room, err, left)
		}
	}
	if check(t, g.Save(t.Context(), path)); reopened(t, path).Len() != 2 {
		t.Error("the item is lost once there is room")
	}
}
