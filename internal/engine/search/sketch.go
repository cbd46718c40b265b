package search

// A sketch is a short float32 vector that stands for an item under a linear
// metric A. It is A(x − origin)·scale, perhaps reduced to its principal
// components, and comes with a bound on its own error.

import (
	"math"
	"slices"

	"github.com/simdist/simdist/asm"
	"github.com/simdist/simdist/grid"
	"github.com/simdist/simdist/internal/base/isa"
	"github.com/simdist/simdist/internal/base/num"
	"github.com/simdist/simdist/internal/base/scratch"
	"github.com/simdist/simdist/internal/engine"
)

const (
	// The values of a sketch are clamped to this range, so that no product of two
	// overflows or is subnormal, which is slow.
	smallest, largest = 0x1p-40, 0x1p40
	// roundoff is the unit roundoff of float32.
	roundoff = 0x1p-24
	// sumLen is how many squares are added in float32 before the sum moves to float64.
	sumLen = 1024
	// fetched is how many values of an item are asked for ahead. The hardware then follows.
	fetched = 1024
)

// A sketcher makes the sketches of items of one shape.
type sketcher[T grid.Float] struct {
	engine.Embedding[T]
	set    isa.Set
	origin []T
	scale  float64 // a power of two that brings a typical vector near 1
	stride int     // Len, rounded up to a pair of values
	basis  *basis  // nil if the vectors are kept whole
}

// newSketcher centres on a median of nine items, which a few outliers cannot move.
func newSketcher[T grid.Float](e engine.Embedding[T], items []grid.Grid[T]) sketcher[T] {
	s := sketcher[T]{Embedding: e, set: isa.Selected(), origin: make([]T, len(items[0].Data)), scale: 1, stride: num.RoundUp(max(e.Len, 1), 2)}
	var sample [9][]T
	for i := range sample {
		sample[i] = items[(len(items)-1)/(len(sample)-1)*i].Data
	}
	median := func(a, b, c T) T { return max(min(a, b), min(max(a, b), c)) }
	for k := range s.origin {
		third := func(i int) T { return median(sample[i][k], sample[i+3][k], sample[i+6][k]) }
		s.origin[k] = median(third(0), third(1), third(2))
	}
	var spreads []float64
	centered, vector := make([]T, len(s.origin)), make([]T, e.Len)
	for _, x := range sample {
		asm.Sub(s.set, centered, x, s.origin)
		e.Apply(vector, centered)
		var spread T
		for _, v := range vector {
			spread = max(spread, v, -v)
		}
		if spread > 0 {
			spreads = append(spreads, float64(spread))
		}
	}
	if len(spreads) > 0 {
		slices.Sort(spreads)
		tiny := float64(num.SmallestNormal[T]())
		s.scale = math.Ldexp(1, -math.Ilogb(min(max(spreads[len(spreads)/2], tiny), 1/tiny)))
	}
	return s
}

// depth returns the number of values in a sketch, which is even.
func (s *sketcher[T]) depth() int {
	if s.basis != nil {
		return s.basis.width
	}
	return s.stride
}

// squaredNorm returns ‖x‖², to within a relative [normError].
func squaredNorm(set isa.Set, x []float32) (sum float64) {
	for ; len(x) > sumLen; x = x[sumLen:] {
		sum += float64(asm.Dot(set, x[:sumLen], x))
	}
	return sum + float64(asm.Dot(set, x, x))
}

// normError counts the additions in a lane, and those that join the lanes.
func normError(set isa.Set) float64 { return float64(sumLen/isa.Lanes[float32](set)+8) * roundoff }

// A moment is what is known of a sketch besides its values.
type moment struct {
	square float64 // its squared norm
	slack  float64 // how far it may be from the exact one
}

// embed stores the whole vector of x in dst. An item too far out for float32 gets
// the vector 0 and an unbounded slack.
func (s *sketcher[T]) embed(dst []float32, x []T, work []T) moment {
	vector, single := any(dst[:s.Len]).([]T)
	centered := work[:len(x)]
	if !single {
		vector = work[len(x):][:s.Len]
	}
	if s.Identity {
		centered = vector
	}
	const step = 1 << 16 // assembly cannot be preempted
	for at := 0; at < len(x); at += step {
		asm.Center(s.set, centered[at:min(at+step, len(x))], x[at:], s.origin[at:], T(s.scale))
	}
	var m moment
	if !s.Identity {
		s.Apply(vector, centered)
		// Twice Error covers the rounding of x − origin as well as that of Apply.
		m.slack = 2 * s.Error * math.Sqrt(s.SquaredNorm(s.set, centered))
	}
	if !single {
		num.Convert(dst, vector)
	}
	clear(dst[s.Len:])
	if m.square = squaredNorm(s.set, dst); !(m.square <= largest*largest && m.slack <= largest) {
		clear(dst)
		return moment{0, math.Inf(1)}
	}
	// Centring a copy and going to float32 each round once, and may underflow.
	m.slack += 4*roundoff*math.Sqrt(m.square) + smallest
	return m
}

// embedAll is embed for several items, whose vectors lie a stride apart.
func (s *sketcher[T]) embedAll(dst []float32, moments []moment, items [][]T) {
	work := scratch.Get[T](len(s.origin) + s.Len)
	defer work.Release()
	for i, item := range items {
		if i+1 < len(items) { // It may lie anywhere.
			asm.Prefetch(s.set, items[i+1][:min(len(item), fetched)])
		}
		moments[i] = s.embed(dst[i*s.stride:][:s.stride], item, work.Data)
	}
}

// sketchRows is the most items that are sketched at once.
const sketchRows = 48

// sketch hands keep the sketches of items, some at a time and one after the
// other. It may change them.
func (s *sketcher[T]) sketch(items [][]T, keep func(first int, sketches []float32, moments []moment)) {
	rows := min(max(1<<20/s.stride, 1), sketchRows, len(items)) // long vectors take 4 MB
	vectors, memory := scratch.Get[float32](rows*s.stride), scratch.Get[float32](1)
	if s.basis != nil {
		memory.Release()
		memory = scratch.Get[float32](rows * s.basis.width)
	}
	defer vectors.Release()
	defer memory.Release()
	moments := make([]moment, rows)
	for first := 0; first < len(items); first += rows {
		n := min(rows, len(items)-first)
		sketches := vectors.Data[:n*s.stride]
		s.embedAll(sketches, moments, items[first:][:n])
		if s.basis != nil {
			sketches = memory.Data[:n*s.basis.width]
			s.basis.reduce(sketches, vectors.Data, moments[:n])
		}
		keep(first, sketches, moments[:n])
	}
}
