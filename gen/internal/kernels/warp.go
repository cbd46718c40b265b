package kernels

import (
	"math"
	"slices"

	"github.com/simdist/simdist/gen/internal/vec"
)

func init() {
	register("warp", warpStrip, warpAntidiagonals, warpNarrow, envelopeDistance, project, widenEnvelope)
}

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

var warpAntidiagonals = vec.Kernel{
	Name: "WarpAntidiagonals",
	Doc: `moves two neighbouring antidiagonals of one DTW table steps rows down. x runs
backwards, so that a vector of cells reads both series forwards. At step t, with
cost(p, q) = Σ_c (x[c·xStride+steps−1−t+p] − y[c·yStride+t+q])², it sets

	even[p] = min(odd[p−1], odd[p], even[p]) + cost(p, p)
	odd[p] = min(even[p], even[p+1], odd[p]) + cost(p, p+1)

Cells beyond the slices are +Inf, and so are those of the last vector whose gate
is +Inf and not −Inf. The cells have the bits that WarpStrip gives them.`,
	Params: "even, odd, evenGate, oddGate, x, y []T, steps, channels, xStride, yStride int",
	Requires: []string{
		"steps > 0 && channels > 0 && xStride >= 0 && yStride >= 0",
		"len(even) > 0 && len(even)%lanes == 0 && len(odd) >= len(even) && min(len(evenGate), len(oddGate)) >= lanes",
		"len(x) >= (channels-1)*xStride+steps-1+len(even) && len(y) >= (channels-1)*yStride+steps+len(even)",
	},
	Body: func(b *vec.Builder) {
		b.IfElse(vec.Less(vec.N(1), b.Int("channels")), func() { newWavefront(b, true).inMemory() }, func() {
			b.IfElse(vec.Less(vec.N(heldVectors*b.Lanes), b.Len("even")), func() { newWavefront(b, false).inMemory() }, func() {
				for vectors := 1; vectors <= heldVectors; vectors++ {
					b.If(vec.Equal(b.Len("even"), vec.N(vectors*b.Lanes)), func() { newWavefront(b, false).inRegisters(vectors) })
				}
			})
		})
	},
}

// heldVectors is how many vectors of each antidiagonal fit in AVX2's 16 registers,
// beside +Inf and the values on their way.
const heldVectors = 6

// A wavefront is the state of WarpAntidiagonals. It shifts cells by a lane in
// registers, since a load that straddles two recent stores waits for the cache.
type wavefront struct {
	b        *vec.Builder
	x, y     vec.Ptr
	inf      vec.Vec
	channels bool
}

func newWavefront(b *vec.Builder, channels bool) wavefront {
	w := wavefront{b, b.Slice("x"), b.Slice("y"), b.Const(math.Inf(1)), channels}
	b.Advance(w.x, b.SubInt(b.Int("steps"), vec.N(1)))
	return w
}

func (w wavefront) eachStep(step func()) {
	w.b.Repeat(w.b.Int("steps"), func() {
		step()
		w.b.Advance(w.x, vec.N(-1))
		w.b.Advance(w.y, vec.N(1))
	})
}

// even renews the variable cells from two vectors of the odd antidiagonal. The
// shifted one comes last, being the later to be ready.
func (w wavefront) even(cells, before, beside vec.Vec, x, y vec.Ptr, last bool) {
	w.b.Set(cells, w.b.Min(cells, beside))
	w.b.Set(cells, w.b.Min(cells, w.b.Slide(before, beside, w.b.Lanes-1)))
	w.addCost(cells, x, y, last, "evenGate")
}

func (w wavefront) odd(cells, beside, after vec.Vec, x, y vec.Ptr, last bool) {
	w.b.Set(cells, w.b.Min(cells, beside))
	w.b.Set(cells, w.b.Min(cells, w.b.Slide(beside, after, 1)))
	w.addCost(cells, x, y.At(1), last, "oddGate")
}

func (w wavefront) addCost(cells vec.Vec, x, y vec.Ptr, gated bool, gate string) {
	b := w.b
	add := func() {
		difference := b.Sub(b.Load(x), b.Load(y))
		if gated {
			difference = b.Max(difference, b.Load(b.Slice(gate)))
		}
		b.Accumulate(cells, difference, difference)
	}
	if !w.channels {
		add()
		return
	}
	x, y = b.CopyPtr(x), b.CopyPtr(y)
	b.Repeat(b.Int("channels"), func() {
		add()
		b.Advance(x, b.Int("xStride"))
		b.Advance(y, b.Int("yStride"))
	})
}

func (w wavefront) inRegisters(vectors int) {
	b, last := w.b, vectors-1
	even, odd := loadStrip(b, b.Slice("even"), vectors, vec.Tail{}), loadStrip(b, b.Slice("odd"), vectors, vec.Tail{})
	before, after := append([]vec.Vec{w.inf}, odd...), append(slices.Clone(even[1:]), w.inf)
	w.eachStep(func() {
		for v := range vectors {
			w.even(even[v], before[v], odd[v], w.x.At(v*b.Lanes), w.y.At(v*b.Lanes), v == last)
		}
		for v := range vectors {
			w.odd(odd[v], even[v], after[v], w.x.At(v*b.Lanes), w.y.At(v*b.Lanes), v == last)
		}
	})
	storeStrip(b, b.Slice("even"), even, vec.Tail{})
	storeStrip(b, b.Slice("odd"), odd, vec.Tail{})
}

// inMemory takes both antidiagonals in one sweep, the odd one a vector behind, so that
// a step loads and stores each cell once.
func (w wavefront) inMemory() {
	b := w.b
	evens, odds, last := b.Slice("even"), b.Slice("odd"), b.SubInt(b.Len("even"), vec.N(b.Lanes))
	w.eachStep(func() {
		p, even, odd := b.CopyInt(vec.N(0)), b.Copy(b.Load(evens)), b.Copy(b.Load(odds))
		at := func(q vec.Ptr, vectors int) vec.Ptr { return q.Index(p).At(vectors * b.Lanes) }
		first := func(isLast bool) func() { return func() { w.even(even, w.inf, odd, w.x, w.y, isLast) } }
		next := func(isLast bool) {
			nextEven, nextOdd := b.Load(at(evens, 1)), b.Load(at(odds, 1))
			w.even(nextEven, odd, nextOdd, at(w.x, 1), at(w.y, 1), isLast)
			w.odd(odd, even, nextEven, at(w.x, 0), at(w.y, 0), false)
			b.Store(at(evens, 0), even)
			b.Store(at(odds, 0), odd)
			b.Set(even, nextEven)
			b.Set(odd, nextOdd)
			b.Increase(p, vec.N(b.Lanes))
		}
		b.IfElse(vec.Positive(last), func() {
			first(false)()
			b.While(vec.Less(p, b.SubInt(last, vec.N(b.Lanes))), func() { next(false) })
			next(true)
		}, first(true))
		w.odd(odd, even, w.inf, at(w.x, 0), at(w.y, 0), true)
		b.Store(at(evens, 0), even)
		b.Store(at(odds, 0), odd)
	})
}

// narrowWidth is asm.NarrowWidth.
const narrowWidth = 13

var warpNarrow = vec.Kernel{
	Name: "WarpNarrow",
	Doc: `moves a row of a narrow band of one DTW table down by len(x) rows. For each i,
and for w from 0 up, it sets

	row[w] = min(row[w−1], row[w], row[w+1]) + (x[i] − y[i+w])²

Cells beyond the row are +Inf. The cells have the bits that WarpStrip gives them.`,
	Params:   "row, x, y []T",
	Requires: []string{"0 < len(row) && len(row) <= NarrowWidth(set)", "len(y) >= len(x)+len(row)-1"},
	Body: func(b *vec.Builder) {
		for width := 1; width <= narrowWidth; width++ {
			b.If(vec.Equal(b.Len("row"), vec.N(width)), func() { narrowRows(b, width) })
		}
	},
}

// narrowRows gives each cell a register, and uses one lane of it. A narrow band
// is bound by latency, which a shift between lanes would double.
func narrowRows(b *vec.Builder, width int) {
	row, x, y, cells := b.Slice("row"), b.Slice("x"), b.Slice("y"), make([]vec.Vec, width)
	for w := range cells {
		cells[w] = b.Copy(b.Broadcast(row.At(w)))
	}
	b.Repeat(b.Len("x"), func() {
		value := b.Broadcast(x)
		for w, cell := range cells {
			for _, neighbor := range []int{w + 1, w - 1} {
				if 0 <= neighbor && neighbor < width {
					b.Set(cell, b.Min(cell, cells[neighbor]))
				}
			}
			difference := b.Sub(value, b.Broadcast(y.At(w)))
			b.Accumulate(cell, difference, difference)
		}
		b.Advance(x, vec.N(1))
		b.Advance(y, vec.N(1))
	})
	for w, cell := range cells {
		b.StoreFirst(row.At(w), cell)
	}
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

var project = vec.Kernel{
	Name:     "Project",
	Doc:      "stores in dst[i] the point of [low[i], high[i]] that is nearest to x[i].",
	Params:   "dst, x, low, high []T",
	Requires: []string{"min(len(x), len(low), len(high)) >= len(dst)"},
	Body: func(b *vec.Builder) {
		dst, x, low, high := b.Slice("dst"), b.Slice("x"), b.Slice("low"), b.Slice("high")
		b.Sweep(b.Len("dst"), 2, []vec.Ptr{dst, x, low, high}, func(k int, tail vec.Tail) {
			load := func(p vec.Ptr) vec.Vec { return b.LoadTail(p.At(k*b.Lanes), tail) }
			b.StoreTail(dst.At(k*b.Lanes), b.Min(b.Max(load(x), load(low)), load(high)), tail)
		})
	},
}

var widenEnvelope = vec.Kernel{
	Name: "WidenEnvelope",
	Doc: `sets low[i] to min(low[i], low[i+shift]) and high[i] to max(high[i], high[i+shift]),
for each i below count.`,
	Params:   "low, high []T, count, shift int",
	Requires: []string{"count >= 0 && shift >= 0 && min(len(low), len(high)) >= count+shift"},
	Body: func(b *vec.Builder) {
		low, high, shift := b.Slice("low"), b.Slice("high"), b.Int("shift")
		b.Sweep(b.Int("count"), 2, []vec.Ptr{low, high}, func(k int, tail vec.Tail) {
			widen := func(p vec.Ptr, op func(x, y vec.Vec) vec.Vec) {
				b.StoreTail(p, op(b.LoadTail(p, tail), b.LoadTail(p.Index(shift), tail)), tail)
			}
			widen(low.At(k*b.Lanes), b.Min)
			widen(high.At(k*b.Lanes), b.Max)
		})
	},
}
