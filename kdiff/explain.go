package kdiff

import (
	"context"

	"github.com/simdist/simdist/grid"
	"github.com/simdist/simdist/internal/engine/window"
)

// A Profile tells the nearest window in another item for each window of one,
// by the position at which it starts.
type Profile struct {
	// Distances is NaN where a window is left out.
	Distances grid.Grid[float64]
	// Nearest has an index into the other profile's Distances.Data for each entry
	// of this one's, or −1. Of windows that tie, it is the first.
	Nearest []int
}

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
	err = c.withPrepared(ctx, a, b, func(x, y *window.Item) error {
		onX, onY, err := window.Witness(ctx, x, y, c.threads)
		if err == nil {
			onA, onB = x.ByPosition(onX), y.ByPosition(onY)
		}
		return err
	})
	return onA, onB, err
}

func (c *comparer[T]) profiles(ctx context.Context, a, b grid.Grid[T]) (ofA, ofB Profile, err error) {
	err = withPair(c.plan, a, b, func(x, y *window.Item) error {
		ofX, ofY, err := window.Profiles(ctx, x, y, c.threads)
		if err == nil {
			ofA = Profile{x.ByPosition(ofX.Distances), x.NearestByPosition(ofX.Nearest)}
			ofB = Profile{y.ByPosition(ofY.Distances), y.NearestByPosition(ofY.Nearest)}
		}
		return err
	})
	return ofA, ofB, err
}

func (c *comparer[T]) matches(ctx context.Context, a, b grid.Grid[T]) (matches []Match, err error) {
	err = c.withPrepared(ctx, a, b, func(x, y *window.Item) error {
		found, err := window.Matches(ctx, x, y, c.threads)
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
	plan, err := o.plan([]float64{o.Bandwidth}, nil)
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
