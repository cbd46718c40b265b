package kdiff

import (
	"context"

	"github.com/simdist/simdist/grid"
	"github.com/simdist/simdist/internal/engine/window"
)

// A Span is the positions from Start up to, but not including, End on each axis.
type Span struct{ Start, End []int }

// A Match is a run of neighbouring best windows, of either item, whose nearest
// windows in the other item are neighbours too. Neighbours overlap by half.
type Match struct {
	// A and B are what those windows cover in each item.
	A, B Span
	// Score is the mean distance from a window of the run to its nearest: the
	// lower, the better.
	Score float64
	// Windows counts the best windows in the run.
	Windows int
}

func (c *comparer[T]) witness(ctx context.Context, a, b grid.Grid[T]) (onA, onB grid.Grid[float64], err error) {
	err = withPrepared(ctx, c.terms[0].byWindow, a, b, c.threads, nil, func(x, y *window.Item) error {
		onX, onY, err := window.Witness(ctx, x, y, c.threads)
		if err == nil {
			onA, onB = x.ByPosition(onX), y.ByPosition(onY)
		}
		return err
	})
	return onA, onB, err
}

func matches[T grid.Float](ctx context.Context, plan *window.Plan, a, b grid.Grid[T], threads int) (matches []Match, err error) {
	err = withPrepared(ctx, plan, a, b, threads, nil, func(x, y *window.Item) error {
		found, err := window.Matches(ctx, x, y, threads)
		for _, m := range found {
			matches = append(matches, Match{Span(m.Boxes[0]), Span(m.Boxes[1]), m.Score, m.Windows})
		}
		return err
	})
	return matches, err
}

// KernelSums returns the sum of K(q, p) over the windows p of points, for each
// window q of queries, by the position at which it starts. It is NaN where q is
// left out. For plain points, give each a position with a channel for every
// coordinate, and a Window of 1.
//
// A term below the least normal number of T may count as 0.
func KernelSums[T grid.Float](ctx context.Context, points, queries grid.Grid[T], o Options) (sums grid.Grid[float64], err error) {
	plan, err := o.plan(window.Density)
	if err != nil {
		return sums, err
	}
	err = withPair(plan, points, queries, func(x, y *window.Item) error {
		values, err := window.KernelSums(ctx, x, y, o.Threads)
		if err == nil {
			sums = y.ByPosition(values)
		}
		return err
	})
	return sums, err
}
