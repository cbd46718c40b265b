package axial

import (
	"github.com/simdist/simdist/asm"
	"github.com/simdist/simdist/grid"
	"github.com/simdist/simdist/internal/base/num"
	"github.com/simdist/simdist/internal/base/scratch"
	"github.com/simdist/simdist/internal/engine/linear"
)

// spareBytes keeps the window within L2.
const spareBytes = 192 << 10

// A workspace is the memory of one run of a plan.
type workspace[T grid.Float] struct {
	floor         T   // values below it count as zero
	window        []T // holds the rows of input from lo up to hi
	lo, hi        int
	loadedSquares float64
	next          [2][]T // the inputs from where the next block starts, to prefetch
	blocks        [2][]T
	spare         [4][]T // grown on demand, for the passes
	states        [2][]T // of a recurrence on the first axis, and on another
}

func (p *Plan[T]) newWorkspace() *workspace[T] {
	// Spare rows let the window take many blocks before its rows are moved back.
	lo, hi := p.first.Needs(0, p.out)
	overlap := p.window - p.block
	spare := max(overlap, min(12*overlap, spareBytes/(p.width*num.SizeOf[T]())))
	w := &workspace[T]{window: padded[T](max(p.window, min(p.window+spare, hi-lo)) * p.width)}
	for i := range min(len(w.blocks), len(p.rest)+1) {
		w.blocks[i] = padded[T](p.block * p.widest)
	}
	return w
}

// padded returns n aligned zeros, with a capacity of slack more.
func padded[T grid.Float](n int) []T { return scratch.Aligned[T](n + slack)[:n] }

// sized returns n values of *buffer, which it replaces if it is too short.
func sized[T grid.Float](buffer *[]T, n int) []T {
	if len(*buffer) < n {
		*buffer = padded[T](n)
	}
	return (*buffer)[:n]
}

// load returns the rows of δ from lo up to hi. Neither bound may
// fall from one call to the next, and no row may be skipped.
func (p *Plan[T]) load(w *workspace[T], delta *linear.Difference[T], lo, hi int, start bool) []T {
	if start {
		w.lo, w.hi = lo, lo
	}
	rows := func(from, to int) []T { return w.window[(from-w.lo)*p.width : (to-w.lo)*p.width] }
	if (hi-w.lo)*p.width > len(w.window) {
		copy(w.window, rows(lo, w.hi))
		w.lo = lo
	}
	from := min(max(w.hi, 0), hi)
	to := max(min(hi, p.in), from)
	clear(rows(w.hi, from))
	clear(rows(to, hi))
	for row := from; row < to; {
		source, n := row, to-row
		if p.period > 0 {
			source = num.Mod(row-p.lead, p.period)
			n = min(n, p.period-source, p.period-row%p.period)
		}
		at, end, x := source*p.width, (source+n)*p.width, delta.X
		next := min(end, len(x)-1)
		if p.mirrored {
			asm.Mirror(p.set, rows(row, row+n), x[len(x)-end:len(x)-at])
			next = max(len(x)-2*end+at, 0)
		} else if squares := delta.Load(p.set, rows(row, row+n), at); p.period == 0 || row < p.period {
			w.loadedSquares += squares
		}
		if w.next = [2][]T{x[next:], x[next:]}; delta.Y != nil {
			w.next[1] = delta.Y[next:]
		}
		row += n
	}
	w.hi = hi
	return rows(lo, hi)
}
