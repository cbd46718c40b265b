package fft_test

import (
	"math"
	"slices"
	"testing"
	"unsafe"

	"github.com/simdist/simdist/fft"
	"github.com/simdist/simdist/internal/base/isa"
	"github.com/simdist/simdist/internal/base/testkit"
	"github.com/simdist/simdist/internal/base/testkit/dft"
)

// An example is random arrays of one shape, with their spectra along some axes by the
// definition. The values are exact in single precision.
type example struct {
	shape, axes    []int
	data, spectrum []complex128
	// real is the real part of data, and half the part of its spectrum that a
	// real plan keeps.
	real, half []complex128
}

// newExample returns count arrays. No axes stand for all.
func newExample(seed uint64, count int, shape []int, axes ...int) example {
	if len(axes) == 0 {
		axes = []int{0, 1, 2, 3}[:len(shape)]
	}
	c := example{shape: shape, axes: axes}
	for parts := range slices.Chunk(testkit.Normal[float32](testkit.Rand(seed), 2*count*product(shape)), 2) {
		c.data = append(c.data, complex128(complex(parts[0], parts[1])))
		c.real = append(c.real, complex128(complex(parts[0], 0)))
	}
	c.spectrum = dft.Direct(c.data, shape, axes...)
	halved := shape[axes[len(axes)-1]:]
	for matrix := range slices.Chunk(dft.Direct(c.real, shape, axes...), product(halved)) {
		c.half = append(c.half, matrix[:(halved[0]/2+1)*product(halved[1:])]...)
	}
	return c
}

func product(lengths []int) int {
	n := 1
	for _, length := range lengths {
		n *= length
	}
	return n
}

// check tries complex and real plans of both precisions, both ways, on the
// selected instruction set. The slices end before a guard page if offset is 0,
// start after one if it is 1, and otherwise start offset − 1 reals after one.
func (c example) check(t *testing.T, offset int) {
	t.Helper()
	checkPlans[float32, complex64](t, c, offset)
	checkPlans[float64, complex128](t, c, offset)
}

func checkPlans[T float32 | float64, C fft.Complex](t *testing.T, c example, offset int) {
	t.Helper()
	plan, err := fft.NewPlanAlong[C](c.shape, c.axes...)
	if err != nil {
		t.Fatal(err)
	}
	realPlan, err := fft.NewRealPlanAlong[T, C](c.shape, c.axes...)
	if err != nil {
		t.Fatal(err)
	}
	expect := func(what string, got []C, want []complex128) {
		t.Helper()
		if e, bound := dft.RelativeError(got, want), dft.Bound[T](c.shape...); !(e <= bound) {
			t.Errorf("%v, %T, %d values of shape %v along %v: %s is off by %.3g, want at most %.3g",
				isa.Selected(), T(0), len(c.data), c.shape, c.axes, what, e, bound)
		}
	}
	x, y := guarded[T, C](t, len(c.data), offset), guarded[T, C](t, len(c.data), offset)
	for i, v := range c.data {
		x[i] = C(v)
	}
	plan.Forward(y, x)
	expect("Forward", y, c.spectrum)
	plan.Forward(x, x)
	expect("Forward in place", x, c.spectrum)
	plan.Inverse(y, x)
	expect("Inverse", y, c.data)
	plan.Inverse(x, x)
	expect("Inverse in place", x, c.data)

	reals, half := guarded[T, T](t, len(c.real), offset), guarded[T, C](t, len(c.half), offset)
	for i, v := range c.real {
		reals[i] = T(real(v))
	}
	realPlan.Forward(half, reals)
	clear(reals)
	realPlan.Inverse(reals, half)
	expect("the real Forward, after Inverse has read it,", half, c.half)
	for i, v := range reals {
		x[i] = C(complex(float64(v), 0))
	}
	expect("the real Inverse", x, c.real)
}

// guarded returns n values made of NaNs of type T, placed as check says.
func guarded[T float32 | float64, V any](t *testing.T, n, offset int) []V {
	skip, each := max(offset-1, 0), int(unsafe.Sizeof(*new(V))/unsafe.Sizeof(T(0)))
	memory := testkit.Guarded(t, slices.Repeat([]T{T(math.NaN())}, skip+n*each), offset == 0)
	return unsafe.Slice((*V)(unsafe.Pointer(unsafe.SliceData(memory[skip:]))), n)
}
