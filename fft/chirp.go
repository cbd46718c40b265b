package fft

import (
	"math/cmplx"

	"github.com/simdist/simdist/internal/base/isa"
)

// chirp is Bluestein's algorithm. As jk = (j² + k² − (k − j)²)/2, a transform
// of any length n is a convolution with c[j] = exp(∓πi·j²/n), conjugated,
// between two products with c; and a convolution may be padded to a fast length.
type chirp[T float] struct {
	set         isa.Set
	n, padded   int
	c, spectrum []pair[T]
	there, back rowTransform[T]
}

func newChirp[T float](s style, n int) *chirp[T] {
	padded := smoothMultiple(2*n-1, 64)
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
	return &chirp[T]{
		set: s.set, n: n, padded: padded,
		c:        table[T](1, n, c),
		spectrum: table[T](1, padded, func(_, j int) complex128 { return complex(filter[j].re, filter[j].im) }),
		there:    newRowTransform[T](style{s.set, -1, 1}, padded),
		back:     newRowTransform[T](style{s.set, +1, 1}, padded),
	}
}

func (c *chirp[T]) Rows(dst, src matrix[T], count int) {
	buffer := borrow[T](2 * c.padded)
	x, y := buffer.pairs()[:c.padded], buffer.pairs()[c.padded:2*c.padded]
	for i := range count {
		multiply(c.set, x, src.row(i, c.n), c.c)
		clear(x[c.n:])
		c.there.Rows(matrix[T]{data: y}, matrix[T]{data: x}, 1)
		multiply(c.set, y, y, c.spectrum)
		c.back.Rows(matrix[T]{data: x}, matrix[T]{data: y}, 1)
		multiply(c.set, dst.row(i, c.n), x[:c.n], c.c)
	}
	buffer.release()
}
