// Package dft is the discrete Fourier transform by its definition, for the tests of
// package fft and the fuzz targets of its kernels.
package dft

import (
	"math"
	"slices"

	"github.com/simdist/simdist/internal/base/testkit"
)

// Direct returns the forward transform along some axes of each array of the given
// shape in x, one axis after another, straight from the definition.
func Direct(x []complex128, shape []int, axes ...int) []complex128 {
	stride := 1
	for axis, n := range slices.Backward(shape) {
		if slices.Contains(axes, axis) {
			roots, y := Roots(n), make([]complex128, len(x))
			for i := range y {
				k := i / stride % n
				y[i] = Bin(x[i-k*stride:], stride, k, roots)
			}
			x = y
		}
		stride *= n
	}
	return x
}

// Roots returns exp(−2πi·k/n) for k below n, from angles within π/4 of an axis.
func Roots(n int) []complex128 {
	roots := make([]complex128, n)
	for k := range roots {
		quarter := (4*k + n/2) / n
		sin, cos := math.Sincos(math.Pi / 2 * float64(4*k-quarter*n) / float64(n))
		roots[k] = complex(cos, -sin) * [...]complex128{1, -1i, -1, 1i}[quarter%4]
	}
	return roots
}

// Bin returns frequency k of the len(roots) values of x that lie stride apart.
// It adds in twice the working precision, so its error does not grow with
// their number.
func Bin(x []complex128, stride, k int, roots []complex128) complex128 {
	var sum, lost complex128
	for j, at := 0, 0; j < len(roots); j++ {
		term := x[j*stride] * roots[at]
		next := sum + term
		part := next - sum
		lost += (sum - (next - part)) + (term - part) // Knuth's two-sum
		sum = next
		if at += k; at >= len(roots) {
			at -= len(roots)
		}
	}
	return sum + lost
}

// RelativeError returns ‖got − want‖ / ‖want‖, or 0 if they are equal.
func RelativeError[C complex64 | complex128](got []C, want []complex128) float64 {
	var off, norm float64
	for i, w := range want {
		d := complex128(got[i]) - w
		off += real(d)*real(d) + imag(d)*imag(d)
		norm += real(w)*real(w) + imag(w)*imag(w)
	}
	if off == 0 {
		return 0
	}
	return math.Sqrt(off / norm)
}

// Bound returns the relative error that package fft promises for a shape.
func Bound[T float32 | float64](shape ...int) float64 {
	bits := 1.0
	for _, n := range shape {
		bits += math.Log2(float64(n))
	}
	return testkit.Epsilon[T]() * bits
}
