package kernels

import (
	"github.com/simdist/simdist/gen/internal/vec"
	"github.com/simdist/simdist/internal/base/butterfly"
)

// The family "fft" transforms the columns of a matrix, which lie in the lanes.
func init() { register("fft", fftPass, fftPrimePass, fftScale, complexProduct) }

// fftWalk names the integers of a pass's parameter walk. They are the fields of
// butterfly.Walk, in order.
var fftWalk = []string{"radix", "blocks", "groups", "width", "dstBlock", "dstGroup", "dstLeg", "srcBlock", "srcGroup", "srcLeg"}

var fftPass = vec.Kernel{
	Name: "FFTPass",
	Doc: `does the butterflies of a butterfly.Walk from src to dst, which may be src. In
group g it multiplies input k > 0 by twiddle g·(radix − 1) + k − 1, if there are
twiddles, and takes the inputs' transform with the given sign of the exponent.`,
	Params:   "dst, src, twiddles []T, walk []int, sign T",
	Requires: []string{"walkOf(walk).Fits(len(dst), len(src), len(twiddles), lanes)", "isRadix(walk[0])"},
	Body: func(builder *vec.Builder) {
		b := complexBuilder{builder, fftWalk}
		from, to := b.legStride(b.Int("srcLeg")), b.legStride(b.Int("dstLeg"))
		b.choose(b.Int("radix"), butterfly.Radices(), func(radix int) {
			pass := func(twiddled bool) { b.pass(b.codelet(radix, 0, 0), to, from, twiddled) }
			b.IfElse(vec.Positive(b.Len("twiddles")), func() { pass(true) }, func() { pass(false) })
		})
	},
}

func (b complexBuilder) pass(c *codelet, to, from legStride, twiddled bool) {
	perGroup := func() vec.Int { return vec.N(2 * (c.radix - 1)) }
	b.eachGroup(perGroup, c.radix <= 10, func(dst, src, twiddles vec.Ptr) func() {
		kept := map[vec.Ptr]vec.Vec{} // as many parts of the group's twiddles as have room
		for i := range min(2*(c.radix-1), c.spare()-1) {
			kept[twiddles.At(i)] = b.Broadcast(twiddles.At(i))
		}
		part := func(p vec.Ptr) vec.Vec {
			if x, ok := kept[p]; ok && b.Registers == 16 { // the others multiply from memory or by element
				return x
			}
			return b.Broadcast(p)
		}
		return func() {
			input := b.loading(b.legs(src, from))
			c.butterfly(func(j int) vec.Vec {
				if j == 0 || !twiddled {
					return input(j)
				}
				return b.times(input(j), part, twiddles.At(2*(j-1)))
			}, b.storing(b.legs(dst, to)))
		}
	})
}

// eachGroup runs the three loops of a pass. begin starts a group, which has
// perGroup reals of twiddles, and returns what does a vector of its butterflies.
// If that is roomy, the way to the next group stays in three integer registers.
func (b complexBuilder) eachGroup(perGroup func() vec.Int, roomy bool, begin func(dst, src, twiddles vec.Ptr) func()) {
	gaps := func() (width, dst, src vec.Int) {
		width = b.Int("width")
		return width, b.SubInt(b.Int("dstGroup"), width), b.SubInt(b.Int("srcGroup"), width)
	}
	if width, dst, src := gaps(); roomy {
		gaps = func() (_, _, _ vec.Int) { return width, dst, src }
	}
	b.count("blocks", 1, func(block vec.Int) {
		dst, src, twiddles, left := b.Slice("dst"), b.Slice("src"), b.Slice("twiddles"), b.Int("width")
		b.advanceBy(dst, b.Int("dstBlock"), block)
		b.advanceBy(src, b.Int("srcBlock"), block)
		b.countDown(b.Int("groups"), 1, func() {
			butterflies := begin(dst, src, twiddles)
			b.countDown(left, b.Lanes, func() {
				butterflies()
				b.Advance(dst, vec.N(b.Lanes))
				b.Advance(src, vec.N(b.Lanes))
			})
			width, dstGap, srcGap := gaps()
			b.SetInt(left, width)
			b.Advance(dst, dstGap)
			b.Advance(src, srcGap)
			b.Advance(twiddles, perGroup())
		})
	})
}

// primeOutputs is how many pairs of outputs share the loads of a prime
// butterfly's inputs. Their six sums nearly hide the latency of a multiply-add.
const primeOutputs = 3

var fftPrimePass = vec.Kernel{
	Name: "FFTPrimePass",
	Doc: `is FFTPass for any odd radix from 7, in O(radix²). roots holds
exp(2πi·jk/radix) for the outputs k from 1 to radix/2, rounded up to threes: for
each three, for each j from 1 to radix/2, those three. work is overwritten.`,
	Params: "dst, src, twiddles, roots, work []T, walk []int, sign T",
	Requires: []string{
		"walkOf(walk).Fits(len(dst), len(src), len(twiddles), lanes)",
		"walk[0] >= 7 && walk[0]%2 == 1",
		"len(roots) >= (walk[0]/2+2)/3*3*(walk[0]-1) && len(work) >= walk[0]*max(lanes, 2)",
	},
	Body: func(builder *vec.Builder) {
		b := complexBuilder{builder, fftWalk}
		unit := b.Mul(b.Scalar("sign"), b.parts(-1, 1))
		perGroup := func() vec.Int { return b.MulInt(b.AddInt(b.Int("radix"), vec.N(-1)), vec.N(2)) }
		b.eachGroup(perGroup, false, func(dst, src, twiddles vec.Ptr) func() {
			return func() {
				first, total := b.Load(src), b.Zero()
				b.IfElse(vec.Equal(b.Len("twiddles"), vec.N(0)), func() {
					b.sumsAndDifferences(src, total, func(x, y vec.Vec) (vec.Vec, vec.Vec) { return x, y })
				}, func() {
					front, back := b.CopyPtr(twiddles), b.CopyPtr(twiddles.Index(perGroup()))
					b.sumsAndDifferences(src, total, func(x, y vec.Vec) (vec.Vec, vec.Vec) {
						b.Advance(back, vec.N(-2))
						x, y = b.times(x, b.Broadcast, front), b.times(y, b.Broadcast, back)
						b.Advance(front, vec.N(2))
						return x, y
					})
				})
				b.Store(dst, b.Add(first, total))
				b.primeOutputs(dst, first, unit)
			}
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

// sumsAndDifferences stores in work those of each pair of weighted inputs, and
// adds the sums to total.
func (b complexBuilder) sumsAndDifferences(src vec.Ptr, total vec.Vec, weigh func(x, y vec.Vec) (vec.Vec, vec.Vec)) {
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
func (b complexBuilder) primeOutputs(dst vec.Ptr, first, unit vec.Vec) {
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
			swapped := b.Swap(sin[k], 1)
			b.Store(outputs.front, b.FMA(swapped, unit, cos[k]))
			b.Store(outputs.back, b.FNMA(swapped, unit, cos[k]))
		}
	})
}

var fftScale = vec.Kernel{
	Name:   "FFTScale",
	Doc:    "stores in dst the rows × width reals of src, times scale. dst may be src.",
	Params: "dst, src []T, rows, width, dstPitch, srcPitch int, scale T",
	Requires: []string{
		"(rows-1)|width|dstPitch|srcPitch >= 0",
		"min(len(dst)-(rows-1)*dstPitch, len(src)-(rows-1)*srcPitch) >= width",
	},
	Body: func(builder *vec.Builder) {
		b := complexBuilder{Builder: builder}
		scale := b.Scalar("scale")
		b.eachRow(func(dst, src vec.Ptr) {
			b.Sweep(b.Int("width"), 4, []vec.Ptr{dst, src}, func(k int, tail vec.Tail) {
				b.StoreTail(dst.At(k*b.Lanes), b.Mul(scale, b.LoadTail(src.At(k*b.Lanes), tail)), tail)
			})
		})
	},
}

var complexProduct = vec.Kernel{
	Name:     "ComplexProduct",
	Doc:      "stores in dst the products of the complex numbers in x and y, real parts\nfirst. dst may be x or y.",
	Params:   "dst, x, y []T",
	Requires: []string{"len(dst)%2 == 0 && len(x) >= len(dst) && len(y) >= len(dst)"},
	Body: func(b *vec.Builder) {
		dst, x, y := b.Slice("dst"), b.Slice("x"), b.Slice("y")
		b.Sweep(b.Len("dst"), 1, []vec.Ptr{dst, x, y}, func(_ int, tail vec.Tail) {
			z, w := b.LoadTail(x, tail), b.LoadTail(y, tail)
			re, im := b.Exchange(w, w, 1)
			b.StoreTail(dst, b.FMSA(z, re, b.Mul(b.Swap(z, 1), im)), tail)
		})
	},
}
