package kernels

import (
	"fmt"

	"github.com/simdist/simdist/gen/internal/vec"
)

// The family "series" fuses steps of the families "window" and "reduce", for
// items of one axis. There a row is whole as soon as its prefix is, and can be
// used from the registers: storing it would take longer than computing it.
func init() {
	register("series", slideCorrelations, minSquaredDistances, minCorrelationDistances, collectEntries, collectSquares, collectCorrelations,
		sumSquareGaussians, sumCorrelationGaussians)
}

// A series is the sliding sums along the diagonals of x and y, which a kernel
// finishes in its own way.
type series struct {
	slidingSum
	b      *vec.Builder
	x, y   vec.Ptr
	values *strip // at y
	// distances returns a function from a vector of a row's sums to its entries.
	distances func() func(k int, sum vec.Vec) vec.Vec
}

func newSeries(b *vec.Builder, left vec.Int) *series {
	s := &series{b: b, x: b.Slice("x"), y: b.Slice("y")}
	s.slidingSum, s.values = alongDiagonals(b, b.Slice("sums"), left, s.x, s.y)
	return s
}

// squares makes the entries raw squared distances.
func (s *series) squares() *series {
	s.term = func() adder { return squaredDifference(s.b, s.x, s.values) }
	s.distances = func() func(int, vec.Vec) vec.Vec {
		return func(_ int, sum vec.Vec) vec.Vec { return sum }
	}
	return s
}

// correlations makes the entries z-normalised ones, in so many registers.
func (s *series) correlations(from base, registers int) *series {
	var p pivots
	var last centred
	m := momentsAt(s.b, s.y, !s.oneBlock)
	s.forward = append(s.forward, m.means, m.scales)
	s.enter = func() { p = loadPivots(s.b, s.x.At(-1), s.y.At(-1), registers) }
	s.term = func() adder {
		last = p.centre(s.x, s.y, s.values)
		return last.addProduct
	}
	s.distances = func() func(int, vec.Vec) vec.Vec { return last.correlate(from, m) }
	return s
}

// each runs the sums, and shows use the entries of one row after another.
func (s *series) each(use func(entries func(k int) vec.Vec)) {
	s.finish = func(sum func(k int) vec.Vec) {
		distance := s.distances()
		use(func(k int) vec.Vec { return distance(k, sum(k)) })
	}
	s.emit(s.b)
}

// planesFit is normsFit for planes that start at a window's first value.
func planesFit(count string) string {
	return fmt.Sprintf("min(xPlane, yPlane, norms) >= 0 && len(x) >= max(norms, 2)*xPlane+%s+window-1 && "+
		"len(y) >= max(norms, 2)*yPlane+%[1]s+window+4*lanes-2", count)
}

var slideCorrelations = vec.Kernel{
	Name: "SlideCorrelations",
	Doc: `is SlideProducts into sums, about pivots in x and y themselves, and then
Correlate from window − 1 places on in x and y.`,
	Params:   "dst, sums, x, y []T, window, xPlane, yPlane, norms int, size T",
	Requires: []string{wholeRows, "window > 0 && len(sums) >= len(dst)", planesFit("len(dst)/(4*lanes)")},
	Body: func(b *vec.Builder) {
		dst := b.Slice("dst")
		store := func(from base) {
			newSeries(b, b.Len("dst")).correlations(from, b.Registers).each(func(entries func(int) vec.Vec) {
				eachInStrip(b, func(k, at int) { b.Store(dst.At(at), entries(k)) })
				b.Advance(dst, vec.N(stripVectors*b.Lanes))
			})
		}
		b.IfElse(vec.Positive(b.Int("norms")), func() { store(bothNorms) }, func() { store(storedAt(dst)) })
	},
}

const resultsFit = "window > 0 && len(rows)%lanes == 0 && len(columns) >= len(rows)/lanes+4*lanes && len(sums) >= 4*min(len(rows), window*lanes)"

var minSquaredDistances = vec.Kernel{
	Name: "MinSquaredDistances",
	Doc: `is SlideSquares and then TileMinima with a skew of 1, for as many rows as rows
has vectors. It overwrites sums.`,
	Params:   "rows, columns, sums, x, y []T, window int",
	Requires: []string{resultsFit, "len(x) >= len(rows)/lanes+window-1 && len(y) >= len(rows)/lanes+window+4*lanes-2"},
	Body:     func(b *vec.Builder) { newReduction(b, b.Len("rows")).squares().lower() },
}

var minCorrelationDistances = vec.Kernel{
	Name: "MinCorrelationDistances",
	Doc: `is MinSquaredDistances for the entries of SlideCorrelations. If norms is 0, every
window has the norm size.`,
	Params:   "rows, columns, sums, x, y []T, window, xPlane, yPlane, norms int, size T",
	Requires: []string{resultsFit, planesFit("len(rows)/lanes")},
	Body: func(b *vec.Builder) {
		eitherNorms(b, func(from base) { newReduction(b, b.Len("rows")).correlations(from, b.Registers-stripVectors).lower() })
	},
}

// eitherNorms runs body with the windows' own norms or, if norms is 0, with size
// for each.
func eitherNorms(b *vec.Builder, body func(from base)) {
	b.IfElse(vec.Positive(b.Int("norms")), func() { body(bothNorms) }, func() {
		twice := b.Add(b.Scalar("size"), b.Scalar("size"))
		body(func(centred) func(int) vec.Vec { return func(int) vec.Vec { return twice } })
	})
}

const totalsFit = "window > 0 && len(totals) >= 4*lanes && len(sums) >= 4*lanes*min(count, window)"

var sumSquareGaussians = vec.Kernel{
	Name:     "SumSquareGaussians",
	Doc:      "is SlideSquares for count rows, and then StripGaussians into one row of totals. It overwrites sums.",
	Params:   "totals, sums, x, y []T, count, window int, rate T",
	Requires: []string{totalsFit, "len(x) >= count+window-1 && len(y) >= count+window+4*lanes-2"},
	Body: func(b *vec.Builder) {
		b.Flushing(func() { newReduction(b, times(b, b.Int("count"), b.Lanes)).squares().total() })
	},
}

var sumCorrelationGaussians = vec.Kernel{
	Name: "SumCorrelationGaussians",
	Doc: `is SumSquareGaussians for the entries of MinCorrelationDistances or, if tile is not
empty, for those that SlideCorrelations would make of it with no norms.`,
	Params:   "totals, sums, tile, x, y []T, count, window, xPlane, yPlane, norms int, size, rate T",
	Requires: []string{totalsFit, planesFit("count"), "len(tile) == 0 || len(tile) >= count*4*lanes"},
	Body: func(b *vec.Builder) {
		total := func(from base) {
			newReduction(b, times(b, b.Int("count"), b.Lanes)).correlations(from, b.Registers-stripVectors).total()
		}
		b.Flushing(func() {
			b.IfElse(vec.Positive(b.Len("tile")), func() {
				tile := b.Slice("tile")
				total(func(c centred) func(int) vec.Vec {
					b.Advance(tile, vec.N(stripVectors*b.Lanes))
					return storedAt(tile.At(-stripVectors * b.Lanes))(c)
				})
			}, func() { eitherNorms(b, total) })
		})
	},
}

// total adds the Gaussians of each row to the totals, which stay in memory.
func (s *series) total() {
	b := s.b
	s.each(func(entries func(int) vec.Vec) {
		totals, together := b.Slice("totals"), b.Registers/8
		for first := 0; first < stripVectors; first += together {
			exponents := make([]vec.Vec, together)
			for k := range exponents {
				exponents[k] = b.Mul(entries(first+k), b.Scalar("rate"))
			}
			scales, powers := b.Exp2(exponents...)
			for k, power := range powers {
				at := totals.At((first + k) * b.Lanes)
				b.Store(at, b.FMA(scales[k], power, b.Load(at)))
			}
		}
	})
}

// collectedFit leaves room for a record of each row, and one more that is being written.
const collectedFit = "len(found) >= (len(rows)+1)*6*lanes"

var collectEntries = vec.Kernel{
	Name: "CollectEntries",
	Doc: `copies to found each row i of the tile that has an entry l under rows[i] or under
columns[i·skew+l]. A record is the row's four vectors, a fifth that starts with i, and a
sixth that is negative in the lanes of such entries. A record with −1 for i ends the list. No limit may be +Inf.`,
	Params:   "found, rows, columns, tile []T, skew int",
	Requires: []string{collectedFit, "skew >= 0 && len(tile) >= 4*lanes*len(rows) && len(columns) >= (len(rows)-1)*skew+4*lanes"},
	Body: func(b *vec.Builder) {
		c, tile := newCollector(b, b.Int("skew")), b.Slice("tile")
		b.Repeat(b.Len("rows"), func() {
			c.row(func(k int) vec.Vec { return b.Load(tile.At(k * b.Lanes)) })
			b.Advance(tile, vec.N(stripVectors*b.Lanes))
		})
		c.end()
	},
}

const limitsFit = collectedFit + " && window > 0 && len(columns) >= len(rows)+4*lanes-1 && len(sums) >= 4*lanes*min(len(rows), window)"

var collectSquares = vec.Kernel{
	Name:     "CollectSquares",
	Doc:      "is SlideSquares and then CollectEntries with a skew of 1. It overwrites sums.",
	Params:   "found, rows, columns, sums, x, y []T, window int",
	Requires: []string{limitsFit, "len(x) >= len(rows)+window-1 && len(y) >= len(rows)+window+4*lanes-2"},
	Body: func(b *vec.Builder) {
		c := newCollector(b, vec.N(1))
		newReduction(b, times(b, b.Len("rows"), b.Lanes)).squares().each(c.row)
		c.end()
	},
}

var collectCorrelations = vec.Kernel{
	Name:     "CollectCorrelations",
	Doc:      "is CollectSquares for the entries of MinCorrelationDistances.",
	Params:   "found, rows, columns, sums, x, y []T, window, xPlane, yPlane, norms int, size T",
	Requires: []string{limitsFit, planesFit("len(rows)")},
	Body: func(b *vec.Builder) {
		c := newCollector(b, vec.N(1))
		eitherNorms(b, func(from base) {
			newReduction(b, times(b, b.Len("rows"), b.Lanes)).correlations(from, b.Registers-stripVectors).each(c.row)
		})
		c.end()
	},
}

// A collector writes every row to the next record, and keeps it by moving on. That
// costs less than holding the row in registers until the branch is decided.
type collector struct {
	b                    *vec.Builder
	found, rows, columns vec.Ptr
	skew                 vec.Int
	number               vec.Vec
}

func newCollector(b *vec.Builder, skew vec.Int) *collector {
	return &collector{b, b.Slice("found"), b.Slice("rows"), b.Slice("columns"), skew, b.Zero()}
}

func (c *collector) end() { c.b.StoreFirst(c.found.At(stripVectors*c.b.Lanes), c.b.Const(-1)) }

func (c *collector) row(entries func(k int) vec.Vec) {
	b := c.b
	record, limit := c.found, b.Broadcast(c.rows)
	var margin vec.Vec
	eachInStrip(b, func(k, at int) {
		entry := entries(k)
		excess := b.Sub(entry, b.Max(limit, b.Load(c.columns.At(at))))
		b.Store(record.At(at), entry)
		if k > 0 {
			excess = b.Min(margin, excess)
		}
		margin = excess
	})
	b.If(vec.Positive(b.Bits(b.Less(margin, b.Const(0)))), func() {
		b.StoreFirst(record.At(stripVectors*b.Lanes), c.number)
		b.Store(record.At((stripVectors+1)*b.Lanes), margin)
		b.Advance(c.found, vec.N((stripVectors+2)*b.Lanes))
	})
	b.Set(c.number, b.Add(c.number, b.Const(1)))
	b.Advance(c.rows, vec.N(1))
	b.Advance(c.columns, c.skew)
}

// newReduction returns a series with a row for each vector in so many values.
func newReduction(b *vec.Builder, values vec.Int) *series {
	s := newSeries(b, times(b, values, stripVectors))
	s.oneBlock = true
	return s
}

// lower keeps the minima of a row's columns in registers. From one row to the
// next they slide by a lane: one column is done, and one is new.
func (s *series) lower() {
	b := s.b
	rows, columns := b.Slice("rows"), b.Slice("columns")
	carried := loadTileRow(b, columns)
	s.each(func(entries func(int) vec.Vec) {
		least := b.Load(rows)
		for k, column := range carried {
			entry := entries(k)
			b.Set(column, b.Min(column, entry))
			least = b.Min(entry, least)
		}
		b.Store(rows, least)
		b.StoreFirst(columns, carried[0])
		for k, next := range append(carried[1:], b.Broadcast(columns.At(stripVectors*b.Lanes))) {
			b.Set(carried[k], b.Slide(carried[k], next, 1))
		}
		b.Advance(rows, vec.N(b.Lanes))
		b.Advance(columns, vec.N(1))
	})
	storeStrip(b, columns, carried, vec.Tail{})
}
