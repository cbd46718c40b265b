package conv

import (
	"github.com/simdist/simdist/internal/base/num"
	"github.com/simdist/simdist/internal/base/scratch"
)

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
	if most := stripBytes / num.SizeOf[T]() / channels; p.out > 2*most && 16*p.taps < most && j.edge != Wrap {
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
			for i := outside[0]; i < outside[1] && j.edge != Zero; i++ {
				from := j.edge.source(i, p.in)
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
			j.down(p, buffer.Data[start:], src[s.in:], row, row+rows, view{s.inWidth, stride})
			if j.edge != Zero || len(j.strips) > 1 {
				for r := range rows {
					j.fillMargins(s, lines[r*stride:][:s.length])
				}
			}
			j.along(last, dst[row*p.outWidth+s.out:], lines, rows, view{s.outWidth, p.outWidth}, stride)
		}
	}
}

func (j *separableJob[T]) fillMargins(s *strip, line []T) {
	if j.edge == Zero {
		clear(line[:max(s.at, 0)])
		clear(line[min(s.at+s.inWidth, len(line)):])
	}
	for _, m := range s.margins {
		line[m.to] = line[m.from]
	}
}
