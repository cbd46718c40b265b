package vec

import (
	"slices"

	"github.com/simdist/simdist/gen/internal/ir"
)

// A Scaler is a machine's instructions for an exponential by table.
type Scaler interface {
	// Sixteenths splits x into a multiple of 1/16, rounded down, and the rest. It
	// returns table[16·multiple mod 16], and that rest.
	Sixteenths(x ir.Reg, table [16]float64) (entry, rest ir.Reg)
	// Scale returns x·2^⌊y⌋.
	Scale(x, y ir.Reg) ir.Reg
}

// By the bytes in a lane, the polynomials that interpolate (2^r − 1)/r at
// Chebyshev's points of [−1/2, 1/2] and of [0, 1/16], constant term first. The
// last is fitted to err low instead, since 2^(15/16) rounds up by 0.48 ULP: that
// bounds the whole error by 1.96 ULP.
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
			0.6931471805599415, 0.24022650696048314, 0.05550410848549314, 0.009618138887196318,
			0.0013330997342350672, 0.00015723500976006063,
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

// Flushing runs body with denormal results flushed to 0 on the machines where
// they are slow. Others may keep them. The caller's mode is restored after body,
// which therefore must not return.
func (b *Builder) Flushing(body func()) {
	b.need(!b.flushing, "Flushing is inside Flushing")
	b.flushing = true
	b.machine.Flush(true)
	body()
	b.machine.Flush(false)
	b.flushing = false
}

// Exp2 returns 2^x for each x as two factors, so that a sum can take their
// product in its own fused step. Rounded, that is within 2 ULP, though it may be
// 0 where it is under twice the least normal number. An x may be −Inf, but not
// NaN nor so large that the result overflows. It must be inside Flushing.
//
// The steps of the vectors alternate, to hide each other's latency. Each vector
// takes three registers.
func (b *Builder) Exp2(xs ...Vec) (scales, powers []Vec) {
	b.need(b.flushing, "Exp2 is outside Flushing")
	s := b.machine.Scaler()
	if s == nil {
		return b.exp2ByShift(xs)
	}
	scales, rests := make([]Vec, len(xs)), make([]Vec, len(xs))
	for i, x := range xs {
		scales[i].reg, rests[i].reg = s.Sixteenths(x.reg, sixteenths)
		scales[i].reg = s.Scale(scales[i].reg, x.reg)
	}
	return scales, b.horner(rests, append([]float64{1}, expOfSixteenth[b.LaneSize]...))
}

// exp2ByShift takes 2^(k−1) · 2·2^r, with k the integer nearest to x. Adding a
// large number rounds x and leaves k in the low bits, from where a shift makes
// it an exponent. At the least k that exponent is the one of 0.
func (b *Builder) exp2ByShift(xs []Vec) (scales, powers []Vec) {
	mantissa, bias := 52, 1023.0
	if b.LaneSize == 4 {
		mantissa, bias = 23, 127
	}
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
	return scales, b.horner(rests, doubled)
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
