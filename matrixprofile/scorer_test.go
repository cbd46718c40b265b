package matrixprofile

import (
	"math"
	"slices"
	"strings"
	"testing"

	"github.com/simdist/simdist/grid"
	"github.com/simdist/simdist/internal/base/testkit"
)

func FuzzScorer(f *testing.F) { fuzzSeeds(f, 160, checkScorer[float32], checkScorer[float64]) }

func checkScorer[T grid.Float](t *testing.T, seed uint64) {
	rng := testkit.Rand(seed)
	r, channels := newRecipe[T](rng), 1+rng.IntN(4)/2
	o := Options{Window: []int{1 + rng.IntN(20)}, ZNorm: rng.IntN(2) == 0}
	reference, stream := cook[T](r, []int{o.Window[0] + rng.IntN(100)}, channels, true), cook[T](r, []int{250}, channels, true)
	if seed%4 == 1 { // deviations on both sides of the range in which covariances are kept
		reference.Data[rng.IntN(len(reference.Data))], stream.Data[rng.IntN(250)] = T(math.Pow(10, 300)), T(-math.Pow(10, 250))
	}
	copy(stream.Data[100*channels:], reference.Data[:len(reference.Data)/channels/2*channels])
	known := plainWindows(reference, o.Window, o.ZNorm)
	scorer, err := NewScorer(reference, o)
	if !slices.ContainsFunc(known, func(w plainWindow) bool { return w.values != nil }) {
		if err == nil {
			t.Fatal("a reference with no whole window was accepted")
		}
		return
	}
	if err != nil {
		t.Fatal(err)
	}
	windows := append(make([]plainWindow, o.Window[0]-1), plainWindows(stream, o.Window, o.ZNorm)...)
	for i, w := range windows {
		want := math.NaN()
		for _, other := range known {
			if d := w.distance(other); d < want || math.IsNaN(want) {
				want = d
			}
		}
		got, nearest := scorer.Push(stream.Data[i*channels:][:channels]...)
		if !agree(got, want, o.ZNorm) || math.IsNaN(want) != (nearest < 0) || nearest >= 0 && !agree(got, w.distance(known[nearest]), o.ZNorm) {
			t.Fatalf("step %d: %v at %d, want %v", i, got, nearest, want)
		}
		if nearest > 0 && slices.ContainsFunc(known[:nearest], func(k plainWindow) bool { return slices.Equal(k.values, known[nearest].values) }) {
			t.Fatalf("step %d: an earlier window equals that at %d", i, nearest)
		}
	}
}

// The cost of a step is that of its sweep if it measures few windows. Measuring one
// leaves it in other, so the candidates are counted from the totals.
func TestScorerMeasuresFewWindows(t *testing.T) {
	const n, window = 2000, 50
	for _, znorm := range []bool{false, true} {
		values := testkit.Normal[float64](testkit.Rand(1), 3*n)
		for i := range values {
			values[i] += 1e9
		}
		values[n/2], values[n+300] = 2e9, -1e9
		scorer, err := NewScorer(grid.Series(values[:n]), Options{Window: []int{window}, ZNorm: znorm})
		if err != nil {
			t.Fatal(err)
		}
		candidates := 0
		for i, v := range values[n:] {
			d, _ := scorer.Push(v)
			offset := 0.0
			if znorm {
				offset = window
			}
			for _, total := range scorer.totals {
				if i >= window && total+offset < d*d*(1-1e-6) {
					candidates++
				}
			}
		}
		// Each diagonal is renewed after each spike: once for the stream's, and at each step for the reference's.
		if candidates > 3*2*n {
			t.Errorf("znorm %v: %d candidates in %d steps", znorm, candidates, 2*n)
		}
		testkit.NoAllocs(t, func() { scorer.Push(1e9) })
		scorer.Reset()
		if d, nearest := scorer.Push(1e9); !math.IsNaN(d) || nearest != -1 {
			t.Errorf("the first step after Reset gave %v at %d", d, nearest)
		}
	}
}

func TestScorerRefusals(t *testing.T) {
	series := grid.Series([]float64{1, math.NaN(), 3})
	for want, window := range map[string][]int{"set Window": nil, "from 1 to": {4}, "missing value": {2}} {
		if _, err := NewScorer(series, Options{Window: window}); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
	defer func() {
		if message, _ := recover().(string); !strings.Contains(message, "NewScorer") {
			t.Errorf("a zero value gave %q", message)
		}
	}()
	new(Scorer[float64]).Push(1)
}
