package conv

import (
	"fmt"
	"slices"

	"github.com/simdist/simdist/grid"
	"github.com/simdist/simdist/internal/base/num"
)

// An Edge says what lies outside the item. The names are those of
// scipy.ndimage, where Zero is "constant".
type Edge int

// The edges, shown for an axis that holds a b c d.
const (
	Zero    Edge = iota // 0 0 0 | a b c d | 0 0 0
	Reflect             // c b a | a b c d | d c b
	Mirror              // d c b | a b c d | c b a
	Nearest             // a a a | a b c d | d d d
	Wrap                // b c d | a b c d | a b c
)

// An Edge from PerAxis has an octal digit for each axis, from the second lowest
// on, which is that axis's edge plus 1. Nine fit a 32-bit int.
const (
	edgeBits    = 3
	maxEdgeAxes = 9
)

// PerAxis returns an Edge that stands for one edge on each axis, for up to nine
// axes. For a map of the globe it might be PerAxis(Nearest, Wrap).
func PerAxis(edges ...Edge) Edge {
	var all Edge
	for _, e := range slices.Backward(edges) {
		if e < Zero || e > Wrap || len(edges) > maxEdgeAxes {
			return -1
		}
		all = (all | (e + 1)) << edgeBits
	}
	return all
}

// on returns the edge of one axis.
func (e Edge) on(axis int) Edge {
	if e < 1<<edgeBits {
		return e
	}
	return e>>(edgeBits*(axis+1))&(1<<edgeBits-1) - 1
}

// validate returns an error unless e serves a filter with that many axes.
func (e Edge) validate(axes int) error {
	if Zero <= e && e <= Wrap {
		return nil
	}
	var edges []Edge
	for len(edges) < maxEdgeAxes && e > Wrap && e.on(len(edges)) >= Zero {
		edges = append(edges, e.on(len(edges)))
	}
	switch {
	case len(edges) == 0 || PerAxis(edges...) != e:
		return fmt.Errorf("the edge %d is none of Zero, Reflect, Mirror, Nearest and Wrap, nor PerAxis of up to nine of them", e)
	case len(edges) != axes:
		return fmt.Errorf("PerAxis has %d edges, and the filter %d axes: give one edge for each axis", len(edges), axes)
	}
	return nil
}

// source returns the position whose value stands at i on an axis of length n,
// or -1 for a zero.
func (e Edge) source(i, n int) int {
	switch {
	case 0 <= i && i < n:
		return i
	case e == Zero:
		return -1
	case e == Nearest || n == 1:
		return min(max(i, 0), n-1)
	case e == Wrap:
		return num.Mod(i, n)
	}
	// The pattern is even about the first position, or about half a step before it.
	repeated := 0
	if e == Reflect {
		repeated = 1
	}
	period := 2 * (n - 1 + repeated)
	if i < 0 {
		i = -i - repeated
	}
	if i >= period {
		i %= period
	}
	return min(i, period-repeated-i)
}

// run returns the source of position i, and for how many positions, up to most,
// the sources go on rising by one or stay zeros.
func (e Edge) run(i, n, most int) (from, length int) {
	switch from = e.source(i, n); {
	case from == i && i >= 0 || e == Wrap:
		return from, min(n-from, most)
	case e != Zero:
		return from, 1
	case i < 0:
		return from, min(-i, most)
	}
	return from, most
}

// extend fills dst with the positions of src from start on, each of width
// values, going past the ends as the edge says.
func extend[T grid.Float | int16](e Edge, dst, src []T, start, width int) {
	n, count := len(src)/width, len(dst)/width
	for i := 0; i < count; {
		from, length := e.run(start+i, n, count-i)
		switch to := dst[i*width:][:length*width]; {
		case from < 0:
			clear(to)
		case len(to) == 1:
			to[0] = src[from]
		default:
			copy(to, src[from*width:])
		}
		i += length
	}
}
