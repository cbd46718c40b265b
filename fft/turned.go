package fft

import (
	"math"

	"github.com/simdist/simdist/asm"
	"github.com/simdist/simdist/internal/base/butterfly"
	"github.com/simdist/simdist/internal/base/isa"
)

// turned is the four-step transform for a row folded into only a few parts. One
// kernel then does the first three steps in registers, and leaves each row of
// the transposed matrix where the remaining passes want it.
type turned[T float] struct {
	*passes[T]
	radix, pitch int       // the width of the transposed matrix, and that in whole vectors
	places       []int     // where each of its rows starts, in reals
	twiddles     []pair[T] // for each vector of the source, radix − 1 vectors
	inPlace      []step[T]
	last         []step[T] // for the whole vectors and, if any, the partial one
}

// A step is a pass whose loops were worked out in advance, which short rows
// would otherwise spend much of their time on.
type step[T float] struct {
	*stage[T]
	walk     butterfly.Walk
	to, from int // in reals
}

// turnRadix returns into how many parts to fold a row of length n, or 0 if it
// had better not be turned.
func turnRadix[T float](limit isa.Set, n int) int {
	best, least := 0, math.MaxInt
	for _, radix := range []int{5, 7, 4, 8, 16} {
		set := fit[T](limit, min(radix, n/radix))
		lanes, widest := lanes[T](set), asm.FFTWidestRadix(set)
		switch {
		case n%radix != 0 || n == radix || radix > widest || !isSmooth(n):
		case !vectorises[T](limit, min(radix, n/radix)):
		case radix%lanes != 0 && n > paddedRow:
		default:
			// The cost is that of the passes, each as long as its number of vectors.
			if cost := (1 + len(radices(n/radix, widest))) * (n / radix) * (roundUp(radix, lanes) / lanes); cost <= least {
				best, least = radix, cost
			}
		}
	}
	return best
}

func newTurned[T float](s style, n, radix int) *turned[T] {
	p := newPasses[T](s, n/radix, min(radix, n/radix))
	t := &turned[T]{
		passes: p, radix: radix, pitch: roundUp(radix, p.lanes),
		places: make([]int, p.n), twiddles: turnTwiddles[T](s.unscaled(), p.lanes, n, radix),
	}
	for i := range t.places {
		t.places[i] = 2 * t.pitch * t.place(i)
	}
	last, whole := len(t.stages)-1, radix&-t.lanes
	t.schedule(0, last, 0, 1, t.pitch, func(s, row, count int) {
		if s < last {
			t.inPlace = append(t.inPlace, t.step(s, count, t.pitch, t.pitch, row*t.pitch, row*t.pitch))
		}
	})
	t.last = append(t.last, t.step(last, 1, whole, radix, 0, 0))
	if whole < radix {
		t.last = append(t.last, t.step(last, 1, t.lanes, radix, radix-t.lanes, whole))
	}
	return t
}

func (t *turned[T]) step(s, count, width, dstPitch, to, from int) step[T] {
	next := step[T]{stage: &t.stages[s], to: 2 * to, from: 2 * from}
	next.stage.walk(&next.walk, count, width, dstPitch, t.pitch)
	return next
}

// turnTwiddles returns the table of [asm.FFTTurn], times the scale.
func turnTwiddles[T float](s style, lanes, n, radix int) []pair[T] {
	columns := n / radix
	return table[T](roundUp(columns, lanes)/lanes, (radix-1)*lanes, func(v, i int) complex128 {
		start := min(v*lanes, columns-lanes) // the last vector overlaps its neighbour
		return complex(s.scale, 0) * root(s.sign, (start+i%lanes)*(1+i/lanes), n)
	})
}

func (t *turned[T]) Rows(dst, src matrix[T], count int) {
	work, buffer := workspace(dst, src, t.n*t.pitch)
	if t.pitch != t.radix && buffer.Data == nil { // padded rows do not fit dst
		work, buffer = borrowRow[T](t.n * t.pitch)
	}
	for i := range count {
		to, through := floats(dst.from(i, 0).data), floats(work.from(i, 0).data)
		asm.FFTTurn(t.set, through, floats(src.from(i, 0).data), floats(t.twiddles), t.places, t.radix, t.n, t.sign)
		t.take(t.inPlace, through, through)
		t.take(t.last, to, through)
	}
	buffer.release()
}

func (t *turned[T]) take(steps []step[T], dst, src []T) {
	for i := range steps {
		s := &steps[i]
		t.butterflies(s.stage, dst[s.to:], src[s.from:], &s.walk)
	}
}
