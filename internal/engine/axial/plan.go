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
)

// blockBytes is the size that a block of rows aims at: a few fit in L1.
const blockBytes = 4 << 10

// A Plan is the product for items of one shape. It is safe for concurrent use.
type Plan[T grid.Float] struct {
	// Len is the number of values in a result.
	Len int
	// Gain bounds the 2-norm of the product.
	Gain float64
	// Error bounds the rounding in a result, relative to Gain·‖x‖. Noise is what
	// it comes to where the roundings are independent, each as large as can be.
	Error, Noise float64

	set       isa.Set
	first     stage[T]
	rest      []pass[T]
	in, out   int // lengths of the first axis
	width     int // values in a row of the first axis
	block     int // rows in a block
	window    int // the most rows of input that a block needs
	widest    int // values that a row of a block grows to
	workspace sync.Pool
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
	p := &Plan[T]{Len: channels, Gain: 1, set: set, width: channels}
	for _, m := range maps {
		out, _ := m.dims()
		gain, roundings := m.bounds()
		p.Len *= out
		p.Gain *= gain
		p.Error += roundings * num.Epsilon[T]() / 2
		p.Noise += math.Sqrt(roundings) * num.Epsilon[T]() / 2
	}
	maps, scale := withoutScalars(maps)
	for _, m := range maps[1:] {
		_, in := m.dims()
		p.width *= in
	}
	p.out, p.in = maps[0].dims()
	p.first = newStage[T](set, maps[0], p.width, scale)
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

// Apply stores the product with x in dst. They may be the same slice if the
// first map is square with no zero on its diagonal.
func (p *Plan[T]) Apply(dst, x []T) {
	w := p.workspace.Get().(*workspace[T])
	w.floor = num.SmallestNormal[T]()
	p.run(w, dst, x, nil)
	p.workspace.Put(w)
}

// SquaredNorms returns the sums of squares of x − y after the product and
// before it. Values below floor in magnitude count as zero, which keeps slow
// denormal numbers out.
func (p *Plan[T]) SquaredNorms(x, y []T, floor T) (after, before float64) {
	w := p.workspace.Get().(*workspace[T])
	w.floor = floor
	after = p.run(w, nil, x, y)
	before = w.loadedSquares
	p.workspace.Put(w)
	return after, before
}

// run takes x, or x − y, through the product. It stores the result in dst or,
// if that is nil, returns its sum of squares.
func (p *Plan[T]) run(w *workspace[T], dst, x, y []T) (squares float64) {
	w.lo, w.hi, w.loadedSquares = 0, 0, 0
	rowLen := p.Len / p.out
	pair, fused := p.first.(firPair[T])
	fused = fused && dst == nil && pair.second.width == 1
	for first := 0; first < p.out; first += p.block {
		end := min(first+p.block, p.out)
		lo, hi := p.first.Needs(first, end)
		src := p.load(w, x, y, lo, hi, first == 0)
		if fused {
			squares += pair.squares(w, src, end-first)
			continue
		}

		// The steps take turns with two buffers, and the last one writes to dst.
		target := func(step int) []T {
			if step == len(p.rest) && dst != nil {
				return dst[first*rowLen:]
			}
			return w.blocks[step%2]
		}
		p.first.Down(w, target(0), src, first, end)
		for i := range p.rest {
			p.rest[i].apply(w, target(i+1), target(i), end-first)
		}
		if dst == nil {
			squares += SumSquares(p.set, target(len(p.rest))[:(end-first)*rowLen])
		}
	}
	w.next = [2][]T{} // the pool must not keep the items alive
	return squares
}

// chunkLen returns how many squares are added up in T before they go into a
// float64: 256 to each lane, which rounds well within the promised accuracy.
func chunkLen[T grid.Float](set isa.Set) int { return 256 * isa.Lanes[T](set) }

// SumSquares returns the sum of the squares of x.
func SumSquares[T grid.Float](set isa.Set, x []T) (sum float64) {
	for step := chunkLen[T](set); len(x) > 0; {
		chunk := x[:min(step, len(x))]
		sum += float64(asm.Dot(set, chunk, chunk))
		x = x[len(chunk):]
	}
	return sum
}

// SquaredDistance is [Plan.SquaredNorms] with no product. It also stores x − y in
// dst, unless that is nil.
func SquaredDistance[T grid.Float](set isa.Set, dst, x, y []T, floor T) (sum float64) {
	for i, step := 0, chunkLen[T](set); i < len(x); i += step {
		chunk := x[i:min(i+step, len(x))]
		if dst == nil {
			sum += float64(asm.FlushedDistance(set, chunk, y[i:], floor))
		} else {
			sum += float64(asm.FlushedDifference(set, dst[i:], chunk, y[i:], floor))
		}
	}
	return sum
}
