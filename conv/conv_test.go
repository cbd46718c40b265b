package conv_test

import (
	"encoding/json"
	"errors"
	"fmt"
	"image"
	"math"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/simdist/simdist/conv"
	"github.com/simdist/simdist/grid"
	"github.com/simdist/simdist/internal/base/isa"
	"github.com/simdist/simdist/internal/base/testkit"
)

type convolution[T grid.Float] interface {
	OutputShape(shape []int) ([]int, error)
	Apply(dst, src grid.Grid[T]) error
}

func must[V any](v V, err error) V {
	if err != nil {
		panic(err)
	}
	return v
}

func second[V any](_ V, err error) error { return err }

func outer[T grid.Float](taps [][]T) grid.Grid[T] {
	g := grid.Grid[T]{Data: []T{1}}
	for _, list := range taps {
		var data []T
		for _, u := range g.Data {
			for _, v := range list {
				data = append(data, u*v)
			}
		}
		g.Shape, g.Data = append(g.Shape, len(list)), data
	}
	return g
}

// routes returns the ways to convolve with one filter.
func routes[T grid.Float](options conv.Options, taps ...[]T) map[string]convolution[T] {
	return map[string]convolution[T]{
		"separable": must(conv.NewSeparable(options, taps...)),
		"long axes": must(conv.NewSeparable(options, taps...)).ForceRoute(func(int) bool { return true }),
		"some long": must(conv.NewSeparable(options, taps...)).ForceRoute(func(taps int) bool { return taps%2 == 1 }),
		"direct":    must(conv.NewFilter(options, outer(taps))).ForceRoute(false),
		"fourier":   must(conv.NewFilter(options, outer(taps))).ForceRoute(true),
	}
}

func apply[T grid.Float](c convolution[T], x grid.Grid[T]) grid.Grid[T] {
	y := grid.New[T](must(c.OutputShape(x.Shape)), x.Channels)
	for i := range y.Data {
		y.Data[i] = T(math.NaN())
	}
	return must(y, c.Apply(y, x))
}

func noise[T grid.Float](channels int, shape ...int) grid.Grid[T] {
	g := grid.New[T](shape, channels)
	g.Data = testkit.Normal[T](testkit.Rand(uint64(len(g.Data))), len(g.Data))
	return g
}

// agree compares relative to the greatest wanted value.
func agree[T grid.Float](got, want grid.Grid[T]) bool {
	slack := 64 * testkit.Epsilon[T]() * float64(max(slices.Max(want.Data), -slices.Min(want.Data), 1))
	return got.SameShape(want) && slices.EqualFunc(got.Data, want.Data, func(u, v T) bool { return math.Abs(float64(u-v)) <= slack })
}

func everywhere(t *testing.T, single, double func(*testing.T)) {
	testkit.EachISA(t, func(t *testing.T, _ isa.Set) {
		t.Run("float32", single)
		t.Run("float64", double)
	})
}

func TestAgainstSciPy(t *testing.T) {
	everywhere(t, testAgainstSciPy[float32], testAgainstSciPy[float64])
}

func testAgainstSciPy[T grid.Float](t *testing.T) {
	var cases []struct {
		conv.Options
		X, Y grid.Grid[T]
		Taps [][]T
	}
	if err := json.Unmarshal(must(os.ReadFile("testdata/scipy.json")), &cases); err != nil || len(cases) == 0 {
		t.Fatal(err)
	}
	for _, c := range cases {
		for name, route := range routes(c.Options, c.Taps...) {
			if got := apply(route, c.X); !agree(got, c.Y) {
				t.Errorf("%s, %+v, %v with %v: got %v, want %v", name, c.Options, c.X, c.Taps, got, c.Y)
			}
		}
	}
}

// These items take several tasks, tiles and blocks, which the routes cut in
// unrelated ways.
func TestLargeItems(t *testing.T) { everywhere(t, testLargeItems[float32], testLargeItems[float64]) }

func testLargeItems[T grid.Float](t *testing.T) {
	cases := []struct {
		x       grid.Grid[T]
		lengths []int
	}{
		{noise[T](2, 9, 20, 70), []int{3, 4, 2}},
		{noise[T](1, 30, 40, 9), []int{6, 1, 1}},
		{noise[T](3, 30, 530), []int{7, 4}},
		{noise[T](1, 5, 6, 400), []int{2, 3, 1}},
		{noise[T](1, 9, 1900), []int{5, 13}},
		{noise[T](1, 1, 72_000), []int{1, 26}},
	}
	if testing.Short() {
		cases = cases[:2]
	}
	for i, c := range cases {
		var taps [][]T
		for _, k := range c.lengths {
			taps = append(taps, noise[T](1, k).Data)
		}
		for edge := conv.Zero; edge <= conv.Wrap; edge++ {
			options := conv.Options{Size: conv.Size((i + int(edge)) % 3), Edge: edge}
			all := routes(options, taps...)
			want := apply(all["direct"], c.x)
			for _, name := range []string{"separable", "long axes", "some long", "fourier"} {
				if !agree(apply(all[name], c.x), want) {
					t.Errorf("%s, %+v, %s: it disagrees with the direct sum", name, options, c.x.Describe())
				}
			}
		}
	}
}

func TestThreads(t *testing.T) {
	x, taps := noise[float32](1, 700, 900), [][]float32{noise[float32](1, 11).Data, noise[float32](1, 2).Data}
	serial := routes(conv.Options{Edge: conv.Mirror, Threads: 1}, taps...)
	want := apply(serial["direct"], x)
	for name, route := range routes(conv.Options{Edge: conv.Mirror, Threads: 3}, taps...) {
		if got := apply(route, x); !agree(got, want) || !slices.Equal(got.Data, apply(serial[name], x).Data) {
			t.Errorf("%s: the result depends on the threads", name)
		}
	}
}

func TestSharedMemory(t *testing.T) {
	for name, route := range routes(conv.Options{Edge: conv.Wrap}, []float64{1, 2, 3}, []float64{4, 5}) {
		for _, shift := range []int{0, 3, -3} {
			x := noise[float64](1, 90, 80)
			want, memory := apply(route, x), slices.Concat(make([]float64, 3), x.Data, make([]float64, 3))
			src, dst := x, x
			src.Data, dst.Data = memory[3:][:len(x.Data)], memory[3+shift:][:len(x.Data)]
			if err := route.Apply(dst, src); err != nil || !slices.Equal(dst.Data, want.Data) {
				t.Errorf("%s with dst %d after src: wrong result, error %v", name, shift, err)
			}
		}
	}
}

func TestMissingValueStaysUnderTheFilter(t *testing.T) {
	x := noise[float32](2, 40, 150)
	x.Data[(20*150+70)*2+1] = float32(math.NaN())
	for name, route := range routes(conv.Options{}, []float32{1, 2, 3}, []float32{1, 2, 3, 4, 5}) {
		for i, v := range apply(route, x).Data {
			row, column := i/2/150, i/2%150
			if want := i%2 == 1 && 19 <= row && row <= 21 && 68 <= column && column <= 72; math.IsNaN(float64(v)) != want {
				t.Fatalf("%s: (%d, %d) of channel %d is %v", name, row, column, i%2, v)
			}
		}
	}
}

// Filtering axis by axis, each with an edge of its own, is checked against SciPy.
func TestAnEdgeForEachAxis(t *testing.T) {
	x, one := noise[float64](2, 6, 5, 7), []float64{1}
	taps := [][]float64{noise[float64](1, 4).Data, noise[float64](1, 9).Data, noise[float64](1, 3).Data}
	for i := range 15 {
		size, edges, want := conv.Size(i%2), []conv.Edge{conv.Edge(i % 5), conv.Edge(i / 3), conv.Edge((i + 2) % 5)}, x
		for axis, edge := range edges {
			alone := [][]float64{one, one, one}
			alone[axis] = taps[axis]
			want = apply(must(conv.NewSeparable(conv.Options{Size: size, Edge: edge}, alone...)), want)
		}
		for name, route := range routes(conv.Options{Size: size, Edge: conv.PerAxis(edges...)}, taps...) {
			if !agree(apply(route, x), want) {
				t.Errorf("%s is wrong with the edges %v", name, edges)
			}
		}
	}
}

func TestNormalizeLeavesMissingValuesOut(t *testing.T) {
	nan, taps := math.NaN(), []float64{1, 2, 3}
	x := grid.Series([]float64{4, 8, nan, math.Inf(1), nan, 5, 1, 3})
	for edge, want := range map[conv.Edge][]float64{
		conv.Zero: {6 * 16 / 3., 6 * 28 / 5., 6 * 8, nan, 6 * 5, 6 * 11 / 3., 20, 6 * 9 / 5.},
		conv.Wrap: {25, 6 * 28 / 5., 6 * 8, nan, 6 * 5, 6 * 11 / 3., 20, 13},
	} {
		options := conv.Options{Edge: edge, Normalize: true}
		for _, c := range []convolution[float64]{must(conv.NewSeparable(options, taps)), must(conv.NewFilter(options, grid.Series(taps)))} {
			got := grid.Convert[float64](x)
			must(0, c.Apply(got, got))
			if !slices.EqualFunc(got.Data, want, func(u, v float64) bool { return math.Abs(u-v) < 1e-13 || math.IsNaN(u) && math.IsNaN(v) }) {
				t.Errorf("%T, edge %d: got %v, want %v", c, edge, got.Data, want)
			}
		}
	}
}

func TestLongAxesKeepTheAccuracyOfASum(t *testing.T) {
	everywhere(t, testLongAxes[float32], testLongAxes[float64])
}

func testLongAxes[T grid.Float](t *testing.T) {
	const n, k = 6000, 301
	x, taps := noise[T](1, n), noise[T](1, k).Data
	x.Data[500], x.Data[2100], x.Data[2900] = 1e12, T(math.NaN()), T(math.Inf(-1))
	clear(x.Data[3500:4400])
	for i := 5000; i < 5600; i++ {
		x.Data[i] *= 1e-25
	}
	filter := must(conv.NewSeparable(conv.Options{Size: conv.Valid}, taps))
	if !filter.TakesFourier(n) {
		t.Fatal("it sums directly")
	}
	for i, got := range apply(filter, x).Data {
		var want, size float64
		for j, w := range taps {
			term := float64(w) * float64(x.Data[i+k-1-j])
			want, size = want+term, size+math.Abs(term)
		}
		if !testkit.Near(float64(got), want, 0, testkit.Tolerance[T]()*size) && !(math.IsNaN(want) && math.IsNaN(float64(got))) {
			t.Fatalf("output %d is %v, want %v", i, got, want)
		}
	}
}

func TestRouteFollowsTheFilterSize(t *testing.T) {
	for n, want := range map[int]bool{3: false, 5: false, 41: true} {
		if got := must(conv.NewFilter(conv.Options{}, noise[float64](1, n, n))).TakesFourier(384, 256); got != want {
			t.Errorf("%dx%d taps: the Fourier route is %v, want %v", n, n, got, want)
		}
	}
}

func TestNoAllocations(t *testing.T) {
	x, y := noise[float32](1, 100, 300), noise[float32](1, 100, 300)
	for _, route := range routes(conv.Options{Edge: conv.Reflect}, noise[float32](1, 5).Data, noise[float32](1, 9).Data) {
		testkit.NoAllocs(t, func() {
			must(0, route.Apply(y, x))
			must(0, route.Apply(y, y))
		})
	}
}

func TestGaussian(t *testing.T) {
	// From scipy.ndimage.gaussian_filter1d of an impulse.
	want := grid.Series([]float64{
		2.276875677129121e-05, 0.0017136432411788466, 0.037526277000273923, 0.2391027221645975, 0.4432691776743569,
		0.2391027221645975, 0.037526277000273923, 0.0017136432411788466, 2.276875677129121e-05,
	})
	if got := must(conv.Gaussian[float64](0.9, 0)); !agree(grid.Series(got), want) {
		t.Errorf("got %v, want %v", got, want.Data)
	}
	if got := must(conv.Gaussian[float32](1e-300, 1)); !slices.Equal(got, []float32{0, 1, 0}) {
		t.Errorf("a narrow Gaussian is %v", got)
	}
}

func TestRefusals(t *testing.T) {
	one, x := []float64{1}, noise[float64](1, 4, 5)
	errs := map[string]error{
		"size 3":         second(conv.NewSeparable(conv.Options{Size: 3}, one)),
		"edge -1":        second(conv.NewFilter(conv.Options{Edge: -1}, x)),
		"no axes":        second(conv.NewSeparable[float64](conv.Options{})),
		"axis 1 has no":  second(conv.NewSeparable(conv.Options{}, one, nil)),
		"tap 1 is NaN":   second(conv.NewSeparable(conv.Options{}, []float64{1, math.NaN()})),
		"tap 0 is +Inf":  second(conv.NewFilter(conv.Options{}, grid.Series([]float64{math.Inf(1)}))),
		"2 channels":     second(conv.NewFilter(conv.Options{}, noise[float64](2, 3))),
		"the filter: ":   second(conv.NewFilter(conv.Options{}, grid.Grid[float64]{})),
		"sigma is NaN":   second(conv.Gaussian[float64](math.NaN(), 0)),
		"sigma is 1e+09": second(conv.Gaussian[float64](1e9, 0)),
		"2 edges":        second(conv.NewSeparable(conv.Options{Edge: conv.PerAxis(conv.Wrap, conv.Zero)}, one)),
		"nor PerAxis":    second(conv.NewSeparable(conv.Options{Edge: conv.PerAxis(7)}, one)),
		"edge 9 ":        second(conv.NewSeparable(conv.Options{Edge: 9}, one)),
		"be negative":    second(conv.NewSeparable(conv.Options{Normalize: true}, []float64{1, -1})),
		"every tap is 0": second(conv.NewFilter(conv.Options{Normalize: true}, grid.Series([]float64{0}))),
		"NewSeparable":   new(conv.Separable[float64]).Apply(x, x),
		"NewFilter":      new(conv.Filter[float64]).Apply(x, x),
		"zero value":     new(conv.Separable[float64]).ApplyImage(&image.Gray{}, &image.Gray{}),
		"radius is -1":   second(conv.Gaussian[float64](1, -1)),
	}
	for words, err := range errs {
		if err == nil || !strings.Contains(err.Error(), words) {
			t.Errorf("got %v, want an error with %q", err, words)
		}
	}
	for name, route := range routes(conv.Options{Size: conv.Valid}, one, []float64{1, 2, 3}) {
		for i, err := range []error{
			route.Apply(x, x), route.Apply(noise[float64](2, 4, 3), x), route.Apply(x, noise[float64](1, 4)),
			route.Apply(x, noise[float64](1, 4, 2)), second(route.OutputShape([]int{0, 5})),
		} {
			if !errors.Is(err, grid.ErrShape) {
				t.Errorf("%s, call %d: got %v, want unlike shapes", name, i, err)
			}
		}
		if short := (grid.Grid[float64]{Shape: []int{4, 3}}); route.Apply(short, x) == nil || route.Apply(x, short) == nil {
			t.Errorf("%s: a grid without data was taken", name)
		}
	}
}

// BenchmarkRoutes shows where the Fourier transform overtakes the direct sum.
func BenchmarkRoutes(b *testing.B) {
	b.Run("float32", benchmarkRoutes[float32])
	b.Run("float64", benchmarkRoutes[float64])
}

func benchmarkRoutes[T grid.Float](b *testing.B) {
	for _, c := range []struct{ shape, lengths []int }{
		{[]int{384, 256}, []int{5, 11, 15, 19, 31}}, {[]int{32, 32}, []int{9, 17}}, {[]int{100_000}, []int{64, 128, 256}},
	} {
		x, y := noise[T](1, c.shape...), noise[T](1, c.shape...)
		for _, n := range c.lengths {
			taps := noise[T](1, slices.Repeat([]int{n}, len(c.shape))...)
			for _, fourier := range []bool{false, true} {
				f := must(conv.NewFilter(conv.Options{Threads: 1}, taps))
				chosen := must(conv.NewFilter(conv.Options{}, taps)).TakesFourier(c.shape...) == fourier
				f.ForceRoute(fourier)
				b.Run(fmt.Sprintf("%s/taps=%d/fourier=%v/chosen=%v", x.Describe(), n, fourier, chosen), func(b *testing.B) {
					for b.Loop() {
						must(0, f.Apply(y, x))
					}
				})
			}
		}
	}
}

// BenchmarkLongAxes does the same for an axis of a separable filter.
func BenchmarkLongAxes(b *testing.B) {
	b.Run("float32", benchmarkLongAxes[float32])
	b.Run("float64", benchmarkLongAxes[float64])
}

func benchmarkLongAxes[T grid.Float](b *testing.B) {
	for _, shape := range [][]int{{100_000, 1}, {1000, 1}, {1000, 500}} {
		x, y := noise[T](1, shape...), noise[T](1, shape...)
		for _, n := range []int{64, 128, 256, 512} {
			for _, fourier := range []bool{false, true} {
				filter := func() *conv.Separable[T] {
					return must(conv.NewSeparable(conv.Options{Threads: 1}, noise[T](1, n).Data, []T{1}))
				}
				f := filter().ForceRoute(func(taps int) bool { return fourier && taps > 1 })
				b.Run(fmt.Sprintf("%s/taps=%d/fourier=%v/chosen=%v", x.Describe(), n, fourier, filter().TakesFourier(shape...) == fourier), func(b *testing.B) {
					for b.Loop() {
						must(0, f.Apply(y, x))
					}
				})
			}
		}
	}
}
