package kernels

import (
	"math"

	"github.com/simdist/simdist/gen/internal/vec"
)

// The family "reduce" takes the tiles of the family "window", while they are in
// cache, to sums and minima by row and by column.
func init() {
	register("reduce", tileGaussians, tileLadder, tileMinima, firstBelow, foldSums, foldMinima, drain, addTo, quantile, bisectQuantile)
}

const (
	wholeTile = "len(tile)%(4*lanes) == 0 && (skew == 0 || skew == 1)"
	// tileColumns counts the columns that a tile touches.
	tileColumns = "(len(tile)/(4*lanes)-1)*skew+4*lanes"
)

// A class is the rows of a tile that are a multiple of b.Lanes apart, from one
// on. In a skewed tile their columns differ by whole vectors. Those of the very
// next row overlap by parts of vectors, and a load of them would have to wait
// for the stores. Without a skew all the rows are one class.
type class struct {
	b                   *vec.Builder
	skew, apart         int
	tile, rows, columns vec.Ptr
	left                vec.Int // entries from its next row to the end of the tile
}

// eachClass calls do for each class of the tile, in a variant for each skew.
func eachClass(b *vec.Builder, rows, columns vec.Ptr, do func(c class)) {
	walk := func(skew int) {
		tile, left, width := b.Slice("tile"), b.Len("tile"), stripVectors*b.Lanes
		apart := max(skew*b.Lanes, 1)
		b.Repeat(vec.N(apart), func() {
			b.If(vec.Positive(left), func() {
				do(class{b, skew, apart, b.CopyPtr(tile), b.CopyPtr(rows), b.CopyPtr(columns), b.CopyInt(left)})
			})
			b.Advance(tile, vec.N(width))
			b.Advance(rows, vec.N(b.Lanes))
			b.Advance(columns, vec.N(skew))
			b.Increase(left, vec.N(-width))
		})
	}
	b.IfElse(vec.Positive(b.Int("skew")), func() { walk(1) }, func() { walk(0) })
}

// inGroups runs body for n rows at a time while there are as many, and then for
// half as many, down to one.
func (c class) inGroups(n int, body func(n int)) {
	b, size := c.b, stripVectors*c.b.Lanes*c.apart
	for ; n > 0; n /= 2 {
		b.While(vec.AtLeast(c.left, vec.N((n-1)*size+1)), func() {
			body(n)
			b.Advance(c.tile, vec.N(n*size))
			b.Advance(c.rows, vec.N(n*c.apart*b.Lanes))
			b.Advance(c.columns, vec.N(n*b.Lanes*c.skew))
			b.Increase(c.left, vec.N(-n*size))
		})
	}
}

// load returns vector i of a group's entries.
func (c class) load(i int) vec.Vec {
	return c.b.Load(c.tile.At((i/stripVectors*stripVectors*c.apart + i%stripVectors) * c.b.Lanes))
}

// join joins the entries of n rows into their results, with one store for each
// vector of results. with returns a result joined with vector i of the entries.
func (c class) join(n int, with func(result vec.Vec, i int) vec.Vec) {
	b, vectors := c.b, map[vec.Ptr][]int{}
	var results []vec.Ptr
	for i := range n * stripVectors {
		row, k := i/stripVectors, i%stripVectors
		for _, p := range []vec.Ptr{c.columns.At((row*c.skew + k) * b.Lanes), c.rows.At(row * c.apart * b.Lanes)} {
			if vectors[p] = append(vectors[p], i); len(vectors[p]) == 1 {
				results = append(results, p)
			}
		}
	}
	for _, p := range results {
		result := b.Load(p)
		for _, i := range vectors[p] {
			result = with(result, i)
		}
		b.Store(p, result)
	}
}

var tileGaussians = vec.Kernel{
	Name: "TileGaussians",
	Doc: `adds 2^(rate·entry + bias[l]), for entry l of row i of the tile, to columns[i·skew+l]
and to a lane of vector i of rows. The exponential is within 2 ULP, and may be 0
where it is under twice the least normal number.`,
	Params:   "rows, columns, tile, bias []T, skew int, rate T",
	Requires: []string{wholeTile, "len(rows) >= len(tile)/4 && len(bias) >= 4*lanes", "len(columns) >= " + tileColumns},
	Body: func(b *vec.Builder) {
		b.Flushing(func() {
			eachClass(b, b.Slice("rows"), b.Slice("columns"), func(c class) {
				// One row's exponentials are too few to fill the pipelines.
				c.inGroups(b.Registers/16, func(n int) {
					exponents, rate, bias := make([]vec.Vec, n*stripVectors), b.Scalar("rate"), b.Slice("bias")
					for i := range exponents {
						exponents[i] = b.FMA(rate, c.load(i), b.Load(bias.At(i%stripVectors*b.Lanes)))
					}
					scales, powers := b.Exp2(exponents...)
					c.join(n, func(sum vec.Vec, i int) vec.Vec { return b.FMA(scales[i], powers[i], sum) })
				})
			})
		})
	},
}

var tileLadder = vec.Kernel{
	Name: "TileLadder",
	Doc: `is TileGaussians without a bias, for the last of rungs results, which are rowStep and
columnStep apart. Each one before gets the fourth powers of the next one's terms:
the kernel at half the bandwidth.`,
	Params: "rows, columns, tile []T, skew, rungs, rowStep, columnStep int, rate T",
	Requires: []string{
		wholeTile, "rungs > 0 && min(rowStep, columnStep) >= 0",
		"len(rows) >= (rungs-1)*rowStep+len(tile)/4", "len(columns) >= (rungs-1)*columnStep+" + tileColumns,
	},
	Body: func(b *vec.Builder) {
		rows, columns, more := b.Slice("rows"), b.Slice("columns"), b.SubInt(b.Int("rungs"), vec.N(1))
		b.Advance(rows, b.MulInt(b.Int("rowStep"), more))
		b.Advance(columns, b.MulInt(b.Int("columnStep"), more))
		b.Flushing(func() {
			eachClass(b, rows, columns, func(c class) { c.inGroups(b.Registers/8, c.descendLadder) })
		})
	},
}

func (c class) descendLadder(n int) {
	b := c.b
	terms := gaussianTerms(b, n*stripVectors, c.load)
	add := func(sum vec.Vec, i int) vec.Vec { return b.Add(terms[i], sum) }
	c.rows, c.columns = b.CopyPtr(c.rows), b.CopyPtr(c.columns)
	c.join(n, add)
	b.Repeat(b.SubInt(b.Int("rungs"), vec.N(1)), func() {
		raiseToFourth(b, terms)
		b.Advance(c.rows, times(b, b.Int("rowStep"), -1))
		b.Advance(c.columns, times(b, b.Int("columnStep"), -1))
		c.join(n, add)
	})
}

var tileMinima = vec.Kernel{
	Name: "TileMinima",
	Doc: `lowers columns[i·skew+l], and a lane of vector i of rows, to entry l of row i
of the tile where that is less.`,
	Params:   "rows, columns, tile []T, skew int",
	Requires: []string{wholeTile, "len(rows) >= len(tile)/4", "len(columns) >= " + tileColumns},
	Body: func(b *vec.Builder) {
		eachClass(b, b.Slice("rows"), b.Slice("columns"), func(c class) {
			c.inGroups(b.Registers/8, func(n int) {
				entries := make([]vec.Vec, n*stripVectors)
				for i := range entries {
					entries[i] = c.load(i)
				}
				c.join(n, func(least vec.Vec, i int) vec.Vec { return b.Min(entries[i], least) })
			})
		})
	},
}

var firstBelow = vec.Kernel{
	Name:   "FirstBelow",
	Doc:    "returns the first i at which x[i] < limit, or len(x). No value may be NaN.",
	Params: "x []T, limit T",
	Result: "int",
	Body: func(b *vec.Builder) {
		x, limit, at := b.Slice("x"), b.Scalar("limit"), b.CopyInt(vec.N(0))
		// Each search stops at the first piece that holds a find, for the next to narrow.
		search := func(size int, least func() vec.Vec) {
			end := b.SubInt(b.Len("x"), vec.N(size-1))
			b.While(vec.Less(at, end), func() {
				b.IfElse(vec.Positive(b.Bits(b.Less(least(), limit))),
					func() { b.SetInt(end, at) },
					func() { b.Increase(at, vec.N(size)) })
			})
		}
		search(stripVectors*b.Lanes, func() vec.Vec { return b.Combine(b.Min, loadTileRow(b, x.Index(at))) })
		search(b.Lanes, func() vec.Vec { return b.Load(x.Index(at)) })
		search(1, func() vec.Vec { return b.Broadcast(x.Index(at)) })
		b.ReturnInt(at)
	},
}

var foldSums = vec.Kernel{
	Name:     "FoldSums",
	Doc:      "stores the sum of the lanes of vector i of rows in rows[i].",
	Params:   "rows []T",
	Requires: []string{"len(rows)%lanes == 0"},
	Body:     func(b *vec.Builder) { foldRows(b, b.Add) },
}

var foldMinima = vec.Kernel{
	Name:     "FoldMinima",
	Doc:      "stores the least lane of vector i of rows in rows[i].",
	Params:   "rows []T",
	Requires: []string{"len(rows)%lanes == 0"},
	Body:     func(b *vec.Builder) { foldRows(b, b.Min) },
}

// foldRows folds a square of lanes at a time: each step halves the vectors, and
// doubles the rows that one holds.
func foldRows(b *vec.Builder, op func(x, y vec.Vec) vec.Vec) {
	dst, rows, n := b.Slice("rows"), b.Slice("rows"), b.Len("rows")
	var fold func(first, count int) vec.Vec
	fold = func(first, count int) vec.Vec {
		if count == 1 {
			return b.Load(rows.At(first * b.Lanes))
		}
		return op(b.Exchange(fold(first, count/2), fold(first+count/2, count/2), count/2))
	}
	b.Chunks(n, b.Lanes*b.Lanes, func() {
		b.Store(dst, fold(0, b.Lanes))
		b.Advance(dst, vec.N(b.Lanes))
		b.Advance(rows, vec.N(b.Lanes*b.Lanes))
	})
	b.Chunks(n, b.Lanes, func() {
		b.StoreFirst(dst, b.Reduce(op, b.Load(rows)))
		b.Advance(dst, vec.N(1))
		b.Advance(rows, vec.N(b.Lanes))
	})
}

var drain = vec.Kernel{
	Name:     "Drain",
	Doc:      "adds src[i] to dst[i] and clears it, for each i in dst.",
	Params:   "dst []float64, src []T",
	LaneSize: 8,
	Requires: []string{"len(dst)%lanes == 0", "len(src) >= len(dst)"},
	Body: func(b *vec.Builder) {
		dst, src, zero := b.Slice("dst"), b.Slice("src"), b.Zero()
		b.Chunks(b.Len("dst"), b.Lanes, func() {
			b.Store(dst, b.Add(b.Load(src), b.Load(dst)))
			b.Store(src, zero)
			b.Advance(dst, vec.N(b.Lanes))
			b.Advance(src, vec.N(b.Lanes))
		})
	},
}

var quantile = vec.Kernel{
	Name: "Quantile",
	Doc: `returns the greatest magnitude in x that has a mass of at most target below it, by
comparing all with all. The first split values have the mass first, the others up to count
have the mass second, and the rest must be 0.`,
	Params:   "x []float64, split, count int, first, second, target float64",
	Result:   "float64",
	LaneSize: 8,
	Requires: []string{"len(x)%lanes == 0 && 0 <= split && split <= count && count <= len(x)"},
	Body: func(b *vec.Builder) {
		x, left, greatest := b.Slice("x"), b.Len("x"), b.Zero()
		for _, n := range []int{3, 2, 1} {
			b.Chunks(left, n*b.Lanes, func() {
				sums, own, others := b.Zeros(n), loadStrip(b, x, n, vec.Tail{}), b.Slice("x")
				for k := range own {
					own[k] = b.Abs(own[k])
				}
				weigh := func(values vec.Int, mass vec.Vec) {
					b.Repeat(values, func() {
						other := b.Abs(b.Broadcast(others))
						for k, sum := range sums {
							b.Set(sum, b.Add(sum, b.Select(b.Less(other, own[k]), mass, b.Const(0))))
						}
						b.Advance(others, vec.N(1))
					})
				}
				weigh(b.Int("split"), b.Scalar("first"))
				weigh(b.SubInt(b.Int("count"), b.Int("split")), b.Scalar("second"))
				for k, sum := range sums {
					b.Set(greatest, b.Max(greatest, b.Select(b.Less(b.Scalar("target"), sum), b.Const(0), own[k])))
				}
				b.Advance(x, vec.N(n*b.Lanes))
			})
		}
		b.Return(b.Reduce(b.Max, greatest))
	},
}

var bisectQuantile = vec.Kernel{
	Name: "BisectQuantile",
	Doc: `returns the greatest magnitude in x and y that has a mass of at least wanted at or above
it. A value of x has the mass first, and one of y the mass second. None may be NaN.`,
	Params:   "x, y []float64, first, second, wanted float64",
	Result:   "float64",
	LaneSize: 8,
	Requires: []string{"0 < wanted && wanted <= first*float64(len(x))+second*float64(len(y))"},
	// It bisects the magnitudes' bits, which sort as they do, and moves each new end on to a
	// magnitude that occurs. So it takes about log₂ of their number steps, and never over 64.
	Body: func(b *vec.Builder) {
		low, high, steps := b.Zero(), b.Copy(b.Const(math.Inf(1))), b.CopyInt(vec.N(64))
		b.DoWhile(vec.Positive(steps), func() {
			pivot := b.SubBits(high, b.ShiftRight(b.SubBits(high, low), 1))
			mass, under, over := b.Zero(), b.Copy(low), b.Copy(high)
			for _, list := range [][2]string{{"x", "first"}, {"y", "second"}} {
				values, each := b.Slice(list[0]), b.Scalar(list[1])
				b.Sweep(b.Len(list[0]), 1, []vec.Ptr{values}, func(_ int, tail vec.Tail) {
					v := b.Abs(b.LoadTail(values, tail)) // the zeros of a tail lie under any pivot
					less := b.Less(v, pivot)
					b.Set(mass, b.Add(mass, b.Select(less, b.Const(0), each)))
					b.Set(under, b.Max(under, b.Select(less, v, low)))
					b.Set(over, b.Min(over, b.Select(less, high, v)))
				})
			}
			short := b.Less(b.Reduce(b.Add, mass), b.Scalar("wanted"))
			b.Set(low, b.Select(short, low, b.Reduce(b.Min, over)))
			b.Set(high, b.Select(short, b.Reduce(b.Max, under), high))
			b.IfElse(vec.Positive(b.Bits(b.Less(low, high))), func() { b.Increase(steps, vec.N(-1)) }, func() { b.SetInt(steps, vec.N(0)) })
		})
		b.Return(low)
	},
}

var addTo = vec.Kernel{
	Name:     "AddTo",
	Doc:      "adds src[i] to dst[i], for each i in dst.",
	Params:   "dst, src []float64",
	LaneSize: 8,
	Requires: []string{"len(src) >= len(dst)"},
	Body:     func(b *vec.Builder) { joinInto(b, b.Add) },
}

func joinInto(b *vec.Builder, op func(x, y vec.Vec) vec.Vec) {
	dst, src := b.Slice("dst"), b.Slice("src")
	b.Sweep(b.Len("dst"), 1, []vec.Ptr{dst, src}, func(_ int, tail vec.Tail) {
		b.StoreTail(dst, op(b.LoadTail(dst, tail), b.LoadTail(src, tail)), tail)
	})
}
