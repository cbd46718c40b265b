package window

// Squared distances one diagonal at a time. A diagonal pairs the windows of x with those
// of y at one offset, so its entries are a box filter (moments.go) of the differences
// between two shifted items. The lanes run along the last axis, so that no band is too
// narrow to fill them, and a reach gives all of them one weight.

import (
	"math"
	"slices"
	"sort"

	"github.com/simdist/simdist/asm"
	"github.com/simdist/simdist/grid"
	"github.com/simdist/simdist/internal/base/num"
)

// A diagonalTiling cuts a table into tasks: a box of x's windows at a chunk of offsets.
type diagonalTiling struct {
	box, chunk    []int
	boxes, chunks []int // how many along each axis
}

const (
	// A box has about so many windows, so that its three tiles stay in the first cache.
	diagonalBox = 1024
	// A chunk has about so many offsets, which is enough to pay for a task.
	diagonalChunk = 512
	// A box is at least so many windows long, lest its halo cost more than it does.
	haloRatio = 3
	// diagonalValues bounds the memory of a task.
	diagonalValues = 1 << 21
)

// tileDiagonals cuts the region into tasks.
func (p *pass) tileDiagonals() {
	d, x, n := &p.diagonals, p.x, len(p.x.shape)
	d.box, d.chunk, d.boxes, d.chunks = resize(d.box, n), resize(d.chunk, n), resize(d.boxes, n), resize(d.chunks, n)
	offsets := func(axis int) int { return min(2*p.within(&x.layout, axis)+1, d.box[axis]+p.y.kept[axis]-1) }
	halo := func(axis int) int { return (x.window[axis] - 1) / x.stride[axis] }
	room, chunk := diagonalBox, diagonalChunk
	for axis := n - 1; axis >= 0; axis-- {
		side := room >> (3 * axis) // leaves 8 for each axis before
		side = max(side, haloRatio*halo(axis), 4)
		d.box[axis] = num.CeilDiv(x.kept[axis], max(x.kept[axis]/side, 1))
		d.chunk[axis] = min(offsets(axis), max(chunk>>(4*axis), 16))
		room, chunk = room/d.box[axis], chunk/d.chunk[axis]
	}
	for d.values(p, halo) > diagonalValues && max(slices.Max(d.box), slices.Max(d.chunk)) > 1 {
		sides := d.box
		if slices.Max(d.chunk) > slices.Max(d.box) {
			sides = d.chunk
		}
		longest := slices.Index(sides, slices.Max(sides))
		sides[longest] = num.CeilDiv(sides[longest], 2)
	}
	for axis := range n {
		d.boxes[axis], d.chunks[axis] = num.CeilDiv(x.kept[axis], d.box[axis]), num.CeilDiv(offsets(axis), d.chunk[axis])
	}
	p.tasks, p.entries = product(d.boxes)*product(d.chunks), p.size(&x.layout, &p.y.layout)
}

// values returns about how many values a task needs that a smaller one would not.
func (d *diagonalTiling) values(p *pass, halo func(axis int) int) float64 {
	tile, least, columns := 1.0, 1.0, 1.0
	for axis, side := range d.box {
		tile, least, columns = tile*float64(side+halo(axis)), least*float64(1+halo(axis)), columns*float64(side+d.chunk[axis]-1)
	}
	if p.producer == diagonalWindows {
		return columns * float64(p.x.dimensions())
	}
	return tile - 2*least
}

// A block is a piece of a diagonal: lines of entries, which are whole vectors wide, with
// +Inf after the last of each and up to the end of a strip. It starts at a row and a
// column of the task, and those have a pitch from one line to the next.
type block[C grid.Float] struct {
	entries               []C
	lines, width          int
	row, column           int
	rowPitch, columnPitch int
}

// A blockAccumulator can also take the diagonal producer's tiles. They lie at the task's
// offset, and its strip counts the offsets.
type blockAccumulator[C grid.Float] interface{ addBlock(b *block[C]) }

// weight returns what a reach makes of the offset in hand.
func (t *task) weight(reach []int) float64 {
	weight := 1.0
	for axis, offset := range t.offset {
		weight *= triangle(reach, axis, offset*t.x.stride[axis])
	}
	return weight
}

// A side is the windows of x or of y that a task pairs.
type side[C grid.Float] struct {
	cellView[C]
	first, count []int // a box in the grid of windows
	indexPitch   []int // of the task's rows or columns
	start        []int // of the diagonal in hand
	viewPitch    []int
}

// A walker is a worker's state for diagonals.
type walker[C grid.Float] struct {
	sides       [2]side[C]
	least, last []int // offsets
	// The diagonal in hand has so many entries along each axis. A part's sums take up
	// extent, with sumPitch; the result has tilePitch.
	along, extent       []int
	sumPitch, tilePitch []int
	whole               [1]part // the only one, of written-out windows
	block               block[C]
	integers            []int
}

// walkDiagonals walks a chunk of offsets for a box of windows.
func (w *worker[C]) walkDiagonals() {
	if !w.enterChunk() || !w.out.begin(w.task) {
		return
	}
	parts := w.x.cells.parts
	if w.producer == diagonalWindows {
		w.whole[0] = part{summed: w.x.dimensions()}
		parts = w.whole[:]
		w.writeOut(&w.sides[0], w.x, &w.panels)
		w.writeOut(&w.sides[1], w.y, &w.columnPanels)
	} else {
		w.factors = w.factors[:0]
		for i, it := range [2]*Item{w.x, w.y} {
			w.sides[i].cellView = cellView[C]{sheetOf[C](it).cells, sheetOf[C](it).cells, it.cells.pitch, it.cells.plane, nil}
		}
	}
	copy(w.offset, w.least)
	out := w.out.(blockAccumulator[C])
	for going := true; going; going = going && advance(w.offset, w.least, w.last) {
		if !w.triangle || ahead(w.offset) {
			w.strip++
			going = w.poll(w.walkDiagonal(parts, out), parts[0].summed)
		}
	}
	w.sides[0].cellView, w.sides[1].cellView, w.item = cellView[C]{}, cellView[C]{}, nil
}

// advance moves at to the next position of a box in row-major order, unless it is the last.
func advance(at, least, last []int) bool {
	for axis := len(at) - 1; axis >= 0; axis-- {
		if at[axis]++; at[axis] <= last[axis] {
			return true
		}
		at[axis] = least[axis]
	}
	return false
}

// ahead reports whether an offset leads to a later window.
func ahead(offset []int) bool {
	for _, step := range offset {
		if step != 0 {
			return step > 0
		}
	}
	return false
}

// enterChunk finds the task's offsets, rows and columns, and reports whether it has any.
func (w *worker[C]) enterChunk() bool {
	d, n, x, y := &w.diagonals, len(w.x.shape), &w.sides[0], &w.sides[1]
	lists := [...]*[]int{
		&w.offset, &w.least, &w.last, &w.along, &w.extent, &w.sumPitch, &w.tilePitch,
		&x.first, &x.count, &x.indexPitch, &x.start, &x.viewPitch, &y.first, &y.count, &y.indexPitch, &y.start, &y.viewPitch,
	}
	if len(w.integers) != n*len(lists) {
		w.integers = make([]int, n*len(lists))
	}
	for i, list := range lists {
		*list = w.integers[i*n:][:n]
	}
	chunks := product(d.chunks)
	box, chunk := w.number/chunks, w.number%chunks
	for axis := n - 1; axis >= 0; axis-- {
		first, within := box%d.boxes[axis]*d.box[axis], w.within(&w.x.layout, axis)
		count := min(d.box[axis], w.x.kept[axis]-first)
		least := max(-within, 1-first-count) + chunk%d.chunks[axis]*d.chunk[axis]
		last := min(least+d.chunk[axis]-1, within, w.y.kept[axis]-1-first)
		if least > last || w.triangle && axis == 0 && last < 0 {
			return false
		}
		x.first[axis], x.count[axis], w.least[axis], w.last[axis] = first, count, least, last
		y.first[axis] = max(first+least, 0)
		y.count[axis] = min(first+count+last, w.y.kept[axis]) - y.first[axis]
		box, chunk = box/d.boxes[axis], chunk/d.chunks[axis]
	}
	w.rows, w.height = x.number(w.rows, w.x.kept, w.width)
	w.columns, w.span = y.number(w.columns, w.y.kept, w.width)
	return true
}

// number numbers the side's windows within the task. It returns a segment for each line,
// and a total that leaves room for the last to overhang.
func (s *side[C]) number(segments []segment, kept []int, width int) ([]segment, int) {
	last := len(kept) - 1
	total := setPitch(s.indexPitch, s.count, s.count[last])
	for at := 0; at < total; at += s.count[last] {
		place := 0
		for axis, n := range kept {
			place = place*n + s.first[axis] + at/s.indexPitch[axis]%s.count[axis]
		}
		segments = append(segments, segment{place, at, s.count[last]})
	}
	return segments, num.RoundUp(total, width) + width
}

// setPitch lays out a shape whose lines are so wide, and returns its size.
func setPitch(pitch, shape []int, width int) (size int) {
	pitch[len(pitch)-1], size = 1, width
	for axis := len(pitch) - 2; axis >= 0; axis-- {
		pitch[axis], size = size, size*shape[axis]
	}
	return size
}

// writeOut makes a view of the side's windows as cells, with a plane for each value.
func (w *worker[C]) writeOut(s *side[C], it *Item, buffer *[]C) {
	length, segments := s.count[len(s.count)-1], w.rows
	if s == &w.sides[1] {
		segments = w.columns
	}
	width := num.RoundUp(length, w.width)
	plane, n := setPitch(s.viewPitch, s.count, width)+w.width, it.dimensions()
	*buffer, w.slots = aligned(*buffer, (n+extraRows)*plane), resize(w.slots, width)
	s.cellView = cellView[C]{(*buffer)[n*plane:], *buffer, s.viewPitch, plane, s.first}
	w.enter(it)
	for line, part := range segments {
		fill(w.slots, noRow)
		from, to := part.index, part.index+part.count
		runs := it.runs[sort.Search(len(it.runs), func(i int) bool { return it.runs[i].place+it.runs[i].count > from }):]
		for ; len(runs) > 0 && runs[0].place < to; runs = runs[1:] {
			for place := max(from, runs[0].place); place < min(to, runs[0].place+runs[0].count); place++ {
				w.slots[place-from] = runs[0].slot + (place-runs[0].place)*it.step()
			}
		}
		for at := 0; at < width; at += w.width {
			w.write((*buffer)[line*width+at:], plane, w.slots[at:][:w.width])
		}
	}
}

// walkDiagonal hands out the entries at the offset in hand, and returns their number.
// A kernel takes the last two axes at once, which are a sheet.
func (w *worker[C]) walkDiagonal(parts []part, out blockAccumulator[C]) int {
	x, y, last, lanes := &w.sides[0], &w.sides[1], len(w.offset)-1, w.width/stripVectors
	row, column := 0, 0
	for axis, offset := range w.offset {
		start := max(x.first[axis], -offset)
		w.along[axis] = min(x.first[axis]+x.count[axis], w.y.kept[axis]-offset) - start
		x.start[axis], y.start[axis] = start, start+offset
		row, column = row+(start-x.first[axis])*x.indexPitch[axis], column+(start+offset-y.first[axis])*y.indexPitch[axis]
	}
	b := &w.block
	b.lines, b.width, b.rowPitch, b.columnPitch = linesOf(w.along), num.RoundUp(w.along[last], lanes), linePitch(x.indexPitch), linePitch(y.indexPitch)
	w.tile = aligned(w.tile, setPitch(w.tilePitch, w.along, b.width)+w.width)
	plain := len(parts) == 1 && w.x.complete && w.y.complete && (!w.plan.options.ZNorm || w.producer == diagonalWindows)
	for i := range parts {
		w.sumPart(&parts[i], i == 0, plain)
	}
	size := b.lines * b.width
	for sheet := sheetsOf(w.along) - 1; sheet >= 0; sheet-- { // so that padding overwrites only what is done
		b.entries = w.tile[sheet*size:][:num.RoundUp(size, w.width)]
		b.row, b.column = row+sheetAt(sheet, w.along, x.indexPitch), column+sheetAt(sheet, w.along, y.indexPitch)
		for i := size; i < len(b.entries); i++ {
			b.entries[i] = C(math.Inf(1))
		}
		if w.along[last] < b.width {
			asm.PadLines(w.set, b.entries, b.lines, b.width, C(w.along[last]-b.width+lanes))
		}
		out.addBlock(b)
	}
	return product(w.along)
}

func sheetsOf(shape []int) int { return product(shape[:max(len(shape)-2, 0)]) }

func linesOf(shape []int) int {
	if len(shape) == 1 {
		return 1
	}
	return shape[len(shape)-2]
}

func linePitch(pitch []int) int { return pitch[max(len(pitch)-2, 0)] }

// sheetAt returns where a sheet of a shape starts.
func sheetAt(sheet int, shape, pitch []int) (at int) {
	for axis := len(shape) - 3; axis >= 0; axis-- {
		at, sheet = at+sheet%shape[axis]*pitch[axis], sheet/shape[axis]
	}
	return at
}

// sumPart adds a part to the tile, which it starts if it is the first. If plain, its sums
// are the distances, and the last step stores them there.
func (w *worker[C]) sumPart(t *part, first, plain bool) {
	x, y, last, lanes := &w.sides[0], &w.sides[1], len(w.offset)-1, w.width/stripVectors
	xAt, yAt, xPitch, yPitch := x.at(x.start), y.at(y.start), linePitch(x.pitch), linePitch(y.pitch)
	znorm := w.plan.options.ZNorm && w.producer == diagonalCells
	copy(w.extent, w.along)
	for axis, length := range t.box {
		w.extent[axis] += length - 1
	}
	// The sums alternate between two halves, since an axis needs those that it began with.
	half := setPitch(w.sumPitch, w.extent, num.RoundUp(w.extent[last], lanes)) + w.width
	w.spare = aligned(w.spare, 2*half)
	sumPitch, began, current, plane := linePitch(w.sumPitch), 0, 0, t.first

	for step := -1; step < len(t.stages); step++ {
		var offsets [mostSumTerms]int
		terms, planes := 0, t.summed
		if step >= 0 {
			s := t.stages[step]
			if s.length == 1 {
				began = current
			}
			terms, planes = s.terms(), s.terms()-1
			for term := range terms {
				if offsets[term] = current + s.start(term)*w.sumPitch[s.axis]; term >= s.copies {
					offsets[term] += began - current
				}
			}
			current = half - began
			w.extent[s.axis] -= s.start(terms) - s.length
		}
		target, pitch := w.spare[current:], w.sumPitch
		if plain && step == len(t.stages)-1 {
			target, pitch = w.tile, w.tilePitch
		}
		lines, width := linesOf(w.extent), num.RoundUp(w.extent[last], lanes)
		for sheet := range sheetsOf(w.extent) {
			dst, src := target[sheetAt(sheet, w.extent, pitch):], w.spare[sheetAt(sheet, w.extent, w.sumPitch):]
			if step >= 0 && !znorm {
				asm.LineSums(w.set, dst, src, offsets[:terms], lines, width, linePitch(pitch), sumPitch)
				continue
			}
			at := min(plane, plane+planes-1) // an empty sum may lie past the last plane
			u, v := x.planes[at*x.plane+xAt+sheetAt(sheet, w.extent, x.pitch):], y.planes[at*y.plane+yAt+sheetAt(sheet, w.extent, y.pitch):]
			switch {
			case step >= 0:
				asm.LineCovariances(w.set, dst, src, u, v, offsets[:terms], lines, width, sumPitch, sumPitch, xPitch, yPitch, x.plane, y.plane)
			case znorm:
				asm.LineProducts(w.set, dst, u, v, lines, width, sumPitch, xPitch, yPitch, planes, x.plane, y.plane)
			default:
				asm.LineSquares(w.set, dst, u, v, w.factors, lines, width, linePitch(pitch), xPitch, yPitch, planes, x.plane, y.plane)
			}
		}
		plane += planes
	}
	if plain {
		return
	}
	scales, fresh := 0, 0
	if znorm {
		scales = 1 + t.channel
	}
	if first {
		fresh = 1
	}
	for sheet := range sheetsOf(w.along) {
		asm.LineDistances(w.set, w.tile[sheetAt(sheet, w.along, w.tilePitch):], w.spare[current+sheetAt(sheet, w.along, w.sumPitch):],
			x.norms[xAt+sheetAt(sheet, w.along, x.pitch):], y.norms[yAt+sheetAt(sheet, w.along, y.pitch):],
			w.block.lines, w.block.width, w.block.width, sumPitch, xPitch, yPitch, scales*x.plane, scales*y.plane, fresh)
	}
}
