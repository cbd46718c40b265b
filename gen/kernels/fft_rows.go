package kernels

import (
	"slices"

	"github.com/simdist/simdist/gen/vec"
)

var fftTurn = vec.Kernel{
	Name: "FFTTurn",
	Doc: `reads src as radix × columns complex numbers, transforms each column j,
multiplies its outputs but the first by twiddles, and stores them side by side from
dst[places[j]], for which dst must have room. It takes a vector of columns at a
time, the last one moved back to end with the row; twiddles holds radix − 1
vectors for each, and a spare value.`,
	Params: "dst, src, twiddles []T, places []int, radix, columns int, sign T",
	Requires: []string{
		"radix == 8 || radix == FFTWidestRadix(set)",
		"2*columns >= lanes && len(places) == columns",
		"len(src) >= 2*radix*columns && len(dst) >= 2*radix*columns",
		"len(twiddles) > (radix-1)*((2*columns+lanes-1)&-lanes)",
	},
	Body: func(builder *vec.Builder) {
		b := complexBuilder{Builder: builder}
		dst, src, twiddles, places := b.Slice("dst"), b.Slice("src"), b.Slice("twiddles"), b.Slice("places")
		quarter, rows := b.quarterTurn(), b.stride(b.MulInt(b.Int("columns"), vec.N(2)))
		b.eachRadix([]int{16, 8}, func(radix int) {
			b.cover("columns", b.numbers(), func(j vec.Int) {
				y := b.dft(b.loadLegs(src.Index(b.AddInt(j, j)), rows, radix), quarter)
				for k := 1; k < radix; k++ {
					y[k] = b.times(y[k], b.LoadEvens, twiddles.At((k-1)*b.Lanes))
				}
				b.Advance(twiddles, vec.N((radix-1)*b.Lanes))
				var tiles [][]vec.Vec
				for tile := range slices.Chunk(y, b.numbers()) {
					tiles = append(tiles, b.transposeNumbers(tile))
				}
				for lane := range b.numbers() {
					row := dst.Index(b.LoadInt(places.Index(j).At(lane)))
					for t, tile := range tiles {
						b.Store(row.At(t*b.Lanes), tile[lane])
					}
				}
			})
		})
	},
}

var fftTranspose = vec.Kernel{
	Name: "FFTTranspose",
	Doc: `stores in dst the transpose of the rows × columns complex numbers in src,
which must not overlap it. If twiddles is not empty, it multiplies the result by
that columns × rows matrix, and each of its rows by common; both end with a
spare value.`,
	Params: "dst, src, twiddles, common []T, rows, columns, dstPitch, srcPitch int",
	Requires: []string{
		"2*min(rows, columns) >= max(lanes, 2) && dstPitch|srcPitch >= 0",
		"len(dst) >= (columns-1)*dstPitch+2*rows && len(src) >= (rows-1)*srcPitch+2*columns",
		"len(twiddles) == 0 || len(twiddles) > 2*rows*columns && len(common) > 2*rows",
	},
	Body: func(builder *vec.Builder) {
		b := complexBuilder{Builder: builder}
		from, to, n := b.stride(b.Int("srcPitch")), b.stride(b.Int("dstPitch")), b.numbers()
		b.cover("columns", n, func(j vec.Int) {
			dst, src := b.CopyPtr(b.Slice("dst").Index(b.MulInt(j, to.once))), b.CopyPtr(b.Slice("src").Index(b.AddInt(j, j)))
			b.cover("rows", n, func(i vec.Int) {
				tile, across := b.transposeNumbers(b.loadLegs(src.Index(b.MulInt(i, from.once)), from, n)), b.AddInt(i, i)
				b.If(vec.Positive(b.Len("twiddles")), func() {
					pitch := b.MulInt(b.Int("rows"), vec.N(2))
					twiddles, common := b.CopyPtr(b.Slice("twiddles").Index(b.MulInt(j, pitch))), b.Slice("common").Index(across)
					for _, x := range tile {
						b.Set(x, b.times(b.times(x, b.LoadEvens, twiddles.Index(across)), b.LoadEvens, common))
						b.Advance(twiddles, pitch)
					}
				})
				b.eachLeg(dst.Index(across), to, n, func(k int, p vec.Ptr) { b.Store(p, tile[k]) })
			})
		})
	},
}

var fftUntangle = vec.Kernel{
	Name: "FFTUntangle",
	Doc: `pairs each complex number z of a row of n with the one as far from the other
end. With c the conjugate of that one and d = weights[k]·(z − c), it stores c + d
in the place k of z, and the conjugate of z − d in the other. front is how many
places z takes: half the row rounded up, or one vector if that is more. weights
ends with a spare value, and dst may be src.`,
	Params: "dst, src, weights []T, rows, n, front, dstPitch, srcPitch int",
	Requires: []string{
		"rows > 0 && front <= n && front == max((n+1)/2, lanes/2, 1) && len(weights) > 2*front && dstPitch|srcPitch >= 0",
		"len(dst) >= (rows-1)*dstPitch+2*n && len(src) >= (rows-1)*srcPitch+2*n",
	},
	Body: func(builder *vec.Builder) {
		b := complexBuilder{Builder: builder}
		dst, src, weights := b.Slice("dst"), b.Slice("src"), b.Slice("weights")
		last := func(name string) vec.Int { return b.AddInt(b.MulInt(b.Int(name), vec.N(2)), vec.N(-b.Lanes)) }
		middle, end, conjugate := last("front"), last("n"), b.parts(1, -1)
		reversed := func(x vec.Vec) vec.Vec { return b.Swap(b.Reverse(x), 1) }
		compute := func(k vec.Int) (near, far vec.Vec) {
			z, other := b.Load(src.Index(k)), reversed(b.Load(src.Index(b.SubInt(end, k))))
			d := b.times(b.FNMA(other, conjugate, z), b.LoadEvens, weights.Index(k))
			return b.FMA(other, conjugate, d), reversed(b.Mul(b.Sub(z, d), conjugate))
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
