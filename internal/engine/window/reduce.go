package window

import (
	"slices"
	"sync"

	"github.com/simdist/simdist/asm"
	"github.com/simdist/simdist/grid"
	"github.com/simdist/simdist/internal/base/isa"
	"github.com/simdist/simdist/internal/base/scratch"
)

// A partial holds the results of one task, level after level.
type partial struct {
	rowIndices    []int
	firstColumn   int // may overhang the table, as the last may
	rows, columns []float64
}

// A worker is the memory for one task at a time.
type worker[C grid.Float] struct {
	*pass
	out   *partial
	set   isa.Set
	lanes int
	span  int // of the task's columns
	// The running results: a vector for each row, and a value for each column.
	rowLanes, columnValues []C
	tile, spare            []C
	xPlanes, yPlanes       []C
	panels                 []C
	counts                 []int // windows along each axis of a sliding tile
	credit                 int   // for screening tiles
}

type workers struct {
	single worker[float32]
	double worker[float64]
}

var (
	spareWorkers  = sync.Pool{New: func() any { return new(workers) }}
	sparePartials = sync.Pool{New: func() any { return new(partial) }}
)

// aligned is resize for memory that starts on a cache line.
func aligned[C grid.Float](s []C, n int) []C {
	if cap(s) < n {
		return scratch.Aligned[C](n)
	}
	return s[:n]
}

func (w *worker[C]) do(p *pass, task int, out *partial) {
	w.pass, w.out, w.set, w.lanes = p, out, p.plan.set, isa.Lanes[C](p.plan.set)
	out.rowIndices, out.rows, out.columns = out.rowIndices[:0], out.rows[:0], out.columns[:0]
	if p.sliding {
		w.slideTask(task/p.bands, task%p.bands)
	} else {
		w.panelTask(task/p.bands, task%p.bands)
	}
	w.pass, w.out, w.xPlanes, w.yPlanes = nil, nil, nil, nil
}

// begin starts a task on the rows in out.rowIndices and the columns from first
// up to end. It reports whether there is anything to do.
func (w *worker[C]) begin(first, end int) bool {
	out := w.out
	if w.goal == visiting {
		return slices.ContainsFunc(out.rowIndices, w.visitor.wants)
	}
	out.firstColumn, w.span = first, roundUp(end-first, w.lanes)+w.lanes
	out.rows, out.columns = resize(out.rows, w.levels*len(out.rowIndices)), resize(out.columns, w.levels*w.span)
	w.rowLanes, w.columnValues = aligned(w.rowLanes, len(out.rows)*w.lanes), aligned(w.columnValues, len(out.columns))
	fill(out.rows, w.neutral())
	clear(out.columns)
	fill(w.rowLanes, C(w.neutral()))
	fill(w.columnValues, C(w.neutral()))
	return true
}

// reduce takes in a tile. It starts at the task's row and the table's column,
// and each of its rows starts skew columns after the one before.
func (w *worker[C]) reduce(tile []C, row, column, skew int) {
	most := pieceRows
	if isSingle[C]() && w.goal == kernelSums && w.width > singleTerms {
		most = singleTerms
	}
	if size := most * w.width; len(tile) > size { // the last rows are the likeliest to be in cache
		w.reduce(tile[size:], row+most, column+most*skew, skew)
		tile = tile[:size]
	}
	at := column - w.out.firstColumn
	switch w.goal {
	case kernelSums:
		if w.repairBelow > 0 {
			w.repair(tile, row, column)
		}
		w.sumKernels(tile, row, at, skew)
	case minima:
		asm.TileMinima(w.set, w.rowLanes[row*w.lanes:], w.columnValues[at:], tile, skew)
	case visiting:
		entries := any(&tile).(*[]float64) // visiting is never single
		for i, index := range w.out.rowIndices[row:][:len(tile)/w.width] {
			if w.visitor.wants(index) {
				w.visitor.visit(index, column+i*skew, (*entries)[i*w.width:][:w.width])
			}
		}
	}
}

// singleTerms bounds the terms that are added up in float32. Where they are all
// alike so are their roundings, which then reach 6e-7 of the sum.
const singleTerms = 32

func (w *worker[C]) sumKernels(tile []C, row, at, skew int) {
	rowStep := len(w.out.rowIndices) * w.lanes
	for _, l := range w.plan.ladders {
		narrowest := l.widest - l.rungs + 1
		rows, columns := w.rowLanes[narrowest*rowStep+row*w.lanes:], w.columnValues[narrowest*w.span+at:]
		if l.rungs == 1 {
			asm.TileGaussians(w.set, rows, columns, tile, skew, C(l.rate))
		} else {
			asm.TileLadder(w.set, rows, columns, tile, skew, l.rungs, rowStep, w.span, C(l.rate))
		}
	}
	if isSingle[C]() {
		touched := roundUp(w.width+skew*(len(tile)/w.width-1), w.lanes)
		asm.Drain(w.set, w.out.columns[at:][:touched], w.columnValues[at:])
	}
}

// repair computes the small entries of a sliding tile again, directly.
func (w *worker[C]) repair(tile []C, row, column int) {
	limit := C(w.repairBelow)
	for k := 0; !w.crowded(); k++ {
		if k += asm.FirstBelow(w.set, tile[k:], limit); k == len(tile) {
			return
		}
		i := k / w.width
		xSlot, ySlot := w.out.rowIndices[row+i], column+i+k%w.width
		if !w.x.constant(xSlot) { // else it is exact
			tile[k] = C(w.direct(xSlot, ySlot))
		}
	}
}

// endStrip does what is due between strips, and reports whether to go on.
func (w *worker[C]) endStrip(strip int) bool {
	if strip%singleTerms < singleTerms-1 {
		return true
	}
	if isSingle[C]() && w.goal == kernelSums {
		w.foldRows()
		clear(w.rowLanes)
	}
	return w.ctx.Err() == nil
}

// foldRows joins the lanes of each row into out.rows.
func (w *worker[C]) foldRows() {
	folded := w.rowLanes[:len(w.out.rows)]
	if w.goal == minima {
		asm.FoldMinima(w.set, w.rowLanes)
		for i, v := range folded {
			w.out.rows[i] = float64(v)
		}
		return
	}
	asm.FoldSums(w.set, w.rowLanes)
	for i, v := range folded {
		w.out.rows[i] += float64(v)
	}
}

// finish moves the running results into out.
func (w *worker[C]) finish() {
	if w.goal != visiting {
		w.foldRows()
		asm.Drain(w.set, w.out.columns, w.columnValues)
	}
}

// merge joins a task's results with those of the tasks before it.
func (p *pass) merge(out *partial) {
	if len(out.rows) == 0 {
		return
	}
	height, width, span := len(p.rows)/p.levels, len(p.columns)/p.levels, len(out.columns)/p.levels
	first, end := max(out.firstColumn, 0), min(out.firstColumn+span, width)
	for level := range p.levels {
		rows, found := p.rows[level*height:][:height], out.rows[level*len(out.rowIndices):]
		for i, index := range out.rowIndices {
			switch {
			case index == noRow || index >= height:
			case p.goal != minima:
				rows[index] += found[i]
			case found[i] < rows[index]:
				rows[index] = found[i]
			}
		}
		columns, found := p.columns[level*width:][first:end], out.columns[level*span+first-out.firstColumn:]
		if p.goal == minima {
			asm.Minimum(p.plan.set, columns, found)
		} else {
			asm.AddTo(p.plan.set, columns, found)
		}
	}
}

func ceilDiv(n, unit int) int { return (n + unit - 1) / unit }

func roundUp(n, unit int) int { return ceilDiv(n, unit) * unit }
