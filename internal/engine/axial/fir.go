package axial

import (
	"github.com/simdist/simdist/asm"
	"github.com/simdist/simdist/grid"
	"github.com/simdist/simdist/internal/base/isa"
	"github.com/simdist/simdist/internal/base/num"
	"github.com/simdist/simdist/internal/engine/linear"
)

// slack is the room that asm.FilterRow needs after its input.
const slack = 32

// A fir is the stage of a Toeplitz map with a step of 1.
type fir[T grid.Float] struct {
	set          isa.Set
	taps         []T
	offsets      []int
	n, width     int
	out, padding int // see Toeplitz
}

func isFIR(m Map) bool {
	t, ok := m.(Toeplitz)
	return ok && t.Step == 1
}

func newFIR[T grid.Float](set isa.Set, m Toeplitz, width int, scale float64) *fir[T] {
	f := &fir[T]{set: set, n: m.N, width: width, padding: m.padding()}
	f.out, _ = m.dims()
	for k, tap := range m.Taps {
		f.taps = append(f.taps, T(scale*tap))
		f.offsets = append(f.offsets, k*width)
	}
	return f
}

func (f *fir[T]) Needs(first, end int) (lo, hi int) {
	return first - f.padding, end - f.padding + len(f.taps) - 1
}

func (f *fir[T]) Down(w *workspace[T], dst, src []T, first, end int) {
	if f.wide() {
		f.spread(dst, src, w.next[0], end-first, f.width)
	} else {
		f.lines(dst, src, dst, 1, end-first, 0)
	}
}

// wide reports whether a row fills the vectors by itself.
func (f *fir[T]) wide() bool { return len(f.taps) >= 3 && f.width >= 4*isa.Lanes[T](f.set) }

// spread stores rows of a wide filter's output, stride apart.
func (f *fir[T]) spread(dst, src, ahead []T, rows, stride int) {
	row := 0
	for ; row+4 <= rows; row += 4 {
		asm.FilterColumns(f.set, dst[row*stride:], src[row*f.width:], ahead[min(row*f.width, len(ahead)-1):], f.taps, f.width, stride, f.width)
	}
	if row < rows {
		asm.Filter(f.set, dst[row*stride:], src[row*f.width:], f.taps, f.offsets, rows-row, f.width, stride, f.width)
	}
}

// lines takes rows that follow each other for one long line. It stores count
// lines of the given number of rows, from inputs that are stride apart.
func (f *fir[T]) lines(dst, src, ahead []T, count, rows, stride int) {
	if f.width == 1 {
		asm.FilterRow(f.set, dst, src[:cap(src)], ahead, f.taps, f.offsets[:1], len(f.taps), count, rows, rows, stride)
	} else {
		asm.Filter(f.set, dst, src, f.taps, f.offsets, count, rows*f.width, rows*f.width, stride)
	}
}

// across filters count whole axes. Laid end to end with their padding between,
// they are one run down a long axis.
func (f *fir[T]) across(w *workspace[T], dst, src []T, count int) {
	gap, length := f.padding*f.width, f.n*f.width
	switch {
	case gap == 0 && f.wide():
		for i := range count {
			f.Down(w, dst[i*f.out*f.width:], src[i*length:], 0, f.out)
		}
		return
	case gap == 0:
		f.lines(dst, src, dst, count, f.out, length)
		return
	}
	spaced := sized(&w.spare[0], count*(gap+length)+gap)
	rest := spaced
	for i := range count {
		clear(rest[:gap])
		copy(rest[gap:], src[i*length:][:length])
		rest = rest[gap+length:]
	}
	clear(rest)
	f.Down(w, dst, spaced, 0, count*f.out)
}

// A firPair is the stage of a picture with a fir on both axes. The first writes
// its rows between the zeros that the second needs, which saves a copy.
type firPair[T grid.Float] struct {
	*fir[T]
	second *fir[T]
}

// spaced returns the first filter's rows, stride apart, each after the second's zeros.
func (p firPair[T]) spaced(w *workspace[T], src []T, rows int) (lines []T, stride int) {
	gap, line := p.second.padding*p.second.width, 64/num.SizeOf[T]()
	lead, stride := num.RoundUp(gap, line), num.RoundUp(p.width+gap, line)
	lines = sized(&w.spare[0], lead+rows*stride) // nothing else writes to it
	p.spread(lines[lead:], src, w.next[0], rows, stride)
	return lines[lead-gap:], stride
}

func (p firPair[T]) Down(w *workspace[T], dst, src []T, first, end int) {
	lines, stride := p.spaced(w, src, end-first)
	p.second.lines(dst, lines, w.next[1], end-first, p.second.out, stride)
}

// squares returns the sum of the squares of what Down would store, for a picture
// of one channel. With the zeros between them, its rows are one long line.
func (p firPair[T]) squares(w *workspace[T], src []T, rows int) (sum float64) {
	lines, stride := p.spaced(w, src, rows)
	for i, step, ahead := 0, linear.ChunkLen[T](p.set), w.next[1]; i < rows*stride; i += step {
		sum += float64(asm.FilterSquares(p.set, lines[i:cap(lines)], ahead[min(i, len(ahead)-1):], p.second.taps, min(step, rows*stride-i)))
	}
	return sum
}
