package axial

import (
	"slices"

	"github.com/simdist/simdist/asm"
	"github.com/simdist/simdist/grid"
	"github.com/simdist/simdist/internal/base/isa"
	"github.com/simdist/simdist/internal/base/num"
	"github.com/simdist/simdist/internal/base/scratch"
)

const (
	blockRows  = 4    // rows of a matrix that share a panel
	stripBytes = 1024 // of each row of the item that the panels take in turn
)

// A panel is a dense piece of a matrix: some rows, in the columns from lo up to
// hi.
type panel[T grid.Float] struct {
	lo, hi  int
	weights []T
	stride  int
}

// A product is the stage of a matrix held as panels of blockRows rows. Neither
// lo nor hi falls from one panel to the next.
type product[T grid.Float] struct {
	set    isa.Set
	panels []panel[T]
	width  int
}

// spans returns panels of b's rows, without their weights.
func spans[T grid.Float](b Band, height int) []panel[T] {
	var panels []panel[T]
	hi := 0
	for rows := range slices.Chunk(b.Rows, height) {
		lo := hi // no column is skipped
		for _, row := range rows {
			lo, hi = min(lo, row.Start), max(hi, row.end())
		}
		panels = append(panels, panel[T]{lo: lo, hi: hi})
	}
	panels[len(panels)-1].hi = b.N
	for i := len(panels) - 2; i >= 0; i-- {
		panels[i].lo = min(panels[i].lo, panels[i+1].lo)
	}
	return panels
}

// pack cuts b into panels of the given height, each stored by rows or else by
// columns. Equal neighbours share their memory.
func pack[T grid.Float](b Band, height int, scale float64, byColumns bool) []panel[T] {
	panels := spans[T](b, height)
	for i := range panels {
		p := &panels[i]
		rowStep, columnStep := p.hi-p.lo, 1
		if byColumns {
			rowStep, columnStep = 1, height
		}
		p.weights, p.stride = scratch.Aligned[T](height*(p.hi-p.lo)), max(rowStep, columnStep)
		for r, row := range b.Rows[i*height : min((i+1)*height, len(b.Rows))] {
			for k, w := range row.Weights {
				p.weights[r*rowStep+(row.Start+k-p.lo)*columnStep] = T(scale * w)
			}
		}
		if i > 0 && slices.Equal(p.weights, panels[i-1].weights) {
			p.weights = panels[i-1].weights
		}
	}
	return panels
}

func bandProduct[T grid.Float](set isa.Set, b Band, width int, scale float64) *product[T] {
	return &product[T]{set, pack[T](b, blockRows, scale, false), width}
}

// decimatingProduct stores one panel, of which those at the ends are parts.
func decimatingProduct[T grid.Float](set isa.Set, t Toeplitz, width int, scale float64) *product[T] {
	depth := len(t.Taps) + (blockRows-1)*t.Step
	weights := make([]T, blockRows*depth)
	for r := range blockRows {
		for k, tap := range t.Taps {
			weights[r*depth+r*t.Step+k] = T(scale * tap)
		}
	}
	out, _ := t.dims()
	p := &product[T]{set: set, width: width}
	for first := 0; first < out; first += blockRows {
		start := first*t.Step - len(t.Taps) + 1
		lo := max(start, 0)
		p.panels = append(p.panels, panel[T]{lo, min(start+depth, t.N), weights[lo-start:], depth})
	}
	return p
}

func (p *product[T]) Needs(first, end int) (lo, hi int) {
	return p.panels[first/blockRows].lo, p.panels[(end-1)/blockRows].hi
}

func (p *product[T]) Down(_ *workspace[T], dst, src []T, first, end int) {
	// Neighbouring panels read much the same rows, so a strip of those stays in cache.
	lo, strip := p.panels[first/blockRows].lo, stripBytes/num.SizeOf[T]()
	for column := 0; column < p.width; column += strip {
		for row := first; row < end; row += blockRows {
			part := &p.panels[row/blockRows]
			to, from := dst[(row-first)*p.width+column:], src[(part.lo-lo)*p.width+column:]
			rows, depth := min(blockRows, end-row), part.hi-part.lo
			if p.width > 1 {
				asm.GEMM(p.set, to, part.weights, from, rows, depth, min(strip, p.width-column), p.width, part.stride, p.width)
				continue
			}
			for r := range rows {
				to[r] = asm.Dot(p.set, from[:depth], part.weights[r*part.stride:])
			}
		}
	}
}

// A rightProduct applies a Band to a last axis with one channel, as X·Bᵀ: the
// item supplies the weights, and the outputs lie along the vectors.
type rightProduct[T grid.Float] struct {
	set             isa.Set
	panels          []panel[T]
	in, out, height int
}

func newRightProduct[T grid.Float](set isa.Set, b Band) *rightProduct[T] {
	height := max(4*isa.Lanes[T](set), 16)
	return &rightProduct[T]{set, pack[T](b, height, 1, true), b.N, len(b.Rows), height}
}

func (p *rightProduct[T]) across(_ *workspace[T], dst, src []T, count int) {
	for i := range p.panels {
		part, first := &p.panels[i], i*p.height
		asm.GEMM(p.set, dst[first:], src[part.lo:], part.weights,
			count, part.hi-part.lo, min(p.height, p.out-first), p.out, p.in, p.height)
	}
}
