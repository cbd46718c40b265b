package bench

import (
	"fmt"
	"slices"
	"testing"

	"github.com/simdist/simdist/asm"
	"github.com/simdist/simdist/conv"
	"github.com/simdist/simdist/grid"
	"github.com/simdist/simdist/internal/base/isa"
	"github.com/simdist/simdist/internal/base/scratch"
	"github.com/simdist/simdist/internal/base/testkit"
	"github.com/simdist/simdist/internal/engine"
	"github.com/simdist/simdist/metric"
	"github.com/simdist/simdist/tdml"
)

func convNoise[T grid.Float](seed uint64, channels int, shape ...int) grid.Grid[T] {
	g := grid.New[T](shape, channels)
	copy(g.Data, testkit.Normal[T](testkit.Rand(seed), len(g.Data)))
	return g
}

// convTime times the call that prepare returns, on each instruction set, after a
// first call that may plan.
func convTime(b *testing.B, name string, prepare func(isa.Set) (func() error, error)) {
	b.Run(name, func(b *testing.B) {
		testkit.EachISA(b, func(b *testing.B, set isa.Set) {
			call, err := prepare(set)
			if err == nil {
				err = call()
			}
			for err == nil && b.Loop() {
				err = call()
			}
			if err != nil {
				b.Fatal(err)
			}
		})
	})
}

func BenchmarkConvKernels(b *testing.B) {
	b.Run("float32", benchmarkConvKernels[float32])
	b.Run("float64", benchmarkConvKernels[float64])
}

func benchmarkConvKernels[T grid.Float](b *testing.B) {
	const n, width = 1024, 256
	src, dst, ones := scratch.Aligned[T](3*n), scratch.Aligned[T](n), scratch.Aligned[T](n)
	copy(src, convNoise[T](1, 1, 3*n).Data)
	for i := 0; i < n; i += 2 {
		ones[i] = 1
	}
	taps, offsets, state := src[:9], []int{0, 1, 2, 3, 4, 5, 6, 7, 8}, scratch.Aligned[T](width)
	for _, k := range []struct {
		name string
		call func(isa.Set)
	}{
		{"Filter", func(set isa.Set) { asm.Filter(set, dst, src, taps, offsets, 1, n, 0, 0) }},
		{"FilterRow", func(set isa.Set) { asm.FilterRow(set, dst, src, dst, taps, offsets[:1], 9, 1, n, 0, 0) }},
		{"FilterSquares", func(set isa.Set) { asm.FilterSquares(set, src, dst, taps, n) }},
		{"FilterColumns", func(set isa.Set) { asm.FilterColumns(set, dst, src, src, taps, width, width, width) }},
		{"GEMM", func(set isa.Set) { asm.GEMM(set, dst, src, src[n:], 16, 32, 64, 64, 32, 64) }},
		{"Recur", func(set isa.Set) { asm.Recur(set, dst, src, state, 4, width, width, 0.8, 0.6, 1e-30) }},
		{"RecurRow", func(set isa.Set) { asm.RecurRow(set, dst, src, 0, 0.8, 0.6, 1e-30) }},
		{"Transpose", func(set isa.Set) { asm.Transpose(set, dst, src, 32, 32, 32, 32) }},
		{"FlushedDifference", func(set isa.Set) { asm.FlushedDifference(set, dst, src[:n], src[n:], 1e-15) }},
		{"WeightedDifference", func(set isa.Set) { asm.WeightedDifference(set, dst, src[:n], src[n:], ones, 1e-15) }},
		{"WeightedDistance", func(set isa.Set) { asm.WeightedDistance(set, src[:n], src[n:], ones, 1e-15) }},
		{"Weigh", func(set isa.Set) { asm.Weigh(set, dst, src[:n], ones) }},
		{"Mirror", func(set isa.Set) { asm.Mirror(set, dst, src[:n]) }},
		{"FlushedDistance", func(set isa.Set) { asm.FlushedDistance(set, src[:n], src[n:], 1e-15) }},
	} {
		convTime(b, k.name, func(set isa.Set) (func() error, error) {
			return func() error { k.call(set); return nil }, nil
		})
	}
}

func BenchmarkSeparable(b *testing.B) {
	b.Run("float32", benchmarkSeparable[float32])
	b.Run("float64", benchmarkSeparable[float64])
}

func benchmarkSeparable[T grid.Float](b *testing.B) {
	for _, shape := range [][]int{{16, 16}, {112, 92}, {384, 256}, {501, 733}, {1080, 1920}} {
		src, dst := convNoise[T](1, 1, shape...), grid.New[T](shape, 1)
		for _, k := range []int{5, 9, 31} {
			convTime(b, fmt.Sprintf("%s/taps=%d", src.Describe(), k), func(isa.Set) (func() error, error) {
				taps := convNoise[T](2, 1, k).Data
				blur, err := conv.NewSeparable(conv.Options{Threads: 1}, taps, taps)
				return func() error { return blur.Apply(dst, src) }, err
			})
		}
	}
}

func BenchmarkImageMetrics(b *testing.B) {
	b.Run("float32", benchmarkImageMetrics[float32])
	b.Run("float64", benchmarkImageMetrics[float64])
}

func benchmarkImageMetrics[T grid.Float](b *testing.B) {
	imed := func(sigma float64) func() (metric.Transformer[T], error) {
		return func() (metric.Transformer[T], error) {
			return metric.NewIMED[T](metric.IMEDOptions{Sigma: []float64{sigma}})
		}
	}
	for _, m := range []struct {
		name string
		make func() (metric.Transformer[T], error)
	}{
		{"ed", func() (metric.Transformer[T], error) { return metric.NewEuclidean[T](), nil }},
		{"imed", imed(1)},
		{"imed4", imed(4)},
		{"imed20", imed(20)},
		{"ged", func() (metric.Transformer[T], error) { return metric.NewGED[T](metric.GEDOptions{}) }},
	} {
		for _, layout := range [][]int{{1, 16, 16}, {1, 32, 32}, {1, 112, 92}, {1, 384, 256}, {3, 384, 256}, {1, 8000}} {
			x, y := convNoise[T](1, layout[0], layout[1:]...), convNoise[T](2, layout[0], layout[1:]...)
			for _, work := range []string{"distance", "embed", "transform"} {
				convTime(b, fmt.Sprintf("%s/%s/%s", work, m.name, x.Describe()), func(isa.Set) (func() error, error) {
					d, err := m.make()
					if err != nil {
						return nil, err
					}
					return imageWork(work, d, x, y)
				})
			}
		}
	}
}

func imageWork[T grid.Float](work string, m metric.Transformer[T], x, y grid.Grid[T]) (func() error, error) {
	switch work {
	case "distance":
		return func() error { _, err := m.Distance(x, y); return err }, nil
	case "transform":
		dst := make([]T, len(x.Data))
		return func() error { _, err := m.Transform(dst, x); return err }, nil
	}
	e, err := engine.Of[T](m).Embedding(x)
	dst := make([]T, e.Len)
	return func() error { e.Apply(dst, x.Data); return nil }, err
}

// BenchmarkFields sets weights, periodic axes and gradients beside a plain distance.
func BenchmarkFields(b *testing.B) {
	b.Run("float32", benchmarkFields[float32])
	b.Run("float64", benchmarkFields[float64])
}

type differentiable[T grid.Float] interface {
	metric.Distance[T]
	Gradient(dst []T, a, b grid.Grid[T]) (grid.Grid[T], float64, error)
}

func benchmarkFields[T grid.Float](b *testing.B) {
	x, y, mask := convNoise[T](1, 1, 384, 256), convNoise[T](2, 1, 384, 256), convNoise[float64](3, 1, 384, 256)
	dst := make([]T, len(x.Data))
	for i, w := range mask.Data {
		mask.Data[i] = max(w+0.5, 0)
	}
	imed := func(o metric.IMEDOptions) func() (differentiable[T], error) {
		return func() (differentiable[T], error) { return metric.NewIMED[T](o) }
	}
	ged := func(o metric.GEDOptions) func() (differentiable[T], error) {
		return func() (differentiable[T], error) { return metric.NewGED[T](o) }
	}
	for _, m := range []struct {
		name string
		make func() (differentiable[T], error)
	}{
		{"imed", imed(metric.IMEDOptions{})},
		{"imed,mask", imed(metric.IMEDOptions{Weights: mask})},
		{"imed,wrap0", imed(metric.IMEDOptions{Wrap: []int{0}})},
		{"imed,wrap1", imed(metric.IMEDOptions{Wrap: []int{1}})},
		{"imed4", imed(metric.IMEDOptions{Sigma: []float64{4}})},
		{"imed20", imed(metric.IMEDOptions{Sigma: []float64{20}})},
		{"imed20,wrap", imed(metric.IMEDOptions{Sigma: []float64{20}, Wrap: []int{0, 1}})},
		{"ged", ged(metric.GEDOptions{})},
		{"ged,wrap", ged(metric.GEDOptions{Wrap: []int{0, 1}})},
		{"filter", func() (differentiable[T], error) {
			return metric.NewFilter(grid.Grid[T]{Shape: []int{3, 3}, Data: []T{0, 1, 0, 1, 5, 1, 0, 1, 0}})
		}},
		{"tdml", func() (differentiable[T], error) {
			return tdml.New[T](tdml.Spectrum{Shape: x.Shape, Weights: slices.Repeat([]float64{1}, len(dst))})
		}},
	} {
		convTime(b, m.name+"/distance", func(isa.Set) (func() error, error) {
			d, err := m.make()
			return func() error { _, err := d.Distance(x, y); return err }, err
		})
		convTime(b, m.name+"/gradient", func(isa.Set) (func() error, error) {
			d, err := m.make()
			return func() error { _, _, err := d.Gradient(dst, x, y); return err }, err
		})
	}
}
