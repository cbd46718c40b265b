package fft

import (
	"github.com/simdist/simdist/asm"
	"github.com/simdist/simdist/internal/base/isa"
	"github.com/simdist/simdist/internal/base/scratch"
)

// short is turned for the powers of two that one kernel transforms whole.
type short[T float] struct {
	set         isa.Set
	n           int
	sign, scale T
	twiddles    []T
}

const maxShort = 256

func isShort(n int) bool { return 16 <= n && n <= maxShort && n&(n-1) == 0 }

func newShort[T float](s style, n int) *short[T] {
	radix := asm.FFTShortRadix(s.set, n)
	set := fit[T](s.set, radix)
	twiddles := scratch.Aligned[T](2 * n)
	copy(twiddles, floats(turnTwiddles[T](s, lanes[T](set), n, radix)))
	return &short[T]{set, n, T(s.sign), T(s.scale), twiddles}
}

func (s *short[T]) Rows(dst, src matrix[T], count int) {
	if count == 1 && &dst.data[0] != &src.data[0] { // what follows would be a tenth of the time at 64 points
		asm.FFTShort(s.set, floats(dst.data), floats(src.data), floats(dst.data), s.twiddles, s.n, 1, 0, 0, 0, s.sign, s.scale)
		return
	}
	const most = mostPerCall / maxShort
	for ; count > most; count -= most {
		s.Rows(dst, src, most)
		dst, src = dst.from(most, 0), src.from(most, 0)
	}
	work, buffer := workspace(dst, src, s.n)
	asm.FFTShort(s.set, floats(dst.data), floats(src.data), floats(work.data), s.twiddles,
		s.n, count, 2*dst.pitch, 2*src.pitch, 2*work.pitch, s.sign, s.scale)
	buffer.release()
}
