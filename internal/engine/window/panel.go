package window

// Distances between windows that are written out in full, by a blocked kernel as in
// a matrix product (Goto and van de Geijn 2008): either as ‖u‖² + ‖v‖² − 2u·v, or,
// at twice the operations but with no cancellation, by differences.
//
// A panel is a strip's width of whole windows: the first value of each, then the
// second, and so on. Two more rows follow. One is 0, and one has the squared norms.
// Past an item's last window both are +Inf.

import (
	"math"
	"slices"

	"github.com/simdist/simdist/asm"
	"github.com/simdist/simdist/grid"
	"github.com/simdist/simdist/internal/base/num"
)

const (
	extraRows = 2
	// cachedValues is the size up to which any item may keep its panels.
	cachedValues = 1 << 15
)

// productError is slidingError for products. The sum u·v and the norms are at most
// the greater squared norm, and each takes a rounding for each dimension; as a sum
// grows from 0, they are half as large on average.
func productError(x, y *Item) (likely, worst float64) {
	n, size := float64(x.dimensions()), x.norm+y.norm
	return size * (4 + math.Sqrt(n)/2), 2 * size * (4 + n)
}

// A packer writes out the windows of one item at a time.
type packer[C grid.Float] struct {
	item *Item
	// For each value of a window: how far it lies from the first, in the planes,
	// and the root of its weight.
	offsets []int
	roots   []float64
	// Raw values may share an offset, which only their differences are free of. So their
	// roots are 1, and the taper is in these factors for the differences.
	factors []C
	slots   []int
	values  []float64
	// The panels of a task's rows and columns.
	panels, columnPanels []C
}

func (k *packer[C]) enter(it *Item) {
	k.item = it
	k.offsets, k.roots = resize(k.offsets, it.dimensions()), resize(k.roots, it.dimensions())
	k.offsets[0], k.roots[0] = 0, 1
	size := 1
	repeat := func(count, pitch int, weights []float64) {
		for i := count - 1; i >= 0; i-- {
			root := 1.0
			if weights != nil {
				root = math.Sqrt(weights[i])
			}
			for j := range size {
				k.offsets[i*size+j], k.roots[i*size+j] = k.offsets[j]+i*pitch, k.roots[j]*root
			}
		}
		size *= count
	}
	for axis, length := range slices.Backward(it.window) {
		var weights []float64
		if it.plan.weights != nil {
			weights = onAxis(it.plan.weights, axis)
		}
		repeat(length, it.pitch[axis], weights)
	}
	repeat(it.channels, it.channelPitch(), nil)
	if k.factors = k.factors[:0]; it.plan.tapersRaw() {
		k.factors = resize(k.factors, size)
		num.Convert(k.factors, k.roots)
		fill(k.roots, 1)
	}
}

// write stores a panel of the windows at slots, with rows that are pitch apart.
// The slots are as many as a strip has entries, with noRow where there is no window.
func (k *packer[C]) write(dst []C, pitch int, slots []int) {
	it, n, width := k.item, len(k.offsets), len(slots)
	k.values = aligned(k.values, n*width)
	values, absent := it.channel(0), dst[n*pitch:][:width]
	clear(absent)
	for l := 0; l < width; {
		slot, run := slots[l], 1
		for l+run < width && slots[l+run] == slot+run && slot != noRow {
			run++
		}
		switch column := k.values[l:]; {
		case slot == noRow:
			absent[l] = C(math.Inf(1))
			for i := range n {
				column[i*width] = 0
			}
		case run == 1:
			for i, offset := range k.offsets {
				column[i*width] = values[slot+offset]
			}
		default:
			for i, offset := range k.offsets {
				copy(column[i*width:][:run], values[slot+offset:])
			}
		}
		l += run
	}
	for c := 0; c < it.channels && it.plan.options.ZNorm; c++ {
		channel := k.values[c*it.volume*width:][:it.volume*width]
		for l := 0; l < width && it.unscaled; l++ {
			scaleWindow(channel[l:], width)
		}
		asm.StandardizePanel(it.plan.set, channel, width, float64(it.volume), leastScatter)
	}
	asm.WeighPanel(it.plan.set, dst, k.values, k.roots, width, pitch)
}

// pack returns the panels of count windows from the one with a number on, in the
// memory of dst if that has room.
func (k *packer[C]) pack(dst []C, first, count int) []C {
	it, width := k.item, stripWidth[C](k.item.plan.set)
	size := (it.dimensions() + extraRows) * width
	dst, k.slots = aligned(dst, num.CeilDiv(count, width)*size), resize(k.slots, width)
	runs, end := it.runs[it.runOf(first):], first+count
	for panel := dst; len(panel) > 0; panel = panel[size:] {
		fill(k.slots, noRow)
		for l := 0; l < width && first < end; l, first = l+1, first+1 {
			if first == runs[0].first+runs[0].count {
				runs = runs[1:]
			}
			k.slots[l] = runs[0].slot + (first-runs[0].first)*it.step()
		}
		k.write(panel, width, k.slots)
	}
	return dst
}

// panelsOf returns panels of an item: its own, or ones written into *buffer.
func (k *packer[C]) panelsOf(buffer *[]C, it *Item, first, count int) []C {
	if cached := sheetOf[C](it).panels; len(cached) > 0 {
		return cached[first*(it.dimensions()+extraRows):]
	}
	if k.item != it {
		k.enter(it)
	}
	*buffer = k.pack(*buffer, first, count)
	return *buffer
}

// cachePanels writes out all of an item's windows.
func cachePanels[C grid.Float](k *packer[C], it *Item) {
	k.enter(it)
	sheetOf[C](it).panels = k.pack(sheetOf[C](it).panels, 0, it.count)
	k.item = nil
}

// tilePanels cuts the region, which is no band, into tasks. Writing out a window
// costs as much as ten pairs, so boxes are as tall as a few megabytes allow.
func (p *pass) tilePanels() {
	s := &p.strips
	rows := num.RoundUp(min(max(1<<19/p.x.dimensions(), 1), 1024), p.width)
	if p.wholeRows {
		rows = min(rows, boxRows)
	}
	s.box, s.boxes = append(s.box[:0], rows), num.CeilDiv(p.x.count, rows)
	p.cutBands(p.y.count, 1024)
	if p.entries = float64(p.x.count) * float64(p.y.count); p.triangle {
		p.entries /= 2
	}
}

// multiplyPanels walks a band of columns for a box of rows, a square tile at a time.
func (w *worker[C]) multiplyPanels() {
	s, width := &w.strips, w.width
	top, first := w.number/s.bands*s.box[0], w.number%s.bands*s.band
	height, end := min(s.box[0], w.x.count-top), min(first+s.band, w.y.count)
	if w.triangle {
		first = max(first, top)
	}
	if first >= end {
		return
	}
	w.height, w.rows = height, append(w.rows, segment{top, 0, height})
	if w.spanColumns(first, end+width); !w.out.begin(w.task) {
		return
	}
	if w.factors = w.factors[:0]; w.plan.tapersRaw() {
		w.enter(w.x)
	}
	n := w.x.dimensions() + extraRows
	rows := w.panelsOf(&w.panels, w.x, top, height)
	w.tile = aligned(w.tile, width*width)
	for column, going := first, true; column < end && going; column += width {
		columns, row := w.panelsOf(&w.columnPanels, w.y, column, min(width, end-column))[:n*width], 0
		for w.strip = column; row < height && (!w.triangle || top+row <= column); row += width {
			count := min(width, height-row)
			if tile := w.tile[:num.RoundUp(count, stripVectors)*width]; w.producer == panelProducts {
				asm.PanelProducts(w.set, tile, rows[row*n:], columns)
			} else {
				asm.PanelDistances(w.set, tile, rows[row*n:], columns, w.factors)
			}
			for i := 0; i < count && w.triangle && top+row == column; i++ {
				fill(w.tile[i*width:][:i+1], C(math.Inf(1)))
			}
			w.out.add(w.tile[:count*width], row, column, 0)
		}
		going = w.poll(min(row, height)*width, n)
	}
	w.item = nil
}
