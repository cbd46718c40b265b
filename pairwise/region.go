package pairwise

import (
	"context"

	"github.com/simdist/simdist/internal/base/par"
	"github.com/simdist/simdist/internal/engine"
)

// A Span is the items from Start up to, but not including, End.
type Span struct{ Start, End int }

// Len returns the number of items.
func (s Span) Len() int { return s.End - s.Start }

func (s Span) holds(t Span) bool { return s.Start <= t.Start && t.End <= s.End }
func (s Span) meets(t Span) bool { return max(s.Start, t.Start) < min(s.End, t.End) }

// within returns s counted from the start of outer.
func (s Span) within(outer Span) engine.Span {
	return engine.Span{Start: s.Start - outer.Start, End: s.End - outer.Start}
}

func ceilDiv(a, b int) int { return (a + b - 1) / b }

// nthSpan returns span i of n items that are cut into spans of the given length.
func nthSpan(i, length, n int) Span { return Span{i * length, min((i+1)*length, n)} }

// eachSpan does all those spans, in parallel.
func eachSpan(ctx context.Context, threads, n, length int, do func(Span) error) error {
	return par.For(ctx, threads, ceilDiv(n, length), func(_, i int) error { return do(nthSpan(i, length, n)) })
}

// lanes is the most columns that an engine computes at once. Tiles are cut at
// its multiples, so that no lane idles.
const lanes = 32

func (s Span) halves() (first, second Span) {
	half := s.Len() / 2
	if s.Len() > lanes {
		half = (half + lanes - 1) / lanes * lanes
	}
	return Span{s.Start, s.Start + half}, Span{s.Start + half, s.End}
}

// A Region is a rectangle of a distance matrix.
type Region struct{ Rows, Columns Span }

func (r Region) area() int64 { return int64(r.Rows.Len()) * int64(r.Columns.Len()) }

// A node is a region in the tree that repeated splitting makes of a matrix.
// Every tile is a node, so the tiles of one run fit those of another, whatever
// their sizes.
type node struct {
	Region
	diagonal bool // a square on the diagonal of a symmetric matrix
}

// pairs returns the number of distances to compute.
func (n node) pairs() int64 {
	if n.diagonal {
		return (n.area() - int64(n.Rows.Len())) / 2
	}
	return n.area()
}

// split returns the children of a node of more than one entry.
func (n node) split() []node {
	top, bottom := n.Rows.halves()
	left, right := n.Columns.halves()
	height, width := n.Rows.Len(), n.Columns.Len()
	switch {
	case n.diagonal:
		return []node{{Region{top, right}, false}, {Region{top, left}, true}, {Region{bottom, right}, true}}
	case height == 1 || width > max(height, lanes):
		return []node{{Region{n.Rows, left}, false}, {Region{n.Rows, right}, false}}
	}
	return []node{{Region{top, n.Columns}, false}, {Region{bottom, n.Columns}, false}}
}

// without appends to pending the parts of n that lie outside have, which it
// reorders.
func (n node) without(have []Region, pending []node) []node {
	met := 0
	for i, r := range have {
		if r.Rows.holds(n.Rows) && r.Columns.holds(n.Columns) {
			return pending
		}
		if r.Rows.meets(n.Rows) && r.Columns.meets(n.Columns) {
			have[i], have[met] = have[met], r
			met++
		}
	}
	if met == 0 {
		return append(pending, n)
	}
	for _, child := range n.split() {
		pending = child.without(have[:met], pending)
	}
	return pending
}

func countPairs(nodes []node) (pairs int64) {
	for _, n := range nodes {
		pairs += n.pairs()
	}
	return pairs
}
