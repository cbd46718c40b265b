package gallery

import (
	"bufio"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"reflect"
	"slices"
	"sync"
	"testing"
	"time"

	"github.com/simdist/simdist/model"
)

func reopened(t *testing.T, path string) *Gallery[float64] {
	t.Helper()
	g, err := Open[float64](t.Context(), path, Options{})
	check(t, err)
	return g
}

func TestWritersTakeInEachOthersChanges(t *testing.T) {
	path, ctx := filepath.Join(t.TempDir(), "g"), t.Context()
	first := filled(t, mmd, Options{}, waves(0, 4, true)...)
	check(t, first.Save(ctx, path))
	second := reopened(t, path)

	first.Remove("wave 0", "wave 1")
	second.Remove("wave 1", "wave 2")
	check(t, errors.Join(first.Add(ctx, wave(4, 24), wave(6, 24)), second.Add(ctx, wave(5, 24), wave(6, 24))))
	check(t, first.Save(ctx, path+".copy"))
	for _, g := range []*Gallery[float64]{first, second, first, second} {
		check(t, g.Save(ctx, path))
	}
	want := []string{"wave 3", "wave 4", "wave 5", "wave 6", "wave 6"}
	for _, g := range []*Gallery[float64]{first, second, reopened(t, path)} {
		if got := slices.Sorted(slices.Values(names(g))); !slices.Equal(got, want) {
			t.Errorf("got %q, want %q", got, want)
		}
	}
	check(t, first.Save(ctx, path+".copy"))
}

func TestWritersAtOnceLoseNothing(t *testing.T) {
	path := filepath.Join(t.TempDir(), "g")
	check(t, filled(t, euclidean, Options{}).Save(t.Context(), path))
	var writers sync.WaitGroup
	for range 4 {
		g := reopened(t, path)
		writers.Go(func() {
			for i := range 5 {
				if err := errors.Join(g.Add(t.Context(), wave(i, 24)), g.Save(t.Context(), path)); err != nil {
					t.Error(err)
				}
			}
		})
	}
	writers.Wait()
	if n := reopened(t, path).Len(); n != 20 {
		t.Errorf("the file has %d items of 20", n)
	}
}

func TestSaveReplacesNoStrangersFile(t *testing.T) {
	path := filepath.Join(t.TempDir(), "g")
	first := filled(t, euclidean, Options{}, wave(0, 24))
	check(t, first.Save(t.Context(), path))
	other := filled(t, model.Model{Metric: "ged"}, Options{}, wave(1, 24))
	if err := other.Save(t.Context(), path); !errors.Is(err, fs.ErrExist) {
		t.Errorf("a new gallery over an old one gave %v", err)
	}
	check(t, errors.Join(os.Remove(path), other.Save(t.Context(), path)))
	if err := first.Save(t.Context(), path); !errors.Is(err, fs.ErrExist) || names(reopened(t, path))[0] != "wave 1" {
		t.Errorf("a gallery of another model gave %v", err)
	}
}

// bulky is long enough that saving it takes many writes.
const bulky = 1 << 16

func TestAKilledSaveIsWholeOrNotAtAll(t *testing.T) {
	const variable = "SIMDIST_TEST_GALLERY"
	if path := os.Getenv(variable); path != "" { // the process to be killed
		for g := reopened(t, path); ; {
			next := must(g.Nearest(t.Context(), wave(0, bulky).Item, 1))[0].Name + "+"
			g.Remove(names(g)...)
			for i := range 8 {
				check(t, g.Add(t.Context(), entry{Item: wave(i, bulky).Item, Name: next}))
			}
			fmt.Println("saving")
			check(t, g.Save(t.Context(), path))
		}
	}
	if testing.Short() {
		t.Skip("it starts many processes")
	}
	path := filepath.Join(t.TempDir(), "g")
	g := filled(t, euclidean, Options{})
	for i := range 8 {
		check(t, g.Add(t.Context(), entry{Item: wave(i, bulky).Item}))
	}
	check(t, g.Save(t.Context(), path))
	for point := range 30 {
		child := exec.CommandContext(t.Context(), must(os.Executable()), "-test.run=^"+t.Name()+"$")
		child.Env = append(os.Environ(), variable+"="+path)
		out := bufio.NewScanner(must(child.StdoutPipe()))
		check(t, child.Start())
		if out.Scan(); out.Text() != "saving" {
			t.Fatalf("after kill %d the next process said %q", point, out.Text())
		}
		time.Sleep(time.Duration(point*point) * 40 * time.Microsecond)
		check(t, child.Process.Kill())
		_ = child.Wait() // It was killed.

		entries := reopened(t, path).Entries()
		for i := range 8 {
			if len(entries) != 8 || entries[i].Name != entries[0].Name || !reflect.DeepEqual(entries[i].Item, wave(i, bulky).Item) {
				t.Fatalf("kill %d left a mixture", point)
			}
		}
	}
	if drafts := must(filepath.Glob(filepath.Join(filepath.Dir(path), ".simdist-*.tmp"))); len(drafts) > 1 {
		t.Errorf("the drafts pile up: %v", drafts)
	}
}
