// Package num holds the constants of the two precisions, the accuracy that the
// library promises in each, and the rounding of whole numbers.
package num

import "unsafe"

// Float is grid.Float, which lies above this package.
type Float interface{ float32 | float64 }

// SizeOf returns the bytes that a T takes.
func SizeOf[T Float]() int { return int(unsafe.Sizeof(T(0))) }

// Pick returns the figure for T's precision.
func Pick[T Float](for32, for64 float64) float64 {
	if SizeOf[T]() == 4 {
		return for32
	}
	return for64
}

// Epsilon returns the gap between 1 and the next value of T. One rounding is
// off by at most half of it, relatively.
func Epsilon[T Float]() float64 { return Pick[T](0x1p-23, 0x1p-52) }

// Tolerance returns the relative error that the library promises of a distance.
func Tolerance[T Float]() float64 { return Pick[T](1e-4, 1e-9) }

// SmallestNormal returns the least positive T that is not denormal. Many
// processors take a hundred times as long to multiply those below it.
func SmallestNormal[T Float]() T { return T(Pick[T](0x1p-126, 0x1p-1022)) }

// Convert stores each value of src in dst, rounded to its precision.
func Convert[To, From Float](dst []To, src []From) {
	dst = dst[:len(src)]
	for i, v := range src {
		dst[i] = To(v)
	}
}

// Overlap reports whether two slices, neither empty, share memory.
func Overlap[E Float | byte](x, y []E) bool {
	address := func(p *E) uintptr { return uintptr(unsafe.Pointer(p)) }
	return address(&x[0]) <= address(&y[len(y)-1]) && address(&y[0]) <= address(&x[len(x)-1])
}

// CeilDiv returns a/b rounded up, for a ≥ 0 and b > 0.
func CeilDiv(a, b int) int { return (a + b - 1) / b }

// RoundUp returns the least multiple that is at least n.
func RoundUp(n, multiple int) int { return CeilDiv(n, multiple) * multiple }

// Mod returns i modulo n, from 0 up to n, for any i.
func Mod(i, n int) int { return (i%n + n) % n }
