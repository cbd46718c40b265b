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
	"github.com/simdist/simdist/internal/base/isa"
	"github.com/simdist/simdist/internal/base/testkit"
)

// fuzzSeeds runs a check in each precision and instruction set.
func fuzzSeeds(f *testing.F, seeds int, single, double func(t *testing.T, seed uint64)) {
	if testing.Short() {
		seeds /= 8
	}
	for seed := range seeds {
		f.Add(uint64(seed))
	}
	f.Fuzz(func(t *testing.T, seed uint64) {
		sets := isa.Available()
		defer isa.Force(sets[seed/4%uint64(len(sets))])()
		if seed%4 == 0 {
			single(t, seed)
		} else {
			double(t, seed)
		}
	})
}

func FuzzFind(f *testing.F) { fuzzSeeds(f, 96, checkFind[float32], checkFind[float64]) }

func checkFind[T grid.Float](t *testing.T, seed uint64) {
	rng := testkit.Rand(seed)
	r, channels := newRecipe[T](rng), 1+rng.IntN(4)/2
	window, shape := randomShapes(rng, []int{100, 1000, 6000}[rng.IntN(3)])
	o := FindOptions{K: []int{1, 3, 10, 100}[rng.IntN(4)], ZNorm: rng.IntN(2) == 0, Threads: 1}
	pattern := cook[T](r, window, channels, false)
	items := []grid.Grid[T]{cook[T](r, shape(), channels, true), pattern, cook[T](r, shape(), channels, true)}
	query, places := plainWindows(pattern, window, o.ZNorm)[0], []plainWindow(nil)
	for i, item := range items {
		for _, w := range plainWindows(item, window, o.ZNorm) {
			if w.item = i; w.values != nil {
				places = append(places, w)
			}
		}
	}
	if rng.IntN(3) == 0 {
		o.Within = new(query.distance(places[rng.IntN(len(places))]) * 0.777)
	}
	got, err := Find(t.Context(), pattern, items, o)
	if err != nil {
		t.Fatal(err)
	}
	// Rounding may order near ties either way, so each match is held against what was left.
	for k := 0; k < o.K && len(places) > 0; k++ {
		best := math.Inf(1)
		for _, w := range places {
			best = min(best, query.distance(w))
		}
		if k == len(got) {
			if o.Within == nil || best <= *o.Within && !agree(best, *o.Within, o.ZNorm) {
				t.Fatalf("%d matches, but another is %v away", k, best)
			}
			break
		}
		m := got[k]
		at := slices.IndexFunc(places, func(w plainWindow) bool { return w.item == m.Item && slices.Equal(w.start, m.Start) })
		if at < 0 || !agree(m.Distance, best, o.ZNorm) || !agree(m.Distance, query.distance(places[at]), o.ZNorm) || o.Within != nil && m.Distance > *o.Within {
			t.Fatalf("match %d is %+v, but the best is %v away", k, m, best)
		}
		taken := places[at]
		if first := slices.IndexFunc(places, func(w plainWindow) bool { return slices.Equal(w.values, taken.values) }); first != at {
			t.Fatalf("match %d is %+v, but an equal window is at %v", k, m, places[first].start)
		}
		places = slices.DeleteFunc(places, func(w plainWindow) bool { return w.triviallyNear(taken, window) })
	}
	o.Threads = 3
	if again, err := Find(t.Context(), pattern, items, o); err != nil || len(got) > o.K || !reflect.DeepEqual(again, got) {
		t.Fatalf("three threads give %v (%v), and one %v", again, err, got)
	}
}

func TestFindKeepsAShortList(t *testing.T) {
	noise := testkit.Normal[float64](testkit.Rand(1), 50_000)
	for name, values := range map[string][]float64{"noise": noise, "a constant": make([]float64, len(noise))} {
		for _, znorm := range []bool{false, true} {
			s, err := newSearch(grid.Series(noise[100:120]), []grid.Grid[float64]{grid.Series(values)}, FindOptions{ZNorm: znorm})
			if err != nil {
				t.Fatal(err)
			}
			scanner := scanner[float64]{shortlist: s.newShortlist(t.Context())}
			for tile := range s.tiles[1] {
				if _, err := scanner.scan(tile); err != nil {
					t.Fatal(err)
				}
			}
			if scanner.room > leastRoom {
				t.Errorf("%s: the list has grown to %d", name, scanner.room)
			}
			if name == "noise" && slices.ContainsFunc(scanner.candidates, func(c candidate) bool { return c.low == c.high || c.high-c.low > 1e-3 }) {
				t.Errorf("the bounds are loose, or were not enough: %v", scanner.candidates[:5])
			}
		}
	}
}

func TestFindBesideTheGreatestFloat(t *testing.T) {
	values := testkit.Normal[float64](testkit.Rand(1), 500)
	values[3], values[4] = math.MaxFloat64, -math.MaxFloat64
	for _, znorm := range []bool{false, true} {
		got, err := Find(t.Context(), grid.Series(values[200:230]), []grid.Grid[float64]{grid.Series(values)}, FindOptions{K: 2, ZNorm: znorm})
		if err != nil || !reflect.DeepEqual(got[0], Match{0, Span{Start: []int{200}, End: []int{230}}, 0}) || got[1].Distance < 1 {
			t.Errorf("got %v (%v)", got, err)
		}
	}
}

func TestFindRefusals(t *testing.T) {
	short, long := grid.Series([]float64{1, 2}), grid.Series([]float64{1, 2, 3})
	eight, sixteen := short, long
	eight.FullScale, sixteen.FullScale = 255, 65535
	for want, c := range map[string]struct {
		pattern, item grid.Grid[float64]
		o             FindOptions
	}{
		"does not fit":      {long, short, FindOptions{}},
		"missing value":     {grid.Series([]float64{math.NaN()}), long, FindOptions{}},
		"axes and channels": {short, grid.New[float64]([]int{3}, 2), FindOptions{}},
		"one depth":         {eight, sixteen, FindOptions{}},
		"k is -1":           {short, long, FindOptions{K: -1}},
		"within is NaN":     {short, long, FindOptions{Within: new(math.NaN())}},
		"beyond the range":  {grid.Series([]float64{1.7e308}), grid.Series([]float64{-1.7e308}), FindOptions{}},
	} {
		if _, err := Find(t.Context(), c.pattern, []grid.Grid[float64]{c.item}, c.o); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
	ctx, cancel := context.WithCancel(t.Context())
	o := FindOptions{Threads: 1, Progress: func(int64, int64) { cancel() }}
	if _, err := Find(ctx, short, []grid.Grid[float64]{long, long}, o); !errors.Is(err, context.Canceled) {
		t.Errorf("a cancelled search gave %v", err)
	}
}
