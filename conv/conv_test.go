package conv_test

import (
	"encoding/json"
	"errors"
	"fmt"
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

// routes returns the three ways to convolve with one filter.
func routes[T grid.Float](options conv.Options, taps ...[]T) map[string]convolution[T] {
	return map[string]convolution[T]{
		"separable": must(conv.NewSeparable(options, taps...)),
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
			for _, name := range []string{"separable", "fourier"} {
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
