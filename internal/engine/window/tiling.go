package window

import "slices"

// A tiling cuts a table into tasks: its rows into boxes, and the diagonals or
// columns of each box into bands. A band is walked a strip at a time.
type tiling struct {
	width        int // of a strip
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
	// fused says that one kernel goes from the values to their minima.
	fused bool
}

// The sizes, in rows of a tile, are the same on every machine: the order of the
// sums must not depend on its caches.
const (
	lineRows    = 80      // a tile of one axis stays in the first cache
	pieceRows   = 96      // are reduced at a time
	blockRows   = 1024    // one of several stays in the second
	maxTileRows = 1 << 16 // 16 MB, even for huge windows
	maxChunk    = 4096
	boxRows     = 256
	bandLength  = 4096
)

// slides reports whether sliding sums serve a pair better than panels.
func slides(x, y *Item) bool {
	o := x.plan.options
	switch {
	case x.volume == 1, o.ZNorm && len(o.Taper) > 0:
		return false
	case len(x.shape) == 1, len(o.Taper) > 0:
		return true
	}
	// Where a window nearly spans an axis, most of the slots start none. The
	// costs are in cycles for a vector of pairs.
	const reducing, call, packing = 8, 25, 24
	last := len(x.shape) - 1
	passes := float64(x.channels) * 3
	for axis, length := range x.window {
		passes *= 1 + float64(length-1)/float64(x.starts(axis))
	}
	sliding := (reducing + passes + call/float64(x.starts(last))) * float64(y.lastSlot()+1) / float64(y.count)
	return sliding < reducing+float64(x.dimensions())*(1+packing/float64(x.count)+packing/float64(y.count))
}

// tileDiagonals plans a sliding pass. Diagonal d pairs a window of x with the
// one at slot d + offset of y, where offset is the slot that the first would
// have in y.
func (p *pass) tileDiagonals() {
	x, y := p.x, p.y
	p.staged = !p.plan.options.ZNorm && (x.channels > 1 || p.plan.weights != nil)
	p.chooseBox()
	for p.planSteps(); p.tileRows > maxTileRows && slices.Max(p.box) > 1; p.planSteps() {
		longest := slices.Index(p.box, slices.Max(p.box))
		p.box[longest] = ceilDiv(p.box[longest], 2)
	}
	p.chunk = p.box[0]
	p.box[0] = min(p.chunk*max(1, boxRows/(p.chunk*p.steps[0].row)), x.starts(0))
	if p.fused = p.goal == minima && len(x.shape) == 1 && x.channels == 1 && !p.staged; p.fused {
		p.chunk = p.box[0]
	}
	reach := 0
	p.boxes = 1
	for axis, length := range p.box {
		p.boxes *= ceilDiv(x.starts(axis), length)
		reach += (length - 1) * y.strides[axis]
	}
	p.setBands(reach+y.lastSlot()+1, max(bandLength, 4*reach))
}

// setBands cuts a length into equal bands of about the given size.
func (p *pass) setBands(length, size int) {
	p.bands = ceilDiv(length, size)
	if p.goal == visiting {
		p.bands = 1
	}
	p.band = roundUp(ceilDiv(length, p.bands), p.width)
}

// chooseBox sets box to the windows of one tile. Sliding sums work in blocks of
// a window's length, so each side is a multiple of that.
func (p *pass) chooseBox() {
	x, last := p.x, len(p.x.shape)-1
	p.box = resize(p.box, last+1)
	inner := 1
	for axis, window := range slices.Backward(x.window) {
		blocks := 2
		switch {
		case axis < last && p.plan.options.ZNorm:
			blocks = 1 // the windows must share a pivot
		case last == 0:
			blocks = max(1, lineRows/window)
		case axis == last:
			blocks = ceilDiv(24, window)
		case axis == 0:
			blocks = max(2, blockRows/inner/window-1)
		}
		if axis == last && p.staged {
			blocks = max(blocks, 3)
		}
		p.box[axis] = min(blocks*window, maxChunk, x.starts(axis))
		if axis > 0 { // a tile overhangs y by no more than its margin
			p.box[axis] = min(p.box[axis], p.y.shape[axis])
		}
		inner *= p.box[axis] + window - 1
	}
}

// planSteps lays out a tile. Along each axis that is summed within the tile, it
// reaches a window's length beyond the box.
func (p *pass) planSteps() {
	last := len(p.box) - 1
	p.steps = resize(p.steps, last+1)
	tile, row := 1, 1
	for axis, length := range slices.Backward(p.box) {
		p.steps[axis] = cursor{tile: tile * p.width, row: row, x: p.x.strides[axis], y: p.y.strides[axis]}
		row *= length
		if axis < last || p.staged {
			length += p.x.window[axis] - 1
		}
		tile = tile*length | 1 // an odd step spreads a column over the cache's sets
	}
	p.tileRows = tile
}

// tilePanels plans a pass over panels. Writing out a window costs as much as
// dozens of pairs, so boxes are as tall as a few megabytes allow.
func (p *pass) tilePanels() {
	rows := roundUp(min(max(1<<19/p.x.dimensions(), 1), 1024), p.width)
	if p.goal == visiting {
		rows = min(rows, boxRows)
	}
	p.box, p.fused = append(p.box[:0], rows), false
	p.boxes = ceilDiv(p.x.count, rows)
	p.setBands(p.y.count, 1024)
}
