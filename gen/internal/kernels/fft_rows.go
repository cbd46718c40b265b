package kernels

import (
	"slices"

	"github.com/simdist/simdist/gen/internal/vec"
	"github.com/simdist/simdist/internal/base/butterfly"
)

// The family "fft_rows" transforms along the axis that lies in the lanes, mostly
// by transposing it out of them.
func init() { register("fft_rows", fftTransposingPass, fftShort, fftRows, fftTranspose, fftDense) }

var fftTransposingPass = vec.Kernel{
	Name: "FFTTransposingPass",
	Doc: `is the first three steps of the four-step transform. It reads each row of src
as radix × len(places) complex numbers, transforms each column j, multiplies its
outputs by twiddles (the first by scale), and stores them as whole vectors from
places[j] in the row of dst, which must have room. Of the columns and of their
outputs, a last partial vector is moved back to overlap its neighbour. twiddles
holds radix − 1 vectors for each vector of columns, and a spare value.`,
	Params: "dst, src, twiddles []T, places []int, radix, rows, dstPitch, srcPitch int, sign, scale T",
	Requires: []string{
		"isRadix(radix) && 2*min(radix, len(places)) >= lanes && (rows-1)|dstPitch|srcPitch >= 0",
		"len(src) >= (rows-1)*srcPitch+2*radix*len(places)",
		"len(dst) >= (rows-1)*dstPitch+((2*radix+lanes-1)&-lanes)*len(places)",
		"len(twiddles) > (radix-1)*((2*len(places)+lanes-1)&-lanes)",
	},
	Body: func(builder *vec.Builder) {
		b := complexBuilder{Builder: builder}
		from := b.legStride(b.MulInt(b.Len("places"), vec.N(2)))
		b.choose(b.Int("radix"), atLeast(butterfly.Radices(), b.numbers()), func(radix int) {
			c := b.codelet(radix, early(radix), 0)
			b.eachRow(func(dst, src vec.Ptr) {
				twiddles, places := b.Slice("twiddles"), b.Slice("places")
				move := func(n vec.Int) {
					b.advanceBy(src, n, vec.N(2))
					b.Advance(places, n)
				}
				b.cover(b.Len("places"), b.numbers(), move, func() {
					y := c.twiddled(b.legs(src, from), func(k int, y vec.Vec) vec.Vec {
						return b.times(y, b.LoadEvens, twiddles.At((k-1)*b.Lanes))
					})
					b.eachTile(radix, func(tile, first int) {
						for lane, x := range b.transposeHeld(first, y) {
							b.Store(dst.Index(b.LoadInt(places.At(lane))).At(tile*b.Lanes), x)
						}
					})
					b.Advance(twiddles, vec.N((radix-1)*b.Lanes))
				})
			})
		})
	},
}

// twiddled returns the outputs of a butterfly: the first times scale, and the
// others as twiddle leaves them.
func (c *codelet) twiddled(from legs, twiddle func(k int, y vec.Vec) vec.Vec) []held {
	return c.outputs(c.loading(from), func(k int, y vec.Vec) vec.Vec {
		if k == 0 {
			return c.Mul(y, c.Scalar("scale"))
		}
		return twiddle(k, y)
	})
}

// eachTile covers n numbers with vectors, of which the last may overlap its neighbour.
func (b complexBuilder) eachTile(n int, visit func(tile, first int)) {
	for tile := 0; tile*b.numbers() < n; tile++ {
		visit(tile, min(tile*b.numbers(), n-b.numbers()))
	}
}

func (b complexBuilder) transposeHeld(first int, rows []held) []vec.Vec {
	return b.transposeNumbers(first, func(k int) vec.Vec { return rows[k]() })
}

var fftShort = vec.Kernel{
	Name: "FFTShort",
	Doc: `transforms rows of n complex numbers whole, for the lengths at which a second
call would show. It is FFTTransposingPass with the radix of butterfly.ShortRadix,
and then one pass. For each vector w of twiddles it takes two: the real parts of w,
each twice, and its imaginary parts, each negated and as it is. dst may be src.`,
	Params: "dst, src, twiddles []T, n, rows, dstPitch, srcPitch int, sign, scale T",
	Requires: []string{
		"n&(n-1) == 0 && max(16, lanes*lanes/4) <= n && n <= 256 && (rows-1)|dstPitch|srcPitch >= 0",
		"min(len(dst)-(rows-1)*dstPitch, len(src)-(rows-1)*srcPitch, len(twiddles)/2) >= 2*n",
	},
	Body: func(builder *vec.Builder) {
		b := complexBuilder{Builder: builder}
		var lengths []int
		for n := max(butterfly.MinShort, b.numbers()*b.numbers()); n <= butterfly.MaxShort; n *= 2 {
			lengths = append(lengths, n)
		}
		b.choose(b.Int("n"), lengths, func(n int) {
			radix, vectors := butterfly.ShortRadix(n), n/b.numbers()
			s := shortRow{b.codelet(radix, 0, vectors), b.codelet(n/radix, 0, vectors)}
			dst, src := b.Slice("dst"), b.Slice("src")
			b.countDown(b.Int("rows"), 1, func() {
				if vectors <= b.Registers/2 {
					s.inRegisters(dst, src)
				} else {
					s.throughFrame(b.CopyPtr(dst), b.CopyPtr(src))
				}
				b.Advance(dst, b.Int("dstPitch"))
				b.Advance(src, b.Int("srcPitch"))
			})
		})
	},
}

// A shortRow is a matrix of first.radix rows and second.radix columns.
type shortRow struct{ first, second *codelet }

// columns transforms a vector of columns. It hands out vector k of the row that
// each of them becomes.
func (s shortRow) columns(src, twiddles vec.Ptr, out func(column, k int, y vec.Vec)) {
	c := s.first
	y := c.twiddled(legsApart(src, s.second.radix), func(k int, y vec.Vec) vec.Vec {
		w := twiddles.At(2 * (k - 1) * c.Lanes)
		cross := c.Mul(c.Swap(y, 1), c.Load(w.At(c.Lanes)))
		return c.FMA(y, c.Load(w), cross)
	})
	c.eachTile(c.radix, func(tile, first int) {
		for lane, x := range c.transposeHeld(first, y) {
			out(lane, tile, x)
		}
	})
}

func (s shortRow) inRegisters(dst, src vec.Ptr) {
	b, radix := s.first.complexBuilder, s.first.radix
	matrix, twiddles := map[[2]int]vec.Vec{}, b.Slice("twiddles")
	b.eachTile(s.second.radix, func(tile, first int) {
		s.columns(src.At(2*first), twiddles.At(2*tile*(radix-1)*b.Lanes), func(column, k int, y vec.Vec) {
			matrix[[2]int{first + column, k}] = y
		})
	})
	b.eachTile(radix, func(k, first int) {
		s.second.butterfly(func(j int) vec.Vec { return matrix[[2]int{j, k}] }, b.storing(legsApart(dst.At(2*first), radix)))
	})
}

func (s shortRow) throughFrame(dst, src vec.Ptr) {
	b, radix := s.first.complexBuilder, s.first.radix
	work, twiddles := b.Local(radix*s.second.radix/b.numbers()), b.Slice("twiddles")
	rows := b.CopyPtr(work)
	b.countDown(b.CopyInt(vec.N(s.second.radix)), b.numbers(), func() {
		s.columns(src, twiddles, func(column, k int, y vec.Vec) { b.Store(rows.At(2*radix*column+k*b.Lanes), y) })
		b.Advance(src, vec.N(b.Lanes))
		b.Advance(rows, vec.N(radix*b.Lanes))
		b.Advance(twiddles, vec.N(2*(radix-1)*b.Lanes))
	})
	b.countDown(b.CopyInt(vec.N(radix)), b.numbers(), func() {
		s.second.butterfly(b.loading(legsApart(work, radix)), b.storing(legsApart(dst, radix)))
		b.Advance(dst, vec.N(b.Lanes))
		b.Advance(work, vec.N(b.Lanes))
	})
}

var fftRows = vec.Kernel{
	Name: "FFTRows",
	Doc: `transforms rows of radix complex numbers, a row in each lane, and multiplies
them by scale. The rows must fill whole vectors. dst may be src.`,
	Params: "dst, src []T, radix, rows, dstPitch, srcPitch int, sign, scale T",
	Requires: []string{
		"(radix == 1 || isRadix(radix)) && lanes <= 2*radix && radix <= 20",
		"2*rows&(lanes-1) == 0 && (rows-1)|dstPitch|srcPitch >= 0",
		"min(len(dst)-(rows-1)*dstPitch, len(src)-(rows-1)*srcPitch) >= 2*radix",
	},
	Body: func(builder *vec.Builder) {
		b := complexBuilder{Builder: builder}
		dst, src, scale := b.Slice("dst"), b.Slice("src"), b.Scalar("scale")
		to, from := b.legStride(b.Int("dstPitch")), b.legStride(b.Int("srcPitch"))
		radices := slices.DeleteFunc(append([]int{1}, butterfly.Radices()...), func(radix int) bool { return radix > 20 })
		b.choose(b.Int("radix"), atLeast(radices, b.numbers()), func(radix int) {
			c := b.codelet(radix, early(radix)+1, 0)
			b.countDown(b.Int("rows"), b.numbers(), func() {
				x, inputs := make([]held, radix), b.legs(src, from)
				b.eachTile(radix, func(tile, first int) {
					for i, v := range b.transposeNumbers(0, func(row int) vec.Vec { return b.Load(inputs(row).At(2 * first)) }) {
						if j := first + i; j >= tile*b.numbers() {
							x[j] = c.hold(v, c.excess > 0)
						}
					}
				})
				y := c.outputs(func(j int) vec.Vec { return x[j]() }, func(_ int, y vec.Vec) vec.Vec { return b.Mul(y, scale) })
				outputs := b.legs(dst, to)
				b.eachTile(radix, func(_, first int) {
					for row, v := range b.transposeHeld(first, y) {
						b.Store(outputs(row).At(2*first), v)
					}
				})
				b.SetPtr(dst, dst.IndexBytes(to.once, b.numbers()))
				b.SetPtr(src, src.IndexBytes(from.once, b.numbers()))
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
		"min(rows, columns) >= max(lanes/2, 1) && (lanes == 1 || min(rows, columns) >= 4) && dstPitch|srcPitch >= 0",
		"len(dst) >= (columns-1)*dstPitch+2*rows && len(src) >= (rows-1)*srcPitch+2*columns",
		"len(twiddles) == 0 || len(twiddles) > 2*rows*columns && len(common) > 2*rows",
	},
	Body: func(builder *vec.Builder) {
		b := complexBuilder{Builder: builder}
		b.IfElse(vec.Positive(b.Len("twiddles")), func() { b.transpose(true) }, func() { b.transpose(false) })
	},
}

// transpose takes squares of at least four numbers, which in double precision are
// whole cache lines.
func (b complexBuilder) transpose(twiddled bool) {
	side, j := max(b.numbers(), 4), b.CopyInt(vec.N(0))
	to, from := b.legStride(b.Int("dstPitch")), b.legStride(b.Int("srcPitch"))
	b.cover(b.Int("columns"), side, func(n vec.Int) { b.Increase(j, n) }, func() {
		dst, src, twiddles, common := b.Slice("dst"), b.Slice("src"), b.Slice("twiddles"), b.Slice("common")
		pitch := b.MulInt(b.Int("rows"), vec.N(2))
		b.advanceBy(dst, j, b.Int("dstPitch"))
		b.advanceBy(src, j, vec.N(2))
		twiddles = b.CopyPtr(twiddles.Index(b.MulInt(j, pitch)))
		move := func(n vec.Int) {
			b.advanceBy(src, n, b.Int("srcPitch"))
			b.advanceBy(dst, n, vec.N(2))
			if twiddled {
				b.advanceBy(twiddles, n, vec.N(2))
				b.advanceBy(common, n, vec.N(2))
			}
		}
		b.cover(b.Int("rows"), side, move, func() {
			inputs, square := b.legs(src, from), map[[2]int]vec.Vec{}
			for i := 0; i < side; i += b.numbers() {
				for k := 0; k < side; k += b.numbers() {
					for lane, x := range b.transposeNumbers(i, func(row int) vec.Vec { return b.Load(inputs(row).At(2 * k)) }) {
						square[[2]int{k + lane, i}] = x
					}
				}
			}
			outputs, own := b.legs(dst, to), b.CopyPtr(twiddles)
			for k := range side {
				for i := 0; i < side; i += b.numbers() {
					x := square[[2]int{k, i}]
					if twiddled {
						x = b.times(b.times(x, b.LoadEvens, own.At(2*i)), b.LoadEvens, common.At(2*i))
					}
					b.Store(outputs(k).At(2*i), x)
				}
				own = b.CopyPtr(own.Index(pitch))
			}
		})
	})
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
