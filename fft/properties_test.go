package fft_test

import (
	"fmt"
	"math"
	"math/cmplx"
	"slices"
	"testing"

	"gonum.org/v1/gonum/cmplxs"
	"gonum.org/v1/gonum/dsp/fourier"

	"github.com/simdist/simdist/fft"
	"github.com/simdist/simdist/internal/base/isa"
	"github.com/simdist/simdist/internal/base/testkit"
	"github.com/simdist/simdist/internal/base/testkit/dft"
)

func newPlan[C fft.Complex](t *testing.T, shape ...int) *fft.Plan[C] {
	t.Helper()
	plan, err := fft.NewPlan[C](shape...)
	if err != nil {
		t.Fatal(err)
	}
	return plan
}

func newRealPlan[T float32 | float64, C fft.Complex](t *testing.T, shape ...int) *fft.RealPlan[T, C] {
	t.Helper()
	plan, err := fft.NewRealPlan[T, C](shape...)
	if err != nil {
		t.Fatal(err)
	}
	return plan
}

// noise returns values that are exact in single precision.
func noise(seed uint64, n int) []complex128 {
	rng, x := testkit.Rand(seed), make([]complex128, n)
	for i := range x {
		x[i] = complex128(complex(rng.Float32()-0.5, rng.Float32()-0.5))
	}
	return x
}

func convert[To, From fft.Complex](x []From) []To {
	y := make([]To, len(x))
	for i, v := range x {
		y[i] = To(v)
	}
	return y
}

func spectrum[C fft.Complex](plan *fft.Plan[C], x []C) []C {
	y := make([]C, len(x))
	plan.Forward(y, x)
	return y
}

func expectNear[C fft.Complex](t *testing.T, what string, got []C, want []complex128, bound float64) {
	t.Helper()
	if e := dft.RelativeError(got, want); !(e <= bound) {
		t.Errorf("%s is off by %.3g, want at most %.3g", what, e, bound)
	}
}

func TestIdentities(t *testing.T) {
	testkit.EachISA(t, func(t *testing.T, _ isa.Set) {
		for _, n := range []int{5, 64, 90, 101, 1000, 2048} {
			plan, roots, bound := newPlan[complex128](t, n), dft.Roots(n), 3*dft.Bound[float64](n)
			x, y := noise(1, n), noise(2, n)
			fx, fy := spectrum(plan, x), spectrum(plan, y)

			impulse := make([]complex128, n)
			impulse[1] = 1
			expectNear(t, fmt.Sprint("an impulse of ", n), spectrum(plan, impulse), roots, bound)

			mix := func(a, b []complex128) []complex128 { return cmplxs.AddScaledTo(make([]complex128, n), a, 2-3i, b) }
			expectNear(t, fmt.Sprint("a sum of ", n), spectrum(plan, mix(x, y)), mix(fx, fy), bound)

			delayed := slices.Concat(x[n-1:], x[:n-1])
			expectNear(t, fmt.Sprint("a shift of ", n), spectrum(plan, delayed), cmplxs.MulTo(make([]complex128, n), fx, roots), bound)

			if got, want := cmplxs.Norm(fx, 2), math.Sqrt(float64(n))*cmplxs.Norm(x, 2); !testkit.Near(got, want, 1e-13, 0) {
				t.Errorf("the spectrum of %d has norm %v, but Parseval says %v", n, got, want)
			}
		}
	})
}

func TestAgainstGonum(t *testing.T) {
	for _, n := range []int{2, 23, 60, 1000, 1024, 3 * 1024, 7 * 11 * 13, 6561} {
		x, reals := noise(3, n), testkit.Normal[float64](testkit.Rand(4), n)
		want, wantHalf := fourier.NewCmplxFFT(n).Coefficients(nil, x), fourier.NewFFT(n).Coefficients(nil, reals)
		testkit.EachISA(t, func(t *testing.T, _ isa.Set) {
			expectNear(t, fmt.Sprint("the spectrum of ", n), spectrum(newPlan[complex128](t, n), x), want, 1e-13)
			half := make([]complex128, n/2+1)
			newRealPlan[float64, complex128](t, n).Forward(half, reals)
			expectNear(t, fmt.Sprint("the real spectrum of ", n), half, wantHalf, 1e-13)
		})
	}
}

// The definition is too slow for a whole long row. So some frequencies are
// checked against it, and the round trip vouches for the others.
func TestLongRows(t *testing.T) {
	lengths := []int{1 << 13}
	if !testing.Short() {
		lengths = append(lengths, 44100, 3*3*3*5*5*5*7*2, 65537, 1<<17, 1<<20)
	}
	for _, n := range lengths {
		x, rng, roots := noise(5, n), testkit.Rand(6), dft.Roots(n)
		want := map[int]complex128{}
		for range 12 {
			k := rng.IntN(n)
			want[k] = dft.Bin(x, 1, k, roots)
		}
		testkit.EachISA(t, func(t *testing.T, set isa.Set) {
			if n > 1<<17 && set.Kind() == isa.Scalar {
				t.Skip("plain Go takes seconds at this length")
			}
			checkLongRow[float32, complex64](t, x, want)
			checkLongRow[float64, complex128](t, x, want)
		})
	}
}

func checkLongRow[T float32 | float64, C fft.Complex](t *testing.T, x []complex128, want map[int]complex128) {
	n := len(x)
	plan, bound, typical := newPlan[C](t, n), dft.Bound[T](n), cmplxs.Norm(x, 2)
	y := spectrum(plan, convert[C](x))
	for k, w := range want {
		if e := cmplx.Abs(complex128(y[k])-w) / typical; !(e <= bound) {
			t.Errorf("%T: frequency %d of %d is off by %.3g, want at most %.3g", y[0], k, n, e, bound)
		}
	}
	plan.Inverse(y, y)
	expectNear(t, fmt.Sprint("the round trip of ", n), y, x, bound)
}

// A long real row has its last pass in several calls.
func TestLongRealRow(t *testing.T) {
	if testing.Short() {
		t.Skip("it takes seconds under emulation")
	}
	const n = 140000
	x, reals := noise(7, n), make([]float64, n)
	for i, v := range x {
		x[i], reals[i] = complex(real(v), 0), real(v)
	}
	want := fourier.NewFFT(n).Coefficients(nil, reals)
	testkit.EachISA(t, func(t *testing.T, _ isa.Set) {
		plan, half, back := newRealPlan[float64, complex128](t, n), make([]complex128, n/2+1), make([]float64, n)
		plan.Forward(half, reals)
		expectNear(t, "Forward", half, want, 1e-13)
		plan.Inverse(back, half)
		expectNear(t, "Inverse", cmplxs.Complex(make([]complex128, n), back, make([]float64, n)), x, dft.Bound[float64](n))
	})
}

func TestArraysDoNotDisturbEachOther(t *testing.T) {
	testkit.EachISA(t, func(t *testing.T, _ isa.Set) {
		for _, shape := range [][]int{{12}, {23}, {101}, {64}, {3, 5}} {
			c, plan := newExample(8, 16, shape), newRealPlan[float64, complex128](t, shape...)
			x, half := cmplxs.Real(make([]float64, len(c.real)), c.real), make([]complex128, len(c.half))
			for _, x[0] = range []float64{math.NaN(), 1e9, 1e200} {
				plan.Forward(half, x)
				rest := plan.SpectrumLen()
				expectNear(t, fmt.Sprint("what follows ", x[0], " in ", shape), half[rest:], c.half[rest:], dft.Bound[float64](shape...))
			}
		}
	})
}

func TestRealInverseIgnoresImpossibleParts(t *testing.T) {
	testkit.EachISA(t, func(t *testing.T, _ isa.Set) {
		for _, n := range []int{1, 2, 23, 40} {
			c, x := newExample(9, 1, []int{n}), make([]float64, n)
			c.half[0] += 5i
			if n%2 == 0 {
				c.half[n/2] -= 7i
			}
			newRealPlan[float64, complex128](t, n).Inverse(x, c.half)
			expectNear(t, fmt.Sprint("the inverse of ", n), cmplxs.Complex(make([]complex128, n), x, make([]float64, n)), c.real, dft.Bound[float64](n))
		}
	})
}

// Channels of a recording differ in scale, and some hold NaN.
func TestColumnsDoNotDisturbEachOther(t *testing.T) {
	testkit.EachISA(t, func(t *testing.T, _ isa.Set) {
		for _, shape := range [][]int{{23, 2}, {40, 18}, {9, 6}} {
			c, width := newExample(8, 1, shape, 0), shape[1]
			plan, err := fft.NewRealPlanAlong[float64, complex128](shape, 0)
			if err != nil {
				t.Fatal(err)
			}
			x, half := cmplxs.Real(make([]float64, len(c.real)), c.real), make([]complex128, plan.SpectrumLen())
			x[0] = math.NaN()
			plan.Forward(half, x)
			for i := 0; i < len(half); i += width {
				half[i] = c.half[i]
			}
			expectNear(t, fmt.Sprint("what is beside a NaN in ", shape), half, c.half, dft.Bound[float64](shape[0]))
		}
	})
}
