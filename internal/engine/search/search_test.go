package search

import (
	"cmp"
	"math"
	"slices"
	"sync/atomic"
	"testing"

	"github.com/simdist/simdist/grid"
	"github.com/simdist/simdist/internal/base/isa"
	"github.com/simdist/simdist/internal/base/testkit"
	"github.com/simdist/simdist/internal/engine"
	"github.com/simdist/simdist/internal/engine/enginetest"
	"github.com/simdist/simdist/metric"
)

func byDistance(a, b Neighbor) int {
	return cmp.Or(cmp.Compare(a.Distance, b.Distance), cmp.Compare(a.Index, b.Index))
}

// wantSorted holds what was found for each query against sorting all its distances.
func wantSorted[T grid.Float](t *testing.T, found [][]Neighbor, d engine.Distance[T], items, queries []grid.Grid[T], goal Goal, skip func(q, i int) bool) {
	t.Helper()
	for q, query := range queries {
		var want []Neighbor
		for i, item := range items {
			if distance := enginetest.Must(d.Distance(query, item)); distance <= goal.Radius && (skip == nil || !skip(q, i)) {
				want = append(want, Neighbor{i, distance})
			}
		}
		slices.SortFunc(want, byDistance)
		if want = want[:min(len(want), goal.K)]; !slices.Equal(found[q], want) {
			t.Fatalf("%+v for query %d:\n got %v\nwant %v", goal, q, found[q], want)
		}
	}
}

// walks returns random walks, whose variance lies in a few principal directions.
func walks[T grid.Float](seed uint64, n, length int) []grid.Grid[T] {
	items := enginetest.Noise[T](seed, n, length)
	for _, item := range items {
		for i := 1; i < length; i++ {
			item.Data[i] += item.Data[i-1]
		}
	}
	return items
}

func segment[T grid.Float](t *testing.T, d engine.Distance[T], items []grid.Grid[T]) *Segment[T] {
	return enginetest.Must(NewSegment(t.Context(), d, items, Options{}))
}

func TestEveryCapabilityIsSearchedExactly(t *testing.T) {
	items, queries := enginetest.Noise[float64](1, 150, 12), enginetest.Noise[float64](2, 11, 12)
	items[40], items[90], queries[3] = items[7], items[7], items[7]
	removed := func(i int) bool { return i%3 == 0 }
	for name, d := range enginetest.Distances[float64]() {
		t.Run(name, func(t *testing.T) {
			parts := []Part[float64]{{segment(t, d, items[:9]), nil}, {segment(t, d, items[9:]), removed}}
			merged := enginetest.Must(Merge(t.Context(), parts, Options{}))
			for _, goal := range []Goal{Nearest(1), Nearest(30), Nearest(999), Within(0), Within(3.5), {5, 3.5}} {
				found := enginetest.Must(Find(t.Context(), parts, queries, goal, Options{Threads: 3}))
				wantSorted(t, found, d, items, queries, goal, func(_, i int) bool { return i >= 9 && removed(i-9) })
				found = enginetest.Must(merged.Others(t.Context(), goal, Options{}))
				wantSorted(t, found, d, merged.Items(), merged.Items(), goal, func(q, i int) bool { return q == i })
			}
			if want := 9 + 94; merged.Len() != want {
				t.Errorf("the merged segment has %d items, want %d", merged.Len(), want)
			}
		})
	}
}

// counting returns a linear metric whose searches count the pairs that they measure.
func counting[T grid.Float](d metric.Distance[T]) (metric.Distance[T], *atomic.Int64) {
	tally, can := enginetest.NewTally(d), engine.Of(d)
	can.Embedding = func(like grid.Grid[T]) (engine.Embedding[T], error) {
		e, err := engine.Of(d).Embedding(like)
		e.Between = func(_, _ []T) (float64, bool) { return 0, false }
		return e, err
	}
	engine.Declare(tally, can)
	return tally, &tally.Calls
}

func TestPrincipalDirectionsLeaveFewPairs(t *testing.T) {
	testkit.EachISA(t, func(t *testing.T, _ isa.Set) {
		items, queries := walks[float32](1, 3000, 96), walks[float32](2, 10, 96)
		items[17].Data[3] = 1e30
		for _, name := range []string{"ed", "imed"} {
			d := enginetest.Distances[float32]()[name]
			counted, calls := counting(d)
			s := segment(t, counted, items)
			if s.filter.basis == nil {
				t.Fatalf("%s: random walks get no basis", name)
			}
			for _, goal := range []Goal{Nearest(1), Nearest(50), Within(25)} {
				calls.Store(0)
				wantSorted(t, enginetest.Must(Find(t.Context(), []Part[float32]{{Segment: s}}, queries, goal, Options{})), d, items, queries, goal, nil)
				if most := int64(len(items) * len(queries) / 8); calls.Load() > most {
					t.Errorf("%s, %+v: %d pairs were measured, want at most %d", name, goal, calls.Load(), most)
				}
			}
		}
	})
}

func TestNoiseGetsNoBasis(t *testing.T) {
	if s := segment(t, metric.NewEuclidean[float32](), enginetest.Noise[float32](1, 1500, 64)); s.filter.basis != nil {
		t.Errorf("a flat spectrum gets a basis of %d", s.filter.basis.width)
	}
}

// The first places hold all the near items, so every guess from them is too low.
func TestAGuessThatIsTooLowIsMended(t *testing.T) {
	const n, k = 2000, 60
	items, queries, d := enginetest.Noise[float64](1, n, 8), enginetest.Noise[float64](2, 5, 8), metric.NewEuclidean[float64]()
	for place := k / 2; place < n; place++ {
		items[place*goldenStep(n)%n].Data[0] += 100
	}
	found := enginetest.Must(Find(t.Context(), []Part[float64]{{Segment: segment(t, d, items)}}, queries, Nearest(k), Options{Threads: 1}))
	wantSorted(t, found, d, items, queries, Nearest(k), nil)
}

func TestArrangedQueriesGetTheirOwnAnswers(t *testing.T) {
	if testing.Short() {
		t.Skip("it takes 16 MB of items")
	}
	items, queries, d := walks[float64](1, 2100, 1024), walks[float64](2, 300, 1024), metric.NewEuclidean[float64]()
	s := segment(t, d, items)
	order := s.filter.arrange(t.Context(), queries, s.filter.group(), 1)
	if order == nil || slices.IsSorted(order) {
		t.Fatal("the queries are not arranged")
	}
	found := enginetest.Must(Find(t.Context(), []Part[float64]{{Segment: s}}, queries, Nearest(3), Options{Threads: 1}))
	wantSorted(t, found, d, items, queries, Nearest(3), nil)
}

func TestRestoringPreparesNothing(t *testing.T) {
	spy, items := enginetest.NewSpy(true), enginetest.Line(20)
	parts := []Part[float64]{{segment(t, spy, items[:8]), func(i int) bool { return i == 2 }}, {segment(t, spy, items[8:]), nil}}
	merged := enginetest.Must(Merge(t.Context(), parts, Options{}))
	if spy.Prepared.Load() != 20 {
		t.Errorf("%d items were prepared, want each of the 20 once", spy.Prepared.Load())
	}
	rows := enginetest.Must(Distances(t.Context(), []Part[float64]{{Segment: merged}}, items[:1], Options{}))
	if want := []float64{0, 1, 3, 4}; !slices.Equal(rows[0][:4], want) {
		t.Errorf("the distances start %v, want %v", rows[0][:4], want)
	}
}

func TestListsAndSelectionAgreeWithSorting(t *testing.T) {
	rng := testkit.Rand(1)
	for _, values := range []int{1, 3, 1000} { // few values make many ties
		all, keys, list := make([]Neighbor, 500), make([]uint64, 500), NewList(Nearest(200))
		for i, index := range rng.Perm(len(all)) {
			all[i] = Neighbor{index, float64(rng.IntN(values))}
			keys[i] = math.Float64bits(all[i].Distance)
			list.Offer(index, all[i].Distance)
		}
		slices.SortFunc(all, byDistance)
		if got := list.Sorted(); !slices.Equal(got, all[:200]) {
			t.Errorf("the list is %v, want %v", got, all[:200])
		}
		if got := math.Float64frombits(quickselect(keys, 333)); got != all[333].Distance {
			t.Errorf("the selection is %v, want %v", got, all[333].Distance)
		}
	}
}
