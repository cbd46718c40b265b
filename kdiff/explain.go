package kdiff

import (
	"context"
	"slices"

	"github.com/simdist/simdist/grid"
	"github.com/simdist/simdist/internal/engine/window"
)

// A Span is the positions from Start up to, but not including, End on each axis.
type Span struct{ Start, End []int }

// A Match is a run of neighbouring windows, of either item, whose nearest windows
// in the other item are neighbours too.
type Match struct {
	// A and B are what those windows cover in each item.
	A, B Span
	// Score is the mean distance from a window of the run to its nearest: the
	// lower, the better.
	Score float64
	// Windows counts the windows in the run.
	Windows int
}

// An Explanation says where two items match and where they differ.
type Explanation struct {
	Distance float64
	// Matches holds what the items share, best first, and may be empty.
	Matches []Match
	// A and B describe each item.
	A, B Evidence
	// Parts has each term's part of MK-MMD's squared distance, and Term is the index of
	// the greatest, which the other fields describe. Parts is nil for other distances.
	Parts []float64
	Term  int
}

// Evidence is what a distance sees in one of two items.
type Evidence struct {
	// Scores is the witness, as [KDiff.Witness] gives it, or MPdist's profile.
	Scores grid.Grid[float64]
	// Oddest is the window that the other item has least of, and Score is the magnitude
	// of its score. Oddest is the zero Span if the other item has all the same.
	Oddest Span
	Score  float64
}

// explain returns the explanation by one plan.
func (c *comparer[T]) explain(ctx context.Context, plan *window.Plan, a, b grid.Grid[T]) (e Explanation, err error) {
	m := c.newMeter(a, b)
	if m != nil { // one term, and a pass for the nearest windows
		m.total = int64(plan.ExplainedPairs(a.Shape, b.Shape))
	}
	err = withPrepared(ctx, plan, a, b, c.threads, m, func(x, y *window.Item) error {
		found, err := window.Explain(ctx, x, y, c.threads)
		if err != nil {
			return err
		}
		evidence := func(it *window.Item, side window.Side) Evidence {
			return Evidence{it.ByPosition(side.Scores), Span(side.Oddest), side.Score}
		}
		e = Explanation{Distance: found.Distance, A: evidence(x, found.Sides[0]), B: evidence(y, found.Sides[1])}
		for _, m := range found.Matches {
			e.Matches = append(e.Matches, Match{Span(m.Boxes[0]), Span(m.Boxes[1]), m.Score, m.Windows})
		}
		m.finish()
		return nil
	})
	return e, err
}

// explainTerms explains an MMD by its greatest term.
func (c *comparer[T]) explainTerms(ctx context.Context, a, b grid.Grid[T]) (Explanation, error) {
	parts := make([]float64, len(c.terms))
	distance, err := c.distance(ctx, a, b, parts)
	if err != nil {
		return Explanation{}, err
	}
	greatest := slices.Index(parts, slices.Max(parts))
	e, err := c.explain(ctx, c.terms[greatest].byWindow, a, b)
	e.Distance, e.Parts, e.Term = distance, parts, greatest
	return e, err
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
