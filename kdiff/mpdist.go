package kdiff

import (
	"context"

	"github.com/simdist/simdist/grid"
	"github.com/simdist/simdist/internal/engine"
	"github.com/simdist/simdist/internal/engine/window"
)

// MPdist sorts the distances from each window to its nearest in the other item,
// both ways, and takes the one at index ⌈α·(size of a + size of b)⌉, or the
// last. A size counts positions. It is safe for concurrent use.
type MPdist[T grid.Float] struct{ comparer[T] }

// NewMPdist returns MPdist.
func NewMPdist[T grid.Float](o Options) (*MPdist[T], error) {
	m := new(MPdist[T])
	if err := m.addTerm(o, window.MPdist, 1); err != nil {
		return nil, err
	}
	engine.Declare(m, m.capabilities())
	return m, nil
}

// Distance returns the MPdist of a and b.
func (m *MPdist[T]) Distance(a, b grid.Grid[T]) (float64, error) {
	return m.DistanceContext(context.Background(), a, b)
}

// DistanceContext is Distance for long items: it stops when ctx is done.
func (m *MPdist[T]) DistanceContext(ctx context.Context, a, b grid.Grid[T]) (float64, error) {
	if err := engine.Admit(m, "kdiff.NewMPdist", a, b); err != nil {
		return 0, err
	}
	return m.distance(ctx, a, b, nil)
}

// A Profile tells the nearest window in another item for each window of one,
// by the position at which it starts.
type Profile struct {
	// Distances is NaN where a window is left out.
	Distances grid.Grid[float64]
	// Nearest has an index into the other profile's Distances.Data for each entry
	// of this one's, or −1. Of windows that tie, it is the first.
	Nearest []int
}

// Profiles returns the nearest window in b for each window of a, and the
// nearest in a for each window of b.
func (m *MPdist[T]) Profiles(ctx context.Context, a, b grid.Grid[T]) (ofA, ofB Profile, err error) {
	if err := engine.Admit(m, "kdiff.NewMPdist", a, b); err != nil {
		return ofA, ofB, err
	}
	err = withPair(m.terms[0].plan, a, b, func(x, y *window.Item) error {
		ofX, ofY, err := window.Profiles(ctx, x, y, m.threads)
		if err == nil {
			ofA = Profile{x.ByPosition(ofX.Distances), x.NearestByPosition(ofX.Nearest)}
			ofB = Profile{y.ByPosition(ofY.Distances), y.NearestByPosition(ofY.Nearest)}
		}
		return err
	})
	return ofA, ofB, err
}

// Explain says where a and b match and differ. The best windows are those whose nearest
// is at most the distance away, and a match is a run of them that keep one offset. So an
// exact copy comes first, with its exact span.
func (m *MPdist[T]) Explain(ctx context.Context, a, b grid.Grid[T]) (Explanation, error) {
	if err := engine.Admit(m, "kdiff.NewMPdist", a, b); err != nil {
		return Explanation{}, err
	}
	return m.explain(ctx, m.terms[0].plan, a, b)
}

// Matches returns the matches of [MPdist.Explain].
func (m *MPdist[T]) Matches(ctx context.Context, a, b grid.Grid[T]) ([]Match, error) {
	e, err := m.Explain(ctx, a, b)
	return e.Matches, err
}
