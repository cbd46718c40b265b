package window

import (
	"github.com/simdist/simdist/asm"
	"github.com/simdist/simdist/grid"
)

// A cursor is a row of a sliding tile: where it is stored, its number in the
// task, and the slots of its window of x and of its first window of y.
type cursor struct{ tile, row, x, y int }

func (c cursor) plus(step cursor, n int) cursor {
	return cursor{c.tile + n*step.tile, c.row + n*step.row, c.x + n*step.x, c.y + n*step.y}
}

// slideTask walks a band of diagonals for a box of windows.
func (w *worker[C]) slideTask(box, band int) {
	origin := w.enterBox(box)
	height, stride := w.counts[0], w.steps[0].y
	across := 0 // slots of y that the box spans at one place on the first axis
	for axis := 1; axis < len(w.counts); axis++ {
		across += (w.counts[axis] - 1) * w.steps[axis].y
	}
	// From here on a diagonal is named by the slot that it gives the box's origin.
	reach, lastSlot := (height-1)*stride+across, w.y.lastSlot()
	first := -reach
	if w.mirrored {
		first = origin.x + 1
	}
	first += band * w.band
	end := min(first+w.band, lastSlot+1)
	if first >= end || !w.begin(max(first, -across-w.width), min(end+reach, lastSlot+across)+2*w.width) {
		return
	}
	w.tile = aligned(w.tile, w.tileRows*w.width)
	w.xPlanes, w.yPlanes = sheetOf[C](w.x).planes, sheetOf[C](w.y).planes
	if flipped := sheetOf[C](w.x).flipped; len(flipped) > 0 {
		w.xPlanes = flipped
	}
	for strip := 0; first < end; strip, first = strip+1, first+w.width {
		// Only these places on the first axis meet a window of y.
		from := max(0, ceilDiv(-(first+across+w.width-1), stride))
		to := min(height, (lastSlot-first)/stride+1)
		for ; from < to; from += w.chunk {
			origin.y, w.counts[0] = first, min(w.chunk, to-from)
			at := origin.plus(w.steps[0], from)
			at.tile = 0
			w.slideTile(at)
		}
		if !w.endStrip(strip) {
			break
		}
	}
	w.finish()
}

// enterBox sets counts to the size of a box, lists its rows, and returns its
// first window.
func (w *worker[C]) enterBox(box int) (origin cursor) {
	w.counts = resize(w.counts, len(w.box))
	for axis := len(w.box) - 1; axis >= 0; axis-- {
		along := ceilDiv(w.x.starts(axis), w.box[axis])
		start := box % along * w.box[axis]
		w.counts[axis], box = min(w.box[axis], w.x.starts(axis)-start), box/along
		origin.x += start * w.steps[axis].x
	}
	// A box at the edge keeps the numbering of a full one, with rows to spare.
	indices := resize(w.out.rowIndices, w.counts[0]*w.steps[0].row)
	fill(indices, noRow)
	length := w.counts[len(w.counts)-1]
	w.eachLine(origin, 0, false, func(c cursor) {
		for i := range length {
			indices[c.row+i] = c.x + i
		}
	})
	w.out.rowIndices = indices
	return origin
}

// noRow is the index of a row that a task does not use.
const noRow = -1

// eachLine visits the lines along the last axis, over the axes from the given
// one on: those that start windows or, with halo, all that the windows cover.
func (w *worker[C]) eachLine(at cursor, axis int, halo bool, visit func(cursor)) {
	if axis >= len(w.counts)-1 {
		visit(at)
		return
	}
	n := w.counts[axis]
	if halo {
		n += w.x.window[axis] - 1
	}
	for range n {
		w.eachLine(at, axis+1, halo, visit)
		at = at.plus(w.steps[axis], 1)
	}
}

// slideTile fills the tile with squared distances, and reduces it.
func (w *worker[C]) slideTile(at cursor) {
	size := w.counts[len(w.counts)-1] * w.width
	inPlanes := at.plus(cursor{x: w.x.margin, y: w.y.margin}, 1)
	switch {
	case w.fused:
		w.lowerLine(inPlanes, at.y-w.out.firstColumn)
		return
	case w.plan.options.ZNorm:
		w.normalizedTile(inPlanes, size)
	default:
		w.rawTile(inPlanes, size)
	}
	w.eachLine(at, 0, false, func(c cursor) { w.reduce(w.tile[c.tile:][:size], c.row, c.y, 1) })
}

func (w *worker[C]) rawTile(at cursor, size int) {
	last := len(w.counts) - 1
	x, y, window := w.xPlanes, w.yPlanes, w.x.window[last]
	w.eachLine(at, 0, true, func(c cursor) {
		line, x, y := w.tile[c.tile:], x[c.x:], y[c.y:]
		if !w.staged {
			asm.SlideSquares(w.set, line[:size], x, y, window)
			return
		}
		asm.ChannelSquares(w.set, line[:size+(window-1)*w.width], x, y, w.x.channels, w.x.plane, w.y.plane)
		w.sumAlong(line, last)
	})
	w.sumOuterAxes(w.tile, at, 0)
}

// normalizedTile takes the sums of products about pivots that lie in the line
// which all the tile's windows share, and turns them into distances.
func (w *worker[C]) normalizedTile(at cursor, size int) {
	last, pivot := len(w.counts)-1, at
	for axis := range last {
		pivot = pivot.plus(w.steps[axis], w.x.window[axis]-1)
	}
	window, sums := w.x.window[last], w.tile
	for channel := range w.x.channels {
		x, y := w.xPlanes[planesPerChannel*channel*w.x.plane:], w.yPlanes[planesPerChannel*channel*w.y.plane:]
		xPivots, yPivots, norms := x[pivot.x:], y[pivot.y:], planesPerChannel*w.x.channels
		if channel > 0 {
			w.spare = aligned(w.spare, len(w.tile))
			sums, norms = w.spare, 0
		}
		if last == 0 {
			asm.SlideCorrelations(w.set, w.tile[:size], sums, x[at.x:], y[at.y:], window, w.x.plane, w.y.plane, norms, C(window))
			continue
		}
		w.eachLine(at, 0, true, func(c cursor) {
			asm.SlideProducts(w.set, sums[c.tile:][:size], x[c.x:], y[c.y:], xPivots, yPivots, window)
		})
		w.sumOuterAxes(sums, at, 0)
		w.eachLine(at, 0, false, func(c cursor) {
			asm.Correlate(w.set, w.tile[c.tile:][:size], sums[c.tile:], x[c.x+w.x.far:], y[c.y+w.y.far:], xPivots, yPivots,
				window, w.x.plane, w.y.plane, norms, C(w.x.volume))
		})
	}
}

// sumOuterAxes turns sums over lines into sums over windows, innermost axis first.
func (w *worker[C]) sumOuterAxes(tile []C, at cursor, axis int) {
	last := len(w.counts) - 1
	if axis == last {
		return
	}
	if axis+1 < last {
		for i := range w.counts[axis] + w.x.window[axis] - 1 {
			w.sumOuterAxes(tile, at.plus(w.steps[axis], i), axis+1)
		}
	}
	w.eachLine(at, axis+1, false, func(c cursor) {
		for i := range w.counts[last] {
			w.sumAlong(tile[c.tile+i*w.width:], axis)
		}
	})
}

// sumAlong replaces rows along an axis by their sums over a window's length.
func (w *worker[C]) sumAlong(rows []C, axis int) {
	step, count := w.steps[axis].tile, w.counts[axis]
	switch window := w.x.window[axis]; {
	case window == 1:
	case w.plan.weights == nil:
		asm.SlideSums(w.set, rows, step, count, window)
	default:
		asm.WeighSums(w.set, rows, weightsOf[C](w.plan, axis), step, count)
	}
}

func weightsOf[C grid.Float](p *Plan, axis int) []C {
	if weights, ok := any(&p.singleWeights).(*[][]C); ok {
		return onAxis(*weights, axis)
	}
	return onAxis(*any(&p.weights).(*[][]C), axis)
}
