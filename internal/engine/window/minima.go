package window

import (
	"math"

	"github.com/simdist/simdist/asm"
	"github.com/simdist/simdist/grid"
)

// minima is the reducer that keeps the least entry of each row and column, but not
// where it is. It has no branch, and so the same speed on any data.
type minima struct {
	*pass
	rows, columns []float64 // by the windows' numbers, once the pass is over
	zone          int       // see join
}

// find walks every step-th strip of a pass, but none that may hold trivial pairs.
func (m *minima) find(p *pass, step, zone, threads int) error {
	m.pass, m.zone = p, zone
	m.rows, m.columns = resize(m.rows, m.indices(m.x)), resize(m.columns, m.indices(m.y))
	fill(m.rows, math.Inf(1))
	fill(m.columns, math.Inf(1))
	p.skipped = step - 1
	err := m.run(m, threads)
	p.skipped, m.rows, m.columns = 0, compact(p, m.x, m.rows), compact(p, m.y, m.columns)
	return err
}

// leastEntries is the accumulator of one task: a vector for each row, and a value for each column.
type leastEntries[C grid.Float] struct {
	*minima
	t                      *task
	lanes                  int
	rowLanes, columnValues []C
}

var spareLeastEntries pool[struct {
	single leastEntries[float32]
	double leastEntries[float64]
}]

func (m *minima) reduce(t *task) {
	both := spareLeastEntries.get()
	if m.single {
		both.single.do(m, t)
	} else {
		both.double.do(m, t)
	}
	spareLeastEntries.put(both)
}

func (a *leastEntries[C]) do(m *minima, t *task) {
	a.minima = m
	if produce[C](t, a); a.t != nil {
		asm.FoldMinima(m.plan.set, a.rowLanes)
		m.mu.Lock()
		lower(m.rows, a.rowLanes, t.rows)
		lower(m.columns, a.columnValues, t.columns)
		m.mu.Unlock()
	}
	a.minima, a.t = nil, nil
}

// lower counts an entry that cancellation has made negative as 0.
func lower[C grid.Float](dst []float64, found []C, segments []segment) {
	for _, s := range segments {
		dst := dst[s.index:][:s.count]
		for i, v := range found[s.at:][:s.count] {
			if float64(v) < dst[i] {
				dst[i] = max(float64(v), 0)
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

func (a *leastEntries[C]) skips() bool { return a.triangle && a.t.strip <= a.zone }

func (a *leastEntries[C]) add(tile []C, row, column, skew int) {
	if !a.skips() {
		asm.TileMinima(a.plan.set, a.rowLanes[row*a.lanes:], a.columnValues[column-a.t.firstColumn:], tile, skew)
	}
}

func (a *leastEntries[C]) fuses() bool { return a.x.channels == 1 }

func (a *leastEntries[C]) fuse(w *worker[C], at cursor) {
	s := w.seriesAt(at)
	rows, columns := a.rowLanes[at.row*a.lanes:][:s.count*a.lanes], a.columnValues[at.y-w.firstColumn:]
	switch {
	case a.skips():
	case w.plan.options.ZNorm:
		asm.MinCorrelationDistances(w.set, rows, columns, w.tile, s.x, s.y, s.window, w.x.plane, w.y.plane, s.norms, C(s.window))
	default:
		asm.MinSquaredDistances(w.set, rows, columns, w.tile, s.x, s.y, s.window)
	}
}

// A seriesTile is what the kernels of a fuser take.
type seriesTile[C grid.Float] struct {
	x, y                 []C
	count, window, norms int
}

func (w *worker[C]) seriesAt(at cursor) seriesTile[C] {
	in := w.inPlanes(at)
	s := seriesTile[C]{w.xPlanes[in.x:], w.yPlanes[in.y:], w.counts[0], w.x.window[0], planesPerChannel}
	if w.plan.options.ZNorm && w.x.varied(at.x, s.count) && w.y.varied(at.y, s.count+w.width-1) {
		s.norms = 0 // all are the same, which saves a load in five
	}
	return s
}
