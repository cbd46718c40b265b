package kernels

import "github.com/simdist/simdist/gen/internal/vec"

// In these families a slice holds complex numbers, real part first, and lengths
// and distances count reals unless they are said to count numbers.
func init() {
	register("fft", fftPass, fftPrimePass, fftTurn, fftShort, fftDense, fftTranspose, complexProduct)
	register("fft_real", fftUntangle, fftZip, fftUnzip, fftSeparate, fftCombine)
}

// fftWalk names the integers of a pass's parameter walk. They are the fields of
// butterfly.Walk, in order.
var fftWalk = []string{"radix", "blocks", "groups", "width", "dstBlock", "dstGroup", "dstLeg", "srcBlock", "srcGroup", "srcLeg"}

var fftPass = vec.Kernel{
	Name: "FFTPass",
	Doc: `does the butterflies of a butterfly.Walk from src to dst, which may be src. In
group g it multiplies input k > 0 by twiddle g·(radix − 1) + k − 1 or, without
twiddles, every input by scale, and takes their transform with the given sign of
the exponent.`,
	Params: "dst, src, twiddles []T, walk []int, sign, scale T",
	Requires: []string{
		"walkOf(walk).Fits(len(dst), len(src), len(twiddles), lanes)",
		"walk[0] <= 8 && walk[0] != 6 || walk[0] == FFTWidestRadix(set)",
	},
	Body: func(builder *vec.Builder) {
		b := complexBuilder{builder, fftWalk}
		quarter, scale := b.quarterTurn(), b.Scalar("scale")
		from, to, factor := b.stride(b.Int("srcLeg")), b.stride(b.Int("dstLeg")), b.fftFactor()
		b.eachRadix([]int{8, 16, 4, 5, 3, 2, 7, 1}, func(radix int) {
			b.eachButterfly(func() vec.Int { return vec.N(2 * (radix - 1)) }, func(dst, src, twiddles vec.Ptr) {
				x := b.loadLegs(src, from, radix)
				b.If(vec.Equal(factor, vec.N(byScale)), func() {
					for _, v := range x {
						b.Set(v, b.Mul(v, scale))
					}
				})
				b.If(vec.Equal(factor, vec.N(byTwiddles)), func() {
					for k, v := range x[1:] {
						b.Set(v, b.times(v, b.Broadcast, twiddles.At(2*k)))
					}
				})
				y := b.dft(x, quarter)
				b.eachLeg(dst, to, radix, func(k int, p vec.Ptr) { b.Store(p, y[k]) })
			})
		})
	},
}

// What a pass multiplies its inputs by.
const (
	byOne = iota
	byScale
	byTwiddles
)

func (b complexBuilder) fftFactor() vec.Int {
	factor, one := b.CopyInt(vec.N(byTwiddles)), b.Const(1)
	b.If(vec.Equal(b.Len("twiddles"), vec.N(0)), func() {
		b.SetInt(factor, vec.N(byOne))
		differs := b.Less(b.Zero(), b.Abs(b.Sub(b.Scalar("scale"), one)))
		b.If(vec.Positive(b.Bits(differs)), func() { b.SetInt(factor, vec.N(byScale)) })
	})
	return factor
}

// eachButterfly runs the three loops of a pass. A group has perGroup reals of
// twiddles.
func (b complexBuilder) eachButterfly(perGroup func() vec.Int, body func(dst, src, twiddles vec.Ptr)) {
	width := b.Int("width")
	b.count("blocks", 1, func(block vec.Int) {
		dst, src, twiddles := b.Slice("dst"), b.Slice("src"), b.Slice("twiddles")
		b.Advance(dst, b.MulInt(b.Int("dstBlock"), block))
		b.Advance(src, b.MulInt(b.Int("srcBlock"), block))
		b.count("groups", 1, func(vec.Int) {
			i := b.CopyInt(vec.N(0))
			b.DoWhile(vec.Less(i, width), func() {
				body(dst.Index(i), src.Index(i), twiddles)
				b.Increase(i, vec.N(b.Lanes))
			})
			b.Advance(dst, b.Int("dstGroup"))
			b.Advance(src, b.Int("srcGroup"))
			b.Advance(twiddles, perGroup())
		})
	})
}

// primeOutputs is how many pairs of outputs share the loads of a prime
// butterfly's inputs.
const primeOutputs = 3

var fftPrimePass = vec.Kernel{
	Name: "FFTPrimePass",
	Doc: `is FFTPass for any odd radix from 7, in O(radix²). roots holds
exp(2πi·jk/radix) for the outputs k from 1 to radix/2, rounded up to threes: for
each three, for each j from 1 to radix/2, those three. work is overwritten.`,
	Params: "dst, src, twiddles, roots, work []T, walk []int, sign, scale T",
	Requires: []string{
		"walkOf(walk).Fits(len(dst), len(src), len(twiddles), lanes)",
		"walk[0] >= 7 && walk[0]%2 == 1",
		"len(roots) >= (walk[0]/2+2)/3*3*(walk[0]-1) && len(work) >= walk[0]*max(lanes, 2)",
	},
	Body: func(builder *vec.Builder) {
		b := complexBuilder{builder, fftWalk}
		quarter, scale := b.quarterTurn(), b.Scalar("scale")
		perGroup := func() vec.Int { return b.MulInt(b.AddInt(b.Int("radix"), vec.N(-1)), vec.N(2)) }
		b.eachButterfly(perGroup, func(dst, src, twiddles vec.Ptr) {
			first, total := b.Load(src), b.Zero()
			b.IfElse(vec.Equal(b.Len("twiddles"), vec.N(0)), func() {
				b.Set(first, b.Mul(first, scale))
				b.foldInputs(src, total, func(x, y vec.Vec) (vec.Vec, vec.Vec) { return b.Mul(x, scale), b.Mul(y, scale) })
			}, func() {
				front, back := b.CopyPtr(twiddles), b.CopyPtr(twiddles.Index(perGroup()))
				b.foldInputs(src, total, func(x, y vec.Vec) (vec.Vec, vec.Vec) {
					b.Advance(back, vec.N(-2))
					x, y = b.times(x, b.Broadcast, front), b.times(y, b.Broadcast, back)
					b.Advance(front, vec.N(2))
					return x, y
				})
			})
			b.Store(dst, b.Add(first, total))
			b.primeOutputs(dst, first, quarter)
		})
	},
}

// ends is two cursors that walk towards each other over the legs of a butterfly.
type ends struct {
	front, back vec.Ptr
	leg         string
}

func (b complexBuilder) ends(start vec.Ptr, leg string) ends {
	e := ends{b.CopyPtr(start), b.CopyPtr(start), leg}
	b.Advance(e.back, b.MulInt(b.Int("radix"), b.Int(leg)))
	return e
}

// approach moves to the next pair of legs, k and radix − k.
func (b complexBuilder) approach(e ends) {
	leg := b.Int(e.leg)
	b.Advance(e.front, leg)
	b.Advance(e.back, b.SubInt(vec.N(0), leg))
}

// eachPair runs body as often as it takes to use up radix/2 pairs of legs, the
// given number at a time.
func (b complexBuilder) eachPair(pairs int, body func()) {
	left := b.Int("radix")
	b.DoWhile(vec.AtLeast(left, vec.N(3)), func() {
		body()
		b.Increase(left, vec.N(-2*pairs))
	})
}

// foldInputs stores in work the sum and difference of each pair of weighted
// inputs, and adds the sums to total.
func (b complexBuilder) foldInputs(src vec.Ptr, total vec.Vec, weigh func(x, y vec.Vec) (vec.Vec, vec.Vec)) {
	inputs, work := b.ends(src, "srcLeg"), b.Slice("work")
	b.eachPair(1, func() {
		b.approach(inputs)
		x, y := weigh(b.Load(inputs.front), b.Load(inputs.back))
		sum := b.Add(x, y)
		b.Store(work, sum)
		b.Store(work.At(b.Lanes), b.Sub(x, y))
		b.Set(total, b.Add(total, sum))
		b.Advance(work, vec.N(2*b.Lanes))
	})
}

// primeOutputs stores all outputs but the first. A last step that overshoots
// the middle only stores some of them again.
func (b complexBuilder) primeOutputs(dst vec.Ptr, first, quarter vec.Vec) {
	outputs, roots := b.ends(dst, "dstLeg"), b.Slice("roots")
	b.eachPair(primeOutputs, func() {
		work, cos, sin := b.Slice("work"), make([]vec.Vec, primeOutputs), b.Zeros(primeOutputs)
		for k := range cos {
			cos[k] = b.Copy(first)
		}
		b.eachPair(1, func() {
			sum, difference := b.Load(work), b.Load(work.At(b.Lanes))
			for k := range cos {
				b.Accumulate(cos[k], sum, b.Broadcast(roots.At(2*k)))
				b.Accumulate(sin[k], difference, b.Broadcast(roots.At(2*k+1)))
			}
			b.Advance(work, vec.N(2*b.Lanes))
			b.Advance(roots, vec.N(2*primeOutputs))
		})
		for k := range cos {
			b.approach(outputs)
			plus, minus := b.conjugates(cos[k], sin[k], quarter)
			b.Store(outputs.front, plus)
			b.Store(outputs.back, minus)
		}
	})
}
