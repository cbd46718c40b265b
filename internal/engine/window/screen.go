package window

import (
	"math"
	"sync/atomic"

	"github.com/simdist/simdist/asm"
	"github.com/simdist/simdist/internal/base/scratch"
)

// A screen spares a pass for MPdist the entries that cannot change the answer.
// Minima only fall, so the quantile of those so far bounds it. A tile that has
// nothing up to that bound is passed over, and finding that out costs about
// half as much as keeping its minima. Other minima may then be too high, but the
// answer has the same bits whichever tiles were passed over.
type screen struct {
	wanted bool
	margin float64       // minima this far above the answer are needed too
	due    int           // the task after which the bound is next taken
	bound  atomic.Uint64 // its bits, or 0 while there is none
}

// leastScreenedBoxes is where the bound is tight for long enough to pay.
const leastScreenedBoxes = 6

// minimaIfDue returns a copy of the minima so far, at ever longer intervals, or
// else nothing. Its caller holds the lock.
func (p *pass) minimaIfDue() (minima scratch.Buffer[float64]) {
	s := &p.screen
	if s.wanted && p.fused && p.boxes >= leastScreenedBoxes && p.merged >= max(s.due, p.bands) {
		s.due, minima = p.merged+max(p.merged/2, p.bands), scratch.Get[float64](len(p.rows)+len(p.columns))
		copy(minima.Data[copy(minima.Data, p.rows):], p.columns)
	}
	return minima
}

// tighten takes the bound anew, and releases the minima.
func (p *pass) tighten(minima scratch.Buffer[float64]) {
	defer minima.Release()
	var answer [1]float64
	alphas := p.plan.options.Alphas
	profileQuantiles(answer[:], minima.Data, nil, alphas[len(alphas)-1:], p.x.positions()+p.y.positions())
	// The factor allows for rounding the bound to float32, and the term for an answer of 0.
	if bound := (answer[0]+p.screen.margin)*(1+0x1p-20) + 0x1p-126; bound <= math.MaxFloat32 {
		p.screen.bound.Store(math.Float64bits(bound))
	}
}

// lowerLine takes the minima of a tile without storing it.
func (w *worker[C]) lowerLine(at cursor, column int) {
	count, window := w.counts[0], w.x.window[0]
	rows, columns := w.rowLanes[at.row*w.lanes:][:count*w.lanes], w.columnValues[column:]
	x, y, bound := w.xPlanes[at.x:], w.yPlanes[at.y:], C(math.Float64frombits(w.screen.bound.Load()))
	screening := bound > 0 && w.credit > 0
	w.credit += min(1, maxCredit-w.credit)
	if !w.plan.options.ZNorm {
		if screening && asm.ScreenSquares(w.set, w.tile, x, y, count, window, bound) == bound {
			return
		}
		asm.MinSquaredDistances(w.set, rows, columns, w.tile, x, y, window)
	} else {
		norms := planesPerChannel
		if w.x.varied(at.x-w.x.margin, count) && w.y.varied(at.y-w.y.margin, count+w.width-1) {
			norms = 0 // which saves a load in five
		}
		if screening && asm.ScreenCorrelations(w.set, w.tile, x, y, count, window, w.x.plane, w.y.plane, norms, C(window), bound) == bound {
			return
		}
		asm.LeastCorrelations(w.set, rows, columns, w.tile, x, y, window, w.x.plane, w.y.plane, norms, C(window))
	}
	if screening {
		w.credit -= missCost
	}
}

// Each tile earns a worker one credit, and a screening in vain costs several. So
// where most tiles hold near pairs, few are screened.
const maxCredit, missCost = 64, 8
