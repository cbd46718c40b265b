package conv

import (
	"github.com/simdist/simdist/asm"
	"github.com/simdist/simdist/internal/isa"
	"github.com/simdist/simdist/internal/scratch"
)

// blockBytes is the size that a block of rows aims at: it stays in L1 between
// the pass that writes it and the pass that reads it.
const blockBytes = 8 << 10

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
		j.down(p, buffer.Data, src, row, row+rows, p.inWidth)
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
		asm.Filter(j.set, dst[from*width:], src[(from-p.lead)*width:], p.weights, p.offsets, 1, (to-from)*width, 0, 0)
	}
	for _, part := range [][2]int{{first, from}, {to, end}} {
		start, count := part[0], part[1]-part[0]
		switch {
		case count == 0:
		case width >= 8*isa.Lanes[T](j.set):
			j.nearEdge(p, dst[start*width:], src, start, start+count, width)
		default:
			buffer := scratch.Get[T]((count + p.taps - 1) * width)
			extend(j.edge, buffer.Data, src[:p.in*width], start-p.lead, width)
			asm.Filter(j.set, dst[start*width:], buffer.Data, p.weights, p.offsets, 1, count*width, 0, 0)
			buffer.Release()
		}
	}
}

// down stores the rows from first up to end of one pass, stride apart.
func (j *separableJob[T]) down(p *pass[T], dst, src []T, first, end, stride int) {
	width := p.inWidth
	row, to := p.inside(first, end)
	j.nearEdge(p, dst, src, first, row, stride)
	if p.taps >= 3 && width >= 8*isa.Lanes[T](j.set) {
		for ; row+4 <= to; row += 4 {
			asm.FilterColumns(j.set, dst[(row-first)*stride:], src[(row-p.lead)*width:], p.weights, width, stride, width)
		}
	}
	if row < to {
		asm.Filter(j.set, dst[(row-first)*stride:], src[(row-p.lead)*width:], p.weights, p.offsets, to-row, width, stride, width)
	}
	if to < end {
		j.nearEdge(p, dst[(to-first)*stride:], src, to, end, stride)
	}
}

// nearEdge is down for rows whose taps reach outside the item. Taps on zeros are
// left out, and the others are pointed at the rows that the edge repeats.
func (j *separableJob[T]) nearEdge(p *pass[T], dst, src []T, first, end, stride int) {
	if first == end {
		return
	}
	width, start := p.inWidth, first-p.lead
	if j.edge == Zero {
		for r := range end - first {
			lo, hi := max(-start-r, 0), min(p.in-start-r, p.taps)
			asm.Filter(j.set, dst[r*stride:], src[(start+r+lo)*width:], p.weights[lo:hi], p.offsets[:hi-lo], 1, width, 0, 0)
		}
		return
	}
	offsets := scratch.Get[int](end - first + p.taps - 1)
	defer offsets.Release()
	for i := range offsets.Data {
		offsets.Data[i] = j.edge.source(start+i, p.in) * width
	}
	for r := range end - first {
		asm.Filter(j.set, dst[r*stride:], src, p.weights, offsets.Data[r:r+p.taps], 1, width, 0, 0)
	}
}

// A margin is a value outside a line, and the one within that it repeats. Both
// count from the line's first value outside.
type margin struct{ to, from int }

func (j *separableJob[T]) planMargins() {
	p := &j.passes[len(j.passes)-1]
	j.margins = j.margins[:0]
	if j.edge == Zero {
		return
	}
	for _, part := range [][2]int{{0, p.lead}, {p.lead + p.in, p.out + p.taps - 1}} {
		for i := part[0]; i < part[1]; i++ {
			from := j.edge.source(i-p.lead, p.in) + p.lead
			for c := range p.inWidth {
				j.margins = append(j.margins, margin{i*p.inWidth + c, from*p.inWidth + c})
			}
		}
	}
}

// plane does the last two passes. The first writes a block of lines that start
// on cache lines and have room for their margins, and the second reads them.
func (j *separableJob[T]) plane(p, last *pass[T], dst, src []T, first, end int) {
	line := 64 / sizeOf[T]()
	lead, length := last.lead*last.inWidth, (last.out+last.taps-1)*last.inWidth
	stride := roundUp(length, line)
	block := min(roundUp(max(blockBytes/(stride*sizeOf[T]()), 1), 4), end-first)
	buffer := scratch.Get[T](block*stride + line)
	defer buffer.Release()
	lines := buffer.Data[roundUp(lead, line)-lead:]
	if j.edge == Zero {
		for r := range block {
			clear(lines[r*stride:][:lead])
			clear(lines[r*stride:][lead+p.inWidth : length])
		}
	}
	for row := first; row < end; row += block {
		rows := min(block, end-row)
		j.down(p, lines[lead:], src, row, row+rows, stride)
		for r := range rows {
			values := lines[r*stride:]
			for _, m := range j.margins {
				values[m.to] = values[m.from]
			}
		}
		asm.Filter(j.set, dst[row*p.outWidth:], lines, last.weights, last.offsets, rows, p.outWidth, p.outWidth, stride)
	}
}
