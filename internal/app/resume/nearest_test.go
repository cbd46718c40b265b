package resume

import (
	"context"
	"errors"
	"math"
	"os"
	"path/filepath"
	"reflect"
	"strings"
	"testing"
	"time"

	"github.com/simdist/simdist/grid"
	"github.com/simdist/simdist/metric"
	"github.com/simdist/simdist/pairwise"
)

const k = 3

// searches returns a trial for each way to search. All three distances are the gap.
func searches(t *testing.T) map[string]*trial {
	t.Helper()
	dtw, err := metric.NewDTW[float64](metric.DTWOptions{Band: new(0)})
	if err != nil {
		t.Fatal(err)
	}
	trials := make(map[string]*trial)
	for name, size := range map[string]int{"tiles": 1, "one index": 1, "blocks": 6000} {
		trials[name] = newTrial(points(1, 40, size), points(2, 70, size))
		trials[name].allow(math.MaxInt64)
	}
	trials["one index"].Distance, trials["blocks"].Distance = metric.NewEuclidean[float64](), dtw
	return trials
}

// search stops once it has done a share of the pairs, and checks the result if
// it gets to the end. It returns the share that was done beforehand.
func (tr *trial) search(t *testing.T, cache Cache, share float64) (before float64, err error) {
	t.Helper()
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	before = -1
	tr.Progress = func(done, total int64) {
		if before < 0 {
			before = float64(done) / float64(total)
		} else if float64(done) >= share*float64(total) {
			cancel()
		}
	}
	var got [][]pairwise.Neighbor
	err = tr.Nearest(ctx, cache, k, func(first int, found [][]pairwise.Neighbor) error {
		if first != len(got) {
			t.Errorf("row %d came after %d rows", first, len(got))
		}
		got = append(got, found...)
		return ctx.Err()
	})
	if want := tr.neighbors(); err == nil && !reflect.DeepEqual(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
	return before, err
}

func (tr *trial) neighbors() (lists [][]pairwise.Neighbor) {
	for _, query := range tr.Rows {
		var list []pairwise.Neighbor
		for d := 0.0; len(list) < k; d++ {
			for i, item := range tr.Columns {
				if gap(query, item) == d {
					list = append(list, pairwise.Neighbor{Index: i, Distance: d})
				}
			}
		}
		lists = append(lists, list[:k])
	}
	return lists
}

const never = 2 // a share at which no search stops

func TestNearestGoesOn(t *testing.T) {
	for name, tr := range searches(t) {
		cache := Cache{Folder: filepath.Join(t.TempDir(), "new")}
		if _, err := tr.search(t, cache, 0.01); !errors.Is(err, context.Canceled) {
			t.Fatalf("%s: a stopped run gave %v", name, err)
		}
		_, _ = tr.search(t, cache, 0.3)
		if before, err := tr.search(t, cache, never); err != nil || before < 0.3 {
			t.Errorf("%s: it went on from %v, and gave %v", name, before, err)
		}
		if left := files(t, filepath.Join(cache.Folder, "*")); len(left) > 0 {
			t.Errorf("%s: left %v", name, left)
		}
	}
}

func TestNearestNoticesChanges(t *testing.T) {
	for name, change := range map[string]func(*trial){
		"a query":     func(tr *trial) { tr.Rows[0].Data[0] += 9 },
		"an item":     func(tr *trial) { tr.Columns[69].Data[0]++ },
		"a parameter": func(tr *trial) { tr.Identity = []byte("sigma 2") },
	} {
		tr, cache := searches(t)["one index"], Cache{Folder: t.TempDir()}
		_, _ = tr.search(t, cache, 0.01)
		change(tr)
		if before, err := tr.search(t, cache, never); err != nil || before != 0 {
			t.Errorf("%s: it went on from %v, and gave %v", name, before, err)
		}
	}
}

func TestNearestNeedsNoCache(t *testing.T) {
	file := filepath.Join(t.TempDir(), "file")
	if err := os.WriteFile(file, nil, 0o600); err != nil {
		t.Fatal(err)
	}
	for _, folder := range []string{"", file} {
		tr := searches(t)["one index"]
		if _, err := tr.search(t, Cache{Folder: folder}, never); err != nil || strings.Count(tr.notes.String(), "will be lost") != 1 {
			t.Errorf("with the folder %q it gave %v, and said %q", folder, err, &tr.notes)
		}
	}
}

func TestAShortSearchTouchesNoFile(t *testing.T) {
	tr, cache := searches(t)["one index"], Cache{Folder: filepath.Join(t.TempDir(), "new"), After: time.Hour}
	if _, err := tr.search(t, cache, never); err != nil || tr.notes.Len() > 0 || len(files(t, cache.Folder)) > 0 {
		t.Errorf("it gave %v, said %q and made %v", err, &tr.notes, files(t, cache.Folder))
	}
}

func TestNearestNamesABadItemBeforeAnyResult(t *testing.T) {
	for arg := range 2 {
		tr := searches(t)["blocks"]
		[][]grid.Grid[float64]{tr.Columns, tr.Rows}[arg][37].Data[5] = math.NaN()
		err := tr.Nearest(t.Context(), Cache{}, k, func(int, [][]pairwise.Neighbor) error { return errStopped })
		if item, ok := errors.AsType[*grid.ItemError](err); !ok || item.Arg != arg || item.Index != 37 {
			t.Errorf("item 37 of argument %d gave %v", arg, err)
		}
	}
}
