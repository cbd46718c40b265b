// Exact search under DTW by a cascade of lower bounds (Rakthanmanon et al. 2012). The
// candidates are taken in the order of LB_Keogh, so that the limit falls early. Those
// under it face LB_Improved, and the rest are warped until every path passes the limit.

package warp

import (
	"cmp"
	"context"
	"math"
	"slices"
	"sync"

	"github.com/simdist/simdist/asm"
	"github.com/simdist/simdist/grid"
	"github.com/simdist/simdist/internal/base/isa"
	"github.com/simdist/simdist/internal/base/num"
	"github.com/simdist/simdist/internal/base/scratch"
	"github.com/simdist/simdist/internal/engine"
)

// A candidate is a series, by its place, with a lower bound on its squared distance.
type candidate struct {
	bound float64
	place int
}

var spareCandidates = sync.Pool{New: func() any { return new([]candidate) }}

// Scan implements [engine.Scanner].
func (b *batch[T]) Scan(ctx context.Context, query int, items engine.Batch, part engine.Span, found engine.Collector) error {
	x, ys := b.items[query], items.(*batch[T]).items
	bounds := newBounds(b.set, x, b.radius)
	defer bounds.memory.Release()
	spare := spareCandidates.Get().(*[]candidate)
	defer spareCandidates.Put(spare)

	candidates, limit := (*spare)[:0], squaredLimit(x, found.Limit())
	for j := part.Start; j < part.End; j++ {
		if bound := bounds.keogh(ys[j]); bound <= limit {
			candidates = append(candidates, candidate{bound, j})
		}
	}
	*spare = candidates
	q := queue[T]{Engine: b.Engine, x: x, limit: limit}
	offer := func(place int, distance float64) {
		found.Offer(place, distance)
		q.limit = squaredLimit(x, found.Limit())
	}
	// Most candidates fall to the first few distances, and need never be sorted.
	for size := isa.Lanes[T](b.set); len(candidates) > 0; size *= 8 {
		next := min(size, len(candidates))
		sortLeast(candidates, next)
		for _, c := range candidates[:next] {
			if y := ys[c.place]; c.bound <= q.limit && (q.limit > math.MaxFloat64 || c.bound+bounds.lemire(y) <= q.limit) {
				if err := q.add(ctx, y, c.place, offer); err != nil {
					return err
				}
			}
		}
		candidates = slices.DeleteFunc(candidates[next:], func(c candidate) bool { return c.bound > q.limit })
	}
	return q.drain(ctx, offer)
}

// sortLeast moves the n candidates with the least bounds to the front, in order.
func sortLeast(candidates []candidate, n int) {
	if n > maxInserted {
		slices.SortFunc(candidates, func(a, b candidate) int { return cmp.Compare(a.bound, b.bound) })
		return
	}
	for i, c := range candidates {
		at := min(i, n-1)
		if i >= n && c.bound >= candidates[at].bound {
			continue
		}
		for candidates[i] = candidates[at]; at > 0 && c.bound < candidates[at-1].bound; at-- {
			candidates[at] = candidates[at-1]
		}
		candidates[at] = c
	}
}

// maxInserted is where insertion, at up to n moves a candidate, gives way to a sort.
const maxInserted = 64

// squaredLimit returns the greatest sum of squares, of a bound or of a part of a
// path, that a distance within limit can have. Each of a bound's terms is rounded
// once in T, and its sum once a term, by ε/2 each. The distance's own sum is rounded
// up to 3,200 times where it is in float32 (see newSeries), and a float64 one, however
// long, stays within the promised accuracy. The result is +Inf where a bound might
// overflow T, and never so small that underflow counts.
func squaredLimit[T grid.Float](x series[T], limit float64) float64 {
	rounding := num.Epsilon[T]()*float64(len(x.data)+4) + 2*num.Tolerance[T]()
	square := max(limit*limit*(1+rounding), num.Pick[T](0x1p-100, leastSafeSum))
	if square > num.Pick[T](0x1p120, 0x1p1000) {
		return math.Inf(1)
	}
	return square
}

// bounds gives lower bounds on the squared distances from one query.
type bounds[T grid.Float] struct {
	set    isa.Set
	query  series[T]
	radius int
	// own is the query's envelope, and other that of a candidate's projection on it.
	own, other envelope[T]
	memory     scratch.Buffer[T]
}

// An envelope holds the least and the greatest value within the radius of each step.
// Both have room for the radius at each end.
type envelope[T grid.Float] struct{ low, high []T }

func newBounds[T grid.Float](set isa.Set, query series[T], radius int) bounds[T] {
	b := bounds[T]{set: set, query: query, radius: min(radius, query.length-1)}
	size := len(query.data) + 2*b.radius*query.width
	pitch := num.RoundUp(size, maxLanes) // so that no load of an envelope spans two cache lines
	b.memory = scratch.Get[T](4 * pitch)
	part := func(k int) []T { return b.memory.Data[k*pitch:][:size] }
	b.own, b.other = envelope[T]{part(0), part(1)}, envelope[T]{part(2), part(3)}
	copy(b.middle(b.own), query.data)
	b.envelop(b.own)
	return b
}

// middle is where an envelope takes its series.
func (b *bounds[T]) middle(e envelope[T]) []T {
	return e.low[b.radius*b.query.width:][:len(b.query.data)]
}

// envelop turns the series in the middle of e into its envelope. Each round doubles
// the steps that a position covers.
func (b *bounds[T]) envelop(e envelope[T]) {
	width, edge := b.query.width, b.radius*b.query.width
	for i := range edge {
		e.low[edge-1-i], e.low[len(e.low)-edge+i] = e.low[edge-1-i+width], e.low[len(e.low)-edge+i-width]
	}
	copy(e.high, e.low)
	for covered, all := 1, 2*b.radius+1; covered < all; {
		more := min(covered, all-covered)
		covered += more
		asm.WidenEnvelope(b.set, e.low, e.high, len(e.low)-(covered-1)*width, more*width)
	}
}

// keogh returns LB_Keogh (Keogh and Ratanamahatana 2005): a path pairs each step of y
// with a point in the query's envelope. For another length it returns the cost of the
// first and the last cell, which every path holds (LB_Kim).
func (b *bounds[T]) keogh(y series[T]) float64 {
	x := b.query
	if y.length == x.length {
		return float64(asm.EnvelopeDistance(b.set, y.data, b.own.low, b.own.high))
	}
	return float64(asm.SquaredDistance(b.set, x.data[:x.width], y.data) +
		asm.SquaredDistance(b.set, x.data[len(x.data)-x.width:], y.data[len(y.data)-x.width:]))
}

// lemire returns what LB_Improved (Lemire 2009) adds to keogh. With h the projection
// of y on the query's envelope, h[j] lies between y[j] and any x[i] that it may meet, so
// (x[i] − y[j])² ≥ (y[j] − h[j])² + (x[i] − h[j])². Along a path the first terms sum to
// at least LB_Keogh, and the second to at least the query's distance from h's envelope.
func (b *bounds[T]) lemire(y series[T]) float64 {
	if y.length != b.query.length {
		return 0
	}
	asm.Project(b.set, b.middle(b.other), y.data, b.own.low, b.own.high)
	b.envelop(b.other)
	return float64(asm.EnvelopeDistance(b.set, b.query.data, b.other.low, b.other.high))
}
