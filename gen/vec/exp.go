package vec

import (
	"slices"

	"github.com/simdist/simdist/gen/ir"
)

// A Scaler is a machine's instructions for an exponential by table.
type Scaler interface {
	// Sixteenths splits x into a multiple of 1/16, rounded down, and the rest. It
	// returns table[16·multiple mod 16], and that rest.
	Sixteenths(x ir.Reg, table [16]float64) (entry, rest ir.Reg)
	// Scale returns x·2^⌊y⌋ in the lanes of mask, and 0 in the others.
	Scale(mask, x, y ir.Reg) ir.Reg
}

// By the bytes in a lane, the polynomials that interpolate (2^r − 1)/r at
// Chebyshev's points of [−1/2, 1/2] and of [0, 1/16], constant term first.
var (
	expOfHalf = map[int][]float64{
		4: {
			0.6931471880262288, 0.24022650760568126, 0.05550357114219078, 0.009618082557277852,
			0.0013390863364671234, 0.0001545316294512069,
		},
		8: {
			0.6931471805599453, 0.24022650695910097, 0.0555041086648216, 0.009618129107606888,
			0.0013333558146416936, 0.0001540353044173605, 1.525273382983612e-05, 1.321544258792169e-06,
			1.0178062445845774e-07, 7.072585949269223e-09, 4.4549605981865186e-10,
		},
	}
	expOfSixteenth = map[int][]float64{
		4: {
			0.6931472549019331, 0.24020510675027099, 0.0564146625071834,
		},
		8: {
			0.6931471805599448, 0.24022650695962044, 0.0555041085678426, 0.009618135722740813,
			0.0013331520045529266, 0.00015692444190046448,
		},
	}
)

// sixteenths holds 2^(i/16), correctly rounded.
var sixteenths = [16]float64{
	1.0, 1.0442737824274138, 1.0905077326652577, 1.1387886347566916, 1.189207115002721,
	1.241857812073484, 1.2968395546510096, 1.3542555469368927, 1.4142135623730951, 1.4768261459394993,
	1.5422108254079407, 1.6104903319492543, 1.681792830507429, 1.7562521603732995, 1.8340080864093424,
	1.9152065613971474,
}

// Exp2 returns 2^x for each x, within 2 ULP. A result below twice the least
// normal number may be 0, and none is denormal, which would be slow. An x may be
// −Inf, but not NaN nor so large that the result overflows.
//
// The steps of the vectors alternate, to hide each other's latency. Each vector
// takes three registers.
func (b *Builder) Exp2(xs ...Vec) []Vec {
	mantissa, bias := 52, 1023.0
	if b.LaneSize == 4 {
		mantissa, bias = 23, 127
	}
	if s := b.machine.Scaler(); s != nil {
		return b.exp2ByTable(s, xs, 1-bias)
	}
	return b.exp2ByShift(xs, mantissa, bias)
}

func (b *Builder) exp2ByTable(s Scaler, xs []Vec, least float64) []Vec {
	entries, rests := make([]Vec, len(xs)), make([]Vec, len(xs))
	for i, x := range xs {
		entries[i].reg, rests[i].reg = s.Sixteenths(x.reg, sixteenths)
	}
	results, limit := b.horner(rests, expOfSixteenth[b.LaneSize]), b.Const(least)
	for i, x := range xs {
		power := b.FMA(b.Mul(entries[i], rests[i]), results[i], entries[i])
		results[i].reg = s.Scale(b.Less(limit, x).reg, power.reg, x.reg)
	}
	return results
}

// exp2ByShift takes 2^(k−1) · 2·2^r, with k the integer nearest to x. Adding a
// large number rounds x and leaves k in the low bits, from where a shift makes
// it an exponent. At the least k that exponent is the one of 0.
func (b *Builder) exp2ByShift(xs []Vec, mantissa int, bias float64) []Vec {
	scales, rests := make([]Vec, len(xs)), make([]Vec, len(xs))
	rounder := b.Const(float64(int64(3)<<(mantissa-1)) + bias - 1)
	for i, x := range xs {
		x = b.Max(x, b.Const(1-bias))
		rounded := b.Add(x, rounder)
		rests[i], scales[i] = b.Sub(x, b.Sub(rounded, rounder)), b.ShiftLeft(rounded, mantissa)
	}
	doubled := []float64{2}
	for _, c := range expOfHalf[b.LaneSize] {
		doubled = append(doubled, 2*c)
	}
	results := b.horner(rests, doubled)
	for i, scale := range scales {
		results[i] = b.Mul(results[i], scale)
	}
	return results
}

// horner returns a polynomial at each x.
func (b *Builder) horner(xs []Vec, coefficients []float64) []Vec {
	degree := len(coefficients) - 1
	sums := make([]Vec, len(xs))
	for i := range sums {
		sums[i] = b.Const(coefficients[degree])
	}
	for _, c := range slices.Backward(coefficients[:degree]) {
		term := b.Const(c)
		for i, x := range xs {
			sums[i] = b.FMA(sums[i], x, term)
		}
	}
	return sums
}
