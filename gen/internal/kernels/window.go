package kernels

import (
	"slices"

	"github.com/simdist/simdist/gen/internal/vec"
)

// The family "window" fills tiles with the squared distances between windows.
// A row of a tile is a strip of four vectors, enough to hide the latency of a
// running sum. Entry l of row i pairs place i of x with place i + l of y, so that
// each lane follows a diagonal of the table of all pairs.
func init() {
	register("window", slideSquares, slideProducts, correlate, channelSquares, slideSums, weighSums)
}

const stripVectors = 4

// eachInStrip calls do for each vector of a strip, with its offset.
func eachInStrip(b *vec.Builder, do func(k, at int)) {
	for k := range stripVectors {
		do(k, k*b.Lanes)
	}
}

func loadTileRow(b *vec.Builder, p vec.Ptr) []vec.Vec {
	return loadStrip(b, p, stripVectors, vec.Tail{})
}

// A slidingSum is sums of terms over a window that slides down the rows of dst.
//
// The rows go in blocks of a window's length. All of a block's windows hold its
// last term, the pivot, so each is a suffix of the block plus a prefix of the
// next. Nothing is subtracted: there is no drift, and a spike or an infinity
// stays within the windows that hold it.
type slidingSum struct {
	dst        vec.Ptr
	step, left vec.Int // from one row to the next, and over all the rows
	// move goes to another term, n on, or back if sign is −1.
	move func(n vec.Int, sign int)
	// enter may prepare a block, just past its pivot.
	enter func()
	// both are the strips that every term reads, and forward those that only finish does.
	both, forward []*strip
	// term begins the current term, and returns what adds its vector k to a sum.
	term func() adder
	// finish, if set, takes each row in turn, after its last term has begun. Only
	// suffixes are then stored, and with oneBlock each block's over the one before.
	finish   func(sum func(k int) vec.Vec)
	oneBlock bool
}

type adder func(k int, sum vec.Vec)

func (add adder) toAll(sums []vec.Vec) {
	for k, sum := range sums {
		add(k, sum)
	}
}

func (s slidingSum) emit(b *vec.Builder) {
	window, one, back := b.Int("window"), vec.N(1), times(b, s.step, -1)
	block := b.MulInt(window, s.step)
	b.While(vec.Positive(s.left), func() {
		s.move(window, 1)
		if s.enter != nil {
			s.enter()
		}
		for _, values := range s.both {
			values.seek(-1)
		}
		sums, at := b.Zeros(stripVectors), b.CopyInt(block)
		previous := func() {
			s.move(one, -1)
			for _, values := range s.both {
				values.step(-1)
			}
			s.term().toAll(sums)
			b.Increase(at, back)
		}
		b.While(vec.Less(s.left, at), previous) // a last block has fewer rows than terms
		end := b.CopyInt(at)
		b.DoWhile(vec.Positive(at), func() {
			previous()
			storeStrip(b, s.dst.Index(at), sums, vec.Tail{})
		})

		s.move(window, 1)
		s.move(one, -1)
		for _, values := range slices.Concat(s.both, s.forward) {
			values.seek(0)
		}
		if s.finish != nil {
			s.term()
			s.finish(func(k int) vec.Vec { return sums[k] })
		}
		s.addPrefixes(b, end)
		s.move(window, -1)
		s.move(vec.N(2), 1)
		if !s.oneBlock {
			b.Advance(s.dst, block)
		}
		b.SetInt(s.left, b.SubInt(s.left, block))
	})
}

// addPrefixes goes from the pivot through the rows after the first, up to end.
func (s slidingSum) addPrefixes(b *vec.Builder, end vec.Int) {
	sums, at := b.Zeros(stripVectors), b.CopyInt(s.step)
	b.While(vec.Less(at, end), func() {
		s.move(vec.N(1), 1)
		for _, values := range slices.Concat(s.both, s.forward) {
			values.step(1)
		}
		add, row := s.term(), s.dst.Index(at)
		sum := func(k int) vec.Vec {
			add(k, sums[k])
			return b.Add(sums[k], b.Load(row.At(k*b.Lanes)))
		}
		if s.finish != nil {
			s.finish(sum)
		} else {
			eachInStrip(b, func(k, at int) { b.Store(row.At(at), sum(k)) })
		}
		b.Increase(at, s.step)
	})
}

// times returns n·factor, and a constant where both are.
func times(b *vec.Builder, n vec.Int, factor int) vec.Int {
	switch {
	case n.Constant():
		return vec.N(n.Value * factor)
	case factor == 1:
		return n
	}
	return b.MulInt(n, vec.N(factor))
}

// alongDiagonals returns a sliding sum into a tile, whose terms are at x and y, and
// the strip at y.
func alongDiagonals(b *vec.Builder, dst vec.Ptr, size vec.Int, x, y vec.Ptr) (slidingSum, *strip) {
	values := newStrip(b, true, func() vec.Ptr { return y })
	return slidingSum{
		both: []*strip{values},
		dst:  dst, step: vec.N(stripVectors * b.Lanes), left: size,
		move: func(n vec.Int, sign int) {
			n = times(b, n, sign)
			b.Advance(x, n)
			b.Advance(y, n)
		},
	}, values
}

func squaredDifference(b *vec.Builder, x vec.Ptr, y *strip) adder {
	value, others := b.Broadcast(x), y.vectors()
	return func(k int, sum vec.Vec) {
		difference := b.Sub(value, others(k))
		b.Accumulate(sum, difference, difference)
	}
}

const (
	wholeRows = "len(dst)%(4*lanes) == 0"
	// pivotsFit holds for the pivots of x and y, one for each block of rows.
	pivotsFit = "len(xPivots) >= pivotReach(len(dst)/(4*lanes), window) && len(yPivots) >= pivotReach(len(dst)/(4*lanes), window)+4*lanes-1"
	termsFit  = "window > 0 && len(x) >= len(dst)/(4*lanes)+window-1 && len(y) >= len(dst)/(4*lanes)+window+4*lanes-2"
	normsFit  = "min(xPlane, yPlane, norms) >= 0 && len(x) >= max(norms, 2)*xPlane+len(dst)/(4*lanes) && len(y) >= max(norms, 2)*yPlane+len(dst)/(4*lanes)+4*lanes-1"
)

var slideSquares = vec.Kernel{
	Name: "SlideSquares",
	Doc: `stores in entry l of row i of dst the sum of (x[i+k] − y[i+l+k])² over
k < window. A row is four vectors.`,
	Params:   "dst, x, y []T, window int",
	Requires: []string{wholeRows, termsFit},
	Body: func(b *vec.Builder) {
		x, y := b.Slice("x"), b.Slice("y")
		s, values := alongDiagonals(b, b.Slice("dst"), b.Len("dst"), x, y)
		s.term = func() adder { return squaredDifference(b, x, values) }
		s.emit(b)
	},
}

var channelSquares = vec.Kernel{
	Name: "ChannelSquares",
	Doc: `stores in entry l of row i of dst the sum of (x[i+c·xPlane] − y[i+l+c·yPlane])²
over c < channels.`,
	Params: "dst, x, y []T, channels, xPlane, yPlane int",
	Requires: []string{
		wholeRows, "channels > 0 && min(xPlane, yPlane) >= 0",
		"len(x) >= (channels-1)*xPlane+len(dst)/(4*lanes)", "len(y) >= (channels-1)*yPlane+len(dst)/(4*lanes)+4*lanes-1",
	},
	Body: func(b *vec.Builder) {
		dst, x, y := b.Slice("dst"), b.Slice("x"), b.Slice("y")
		channels, xPlane, yPlane := b.Int("channels"), b.Int("xPlane"), b.Int("yPlane")
		b.Chunks(b.Len("dst"), stripVectors*b.Lanes, func() {
			sums, xAt, yAt := b.Zeros(stripVectors), b.CopyPtr(x), b.CopyPtr(y)
			b.Repeat(channels, func() {
				squaredDifference(b, xAt, newStrip(b, false, func() vec.Ptr { return yAt })).toAll(sums)
				b.Advance(xAt, xPlane)
				b.Advance(yAt, yPlane)
			})
			storeStrip(b, dst, sums, vec.Tail{})
			b.Advance(dst, vec.N(stripVectors*b.Lanes))
			b.Advance(x, vec.N(1))
			b.Advance(y, vec.N(1))
		})
	},
}

var slideSums = vec.Kernel{
	Name: "SlideSums",
	Doc: `replaces each of the first count rows by the sum of window rows from it on.
The rows are step apart.`,
	Params:   "rows []T, step, count, window int",
	Requires: []string{"step >= 4*lanes && window > 0", "len(rows) >= (count+window-2)*step+4*lanes"},
	Body: func(b *vec.Builder) {
		term, step := b.Slice("rows"), b.Int("step")
		back := times(b, step, -1)
		slidingSum{
			dst: b.Slice("rows"), step: step, left: b.MulInt(b.Int("count"), step),
			move: func(n vec.Int, sign int) {
				by := map[int]vec.Int{1: step, -1: back}[sign]
				if n != vec.N(1) {
					by = b.MulInt(by, n)
				}
				b.Advance(term, by)
			},
			term: func() adder {
				return func(k int, sum vec.Vec) { b.Set(sum, b.Add(sum, b.Load(term.At(k*b.Lanes)))) }
			},
		}.emit(b)
	},
}

var weighSums = vec.Kernel{
	Name:     "WeighSums",
	Doc:      "is SlideSums with a weight for each row of the window, and so a cost for each.",
	Params:   "rows, weights []T, step, count int",
	Requires: []string{"step >= 4*lanes && len(weights) > 0", "len(rows) >= (count+len(weights)-2)*step+4*lanes"},
	Body: func(b *vec.Builder) {
		rows, step, count := b.Slice("rows"), b.Int("step"), b.Int("count")
		for _, together := range []int{2, 1} {
			b.Chunks(count, together, func() {
				sums := [][]vec.Vec{b.Zeros(stripVectors), b.Zeros(stripVectors)}[:together]
				term, weights := b.CopyPtr(rows), b.Slice("weights")
				b.Repeat(b.Len("weights"), func() {
					weight := b.Broadcast(weights)
					for i, from := range []vec.Ptr{term, term.Index(step)}[:together] {
						eachInStrip(b, func(k, at int) { b.Accumulate(sums[i][k], weight, b.Load(from.At(at))) })
					}
					b.Advance(term, step)
					b.Advance(weights, vec.N(1))
				})
				for _, strip := range sums {
					storeStrip(b, rows, strip, vec.Tail{})
					b.Advance(rows, step)
				}
			})
		}
	},
}
