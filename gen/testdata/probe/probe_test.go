// Package asm stands in for the real one, around the kernels of TestOperations.
package asm

import (
	"fmt"
	"math"
	"testing"
	"unsafe"

	"github.com/simdist/simdist/internal/base/isa"
)

type float interface{ float32 | float64 }

func single[T float]() bool { return unsafe.Sizeof(T(0)) == 4 }

func cast[To, From any](x From) To { return *(*To)(unsafe.Pointer(&x)) }

// vectorsScalar is never called: there are no vectors to probe in plain Go.
func vectorsScalar[T float](_, _ []T, _ T, _ []float32, _ []int) int { return 0 }

func TestVectors(t *testing.T) {
	for _, set := range isa.Available()[1:] {
		t.Run(set.String()+"/float32", func(t *testing.T) { probe[float32](t, set) })
		t.Run(set.String()+"/float64", func(t *testing.T) { probe[float64](t, set) })
	}
}

func probe[T float](t *testing.T, set isa.Set) {
	n := isa.Lanes[T](set)
	src, dst, ints := make([]T, 16*n), make([]T, 200*n), []int{0, 3}
	for i := range src {
		src[i] = T(i*37%257) - 100.5 // all different, and exact in products
	}
	x, y, z := src, src[n:], src[2*n:]
	bits := Vectors(set, dst, src, 7, make([]float32, n), ints)

	want := func(name string, lane func(i int) T) {
		for i, got := range dst[:n] {
			if got != lane(i) {
				t.Errorf("%s: lane %d is %v, want %v", name, i, got, lane(i))
			}
		}
		dst = dst[n:]
	}
	for k, op := range []func(a, b T) T{
		func(a, b T) T { return a + b }, func(a, b T) T { return a - b },
		func(a, b T) T { return a * b }, func(a, b T) T { return a / b },
		func(a, b T) T { return min(a, b) }, func(a, b T) T { return max(a, b) },
	} {
		for range 2 {
			want(fmt.Sprint("binary ", k), func(i int) T { return op(x[i], y[i]) })
		}
		want(fmt.Sprint("binary with a broadcast ", k), func(i int) T { return op(x[i], x[1]) })
	}
	for _, signs := range [][2]T{{1, 1}, {-1, 1}, {1, -1}} {
		for form := range 7 {
			want(fmt.Sprint("fused ", signs, form), func(i int) T { return signs[0]*x[i]*y[i] + signs[1]*z[i] })
		}
	}
	want("Sqrt of Abs", func(i int) T { return T(math.Sqrt(math.Abs(float64(x[i])))) })
	want("Scalar", func(int) T { return 7 })
	want("Const", func(int) T { return 2.5 })
	want("Table", func(i int) T { return T(i) })
	want("ShiftLeft", func(int) T { return T(math.Inf(1)) }) // 1.5 has all the exponent's bits, one place down
	want("Select", func(i int) T { return either(x[i] < y[i], x[i], z[i]) })
	var sum T
	var less int
	for i := range n {
		sum += x[i] + y[i]
		less |= either(x[i] < y[i], 1<<i, 0)
	}
	want("Sum", func(int) T { return sum })
	want("Reverse", func(i int) T { return x[n-1-i] })
	want("FMSA", func(i int) T { return x[i]*y[i] + either(i%2 == 0, -z[i], z[i]) })
	want("LoadEvens", func(i int) T { return x[1+i&^1] })
	want("Interleave, low", func(i int) T { return either(i%2 == 0, x, y)[i/2] })
	want("Interleave, high", func(i int) T { return either(i%2 == 0, x, y)[(n+i)/2] })
	want("Deinterleave, even", func(i int) T { return src[2*i] })
	want("Deinterleave, odd", func(i int) T { return src[2*i+1] })
	for k := 1; k < n; k *= 2 {
		want(fmt.Sprint("Exchange, even ", k), func(i int) T { return either(i&k == 0, x, y)[i&^k] })
		want(fmt.Sprint("Exchange, odd ", k), func(i int) T { return either(i&k == 0, x, y)[i|k] })
		want(fmt.Sprint("Swap ", k), func(i int) T { return x[i^k] })
		want(fmt.Sprint("ReverseBlocks ", k), func(i int) T { return x[n-k-i/k*k+i%k] })
	}
	for k := range n + 1 {
		want(fmt.Sprint("Slide ", k), func(i int) T { return src[k+i] })
	}
	want("SlideParts", func(i int) T { return src[1+i] })
	for row := range n {
		want("Transpose", func(i int) T { return src[i*n+row] })
	}
	for k := -1; k <= n+1; k++ {
		want(fmt.Sprint("LoadTail ", k), func(i int) T { return either(i < k, x[i], 0) })
		want(fmt.Sprint("StoreTail ", k), func(i int) T { return either(i < k, x[i], y[i]) })
	}
	want("integers and Index", func(i int) T { return src[3*3*2-3-1+i] })
	want("through float32", func(i int) T { return x[i] })
	want("StoreFirst", func(i int) T { return either(i == 0, x[0], 0) })
	if bits != less {
		t.Errorf("Bits gave %b, want %b", bits, less)
	}
}

func either[V any](first bool, a, b V) V {
	if first {
		return a
	}
	return b
}
