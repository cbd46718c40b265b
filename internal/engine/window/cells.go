package window

// The polyphase form of an item, for the diagonal producer. A stride s cuts each axis
// into cells of s positions, so that the kept windows start at consecutive cells. Of a
// window of length q·s + r, the first r phases span q + 1 cells and the others q. So a
// window is a union of at most 2^axes parts, each a box of cells with its phases as
// channels. Without a stride there is one part, and a cell is a position.

import (
	"math"
	"slices"

	"github.com/simdist/simdist/grid"
	"github.com/simdist/simdist/internal/base/scratch"
)

// A cellLayout describes an item's planes over the grid of cells. The first plane has
// the windows' squared norms, which are 0 for raw ones and +Inf for those that are not
// whole. The scales of z-normalised channels follow, and then the planes of the parts.
// A missing value is 0.
type cellLayout struct {
	parts  []part
	pitch  []int
	plane  int // from one to the next
	planes int
}

// A part is one term of the squared distance or, for z-normalised windows, of the
// covariance of a channel. Its first planes are summed at each cell: the squared
// differences of raw values, or the products of deviations from the cell's mean. Those
// sums then grow to a box in stages, whose contrasts are in the next planes.
type part struct {
	channel       int
	first, summed int   // planes
	phase, phases []int // the first on each axis, and how many; nil between parts
	box           []int
	stages        []stage
}

// cut lays out the cells of an item.
func (c *cellLayout) cut(p *Plan, l *layout) {
	c.pitch, c.plane = resize(c.pitch, len(l.shape)), 1
	for axis, n := range slices.Backward(l.kept) {
		c.pitch[axis], c.plane = c.plane, c.plane*(n+(l.window[axis]-1)/l.stride[axis])
	}
	c.plane += stripWidth[float32](p.set) // for lines to overhang
	c.parts, _ = p.parts.Get(l.window, l.channels)
	c.planes = c.parts[len(c.parts)-1].end(p.options.ZNorm)
}

// end returns the plane after the part's last.
func (t *part) end(contrasts bool) int {
	end := t.first + t.summed
	for i := 0; i < len(t.stages) && contrasts; i++ {
		end += t.stages[i].terms() - 1
	}
	return end
}

// cutWindow returns the parts of a window. It never fails.
func (p *Plan) cutWindow(window []int, channels int) (parts []part, _ error) {
	boxes := []part{{}}
	for axis, length := range window {
		s := onAxis(p.options.Stride, axis)
		q, r := length/s, length%s
		var longer []part
		for _, t := range boxes {
			for _, side := range [][3]int{{0, r, q + 1}, {r, s - r, q}} {
				if side[1] > 0 && side[2] > 0 {
					longer = append(longer, part{
						phase: append(slices.Clip(t.phase), side[0]), phases: append(slices.Clip(t.phases), side[1]), box: append(slices.Clip(t.box), side[2]),
					})
				}
			}
		}
		boxes = longer
	}
	next, znorm := 1, p.options.ZNorm
	add := func(t part, summed, most int) {
		t.first, t.summed = next, summed
		for axis, length := range slices.Backward(t.box) {
			t.stages = appendStages(t.stages, axis, length, most)
		}
		parts, next = append(parts, t), t.end(znorm)
	}
	if !znorm {
		for _, t := range boxes {
			add(t, product(t.phases)*channels, mostSumTerms)
		}
		return parts, nil
	}
	next += channels
	for c := range channels {
		for _, t := range boxes {
			deviations := product(t.phases)
			if t.channel = c; deviations == 1 {
				deviations = 0
			}
			add(t, deviations, mostMomentTerms)
		}
		if len(boxes) > 1 { // the parts' means differ too
			add(part{channel: c, box: slices.Repeat([]int{1}, len(window))}, len(boxes), mostMomentTerms)
		}
	}
	return parts, nil
}

// cellPlane returns one of the planes, in float64.
func (it *Item) cellPlane(k int) []float64 {
	return it.double.cells[k*it.cells.plane:][:it.cells.plane]
}

// loadCells fills the planes of an item whose cells are cut.
func (it *Item) loadCells() {
	it.double.cells = aligned(it.double.cells, it.cells.planes*it.cells.plane)
	clear(it.double.cells)
	norms, znorm := it.cellPlane(0), it.plan.options.ZNorm
	if znorm {
		it.sample(norms, it.channel(it.channels)[it.far:], nil, 0)
		for c := range it.channels {
			it.sample(it.cellPlane(1+c), it.channel(c)[2*it.plane+it.far:], nil, 0)
		}
		for parts := range slices.Chunk(it.cells.parts, len(it.cells.parts)/it.channels) {
			it.loadCovariances(parts)
		}
	} else {
		it.loadValues(norms)
	}
	if !it.hasSingle {
		return
	}
	it.single.cells = aligned(it.single.cells, len(it.double.cells))
	for k := range it.cells.planes {
		factor := 1.0
		if znorm && k > it.channels {
			factor = singleShrink
		} else if znorm && k > 0 {
			factor = 1 / singleShrink
		}
		convert(it.single.cells[k*it.cells.plane:][:it.cells.plane], it.cellPlane(k), factor)
	}
}

// sample copies one phase of a part from the slots to the cells. With no part, it copies
// the first slot of each window.
func (it *Item) sample(dst, src []float64, t *part, phase int) {
	for axis := len(it.shape) - 1; axis >= 0 && t != nil; axis-- {
		src, phase = src[(t.phase[axis]+phase%t.phases[axis])*it.pitch[axis]:], phase/t.phases[axis]
	}
	it.sampleAxis(dst, src, t, 0)
}

func (it *Item) sampleAxis(dst, src []float64, t *part, axis int) {
	n, step := it.kept[axis], it.stride[axis]*it.pitch[axis]
	if t != nil {
		n += t.box[axis] - 1
	}
	switch {
	case axis < len(it.shape)-1:
		for i := range n {
			it.sampleAxis(dst[i*it.cells.pitch[axis]:], src[i*step:], t, axis+1)
		}
	case step == 1:
		copy(dst[:n], src)
	default:
		for i := range dst[:n] {
			dst[i] = src[i*step]
		}
	}
}

func (it *Item) loadValues(norms []float64) {
	for i := range it.cells.parts {
		t := &it.cells.parts[i]
		for k := range t.summed {
			it.sample(it.cellPlane(t.first+k), it.channel(k%it.channels), t, k/it.channels)
		}
	}
	if it.complete {
		return
	}
	for i, v := range it.double.cells {
		if math.IsInf(v, 1) {
			it.double.cells[i] = 0
		}
	}
	fill(norms, math.Inf(1))
	for _, r := range it.runs {
		cell, place := 0, r.place
		for axis, n := range slices.Backward(it.kept) {
			cell, place = cell+place%n*it.cells.pitch[axis], place/n
		}
		clear(norms[cell:][:r.count])
	}
}

// loadCovariances fills the planes of one channel's parts.
func (it *Item) loadCovariances(parts []part) {
	n := it.cells.plane
	buffer := scratch.Get[float64](5 * n)
	defer buffer.Release()
	clear(buffer.Data)
	m := moments{buffer.Data[:n], buffer.Data[n : 2*n], buffer.Data[2*n : 3*n]}
	origins, mean := buffer.Data[3*n:4*n], buffer.Data[4*n:] // each window's first value, and its mean less that
	between, values := parts[len(parts)-1], it.channel(parts[0].channel)
	parts = parts[:max(len(parts)-1, 1)]
	it.sample(origins, values, nil, 0)
	for i := range parts {
		t := &parts[i]
		it.sample(m.values, values, t, 0)
		it.loadDeviations(m, t)
		next := t.first + t.summed - 1
		m.grow(it.plan.set, t.box, it.cells.pitch, float64(product(t.phases)), func() []float64 { next++; return it.cellPlane(next) })
		if len(parts) > 1 {
			means, share := it.cellPlane(between.first+i), float64(t.size())/float64(it.volume)
			for k := range means {
				means[k] = (m.values[k] - origins[k]) + m.means[k]
				mean[k] += share * means[k]
			}
		}
	}
	for i := 0; i < len(parts) && len(parts) > 1; i++ {
		means, root := it.cellPlane(between.first+i), math.Sqrt(float64(parts[i].size()))
		for k := range means {
			means[k] = root * (means[k] - mean[k])
		}
	}
}

// size returns how many positions of a window the part holds.
func (t *part) size() int { return product(t.phases) * product(t.box) }

// loadDeviations fills the part's summed planes, and gives m the means of its cells.
func (it *Item) loadDeviations(m moments, t *part) {
	clear(m.means)
	share := 1 / float64(t.summed)
	for k := range t.summed {
		deviations := it.cellPlane(t.first + k)
		it.sample(deviations, it.channel(t.channel), t, k)
		for i, first := range m.values {
			deviations[i] -= first
			m.means[i] += share * deviations[i]
		}
	}
	for k := range t.summed {
		deviations := it.cellPlane(t.first + k)
		for i, mean := range m.means {
			deviations[i] -= mean
		}
	}
}

// A cellView is planes as in a cellLayout, over a box of an item's cells.
type cellView[C grid.Float] struct {
	norms, planes []C
	pitch         []int
	plane         int
	origin        []int // the box's first cell, or nil for the item's
}

// at returns the index of a cell within a plane.
func (v *cellView[C]) at(cell []int) (index int) {
	for axis, pitch := range v.pitch {
		if index += cell[axis] * pitch; v.origin != nil {
			index -= v.origin[axis] * pitch
		}
	}
	return index
}
