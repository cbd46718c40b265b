package linear

import (
	"math"

	"gonum.org/v1/gonum/floats"

	"github.com/simdist/simdist/asm"
	"github.com/simdist/simdist/grid"
	"github.com/simdist/simdist/internal/base/isa"
)

// A Difference is the vector δ = Roots·(X − Y), which an operator loads piece by
// piece. It is 0 wherever Roots is, whatever X and Y hold.
type Difference[T grid.Float] struct {
	X, Y  []T // a nil Y is zeros
	Roots []T // √w for each value, or nil for ones
	// Floor is the magnitude below which a value may count as zero, which keeps
	// slow denormal numbers out.
	Floor T
}

// Load fills dst with δ from the place first on, and returns the sum of its
// squares, or 0 without a Y. With a Y, a nil dst asks for the whole sum alone.
func (d *Difference[T]) Load(set isa.Set, dst []T, first int) (squares float64) {
	n, step := len(dst), ChunkLen[T](set)
	if dst == nil {
		n = len(d.X)
	}
	if d.Y == nil && d.Roots == nil {
		copy(dst, d.X[first:])
		return 0
	}
	for i := 0; i < n; i += step {
		at := first + i
		switch x := d.X[at : first+min(i+step, n)]; {
		case d.Roots == nil && dst == nil:
			squares += float64(asm.FlushedDistance(set, x, d.Y[at:], d.Floor))
		case d.Roots == nil:
			squares += float64(asm.FlushedDifference(set, dst[i:], x, d.Y[at:], d.Floor))
		case d.Y == nil:
			asm.Weigh(set, dst[i:], x, d.Roots[at:])
		case dst == nil:
			squares += float64(asm.WeightedDistance(set, x, d.Y[at:], d.Roots[at:], d.Floor))
		default:
			squares += float64(asm.WeightedDifference(set, dst[i:], x, d.Y[at:], d.Roots[at:], d.Floor))
		}
	}
	return squares
}

// ChunkLen returns how many squares are added up in T before they go into a
// float64: 256 to each lane, whose 256 roundings of ε/2 are a sixth of the
// tolerance in float32.
func ChunkLen[T grid.Float](set isa.Set) int { return 256 * isa.Lanes[T](set) }

// SumSquares returns the sum of the squares of x.
func SumSquares[T grid.Float](set isa.Set, x []T) (sum float64) {
	for step := ChunkLen[T](set); len(x) > 0; {
		chunk := x[:min(step, len(x))]
		sum += float64(asm.Dot(set, chunk, chunk))
		x = x[len(chunk):]
	}
	return sum
}

// scaledDifference stores √w·(x − y)/2^exponent in dst, with the exponent that
// brings the greatest magnitude near 1, and reports whether any is not 0.
func scaledDifference[T grid.Float](dst []float64, x, y []T, weights []float64) (exponent int, differ bool) {
	channels := len(x) / max(len(weights), 1)
	subtract := func(scale float64) (greatest float64) {
		for i, v := range x {
			if dst[i] = float64(v) - float64(y[i]); scale != 1 {
				dst[i] = float64(v)*scale - float64(y[i])*scale
			}
			if weights != nil && weights[i/channels] == 0 {
				dst[i] = 0
			}
			greatest = max(greatest, math.Abs(dst[i]))
		}
		return greatest
	}
	greatest := subtract(1)
	if greatest == 0 {
		return 0, false
	}
	if greatest > math.MaxFloat64 {
		exponent, greatest = 1, subtract(0.5)
	}
	exponent += normalize(dst, greatest)
	if weights != nil {
		for i := range dst {
			dst[i] *= math.Sqrt(weights[i/channels])
		}
		exponent += normalize(dst, floats.Norm(dst, math.Inf(1)))
	}
	return exponent, true
}

// normalize divides x by the power of two that brings greatest near 1.
func normalize(x []float64, greatest float64) (exponent int) {
	exponent = min(max(math.Ilogb(greatest), -1000), 1000)
	scale := math.Ldexp(1, -exponent)
	if exponent > -900 {
		floats.Scale(scale, x)
		return exponent
	}
	for i, v := range x {
		// A denormal number is slow to multiply, though not to add.
		lift := math.Copysign(0x1p-1022, v)
		x[i] = (v+lift)*scale - lift*scale
	}
	return exponent
}
