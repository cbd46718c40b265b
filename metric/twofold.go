package metric

import (
	"math"
	"math/big"

	"github.com/simdist/simdist/grid"
)

// twofoldWork bounds the products in twofoldForm, to a second or two.
const twofoldWork = 1 << 28

// A twofold is the unevaluated sum hi + lo, which has some 32 digits.
type twofold struct{ hi, lo float64 }

// twoSum returns x + y exactly.
func twoSum(x, y float64) twofold {
	sum := x + y
	part := sum - x
	return twofold{sum, (x - (sum - part)) + (y - part)}
}

// plus returns s + x·y.
func (s twofold) plus(x, y twofold) twofold {
	product := float64(x.hi * y.hi) // the conversion keeps it from being fused
	sum := twoSum(s.hi, product)
	return twoSum(sum.hi, sum.lo+s.lo+math.FMA(x.hi, y.hi, -product)+x.hi*y.lo+x.lo*y.hi)
}

// twofoldForm returns δᵀGδ/g[0] for δ = (a − b)/2^exponent, if it can afford to
// and enough digits are left.
func (s *separable[T]) twofoldForm(a, b grid.Grid[T], exponent int) (form float64, ok bool) {
	reaches, work := make([]int, len(a.Shape)), 0
	for axis, n := range a.Shape {
		reaches[axis] = int(min(2*s.filter(axis).reach()+1, float64(n)))
		work += min(2*reaches[axis], n)
	}
	if work > twofoldWork/len(a.Data) {
		return 0, false
	}
	delta, size := make([]twofold, len(a.Data)), 0.0
	for i, v := range a.Data {
		d := twoSum(float64(v), -float64(b.Data[i]))
		delta[i] = twofold{math.Ldexp(d.hi, -exponent), math.Ldexp(d.lo, -exponent)}
		size += delta[i].hi * delta[i].hi
	}
	filtered, inner := delta, len(delta)
	for axis, n := range a.Shape {
		taps, gain := twofoldTaps(s.filter(axis).bigTaps(reaches[axis], 192))
		inner, size = inner/n, size*gain
		filtered = toeplitz(taps, filtered, n, inner, twofold.plus)
	}
	var sum twofold
	for i, v := range delta {
		sum = sum.plus(v, filtered[i])
	}
	return sum.hi, sum.hi > 0x1p-74*size
}

// twofoldTaps also returns a bound on the norm of the taps' matrix.
func twofoldTaps(exact []*big.Float) (taps []twofold, gain float64) {
	for _, tap := range exact {
		hi, _ := tap.Float64()
		lo, _ := tap.Sub(tap, big.NewFloat(hi)).Float64()
		taps, gain = append(taps, twofold{hi, lo}), gain+2*hi
	}
	return taps, gain
}
