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
		"(radix == 4 || radix == 8 || radix == FFTWidestRadix(set)) && 2*radix >= lanes",
		"2*columns >= lanes && len(places) == columns",
		"len(src) >= 2*radix*columns && len(dst) >= 2*radix*columns",
		"len(twiddles) > (radix-1)*((2*columns+lanes-1)&-lanes)",
	},
	Body: func(builder *vec.Builder) {
		b := complexBuilder{Builder: builder}
		dst, src, twiddles, places := b.Slice("dst"), b.Slice("src"), b.Slice("twiddles"), b.Slice("places")
		quarter, rows := b.quarterTurn(), b.stride(b.MulInt(b.Int("columns"), vec.N(2)))
		b.eachRadix(slices.DeleteFunc([]int{16, 8, 4}, func(radix int) bool { return radix < b.numbers() }), func(radix int) {
			b.cover("columns", b.numbers(), func(j vec.Int) {
				y := b.dft(b.loadLegs(src.Index(b.AddInt(j, j)), rows, radix), quarter)
				b.turn(y, twiddles, func(lane int) vec.Ptr { return dst.Index(b.LoadInt(places.Index(j).At(lane))) })
			})
		})
	},
}

// turn multiplies all of y but the first by the next twiddles, and stores each
// lane as a row.
func (b complexBuilder) turn(y []vec.Vec, twiddles vec.Ptr, row func(lane int) vec.Ptr) {
	for k := 1; k < len(y); k++ {
		y[k] = b.times(y[k], b.LoadEvens, twiddles.At((k-1)*b.Lanes))
	}
	b.Advance(twiddles, vec.N((len(y)-1)*b.Lanes))
	var tiles [][]vec.Vec
	for tile := range slices.Chunk(y, b.numbers()) {
		tiles = append(tiles, b.transposeNumbers(tile))
	}
	for lane := range b.numbers() {
		start := row(lane)
		for t, tile := range tiles {
			b.Store(start.At(t*b.Lanes), tile[lane])
		}
	}
}

var fftShort = vec.Kernel{
	Name: "FFTShort",
	Doc: `transforms rows of n complex numbers whole, for lengths at which a second
call would show. It is FFTTurn into work, with the radix of [FFTShortRadix] and
the first outputs multiplied by scale, and then one pass into dst. twiddles is
padded to n numbers. dst may be src, or work may be dst.`,
	Params: "dst, src, work, twiddles []T, n, rows, dstPitch, srcPitch, workPitch int, sign, scale T",
	Requires: []string{
		"n&(n-1) == 0 && max(16, lanes*lanes/4) <= n && n <= 128 && (rows-1)|dstPitch|srcPitch|workPitch >= 0",
		"min(len(dst)-(rows-1)*dstPitch, len(src)-(rows-1)*srcPitch, len(work)-(rows-1)*workPitch, len(twiddles)) >= 2*n",
	},
	Body: func(builder *vec.Builder) {
		b := complexBuilder{Builder: builder}
		dst, src, work, quarter := b.Slice("dst"), b.Slice("src"), b.Slice("work"), b.quarterTurn()
		lengths := slices.DeleteFunc([]int{64, 128, 32, 16}, func(n int) bool { return n < b.numbers()*b.numbers() })
		b.choose("n", lengths, func(n int) {
			b.count("rows", 1, func(vec.Int) {
				b.shortRow(b.CopyPtr(dst), b.CopyPtr(src), work, n, quarter)
				b.Advance(dst, b.Int("dstPitch"))
				b.Advance(src, b.Int("srcPitch"))
				b.Advance(work, b.Int("workPitch"))
			})
		})
	},
}

func (b complexBuilder) shortRow(dst, src, work vec.Ptr, n int, quarter vec.Vec) {
	radix := 8
	if n < 64 {
		radix = 4
	}
	row, twiddles, scale := b.CopyPtr(work), b.Slice("twiddles"), b.Scalar("scale")
	b.across(n/radix, func() {
		y := b.dft(b.loadEvery(src, n/radix, radix), quarter)
		y[0] = b.Mul(y[0], scale)
		b.turn(y, twiddles, func(lane int) vec.Ptr { return row.At(2 * radix * lane) })
		b.Advance(src, vec.N(b.Lanes))
		b.Advance(row, vec.N(radix*b.Lanes))
	})
	column := b.CopyPtr(work)
	b.across(radix, func() {
		b.dftOfColumn(dst, column, n/radix, radix, quarter)
		b.Advance(dst, vec.N(b.Lanes))
		b.Advance(column, vec.N(b.Lanes))
	})
}

// across runs body for each vector of the given number of columns.
func (b complexBuilder) across(columns int, body func()) {
	left := b.CopyInt(vec.N(columns))
	b.DoWhile(vec.Positive(left), func() {
		body()
		b.Increase(left, vec.N(-b.numbers()))
	})
}

// loadEvery loads n vectors that start step complex numbers apart.
func (b complexBuilder) loadEvery(start vec.Ptr, step, n int) []vec.Vec {
	x := make([]vec.Vec, n)
	for k := range x {
		x[k] = b.Load(start.At(2 * step * k))
	}
	return x
}

// dftOfColumn transforms n vectors that start pitch complex numbers apart, from
// work to dst. Where the registers are too few, the harmonics of the odd inputs
// wait in the inputs' places; the order below reads each before an output can
// land on it.
func (b complexBuilder) dftOfColumn(dst, work vec.Ptr, n, pitch int, quarter vec.Vec) {
	put := func(k int, y vec.Vec) { b.Store(dst.At(2*pitch*k), y) }
	if n < b.Registers {
		for k, y := range b.dft(b.loadEvery(work, pitch, n), quarter) {
			put(k, y)
		}
		return
	}
	waits := [][]int{0: {9}, 4: {11}, 2: {13, 15}, 1: {1, 7}, 3: {3, 5}}
	for k, h := range b.harmonics(b.loadEvery(work.At(2*pitch), 2*pitch, n/2)) {
		for i, row := range waits[k] {
			b.Store(work.At(2*pitch*row), [...]vec.Vec{h.cos, h.sin}[i])
		}
	}
	even := b.harmonics(b.loadEvery(work, 2*pitch, n/2))
	for _, k := range []int{0, 4, 2, 1, 3} {
		var odd [2]vec.Vec
		for i, row := range waits[k] {
			odd[i] = b.Load(work.At(2 * pitch * row))
		}
		low, high := b.joinHalves(n, k, even[k], harmonic{odd[0], odd[1]})
		b.outputs(n, k, low, quarter, put)
		if 4*k != n {
			b.outputs(n, n/2-k, high, quarter, put)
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
