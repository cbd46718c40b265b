package metric

import (
	"context"
	"fmt"
	"math"

	"github.com/simdist/simdist/grid"
	"github.com/simdist/simdist/internal/engine"
	"github.com/simdist/simdist/internal/engine/warp"
)

// DTWOptions configures [NewDTW]. The zero value allows any warping.
type DTWOptions struct {
	// Band, if not nil, is the Sakoe-Chiba radius: how many steps apart two
	// matched steps may be, beyond the difference in the items' lengths.
	Band *int
	// Progress, if not nil, is told how far a long call of Distance, DistanceContext
	// or Align has come. One call does not call it concurrently.
	Progress func(done, total int64)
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
	engine   *warp.Engine[T]
	progress func(done, total int64)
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
	d := &DTW[T]{engine: warp.New[T](radius), progress: options.Progress}
	engine.Declare(d, engine.Capabilities[T]{Check: d.engine.Check, Prepare: d.engine.Prepare})
	return d, nil
}

// Distance returns d(a, b). A missing value is an error.
func (d *DTW[T]) Distance(a, b grid.Grid[T]) (float64, error) {
	return d.DistanceContext(context.Background(), a, b)
}

// DistanceContext is Distance for long items: it stops when ctx is cancelled.
func (d *DTW[T]) DistanceContext(ctx context.Context, a, b grid.Grid[T]) (float64, error) {
	return d.warp(ctx, a, b, nil)
}

// An Alignment is a warping path that gives the DTW distance of two items.
type Alignment struct {
	Distance float64
	// Path holds the pairs of steps (i, j) that are matched, from both first steps
	// to both last ones. Of moves that tie, it prefers to advance both.
	Path [][2]int
	// Gaps holds ‖a[i] − b[j]‖ for each pair of Path. Their squares sum to the
	// square of Distance.
	Gaps []float64
}

// Align returns d(a, b) with its path. It never holds the table of all pairs.
func (d *DTW[T]) Align(ctx context.Context, a, b grid.Grid[T]) (Alignment, error) {
	var path [][2]int
	distance, err := d.warp(ctx, a, b, &path)
	if err != nil {
		return Alignment{}, err
	}
	gaps, width := make([]float64, len(path)), len(a.Data)/a.Shape[0]
	for k, pair := range path {
		for c, v := range a.Data[pair[0]*width:][:width] {
			gaps[k] = math.Hypot(gaps[k], float64(v)-float64(b.Data[pair[1]*width+c]))
		}
	}
	return Alignment{distance, path, gaps}, nil
}

func (d *DTW[T]) warp(ctx context.Context, a, b grid.Grid[T], path *[][2]int) (float64, error) {
	if err := engine.Admit(d, "metric.NewDTW", a, b); err != nil {
		return 0, err
	}
	for arg, item := range [...]grid.Grid[T]{a, b} {
		if err := d.engine.Check(item, a); err != nil {
			return 0, &grid.ItemError{Arg: arg, Index: -1, Err: err}
		}
	}
	return d.engine.Distance(ctx, a, b, warp.Extras{Path: path, Progress: d.progress})
}
