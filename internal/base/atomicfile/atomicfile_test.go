package atomicfile

import (
	"context"
	"errors"
	"io"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"syscall"
	"testing"
)

func text(s string) func(io.Writer) error {
	return func(w io.Writer) error {
		_, err := io.WriteString(w, s)
		return err
	}
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// holds fails unless the file has the content, and its folder the given number
// of entries.
func holds(t *testing.T, path, want string, entries int) {
	t.Helper()
	got, err := os.ReadFile(path)
	must(t, err)
	all, err := os.ReadDir(filepath.Dir(path))
	must(t, err)
	if string(got) != want || len(all) != entries {
		t.Errorf("%s holds %.20q among %v, want %q among %d", path, got, all, want, entries)
	}
}

func TestWrite(t *testing.T) {
	path := filepath.Join(t.TempDir(), "out")
	must(t, Write(t.Context(), path, text("old")))
	must(t, os.Chmod(path, 0o600))
	must(t, Write(t.Context(), path, func(w io.Writer) error {
		holds(t, path, "old", 3) // with the draft and its lock
		return text("new")(w)
	}))
	holds(t, path, "new", 1)
	if info, _ := os.Stat(path); runtime.GOOS != "windows" && info.Mode().Perm() != 0o600 {
		t.Errorf("the mode became %v", info.Mode())
	}
}

func TestFailureLeavesTheOldFile(t *testing.T) {
	path, much := filepath.Join(t.TempDir(), "out"), text(strings.Repeat("x", 1<<20))
	must(t, Write(t.Context(), path, text("old")))

	err := Write(t.Context(), path, func(w io.Writer) error {
		must(t, much(w))
		return &os.PathError{Op: "write", Path: "draft", Err: syscall.ENOSPC}
	})
	if !errors.Is(err, syscall.ENOSPC) || !strings.Contains(err.Error(), path) || strings.Contains(err.Error(), "draft") {
		t.Errorf("got %v from a full disk", err)
	}
	holds(t, path, "old", 1)

	ctx, cancel := context.WithCancel(t.Context())
	err = Write(ctx, path, func(w io.Writer) error {
		defer cancel()
		return much(w)
	})
	if !errors.Is(err, context.Canceled) {
		t.Errorf("got %v when cancelled", err)
	}
	holds(t, path, "old", 1)
}

func TestWriteThroughALink(t *testing.T) {
	dir := t.TempDir()
	target, link := filepath.Join(dir, "target"), filepath.Join(dir, "link")
	must(t, Write(t.Context(), target, text("old")))
	if err := os.Symlink(target, link); err != nil {
		t.Skip("no symbolic links here:", err)
	}
	must(t, Write(t.Context(), link, text("new")))
	holds(t, target, "new", 2)
	if Check(link, target) == nil {
		t.Error("a link to the input is accepted as the output")
	}
}

func TestWriteDir(t *testing.T) {
	parent := t.TempDir()
	path := filepath.Join(parent, "out")
	fill := func(dir string) error { return Write(t.Context(), filepath.Join(dir, "a"), text("a")) }
	if WriteDir(path, func(dir string) error { return errors.Join(fill(dir), io.ErrShortWrite) }) == nil {
		t.Error("the failure is lost")
	}
	err := WriteDir(path, func(dir string) error {
		return Write(t.Context(), filepath.Join(dir, "a"), func(io.Writer) error { return syscall.ENOSPC })
	})
	if want := "cannot write " + path + ": " + syscall.ENOSPC.Error(); err == nil || err.Error() != want {
		t.Errorf("got %v, want %s", err, want)
	}
	if left, _ := os.ReadDir(parent); len(left) != 0 {
		t.Errorf("%v is left after a failure", left)
	}
	must(t, os.Mkdir(path, 0o700))
	must(t, WriteDir(path+string(filepath.Separator), fill))
	if WriteDir(path, fill) == nil {
		t.Error("a folder with files is replaced")
	}
	holds(t, filepath.Join(path, "a"), "a", 1)
	if info, _ := os.Stat(path); runtime.GOOS != "windows" && info.Mode().Perm() != 0o700 {
		t.Errorf("the private folder became %v", info.Mode())
	}
}

func TestCheck(t *testing.T) {
	t.Chdir(t.TempDir())
	must(t, os.MkdirAll("set/class", 0o777))
	for _, path := range []string{"in", "other", "set/class/item"} {
		must(t, Write(t.Context(), path, text("")))
	}
	for output, want := range map[string]string{
		"new": "", "other": "", "set/new": "",
		"set/../in": "overwrite the input in", "set": "overwrite the input set", "set/class/item": "input folder set", "absent/new": "no folder absent",
	} {
		if err := Check(output, "unread", "in", "set"); (err == nil) != (want == "") || err != nil && !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want %q", output, err, want)
		}
	}
}
