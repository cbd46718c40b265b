package fft

import (
	"unsafe"

	"github.com/simdist/simdist/asm"
	"github.com/simdist/simdist/internal/isa"
)

// turned is the four-step transform for a row folded into only 8 or 16 parts.
// One kernel then does the first three steps in registers, and leaves each row
// of the transposed matrix where the remaining passes want it.
type turned[T float] struct {
	*passes[T]
	radix    int
	places   []int     // where each row of the transposed matrix starts, in reals
	twiddles []pair[T] // for each vector of the source, radix − 1 vectors
}

// turnRadix returns into how many parts to fold a row of length n, or 0 if it
// cannot be turned.
func turnRadix[T float](set isa.Set, n int) int {
	best, widest := 0, asm.FFTWidestRadix(set)
	if !isSmooth(n) {
		return 0
	}
	for radix := 8; radix <= widest && n%radix == 0 && n/radix >= max(lanes[T](set), 2); radix *= 2 {
		if best == 0 || len(radices(n/radix, widest)) < len(radices(n/best, widest)) {
			best = radix
		}
	}
	return best
}

func newTurned[T float](s style, n, radix int) *turned[T] {
	t := &turned[T]{passes: newPasses[T](s, n/radix, radix), radix: radix}
	t.places = make([]int, t.n)
	for i := range t.places {
		t.places[i] = 2 * radix * t.place(i)
	}
	t.twiddles = table[T](roundUp(t.n, t.lanes)/t.lanes, (radix-1)*t.lanes, func(v, i int) complex128 {
		start := min(v*t.lanes, t.n-t.lanes) // the last vector overlaps its neighbour
		return root(s.sign, (start+i%t.lanes)*(1+i/t.lanes), n)
	})
	return t
}

func (t *turned[T]) rows(dst, src matrix[T], count int) {
	n := t.n * t.radix
	var buffer loan[T]
	for i := range count {
		in, out := src.row(i, n), dst.row(i, n)
		work := out
		// Passes in an unaligned dst would straddle two cache lines with every vector.
		if &in[0] == &out[0] || uintptr(unsafe.Pointer(&out[0]))&(uintptr(t.lanes)*unsafe.Sizeof(out[0])-1) != 0 {
			if buffer.Data == nil {
				buffer = borrow[T](n)
			}
			work = buffer.pairs()
		}
		asm.FFTTurn(t.set, floats(work), floats(in), floats(t.twiddles), t.places, t.radix, t.n, t.sign)
		t.finish(matrix[T]{out, t.radix}, matrix[T]{work, t.radix})
	}
	if buffer.Data != nil {
		buffer.Release()
	}
}
