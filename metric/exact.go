package metric

import (
	"math"
	"math/big"

	"github.com/simdist/simdist/grid"
)

// bigWork bounds the products in bigForm, to a fraction of a second.
const bigWork = 1 << 20

// exactDistance evaluates δᵀGδ itself, in as many digits as its cancellation
// takes: for σ = 10⁴ the difference (1, −2, 1) is shrunk by 10⁸. The greatest
// difference is near 2^exponent.
func (s *separable[T]) exactDistance(a, b grid.Grid[T], exponent int) (d float64, ok bool) {
	peak := 1.0
	for axis := range a.Shape {
		peak *= math.Sqrt(s.filter(axis).at(0))
	}
	if form, ok := s.twofoldForm(a, b, exponent); ok {
		return math.Ldexp(peak*math.Sqrt(form), exponent), true
	}
	form, ok := s.bigForm(a, b)
	if ok {
		d, _ = form.Mul(form.Sqrt(form), big.NewFloat(peak)).Float64()
	}
	return d, ok
}

// toeplitz multiplies by g[|i − j|] along an axis of n positions with inner values
// each. plus returns sum + x·y.
func toeplitz[N twofold | *big.Float](g, x []N, n, inner int, plus func(sum, x, y N) N) []N {
	y := make([]N, len(x))
	for at := range y {
		i := at / inner % n
		for j := max(i-len(g)+1, 0); j < min(i+len(g), n); j++ {
			y[at] = plus(y[at], g[max(i-j, j-i)], x[at+(j-i)*inner])
		}
	}
	return y
}

// bigForm returns δᵀGδ/g[0], if it can afford to. It doubles the bits until
// enough of them are left.
func (s *separable[T]) bigForm(a, b grid.Grid[T]) (form *big.Float, ok bool) {
	work := 0
	for _, n := range a.Shape {
		work += n
	}
	for bits := uint(256); bits <= 4096 && work <= bigWork/len(a.Data); bits *= 2 {
		delta := make([]*big.Float, len(a.Data))
		for i, v := range a.Data {
			delta[i] = bigFloat(float64(v), bits)
			delta[i].Sub(delta[i], big.NewFloat(float64(b.Data[i])))
		}
		filtered, inner := delta, len(delta)
		for axis, n := range a.Shape {
			inner /= n
			filtered = toeplitz(s.filter(axis).bigTaps(n, bits), filtered, n, inner, bigPlus)
		}
		var form, size *big.Float
		for i, v := range delta {
			form, size = bigPlus(form, v, filtered[i]), bigPlus(size, v, v)
		}
		if form.Sign() > 0 && form.MantExp(nil) > size.MantExp(nil)+128-int(bits) {
			return form, true
		}
	}
	return nil, false
}

func bigFloat(x float64, bits uint) *big.Float { return new(big.Float).SetPrec(bits).SetFloat64(x) }

// bigPlus adds x·y to sum, which may be nil, and returns it.
func bigPlus(sum, x, y *big.Float) *big.Float {
	product := new(big.Float).Mul(x, y)
	if sum == nil {
		return product
	}
	return sum.Add(sum, product)
}

// bigPowers returns up to n taps from 1 on, each the one before times ratio, which
// is itself multiplied by growth at each step. It stops where they are lost.
func bigPowers(n int, ratio, growth *big.Float) []*big.Float {
	taps := []*big.Float{bigFloat(1, ratio.Prec())}
	for len(taps) < n {
		tap := new(big.Float).Mul(taps[len(taps)-1], ratio)
		if tap.Sign() == 0 || tap.MantExp(nil) < -int(ratio.Prec()) {
			break
		}
		taps = append(taps, tap)
		ratio.Mul(ratio, growth)
	}
	return taps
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
