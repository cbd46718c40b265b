package window

import (
	"context"
	"math"
	"sync/atomic"

	"github.com/simdist/simdist/asm"
	"github.com/simdist/simdist/grid"
	"github.com/simdist/simdist/internal/base/scratch"
)

// minima is the reducer that keeps the least entry of each row and column.
type minima struct {
	*pass
	rows, columns []float64
	merged        int
	screen        screen
}

type leastEntries[C grid.Float] struct {
	*minima
	t                      *task
	lanes                  int
	rowLanes, columnValues []C
	credit                 int // for screening tiles
}

type leastEntriesOfBoth struct {
	single leastEntries[float32]
	double leastEntries[float64]
}

var (
	spareMinima       pool[minima]
	spareLeastEntries pool[leastEntriesOfBoth]
)

// exactPass returns a pass over the whole table that takes no products of panels.
func exactPass(ctx context.Context, x, y *Item, sliding bool) *pass {
	p := newPass(ctx, x, y, region{})
	if !sliding || p.producer != slidingSums {
		p.producer = panelDifferences
	}
	return p
}

func (m *minima) release() {
	m.pass.release()
	m.pass = nil
	spareMinima.put(m)
}

func (m *minima) find(threads int) error {
	m.rows, m.columns, m.merged = resize(m.rows, m.indices(m.x)), resize(m.columns, m.indices(m.y)), 0
	fill(m.rows, math.Inf(1))
	fill(m.columns, math.Inf(1))
	err := m.run(m, threads)
	m.rows, m.columns = compact(m.pass, m.x, m.rows), compact(m.pass, m.y, m.columns)
	return err
}

func (m *minima) reduce(t *task) {
	a := spareLeastEntries.get()
	if m.single {
		a.single.do(m, t)
	} else {
		a.double.do(m, t)
	}
	spareLeastEntries.put(a)
}

func (a *leastEntries[C]) do(m *minima, t *task) {
	a.minima, a.t = m, nil
	produce[C](t, a)
	m.mu.Lock()
	if m.merged++; a.t != nil {
		asm.FoldMinima(m.plan.set, a.rowLanes)
		lower(m.rows, a.rowLanes, t.rows)
		lower(m.columns, a.columnValues, t.columns)
	}
	due := m.minimaIfDue()
	m.mu.Unlock()
	if due.Data != nil {
		m.tighten(due)
	}
	a.minima, a.t = nil, nil
}

func lower[C grid.Float](dst []float64, found []C, segments []segment) {
	for _, s := range segments {
		dst := dst[s.index:][:s.count]
		for i, v := range found[s.at:][:s.count] {
			if float64(v) < dst[i] {
				dst[i] = float64(v)
			}
		}
	}
}

func (a *leastEntries[C]) begin(t *task) bool {
	a.t, a.lanes = t, t.width/stripVectors
	a.rowLanes, a.columnValues = aligned(a.rowLanes, t.height*a.lanes), aligned(a.columnValues, t.span+2*a.lanes)
	fill(a.rowLanes, C(math.Inf(1)))
	fill(a.columnValues, C(math.Inf(1)))
	return true
}

func (a *leastEntries[C]) add(tile []C, row, column, skew int) {
	asm.TileMinima(a.plan.set, a.rowLanes[row*a.lanes:], a.columnValues[column-a.t.firstColumn:], tile, skew)
}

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
func (p *minima) minimaIfDue() (minima scratch.Buffer[float64]) {
	s := &p.screen
	if s.wanted && p.fusible() && p.strips.boxes >= leastScreenedBoxes && p.merged >= max(s.due, p.strips.bands) {
		s.due, minima = p.merged+max(p.merged/2, p.strips.bands), scratch.Get[float64](len(p.rows)+len(p.columns))
		copy(minima.Data[copy(minima.Data, p.rows):], p.columns)
	}
	return minima
}

// tighten takes the bound anew, and releases the minima.
func (p *minima) tighten(minima scratch.Buffer[float64]) {
	defer minima.Release()
	var answer [1]float64
	alphas := p.plan.options.Alphas
	profileQuantiles(answer[:], minima.Data, nil, alphas[len(alphas)-1:], p.x.positions()+p.y.positions())
	// The factor allows for rounding the bound to float32, and the term for an answer of 0.
	if bound := (answer[0]+p.screen.margin)*(1+0x1p-20) + 0x1p-126; bound <= math.MaxFloat32 {
		p.screen.bound.Store(math.Float64bits(bound))
	}
}

// fuse takes the minima of a tile without storing it.
func (a *leastEntries[C]) fuse(w *worker[C], at cursor) {
	column := at.y - w.firstColumn
	at = w.inPlanes(at)
	count, window := w.counts[0], w.x.window[0]
	rows, columns := a.rowLanes[at.row*a.lanes:][:count*a.lanes], a.columnValues[column:]
	x, y, bound := w.xPlanes[at.x:], w.yPlanes[at.y:], C(math.Float64frombits(a.screen.bound.Load()))
	screening := bound > 0 && a.credit > 0
	a.credit += min(1, maxCredit-a.credit)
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
		a.credit -= missCost
	}
}

// Each tile earns a worker one credit, and a screening in vain costs several. So
// where most tiles hold near pairs, few are screened.
const maxCredit, missCost = 64, 8
