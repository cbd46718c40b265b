package matrixprofile

import (
	"context"
	"errors"
	"math"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/simdist/simdist/grid"
	"github.com/simdist/simdist/internal/base/testkit"
)

func FuzzSelfJoin(f *testing.F) { fuzzSeeds(f, 96, checkSelfJoin[float32], checkSelfJoin[float64]) }

func checkSelfJoin[T grid.Float](t *testing.T, seed uint64) {
	rng := testkit.Rand(seed)
	window, shape := randomShapes(rng, []int{60, 400, 4000}[rng.IntN(3)])
	item, o := cook[T](newRecipe[T](rng), shape(), 1+rng.IntN(4)/2, true), Options{Window: window, ZNorm: rng.IntN(2) == 0, Threads: 1}
	windows := plainWindows(item, window, o.ZNorm)
	p, err := SelfJoin(t.Context(), item, o)
	for range min(len(windows), 40) {
		i := rng.IntN(len(windows))
		w, want := windows[i], math.NaN()
		if w.values != nil {
			want = math.Inf(1)
		}
		for _, other := range windows {
			if d := w.distance(other); d < want && !w.triviallyNear(other, window) {
				want = d
			}
		}
		if err != nil {
			if want < math.Inf(1) {
				t.Fatal(err)
			}
			continue
		}
		got, j := p.Distances.Data[i], p.Nearest[i]
		if !agree(got, want, o.ZNorm) || (want < math.Inf(1)) != (j >= 0) {
			t.Fatalf("window %v of %s: %v at %d, want %v", w.start, item.Describe(), got, j, want)
		}
		if j >= 0 && (!agree(got, w.distance(windows[j]), o.ZNorm) || j != slices.IndexFunc(windows, func(other plainWindow) bool {
			return slices.Equal(other.values, windows[j].values) && !w.triviallyNear(other, window)
		})) {
			t.Fatalf("window %v of %s: %v is not the first that is %v away", w.start, item.Describe(), windows[j].start, got)
		}
	}
	o.Threads = 3
	again, _ := SelfJoin(t.Context(), item, o)
	if !slices.Equal(again.Nearest, p.Nearest) || !slices.EqualFunc(again.Distances.Data, p.Distances.Data, func(a, b float64) bool {
		return math.Float64bits(a) == math.Float64bits(b)
	}) {
		t.Fatal("three threads give another profile than one")
	}
}

func TestMotifsAndDiscordsDoNotOverlap(t *testing.T) {
	nan, inf := math.NaN(), math.Inf(1)
	p := Profile{
		Window:    []int{2},
		Distances: grid.Series([]float64{3, 1, 2, 9, 9, nan, 2, 1, inf, 4, 5, 8, 4}),
		Nearest:   []int{11, 7, 6, 0, 0, -1, 2, 1, -1, 12, 0, 3, 9},
	}
	at := func(start int) Span { return Span{Start: []int{start}, End: []int{start + 2}} }
	if got, want := p.Motifs(5), []Motif{{at(1), at(7), 1}, {at(9), at(12), 4}}; !reflect.DeepEqual(got, want) {
		t.Errorf("the motifs are %v, want %v", got, want)
	}
	if got, want := p.Discords(4), []Discord{{at(3), 9}, {at(11), 8}, {at(9), 4}, {at(0), 3}}; !reflect.DeepEqual(got, want) {
		t.Errorf("the discords are %v, want %v", got, want)
	}
	if p.Motifs(0) != nil || (Profile{}).Discords(3) != nil {
		t.Error("none were asked for, or there is no profile")
	}
}

func TestTheFlawInATexture(t *testing.T) {
	cloth := grid.New[float32]([]int{40, 50}, 1)
	for i := range cloth.Data {
		cloth.Data[i] = float32(i/50%5*7 + i%50%4)
	}
	cloth.Data[17*50+31] += 3
	p, err := SelfJoin(t.Context(), cloth, Options{Window: []int{6}})
	if err != nil {
		t.Fatal(err)
	}
	// The first window that holds the flaw, and then one that is like many others.
	want := []Discord{{Span{Start: []int{12, 26}, End: []int{18, 32}}, 3}, {Span{Start: []int{0, 0}, End: []int{6, 6}}, 0}}
	if got := p.Discords(2); !reflect.DeepEqual(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
}

func TestSelfJoinReportsAndStops(t *testing.T) {
	item := grid.Series(testkit.Normal[float64](testkit.Rand(1), 5000))
	var shares []float64
	o := Options{Window: []int{20}, Progress: func(done, total int64) { shares = append(shares, float64(done)/float64(total)) }}
	if _, err := SelfJoin(t.Context(), item, o); err != nil || len(shares) < 5 || !slices.IsSorted(shares) || shares[len(shares)-1] != 1 {
		t.Errorf("the progress was %v (%v)", shares, err)
	}
	ctx, cancel := context.WithCancel(t.Context())
	o.Progress = func(int64, int64) { cancel() }
	if _, err := SelfJoin(ctx, item, o); !errors.Is(err, context.Canceled) {
		t.Errorf("a cancelled join gave %v", err)
	}
	for want, window := range map[string][]int{"DefaultWindow": nil, "does not fit": {5001}, "trivially near": {4500}} {
		if _, err := SelfJoin(t.Context(), item, Options{Window: window}); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}
