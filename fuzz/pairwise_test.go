package fuzz

import (
	"cmp"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/simdist/simdist/grid"
	"github.com/simdist/simdist/internal/base/isa"
	"github.com/simdist/simdist/internal/base/testkit"
	"github.com/simdist/simdist/metric"
	"github.com/simdist/simdist/pairwise"
)

// pairwiseHazards change item i's values in ways that defeat a careless product
// of embeddings. big is near the root of the type's greatest value.
var pairwiseHazards = []func(v float64, i int, big float64) float64{
	func(v float64, _ int, _ float64) float64 { return v },
	func(v float64, _ int, _ float64) float64 { return math.Round(v) },  // ties
	func(_ float64, i int, _ float64) float64 { return float64(i % 3) }, // duplicates
	func(v float64, _ int, _ float64) float64 { return v + 1e3 },
	func(v float64, _ int, _ float64) float64 { return v + 1e9 },
	func(v float64, i int, _ float64) float64 { return v + 1e9*float64(i%2) },
	func(v float64, i int, _ float64) float64 { return v + 300*float64(i%5) },
	func(v float64, i int, _ float64) float64 { return v/64 - float64(i) }, // ever nearer
	func(v float64, _ int, big float64) float64 { return v * big * 1e6 },
	func(v float64, _ int, big float64) float64 { return v / big / 1e6 },
	func(v float64, _ int, big float64) float64 { return v / big / big / 1e3 }, // subnormal
	func(v float64, i int, big float64) float64 { return v * math.Pow(big, float64(i%7-3)/2) },
	func(v float64, i int, big float64) float64 { return v * max(1, big*float64(i%41-39)) },
}

// FuzzPairwise holds searches and matrices to the metric's own Distance.
func FuzzPairwise(f *testing.F) {
	for i := range 3 * len(pairwiseHazards) {
		f.Add(uint64(i), uint8(i), uint8(20+3*i), uint16(i*i/2))
	}
	f.Fuzz(func(t *testing.T, seed uint64, hazard, count uint8, length uint16) {
		testkit.EachISA(t, func(t *testing.T, _ isa.Set) {
			checkPairwise[float32](t, seed, int(hazard), 1+int(count), 1+int(length%600), 1e19)
			checkPairwise[float64](t, seed, int(hazard), 1+int(count), 1+int(length%600), 1e154)
		})
	})
}

func pairwiseMetric[T grid.Float](t *testing.T, kind uint64) metric.Distance[T] {
	var d metric.Distance[T] = metric.NewEuclidean[T]()
	var err error
	switch kind % 3 {
	case 1:
		d, err = metric.NewIMED[T](metric.IMEDOptions{})
	case 2:
		d, err = metric.NewGED[T](metric.GEDOptions{})
	}
	if err != nil {
		t.Fatal(err)
	}
	return d
}

func checkPairwise[T grid.Float](t *testing.T, seed uint64, hazard, count, length int, big float64) {
	rng, d := testkit.Rand(seed), pairwiseMetric[T](t, seed)
	items := make([]grid.Grid[T], count+1+rng.IntN(11))
	for i := range items {
		items[i] = grid.New[T]([]int{length}, 1)
		for k := range items[i].Data {
			items[i].Data[k] = T(pairwiseHazards[hazard%len(pairwiseHazards)](rng.NormFloat64(), i, big))
		}
	}
	gallery, queries := items[:count], items[count-1:]
	m, err := pairwise.CrossMatrix(t.Context(), d, queries, gallery)
	if err != nil {
		t.Fatal(err)
	}
	want := make([][]pairwise.Neighbor, len(queries))
	for q, query := range queries {
		for j, item := range gallery {
			distance, err := d.Distance(query, item)
			if err != nil || !testkit.Near(m.At(q, j), distance, testkit.Tolerance[T](), 0) {
				t.Fatalf("entry %d, %d is %v, want %v (%v)", q, j, m.At(q, j), distance, err)
			}
			want[q] = append(want[q], pairwise.Neighbor{Index: j, Distance: distance})
		}
		slices.SortStableFunc(want[q], func(a, b pairwise.Neighbor) int { return cmp.Compare(a.Distance, b.Distance) })
	}
	checkPairwiseSearch(t, rng, d, gallery, queries, want)
}

func checkPairwiseSearch[T grid.Float](t *testing.T, rng *rand.Rand, d metric.Distance[T], gallery, queries []grid.Grid[T], want [][]pairwise.Neighbor) {
	index, err := pairwise.NewIndex(t.Context(), d, gallery)
	if err != nil {
		t.Fatal(err)
	}
	k := min(1+rng.IntN(6), len(gallery))
	found, err := index.NearestEach(t.Context(), queries, k)
	if err != nil {
		t.Fatal(err)
	}
	for q, all := range want {
		if !slices.Equal(found[q], all[:k]) {
			t.Fatalf("query %d finds %v, want %v", q, found[q], all[:k])
		}
		radius := all[k-1].Distance
		all = slices.DeleteFunc(all, func(n pairwise.Neighbor) bool { return n.Distance > radius })
		if within, err := index.Within(t.Context(), queries[q], radius); !slices.Equal(within, all) {
			t.Fatalf("query %d finds %v within %v, want %v (%v)", q, within, radius, all, err)
		}
	}
}
