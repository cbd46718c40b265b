package pairwise

import (
	"cmp"
	"context"
	"errors"
	"math"
	"slices"
	"sync"
	"testing"

	"github.com/simdist/simdist/grid"
	et "github.com/simdist/simdist/internal/engine/enginetest"
	"github.com/simdist/simdist/metric"
)

func bruteForce[T grid.Float](d metric.Distance[T], gallery []grid.Grid[T], query grid.Grid[T]) []Neighbor {
	all := make([]Neighbor, len(gallery))
	for j, item := range gallery {
		all[j] = Neighbor{j, et.Must(d.Distance(query, item))}
	}
	slices.SortStableFunc(all, func(a, b Neighbor) int { return cmp.Compare(a.Distance, b.Distance) })
	return all
}

func TestNearestIsExact(t *testing.T) {
	testNearest[float32](t)
	testNearest[float64](t)
}

func testNearest[T grid.Float](t *testing.T) {
	items := et.Noise[T](1, 330, 5)
	for _, item := range items {
		for k, v := range item.Data {
			item.Data[k] = T(math.Round(float64(v))) // many ties
		}
	}
	gallery, queries := items[:300], items[295:]
	for name, d := range et.Distances[T]() {
		index := et.Must(NewIndex(t.Context(), d, gallery, WithProgress(et.WatchProgress(t, 0, 300))))
		var want [][]Neighbor
		for _, query := range queries {
			want = append(want, bruteForce(d, gallery, query))
		}
		for _, c := range []struct{ k, threads int }{{1, 1}, {7, 2}, {300, 7}, {math.MaxInt, 3}} {
			found := et.Must(index.NearestEach(t.Context(), queries, c.k, WithThreads(c.threads), WithProgress(et.WatchProgress(t, 0, 35*300))))
			for q := range queries {
				if !slices.Equal(found[q], want[q][:min(c.k, 300)]) {
					t.Fatalf("%s, %+v: query %d finds %v, want %v", name, c, q, found[q], want[q][:min(c.k, 300)])
				}
			}
		}
		within := slices.DeleteFunc(want[0], func(n Neighbor) bool { return n.Distance > 2 })
		if found := et.Must(index.Within(t.Context(), queries[0], 2)); !slices.Equal(found, within) {
			t.Errorf("%s: %v are within 2, want %v", name, found, within)
		}
	}
}

// Threads share out a gallery this large, and its duplicates overflow the room for candidates.
func TestOneQueryInALargeGallery(t *testing.T) {
	d, gallery := metric.NewEuclidean[float32](), et.Noise[float32](1, 2000, 600)
	for j := 100; j < 1900; j++ {
		gallery[j] = gallery[99]
	}
	index := et.Must(NewIndex[float32](t.Context(), d, gallery, WithThreads(2)))
	var group sync.WaitGroup
	for _, j := range []int{0, 99, 1999} {
		group.Go(func() {
			want := bruteForce[float32](d, gallery, gallery[j])[:4]
			if found := et.Must(index.Nearest(t.Context(), gallery[j], 4)); !slices.Equal(found, want) {
				t.Errorf("item %d finds %v, want %v", j, found, want)
			}
		})
	}
	group.Wait()
}

func TestIndexOutlivesChangesToTheGallery(t *testing.T) {
	for name, d := range et.Distances[float64]() {
		gallery := et.Line(40)
		index := et.Must(NewIndex(t.Context(), d, gallery))
		gallery[5].Data[0], gallery[5].Shape[0], gallery[6] = 99, 2, grid.Grid[float64]{}
		if found := et.Must(index.Nearest(t.Context(), et.Line(6)[5], 1)); found[0] != (Neighbor{5, 0}) {
			t.Errorf("%s: found %v", name, found)
		}
	}
}

func TestIndexErrors(t *testing.T) {
	ctx, bad := t.Context(), et.Line(50)
	bad[45].Data[0] = math.Inf(-1)
	cancelled, cancel := context.WithCancel(ctx)
	cancel()
	all := et.Distances[float64]()
	all["spy"] = et.NewSpy(false)
	for name, d := range all {
		_, err := NewIndex(ctx, d, nil)
		et.WantError(t, err, "no items")
		if _, err = NewIndex(ctx, d, bad); name != "func" {
			et.WantItemError(t, err, 0, 45)
		}
		index := et.Must(NewIndex(ctx, d, et.Line(20)))
		_, err = index.NearestEach(ctx, bad, 1)
		et.WantItemError(t, err, 1, 45)
		_, err = index.Nearest(ctx, bad[45], 1)
		et.WantItemError(t, err, 1, -1)
		_, err = index.Nearest(ctx, bad[0], 0)
		et.WantError(t, err, "k is 0")
		_, err = index.Within(ctx, bad[0], math.NaN())
		et.WantError(t, err, "radius is NaN")
		if _, err = index.Nearest(cancelled, bad[0], 1); !errors.Is(err, context.Canceled) {
			t.Errorf("%s: the error is %v", name, err)
		}
		if found, err := index.NearestEach(ctx, nil, 1); len(found) != 0 || err != nil {
			t.Errorf("%s: no queries give %v, %v", name, found, err)
		}
	}
}

func TestVote(t *testing.T) {
	labels := []string{"a", "b", "b", "a", "c"}
	for want, order := range map[string][]int{"": {}, "a": {4, 3, 1, 2, 0}, "b": {0, 1, 2}, "c": {4, 0, 1}} {
		var neighbors []Neighbor
		for rank, i := range order {
			neighbors = append(neighbors, Neighbor{i, float64(rank)})
		}
		if got := Vote(neighbors, labels); got != want {
			t.Errorf("%v vote for %q, want %q", order, got, want)
		}
	}
}
