package conv

import (
	"github.com/simdist/simdist/asm"
	"github.com/simdist/simdist/grid"
	"github.com/simdist/simdist/internal/base/isa"
	"github.com/simdist/simdist/internal/base/num"
	"github.com/simdist/simdist/internal/base/scratch"
)

// Do filters one range of the first axis.
func (j *separableJob[T]) Do(_, task int) {
	first := task * j.taskRows
	j.filter(j.passes, j.dst, j.src, first, min(first+j.taskRows, j.passes[0].out))
}

// filter stores the rows from first up to end of src after the given passes.
// The slowest axis comes first, so its input is the item itself and needs no
// copy; a few rows of its output at a time go through the other passes.
func (j *separableJob[T]) filter(passes []pass[T], dst, src []T, first, end int) {
	switch len(passes) {
	case 1:
		j.series(&passes[0], dst, src, first, end)
		return
	case 2:
		j.plane(&passes[0], &passes[1], dst, src, first, end)
		return
	}
	p, block := &passes[0], min(4, end-first)
	buffer := scratch.Get[T](block * p.inWidth)
	defer buffer.Release()
	for row := first; row < end; row += block {
		rows := min(block, end-row)
		j.down(p, buffer.Data, src, row, row+rows, view{p.inWidth, p.inWidth})
		for r := range rows {
			j.filter(passes[1:], dst[(row+r)*p.outWidth:], buffer.Data[r*p.inWidth:], 0, passes[1].out)
		}
	}
}

// inside returns the part of the outputs from first up to end that reads
// nothing outside the item.
func (a axis) inside(first, end int) (from, to int) {
	from = min(max(a.lead, first), end)
	return from, max(min(a.in+a.lead-a.taps+1, end), from)
}

// series filters an item with one axis, from a copy near the ends and in place
// between them.
func (j *separableJob[T]) series(p *pass[T], dst, src []T, first, end int) {
	width := p.inWidth
	from, to := p.inside(first, end)
	if from < to {
		j.along(p, dst[from*width:], src[(from-p.lead)*width:], 1, view{(to - from) * width, 0}, 0)
	}
	for _, part := range [][2]int{{first, from}, {to, end}} {
		start, count := part[0], part[1]-part[0]
		switch {
		case count == 0:
		case width >= 8*isa.Lanes[T](j.set):
			j.nearEdge(p, dst[start*width:], src, start, start+count, view{width, width})
		default:
			buffer := scratch.Get[T]((count + p.taps - 1) * width)
			extend(j.edge, buffer.Data, src[:p.in*width], start-p.lead, width)
			asm.Filter(j.set, dst[start*width:], buffer.Data, p.weights, p.offsets, 1, count*width, 0, 0)
			buffer.Release()
		}
	}
}

// A view is where a pass writes: width values of each row, stride apart.
type view struct{ width, stride int }

// down stores the rows from first up to end of one pass.
func (j *separableJob[T]) down(p *pass[T], dst, src []T, first, end int, v view) {
	row, to := p.inside(first, end)
	if first < row {
		j.nearEdge(p, dst, src, first, row, v)
	}
	if p.taps >= 3 && v.width >= 4*isa.Lanes[T](j.set) {
		for ; row+4 <= to; row += 4 {
			rows := src[(row-p.lead)*p.inWidth:]
			asm.FilterColumns(j.set, dst[(row-first)*v.stride:], rows, beyond(rows, (p.taps+3)*p.inWidth), p.weights, v.width, v.stride, p.inWidth)
		}
	}
	if row < to {
		asm.Filter(j.set, dst[(row-first)*v.stride:], src[(row-p.lead)*p.inWidth:], p.weights, p.offsets, to-row, v.width, v.stride, p.inWidth)
	}
	if to < end {
		j.nearEdge(p, dst[(to-first)*v.stride:], src, to, end, v)
	}
}

// nearEdge is down for rows whose taps reach outside the item. Taps on zeros are
// left out, and the others are pointed at the rows that the edge repeats.
func (j *separableJob[T]) nearEdge(p *pass[T], dst, src []T, first, end int, v view) {
	start := first - p.lead
	if j.edge == Zero {
		for r := range end - first {
			lo, hi := max(-start-r, 0), min(p.in-start-r, p.taps)
			asm.Filter(j.set, dst[r*v.stride:], src[(start+r+lo)*p.inWidth:], p.weights[lo:hi], p.offsets[:hi-lo], 1, v.width, 0, 0)
		}
		return
	}
	offsets := scratch.Get[int](end - first + p.taps - 1)
	defer offsets.Release()
	for i := range offsets.Data {
		offsets.Data[i] = j.edge.source(start+i, p.in) * p.inWidth
	}
	for r := range end - first {
		asm.Filter(j.set, dst[r*v.stride:], src, p.weights, offsets.Data[r:r+p.taps], 1, v.width, 0, 0)
	}
}

// along filters lines of the last axis that have their margins.
func (j *separableJob[T]) along(p *pass[T], dst, lines []T, rows int, v view, stride int) {
	if p.inWidth == 1 && len(lines) >= (rows-1)*stride+v.width+p.taps-1+2*isa.Lanes[T](j.set) {
		// A store to a line that is not in cache would hold up those behind it.
		asm.FilterRow(j.set, dst, lines, beyond(dst, 1024/num.SizeOf[T]()), p.weights, p.offsets[:1], p.taps, rows, v.width, v.stride, stride)
	} else {
		asm.Filter(j.set, dst, lines, p.weights, p.offsets, rows, v.width, v.stride, stride)
	}
}

// beyond returns what a kernel should prefetch: values from the nth on, if there
// are any.
func beyond[T grid.Float](values []T, n int) []T { return values[min(n, len(values)-1):] }
