package fft

import (
	"math"

	"github.com/simdist/simdist/asm"
	"github.com/simdist/simdist/internal/isa"
	"github.com/simdist/simdist/internal/scratch"
)

// turned is the four-step transform for a row folded into only 4, 8 or 16 parts.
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
func turnRadix[T float](limit isa.Set, n int) int {
	if !isSmooth(n) {
		return 0
	}
	best, least := 0, math.MaxInt
	for radix := 4; radix <= asm.FFTWidestRadix(limit) && n%radix == 0 && n > radix; radix *= 2 {
		set := fit[T](limit, min(radix, n/radix))
		if set == (isa.Set{}) && limit != set || radix > asm.FFTWidestRadix(set) {
			continue
		}
		// The cost is that of the passes, each as long as its number of vectors.
		cost := (1 + len(radices(n/radix, asm.FFTWidestRadix(set)))) * (n / lanes[T](set))
		if cost <= least {
			best, least = radix, cost
		}
	}
	return best
}

func newTurned[T float](s style, n, radix int) *turned[T] {
	t := &turned[T]{passes: newPasses[T](s, n/radix, min(radix, n/radix)), radix: radix}
	t.places = make([]int, t.n)
	for i := range t.places {
		t.places[i] = 2 * radix * t.place(i)
	}
	t.twiddles = turnTwiddles[T](s.unscaled(), t.lanes, n, radix)
	t.schedule(0, len(t.stages)-1, 0, 1, radix, func(s, row, count int) {
		next := step[T]{stage: &t.stages[s], start: 2 * radix * row}
		next.stage.walk(&next.walk, count, radix, radix, radix)
		t.steps = append(t.steps, next)
	})
	return t
}

// turnTwiddles returns the table of [asm.FFTTurn], times the scale.
func turnTwiddles[T float](s style, lanes, n, radix int) []pair[T] {
	columns := n / radix
	return table[T](roundUp(columns, lanes)/lanes, (radix-1)*lanes, func(v, i int) complex128 {
		start := min(v*lanes, columns-lanes) // the last vector overlaps its neighbour
		return complex(s.scale, 0) * root(s.sign, (start+i%lanes)*(1+i/lanes), n)
	})
}

func (t *turned[T]) rows(dst, src matrix[T], count int) {
	work, buffer := workspace(dst, src, t.n*t.radix)
	for i := range count {
		t.row(floats(dst.from(i, 0).data), floats(src.from(i, 0).data), floats(work.from(i, 0).data))
	}
	buffer.release()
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

// short is turned for the powers of two that one kernel transforms whole.
type short[T float] struct {
	set         isa.Set
	n           int
	sign, scale T
	twiddles    []T
}

const maxShort = 128

func isShort(n int) bool { return 16 <= n && n <= maxShort && n&(n-1) == 0 }

func newShort[T float](s style, n int) *short[T] {
	radix := asm.FFTShortRadix(n)
	set := fit[T](s.set, radix)
	twiddles := scratch.Aligned[T](2 * n)
	copy(twiddles, floats(turnTwiddles[T](s, lanes[T](set), n, radix)))
	return &short[T]{set, n, T(s.sign), T(s.scale), twiddles}
}

func (s *short[T]) rows(dst, src matrix[T], count int) {
	const most = mostPerCall / maxShort
	for ; count > most; count -= most {
		s.rows(dst, src, most)
		dst, src = dst.from(most, 0), src.from(most, 0)
	}
	work, buffer := workspace(dst, src, s.n)
	asm.FFTShort(s.set, floats(dst.data), floats(src.data), floats(work.data), s.twiddles,
		s.n, count, 2*dst.pitch, 2*src.pitch, 2*work.pitch, s.sign, s.scale)
	buffer.release()
}
