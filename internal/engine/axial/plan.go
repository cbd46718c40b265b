// Package axial applies a Kronecker product of matrices, one for each axis, to
// an item or to the difference of two.
//
// The item streams through a window of rows of its first axis. Each block of
// rows that comes out is taken through the other axes while it is in cache, so
// there is no intermediate of the item's size.
package axial

import (
	"math"
	"sync"

	"github.com/simdist/simdist/asm"
	"github.com/simdist/simdist/grid"
	"github.com/simdist/simdist/internal/base/isa"
	"github.com/simdist/simdist/internal/base/num"
	"github.com/simdist/simdist/internal/base/scratch"
	"github.com/simdist/simdist/internal/engine/linear"
)

// blockBytes is the size that a block of rows aims at: a few fit in L1.
const blockBytes = 4 << 10

// A Plan is the product for items of one shape. It is a [linear.Operator].
type Plan[T grid.Float] struct {
	bounds   linear.Bounds
	adjoint  func() *Plan[T] // of 2Aᵀ, made when first needed
	mirrored bool            // it reads and stores values from the last to the first

	period, lead int // of the first axis, if that is Periodic
	set          isa.Set
	first        stage[T]
	rest         []pass[T]
	in, out      int // lengths of the first axis
	width        int // values in a row of the first axis
	block        int // rows in a block
	window       int // the most rows of input that a block needs
	widest       int // values that a row of a block grows to
	workspace    sync.Pool
}

// A stage is a Map, made ready for rows of a certain width.
type stage[T grid.Float] interface {
	// Needs returns the rows of input that the rows of output from first up to
	// end depend on. Those outside the axis are zeros.
	Needs(first, end int) (lo, hi int)
	// Down computes those rows from src, which starts at row lo. A run down the
	// axis starts at row 0 and goes on in order, in multiples of blockRows.
	Down(w *workspace[T], dst, src []T, first, end int)
}

// New returns the plan that applies maps[i] to axis i, for every channel.
func New[T grid.Float](set isa.Set, maps []Map, channels int) *Plan[T] {
	p := newPlan[T](set, maps, channels, 1)
	p.bounds.Gain = 1
	var worst, expected float64
	for _, m := range maps {
		// A sum through k roundings is off by at most k·ε/2 of the sum of its terms'
		// magnitudes, or by √k·ε/2 if they are independent (Higham 2002, section 3.1).
		gain, roundings := m.bounds()
		p.bounds.Gain *= gain
		worst, expected = worst+roundings*num.Epsilon[T]()/2, expected+math.Sqrt(roundings)*num.Epsilon[T]()/2
	}
	// The maps lack their negligible entries, and the others come from up to a few
	// hundred operations in float64.
	p.bounds.Error = worst + float64(len(maps))*(4*num.Epsilon[T]()+256*num.Epsilon[float64]())
	// Roundings share a sign only in sums that do not cancel, and there the worst
	// case is relative to the distance itself. It counts only if it is too much.
	if p.bounds.Noise = expected; worst > num.Tolerance[T]() {
		p.bounds.Noise = worst
	}
	p.adjoint = sync.OnceValue(func() *Plan[T] {
		transposed := make([]Map, len(maps))
		for axis, m := range maps {
			transposed[axis] = mirroredTranspose(m)
		}
		adjoint := newPlan[T](set, transposed, channels, 2)
		adjoint.mirrored = true
		return adjoint
	})
	return p
}

// newPlan lays out the product, times scale.
func newPlan[T grid.Float](set isa.Set, maps []Map, channels int, scale float64) *Plan[T] {
	p := &Plan[T]{set: set, width: channels}
	maps, scalars := withoutScalars(maps)
	rowLen := channels
	for _, m := range maps[1:] {
		out, in := m.dims()
		p.width, rowLen = p.width*in, rowLen*out
	}
	first := maps[0]
	if m, ok := first.(Periodic); ok {
		first, p.period, p.lead = m.Map, m.N, m.Lead
	}
	p.out, p.in = first.dims()
	p.bounds.Len = p.out * rowLen
	p.first = newStage[T](set, first, p.width, scale*scalars)
	p.chooseBlock(p.addPasses(maps[1:]))
	p.workspace.New = func() any { return p.newWorkspace() }
	return p
}

// withoutScalars takes out the axes of length 1, which only scale the item.
func withoutScalars(maps []Map) (kept []Map, scale float64) {
	scale = 1
	for i, m := range maps {
		b, ok := m.(Band)
		if ok && b.N == 1 && len(b.Rows) == 1 && (len(kept) > 0 || i < len(maps)-1) {
			scale *= b.Rows[0].Weights[0]
		} else {
			kept = append(kept, m)
		}
	}
	return kept, scale
}

func newStage[T grid.Float](set isa.Set, m Map, width int, scale float64) stage[T] {
	switch m := m.(type) {
	case Recurrence:
		return newRecurrence[T](set, m, width, scale)
	case Toeplitz:
		if isFIR(m) {
			return newFIR[T](set, m, width, scale)
		}
		return decimatingProduct[T](set, m, width, scale)
	}
	return bandProduct[T](set, m.(Band), width, scale)
}

// addPasses prepares the axes after the first, and returns how many rows of the
// first they would like to be given at once.
func (p *Plan[T]) addPasses(maps []Map) (rows int) {
	outer, inner := 1, p.width
	p.widest = p.width
	for _, m := range maps {
		out, in := m.dims()
		inner /= in
		if f, ok := p.first.(*fir[T]); ok && f.wide() && len(maps) == 1 && isFIR(m) {
			p.first, p.widest = firPair[T]{f, newFIR[T](p.set, m.(Toeplitz), inner, 1)}, out*inner
			break
		}
		next := newPass[T](p.set, m, outer, inner, p.out)
		p.rest = append(p.rest, next)
		rows = max(rows, next.together/outer)
		outer *= out
		p.widest = max(p.widest, outer*inner)
	}
	return rows
}

func (p *Plan[T]) chooseBlock(wanted int) {
	p.block = min(num.RoundUp(max(wanted, blockBytes/(p.width*num.SizeOf[T]()), 1), blockRows), p.out)
	for first := 0; first < p.out; first += p.block {
		lo, hi := p.first.Needs(first, min(first+p.block, p.out))
		p.window = max(p.window, hi-lo)
	}
}

// Bounds implements [linear.Operator].
func (p *Plan[T]) Bounds() linear.Bounds { return p.bounds }

// Apply implements [linear.Map].
func (p *Plan[T]) Apply(dst []T, delta linear.Difference[T]) {
	// A square map with no zero on its diagonal has read each row by the time that
	// it overwrites it, unless it goes round.
	if p.period > 0 && num.Overlap(dst, delta.X) {
		buffer := scratch.Get[T](len(delta.X))
		defer buffer.Release()
		copy(buffer.Data, delta.X)
		delta.X = buffer.Data
	}
	p.run(dst, &delta, false)
}

// SquaredNorms implements [linear.Operator].
func (p *Plan[T]) SquaredNorms(delta linear.Difference[T]) (after, before float64) {
	return p.run(nil, &delta, true)
}

// Gradient implements [linear.Operator].
func (p *Plan[T]) Gradient(dst []T, delta linear.Difference[T]) (after, before float64) {
	image := scratch.Get[T](p.bounds.Len)
	defer image.Release()
	after, before = p.run(image.Data, &delta, true)
	p.adjoint().run(dst, &linear.Difference[T]{X: image.Data, Floor: delta.Floor}, false)
	return after, before
}

// run takes δ through the product. It stores the result in dst, unless that is
// nil, and if measure is set returns what SquaredNorms does.
func (p *Plan[T]) run(dst []T, delta *linear.Difference[T], measure bool) (after, before float64) {
	w := p.workspace.Get().(*workspace[T])
	w.floor, w.loadedSquares = delta.Floor, 0
	rowLen := p.bounds.Len / p.out
	pair, fused := p.first.(firPair[T])
	fused = fused && dst == nil && pair.second.width == 1 && pair.second.out >= pair.second.n
	for first := 0; first < p.out; first += p.block {
		end := min(first+p.block, p.out)
		lo, hi := p.first.Needs(first, end)
		src := p.load(w, delta, lo, hi, first == 0)
		if fused {
			after += pair.squares(w, src, end-first)
			continue
		}

		// The steps take turns with two buffers, and the last one writes to dst.
		target := func(step int) []T {
			if step == len(p.rest) && dst != nil && !p.mirrored {
				return dst[first*rowLen:]
			}
			return w.blocks[step%2]
		}
		p.first.Down(w, target(0), src, first, end)
		for i := range p.rest {
			p.rest[i].apply(w, target(i+1), target(i), end-first)
		}
		result := target(len(p.rest))[:(end-first)*rowLen]
		if p.mirrored {
			asm.Mirror(p.set, dst[(p.out-end)*rowLen:][:len(result)], result)
		}
		if measure {
			after += linear.SumSquares(p.set, result)
		}
	}
	before, w.next = w.loadedSquares, [2][]T{} // the pool must not keep the items alive
	p.workspace.Put(w)
	return after, before
}
