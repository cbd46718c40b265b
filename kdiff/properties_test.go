package kdiff_test

import (
	"fmt"
	"math"
	"slices"
	"testing"

	"github.com/simdist/simdist/grid"
	"github.com/simdist/simdist/internal/base/isa"
	"github.com/simdist/simdist/internal/base/testkit"
	"github.com/simdist/simdist/kdiff"
	"github.com/simdist/simdist/metric"
	"github.com/simdist/simdist/pairwise"
)

// Package fuzz compares the distances with brute force.

func must[V any](value V, err error) V {
	if err != nil {
		panic(err)
	}
	return value
}

func allThree[T grid.Float](o kdiff.Options) map[string]metric.Distance[T] {
	return map[string]metric.Distance[T]{
		"kdiff": must(kdiff.New[T](o)), "MMD": must(kdiff.NewMMD[T](o)), "MPdist": must(kdiff.NewMPdist[T](o)),
	}
}

// noise has so few bits that an offset of 1e9 rounds none away.
func noise(seed uint64, channels int, shape ...int) grid.Grid[float64] {
	g, rng := grid.New[float64](shape, channels), testkit.Rand(seed)
	for i := range g.Data {
		g.Data[i] = math.Round(1024*rng.NormFloat64()) / 1024
	}
	return g
}

func affine(g grid.Grid[float64], scale, offset float64) grid.Grid[float64] {
	g = grid.Convert[float64](g)
	for i, v := range g.Data {
		g.Data[i] = scale*v + offset
	}
	return g
}

// eachForm runs check on a pair of each form, raw and z-normalised.
func eachForm(t *testing.T, check func(t *testing.T, o kdiff.Options, a, b grid.Grid[float64])) {
	testkit.EachISA(t, func(t *testing.T, _ isa.Set) {
		for _, c := range []struct {
			name string
			a, b grid.Grid[float64]
			o    kdiff.Options
		}{
			{"series", noise(1, 1, 170), noise(2, 1, 130), kdiff.Options{Window: []int{12}}},
			{"channels", noise(1, 3, 70), noise(2, 3, 90), kdiff.Options{Window: []int{5}}},
			{"tapered", noise(1, 1, 80), noise(2, 1, 80), kdiff.Options{Window: []int{9}, Taper: []float64{2}}},
			{"images", noise(1, 1, 14, 17), noise(2, 1, 15, 12), kdiff.Options{Window: []int{3, 4}}},
			{"volumes", noise(1, 1, 5, 6, 7), noise(2, 1, 6, 6, 6), kdiff.Options{Window: []int{2}}},
		} {
			for _, znorm := range []bool{false, true} {
				c.o.ZNorm, c.o.Bandwidth = znorm, 2
				t.Run(fmt.Sprint(c.name, ",znorm=", znorm), func(t *testing.T) { check(t, c.o, c.a, c.b) })
			}
		}
	})
}

func TestSymmetryAndZeroForEqualItems(t *testing.T) {
	eachForm(t, func(t *testing.T, o kdiff.Options, a, b grid.Grid[float64]) {
		for name, d := range allThree[float64](o) {
			there, back, same := must(d.Distance(a, b)), must(d.Distance(b, a)), must(d.Distance(a, affine(a, 1, 0)))
			if there != back || there <= 0 || same != 0 {
				t.Errorf("%s is %v one way, %v the other, and %v for equal items", name, there, back, same)
			}
		}
	})
}

func TestInvariance(t *testing.T) {
	eachForm(t, func(t *testing.T, o kdiff.Options, a, b grid.Grid[float64]) {
		x, y := affine(a, 1, 1e9), affine(b, 1, 1e9)
		if o.ZNorm {
			x, y = affine(a, 3, 1e9), affine(b, 1e-8, 0)
		}
		for name, d := range allThree[float64](o) {
			if got, want := must(d.Distance(x, y)), must(d.Distance(a, b)); !testkit.Near(got, want, 1e-9, 1e-12) {
				t.Errorf("%s changed from %v to %v", name, want, got)
			}
		}
	})
}

func TestMatricesHaveTheBitsOfSinglePairs(t *testing.T) {
	eachForm(t, func(t *testing.T, o kdiff.Options, a, b grid.Grid[float64]) {
		for name, d := range allThree[float64](o) {
			m := must(pairwise.Matrix(t.Context(), d, []grid.Grid[float64]{b, a, b}))
			if want := must(d.Distance(a, b)); m.At(0, 1) != want || m.At(1, 2) != want || m.At(0, 2) != 0 {
				t.Errorf("%s is %v, but its matrix has %v", name, want, m.RawSymmetric().Data)
			}
		}
	})
}

func TestTheSameBitsAtAnyThreadCount(t *testing.T) {
	length := 5000 // several bands of several boxes
	if testing.Short() {
		length = 400
	}
	checkThreads(t, noise(1, 1, length), noise(2, 1, length*9/10))
	checkThreads(t, grid.Convert[float32](noise(1, 1, length/100+20, 40)), grid.Convert[float32](noise(2, 1, 30, 45)))
}

func checkThreads[T grid.Float](t *testing.T, a, b grid.Grid[T]) {
	for _, znorm := range []bool{false, true} {
		o := kdiff.Options{Window: []int{6}, Bandwidth: 2, ZNorm: znorm, Threads: 1}
		for name, alone := range allThree[T](o) {
			want := must(alone.Distance(a, b))
			for _, o.Threads = range []int{2, 7} {
				if got := must(allThree[T](o)[name].Distance(a, b)); got != want {
					t.Errorf("%s of %s is %v on one thread, and %v on %d", name, a.Describe(), want, got, o.Threads)
				}
			}
		}
	}
}

// MPdist passes over the far parts of long series, and the profiles never do.
func TestMPdistIsAQuantileOfTheProfiles(t *testing.T) {
	testkit.EachISA(t, func(t *testing.T, set isa.Set) {
		if testing.Short() && set != isa.Available()[len(isa.Available())-1] {
			t.Skip("it is long")
		}
		for seed := range uint64(8) {
			if testing.Short() && seed/2 != 1 {
				continue
			}
			a, b, rng := noise(seed, 1, 1900), noise(seed+9, 1, 1700), testkit.Rand(seed)
			copy(b.Data[rng.IntN(1400):], a.Data[1600:][:rng.IntN(300)]) // found late, and perhaps enough for a 0
			clear(a.Data[rng.IntN(1800):][:40])
			b.Data[rng.IntN(1700)], b.Data[rng.IntN(1700)] = math.NaN(), 1e9
			o := kdiff.Options{Window: []int{5 + rng.IntN(30)}, Alpha: []float64{0.003, 0.05, 0.05, 0.6}[seed/2], ZNorm: seed%2 == 0}
			checkQuantile(t, o, a, b)
			checkQuantile(t, o, grid.Convert[float32](a), grid.Convert[float32](b))
		}
	})
}

func checkQuantile[T grid.Float](t *testing.T, o kdiff.Options, a, b grid.Grid[T]) {
	m := must(kdiff.NewMPdist[T](o))
	ofA, ofB, err := m.Profiles(t.Context(), a, b)
	all := slices.DeleteFunc(slices.Concat(must(ofA, err).Distances.Data, ofB.Distances.Data), math.IsNaN)
	slices.Sort(all)
	want := all[int(math.Ceil(o.Alpha*float64(len(a.Data)+len(b.Data))))]
	if got := must(m.Distance(a, b)); !testkit.Near(got, want, testkit.Tolerance[T](), 1e-6) {
		t.Errorf("%T, %+v: MPdist is %v, and the profiles give %v", T(0), o, got, want)
	}
}

// The paper's Theorem 2. Each item is a draw from one foreground, then a
// background of its own that lies far from both.
func TestASharedForegroundHidesTheBackgrounds(t *testing.T) {
	item := func(seed uint64, foreground, background float64) grid.Grid[float64] {
		return grid.Series(append(affine(noise(seed, 1, 300), 1, foreground).Data, affine(noise(seed+1, 1, 700), 1, background).Data...))
	}
	d := allThree[float64](kdiff.Options{Window: []int{3}, Bandwidth: 3, Alpha: 0.2})
	a, shared, other := item(1, 0, 50), item(3, 0, -50), item(5, 25, -50)
	near, far, mmd := must(d["kdiff"].Distance(a, shared)), must(d["kdiff"].Distance(a, other)), must(d["MMD"].Distance(a, shared))
	if near > 0.02 || far < 0.15 || mmd < 0.7 {
		t.Errorf("kdiff is %v with a shared foreground and %v without; MMD is %v with it", near, far, mmd)
	}
}
