package resume

import (
	"bytes"
	"errors"
	"fmt"
	"math"
	"os"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/simdist/simdist/dataset"
	"github.com/simdist/simdist/grid"
	"github.com/simdist/simdist/internal/base/capacity"
	"github.com/simdist/simdist/internal/base/testkit"
	"github.com/simdist/simdist/metric"
)

var errStopped = errors.New("stopped")

// A trial is a job on points of a line, whose distance fails after a budget of calls.
type trial struct {
	Job[float64]
	calls, budget atomic.Int64
	notes         strings.Builder
}

// points pads each item with zeros to a size, by which a search judges its cost.
func points(seed uint64, n, size int) []grid.Grid[float64] {
	items, rng := make([]grid.Grid[float64], n), testkit.Rand(seed)
	for i := range items {
		items[i] = grid.New[float64]([]int{size}, 1)
		items[i].Data[0] = float64(rng.IntN(50)) // with many ties
	}
	return items
}

func gap(a, b grid.Grid[float64]) float64 { return math.Abs(a.Data[0] - b.Data[0]) }

func newTrial(rows, columns []grid.Grid[float64]) *trial {
	tr := new(trial)
	tr.Job = Job[float64]{Rows: rows, Columns: columns,
		Note: func(format string, args ...any) { fmt.Fprintf(&tr.notes, format+"\n", args...) },
		Distance: metric.Func[float64](func(a, b grid.Grid[float64]) (float64, error) {
			if tr.calls.Add(1) > tr.budget.Load() {
				time.Sleep(time.Millisecond) // lets the tiles in flight arrive
				return 0, errStopped
			}
			return gap(a, b), nil
		})}
	return tr
}

func (tr *trial) allow(calls int64) {
	tr.calls.Store(0)
	tr.budget.Store(calls)
}

func (tr *trial) check(t *testing.T, path string) {
	t.Helper()
	columns := tr.Columns
	if columns == nil {
		columns = tr.Rows
	}
	matrix := grid.New[float64]([]int{len(tr.Rows), len(columns)}, 1)
	for i := range matrix.Data {
		matrix.Data[i] = gap(tr.Rows[i/len(columns)], columns[i%len(columns)])
	}
	var want bytes.Buffer
	got, err := os.ReadFile(path)
	if err := errors.Join(err, dataset.WriteNPY(&want, matrix)); err != nil || !bytes.Equal(got, want.Bytes()) {
		t.Errorf("the matrix is wrong (%v)", err)
	}
}

func files(t *testing.T, pattern string) []string {
	t.Helper()
	paths, err := filepath.Glob(pattern)
	if err != nil {
		t.Fatal(err)
	}
	return paths
}

// begin stops a matrix of 90 rows part of the way.
func begin(t *testing.T, columns []grid.Grid[float64]) (tr *trial, path string) {
	t.Helper()
	tr, path = newTrial(points(1, 90, 1), columns), filepath.Join(t.TempDir(), "d.npy")
	tr.allow(3500)
	if err := tr.Matrix(t.Context(), path); !errors.Is(err, errStopped) || len(files(t, path)) > 0 {
		t.Fatalf("a stopped run gave %v, and left %v", err, files(t, path+"*"))
	}
	tr.allow(math.MaxInt64)
	return tr, path
}

func TestMatrixGoesOn(t *testing.T) {
	for pairs, columns := range map[int64][]grid.Grid[float64]{90 * 89 / 2: nil, 90 * 47: points(2, 47, 1)} {
		tr, path := begin(t, columns)
		if err := tr.Matrix(t.Context(), path); err != nil {
			t.Fatal(err)
		}
		tr.check(t, path)
		if tr.calls.Load() >= pairs || len(files(t, path+".*")) > 0 {
			t.Errorf("it computed %d of %d pairs, and left %v", tr.calls.Load(), pairs, files(t, path+".*"))
		}
	}
}

// A power cut can lose any part of either file.
func TestMatrixTrustsNothingDamaged(t *testing.T) {
	for name, damage := range map[string]func([]byte) []byte{
		"cut":     func(data []byte) []byte { return data[:len(data)/2+1] },
		"emptied": func([]byte) []byte { return nil },
		"spoilt": func(data []byte) []byte {
			for i := 9; i < len(data); i += 331 {
				data[i] ^= 0x40
			}
			return data
		},
	} {
		for _, kind := range []string{"partial", "journal"} {
			t.Run(name+" "+kind, func(t *testing.T) {
				tr, path := begin(t, nil)
				victim := files(t, path+".*."+kind)[0]
				data, err := os.ReadFile(victim)
				if err := errors.Join(err, os.WriteFile(victim, damage(data), 0o600), tr.Matrix(t.Context(), path)); err != nil {
					t.Fatal(err)
				}
				tr.check(t, path)
			})
		}
	}
}

func TestMatrixNoticesChanges(t *testing.T) {
	for name, change := range map[string]func(*trial){
		"a value":     func(tr *trial) { tr.Rows[0].Data[0] += 0.5 },
		"a parameter": func(tr *trial) { tr.Identity = []byte("sigma 2") },
	} {
		tr, path := begin(t, nil)
		change(tr)
		if err := tr.Matrix(t.Context(), path); err != nil {
			t.Fatal(err)
		}
		tr.check(t, path)
		if tr.calls.Load() != 90*89/2 || !strings.Contains(tr.notes.String(), "have changed") || len(files(t, path+".*.partial")) != 1 {
			t.Errorf("%s: it computed %d pairs, left %v and said %q", name, tr.calls.Load(), files(t, path+".*"), &tr.notes)
		}
	}
}

func TestOneProcessAtATime(t *testing.T) {
	path := filepath.Join(t.TempDir(), "journal")
	first, _, err := openJournal(path)
	if err != nil {
		t.Fatal(err)
	}
	if _, _, err := openJournal(path); err == nil || !strings.Contains(err.Error(), "another process") {
		t.Errorf("a second opening gave %v", err)
	}
	if err := first.close(false); err != nil || len(files(t, path+"*")) > 0 {
		t.Errorf("an empty journal left %v (%v)", files(t, path+"*"), err)
	}
}

func TestMatrixNeedsRoom(t *testing.T) {
	folder := t.TempDir()
	if capacity.Disk(folder, 32e12) == nil {
		t.Skip("this disk has room for 32 TB")
	}
	tr := newTrial(make([]grid.Grid[float64], 2_000_000), nil)
	err := tr.fill(t.Context(), filepath.Join(folder, "d.npy"), nil, nil, nil) // It must touch no file.
	if err == nil || !strings.Contains(err.Error(), "32 TB of disk") {
		t.Errorf("got %v", err)
	}
}
