package kernels

import "github.com/simdist/simdist/gen/vec"

// The family "reduce" takes the tiles of the family "window", while they are in
// cache, to sums and minima by row and by column.
func init() {
	register("reduce", tileGaussians, tileLadder, tileMinima, firstBelow, foldSums, foldMinima, drain, addTo, lowerTo)
}

const (
	wholeTile = "len(tile)%(4*lanes) == 0 && skew >= 0"
	// tileColumns counts the columns that a tile touches.
	tileColumns = "(len(tile)/(4*lanes)-1)*skew+4*lanes"
)

// eachClass calls do for each class of a tile's rows that are a multiple of
// b.Lanes apart, with the tile's entries from its first row on. In a skewed tile
// their columns differ by whole vectors. Those of the very next row overlap by
// parts of vectors, and a load of them would have to wait for the stores.
func eachClass(b *vec.Builder, rows, columns vec.Ptr, do func(tile, rows, columns vec.Ptr, left vec.Int)) {
	tile, left, classes, width := b.Slice("tile"), b.Len("tile"), b.CopyInt(vec.N(b.Lanes)), stripVectors*b.Lanes
	b.Chunks(classes, 1, func() {
		b.If(vec.Positive(left), func() { do(b.CopyPtr(tile), b.CopyPtr(rows), b.CopyPtr(columns), b.CopyInt(left)) })
		b.Advance(tile, vec.N(width))
		b.Advance(rows, vec.N(b.Lanes))
		b.Advance(columns, b.Int("skew"))
		b.Increase(left, vec.N(-width))
	})
}

// eachInClass runs body for n rows of a class at a time, while there are as many.
func eachInClass(b *vec.Builder, n int, tile, rows, columns vec.Ptr, left vec.Int, body func()) {
	size, shift := stripVectors*b.Lanes*b.Lanes, times(b, b.Int("skew"), n*b.Lanes)
	b.While(vec.AtLeast(left, vec.N((n-1)*size+1)), func() {
		body()
		b.Advance(tile, vec.N(n*size))
		b.Advance(rows, vec.N(n*b.Lanes*b.Lanes))
		b.Advance(columns, shift)
		b.Increase(left, vec.N(-n*size))
	})
}

// joinStrip joins a strip into its row's vector and into its columns.
func joinStrip(b *vec.Builder, op func(x, y vec.Vec) vec.Vec, strip []vec.Vec, row, columns vec.Ptr) {
	eachInStrip(b, func(k, at int) { b.Store(columns.At(at), op(strip[k], b.Load(columns.At(at)))) })
	b.Store(row, op(b.Combine(op, strip), b.Load(row)))
}

var tileGaussians = vec.Kernel{
	Name: "TileGaussians",
	Doc: `adds 2^(rate·entry), for entry l of row i of the tile, to columns[i·skew+l]
and to a lane of vector i of rows. The exponential is within 2 ULP, and may be 0
where it is under twice the least normal number.`,
	Params:   "rows, columns, tile []T, skew int, rate T",
	Requires: []string{wholeTile, "len(rows) >= len(tile)/4", "len(columns) >= " + tileColumns},
	Body: func(b *vec.Builder) {
		b.Flushing(func() {
			eachClass(b, b.Slice("rows"), b.Slice("columns"), func(tile, rows, columns vec.Ptr, left vec.Int) {
				// One row's exponentials are too few to fill the pipelines.
				for n := b.Registers / 16; n > 0; n-- {
					eachInClass(b, n, tile, rows, columns, left, func() { addGaussians(b, n, tile, rows, columns) })
				}
			})
		})
	},
}

// gaussians returns the terms of n rows of a class, each as two factors.
func gaussians(b *vec.Builder, n int, tile vec.Ptr) (scales, powers []vec.Vec) {
	var exponents []vec.Vec
	rate := b.Scalar("rate")
	for i := range n {
		row := tile.At(i * stripVectors * b.Lanes * b.Lanes)
		eachInStrip(b, func(_, at int) { exponents = append(exponents, b.Mul(rate, b.Load(row.At(at)))) })
	}
	return b.Exp2(exponents...)
}

func addGaussians(b *vec.Builder, n int, tile, rows, columns vec.Ptr) {
	scales, powers := gaussians(b, n, tile)
	for i := range n {
		scales, powers, row := scales[i*stripVectors:], powers[i*stripVectors:], rows.At(i*b.Lanes*b.Lanes)
		columns := columns.Index(times(b, b.Int("skew"), i*b.Lanes))
		sum := b.Load(row)
		eachInStrip(b, func(k, at int) {
			sum = b.FMA(scales[k], powers[k], sum)
			b.Store(columns.At(at), b.FMA(scales[k], powers[k], b.Load(columns.At(at))))
		})
		b.Store(row, sum)
	}
}

var tileLadder = vec.Kernel{
	Name: "TileLadder",
	Doc: `is TileGaussians for the last of rungs results, which are rowStep and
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
			eachClass(b, rows, columns, func(tile, rows, columns vec.Ptr, left vec.Int) {
				eachInClass(b, 1, tile, rows, columns, left, func() { descendLadder(b, tile, b.CopyPtr(rows), b.CopyPtr(columns)) })
			})
		})
	},
}

func descendLadder(b *vec.Builder, tile, rows, columns vec.Ptr) {
	terms, powers := gaussians(b, 1, tile)
	for k, power := range powers {
		terms[k] = b.Mul(terms[k], power)
	}
	joinStrip(b, b.Add, terms, rows, columns)
	b.Repeat(b.SubInt(b.Int("rungs"), vec.N(1)), func() {
		for _, term := range terms {
			square := b.Mul(term, term)
			b.Set(term, b.Mul(square, square))
		}
		b.Advance(rows, times(b, b.Int("rowStep"), -1))
		b.Advance(columns, times(b, b.Int("columnStep"), -1))
		joinStrip(b, b.Add, terms, rows, columns)
	})
}

var tileMinima = vec.Kernel{
	Name: "TileMinima",
	Doc: `lowers columns[i·skew+l], and a lane of vector i of rows, to entry l of row i
of the tile where that is less.`,
	Params:   "rows, columns, tile []T, skew int",
	Requires: []string{wholeTile, "len(rows) >= len(tile)/4", "len(columns) >= " + tileColumns},
	Body: func(b *vec.Builder) {
		eachClass(b, b.Slice("rows"), b.Slice("columns"), func(tile, rows, columns vec.Ptr, left vec.Int) {
			b.IfElse(vec.Equal(b.Int("skew"), vec.N(1)), func() { carryMinima(b, tile, rows, columns, left) }, func() {
				eachInClass(b, 1, tile, rows, columns, left, func() { joinStrip(b, b.Min, loadTileRow(b, tile), rows, columns) })
			})
		})
	},
}

// carryMinima keeps the columns that a row shares with the next of its class in
// registers, and so stores one vector of them for each row.
func carryMinima(b *vec.Builder, tile, rows, columns vec.Ptr, left vec.Int) {
	carried := loadStrip(b, columns, stripVectors-1, vec.Tail{})
	eachInClass(b, 1, tile, rows, columns, left, func() {
		strip := loadTileRow(b, tile)
		b.Store(columns, b.Min(carried[0], strip[0]))
		for k, next := range append(carried[1:], b.Load(columns.At(len(carried)*b.Lanes))) {
			b.Set(carried[k], b.Min(next, strip[k+1]))
		}
		b.Store(rows, b.Min(b.Combine(b.Min, strip), b.Load(rows)))
	})
	storeStrip(b, columns, carried, vec.Tail{})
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

var addTo = vec.Kernel{
	Name:     "AddTo",
	Doc:      "adds src[i] to dst[i], for each i in dst.",
	Params:   "dst, src []float64",
	LaneSize: 8,
	Requires: []string{"len(src) >= len(dst)"},
	Body:     func(b *vec.Builder) { joinInto(b, b.Add) },
}

var lowerTo = vec.Kernel{
	Name:     "LowerTo",
	Doc:      "lowers dst[i] to src[i] where that is less, for each i in dst.",
	Params:   "dst, src []float64",
	LaneSize: 8,
	Requires: []string{"len(src) >= len(dst)"},
	Body:     func(b *vec.Builder) { joinInto(b, b.Min) },
}

func joinInto(b *vec.Builder, op func(x, y vec.Vec) vec.Vec) {
	dst, src := b.Slice("dst"), b.Slice("src")
	b.Sweep(b.Len("dst"), 1, []vec.Ptr{dst, src}, func(_ int, tail vec.Tail) {
		b.StoreTail(dst, op(b.LoadTail(dst, tail), b.LoadTail(src, tail)), tail)
	})
}
