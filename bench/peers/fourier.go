package main

import (
	"context"
	"fmt"
	"math"
	"math/bits"
	"slices"

	"github.com/tphakala/simd/f64"
	"gonum.org/v1/gonum/dsp/fourier"

	"github.com/simdist/simdist/fft"
	"github.com/simdist/simdist/internal/base/scratch"
)

const powersOfTwo = "FFT, powers of two"

func fourierWorks() (works []work) {
	add := func(group string, p peer, target float64, shape ...int) {
		n := float64(array{Shape: shape}.Positions())
		w := work{
			group: group, name: "FFT of " + array{Shape: shape}.Describe(), peer: p, target: target, serial: true, fourier: true,
			inputs: given(func() array { return noise(1, append(slices.Clone(shape), 2)...) }),
			ours:   both(ourFFT[complex128], ourFFT[complex64]),
		}
		if p.native != nil {
			delete(w.ours, single)
		} else {
			// The usual count, 5·n·log₂n flops, with two to a multiply-add.
			w.operations = perLane(2.5 * n * math.Log2(n))
		}
		works = append(works, w)
	}
	fftw := peer{function: "fftw"}
	for n := 64; n <= 1<<20; n *= 2 {
		add(powersOfTwo, fftw, 0.7, n)
	}
	add(powersOfTwo, fftw, 0.7, 256, 256)
	for _, shape := range [][]int{{1000}, {1009}, {60, 60}} {
		add("FFT, other sizes", fftw, 0.5, shape...)
	}
	for n := 64; n <= 1<<20; n *= 2 {
		add("FFT against gonum", peer{native: map[string]setUp{double: gonumFFT}}, 5, n)
	}
	for n := 64; n <= 1<<20; n *= 2 {
		add("FFT against tphakala/simd", peer{native: map[string]setUp{double: splitFFT}}, 1, n)
	}
	return works
}

// transform makes a job of a forward FFT. Its arrays are aligned, as FFTW's are.
func transform[C complex64 | complex128](signal array, forward func(dst, src []C)) (job, error) {
	src, dst := scratch.Aligned[C](len(signal.Data)/2), scratch.Aligned[C](len(signal.Data)/2)
	for i := range src {
		src[i] = C(complex(signal.Data[2*i], signal.Data[2*i+1]))
	}
	return goJob(func() error { forward(dst, src); return nil }, func() (values []float64) {
		for _, v := range dst {
			values = append(values, real(complex128(v)), imag(complex128(v)))
		}
		return values
	})
}

func ourFFT[C complex64 | complex128](_ context.Context, in []array, _ int) (job, error) {
	plan, err := fft.NewPlan[C](in[0].Shape[:len(in[0].Shape)-1]...)
	if err != nil {
		return job{}, err
	}
	return transform(in[0], plan.Forward)
}

func gonumFFT(_ context.Context, in []array, _ int) (job, error) {
	plan := fourier.NewCmplxFFT(in[0].Shape[0])
	general, err := transform(in[0], func(dst, src []complex128) { plan.Coefficients(dst, src) })
	if err != nil {
		return job{}, err
	}
	special := fourier.CoefficientsRadix2
	if bits.TrailingZeros(uint(in[0].Shape[0]))%2 == 0 {
		special = fourier.CoefficientsRadix4
	}
	inPlace, err := transform(in[0], func(dst, src []complex128) { copy(dst, src); special(dst) })
	if err != nil {
		return job{}, err
	}
	// gonum has several transforms: meet the fastest.
	times, err := contest(general, inPlace)
	if err == nil && median(times[1]) < median(times[0]) {
		general = inPlace
	}
	general.name = moduleName("gonum.org/v1/gonum")
	return general, err
}

// splitFFT is given its own layout, in place, and is not charged for the copy.
func splitFFT(_ context.Context, in []array, _ int) (job, error) {
	n := in[0].Shape[0]
	plan, err := f64.NewFFTPlan(n)
	if err != nil {
		return job{}, fmt.Errorf("%w: %w", errMissing, err)
	}
	re, im := scratch.Aligned[float64](n), scratch.Aligned[float64](n)
	for i := range n {
		re[i], im[i] = in[0].Data[2*i], in[0].Data[2*i+1]
	}
	j, err := goJob(func() error { plan.Forward(re, im); return nil }, func() (values []float64) {
		for i := range n {
			values = append(values, re[i], im[i])
			re[i], im[i] = 0, 0 // repeated transforms would overflow
		}
		return values
	})
	j.name = moduleName("github.com/tphakala/simd")
	return j, err
}
