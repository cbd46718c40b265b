package schedule

import (
	"github.com/simdist/simdist/internal/base/num"
	"github.com/simdist/simdist/internal/engine"
)

// A Span is a range of items.
type Span = engine.Span

func holds(s, t Span) bool { return s.Start <= t.Start && t.End <= s.End }
func meets(s, t Span) bool { return max(s.Start, t.Start) < min(s.End, t.End) }

// within returns s counted from the start of outer.
func within(s, outer Span) Span { return Span{Start: s.Start - outer.Start, End: s.End - outer.Start} }

// Spans are cut at multiples of lanes, the most pairs that a metric computes at
// once, and long ones at multiples of every panel's width too. So no lane idles.
const lanes, panels = 32, 96

func halves(s Span) (first, second Span) {
	half := s.Len() / 2
	switch {
	case s.Len() > 3*panels/2:
		half = (half + panels/2) / panels * panels
	case s.Len() > lanes:
		half = num.RoundUp(half, lanes)
	}
	return Span{Start: s.Start, End: s.Start + half}, Span{Start: s.Start + half, End: s.End}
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
	top, bottom := halves(n.Rows)
	left, right := halves(n.Columns)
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
		if holds(r.Rows, n.Rows) && holds(r.Columns, n.Columns) {
			return pending
		}
		if meets(r.Rows, n.Rows) && meets(r.Columns, n.Columns) {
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

// walk splits n into blocks that fit or are one entry, and visits those that have
// parts outside have.
func (n node) walk(have []Region, fits func(block node) bool, visit func(block node, pending []node) error) error {
	pending := n.without(have, nil)
	if len(pending) == 0 {
		return nil
	}
	if n.area() == 1 || fits(n) {
		return visit(n, pending)
	}
	for _, child := range n.split() {
		if err := child.walk(have, fits, visit); err != nil {
			return err
		}
	}
	return nil
}

func countPairs(nodes []node) (pairs int64) {
	for _, n := range nodes {
		pairs += n.pairs()
	}
	return pairs
}
