package dft

import (
	"math"
	"slices"
	"testing"
	"unsafe"

	"github.com/simdist/simdist/fft"
	"github.com/simdist/simdist/internal/base/isa"
	"github.com/simdist/simdist/internal/base/testkit"
)

// A Case is random arrays of one shape, with their spectra by the definition.
// The values are exact in single precision.
type Case struct {
	Shape          []int
	Data, Spectrum []complex128
	// Real is the real part of Data, and Half the part of its spectrum that a
	// real plan keeps.
	Real, Half []complex128
}

// NewCase returns a case of count arrays.
func NewCase(seed uint64, count int, shape ...int) Case {
	size, n := count, shape[len(shape)-1]
	for _, length := range shape {
		size *= length
	}
	c := Case{Shape: shape}
	for parts := range slices.Chunk(testkit.Normal[float32](testkit.Rand(seed), 2*size), 2) {
		c.Data = append(c.Data, complex128(complex(parts[0], parts[1])))
		c.Real = append(c.Real, complex128(complex(parts[0], 0)))
	}
	c.Spectrum = Direct(c.Data, shape)
	for row := range slices.Chunk(Direct(c.Real, shape), n) {
		c.Half = append(c.Half, row[:n/2+1]...)
	}
	return c
}

// Bound returns the relative error that package fft promises for a shape.
func Bound[T float32 | float64](shape ...int) float64 {
	bits := 1.0
	for _, n := range shape {
		bits += math.Log2(float64(n))
	}
	return testkit.Epsilon[T]() * bits
}

// Check tries complex and real plans of both precisions, both ways, on the
// selected instruction set. The slices end before a guard page if offset is 0,
// start after one if it is 1, and otherwise start offset − 1 reals after one.
func (c Case) Check(t *testing.T, offset int) {
	t.Helper()
	check[float32, complex64](t, c, offset)
	check[float64, complex128](t, c, offset)
}

func check[T float32 | float64, C fft.Complex](t *testing.T, c Case, offset int) {
	t.Helper()
	plan, err := fft.NewPlan[C](c.Shape...)
	if err != nil {
		t.Fatal(err)
	}
	realPlan, err := fft.NewRealPlan[T, C](c.Shape...)
	if err != nil {
		t.Fatal(err)
	}
	expect := func(what string, got []C, want []complex128) {
		t.Helper()
		if e, bound := RelativeError(got, want), Bound[T](c.Shape...); !(e <= bound) {
			t.Errorf("%v, %T, %d values of shape %v: %s is off by %.3g, want at most %.3g", isa.Selected(), T(0), len(c.Data), c.Shape, what, e, bound)
		}
	}
	x, y := guarded[T, C](t, len(c.Data), offset), guarded[T, C](t, len(c.Data), offset)
	for i, v := range c.Data {
		x[i] = C(v)
	}
	plan.Forward(y, x)
	expect("Forward", y, c.Spectrum)
	plan.Forward(x, x)
	expect("Forward in place", x, c.Spectrum)
	plan.Inverse(y, x)
	expect("Inverse", y, c.Data)
	plan.Inverse(x, x)
	expect("Inverse in place", x, c.Data)

	reals, half := guarded[T, T](t, len(c.Real), offset), guarded[T, C](t, len(c.Half), offset)
	for i, v := range c.Real {
		reals[i] = T(real(v))
	}
	realPlan.Forward(half, reals)
	clear(reals)
	realPlan.Inverse(reals, half)
	expect("the real Forward, after Inverse has read it,", half, c.Half)
	for i, v := range reals {
		x[i] = C(complex(float64(v), 0))
	}
	expect("the real Inverse", x, c.Real)
}

// guarded returns n values made of NaNs of type T, placed as Check says.
func guarded[T float32 | float64, V any](t *testing.T, n, offset int) []V {
	skip, each := max(offset-1, 0), int(unsafe.Sizeof(*new(V))/unsafe.Sizeof(T(0)))
	memory := testkit.Guarded(t, slices.Repeat([]T{T(math.NaN())}, skip+n*each), offset == 0)
	return unsafe.Slice((*V)(unsafe.Pointer(unsafe.SliceData(memory[skip:]))), n)
}
