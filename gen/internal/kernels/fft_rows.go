package kernels

import (
	"slices"

	"github.com/simdist/simdist/gen/internal/vec"
)

var fftTurn = vec.Kernel{
	Name: "FFTTurn",
	Doc: `reads src as radix × columns complex numbers, transforms each column j,
multiplies its outputs but the first by twiddles, and stores them as whole
vectors from dst[places[j]], for which dst must have room. Of the columns and of
their outputs, a last partial vector is moved back to overlap its neighbour.
twiddles holds radix − 1 vectors for each vector of columns, and a spare value.`,
	Params: "dst, src, twiddles []T, places []int, radix, columns int, sign T",
	Requires: []string{
		"(4 <= radix && radix <= 8 && radix != 6 || radix == FFTWidestRadix(set)) && 2*radix >= lanes",
		"2*columns >= lanes && len(places) == columns",
		"len(src) >= 2*radix*columns && len(dst) >= ((2*radix+lanes-1)&-lanes)*columns",
		"len(twiddles) > (radix-1)*((2*columns+lanes-1)&-lanes)",
	},
	Body: func(builder *vec.Builder) {
		b := complexBuilder{Builder: builder}
		dst, src, twiddles, places := b.Slice("dst"), b.Slice("src"), b.Slice("twiddles"), b.Slice("places")
		quarter, rows := b.quarterTurn(), b.stride(b.MulInt(b.Int("columns"), vec.N(2)))
		b.eachRadix(slices.DeleteFunc([]int{16, 8, 4, 5, 7}, func(radix int) bool { return radix < b.numbers() }), func(radix int) {
			b.cover("columns", b.numbers(), func(j vec.Int) {
				y := b.dft(b.loadLegs(src.Index(b.AddInt(j, j)), rows, radix), quarter)
				for k := 1; k < radix; k++ {
					y[k] = b.times(y[k], b.LoadEvens, twiddles.At((k-1)*b.Lanes))
				}
				b.Advance(twiddles, vec.N((radix-1)*b.Lanes))
				b.storeLanes(y, func(lane int) vec.Ptr { return dst.Index(b.LoadInt(places.Index(j).At(lane))) })
			})
		})
	},
}

// storeLanes stores each lane of y as a row, whose stores follow one another.
func (b complexBuilder) storeLanes(y []vec.Vec, row func(lane int) vec.Ptr) {
	var tiles [][]vec.Vec
	for k, n := 0, b.numbers(); k < len(y); k += n {
		tiles = append(tiles, b.transposeNumbers(y[min(k, len(y)-n):][:n]))
	}
	for lane := range b.numbers() {
		start := row(lane)
		for t, tile := range tiles {
			b.Store(start.At(t*b.Lanes), tile[lane])
		}
	}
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

var fftDense = vec.Kernel{
	Name: "FFTDense",
	Doc: `stores in dst the product of the complex row src, which must not overlap it,
and a matrix. matrix holds a vector of each row in turn, and then the next vector
of each row, padded to whole vectors.`,
	Params: "dst, src, matrix []T",
	Requires: []string{
		"len(src) > 0 && (len(src)|len(dst))%2 == 0",
		"2*len(matrix) >= len(src)*((len(dst)+lanes-1)&-lanes)",
	},
	Body: func(builder *vec.Builder) {
		b := complexBuilder{Builder: builder}
		dst, matrix := b.Slice("dst"), b.Slice("matrix")
		b.Sweep(b.Len("dst"), 1, []vec.Ptr{dst}, func(_ int, tail vec.Tail) {
			src, byReal, byImaginary := b.Slice("src"), b.Zero(), b.Zero()
			b.Chunks(b.Len("src"), 2, func() {
				row := b.Load(matrix)
				b.Accumulate(byReal, row, b.Broadcast(src))
				b.Accumulate(byImaginary, row, b.Broadcast(src.At(1)))
				b.Advance(src, vec.N(2))
				b.Advance(matrix, vec.N(b.Lanes))
			})
			b.StoreTail(dst, b.FMA(b.Swap(byImaginary, 1), b.parts(-1, 1), byReal), tail)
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
