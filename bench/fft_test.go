package bench

import (
	"fmt"
	"testing"

	"github.com/simdist/simdist/asm"
	"github.com/simdist/simdist/fft"
	"github.com/simdist/simdist/grid"
	"github.com/simdist/simdist/internal/base/butterfly"
	"github.com/simdist/simdist/internal/base/isa"
	"github.com/simdist/simdist/internal/base/scratch"
	"github.com/simdist/simdist/internal/base/testkit"
)

func BenchmarkFFT(b *testing.B) {
	b.Run("float32", benchmarkFFT[float32, complex64])
	b.Run("float64", benchmarkFFT[float64, complex128])
}

func benchmarkFFT[T float32 | float64, C fft.Complex](b *testing.B) {
	for _, shape := range [][]int{{64}, {1000}, {1009}, {1024}, {65536}, {1 << 20}, {16, 16}, {28, 23}, {60, 60}, {256, 256}} {
		g := grid.Grid[T]{Shape: shape}
		reals := testkit.Normal[T](testkit.Rand(1), g.Positions())
		x, y := make([]C, len(reals)), make([]C, len(reals))
		for i, v := range reals {
			x[i] = C(complex(float64(v), 1))
		}
		b.Run("complex/"+g.Describe(), func(b *testing.B) {
			testkit.EachISA(b, func(b *testing.B, _ isa.Set) {
				plan, err := fft.NewPlan[C](shape...)
				fftLoop(b, err, func() { plan.Forward(y, x) })
			})
		})
		b.Run("real/"+g.Describe(), func(b *testing.B) {
			testkit.EachISA(b, func(b *testing.B, _ isa.Set) {
				plan, err := fft.NewRealPlan[T, C](shape...)
				fftLoop(b, err, func() { plan.Forward(y, reals) })
			})
		})
	}
}

// BenchmarkFFTAxes sets each axis alone beside both.
func BenchmarkFFTAxes(b *testing.B) {
	for _, shape := range [][]int{{256, 256}, {1000, 1000}, {4096, 3}, {1024, 8}, {256, 100}, {375, 501}} {
		g := grid.Grid[float32]{Shape: shape}
		reals := testkit.Normal[float32](testkit.Rand(1), g.Positions())
		x, y, out := make([]complex64, len(reals)), make([]complex64, len(reals)), make([]float32, len(reals))
		for _, axes := range [][]int{{0}, {1}, {0, 1}} {
			name := fmt.Sprintf("/%s/%d", g.Describe(), axes)
			b.Run("complex"+name, func(b *testing.B) {
				plan, err := fft.NewPlanAlong[complex64](shape, axes...)
				fftLoop(b, err, func() { plan.Forward(y, x) })
			})
			b.Run("real"+name, func(b *testing.B) {
				plan, err := fft.NewRealPlanAlong[float32, complex64](shape, axes...)
				fftLoop(b, err, func() { plan.Forward(y, reals) })
			})
			b.Run("cosine"+name, func(b *testing.B) {
				plan, err := fft.NewDCTPlanAlong[float32](fft.DCTOptions{}, shape, axes...)
				fftLoop(b, err, func() { plan.Forward(out, reals) })
			})
		}
	}
}

// fftLoop leaves out the first transform, which builds the tables.
func fftLoop(b *testing.B, err error, transform func()) {
	if err != nil {
		b.Fatal(err)
	}
	transform()
	for b.Loop() {
		transform()
	}
}

func BenchmarkFFTKernels(b *testing.B) {
	b.Run("float32", benchmarkFFTKernels[float32])
	b.Run("float64", benchmarkFFTKernels[float64])
}

// Each kernel takes about 512 complex numbers, in the first-level cache.
func benchmarkFFTKernels[T float32 | float64](b *testing.B) {
	const n = 512
	random := func() []T { return append(scratch.Aligned[T](4 * n)[:0], testkit.Normal[T](testkit.Rand(1), 4*n)...) }
	dst, src, table, work := random(), random(), random(), random()
	places := make([]int, n/8)
	for i := range places {
		places[i] = 16 * i
	}
	run := func(name string, call func(isa.Set)) {
		b.Run(name, func(b *testing.B) {
			testkit.EachISA(b, func(b *testing.B, set isa.Set) {
				for b.Loop() {
					call(set)
				}
			})
		})
	}
	walk := func(radix int) []int {
		groups := n / 8 / radix
		w := butterfly.Walk{Radix: radix, Blocks: 1, Groups: groups, Width: 16, DstGroup: 16, DstLeg: 16 * groups, SrcGroup: 16, SrcLeg: 16 * groups}
		return w.Ints()
	}
	for _, radix := range butterfly.Radices() {
		w := walk(radix)
		run(fmt.Sprint("Pass", radix), func(set isa.Set) { asm.FFTPass(set, dst, src, table, w, -1) })
	}
	prime := walk(31)
	run("PrimePass31", func(set isa.Set) { asm.FFTPrimePass(set, dst, src, table, table, work, prime, -1) })
	run("TransposingPass", func(set isa.Set) { asm.FFTTransposingPass(set, dst, src, table, places, 8, 1, 0, 0, -1, 1) })
	run("Rows", func(set isa.Set) { asm.FFTRows(set, dst, src, 8, n/8, 16, 16, -1, 1) })
	run("Scale", func(set isa.Set) { asm.FFTScale(set, dst, src, 1, 2*n, 0, 0, 1) })
	run("Short", func(set isa.Set) { asm.FFTShort(set, dst, src, table, 64, n/64, 128, 128, -1, 1) })
	run("Dense", func(set isa.Set) { asm.FFTDense(set, dst[:48], src[:48], table) })
	run("Transpose", func(set isa.Set) { asm.FFTTranspose(set, dst, src, nil, nil, 16, n/16, 32, n/8) })
	run("RealButterflies", func(set isa.Set) { asm.FFTRealButterflies(set, dst, src, table, 1, n, n/2, 0, 0) })
	run("Interleave", func(set isa.Set) { asm.FFTInterleave(set, dst, src, src[n:], 1, n, 0, 0) })
	run("Deinterleave", func(set isa.Set) { asm.FFTDeinterleave(set, src, dst, dst[n:], 1, n, 0, 0) })
	run("Separate", func(set isa.Set) { asm.FFTSeparate(set, src, dst, dst[n:], 1, n-1, 0, 0) })
	run("Combine", func(set isa.Set) { asm.FFTCombine(set, dst, src, src[n:], 1, n-1, 0, 0) })
	run("DCTSplit", func(set isa.Set) { asm.DCTSplit(set, src, dst, dst[n:], 1, n, 0, 0) })
	run("DCTMerge", func(set isa.Set) { asm.DCTMerge(set, dst, src, src[n:], 1, n, 0, 0) })
	run("ComplexProduct", func(set isa.Set) { asm.ComplexProduct(set, dst[:2*n], src, table) })
}
