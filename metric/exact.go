// The last resort for IMED and GED: δᵀGδ itself, in as many digits as its
// cancellation takes. For σ = 10⁴ the difference (1, −2, 1) is shrunk by 10⁸.
// Double-double arithmetic (Dekker 1971) comes first, and then math/big.

package metric

import (
	"math"
	"math/big"

	"github.com/simdist/simdist/grid"
	"github.com/simdist/simdist/internal/base/num"
)

// The most products that each way may take: a second or two, and a fraction of one.
const (
	doubleDoubleWork = 1 << 28
	bigWork          = 1 << 20
)

// Exact implements [linear.ExactForm].
func (a *axes) Exact(x, y grid.Grid[float64], weights []float64, exponent int) (d float64, ok bool) {
	if weights == nil {
		weights = []float64{1}
	}
	peak := 1.0
	for axis, n := range x.Shape {
		peak *= math.Sqrt(a.line(axis, n).at(0))
	}
	if form, ok := a.doubleDoubleForm(x, y, weights, exponent); ok {
		return math.Ldexp(peak*math.Sqrt(form), exponent), true
	}
	form, ok := a.bigForm(x, y, weights)
	if ok {
		d, _ = form.Mul(form.Sqrt(form), big.NewFloat(peak)).Float64()
	}
	return d, ok
}

// filtered multiplies by g[|i − j|] along an axis of n positions with inner values
// each, taking the shorter way round if it is periodic. plus returns sum + x·y.
func filtered[N doubleDouble | *big.Float](g, x []N, n, inner int, periodic bool, plus func(sum, x, y N) N) []N {
	y := make([]N, len(x))
	for at := range y {
		i := at / inner % n
		before, after := i, n-1-i
		if periodic {
			before, after = (n-1)/2, n/2
		}
		for k := -min(before, len(g)-1); k <= min(after, len(g)-1); k++ {
			j := i + k
			if j < 0 || j >= n {
				j = num.Mod(j, n)
			}
			y[at] = plus(y[at], g[max(k, -k)], x[at+(j-i)*inner])
		}
	}
	return y
}

// A doubleDouble is the unevaluated sum hi + lo, which has some 32 digits.
type doubleDouble struct{ hi, lo float64 }

// twoSum returns x + y exactly (Knuth).
func twoSum(x, y float64) doubleDouble {
	sum := x + y
	part := sum - x
	return doubleDouble{sum, (x - (sum - part)) + (y - part)}
}

// plus returns s + x·y.
func (s doubleDouble) plus(x, y doubleDouble) doubleDouble {
	product := float64(x.hi * y.hi) // the conversion keeps it from being fused
	sum := twoSum(s.hi, product)
	return twoSum(sum.hi, sum.lo+s.lo+math.FMA(x.hi, y.hi, -product)+x.hi*y.lo+x.lo*y.hi)
}

// doubleDoubleRoot returns √w, by one step of Newton's method from its float64.
func doubleDoubleRoot(w float64) doubleDouble {
	if w == 0 {
		return doubleDouble{}
	}
	root := math.Sqrt(w)
	return doubleDouble{root, math.FMA(-root, root, w) / (2 * root)}
}

// doubleDoubleForm returns δᵀGδ/g[0] for δ = √w·(x − y)/2^exponent, if it can
// afford to and enough digits are left. The sums are off by some 2⁻¹⁰⁴·‖G‖·‖δ‖², and
// the tolerance of float64 is 2⁻³⁰ of the result.
func (a *axes) doubleDoubleForm(x, y grid.Grid[float64], weights []float64, exponent int) (form float64, ok bool) {
	reaches, work := make([]int, len(x.Shape)), 0
	for axis, n := range x.Shape {
		reaches[axis] = int(min(2*a.line(axis, n).reach()+1, float64(n)))
		work += min(2*reaches[axis], n)
	}
	if work > doubleDoubleWork/len(x.Data) {
		return 0, false
	}
	delta, size := make([]doubleDouble, len(x.Data)), 0.0
	for i, v := range x.Data {
		d := twoSum(v, -y.Data[i])
		d = doubleDouble{math.Ldexp(d.hi, -exponent), math.Ldexp(d.lo, -exponent)}
		delta[i] = doubleDouble{}.plus(d, doubleDoubleRoot(weights[i/(len(delta)/len(weights))]))
		size += delta[i].hi * delta[i].hi
	}
	image, inner := delta, len(delta)
	for axis, n := range x.Shape {
		var taps []doubleDouble
		var gain float64 // bounds the norm of the taps' matrix
		for _, tap := range a.line(axis, n).bigTaps(reaches[axis], 192) {
			hi, _ := tap.Float64()
			lo, _ := tap.Sub(tap, big.NewFloat(hi)).Float64()
			taps, gain = append(taps, doubleDouble{hi, lo}), gain+2*hi
		}
		inner, size = inner/n, size*gain
		image = filtered(taps, image, n, inner, a.wraps(axis), doubleDouble.plus)
	}
	var sum doubleDouble
	for i, v := range delta {
		sum = sum.plus(v, image[i])
	}
	return sum.hi, sum.hi > 0x1p-74*size
}

// bigForm returns δᵀGδ/g[0], if it can afford to. It doubles the bits until
// enough of them are left.
func (a *axes) bigForm(x, y grid.Grid[float64], weights []float64) (form *big.Float, ok bool) {
	work := 0
	for _, n := range x.Shape {
		work += n
	}
	for bits := uint(256); bits <= 4096 && work <= bigWork/len(x.Data); bits *= 2 {
		delta := make([]*big.Float, len(x.Data))
		for i, v := range x.Data {
			root := bigFloat(weights[i/(len(delta)/len(weights))], bits)
			delta[i] = bigFloat(v, bits)
			delta[i].Mul(delta[i].Sub(delta[i], big.NewFloat(y.Data[i])), root.Sqrt(root))
		}
		image, inner, gain := delta, len(delta), 0
		for axis, n := range x.Shape {
			taps := a.line(axis, n).bigTaps(n, bits)
			inner, gain = inner/n, gain+taps[0].MantExp(nil)-1
			image = filtered(taps, image, n, inner, a.wraps(axis), bigPlus)
		}
		var form, size *big.Float
		for i, v := range delta {
			form, size = bigPlus(form, v, image[i]), bigPlus(size, v, v)
		}
		if form.Sign() > 0 && form.MantExp(nil) > size.MantExp(nil)+gain+128-int(bits) {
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
