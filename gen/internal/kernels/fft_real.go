package kernels

import "github.com/simdist/simdist/gen/internal/vec"

// reversed returns the complex numbers of x from last to first.
func (b complexBuilder) reversed(x vec.Vec) vec.Vec {
	switch b.numbers() {
	case 1:
		return x
	case 2:
		return b.Swap(x, 2)
	}
	return b.Swap(b.Reverse(x), 1)
}

var fftUntangle = vec.Kernel{
	Name: "FFTUntangle",
	Doc: `pairs each complex number z of a row of n with the one as far from the other
end. With c the conjugate of that one and d = weights[k]·(z − c), it stores c + d
in the place k of z, and the conjugate of z − d in the other. front is how many
places z takes: one vector, or more up to half the row rounded up. weights ends
with a spare value, and dst may be src.`,
	Params: "dst, src, weights []T, rows, n, front, dstPitch, srcPitch int",
	Requires: []string{
		"max(lanes/2, 1) <= front && front <= min(n, max((n+1)/2, lanes/2))",
		"len(weights) > 2*front && (rows-1)|dstPitch|srcPitch >= 0",
		"len(dst) >= (rows-1)*dstPitch+2*n && len(src) >= (rows-1)*srcPitch+2*n",
	},
	Body: func(builder *vec.Builder) {
		b := complexBuilder{Builder: builder}
		dst, src, weights := b.Slice("dst"), b.Slice("src"), b.Slice("weights")
		last := func(name string) vec.Int { return b.AddInt(b.MulInt(b.Int(name), vec.N(2)), vec.N(-b.Lanes)) }
		middle, end, conjugate := last("front"), last("n"), b.parts(1, -1)
		compute := func(k vec.Int) (near, far vec.Vec) {
			z, other := b.Load(src.Index(k)), b.reversed(b.Load(src.Index(b.SubInt(end, k))))
			d := b.times(b.FNMA(other, conjugate, z), b.LoadEvens, weights.Index(k))
			return b.FMA(other, conjugate, d), b.reversed(b.Mul(b.Sub(z, d), conjugate))
		}
		store := func(k vec.Int, near, far vec.Vec) {
			b.Store(dst.Index(b.SubInt(end, k)), far)
			b.Store(dst.Index(k), near)
		}
		b.count("rows", 1, func(vec.Int) {
			// The middle overlaps its neighbours, so it is read first and stored last.
			near, far := compute(middle)
			k := b.CopyInt(vec.N(0))
			b.While(vec.Less(k, middle), func() {
				near, far := compute(k)
				store(k, near, far)
				b.Increase(k, vec.N(b.Lanes))
			})
			store(middle, near, far)
			b.Advance(dst, b.Int("dstPitch"))
			b.Advance(src, b.Int("srcPitch"))
		})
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

var fftZip = twoRows("FFTZip", "stores x + i·y in z, for each of some real rows of length n.", "n", "n >= lanes",
	func(b complexBuilder, z, x, y vec.Ptr) {
		b.cover("n", b.Lanes, func(j vec.Int) {
			at := z.Index(b.AddInt(j, j))
			low, high := b.Interleave(b.Load(x.Index(j)), b.Load(y.Index(j)))
			b.Store(at, low)
			b.Store(at.At(b.Lanes), high)
		})
	})

var fftUnzip = twoRows("FFTUnzip", "undoes FFTZip.", "n", "n >= lanes",
	func(b complexBuilder, z, x, y vec.Ptr) {
		b.cover("n", b.Lanes, func(j vec.Int) {
			at := z.Index(b.AddInt(j, j))
			re, im := b.Deinterleave(b.Load(at), b.Load(at.At(b.Lanes)))
			b.Store(x.Index(j), re)
			b.Store(y.Index(j), im)
		})
	})

const oddAndFilling = "n%2 == 1 && n >= lanes"

var fftSeparate = twoRows("FFTSeparate", `takes the spectra z of what FFTZip made, of odd length n, and stores in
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
