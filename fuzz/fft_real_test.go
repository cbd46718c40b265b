package fuzz

import (
	"math"
	"math/cmplx"
	"testing"

	"github.com/simdist/simdist/asm"
	"github.com/simdist/simdist/internal/base/isa"
	"github.com/simdist/simdist/internal/base/testkit"
	"github.com/simdist/simdist/internal/base/testkit/dft"
)

// FuzzFFTReal tries the kernels that lead between real rows and complex ones.
func FuzzFFTReal(f *testing.F) { fuzzTwins(f, checkFFTReal[float32], checkFFTReal[float64]) }

func checkFFTReal[T float32 | float64](c twin[T]) {
	rows, n := 1+c.IntN(3), c.lanes+c.IntN(50)
	type kernel = func(set isa.Set, z, x, y []T, rows, n, xPitch, yPitch int)
	check := func(name string, run kernel, n, width int) {
		z := c.values(2 * n * rows)
		x, xPitch := c.matrix(rows, width, 0)
		y, yPitch := c.matrix(rows, width, 0)
		c.agree(name, 0, func(set isa.Set) { run(set, z, x, y, rows, n, xPitch, yPitch) }, z, x, y)
	}
	check("FFTInterleave", asm.FFTInterleave[T], n, n)
	check("FFTDeinterleave", asm.FFTDeinterleave[T], n, n)
	check("DCTSplit", asm.DCTSplit[T], n, n)
	check("DCTMerge", asm.DCTMerge[T], n, n)
	check("FFTSeparate", asm.FFTSeparate[T], n|1, n|1+1)
	check("FFTCombine", asm.FFTCombine[T], n|1, n|1+1)

	dst, pitch := c.matrix(rows, 2*n, 0)
	src, srcPitch := c.matrix(rows, 2*n, 0)
	c.agree("FFTScale", 0, func(set isa.Set) { asm.FFTScale(set, dst, src, rows, 2*n-rows%2, pitch, srcPitch, 1.5) }, dst)
	front := max(n/2, 1)
	weights := c.values(2*front + 1)
	c.agree("FFTRealButterflies", 0, func(set isa.Set) {
		asm.FFTRealButterflies(set, dst, src, weights, rows, n, front, pitch, srcPitch)
	}, dst)

	checkFFTRealSpectrum(c)
}

// The spectrum of a real row follows from that of its pairs as complex numbers.
func checkFFTRealSpectrum[T float32 | float64](c twin[T]) {
	half := max(c.lanes, 2) * (1 + c.IntN(9))
	signal, weights := c.values(2*half), c.values(half+1)
	for k := range half / 2 {
		w := (-1i*cmplx.Rect(1, -math.Pi*float64(k)/float64(half)) - 1) / 2
		weights[2*k], weights[2*k+1] = T(real(w)), T(imag(w))
	}
	row := make([]complex128, len(signal))
	for i, v := range signal {
		row[i] = complex(float64(v), 0)
	}
	want := dft.Direct(row, []int{len(row)}, 0)[:half+1]
	dst := c.values(2*half + 2)
	for _, src := range [][]T{c.values(2 * half), dst[:2*half]} {
		for k, z := range dft.Direct(fftNumbers(signal), []int{half}, 0) {
			src[2*k], src[2*k+1] = T(real(z)), T(imag(z))
		}
		asm.FFTRealSpectrum(c.set, dst, src, weights)
		if e := dft.RelativeError(fftNumbers(dst), want); !(e <= 20*testkit.Epsilon[T]()) {
			c.t.Errorf("%v, %T: the spectrum of %d reals is off by %.3g", c.set, dst[0], len(row), e)
		}
	}
}
