package fuzz

import (
	"math"
	"math/rand/v2"
	"testing"

	"github.com/simdist/simdist/conv"
	"github.com/simdist/simdist/grid"
	"github.com/simdist/simdist/internal/base/isa"
	"github.com/simdist/simdist/internal/base/testkit"
	"github.com/simdist/simdist/internal/engine"
	"github.com/simdist/simdist/metric"
)

// imageShape returns up to three axes with about the given number of positions
// at most, of which any may be long.
func imageShape(rng *rand.Rand, positions int) []int {
	shape := make([]int, 1+rng.IntN(3))
	for _, axis := range rng.Perm(len(shape)) {
		shape[axis] = max(int(math.Pow(float64(positions), math.Sqrt(rng.Float64()))), 1)
		positions /= shape[axis]
	}
	return shape
}

func imageNoise[T grid.Float](t *testing.T, rng *rand.Rand, shape []int, channels int) grid.Grid[T] {
	g := grid.New[T](shape, channels)
	g.Data = testkit.Guarded(t, testkit.Normal[T](rng, len(g.Data)), rng.IntN(2) == 0)
	return g
}

// imagePlace returns the position of a flat index.
func imagePlace(i int, shape []int) []int {
	place := make([]int, len(shape))
	for axis := len(shape) - 1; axis >= 0; axis-- {
		place[axis], i = i%shape[axis], i/shape[axis]
	}
	return place
}

// imageEverywhere runs a check from one seed on each set and in each precision.
func imageEverywhere(f *testing.F, single, double func(*testing.T, *rand.Rand)) {
	for seed := range uint64(40) {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, seed uint64) {
		testkit.EachISA(t, func(t *testing.T, _ isa.Set) {
			single(t, testkit.Rand(seed))
			double(t, testkit.Rand(seed))
		})
	})
}

func FuzzConvolution(f *testing.F) {
	imageEverywhere(f, checkConvolution[float32], checkConvolution[float64])
}

func checkConvolution[T grid.Float](t *testing.T, rng *rand.Rand) {
	options := conv.Options{Size: conv.Size(rng.IntN(3)), Edge: conv.Edge(rng.IntN(5))}
	x := imageNoise[T](t, rng, imageShape(rng, 1500), 1+rng.IntN(3))
	want, filter := grid.Convert[float64](x), grid.Grid[T]{Data: []T{1}}
	var taps [][]T
	size := 1.0
	for axis, n := range x.Shape {
		k := 1 + rng.IntN(36/len(x.Shape)/len(x.Shape))
		if options.Size == conv.Valid {
			k = min(k, n)
		}
		list := testkit.Normal[T](rng, k)
		var product []T
		for i := range k * len(filter.Data) {
			product = append(product, filter.Data[i/k]*list[i%k])
		}
		taps, filter = append(taps, list), grid.Grid[T]{Shape: append(filter.Shape, k), Data: product}
		want, size = convolveAxis(options, want, axis, list), size*float64(k+2)
	}
	separable, err := conv.NewSeparable(options, taps...)
	if err != nil {
		t.Fatal(err)
	}
	dense, err := conv.NewFilter(options, filter)
	if err != nil {
		t.Fatal(err)
	}
	for route, apply := range []func(dst, src grid.Grid[T]) error{separable.Apply, dense.Apply} {
		got := imageNoise[T](t, rng, want.Shape, x.Channels)
		if err := apply(got, x); err != nil {
			t.Fatal(err)
		}
		for i, v := range got.Data {
			if !testkit.Near(float64(v), want.Data[i], 0, 30*size*testkit.Epsilon[T]()) {
				t.Fatalf("route %d, %+v, %s with %v taps: value %d is %v, want %v", route, options, x.Describe(), filter.Shape, i, v, want.Data[i])
			}
		}
	}
}

// convolveAxis is the definition, which walks back into the item one reflection
// at a time.
func convolveAxis[T grid.Float](options conv.Options, x grid.Grid[float64], axis int, taps []T) grid.Grid[float64] {
	n, k, shape := x.Shape[axis], len(taps), append([]int(nil), x.Shape...)
	shape[axis] = []int{conv.Same: n, conv.Full: n + k - 1, conv.Valid: n - k + 1}[options.Size]
	centre := []int{conv.Same: k / 2, conv.Full: 0, conv.Valid: k - 1}[options.Size]
	y, inner := grid.New[float64](shape, x.Channels), grid.Grid[T]{Shape: shape[axis+1:]}.Positions()*x.Channels
	for at := range y.Data {
		for j, tap := range taps {
			i := at/inner%shape[axis] + centre - j
			for options.Edge != conv.Zero && (i < 0 || i >= n) {
				if i < 0 {
					i = []int{conv.Reflect: -1 - i, conv.Mirror: -i, conv.Nearest: 0, conv.Wrap: i + n}[options.Edge]
				} else {
					i = []int{conv.Reflect: 2*n - 1 - i, conv.Mirror: 2*n - 2 - i + 1/n, conv.Nearest: n - 1, conv.Wrap: i - n}[options.Edge]
				}
			}
			if 0 <= i && i < n {
				y.Data[at] += float64(tap) * x.Data[(at/inner/shape[axis]*n+i)*inner+at%inner]
			}
		}
	}
	return y
}

func FuzzImageMetrics(f *testing.F) {
	imageEverywhere(f, checkImageMetric[float32], checkImageMetric[float64])
}

// imageMetric returns IMED or GED with random parameters, and its filter.
func imageMetric[T grid.Float](rng *rand.Rand, axes int) (m metric.Transformer[T], g func(axis int, k float64) float64, err error) {
	values := make([]float64, axes)
	if rng.IntN(2) == 0 {
		for i := range values {
			values[i] = math.Exp(1 + 2*max(min(rng.NormFloat64(), 4), -4))
		}
		m, err = metric.NewIMED[T](metric.IMEDOptions{Sigma: values})
		return m, func(axis int, k float64) float64 {
			return math.Exp(-k*k/(2*values[axis]*values[axis])) / (math.Sqrt(2*math.Pi) * values[axis])
		}, err
	}
	for i := range values {
		values[i] = 1 / (1 + math.Exp(min(max(3*rng.NormFloat64(), -20), 20)))
	}
	m, err = metric.NewGED[T](metric.GEDOptions{Decay: values})
	return m, func(axis int, k float64) float64 { return math.Pow(values[axis], k) }, err
}

// denseForm returns δᵀGδ with every entry of G, and the sum of the terms' magnitudes.
func denseForm[T grid.Float](a, b grid.Grid[T], g func(axis int, k float64) float64) (form, size float64) {
	places, taps := make([][]int, a.Positions()), make([][]float64, len(a.Shape))
	for i := range places {
		places[i] = imagePlace(i, a.Shape)
	}
	for axis, n := range a.Shape {
		for k := range n {
			taps[axis] = append(taps[axis], g(axis, float64(k)))
		}
	}
	delta := func(i, c int) float64 { return float64(a.Data[i*a.Channels+c]) - float64(b.Data[i*a.Channels+c]) }
	for i, p := range places {
		for j, q := range places {
			entry := 1.0
			for axis := range p {
				entry *= taps[axis][max(p[axis]-q[axis], q[axis]-p[axis])]
			}
			for c := 0; c < a.Channels && entry > 1e-100; c++ {
				term := entry * delta(i, c) * delta(j, c)
				form, size = form+term, size+math.Abs(term)
			}
		}
	}
	return form, size
}

func imageApart[T grid.Float](x, y []T) (d float64) {
	for i, v := range x {
		d = math.Hypot(d, float64(v)-float64(y[i]))
	}
	return d
}

func checkImageMetric[T grid.Float](t *testing.T, rng *rand.Rand) {
	shape, channels := imageShape(rng, 450), 1+rng.IntN(3)
	a, b := imageNoise[T](t, rng, shape, channels), imageNoise[T](t, rng, shape, channels)
	offset, scale := T([]float64{0, 0, 1e3, 1e9}[rng.IntN(4)]), T([]float64{1, 1, 1e-8, 1e-25, 1e25}[rng.IntN(5)])
	for i := range a.Data {
		a.Data[i], b.Data[i] = (a.Data[i]+offset)*scale, (b.Data[i]+offset)*scale
	}
	m, g, err := imageMetric[T](rng, len(shape))
	if err != nil {
		t.Fatal(err)
	}
	form, size := denseForm(a, b, g)
	got, err := m.Distance(a, b)
	if err != nil || !testkit.Near(got*got, form, testkit.Tolerance[T](), 1e-13*size) {
		t.Fatalf("%T of %s: got %v, %v, want %v", m, a.Describe(), got, err, math.Sqrt(form))
	}

	e, err := engine.Of[T](m).Embedding(a)
	if err != nil {
		t.Fatal(err)
	}
	x, y, zeros := testkit.Guarded(t, make([]T, e.Len), true), make([]T, e.Len), make([]T, len(a.Data))
	e.Apply(x, a.Data)
	e.Apply(y, b.Data)
	slack := e.Error * (imageApart(a.Data, zeros) + imageApart(b.Data, zeros))
	if d := imageApart(x, y); !testkit.Near(d*d, form, 0, 1e-13*size+slack*(2*got+slack)) {
		t.Errorf("%T of %s: the embeddings are %v apart, want %v within %v", m, a.Describe(), d, got, slack)
	}

	if offset != 0 || len(a.Data) > 150 {
		return
	}
	u, errU := m.Transform(nil, a)
	v, errV := m.Transform(nil, b)
	if errU != nil || errV != nil {
		t.Fatal(errU, errV)
	}
	if d := imageApart(u.Data, v.Data); !testkit.Near(d, got, testkit.Tolerance[T](), slack) {
		t.Errorf("%T of %s: the transforms are %v apart, want %v", m, a.Describe(), d, got)
	}
}
