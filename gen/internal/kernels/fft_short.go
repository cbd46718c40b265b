package kernels

import (
	"math/bits"
	"slices"

	"github.com/simdist/simdist/gen/internal/vec"
)

var fftShort = vec.Kernel{
	Name: "FFTShort",
	Doc: `transforms rows of n complex numbers whole, for lengths at which a second
call would show. It is FFTTurn into work, with the radix of [FFTShortRadix] and
the first outputs multiplied by scale, and then one pass into dst. twiddles is
padded to n numbers. dst may be src, or work may be dst.`,
	Params: "dst, src, work, twiddles []T, n, rows, dstPitch, srcPitch, workPitch int, sign, scale T",
	Requires: []string{
		"n&(n-1) == 0 && max(16, lanes*lanes/4) <= n && n <= 256 && (rows-1)|dstPitch|srcPitch|workPitch >= 0",
		"min(len(dst)-(rows-1)*dstPitch, len(src)-(rows-1)*srcPitch, len(work)-(rows-1)*workPitch, len(twiddles)) >= 2*n",
	},
	Body: func(builder *vec.Builder) {
		b := complexBuilder{Builder: builder}
		dst, src, work, quarter := b.Slice("dst"), b.Slice("src"), b.Slice("work"), b.quarterTurn()
		lengths := slices.DeleteFunc([]int{64, 128, 256, 32, 16}, func(n int) bool { return n < b.numbers()*b.numbers() })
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
	radix := 1 << ((bits.Len(uint(n)) - 1) / 2) // as asm.FFTShortRadix
	twiddles := b.Slice("twiddles")
	if n == b.numbers()*b.numbers() { // one tile, which need not leave the registers
		y := b.dft(b.loadEach(every(src, radix), 0, 1, radix), quarter)
		for k, x := range b.dft(b.turnTile(func(k int) vec.Vec { return y[k] }, 0, twiddles), quarter) {
			b.Store(every(dst, radix)(k), x)
		}
		return
	}
	rows := b.CopyPtr(work)
	b.across(n/radix, func() {
		b.turnColumns(rows, every(src, n/radix), twiddles, radix, quarter)
		b.Advance(src, vec.N(b.Lanes))
		b.Advance(rows, vec.N(radix*b.Lanes))
	})
	column := b.CopyPtr(work)
	b.across(radix, func() {
		b.dftInMemory(every(dst, radix), every(column, radix), every(column, radix), n/radix, quarter)
		b.Advance(dst, vec.N(b.Lanes))
		b.Advance(column, vec.N(b.Lanes))
	})
}

// turnColumns is one step of FFTTurn, into consecutive rows.
func (b complexBuilder) turnColumns(rows vec.Ptr, src legs, twiddles vec.Ptr, radix int, quarter vec.Vec) {
	n, row := b.numbers(), every(rows, radix)
	place := func(k int) vec.Ptr { return row(k % n).At(k / n * b.Lanes) }
	output := func(k int) vec.Vec { return b.Load(place(k)) }
	if radix < b.Registers {
		y := b.dft(b.loadEach(src, 0, 1, radix), quarter)
		output = func(k int) vec.Vec { return y[k] }
	} else {
		b.dftInMemory(place, src, place, radix, quarter)
	}
	for first := 0; first < radix; first += n {
		for i, x := range b.turnTile(output, first, twiddles) {
			b.Store(place(first+i), x)
		}
	}
	b.Advance(twiddles, vec.N((radix-1)*b.Lanes))
}

// turnTile weighs a square of a butterfly's outputs, from first on, and
// transposes it.
func (b complexBuilder) turnTile(output func(k int) vec.Vec, first int, twiddles vec.Ptr) []vec.Vec {
	tile := make([]vec.Vec, b.numbers())
	for i := range tile {
		if k := first + i; k == 0 {
			tile[i] = b.Mul(output(k), b.Scalar("scale"))
		} else {
			tile[i] = b.times(output(k), b.LoadEvens, twiddles.At((k-1)*b.Lanes))
		}
	}
	return b.transposeNumbers(tile)
}

// across runs body for each vector of the given number of columns.
func (b complexBuilder) across(columns int, body func()) {
	left := b.CopyInt(vec.N(columns))
	b.DoWhile(vec.Positive(left), func() {
		body()
		b.Increase(left, vec.N(-b.numbers()))
	})
}

// legs gives the address of each vector of a butterfly.
type legs func(k int) vec.Ptr

// every returns the legs that start step complex numbers apart.
func every(start vec.Ptr, step int) legs {
	return func(k int) vec.Ptr { return start.At(2 * step * k) }
}

func (b complexBuilder) loadEach(src legs, first, step, end int) (x []vec.Vec) {
	for k := first; k < end; k += step {
		x = append(x, b.Load(src(k)))
	}
	return x
}

// dftInMemory transforms n vectors from src to dst. Where 16 do not fit the
// registers, the harmonics of the odd inputs wait in the odd legs of spare, which
// may be src and dst: the order below reads each before an output lands on it.
func (b complexBuilder) dftInMemory(dst, src, spare legs, n int, quarter vec.Vec) {
	put := func(k int, y vec.Vec) { b.Store(dst(k), y) }
	if n < b.Registers {
		for k, y := range b.dft(b.loadEach(src, 0, 1, n), quarter) {
			put(k, y)
		}
		return
	}
	waits := [][]int{0: {9}, 4: {11}, 2: {13, 15}, 1: {1, 7}, 3: {3, 5}}
	for k, h := range b.harmonics(b.loadEach(src, 1, 2, n)) {
		for i, leg := range waits[k] {
			b.Store(spare(leg), [...]vec.Vec{h.cos, h.sin}[i])
		}
	}
	even := b.harmonics(b.loadEach(src, 0, 2, n))
	for _, k := range []int{0, 4, 2, 1, 3} {
		var odd [2]vec.Vec
		for i, leg := range waits[k] {
			odd[i] = b.Load(spare(leg))
		}
		low, high := b.joinHalves(n, k, even[k], harmonic{odd[0], odd[1]})
		b.outputs(n, k, low, quarter, put)
		if 4*k != n {
			b.outputs(n, n/2-k, high, quarter, put)
		}
	}
}
