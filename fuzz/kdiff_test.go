package fuzz

import (
	"errors"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/simdist/simdist/grid"
	"github.com/simdist/simdist/internal/base/isa"
	"github.com/simdist/simdist/internal/base/num"
	"github.com/simdist/simdist/internal/base/testkit"
	"github.com/simdist/simdist/kdiff"
)

// The features that a pair of items may have, as bits.
const (
	withZNorm = 1 << iota
	withTaper
	withChannels
	withOffset
	withSpikes
	withTinyScale
	withConstants
	withGaps
	withCopies
	withNarrowKernel
	withRamp
	withReach
	withStride
	withUnsigned
	windowFeatures = iota
)

func FuzzWindowDistances(f *testing.F) {
	rng, cases := testkit.Rand(4), 110
	if testing.Short() {
		cases = 14
	}
	for i := range cases {
		features := uint16(rng.Uint32()&rng.Uint32())&^withZNorm | 1<<(i/2%windowFeatures) | uint16(i%2)
		f.Add(uint64(i), uint8(i%7), features&^(withReach|withStride|withUnsigned))
		f.Add(uint64(i), uint8(i%7), features|withReach<<(i%3/2))
	}
	f.Fuzz(func(t *testing.T, seed uint64, form uint8, features uint16) {
		a, b, o := randomWindowCase(testkit.Rand(seed), form, features)
		checkWindowDistances(t, a, b, o)
		checkWindowDistances(t, grid.Convert[float32](a), grid.Convert[float32](b), o)
	})
}

func randomWindowCase(rng *rand.Rand, form uint8, features uint16) (a, b grid.Grid[float64], o kdiff.Options) {
	has := func(feature uint16) bool { return features&feature != 0 }
	// The longest window, and the most windows, along each axis.
	forms := [][][2]int{
		{{12, 40}}, {{100, 90}}, {{6, 330}}, {{1, 150}},
		{{5, 12}, {5, 12}}, {{3, 4}, {9, 60}}, {{3, 6}, {3, 5}, {3, 9}},
	}
	var shapes [2][]int
	for _, axis := range forms[int(form)%len(forms)] {
		window := 1 + rng.IntN(axis[0])
		o.Window = append(o.Window, window)
		for i := range shapes {
			shapes[i] = append(shapes[i], window+rng.IntN(axis[1]))
		}
		if has(withTaper) {
			o.Taper = append(o.Taper, float64(window)*(0.1+rng.Float64()))
		}
		if has(withReach) {
			o.Reach = append(o.Reach, 1+rng.IntN([]int{4, 2 * axis[1]}[rng.IntN(2)]))
		}
		if has(withStride) {
			o.Stride = append(o.Stride, 1+rng.IntN([]int{3, window + 2}[rng.IntN(2)]))
		}
	}
	channels, scale := 1, 1.0
	if has(withChannels) {
		channels = 2 + rng.IntN(3)
	}
	a, b = roughItem(rng, shapes[0], channels, has), roughItem(rng, shapes[1], channels, has)
	if has(withCopies) {
		for i := range min(len(a.Data), len(b.Data)) * 2 / 3 {
			b.Data[i] = a.Data[i] * (1 + float64(i/40%2)*1e-6*rng.NormFloat64())
		}
	}
	if has(withTinyScale) {
		scale = 1e-8
	}
	for _, g := range []grid.Grid[float64]{a, b} {
		for i := range g.Data {
			if has(withOffset) {
				g.Data[i] += []float64{1e9, 1e3}[form/7%2]
			}
			g.Data[i] *= scale
		}
	}
	o.ZNorm, o.Unsigned, o.Alpha = has(withZNorm|withUnsigned), has(withUnsigned), float64(1+rng.IntN(99))/100
	o.Bandwidth = math.Sqrt(float64(grid.Grid[float64]{Shape: o.Window}.Positions()*channels)) * math.Exp2(rng.Float64()*6-3)
	if has(withNarrowKernel) {
		o.Bandwidth *= math.Exp2(-20 * rng.Float64())
	}
	if !o.ZNorm {
		o.Bandwidth *= scale
	}
	return a, b, o
}

// roughItem returns noise or a smooth wave, with the chosen flaws.
func roughItem(rng *rand.Rand, shape []int, channels int, has func(uint16) bool) grid.Grid[float64] {
	g, noise := grid.New[float64](shape, channels), []float64{1, 1, 0.01}[rng.IntN(3)]
	for i := range g.Data {
		g.Data[i] = math.Sin(float64(i/channels)/5) + noise*rng.NormFloat64()
	}
	if has(withRamp) { // z-normalised, its windows are all but equal
		noise = math.Pow(10, -3-4*rng.Float64())
		for i := range g.Data {
			g.Data[i] = float64(i/channels) + noise*rng.NormFloat64()
		}
	}
	for range 2 {
		if at := rng.IntN(len(g.Data)); has(withConstants) {
			for i := range rng.IntN(len(g.Data) - at) {
				g.Data[at+i] = g.Data[at]
			}
		}
		if has(withSpikes) {
			g.Data[rng.IntN(len(g.Data))] = []float64{1e9, -1e9, 1e3}[rng.IntN(3)]
		}
	}
	if has(withGaps) {
		for range 1 + rng.IntN(3) {
			g.Data[rng.IntN(len(g.Data))] = []float64{math.NaN(), math.Inf(1), math.Inf(-1)}[rng.IntN(3)]
		}
	}
	return g
}

// A windowCheck holds a pair, with what brute force makes of it.
type windowCheck[T grid.Float] struct {
	*testing.T
	a, b               grid.Grid[T]
	o                  kdiff.Options
	x, y               plainWindows
	onX, onY, ofX, ofY []float64
	ratioX, ratioY     []float64
	label              string
}

func checkWindowDistances[T grid.Float](t *testing.T, a, b grid.Grid[T], o kdiff.Options) {
	c := windowCheck[T]{T: t, a: a, b: b, o: o}
	c.x, c.y = windowsOf(grid.Convert[float64](a), o), windowsOf(grid.Convert[float64](b), o)
	if len(c.x.values) == 0 || len(c.y.values) == 0 {
		k, err := kdiff.New[T](o)
		c.must(err)
		if _, err := k.Distance(a, b); !errors.Is(err, grid.ErrMissing) {
			t.Errorf("an item without a whole window gives %v", err)
		}
		return
	}
	c.onX, c.ratioX = plainWitnesses(c.x, c.y, c.x, o.Bandwidth)
	c.onY, c.ratioY = plainWitnesses(c.x, c.y, c.y, o.Bandwidth)
	c.ofX, c.ofY = c.x.profileIn(c.y), c.y.profileIn(c.x)
	for _, set := range isa.Available() {
		c.label = fmt.Sprintf("%v, %T, %s and %s, %+v", set, T(0), a.Describe(), b.Describe(), o)
		func() {
			defer isa.Force(set)()
			c.checkKernels()
			if c.checkRelative(); o.Stride == nil { // which MPdist ignores
				c.checkMinima()
			}
		}()
	}
}

func (c windowCheck[T]) must(err error) {
	if err != nil {
		c.Helper()
		c.Fatalf("%s: %v", c.label, err)
	}
}

func (c windowCheck[T]) near(what string, got, want, atol float64) {
	if !testkit.Near(got, want, testkit.Tolerance[T](), atol) {
		c.Helper()
		c.Fatalf("%s: %s is %v, want %v", c.label, what, got, want)
	}
}

// nearAll checks a value for each whole window, and NaN for the others.
func (c windowCheck[T]) nearAll(what string, got grid.Grid[float64], w plainWindows, want []float64, atol float64) {
	c.Helper()
	for place, v := range got.Data {
		if k, whole := slices.BinarySearch(w.places, place); whole {
			c.near(what, v, want[k], atol)
		} else if !math.IsNaN(v) {
			c.Fatalf("%s: %s is %v at a window that is left out", c.label, what, v)
		}
	}
}

func (c windowCheck[T]) checkKernels() {
	atol := 1e-12
	if testkit.Tolerance[T]() > 1e-9 {
		atol = 1e-6
	}
	if c.o.ZNorm { // the z-scores are rounded, in the reference too
		atol = max(atol, 0x1p-52/c.o.Bandwidth)
	}
	k, err := kdiff.New[T](c.o)
	c.must(err)
	got, err := k.Distance(c.a, c.b)
	c.must(err)
	c.near("kdiff", got, plainKDiff(c.onX, c.onY, c.o.Alpha), atol)

	onA, onB, err := k.Witness(c.Context(), c.a, c.b)
	c.must(err)
	c.nearAll("the witness on a", onA, c.x, c.onX, atol)
	c.nearAll("the witness on b", onB, c.y, c.onY, atol)

	mmd, err := kdiff.NewMMD[T](c.o)
	c.must(err)
	got, err = mmd.Distance(c.a, c.b)
	c.must(err)
	c.near("MMD²", got*got, plainMean(c.onX)-plainMean(c.onY), atol)

	sums, err := kdiff.KernelSums(c.Context(), c.a, c.b, c.o)
	c.must(err)
	for i := range sums.Data {
		sums.Data[i] /= float64(len(c.x.values))
	}
	c.nearAll("a mean kernel", sums, c.y, c.x.meanKernels(c.y, c.o.Bandwidth), atol)
}

func (c windowCheck[T]) checkRelative() {
	atol := num.Pick[T](1e-3, 1e-6)
	c.o.Witness = kdiff.Relative
	k, err := kdiff.New[T](c.o)
	c.must(err)
	got, err := k.Distance(c.a, c.b)
	c.must(err)
	c.near("relative kdiff", got, plainKDiff(c.ratioX, c.ratioY, c.o.Alpha), atol)
	onA, onB, err := k.Witness(c.Context(), c.a, c.b)
	c.must(err)
	c.nearAll("the relative witness on a", onA, c.x, c.ratioX, atol)
	c.nearAll("the relative witness on b", onB, c.y, c.ratioY, atol)
}

func (c windowCheck[T]) checkMinima() {
	atol := 0.0
	if c.o.ZNorm {
		atol = 1e-6
	}
	m, err := kdiff.NewMPdist[T](c.o)
	c.must(err)
	got, err := m.Distance(c.a, c.b)
	c.must(err)
	c.near("MPdist", got, plainMPdist(c.ofX, c.ofY, c.o.Alpha, c.a.Positions()+c.b.Positions()), atol)

	ofA, ofB, err := m.Profiles(c.Context(), c.a, c.b)
	c.must(err)
	check := func(p kdiff.Profile, own, other plainWindows, want []float64) {
		c.nearAll("a profile", p.Distances, own, want, atol)
		for k, place := range own.places {
			nearest, whole := slices.BinarySearch(other.places, p.Nearest[place])
			if !whole {
				c.Fatalf("%s: window %d has the nearest %d, which is left out", c.label, place, p.Nearest[place])
			}
			c.near("the distance to the nearest", math.Sqrt(own.squared(own.values[k], other.values[nearest])), want[k], atol)
		}
	}
	check(ofA, c.x, c.y, c.ofX)
	check(ofB, c.y, c.x, c.ofY)
}
