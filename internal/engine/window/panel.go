package window

import (
	"math"

	"github.com/simdist/simdist/asm"
	"github.com/simdist/simdist/grid"
	"github.com/simdist/simdist/internal/base/scratch"
)

// A panel is a strip's width of whole windows written out in full, value by
// value: the first value of each, then the second, and so on. Past an item's
// last window it holds +Inf.

// cachedValues is the size up to which any item keeps its panels.
const cachedValues = 1 << 15

// cachePanels writes out an item's windows once, if every pass will need them
// and they take little memory.
func cachePanels[C grid.Float](it *Item) {
	s, o := sheetOf[C](it), it.plan.options
	s.panels = s.panels[:0]
	small := it.count <= cachedValues/it.dimensions()
	if it.volume == 1 || o.ZNorm && len(o.Taper) > 0 && small {
		s.panels = pack(s.panels, it, 0, it.count)
	}
}

// pack returns the panels of count whole windows from the given one on, in the
// memory of dst if that has room.
func pack[C grid.Float](dst []C, it *Item, first, count int) []C {
	width, n := stripWidth[C](it.plan.set), it.dimensions()
	dst = aligned(dst, roundUp(count, width)*n)
	fill(dst[count/width*width*n:], C(math.Inf(1)))
	window := scratch.Get[float64](n)
	defer window.Release()
	for k := range count {
		it.extract(window.Data, it.slotOf(first+k))
		lane := dst[k/width*width*n+k%width:]
		for i, v := range window.Data {
			lane[i*width] = C(v)
		}
	}
	return dst
}

// panelsOf returns panels of an item: its own, or ones written into *buffer.
func panelsOf[C grid.Float](buffer *[]C, it *Item, first, count int) []C {
	if cached := sheetOf[C](it).panels; len(cached) > 0 {
		return cached[first*it.dimensions():]
	}
	*buffer = pack(*buffer, it, first, count)
	return *buffer
}

// panelTask walks a band of columns for a box of rows, a square tile at a time.
func (w *worker[C]) panelTask(box, band int) {
	top, first := box*w.box[0], band*w.band
	height, end := min(w.box[0], w.x.count-top), min(first+w.band, w.y.count)
	if w.mirrored {
		first = max(first, top)
	}
	for i := range height {
		w.out.rowIndices = append(w.out.rowIndices, top+i)
	}
	if first >= end || !w.begin(first, end+w.width) {
		return
	}
	n := w.x.dimensions()
	rows := panelsOf(&w.panels, w.x, top, height)
	w.tile = aligned(w.tile, w.width*w.width)
	for column := first; column < end && w.ctx.Err() == nil; column += w.width {
		columns := panelsOf(&w.spare, w.y, column, min(w.width, end-column))[:n*w.width]
		for row := 0; row < height && (!w.mirrored || top+row <= column); row += w.width {
			count := min(w.width, height-row)
			asm.PanelDistances(w.set, w.tile[:roundUp(count, stripVectors)*w.width], rows[row*n:], columns)
			if w.mirrored && top+row == column {
				for i := range count {
					fill(w.tile[i*w.width:][:i+1], C(math.Inf(1)))
				}
			}
			w.reduce(w.tile[:count*w.width], row, column, 0)
		}
		w.endStrip((column - first) / w.width)
	}
	w.finish()
}
