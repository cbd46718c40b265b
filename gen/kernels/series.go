package kernels

import "github.com/simdist/simdist/gen/vec"

// The family "series" fuses steps of the families "window" and "reduce", for
// items of one axis. There a row is whole as soon as its prefix is, and can be
// used from the registers: storing it would take longer than computing it.
func init() {
	register("series", slideCorrelations, leastSquares, leastCorrelations)
}

// A series is the sliding sums along the diagonals of x and y, which a kernel
// finishes in its own way.
type series struct {
	slidingSum
	b    *vec.Builder
	x, y vec.Ptr
	// distances returns a function from a vector of a row's sums to its entries.
	distances func() func(k int, sum vec.Vec) vec.Vec
}

func newSeries(b *vec.Builder, left vec.Int) *series {
	s := &series{b: b, x: b.Slice("x"), y: b.Slice("y")}
	s.slidingSum = alongDiagonals(b, b.Slice("sums"), left, s.x, s.y)
	return s
}

// squares makes the entries raw squared distances.
func (s *series) squares() *series {
	s.add = func(sums []vec.Vec) { addSquares(s.b, sums, s.x, s.y) }
	s.distances = func() func(int, vec.Vec) vec.Vec {
		return func(_ int, sum vec.Vec) vec.Vec { return sum }
	}
	return s
}

// correlations makes the entries z-normalised ones. They start from the norms
// that lie so many planes on or, if there are none, from what base returns.
// The caller leaves it so many registers.
func (s *series) correlations(norms func() vec.Int, base func(k int) vec.Vec, registers int) *series {
	b := s.b
	var p pivots
	s.enter = func() { p = loadPivots(b, s.x.At(-1), s.y.At(-1), registers) }
	s.add = func(sums []vec.Vec) { p.addProducts(sums, s.x, s.y) }
	s.distances = func() func(int, vec.Vec) vec.Vec {
		back := b.SubInt(vec.N(1), b.Int("window"))
		return p.correlate(b.CopyPtr(s.x.Index(back)), b.CopyPtr(s.y.Index(back)), norms, base)
	}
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

var slideCorrelations = vec.Kernel{
	Name:     "SlideCorrelations",
	Doc:      "is SlideProducts into sums, about pivots in x and y themselves, and then Correlate.",
	Params:   "dst, sums, x, y []T, window, xPlane, yPlane, norms int, size T",
	Requires: []string{wholeRows, termsFit, "len(sums) >= len(dst)", normsFit},
	Body: func(b *vec.Builder) {
		withOrWithoutNorms(b, func(norms func() vec.Int) {
			dst := b.Slice("dst")
			base := func(k int) vec.Vec { return b.Load(dst.At(k * b.Lanes)) }
			newSeries(b, b.Len("dst")).correlations(norms, base, b.Registers).each(func(entries func(int) vec.Vec) {
				eachInStrip(b, func(k, at int) { b.Store(dst.At(at), entries(k)) })
				b.Advance(dst, vec.N(stripVectors*b.Lanes))
			})
		})
	},
}

var seriesFits = []string{
	"window > 0 && len(rows)%lanes == 0 && len(columns) >= len(rows)/lanes+4*lanes", "len(sums) >= 4*min(len(rows), window*lanes)",
	"len(x) >= len(rows)/lanes+window-1 && len(y) >= len(rows)/lanes+window+4*lanes-2",
}

var leastSquares = vec.Kernel{
	Name: "LeastSquares",
	Doc: `is SlideSquares and then TileMinima with a skew of 1, for as many rows as rows
has vectors. It overwrites sums.`,
	Params:   "rows, columns, sums, x, y []T, window int",
	Requires: seriesFits,
	Body:     func(b *vec.Builder) { newReduction(b).squares().lower() },
}

var leastCorrelations = vec.Kernel{
	Name:   "LeastCorrelations",
	Doc:    "is LeastSquares for the entries of SlideCorrelations, with the norms three planes on.",
	Params: "rows, columns, sums, x, y []T, window, xPlane, yPlane int, size T",
	Requires: append([]string{
		"min(xPlane, yPlane) >= 0 && len(x) >= 3*xPlane+len(rows)/lanes && len(y) >= 3*yPlane+len(rows)/lanes+4*lanes-1",
	}, seriesFits...),
	Body: func(b *vec.Builder) {
		newReduction(b).correlations(func() vec.Int { return vec.N(3) }, nil, b.Registers-stripVectors).lower()
	},
}

// newReduction returns a series with a row for each vector of rows.
func newReduction(b *vec.Builder) *series {
	s := newSeries(b, times(b, b.Len("rows"), stripVectors))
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
