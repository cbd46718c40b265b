package metric_test

import (
	"math"
	"slices"
	"testing"

	"gonum.org/v1/gonum/floats"

	"github.com/simdist/simdist/grid"
	"github.com/simdist/simdist/internal/base/testkit"
	"github.com/simdist/simdist/internal/engine"
	"github.com/simdist/simdist/metric"
)

// masked gives s random weights, a third of them 0, and returns items that are
// missing there.
func masked[T grid.Float](s *setting, channels int, shape ...int) (a, b grid.Grid[T]) {
	s.weights, a, b = noise[float64](3, 1, shape...), noise[T](1, channels, shape...), noise[T](2, channels, shape...)
	for i, w := range s.weights.Data {
		if s.weights.Data[i] = 100 * w * w; i%3 == 1 {
			s.weights.Data[i], a.Data[i*channels], b.Data[(i+1)*channels-1] = 0, T(math.NaN()), T(math.Inf(1))
		}
	}
	return a, b
}

// eachField calls check for settings and layouts that between them reach every
// kind of factor, open and periodic, on a first, a middle and a last axis.
func eachField[T grid.Float](check func(s setting, a, b grid.Grid[T])) {
	for i, s := range []setting{imed(1), imed(1e-6), imed(3), imed(7.9), imed(8), imed(21), imed(400), ged(0.6), ged(1e-300), ged(0.05), ged(0.99)} {
		for j, l := range layouts {
			if testing.Short() && (i+j)%5 != 0 {
				continue
			}
			s, a, b := s, noise[T](1, l.channels, l.shape...), noise[T](2, l.channels, l.shape...)
			if (i+j)%3 == 0 {
				a, b = masked[T](&s, l.channels, l.shape...)
			}
			for axis := range l.shape {
				if (i+j/2+1)>>axis&1 == 1 || j == 9 && i%4 != 1 {
					s.wrap = append(s.wrap, axis)
				}
			}
			check(s, a, b)
		}
	}
}

func TestFields(t *testing.T) { everywhere(t, testFields[float32], testFields[float64]) }

func testFields[T grid.Float](t *testing.T) {
	eachField(func(s setting, a, b grid.Grid[T]) {
		m, delta := build[T](s), s.weigh(difference(a, b))
		size, filtered := norm(delta.Data), s.times(delta)
		want := math.Sqrt(floats.Dot(delta.Data, filtered))
		if got, zero := must(m.Distance(a, b)), must(m.Distance(a, a)); !testkit.Near(got, want, testkit.Tolerance[T]()/10, 0) || zero != 0 {
			t.Errorf("%v of %s: got %v, want %v; and %v to itself", s, a.Describe(), got, want, zero)
		}
		checkEmbedding(t, m, a, b, want)

		delta.Data = filtered
		floats.Scale(2, s.weigh(delta).Data)
		gradient, squared, err := m.Gradient(a.Data, a, b)
		scale := norm(delta.Data) + want*want/size
		if off := apart(gradient.Data, delta.Data) / scale; err != nil || !(off < testkit.Tolerance[T]()) || !testkit.Near(squared, want*want, testkit.Tolerance[T](), 0) {
			t.Errorf("%v of %s: the gradient is off by %v (%v), and d² is %v, want %v", s, a.Describe(), off, err, squared, want*want)
		}
	})
}

func TestGradientByFiniteDifferences(t *testing.T) {
	globe := ged(0.7)
	globe.wrap = []int{1}
	masked[float64](&globe, 2, 5, 40)
	a, b := noise[float64](1, 2, 5, 40), noise[float64](2, 2, 5, 40)
	for i, m := range []differentiable[float64]{
		metric.NewEuclidean[float64](), must(metric.NewWeightedEuclidean[float64](globe.weights)),
		build[float64](imed(1.5)), build[float64](globe),
		must(metric.NewFilter(grid.Grid[float64]{Shape: []int{3, 3}, Data: []float64{1, 0.5, 0, -1, 6, -1, 0, 0.5, 1}})),
	} {
		gradient, _, err := m.Gradient(nil, a, b)
		if err != nil {
			t.Fatal(err)
		}
		for at, got := range gradient.Data {
			loss := func(step float64) float64 {
				moved := grid.Convert[float64](a)
				moved.Data[at] += step
				return math.Pow(must(m.Distance(moved, b)), 2)
			}
			if want := loss(0.5) - loss(-0.5); !testkit.Near(got, want, 0, 1e-8) { // exact for a quadratic
				t.Fatalf("metric %d: value %d is %v, want %v", i, at, got, want)
			}
		}
		testkit.NoAllocs(t, func() { _, _, err = m.Gradient(gradient.Data, a, b) })
	}
}

func TestGradientOfBadItems(t *testing.T) {
	m, fine := build[float32](imed(1)), grid.Series([]float32{1, 2})
	for words, item := range map[string][]float32{"position [1]": {0, float32(math.NaN())}, "unlike shapes": {1}, "too large": {3e38, 3e38}} {
		_, _, err := m.Gradient(nil, grid.Series(item), fine)
		wantError(t, err, words)
	}
}

func TestTransformsOfFields(t *testing.T) {
	for _, s := range []setting{imed(1), imed(0.4, 1.5), ged(0.6), ged(0.95)} {
		for i, shape := range [][]int{{5, 8}, {61, 90}, {1, 37}} {
			s.wrap = [][]int{{1}, {0, 1}, {1, 0}}[i]
			a, b := masked[float64](&s, 2, shape...)
			m, want, weighted := build[float64](s), definition(s, a, b), s.weigh(grid.Convert[float64](a))
			x, y := must(m.Transform(nil, a)), must(m.Transform(nil, b))
			if got := apart(x.Data, y.Data); !testkit.Near(got, want, 1e-12, 0) {
				t.Errorf("%v of %v: the transforms are %v apart, want %v", s, shape, got, want)
			}
			unweighted := s
			unweighted.weights = grid.Grid[float64]{}
			if twice := must(build[float64](unweighted).Transform(nil, x)).Data; apart(twice, s.times(weighted)) > 1e-12*norm(twice) {
				t.Errorf("%v of %v: the transform is not the symmetric root", s, shape)
			}
			for at, got := range must(m.Inverse(x.Data, x)).Data {
				if math.IsNaN(got) != (s.weights.Data[at/2] == 0) || math.Abs(got-a.Data[at]) > 1e-6 {
					t.Fatalf("%v of %v: value %d comes back as %v, want %v", s, shape, at, got, a.Data[at])
				}
			}
			if got := apart(must(m.Template(nil, a)).Data, must(m.Template(nil, b)).Data); i == 1 && !testkit.Near(got, want, 0.02, 0) {
				t.Errorf("%v: the templates are %v apart, want about %v", s, got, want)
			}
		}
	}
	s := imed(1)
	s.wrap = []int{0}
	if got := must(build[float64](s).Template(nil, grid.Series([]float64{1, 0, 0, 0, 0, 0}))).Data; got[5] != got[1] || got[1] == 0 {
		t.Errorf("the template does not wrap: %v", got)
	}
}

func TestWeightedEuclidean(t *testing.T) {
	nan := float32(math.NaN())
	a, b := grid.Series([]float32{1, nan, 5}), grid.Series([]float32{3, 7, 4})
	m := must(metric.NewWeightedEuclidean[float32](grid.Series([]float64{4, 0, 9})))
	if d, x := must(m.Distance(a, b)), must(m.Transform(nil, a)); d != 5 || !slices.Equal(x.Data, []float32{2, 0, 15}) {
		t.Errorf("the distance is %v, and the transform %v", d, x.Data)
	}
	if must(engine.Of[float32](m).Embedding(a)).Identity {
		t.Error("a search would skip the weights")
	}
	wantError(t, second(m.Distance(a, grid.Series([]float32{0, nan, nan}))), "second item", "position [2]")
	wantError(t, second(m.Distance(grid.Series([]float32{1}), grid.Series([]float32{1}))), "the weights are 3")

	// The root of the second weight is below the range of float32.
	m = must(metric.NewWeightedEuclidean[float32](grid.Series([]float64{1, 1e-100})))
	if d := must(m.Distance(grid.Series([]float32{0, 0x1p120}), grid.Series([]float32{0, 0}))); !testkit.Near(d, 0x1p120*1e-50, 1e-14, 0) {
		t.Errorf("a faint position gives %v", d)
	}
}

// A mode of a periodic axis has the eigenvalue ĝ(ω), here at ω = π. The weights
// make the difference ±√18, which no float holds.
func TestCancellationOnAPeriodicAxis(t *testing.T) {
	everywhere(t, testPeriodicCancellation[float32], testPeriodicCancellation[float64])
}

func testPeriodicCancellation[T grid.Float](t *testing.T) {
	const n, r = 40, 1 - 0x1p-40
	for _, c := range []struct {
		setting
		eigenvalue float64
	}{
		{imed(2.5), 2 * math.Exp(-2.5*2.5*math.Pi*math.Pi/2)},
		{imed(9), 2 * math.Exp(-81*math.Pi*math.Pi/2)},
		{ged(r), (1 - r) / (1 + r)},
	} {
		c.wrap, c.weights = []int{0}, grid.Series(slices.Repeat([]float64{2, 18}, n/2))
		got := must(build[T](c.setting).Distance(grid.Series(slices.Repeat([]T{3, -1}, n/2)), grid.Series(make([]T, n))))
		if want := math.Sqrt(18 * n * c.eigenvalue); !testkit.Near(got, want, testkit.Tolerance[T](), 0) {
			t.Errorf("%v: got %v, want %v", c.setting, got, want)
		}
	}
}

func TestBadFields(t *testing.T) {
	for words, weights := range map[string]grid.Grid[float64]{
		"-1 at position [1]": grid.Series([]float64{1, -1}),
		"(NaN)":              grid.Series([]float64{math.NaN()}),
		"all 0":              grid.Series([]float64{0, 0}),
		"scale them":         grid.Series([]float64{1e80}),
		"2 channels":         {Shape: []int{1}, Channels: 2, Data: []float64{1, 1}},
		"no axes":            {Data: []float64{1}},
	} {
		wantError(t, second(metric.NewIMED[float32](metric.IMEDOptions{Weights: weights})), "weights", words)
		wantError(t, second(metric.NewWeightedEuclidean[float32](weights)), "weights", words)
	}
	wantError(t, second(metric.NewGED[float32](metric.GEDOptions{Wrap: []int{-1}})), "wrap")
	wantError(t, second(metric.NewGED[float32](metric.GEDOptions{Wrap: []int{1, 1}})), "wrap")
	m, x := must(metric.NewGED[float32](metric.GEDOptions{Wrap: []int{1}})), noise[float32](1, 1, 4)
	wantError(t, second(m.Distance(x, x)), "wrap names axis 1")
	wantError(t, second(m.Template(nil, x)), "wrap names axis 1")
}

func TestZeroValuesNameTheirConstructor(t *testing.T) {
	x := noise[float64](1, 1, 3)
	for name, m := range map[string]differentiable[float64]{
		"NewEuclidean": new(metric.Euclidean[float64]), "NewFilter": new(metric.Filter[float64]),
		"NewIMED": new(metric.IMED[float64]), "NewGED": new(metric.GED[float64]),
	} {
		_, _, err := m.Gradient(nil, x, x)
		errs := []error{err, second(m.Distance(x, x)), second(m.Transform(nil, x))}
		if m, ok := m.(separable[float64]); ok {
			errs = append(errs, second(m.Inverse(nil, x)), second(m.Template(nil, x)), second(m.TemplateTaps(0)))
		}
		for _, err := range errs {
			wantError(t, err, name)
		}
	}
}
