package metric_test

import (
	"errors"
	"math"
	"slices"
	"sync"
	"testing"

	"github.com/simdist/simdist/grid"
	"github.com/simdist/simdist/internal/base/testkit"
	"github.com/simdist/simdist/internal/engine"
	"github.com/simdist/simdist/metric"
)

// Between them, these reach every kind of factor on a first, a middle and a last axis.
var (
	settings = []setting{
		imed(1), imed(1e-6), imed(0.3), imed(2.5), imed(7.9), imed(8), imed(21), imed(150), imed(1e5),
		ged(0.6), ged(1e-300), ged(0.05), ged(0.97), ged(1 - 1e-7),
	}
	layouts = []struct {
		channels int
		shape    []int
	}{
		{1, []int{1}}, {1, []int{13, 21}}, {3, []int{5, 70}}, {1, []int{1, 1, 301}}, {2, []int{140, 1}},
		{1, []int{3, 41, 7}}, {1, []int{19, 133}}, {1, []int{135, 67}}, {40, []int{2, 135}}, {1, []int{1500}},
		{3, []int{37, 45}},
	}
)

func TestDefinition(t *testing.T) { everywhere(t, testDefinition[float32], testDefinition[float64]) }

func testDefinition[T grid.Float](t *testing.T) {
	for i, s := range settings {
		m := build[T](s)
		for j, l := range layouts {
			if testing.Short() && (i+j)%4 != 0 {
				continue
			}
			a, b := noise[T](1, l.channels, l.shape...), noise[T](2, l.channels, l.shape...)
			want := definition(s, a, b)
			got := must(m.Distance(a, b))
			if !testkit.Near(got, want, testkit.Tolerance[T]()/10, 0) {
				t.Errorf("%v of %s: got %v, want %v", s, a.Describe(), got, want)
			}
			if back, zero := must(m.Distance(b, a)), must(m.Distance(a, a)); back != got || zero != 0 {
				t.Errorf("%v of %s: %v one way, %v the other, and %v to itself", s, a.Describe(), got, back, zero)
			}
			checkEmbedding(t, m, a, b, want)
		}
	}
}

func checkEmbedding[T grid.Float](t *testing.T, m metric.Distance[T], a, b grid.Grid[T], want float64) {
	t.Helper()
	e := must(engine.Of[T](m).Embedding(a))
	x, y := make([]T, e.Len), make([]T, e.Len)
	e.Apply(x, a.Data)
	e.Apply(y, b.Data)
	if got := apart(x, y); !testkit.Near(got, want, 1e-14, e.Error*(norm(a.Data)+norm(b.Data))) {
		t.Errorf("embedded items of %s are %v apart, want %v within the bound %v", a.Describe(), got, want, e.Error)
	}
}

func TestParametersPerAxis(t *testing.T) {
	a, b := noise[float64](1, 2, 40, 3, 140), noise[float64](2, 2, 40, 3, 140)
	for _, s := range []setting{imed(1, 3, 9), imed(12, 0.5, 2), ged(0.3, 0.8, 0.9)} {
		if got, want := must(build[float64](s).Distance(a, b)), definition(s, a, b); !testkit.Near(got, want, 1e-12, 0) {
			t.Errorf("%v: got %v, want %v", s, got, want)
		}
	}
}

func TestDefaults(t *testing.T) {
	a, b := noise[float64](1, 1, 9, 9), noise[float64](2, 1, 9, 9)
	for i, c := range []struct {
		m    metric.Distance[float64]
		want float64
	}{
		{must(metric.NewIMED[float64](metric.IMEDOptions{})), definition(imed(1), a, b)},
		{must(metric.NewGED[float64](metric.GEDOptions{})), definition(ged(0.6), a, b)},
		{metric.NewEuclidean[float64](), apart(a.Data, b.Data)},
	} {
		if got := must(c.m.Distance(a, b)); !testkit.Near(got, c.want, 1e-13, 0) {
			t.Errorf("metric %d: got %v, want %v", i, got, c.want)
		}
		checkEmbedding(t, c.m, a, b, c.want)
	}
}

func TestSmallItemsEmbedWithoutGrowing(t *testing.T) {
	for _, s := range settings {
		like := grid.New[float32]([]int{64, 28}, 3)
		if e := must(engine.Of[float32](build[float32](s)).Embedding(like)); e.Len > len(like.Data) {
			t.Errorf("%v: %d values embed in %d", s, len(like.Data), e.Len)
		}
	}
}

// With a constant difference, d² is the sum of (n − |k|)·g[k].
func TestLongSeries(t *testing.T) { everywhere(t, testLongSeries[float32], testLongSeries[float64]) }

func testLongSeries[T grid.Float](t *testing.T) {
	n := 150_000
	if testing.Short() {
		n = 5000
	}
	a, b := grid.Series(slices.Repeat([]T{0.1}, n)), grid.Series(make([]T, n))
	for _, s := range []setting{imed(1), imed(40), imed(3e4), ged(0.6), ged(0.9999), ged(1 - 1e-15)} {
		sum := float64(n) * s.tap(0, 0)
		for k := 1; k < n && s.tap(0, k) > 1e-30; k++ {
			sum += 2 * float64(n-k) * s.tap(0, k)
		}
		if got, want := must(build[T](s).Distance(a, b)), math.Sqrt(sum)*float64(a.Data[0]); !testkit.Near(got, want, testkit.Tolerance[T](), 0) {
			t.Errorf("%v: got %v, want %v", s, got, want)
		}
	}
}

// A power of two scales the distance exactly.
func TestExtremeValues(t *testing.T) {
	everywhere(t, func(t *testing.T) { testExtremeValues[float32](t, -149, -100, -60, -35, 60, 124) },
		func(t *testing.T) { testExtremeValues[float64](t, -1040, -700, -490, -420, 510, 1000) })
}

func testExtremeValues[T grid.Float](t *testing.T, exponents ...int) {
	item := func(seed uint64, exponent int) grid.Grid[T] {
		g := noise[T](seed, 1, 40, 37)
		for i, v := range g.Data {
			g.Data[i] = T(math.Ldexp(math.Round(3*float64(v)), exponent))
		}
		return g
	}
	laplace := grid.Grid[T]{Shape: []int{1, 3}, Data: []T{-1, 2, -1}}
	for i, m := range []metric.Distance[T]{metric.NewEuclidean[T](), build[T](imed(1)), build[T](ged(0.6)), must(metric.NewFilter(laplace))} {
		plain := must(m.Distance(item(1, 0), item(2, 0)))
		for _, exponent := range exponents {
			got, want := must(m.Distance(item(1, exponent), item(2, exponent))), math.Ldexp(plain, exponent)
			if !testkit.Near(got, want, testkit.Tolerance[T](), 0) {
				t.Errorf("metric %d at 2^%d: got %v, want %v", i, exponent, got, want)
			}
		}
	}
}

func TestDifferenceOverflows(t *testing.T) {
	a, b := grid.Series([]float64{1e308}), grid.Series([]float64{-1e308})
	if got, want := must(build[float64](imed(1)).Distance(a, b)), 2*math.Pow(2*math.Pi, -0.25)*1e308; !testkit.Near(got, want, 1e-14, 0) {
		t.Errorf("got %v, want %v", got, want)
	}
	wantError(t, second(metric.NewEuclidean[float64]().Distance(a, b)), "too large")
	wantError(t, second(build[float64](imed(1e-3)).Transform(nil, a)), "too large")
}

// The wanted values are δᵀGδ in decimal arithmetic of 200 digits.
func TestCancellation(t *testing.T) {
	everywhere(t, testCancellation[float32], testCancellation[float64])
}

func testCancellation[T grid.Float](t *testing.T) {
	alternating := func(n int) []T { return slices.Repeat([]T{1, -1}, n/2) }
	for _, c := range []struct {
		setting
		profile []T // the difference is its outer product with itself
		want    float64
	}{
		{imed(1000), []T{1, -1}, 3.98942180665879e-10},
		{imed(10000), []T{1, -2, 1}, 1.19682683123074e-20},
		{imed(100000), []T{1, -6, 15, -20, 15, -6, 1}, 4.14700500207734e-62},
		{imed(3), []T{1, -10, 45, -120, 210, -252, 210, -120, 45, -10, 1}, 0.00406865247665343},
		{imed(2), alternating(100), 0.106931984367885},
		{imed(4), alternating(100), 0.0506724627662277},
		{imed(12), alternating(150), 0.0166515543883978},
		{imed(1e5), alternating(150), 2.24404906514853e-12},
		{imed(1000), alternating(16), 2.55306910950321e-08},
		{ged(1 - 0x1p-40), alternating(40), 3.63797880706028e-11},
		{ged(0.999), alternating(100), 0.0976289270365072},
	} {
		n := len(c.profile)
		delta := grid.New[T]([]int{n, n}, 1)
		for i := range delta.Data {
			delta.Data[i] = c.profile[i/n] * c.profile[i%n]
		}
		if got := must(build[T](c.setting).Distance(delta, grid.New[T](delta.Shape, 1))); !testkit.Near(got, c.want, testkit.Tolerance[T](), 0) {
			t.Errorf("%v of %d squared: got %v, want %v", c.setting, n, got, c.want)
		}
	}
}

func TestBadParameters(t *testing.T) {
	for _, sigma := range []float64{0, -1, math.NaN(), math.Inf(1), 1e-7, 2e5} {
		wantError(t, second(metric.NewIMED[float64](metric.IMEDOptions{Sigma: []float64{1, sigma}})), "sigma")
	}
	for _, decay := range []float64{0, 1, -0.5, math.NaN()} {
		wantError(t, second(metric.NewGED[float64](metric.GEDOptions{Decay: []float64{decay}})), "decay")
	}
	m, x := build[float64](imed(1, 2, 3)), noise[float64](1, 1, 4, 5)
	for _, err := range []error{
		second(m.Distance(x, x)), second(m.Transform(nil, x)), second(m.Inverse(nil, x)), second(m.Template(nil, x)),
		engine.Of[float64](m).Check(x, x),
	} {
		wantError(t, err, "sigma has 3 values", "4x5")
	}
}

func TestBadItems(t *testing.T) { everywhere(t, testBadItems[float32], testBadItems[float64]) }

func testBadItems[T grid.Float](t *testing.T) {
	good := noise[T](1, 1, 50, 40)
	for _, m := range []metric.Transformer[T]{metric.NewEuclidean[T](), build[T](imed(1)), build[T](imed(900)), build[T](ged(0.6))} {
		for _, value := range []float64{math.NaN(), math.Inf(-1)} {
			holed := noise[T](2, 1, 50, 40)
			holed.Data[49*40+7] = T(value)
			err := second(m.Distance(good, holed))
			if item, ok := errors.AsType[*grid.ItemError](err); !ok || item.Arg != 1 || !errors.Is(err, grid.ErrMissing) {
				t.Errorf("%T: got %v, want a missing value in the second item", m, err)
			}
			wantError(t, second(m.Distance(holed, holed)), "first item", "[49 7]")
			wantError(t, second(m.Transform(nil, holed)), "[49 7]")
		}
		if err := second(m.Distance(good, noise[T](1, 1, 40, 50))); !errors.Is(err, grid.ErrShape) {
			t.Errorf("%T: got %v, want unlike shapes", m, err)
		}
		wantError(t, second(m.Distance(good, grid.Grid[T]{Shape: good.Shape})), "second item", "2000 values")
		wantError(t, second(m.Distance(grid.Grid[T]{}, good)), "no axes")
		wantError(t, second(m.Transform(nil, grid.Grid[T]{})), "no axes")
	}
}

func TestNoAllocations(t *testing.T) {
	for _, s := range []setting{imed(1), imed(9), ged(0.6)} {
		m := build[float32](s)
		a, b := noise[float32](1, 3, 20, 130), noise[float32](2, 3, 20, 130)
		dst := make([]float32, len(a.Data))
		testkit.NoAllocs(t, func() {
			must(m.Distance(a, b))
			must(m.Transform(dst, a))
			must(m.Template(dst, a))
		})
	}
}

func TestManyShapesAtOnce(t *testing.T) {
	m := build[float64](ged(0.6))
	var group sync.WaitGroup
	for range 4 {
		group.Go(func() {
			for n := 20; n < 60; n++ {
				a, b := noise[float64](1, 1, 3, n), noise[float64](2, 1, 3, n)
				if got, want := must(m.Distance(a, b)), definition(ged(0.6), a, b); !testkit.Near(got, want, 1e-12, 0) {
					t.Errorf("length %d: got %v, want %v", n, got, want)
				}
			}
		})
	}
	group.Wait()
}
