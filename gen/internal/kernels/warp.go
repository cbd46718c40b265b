package kernels

import (
	"math"

	"github.com/simdist/simdist/gen/internal/vec"
)

func init() { register("warp", warpStrip, warpDiagonal, envelopeDistance) }

var warpStrip = vec.Kernel{
	Name: "WarpStrip",
	Doc: `computes height rows of the DTW tables of one series x against a series in
each lane. All but x are indexed by vector. Row r runs r columns behind the
first, so that the cells of one step do not wait for each other: with
lag = height−1−r, its cell at step t is

	max(gate[t+2·lag], min(left, up, diagonal)) + Σ_c (x[c·xStride+r] − y[c·yStride+t+lag])²

Cells before step 0 are +Inf. The first row's diagonal and up are above[t] and
above[t+1]. The last row goes to below[t], which may overlay above[:t+2], and
its minimum to least. An empty gate is all zeros. yStride counts elements.`,
	Params: "below, least, above, gate, x, y []T, height, steps, channels, xStride, yStride int",
	Requires: []string{
		"0 < height && height <= WarpHeight(set) && steps > 0 && channels > 0 && xStride >= 0 && yStride >= 0",
		"len(below) >= steps*lanes && len(least) >= lanes && len(above) >= (steps+1)*lanes",
		"len(gate) == 0 || len(gate) >= (steps+2*height-2)*lanes",
		"len(x) >= (channels-1)*xStride+height",
		"len(y) >= (channels-1)*yStride+(steps+height-1)*lanes",
	},
	Body: func(b *vec.Builder) {
		// A row takes two registers. This is asm.WarpHeight.
		for height := range min(8, b.Registers/2-2) {
			b.If(vec.Equal(b.Int("height"), vec.N(height+1)), func() {
				b.IfElse(vec.Positive(b.Len("gate")),
					func() { warpRows(b, height+1, true) },
					func() { warpRows(b, height+1, false) })
			})
		}
	},
}

func warpRows(b *vec.Builder, height int, gated bool) {
	below, above, gate, x, y := b.Slice("below"), b.Slice("above"), b.Slice("gate"), b.Slice("x"), b.Slice("y")
	channels, xStride, yStride := b.Int("channels"), b.Int("xStride"), b.Int("yStride")
	least, last := b.Const(math.Inf(1)), height-1
	// The newest cell of each row, and the one before it.
	cells, earlier := make([]vec.Vec, height), make([]vec.Vec, height)
	for r := range height {
		cells[r], earlier[r] = b.Copy(least), b.Copy(least)
	}
	corner := b.Load(above) // read before below can overwrite it
	b.Repeat(b.Int("steps"), func() {
		for r := last; r >= 0; r-- {
			up, diagonal := b.Load(above.At(b.Lanes)), corner
			if r > 0 {
				up, diagonal = cells[r-1], earlier[r-1]
			}
			b.Set(earlier[r], cells[r])
			b.Set(cells[r], b.Min(cells[r], b.Min(up, diagonal)))
			if r == 0 {
				b.Set(corner, up)
			}
			if gated {
				b.Set(cells[r], b.Max(cells[r], b.Load(gate.At(2*(last-r)*b.Lanes))))
			}
		}
		xc, yc, left := b.CopyPtr(x), b.CopyPtr(y), b.CopyInt(channels)
		b.DoWhile(vec.Positive(left), func() {
			for r := last; r >= 0; r-- {
				difference := b.Sub(b.Broadcast(xc.At(r)), b.Load(yc.At((last-r)*b.Lanes)))
				b.Accumulate(cells[r], difference, difference)
			}
			b.Advance(xc, xStride)
			b.Advance(yc, yStride)
			b.Increase(left, vec.N(-1))
		})
		b.Store(below, cells[last])
		b.Set(least, b.Min(least, cells[last]))
		for _, p := range []vec.Ptr{below, above, gate, y} {
			b.Advance(p, vec.N(b.Lanes))
		}
	})
	b.Store(b.Slice("least"), least)
}

var warpDiagonal = vec.Kernel{
	Name: "WarpDiagonal",
	Doc: `computes part of an antidiagonal of one DTW table from the two before it:

	dst[i] = min(previous[i], previous[i+1], older[i]) + Σ_c (x[c·xStride+i] − y[c·yStride+i])²

Its cells have the bits that WarpStrip gives them.`,
	Params: "dst, previous, older, x, y []T, channels, xStride, yStride int",
	Requires: []string{
		"channels > 0 && xStride >= 0 && yStride >= 0",
		"len(previous) > len(dst) && len(older) >= len(dst)",
		"len(x) >= (channels-1)*xStride+len(dst) && len(y) >= (channels-1)*yStride+len(dst)",
	},
	Body: func(b *vec.Builder) {
		dst, previous, older, x, y := b.Slice("dst"), b.Slice("previous"), b.Slice("older"), b.Slice("x"), b.Slice("y")
		channels, xStride, yStride := b.Int("channels"), b.Int("xStride"), b.Int("yStride")
		b.Sweep(b.Len("dst"), 1, []vec.Ptr{dst, previous, older, x, y}, func(_ int, tail vec.Tail) {
			cell := b.Min(b.Min(b.LoadTail(previous, tail), b.LoadTail(previous.At(1), tail)), b.LoadTail(older, tail))
			xc, yc := b.CopyPtr(x), b.CopyPtr(y)
			b.Repeat(channels, func() {
				difference := b.Sub(b.LoadTail(xc, tail), b.LoadTail(yc, tail))
				b.Accumulate(cell, difference, difference)
				b.Advance(xc, xStride)
				b.Advance(yc, yStride)
			})
			b.StoreTail(dst, cell, tail)
		})
	},
}

var envelopeDistance = vec.Kernel{
	Name:     "EnvelopeDistance",
	Doc:      "returns the sum over x of the squared distance from x[i] to the interval\n[low[i], high[i]].",
	Params:   "x, low, high []T",
	Result:   "T",
	Requires: []string{"len(low) >= len(x)", "len(high) >= len(x)"},
	Body: func(b *vec.Builder) {
		x, low, high, sums := b.Slice("x"), b.Slice("low"), b.Slice("high"), b.Zeros(4)
		b.Sweep(b.Len("x"), len(sums), []vec.Ptr{x, low, high}, func(k int, tail vec.Tail) {
			load := func(p vec.Ptr) vec.Vec { return b.LoadTail(p.At(k*b.Lanes), tail) }
			value := load(x)
			excess := b.Sub(value, b.Min(b.Max(value, load(low)), load(high)))
			b.Accumulate(sums[k], excess, excess)
		})
		b.Return(b.Sum(sums...))
	},
}
