package metric_test

import (
	"math"
	"slices"
	"testing"

	"gonum.org/v1/gonum/mat"

	"github.com/simdist/simdist/grid"
	"github.com/simdist/simdist/internal/base/testkit"
)

// The paper's Algorithm 1: the root of the whole matrix, from its eigenvalues.
func TestTransformIsTheDenseRoot(t *testing.T) {
	x := noise[float64](1, 1, 7, 10)
	n := len(x.Data)
	for _, s := range []setting{imed(1), imed(0.5, 1.5), ged(0.6), ged(0.9, 0.1)} {
		g := mat.NewSymDense(n, nil)
		for i := range n {
			for j := range i + 1 {
				g.SetSym(i, j, s.tap(0, i/10-j/10)*s.tap(1, i%10-j%10))
			}
		}
		var root mat.SymDense
		if err := root.PowPSD(g, 0.5); err != nil {
			t.Fatal(err)
		}
		var want mat.VecDense
		want.MulVec(&root, mat.NewVecDense(n, x.Data))
		if off := apart(must(build[float64](s).Transform(nil, x)).Data, want.RawVector().Data); off > 1e-12 {
			t.Errorf("%v: off by %v", s, off)
		}
	}
}

func TestTransformTwiceIsG(t *testing.T) { everywhere(t, testTwice[float32], testTwice[float64]) }

func testTwice[T grid.Float](t *testing.T) {
	for i, s := range []setting{imed(1), imed(0.3), imed(4), imed(21), imed(1e5), ged(0.6), ged(1e-300)} {
		m := build[T](s)
		for j, l := range layouts[:7] {
			if (i+j)%2 != 0 || testing.Short() && slices.Max(l.shape) > 100 {
				continue
			}
			x := noise[T](1, l.channels, l.shape...)
			want := s.times(grid.Convert[float64](x))
			y := must(m.Transform(nil, x))
			must(m.Transform(y.Data, y))
			if off := apart(y.Data, want) / norm(want); !(off < testkit.Tolerance[T]()/10) {
				t.Errorf("%v of %s: off by %v", s, x.Describe(), off)
			}
		}
	}
}

func TestLongAxes(t *testing.T) {
	if testing.Short() {
		t.Skip("the decompositions are slow under an emulator")
	}
	x := noise[float64](1, 2, 8192)
	for _, s := range []setting{imed(1), imed(3), imed(10), ged(0.8)} {
		m, want := build[float64](s), s.times(x)
		y := must(m.Transform(nil, x))
		if off := apart(must(m.Transform(nil, y)).Data, want) / norm(want); !(off < 1e-12) {
			t.Errorf("%v: off by %v", s, off)
		}
	}
	m := build[float64](imed(1))
	if off := apart(must(m.Inverse(nil, must(m.Transform(nil, x)))).Data, x.Data) / norm(x.Data); !(off < 1e-12) {
		t.Errorf("the way back is off by %v", off)
	}
	wantError(t, second(m.Transform(nil, noise[float64](1, 1, 2, 8193))), "axis 1", "8192", "template")
	wantError(t, second(build[float64](ged(0.999)).Transform(nil, x)), "2048", "template")
}

func TestInverse(t *testing.T) {
	x := noise[float64](1, 3, 13, 40)
	for _, s := range []setting{imed(1), imed(0.2, 2), ged(0.6), ged(0.99)} {
		m := build[float64](s)
		if off := apart(must(m.Inverse(nil, must(m.Transform(nil, x)))).Data, x.Data) / norm(x.Data); !(off < 1e-10) {
			t.Errorf("%v: off by %v", s, off)
		}
	}
	single, m := grid.Convert[float32](x), build[float32](imed(1))
	if off := apart(must(m.Inverse(nil, must(m.Transform(nil, single)))).Data, x.Data) / norm(x.Data); !(off < 1e-5) {
		t.Errorf("float32: off by %v", off)
	}
}

// Where G is singular the way back loses detail, but adds none, and what it
// loses is nothing to the metric.
func TestInverseFloor(t *testing.T) {
	x := noise[float64](1, 1, 40, 30)
	for _, s := range []setting{imed(3), imed(8), imed(1e5)} {
		m := build[float64](s)
		back := must(m.Inverse(nil, must(m.Transform(nil, x))))
		if lost := must(m.Distance(back, x)); norm(back.Data) > norm(x.Data) || lost > 1e-6*norm(x.Data) {
			t.Errorf("%v: the norm goes from %v to %v, at a distance of %v", s, norm(x.Data), norm(back.Data), lost)
		}
	}
}

// The wanted taps are from NumPy: ifft(sqrt(fft(g))) at a period of 4,096.
func TestTemplateTaps(t *testing.T) {
	for _, c := range []struct {
		setting
		count int
		want  []float64 // from the middle on
	}{
		{imed(1), 5, []float64{0.55190572, 0.21710922, 0.00530669}},
		{imed(2), 9, []float64{0.28209269, 0.21969770, 0.10377496}},
		{imed(10), 41, []float64{0.05641896, 0.05585758, 0.05420674}},
		{ged(math.Exp(-2)), 5, []float64{0.99538399, 0.06751092, 0.00685774}},
		{ged(0.6), 15, []float64{0.89165159, 0.28237941, 0.12948947}},
		{ged(0.95), 143, []float64{0.51485398, 0.31121059, 0.24387544}},
	} {
		taps := must(build[float32](c.setting).TemplateTaps(1))
		if len(taps) != c.count || apart(c.want, taps[c.count/2:]) > 1e-7 || taps[0] != taps[c.count-1] {
			t.Errorf("%v: got %v, want %d taps with %v", c.setting, taps, c.count, c.want)
		}
	}
	if taps := must(build[float64](imed(1e-6)).TemplateTaps(0)); len(taps) != 1 {
		t.Errorf("a narrow filter has the template %v, want one tap", taps)
	}
	wantError(t, second(build[float64](imed(1, 2)).TemplateTaps(2)), "axis 2")
	wantError(t, second(build[float64](ged(0.99999)).TemplateTaps(0)), "decay", "0.9999")
}

func TestTemplate(t *testing.T) {
	m := build[float64](imed(1, 2))
	rows, columns := must(m.TemplateTaps(0)), must(m.TemplateTaps(1))
	impulse := grid.New[float64]([]int{len(rows), len(columns)}, 1)
	impulse.Data[len(impulse.Data)/2] = 1
	for i, got := range must(m.Template(impulse.Data, impulse)).Data {
		if want := rows[i/len(columns)] * columns[i%len(columns)]; math.Abs(got-want) > 1e-15 {
			t.Errorf("tap %d is %v, want %v", i, got, want)
		}
	}
	m = build[float64](imed(1))
	a, b := noise[float64](1, 1, 40, 40), noise[float64](2, 1, 40, 40)
	if got, want := apart(must(m.Template(nil, a)).Data, must(m.Template(nil, b)).Data), definition(imed(1), a, b); !testkit.Near(got, want, 0.02, 0) {
		t.Errorf("the templates are %v apart, want about %v", got, want)
	}
}
