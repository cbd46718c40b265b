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
		passes[0].series(dst, src, first, end)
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
		p.down(buffer.Data, src, row, row+rows, view{p.inWidth, p.inWidth})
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
func (p *pass[T]) series(dst, src []T, first, end int) {
	width := p.inWidth
	from, to := p.inside(first, end)
	if from < to {
		p.along(dst[from*width:], src[(from-p.lead)*width:], 1, view{(to - from) * width, 0}, 0)
	}
	for _, part := range [][2]int{{first, from}, {to, end}} {
		start, count := part[0], part[1]-part[0]
		switch {
		case count == 0:
		case width >= 8*isa.Lanes[T](p.set):
			p.nearEdge(dst[start*width:], src, start, start+count, view{width, width})
		default:
			buffer := scratch.Get[T]((count + p.taps - 1) * width)
			extend(p.edge, buffer.Data, src[:p.in*width], start-p.lead, width)
			asm.Filter(p.set, dst[start*width:], buffer.Data, p.weights, p.offsets, 1, count*width, 0, 0)
			buffer.Release()
		}
	}
}

// A view is where a pass writes: width values of each row, stride apart.
type view struct{ width, stride int }

// down stores the rows from first up to end of one pass.
func (p *pass[T]) down(dst, src []T, first, end int, v view) {
	row, to := p.inside(first, end)
	if first < row {
		p.nearEdge(dst, src, first, row, v)
	}
	if p.taps >= 3 && v.width >= 4*isa.Lanes[T](p.set) {
		for ; row+4 <= to; row += 4 {
			rows := src[(row-p.lead)*p.inWidth:]
			asm.FilterColumns(p.set, dst[(row-first)*v.stride:], rows, beyond(rows, (p.taps+3)*p.inWidth), p.weights, v.width, v.stride, p.inWidth)
		}
	}
	if row < to {
		asm.Filter(p.set, dst[(row-first)*v.stride:], src[(row-p.lead)*p.inWidth:], p.weights, p.offsets, to-row, v.width, v.stride, p.inWidth)
	}
	if to < end {
		p.nearEdge(dst[(to-first)*v.stride:], src, to, end, v)
	}
}

// nearEdge is down for rows whose taps reach outside the item. Taps on zeros are
// left out, and the others are pointed at the rows that the edge repeats.
func (p *pass[T]) nearEdge(dst, src []T, first, end int, v view) {
	start := first - p.lead
	if p.edge == Zero {
		for r := range end - first {
			lo, hi := max(-start-r, 0), min(p.in-start-r, p.taps)
			asm.Filter(p.set, dst[r*v.stride:], src[(start+r+lo)*p.inWidth:], p.weights[lo:hi], p.offsets[:hi-lo], 1, v.width, 0, 0)
		}
		return
	}
	offsets := scratch.Get[int](end - first + p.taps - 1)
	defer offsets.Release()
	for i := range offsets.Data {
		offsets.Data[i] = p.edge.source(start+i, p.in) * p.inWidth
	}
	for r := range end - first {
		asm.Filter(p.set, dst[r*v.stride:], src, p.weights, offsets.Data[r:r+p.taps], 1, v.width, 0, 0)
	}
}

// along filters lines of the last axis that have their margins.
func (p *pass[T]) along(dst, lines []T, rows int, v view, stride int) {
	if p.inWidth == 1 && len(lines) >= (rows-1)*stride+v.width+p.taps-1+2*isa.Lanes[T](p.set) {
		asm.FilterRow(p.set, dst, lines, beyond(dst, storeAhead/num.SizeOf[T]()), p.weights, p.offsets[:1], p.taps, rows, v.width, v.stride, stride)
	} else {
		asm.Filter(p.set, dst, lines, p.weights, p.offsets, rows, v.width, v.stride, stride)
	}
}

// storeAhead is how many bytes ahead of its stores a kernel prefetches. A store to
// a line that is not in cache would hold up those behind it.
const storeAhead = 2048

// beyond returns what a kernel should prefetch: values from the nth on, if there
// are any.
func beyond[T grid.Float](values []T, n int) []T { return values[min(n, len(values)-1):] }

// The last two passes meet in a block of a few lines, which stays in L1 between
// the one that writes it and the one that reads it.
const (
	cacheLine  = 64
	stripBytes = 4 << 10
	blockBytes = 2 * stripBytes
)

// A strip is a range of the last axis, in values. Places in a line of the block
// count from the first value that the strip's outputs read.
type strip struct {
	out, outWidth int // its outputs
	in, inWidth   int // the values of the item that it takes
	at            int // where those go in the line; negative if the first are not read
	length        int // of the line
	margins       []margin
}

// A margin is a place in a line that is outside the item, and the place whose
// value it repeats.
type margin struct{ to, from int }

// planStrips cuts a wide last axis, if its filter is short enough that the strips
// overlap little and each holds what its margins repeat.
func (j *separableJob[T]) planStrips() {
	p, line := &j.passes[len(j.passes)-1], cacheLine/num.SizeOf[T]()
	channels, step := p.inWidth, p.out
	if most := stripBytes / num.SizeOf[T]() / channels; p.out > 2*most && 16*p.taps < most && p.edge != Wrap {
		step = num.RoundUp(p.out/(p.out/most), line)
	}
	j.strips, j.margins = j.strips[:0], j.margins[:0]
	for first := 0; first < p.out; first += step {
		if first+step+step/2 > p.out {
			step = p.out - first
		}
		end := first + step
		lo, hi := first-p.lead, end-p.lead+p.taps-1
		in, known := max(lo, 0)*channels/line*line, len(j.margins)
		for _, outside := range [][2]int{{lo, 0}, {p.in, hi}} {
			for i := outside[0]; i < outside[1] && p.edge != Zero; i++ {
				from := p.edge.source(i, p.in)
				for c := range channels {
					j.margins = append(j.margins, margin{(i-lo)*channels + c, (from-lo)*channels + c})
				}
			}
		}
		j.strips = append(j.strips, strip{
			out: first * channels, outWidth: (end - first) * channels,
			in: in, inWidth: min(num.RoundUp(hi*channels, line), p.in*channels) - in,
			at: in - lo*channels, length: (hi - lo) * channels, margins: j.margins[known:],
		})
	}
}

// plane does the last two passes, for the rows from first up to end.
func (j *separableJob[T]) plane(p, last *pass[T], dst, src []T, first, end int) {
	line := cacheLine / num.SizeOf[T]()
	stride := num.RoundUp(max(j.strips[0].length, j.strips[len(j.strips)-1].length), line) + 2*line
	block := min(num.RoundUp(max(blockBytes/(stride*num.SizeOf[T]()), 1), 4), end-first)
	buffer := scratch.Get[T](block*stride + 2*line) // asm.FilterRow reads on
	defer buffer.Release()
	clear(buffer.Data) // the margins for Zero, and no stray denormals in unused lanes
	for row := first; row < end; row += block {
		rows := min(block, end-row)
		for i := range j.strips {
			s := &j.strips[i]
			start := num.RoundUp(max(s.at, 0), line) // what down writes starts on a cache line
			lines := buffer.Data[start-s.at:]
			p.down(buffer.Data[start:], src[s.in:], row, row+rows, view{s.inWidth, stride})
			if last.edge != Zero || len(j.strips) > 1 {
				for r := range rows {
					fillMargins(s, last.edge, lines[r*stride:][:s.length])
				}
			}
			last.along(dst[row*p.outWidth+s.out:], lines, rows, view{s.outWidth, p.outWidth}, stride)
		}
	}
}

func fillMargins[T grid.Float](s *strip, edge Edge, line []T) {
	if edge == Zero {
		clear(line[:max(s.at, 0)])
		clear(line[min(s.at+s.inWidth, len(line)):])
	}
	for _, m := range s.margins {
		line[m.to] = line[m.from]
	}
}
