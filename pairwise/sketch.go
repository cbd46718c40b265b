package pairwise

import (
	"math"
	"slices"

	"github.com/simdist/simdist/asm"
	"github.com/simdist/simdist/grid"
	"github.com/simdist/simdist/internal/base/isa"
	"github.com/simdist/simdist/internal/base/scratch"
	"github.com/simdist/simdist/internal/engine"
)

// A sketcher makes low-precision vectors of items, A(x − origin)·scale, whose
// distances lie within a known slack of the true ones times scale.
type sketcher[T grid.Float] struct {
	engine.Embedding[T]
	set    isa.Set
	origin []T
	scale  float64 // a power of two that brings a typical item near 1
	depth  int     // Len, rounded up to a whole word of two values
}

// A sketch's values lie within these bounds, so that no product of two
// overflows or is subnormal, which is slow.
const faintest, loudest = 0x1p-40, 0x1p40

// newSketcher centres on a median of nine items, which a few outliers cannot move.
func newSketcher[T grid.Float](e engine.Embedding[T], gallery []grid.Grid[T]) sketcher[T] {
	var sample [9][]T
	for i := range sample {
		sample[i] = gallery[(len(gallery)-1)/(len(sample)-1)*i].Data
	}
	median := func(a, b, c T) T { return max(min(a, b), min(max(a, b), c)) }
	origin, spreads := make([]T, len(sample[0])), make([]T, len(sample))
	for k := range origin {
		third := func(i int) T { return median(sample[i][k], sample[i+3][k], sample[i+6][k]) }
		origin[k] = median(third(0), third(1), third(2))
		for i, x := range sample {
			spreads[i] = max(spreads[i], x[k]-origin[k], origin[k]-x[k])
		}
	}
	scale := 1.0
	if spreads = slices.DeleteFunc(spreads, func(s T) bool { return s == 0 }); len(spreads) > 0 {
		slices.Sort(spreads)
		tiny := precisionOf[T]().tiny
		scale = math.Ldexp(1, -math.Ilogb(min(max(float64(spreads[len(spreads)/2]), tiny), 1/tiny)))
	}
	return sketcher[T]{e, isa.Selected(), origin, scale, (e.Len + 1) &^ 1}
}

// A sketch is what is known of an item besides its vector.
type sketch struct {
	square float64 // the vector's squared norm
	slack  float64 // how far the vector may be from the exact one
}

// sketch has keep round and store the vector of x. It returns the squared norms
// of what it kept and of what it lost. An item too far out for float32 gets an
// unbounded slack, and the vector 0.
func (s *sketcher[T]) sketch(x []T, keep func(vector []T) (kept, lost float64)) sketch {
	centered, vector := scratch.Get[T](len(x)), scratch.Get[T](s.depth)
	defer centered.Release()
	defer vector.Release()
	var input, output float64
	const step = 1 << 14 // keeps calls short, and the sums accurate
	for at := 0; at < len(x); at += step {
		input += float64(asm.Center(s.set, centered.Data[at:min(at+step, len(x))], x[at:], s.origin[at:], T(s.scale)))
	}
	vector.Data[s.depth-1] = 0
	s.Apply(vector.Data[:s.Len], centered.Data)
	for piece := range slices.Chunk(vector.Data, step) {
		output += float64(asm.Dot(s.set, piece, piece))
	}
	if !(max(input, output) <= loudest*loudest) {
		clear(vector.Data)
		kept, _ := keep(vector.Data)
		return sketch{kept, math.Inf(1)}
	}
	kept, lost := keep(vector.Data)
	// Twice Error covers the rounding of x − origin as well as that of Apply.
	return sketch{kept, math.Sqrt(lost) + 2*s.Error*math.Sqrt(input) + 0x1p-22*math.Sqrt(output) + faintest}
}

// audible returns the bits of v in float32, raised in size to faintest.
func audible[T grid.Float](v T) uint32 {
	const sign = 1 << 31
	bits := math.Float32bits(float32(v))
	return bits&sign | max(bits&^sign, math.Float32bits(faintest))
}

// packItem stores two values in each word of column, as [asm.Screen] reads them.
// Each keeps 8 significant bits: the high half is rounded with the low half in
// place, which therefore need not be masked off.
func packItem[T grid.Float](column []float32, stride int, vector []T) (kept, lost float64) {
	for at := 0; len(vector) >= 2; at, vector = at+stride, vector[2:] {
		low := (audible(vector[1]) + 0x8000) >> 16
		word := math.Float32frombits((audible(vector[0])-low+0x8000)&^0xffff | low)
		column[at] = word
		even, odd := float64(word), float64(math.Float32frombits(low<<16))
		kept += even*even + odd*odd
		even, odd = even-float64(vector[0]), odd-float64(vector[1])
		lost += even*even + odd*odd
	}
	return kept, lost
}

// packQuery stores −2 times each value in column.
func packQuery[T grid.Float](column []float32, stride int, vector []T) (kept, lost float64) {
	for k, v := range vector {
		rounded := math.Float32frombits(audible(v))
		column[k*stride] = -2 * rounded
		kept += float64(rounded) * float64(rounded)
		lost += (float64(rounded) - float64(v)) * (float64(rounded) - float64(v))
	}
	return kept, lost
}
