package kernels

import "github.com/simdist/simdist/gen/internal/vec"

// The family "fft_real" makes transforms of real data out of complex ones.
func init() {
	register("fft_real", fftRealButterflies, fftRealSpectrum, fftInterleave, fftDeinterleave, fftSeparate, fftCombine, dctSplit, dctMerge)
}

// reversed returns the complex numbers of x from last to first.
func (b complexBuilder) reversed(x vec.Vec) vec.Vec { return b.ReverseBlocks(x, 2) }

var fftRealButterflies = vec.Kernel{
	Name: "FFTRealButterflies",
	Doc: `pairs each complex number z of a row of n with the one y as far from the other
end. With d = weights[k]·(z − ȳ), it stores z + d in the place k of z, and y − d̄ in
the other. front is how many places z takes: one vector, or more up to half the row
rounded up. weights ends with a spare value, and dst may be src.`,
	Params: "dst, src, weights []T, rows, n, front, dstPitch, srcPitch int",
	Requires: []string{
		"max(lanes/2, 1) <= front && front <= min(n, max((n+1)/2, lanes/2))",
		"len(weights) > 2*front && (rows-1)|dstPitch|srcPitch >= 0",
		"len(dst) >= (rows-1)*dstPitch+2*n && len(src) >= (rows-1)*srcPitch+2*n",
	},
	Body: func(builder *vec.Builder) {
		b := complexBuilder{Builder: builder}
		last := func(name string) vec.Int { return b.AddInt(b.MulInt(b.Int(name), vec.N(2)), vec.N(-b.Lanes)) }
		weights, middle, end, conjugate := b.Slice("weights"), last("front"), last("n"), b.parts(1, -1)
		b.eachRow(func(dst, src vec.Ptr) {
			compute := func(k, mirror vec.Int) (store func()) {
				z, y := b.Load(src.Index(k)), b.reversed(b.Load(src.Index(mirror)))
				d := b.times(b.FNMA(y, conjugate, z), b.LoadEvens, weights.Index(k))
				near, far := b.Add(z, d), b.reversed(b.FNMA(d, conjugate, y))
				return func() {
					b.Store(dst.Index(mirror), far)
					b.Store(dst.Index(k), near)
				}
			}
			// The middle overlaps its neighbours, so it is read first and stored last.
			storeMiddle := compute(middle, b.SubInt(end, middle))
			k, mirror := b.CopyInt(vec.N(0)), b.CopyInt(end)
			b.While(vec.Less(k, middle), func() {
				compute(k, mirror)()
				b.Increase(mirror, vec.N(-b.Lanes))
				b.Increase(k, vec.N(b.Lanes))
			})
			storeMiddle()
		})
	},
}

var fftRealSpectrum = vec.Kernel{
	Name: "FFTRealSpectrum",
	Doc: `is FFTRealButterflies for the n + 1 numbers that are one row of src and then its first
again, with weights[n/2] = −1. It shifts the far half in registers, so that where the rows
are aligned no access spans two cache lines. dst may be src.`,
	Params: "dst, src, weights []T",
	Requires: []string{
		"len(src) > 0 && len(src)%(4*max(lanes/2, 1)) == 0 && len(dst) >= len(src)+2 && len(weights) > len(src)/2",
	},
	Body: func(builder *vec.Builder) {
		b := complexBuilder{Builder: builder}
		dst, src, weights, conjugate := b.Slice("dst"), b.Slice("src"), b.Slice("weights"), b.parts(1, -1)
		k, mirror := b.CopyInt(vec.N(0)), b.Len("src")
		// slide takes a pair of vectors n complex numbers on. A vector may hold just one.
		slide := func(x, y vec.Vec, n int) vec.Vec {
			if n == 0 || n == b.numbers() {
				return [...]vec.Vec{x, y}[n/b.numbers()]
			}
			return b.Slide(x, y, 2*n)
		}
		above := b.Copy(b.Load(src)) // the vector of src at mirror
		step := func() (far vec.Vec) {
			z, below := b.Load(src.Index(k)), b.Copy(b.Load(src.Index(mirror).At(-b.Lanes)))
			y := b.reversed(slide(below, above, 1))
			d := b.times(b.FNMA(y, conjugate, z), b.LoadEvens, weights.Index(k))
			b.Store(dst.Index(k), b.Add(z, d))
			far = b.reversed(b.FNMA(d, conjugate, y))
			b.Set(above, below)
			return far
		}
		advance := func() {
			b.Increase(k, vec.N(b.Lanes))
			b.Increase(mirror, vec.N(-b.Lanes))
		}
		waiting := b.Copy(step()) // results that belong from one number below mirror on
		b.StoreTail(dst.Index(mirror), slide(waiting, waiting, b.numbers()-1), b.Tail(b.CopyInt(vec.N(2))))
		advance()
		b.While(vec.Less(k, mirror), func() {
			far := step()
			b.Store(dst.Index(mirror), slide(far, waiting, b.numbers()-1))
			b.Set(waiting, far)
			advance()
		})
		middle := b.Mul(above, conjugate)
		b.Store(dst.Index(mirror), slide(slide(middle, middle, 1), waiting, b.numbers()-1))
	},
}

// twoRows returns a kernel that converts between complex rows z of n numbers,
// which follow one another, and rows x and y of the given length in reals.
func twoRows(name, doc, length, fills string, row func(b complexBuilder, z, x, y vec.Ptr)) vec.Kernel {
	return vec.Kernel{
		Name: name, Doc: doc,
		Params: "z, x, y []T, rows, n, xPitch, yPitch int",
		Requires: []string{
			"(rows-1)|xPitch|yPitch >= 0 && len(z) >= 2*n*rows && " + fills,
			"min(len(x)-(rows-1)*xPitch, len(y)-(rows-1)*yPitch) >= " + length,
		},
		Body: func(builder *vec.Builder) {
			b := complexBuilder{Builder: builder}
			z, x, y := b.Slice("z"), b.Slice("x"), b.Slice("y")
			b.count("rows", 1, func(vec.Int) {
				row(b, z, x, y)
				b.Advance(z, b.MulInt(b.Int("n"), vec.N(2)))
				b.Advance(x, b.Int("xPitch"))
				b.Advance(y, b.Int("yPitch"))
			})
		},
	}
}

var fftInterleave = twoRows("FFTInterleave", "stores x + i·y in z, for each of some real rows of length n.", "n", "n >= lanes",
	func(b complexBuilder, z, x, y vec.Ptr) {
		b.eachPairOfVectors(z, x, y, 1, func(both, x, y vec.Ptr) { b.interleave(both, b.Load(x), b.Load(y)) })
	})

var fftDeinterleave = twoRows("FFTDeinterleave", "undoes FFTInterleave.", "n", "n >= lanes",
	func(b complexBuilder, z, x, y vec.Ptr) {
		b.eachPairOfVectors(z, x, y, 1, func(both, x, y vec.Ptr) {
			re, im := b.Deinterleave(b.Load(both), b.Load(both.At(b.Lanes)))
			b.Store(x, re)
			b.Store(y, im)
		})
	})

var dctSplit = twoRows("DCTSplit", `is FFTDeinterleave, but stores each row of y from last to first. That is
Makhoul's order of the samples for a cosine transform.`, "n", "n >= lanes",
	func(b complexBuilder, z, x, y vec.Ptr) {
		b.eachPairOfVectors(z, x, y, -1, func(both, x, y vec.Ptr) {
			re, im := b.Deinterleave(b.Load(both), b.Load(both.At(b.Lanes)))
			b.Store(x, re)
			b.Store(y, b.Reverse(im))
		})
	})

var dctMerge = twoRows("DCTMerge", "undoes DCTSplit.", "n", "n >= lanes",
	func(b complexBuilder, z, x, y vec.Ptr) {
		b.eachPairOfVectors(z, x, y, -1, func(both, x, y vec.Ptr) { b.interleave(both, b.Load(x), b.Reverse(b.Load(y))) })
	})

func (b complexBuilder) interleave(dst vec.Ptr, x, y vec.Vec) {
	low, high := b.Interleave(x, y)
	b.Store(dst, low)
	b.Store(dst.At(b.Lanes), high)
}

// eachPairOfVectors covers a row of z with two vectors at a time, and the rows x and
// y with one. With a direction of −1, y goes from its end.
func (b complexBuilder) eachPairOfVectors(z, x, y vec.Ptr, direction int, body func(both, x, y vec.Ptr)) {
	if direction < 0 {
		y = y.Index(b.Int("n")).At(-b.Lanes)
	}
	z, x, y = b.CopyPtr(z), b.CopyPtr(x), b.CopyPtr(y)
	b.cover(b.Int("n"), b.Lanes, func(n vec.Int) {
		b.advanceBy(z, n, vec.N(2))
		b.Advance(x, n)
		b.advanceBy(y, n, vec.N(direction))
	}, func() { body(z, x, y) })
}

const oddAndFilling = "n%2 == 1 && n >= lanes"

var fftSeparate = twoRows("FFTSeparate", `takes the spectra z of what FFTInterleave made, of odd length n, and stores in
x and y the first n/2 + 1 frequencies of the real rows: z's conjugate symmetric
part, and its antisymmetric part divided by i.`, "n+1", oddAndFilling,
	func(b complexBuilder, z, x, y vec.Ptr) {
		for part, row := range []vec.Ptr{x, y} {
			b.StoreFirst(row, b.Broadcast(z.At(part)))
			b.StoreFirst(row.At(1), b.Zero())
		}
		half, halfConjugate := b.Const(0.5), b.parts(0.5, -0.5)
		b.eachFrequency(func(k, mirror vec.Int) {
			near, far := b.Load(z.Index(k)), b.Reverse(b.Load(z.Index(mirror))) // with its parts swapped
			b.Store(x.Index(k), b.FMA(b.Swap(far, 1), halfConjugate, b.Mul(near, half)))
			b.Store(y.Index(k), b.FMA(b.Swap(near, 1), halfConjugate, b.Mul(far, half)))
		})
	})

var fftCombine = twoRows("FFTCombine", "undoes FFTSeparate, ignoring the imaginary parts of frequency 0.", "n+1", oddAndFilling,
	func(b complexBuilder, z, x, y vec.Ptr) {
		for part, row := range []vec.Ptr{x, y} {
			b.StoreFirst(z.At(part), b.Broadcast(row))
		}
		conjugate := b.parts(1, -1)
		b.eachFrequency(func(k, mirror vec.Int) {
			first, second := b.Load(x.Index(k)), b.Swap(b.Load(y.Index(k)), 1)
			b.Store(z.Index(k), b.FNMA(second, conjugate, first))
			b.Store(z.Index(mirror), b.reversed(b.FMA(first, conjugate, second)))
		})
	})

// eachFrequency covers the frequencies 1 to n/2 of an odd n with vectors. It
// gives body where one starts, and where that of its negatives does.
func (b complexBuilder) eachFrequency(body func(k, mirror vec.Int)) {
	n := b.Int("n")
	k, last := b.CopyInt(vec.N(2)), b.AddInt(n, vec.N(1-b.Lanes))
	b.DoWhile(vec.AtLeast(n, k), func() {
		b.If(vec.Less(last, k), func() { b.SetInt(k, last) })
		body(k, b.AddInt(b.SubInt(b.AddInt(n, n), k), vec.N(2-b.Lanes)))
		b.Increase(k, vec.N(b.Lanes))
	})
}
