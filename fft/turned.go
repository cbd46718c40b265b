package fft

import (
	"unsafe"

	"github.com/simdist/simdist/asm"
	"github.com/simdist/simdist/internal/isa"
	"github.com/simdist/simdist/internal/scratch"
)

// turned is the four-step transform for a row folded into only 8 or 16 parts.
// One kernel then does the first three steps in registers, and leaves each row
// of the transposed matrix where the remaining passes want it.
type turned[T float] struct {
	*passes[T]
	radix    int
	places   []int     // where each row of the transposed matrix starts, in reals
	twiddles []pair[T] // for each vector of the source, radix − 1 vectors
	steps    []step[T]
}

// A step is a pass whose loops were worked out in advance, which short rows
// would otherwise spend much of their time on.
type step[T float] struct {
	*stage[T]
	walk  asm.FFTWalk
	start int // in reals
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
	t.schedule(0, len(t.stages)-1, 0, 1, radix, func(s, row, count int) {
		next := step[T]{stage: &t.stages[s], start: 2 * radix * row}
		next.stage.walk(&next.walk, count, radix, radix, radix)
		t.steps = append(t.steps, next)
	})
	return t
}

func (t *turned[T]) rows(dst, src matrix[T], count int) {
	if count == 1 && t.canWorkIn(dst, src) {
		t.row(floats(dst.data), floats(src.data), floats(dst.data))
		return
	}
	work := scratch.Get[T](2 * t.n * t.radix)
	for i := range count {
		to, from := dst.from(i, 0), src.from(i, 0)
		if t.canWorkIn(to, from) {
			t.row(floats(to.data), floats(from.data), floats(to.data))
		} else {
			t.row(floats(to.data), floats(from.data), work.Data)
		}
	}
	work.Release()
}

// canWorkIn reports whether the passes can work in dst, which spares the cache a
// third array. Where dst is not aligned, vectors would straddle cache lines.
func (t *turned[T]) canWorkIn(dst, src matrix[T]) bool {
	to, from := &dst.data[0], &src.data[0]
	return to != from && uintptr(unsafe.Pointer(to))&(uintptr(t.lanes)*unsafe.Sizeof(*to)-1) == 0
}

func (t *turned[T]) row(dst, src, work []T) {
	asm.FFTTurn(t.set, work, src, floats(t.twiddles), t.places, t.radix, t.n, t.sign)
	last := len(t.steps) - 1
	for i := range last {
		s := &t.steps[i]
		t.butterflies(s.stage, work[s.start:], work[s.start:], &s.walk)
	}
	t.butterflies(t.steps[last].stage, dst, work, &t.steps[last].walk)
}
