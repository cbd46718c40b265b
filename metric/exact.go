package metric

import (
	"math"
	"math/big"

	"github.com/simdist/simdist/grid"
)

// exactWork bounds the products in an exact distance, to a fraction of a second.
const exactWork = 1 << 20

// exactDistance evaluates δᵀGδ in ever more bits, until what is left after the
// cancellation has enough. A wide filter on a small item needs it: for σ = 10⁴
// the difference (1, −2, 1) is shrunk by 10⁸.
func (s *separable[T]) exactDistance(a, b grid.Grid[T]) (d float64, ok bool) {
	lengths, peak := 0, 1.0
	for axis, n := range a.Shape {
		lengths, peak = lengths+n, peak*math.Sqrt(s.filter(axis).at(0))
	}
	if lengths > exactWork/len(a.Data) {
		return 0, false
	}
	for bits := uint(256); bits <= 4096; bits *= 2 {
		delta := make([]*big.Float, len(a.Data))
		for i, v := range a.Data {
			delta[i] = bigFloat(float64(v), bits)
			delta[i].Sub(delta[i], big.NewFloat(float64(b.Data[i])))
		}
		filtered, inner := delta, len(delta)
		for axis, n := range a.Shape {
			inner /= n
			filtered = bigToeplitz(s.filter(axis).bigTaps(n, bits), filtered, inner)
		}
		form := bigDot(delta, filtered)
		if form.Sign() > 0 && form.MantExp(nil) > bigDot(delta, delta).MantExp(nil)+128-int(bits) {
			d, _ = form.Mul(form.Sqrt(form), big.NewFloat(peak)).Float64()
			return d, true
		}
	}
	return 0, false
}

func bigFloat(x float64, bits uint) *big.Float { return new(big.Float).SetPrec(bits).SetFloat64(x) }

// addProduct adds x·y to sum, unless it is too small to show: math/big would
// first line the two up bit by bit.
func addProduct(sum, x, y, product *big.Float) {
	if x.MantExp(nil) > -1<<14 {
		sum.Add(sum, product.Mul(x, y))
	}
}

func bigDot(x, y []*big.Float) *big.Float {
	sum, product := new(big.Float), new(big.Float)
	for i := range x {
		addProduct(sum, x[i], y[i], product)
	}
	return sum
}

// bigToeplitz multiplies by g[|i − j|] along an axis whose positions hold inner
// values each.
func bigToeplitz(g, x []*big.Float, inner int) []*big.Float {
	y, product := make([]*big.Float, len(x)), new(big.Float)
	for at := range y {
		y[at] = new(big.Float)
		i := at / inner % len(g)
		for j := range g {
			addProduct(y[at], g[max(i-j, j-i)], x[at+(j-i)*inner], product)
		}
	}
	return y
}

// bigExp returns exp(x) by its series at a small fraction of x, and squaring.
func bigExp(x *big.Float) *big.Float {
	halvings, bits := max(x.MantExp(nil)+16, 0), x.Prec()
	small := new(big.Float).SetMantExp(x, -halvings)
	sum, term := bigFloat(1, bits), bigFloat(1, bits)
	for k := 1.0; term.MantExp(nil) > -int(bits); k++ {
		sum.Add(sum, term.Quo(term.Mul(term, small), big.NewFloat(k)))
	}
	for range halvings {
		sum.Mul(sum, sum)
	}
	return sum
}
