package metric

import (
	"context"
	"fmt"

	"github.com/simdist/simdist/grid"
	"github.com/simdist/simdist/internal/engine"
	"github.com/simdist/simdist/internal/engine/warp"
)

// DTWOptions configures [NewDTW]. The zero value allows any warping.
type DTWOptions struct {
	// Band, if not nil, is the Sakoe-Chiba radius: how many steps apart two
	// matched steps may be, beyond the difference in the items' lengths.
	Band *int
}

// DTW is dependent dynamic time warping along the first axis:
//
//	d(x, y)² = min Σ ‖x[i] − y[j]‖²
//
// over the paths of pairs (i, j) that lead from both first steps to both last
// ones and advance i, j or both by one. A step is everything at one index of the
// first axis, so the items may differ in that axis alone. It takes memory in
// proportion to the items, and does not obey the triangle inequality.
type DTW[T grid.Float] struct {
	declaration[T]
	engine *warp.Engine[T]
}

// NewDTW returns the distance.
func NewDTW[T grid.Float](options DTWOptions) (*DTW[T], error) {
	radius := warp.NoBand
	if options.Band != nil {
		radius = *options.Band
	}
	if radius < 0 {
		return nil, fmt.Errorf("band is %d: it must be 0 or more", radius)
	}
	d := &DTW[T]{engine: warp.New[T](radius)}
	engine.Declare(d, engine.Capabilities[T]{Check: d.engine.Check, Prepare: d.engine.Prepare})
	return d, nil
}

// Distance returns d(a, b). A missing value is an error.
func (d *DTW[T]) Distance(a, b grid.Grid[T]) (float64, error) {
	return d.DistanceContext(context.Background(), a, b)
}

// DistanceContext is Distance for long items: it stops when ctx is cancelled.
func (d *DTW[T]) DistanceContext(ctx context.Context, a, b grid.Grid[T]) (float64, error) {
	if err := engine.Admit(d, "metric.NewDTW", a, b); err != nil {
		return 0, err
	}
	for arg, item := range [...]grid.Grid[T]{a, b} {
		if err := d.engine.Check(item, a); err != nil {
			return 0, &grid.ItemError{Arg: arg, Index: -1, Err: err}
		}
	}
	return d.engine.Distance(ctx, a, b)
}
