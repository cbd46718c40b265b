package energy

import (
	"math"
	"runtime"
	"slices"
	"testing"

	"github.com/simdist/simdist/grid"
	"github.com/simdist/simdist/internal/base/testkit"
	"github.com/simdist/simdist/internal/engine"
	"github.com/simdist/simdist/internal/engine/enginetest"
	"github.com/simdist/simdist/metric"
)

// plain returns the energy distance between the items that in picks and the others.
func plain(items []grid.Grid[float64], in func(i int) bool) float64 {
	var sums, counts [3]float64 // by how many of a pair are picked
	for i, a := range items {
		for j, b := range items[:i] {
			kind := len(slices.DeleteFunc([]int{i, j}, in))
			sums[kind], counts[kind] = sums[kind]+math.Abs(a.Data[0]-b.Data[0]), counts[kind]+1
		}
	}
	return 2*sums[1]/counts[1] - sums[0]/counts[0] - sums[2]/counts[2]
}

func TestEveryStatisticIsThatOfTheDefinition(t *testing.T) {
	const permutations, seed = 5, 7
	for _, sizes := range [][2]int{{2, 3}, {70, 9}, {300, 500}} { // The last has several blocks.
		items := enginetest.Noise[float64](1, sizes[0]+sizes[1], 1)
		a, b := items[:sizes[0]], items[sizes[0]:]
		r := enginetest.Must(Test(t.Context(), enginetest.Gap, a, b, permutations, seed, engine.Options{Threads: 3}))
		if want := plain(items, func(i int) bool { return i < len(a) }); !testkit.Near(r.Statistic, want, 1e-9, 1e-12) {
			t.Errorf("%v: the statistic is %v, want %v", sizes, r.Statistic, want)
		}
		assignments, asGreat := newTest(len(a), len(b), permutations, seed), 1.0
		for p, got := range r.Permuted {
			want := plain(items, func(i int) bool { return assignments.z(p+1, i) == 1 })
			if want >= r.Statistic-1e-12 {
				asGreat++
			}
			if !testkit.Near(got, want, 1e-9, 1e-12) {
				t.Errorf("%v: permutation %d gives %v, want %v", sizes, p, got, want)
			}
		}
		if want := asGreat / (permutations + 1); r.P != want {
			t.Errorf("%v: p is %v, want %v", sizes, r.P, want)
		}
		if alone := enginetest.Must(Test(t.Context(), enginetest.Gap, a, b, permutations, seed, engine.Options{Threads: 1})); !slices.Equal(alone.Permuted, r.Permuted) {
			t.Errorf("%v: one thread gives other bits", sizes)
		}
	}
}

// With 9 permutations p has 10 values. Pearson's χ², with 9 degrees of freedom, passes
// 27.9 once in a thousand times.
func TestPIsUniformWhenTheSetsAreAlike(t *testing.T) {
	const trials = 1000
	var counts [10]float64
	for trial := range uint64(trials) {
		items := enginetest.Noise[float64](trial, 21, 3)
		r := enginetest.Must(Test(t.Context(), metric.NewEuclidean[float64](), items[:8], items[8:], 9, trial, engine.Options{Threads: 1}))
		counts[int(math.Round(10*r.P))-1]++
	}
	chiSquared := 0.0
	for _, count := range counts {
		chiSquared += (count - trials/10) * (count - trials/10) / (trials / 10)
	}
	if chiSquared > 27.9 {
		t.Errorf("p takes its ten values %v times", counts)
	}
}

func TestMemoryDoesNotGrowWithThePairs(t *testing.T) {
	if testing.Short() {
		t.Skip("it takes 18 million pairs")
	}
	items := enginetest.Noise[float64](1, 6000, 2)
	var most uint64
	watch := func(_, _ int64) {
		var stats runtime.MemStats
		runtime.ReadMemStats(&stats)
		most = max(most, stats.HeapAlloc)
	}
	enginetest.Must(Test(t.Context(), metric.NewEuclidean[float64](), items[:3000], items[3000:], 9, 1, engine.Options{Threads: 2, Progress: watch}))
	if table := uint64(8 * 6000 * 6000); most > table/4 {
		t.Errorf("the heap reached %d bytes, and the table has %d", most, table)
	}
}

func TestErrorsNameTheSet(t *testing.T) {
	items := enginetest.Noise[float64](1, 6, 2)
	items[4].Data[0] = math.NaN()
	_, err := Test(t.Context(), metric.NewEuclidean[float64](), items[:3], items[3:], 9, 1, engine.Options{})
	enginetest.WantItemError(t, err, 1, 1)
	_, err = Test(t.Context(), enginetest.Gap, items[:1], items[1:], 9, 1, engine.Options{})
	enginetest.WantError(t, err, "at least 2")
}
