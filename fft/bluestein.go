package fft

// Bluestein's algorithm (1970). As jk = (j² + k² − (k − j)²)/2, a transform of any
// length n is a convolution with the chirp c[j] = exp(∓πi·j²/n), conjugated, between
// two products with c; and a convolution may be padded to a fast length.

import (
	"math/cmplx"

	"github.com/simdist/simdist/internal/base/isa"
)

type bluestein[T float] struct {
	set         isa.Set
	n, padded   int
	c, spectrum []pair[T]
	there, back rowTransform[T]
}

// bluesteinMethod tries paddings that are ever richer in twos.
func bluesteinMethod[T float](s style, n int) rowMethod[T] {
	var methods []rowMethod[T]
	for _, unit := range []int{32, 128, 512} {
		padded := smoothMultiple(2*n-1, unit)
		products := (accessCost + twiddleCost) * vectors[T](s.set, 2*n+padded)
		cost := 2*loneRowMethod[T](s, padded).total() + products + 5*callCost
		methods = append(methods, rowMethod[T]{cost, 0, func() rowTransform[T] { return newBluestein[T](s, n, padded) }})
	}
	return cheapest(methods)
}

func newBluestein[T float](s style, n, padded int) *bluestein[T] {
	c := func(_, j int) complex128 { return root(s.sign, int(int64(j)*int64(j)%int64(2*n)), 2*n) }
	filter := table[float64](1, padded, func(_, j int) complex128 {
		if j = min(j, padded-j); j >= n {
			return 0
		}
		return cmplx.Conj(c(0, j))
	})
	// The filter's spectrum is worked out in double precision whatever T is.
	whole := matrix[float64]{filter, padded}
	newRowTransform[float64](style{s.set, -1, s.scale / float64(padded)}, padded).Rows(whole, whole, 1)
	return &bluestein[T]{
		set: s.set, n: n, padded: padded,
		c:        table[T](1, n, c),
		spectrum: table[T](1, padded, func(_, j int) complex128 { return complex(filter[j].re, filter[j].im) }),
		there:    newRowTransform[T](style{s.set, -1, 1}, padded),
		back:     newRowTransform[T](style{s.set, +1, 1}, padded),
	}
}

func (b *bluestein[T]) Rows(dst, src matrix[T], count int) {
	buffer := borrow[T](2 * b.padded)
	x, y := buffer.pairs()[:b.padded], buffer.pairs()[b.padded:2*b.padded]
	for i := range count {
		multiply(b.set, x, src.row(i, b.n), b.c)
		clear(x[b.n:])
		b.there.Rows(matrix[T]{data: y}, matrix[T]{data: x}, 1)
		multiply(b.set, y, y, b.spectrum)
		b.back.Rows(matrix[T]{data: x}, matrix[T]{data: y}, 1)
		multiply(b.set, dst.row(i, b.n), x[:b.n], b.c)
	}
	buffer.release()
}
