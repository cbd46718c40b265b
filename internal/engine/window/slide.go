package window

// Sliding sums by blocks (van Herk 1992; Gil and Werman 1993). Along a diagonal of
// the table, a squared distance is a sum over a window. The diagonal is cut into
// blocks of a window's length, so that each sum is a suffix of one block plus a
// prefix of the next. Nothing is subtracted, so nothing drifts and a spike stays in
// its windows. That nests for pictures and volumes. The lanes of a strip follow
// adjacent diagonals.

import (
	"math"
	"slices"

	"github.com/simdist/simdist/asm"
	"github.com/simdist/simdist/grid"
	"github.com/simdist/simdist/internal/base/num"
)

// A stripTiling cuts a table into tasks: its rows into boxes, and the diagonals or
// columns of each box into bands. A band is walked a strip at a time.
type stripTiling struct {
	boxes, bands int
	band         int   // diagonals or columns in a band
	box          []int // windows along each axis of a box; with panels, all in one
	chunk        int   // windows along the first axis of a sliding tile
	tileRows     int
	steps        []cursor // from a window to the next, along each axis
	// staged says that a tile starts as the squared differences of single
	// positions, which costs less than sliding at once where each has several
	// channels, and lets a taper weigh them.
	staged bool
}

// The sizes, in rows of a tile, are the same on every machine: the order of the
// sums must not depend on its caches.
const (
	lineRows    = 80      // a tile of one axis stays in the first cache
	pieceRows   = 96      // are reduced at a time, for the same reason
	blockRows   = 1024    // a tile of several axes stays in the second
	maxTileRows = 1 << 16 // 16 MB, even for huge windows
	maxChunk    = 4096    // a kernel returns well within a millisecond
	boxRows     = 256     // with bandLength, a task of about a millisecond
	bandLength  = 4096
	// A join in float32 has few ties and no exponentials, so that copying its limits would
	// be a large part of a task of the usual height.
	tallBoxes = 2
)

// A cursor is a row of a sliding tile: where it is stored, its number in the
// task, and the slots of its window of x and of its first window of y.
type cursor struct{ tile, row, x, y int }

func (c cursor) plus(step cursor, n int) cursor {
	return cursor{c.tile + n*step.tile, c.row + n*step.row, c.x + n*step.x, c.y + n*step.y}
}

// A slider is a worker's state for sliding sums.
type slider[C grid.Float] struct {
	xPlanes, yPlanes []C
	counts           []int // windows along each axis of the tile
}

// A fuser is an accumulator with a kernel of its own that goes from the values of
// a series to its results. It is given the rows from a cursor on,
// w.counts[0] of them, in place of their tile.
type fuser[C grid.Float] interface {
	// fuses reports whether it can do so for the task in hand.
	fuses() bool
	fuse(w *worker[C], at cursor)
}

// fusible reports whether the pass would use a fuser.
func (p *pass) fusible() bool {
	return p.producer == slidingSums && len(p.x.shape) == 1 && p.plan.weights == nil
}

// slidingError estimates, in units of rounding, how far sliding sums may be off
// in a squared z-normalised distance: likely is seldom passed, and worst allows
// for every rounding to fall the same way.
//
// Products are summed about a pivot with the z-scores s and t, so in z-scores the
// sum and its correction are each up to dimensions·(1 + s·t). They go through as
// many additions as the window's sides add up to, and four other roundings.
func slidingError(x, y *Item) (likely, worst float64) {
	size := float64(x.dimensions()) * (2 + x.outlier*y.outlier)
	steps := 0.0
	for _, length := range x.window {
		steps += float64(length)
	}
	return size * (4 + math.Sqrt(steps)), 4 * size * (4 + steps)
}

// tileSliding cuts the region into tasks. Only that of a series may be a band.
func (p *pass) tileSliding() {
	s, x, y := &p.strips, p.x, p.y
	s.staged = !p.plan.options.ZNorm && (x.channels > 1 || p.plan.weights != nil)
	s.chooseBox(x, y)
	for s.planSteps(x, y, p.width); s.tileRows > maxTileRows && slices.Max(s.box) > 1; s.planSteps(x, y, p.width) {
		longest := slices.Index(s.box, slices.Max(s.box))
		s.box[longest] = num.CeilDiv(s.box[longest], 2)
	}
	s.chunk = s.box[0]
	rows := boxRows
	if p.single && p.plan.options.Statistic == MPdist {
		rows *= tallBoxes
	}
	s.box[0] = min(s.chunk*max(1, rows/(s.chunk*s.steps[0].row)), x.kept[0])
	extent := 0 // of a box, in slots of y
	s.boxes = 1
	for axis, length := range s.box {
		s.boxes *= num.CeilDiv(x.kept[axis], length)
		extent += (length - 1) * y.pitch[axis]
	}
	p.cutBands(min(extent+y.lastSlot()+1, 2*p.within(&x.layout, 0)+1), max(bandLength, 4*extent))
	p.entries = p.size(&x.layout, &y.layout) * float64(p.indices(y)) / float64(product(y.kept))
}

// cutBands cuts a length into equal bands of about the given size.
func (p *pass) cutBands(length, size int) {
	s := &p.strips
	if s.bands = num.CeilDiv(length, size); p.wholeRows {
		s.bands = 1
	}
	s.band, p.tasks = num.RoundUp(num.CeilDiv(length, s.bands), p.width), s.boxes*s.bands
}

// chooseBox sets box to the windows of one tile. Sliding sums work in blocks of
// a window's length, so each side is a multiple of that.
func (s *stripTiling) chooseBox(x, y *Item) {
	last := len(x.shape) - 1
	s.box = resize(s.box, last+1)
	inner := 1
	for axis, window := range slices.Backward(x.window) {
		blocks := 2
		switch {
		case axis < last && x.plan.options.ZNorm:
			blocks = 1 // the windows must share a pivot
		case last == 0:
			blocks = max(1, lineRows/window)
		case axis == last:
			blocks = num.CeilDiv(24, window) // enough rows to pay for a call
		case axis == 0:
			blocks = max(2, blockRows/inner/window-1)
		}
		if axis == last && s.staged {
			blocks = max(blocks, 3)
		}
		s.box[axis] = min(blocks*window, maxChunk, x.kept[axis])
		if axis > 0 { // a tile overhangs y by no more than its margin
			s.box[axis] = min(s.box[axis], y.shape[axis])
		}
		inner *= s.box[axis] + window - 1
	}
}

// planSteps lays out a tile. Along each axis that is summed within the tile, it
// reaches a window's length beyond the box.
func (s *stripTiling) planSteps(x, y *Item, width int) {
	last := len(s.box) - 1
	s.steps = resize(s.steps, last+1)
	tile, row := 1, 1
	for axis, length := range slices.Backward(s.box) {
		s.steps[axis] = cursor{tile: tile * width, row: row, x: x.pitch[axis], y: y.pitch[axis]}
		row *= length
		if axis < last || s.staged {
			length += x.window[axis] - 1
		}
		tile = tile*length | 1 // an odd step spreads a column over the cache's sets
	}
	s.tileRows = tile
}

// slide walks a band of diagonals for a box of windows. A diagonal is named by the
// slot of y that it gives the box's origin.
func (w *worker[C]) slide() {
	s := &w.strips
	origin := w.enterBox(w.number / s.bands)
	height, pitch, rows := w.counts[0], s.steps[0].y, product(w.counts[1:])
	across := 0 // slots of y that the box spans at one place on the first axis
	for axis := 1; axis < len(w.counts); axis++ {
		across += (w.counts[axis] - 1) * s.steps[axis].y
	}
	extent, lastSlot, within := (height-1)*pitch+across, w.y.lastSlot(), w.within(&w.x.layout, 0)
	first := max(-extent, origin.x-within)
	if w.triangle {
		first = origin.x + 1
	}
	first += w.number % s.bands * s.band
	end := min(first+s.band, lastSlot+1, origin.x+within+1)
	if first >= end {
		return
	}
	if w.spanColumns(max(first, -across-w.width), min(end+extent, lastSlot+across)+2*w.width); !w.out.begin(w.task) {
		return
	}
	w.tile = aligned(w.tile, s.tileRows*w.width)
	w.xPlanes, w.yPlanes = sheetOf[C](w.x).planes, sheetOf[C](w.y).planes
	if flipped := sheetOf[C](w.x).flipped; len(flipped) > 0 {
		w.xPlanes = flipped
	}
	fused, _ := w.out.(fuser[C])
	chunk := height
	if !w.fusible() || fused == nil || !fused.fuses() {
		chunk, fused = s.chunk, nil
	}
	terms := w.x.channels * max(s.tileRows/(s.chunk*s.steps[0].row), 1) // a large window's tile is mostly halo
	for going := true; first < end && going; first += (1 + w.skipped) * w.width {
		w.strip = first - origin.x
		// Only these places on the first axis meet a window of y.
		from, to := num.CeilDiv(max(0, -(first+across+w.width-1)), pitch), min(height, (lastSlot-first)/pitch+1)
		for going = w.poll((to-from)*rows*w.width, terms); from < to; from += chunk {
			origin.y, w.counts[0] = first, min(chunk, to-from)
			at := origin.plus(s.steps[0], from)
			if at.tile = 0; fused != nil {
				fused.fuse(w, at)
			} else {
				w.slideTile(at)
			}
		}
	}
	w.xPlanes, w.yPlanes = nil, nil
}

// enterBox sets counts to the size of a box, lists its rows, and returns its
// first window.
func (w *worker[C]) enterBox(box int) (origin cursor) {
	s := &w.strips
	w.counts = resize(w.counts, len(s.box))
	for axis, side := range slices.Backward(s.box) {
		along := num.CeilDiv(w.x.kept[axis], side)
		start := box % along * side
		w.counts[axis], box = min(side, w.x.kept[axis]-start), box/along
		origin.x += start * s.steps[axis].x
	}
	// A box at the edge keeps the numbering of a full one, with rows to spare.
	w.height = w.counts[0] * s.steps[0].row
	w.eachLine(origin, 0, false, func(c cursor) { w.rows = append(w.rows, segment{c.x, c.row, w.counts[len(w.counts)-1]}) })
	return origin
}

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
		at = at.plus(w.strips.steps[axis], 1)
	}
}

// inPlanes returns a cursor whose slots count from the start of the planes.
func (w *worker[C]) inPlanes(at cursor) cursor {
	return at.plus(cursor{x: w.x.margin, y: w.y.margin}, 1)
}

// slideTile fills the tile with squared distances, and hands it out.
func (w *worker[C]) slideTile(at cursor) {
	rows := w.counts[len(w.counts)-1]
	if w.plan.options.ZNorm {
		w.normalizedTile(w.inPlanes(at), rows*w.width, w.x.channels)
	} else {
		w.rawTile(w.inPlanes(at), rows*w.width)
	}
	w.eachLine(at, 0, false, func(c cursor) {
		for end := rows; end > 0; end -= pieceRows { // the last rows are the likeliest to be in cache
			i := max(end-pieceRows, 0)
			w.out.add(w.tile[c.tile+i*w.width:c.tile+end*w.width], c.row+i, c.y+i, 1)
		}
	})
}

func (w *worker[C]) rawTile(at cursor, size int) {
	last := len(w.counts) - 1
	x, y, window := w.xPlanes, w.yPlanes, w.x.window[last]
	w.eachLine(at, 0, true, func(c cursor) {
		line, x, y := w.tile[c.tile:], x[c.x:], y[c.y:]
		if !w.strips.staged {
			asm.SlideSquares(w.set, line[:size], x, y, window)
			return
		}
		asm.ChannelSquares(w.set, line[:size+(window-1)*w.width], x, y, w.x.channels, w.x.plane, w.y.plane)
		w.sumAlong(line, last)
	})
	w.sumOuterAxes(w.tile, at, 0)
}

// normalizedTile takes the sums of products about pivots that lie in the line
// which all the tile's windows share, and turns them into distances in the first channels.
func (w *worker[C]) normalizedTile(at cursor, size, channels int) {
	last, pivot := len(w.counts)-1, at
	for axis := range last {
		pivot = pivot.plus(w.strips.steps[axis], w.x.window[axis]-1)
	}
	window, sums := w.x.window[last], w.tile
	for channel := range channels {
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
			w.sumOuterAxes(tile, at.plus(w.strips.steps[axis], i), axis+1)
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
	step, count := w.strips.steps[axis].tile, w.counts[axis]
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
