package kernels

import (
	"slices"

	"github.com/simdist/simdist/gen/vec"
)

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
