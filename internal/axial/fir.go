package axial

import (
	"github.com/simdist/simdist/asm"
	"github.com/simdist/simdist/grid"
	"github.com/simdist/simdist/internal/isa"
)

// slack is the room that asm.FilterRow needs after its input.
const slack = 32

// A fir is the stage of a Toeplitz map with a step of 1.
type fir[T grid.Float] struct {
	set      isa.Set
	taps     []T
	offsets  []int
	n, width int
}

func newFIR[T grid.Float](set isa.Set, m Toeplitz, width int, scale float64) *fir[T] {
	f := &fir[T]{set: set, n: m.N, width: width}
	for k, tap := range m.Taps {
		f.taps = append(f.taps, T(scale*tap))
		f.offsets = append(f.offsets, k*width)
	}
	return f
}

func (f *fir[T]) needs(first, end int) (lo, hi int) { return first - len(f.taps) + 1, end }

func (f *fir[T]) down(_ *workspace[T], dst, src []T, first, end int) {
	rows := end - first
	if len(f.taps) >= 3 && f.width >= 8*isa.Lanes[T](f.set) {
		for ; rows >= 4; rows -= 4 {
			asm.FilterColumns(f.set, dst, src, f.taps, f.width, f.width, f.width)
			dst, src = dst[4*f.width:], src[4*f.width:]
		}
	}
	if f.width == 1 {
		asm.FilterRow(f.set, dst, src[:rows+len(f.taps)-1+slack], f.taps, 1, rows, 0, 0)
	} else if rows > 0 {
		// Narrow rows are filtered as one long one, which fills the vectors.
		asm.Filter(f.set, dst, src, f.taps, f.offsets, 1, rows*f.width, 0, 0)
	}
}

// across filters count whole axes. Laid end to end with zeros between, they
// are one run down a long axis.
func (f *fir[T]) across(w *workspace[T], dst, src []T, count int) {
	gap, length := (len(f.taps)-1)*f.width, f.n*f.width
	spaced := sized(&w.spare[0], count*(gap+length)+gap)
	rest := spaced
	for i := range count {
		clear(rest[:gap])
		copy(rest[gap:], src[i*length:][:length])
		rest = rest[gap+length:]
	}
	clear(rest)
	f.down(w, dst, spaced, 0, count*(f.n+len(f.taps)-1))
}
