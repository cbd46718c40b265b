package kdiff

import (
	"context"
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/simdist/simdist/grid"
	"github.com/simdist/simdist/internal/engine/window"
)

var errNoItems = errors.New("there are no items: give at least one")

// leastWindow is the shortest default: z-normalised, a window of 2 has only a sign.
const leastWindow = 3

// DefaultWindow returns a tenth of the items' median length on each axis,
// rounded down: at least 3, but no longer than the shortest item. It is halved, down
// to 3, while missing values hide over 1% of some item's other values from all whole
// windows.
func DefaultWindow[T grid.Float](items []grid.Grid[T]) ([]int, error) {
	if len(items) == 0 {
		return nil, errNoItems
	}
	for i, item := range items {
		err := item.Validate()
		if err == nil && len(item.Shape) != len(items[0].Shape) {
			err = fmt.Errorf("%w: %s and %s have unlike numbers of axes", grid.ErrShape, items[0].Describe(), item.Describe())
		}
		if err != nil {
			return nil, &grid.ItemError{Index: i, Err: err}
		}
	}
	shape, lengths := make([]int, len(items[0].Shape)), make([]float64, len(items))
	for axis := range shape {
		for i, item := range items {
			lengths[i] = float64(item.Shape[axis])
		}
		shape[axis] = min(max(int(median(lengths))/10, leastWindow), int(slices.Min(lengths)), window.MaxLength)
	}
	for slices.Max(shape) > leastWindow {
		if share, _ := window.Coverage(items, shape); share >= window.LeastCoverage {
			break
		}
		for axis, length := range shape {
			shape[axis] = max(length/2, min(length, leastWindow))
		}
	}
	return shape, nil
}

// Spacing returns the median distance from a window to its tenth nearest in its
// own item, over a fixed sample of windows. If that is 0 it is the median of
// the distances that are not, or else 1. Bandwidth and Alpha play no part.
//
// The sample takes a small part of the time that the items' distances do. Where items
// are too large for that, a window's neighbours are sought in a piece around it.
func Spacing[T grid.Float](ctx context.Context, items []grid.Grid[T], o Options) (float64, error) {
	sample, err := neighbors(ctx, forSpacing, items, o, 0)
	if err != nil {
		return 0, err
	}
	return spacing(sample), nil
}

func spacing(sample []window.Neighbors) float64 {
	distances := make([]float64, len(sample))
	for i, r := range sample {
		distances[i] = r.Tenth
	}
	if median(distances) == 0 {
		distances = slices.DeleteFunc(distances, func(d float64) bool { return d == 0 })
	}
	if len(distances) == 0 {
		return 1
	}
	return min(median(distances), math.MaxFloat64)
}

// The ways in which a bandwidth can leave the kernel with nothing to tell.
var (
	ErrNarrow = errors.New("the bandwidth is too narrow")
	ErrWide   = errors.New("the bandwidth is too wide")
)

// CheckBandwidth returns an [ErrNarrow] if the kernel between a typical window
// and its nearest other one is under 1e-6, and an [ErrWide] if it is over 0.999
// even for the farthest. The distances can be computed either way, but say
// little. It looks at a small sample of windows, within each item and in the next.
func CheckBandwidth[T grid.Float](ctx context.Context, items []grid.Grid[T], o Options) error {
	if _, err := o.plan(window.MMD); err != nil {
		return err
	}
	own, err := neighbors(ctx, forCheck, items, o, 0)
	if err != nil {
		return err
	}
	next, err := neighbors(ctx, forCheck, items, o, 1)
	if err != nil {
		return err
	}
	var nearest, farthest []float64
	for i, r := range own {
		if r.Farthest == 0 { // the item has no other window to tell by
			r.Nearest = next[i].Nearest
		}
		nearest = append(nearest, min(r.Nearest, next[i].Nearest))
		farthest = append(farthest, max(r.Farthest, next[i].Farthest))
	}
	kernel := func(d float64) float64 { return math.Exp(-d / o.Bandwidth * d / o.Bandwidth / 2) }
	switch near, far := median(nearest), slices.Max(farthest); {
	case kernel(near) < 1e-6:
		return fmt.Errorf("%w: at %.3g a window resembles only itself, since its nearest is about %.3g away; try %.3g",
			ErrNarrow, o.Bandwidth, near, max(spacing(own), near)/2)
	case far > 0 && kernel(far) > 0.999:
		return fmt.Errorf("%w: at %.3g all windows look alike, since the farthest are about %.3g apart; try %.3g",
			ErrWide, o.Bandwidth, far, min(spacing(own), far)/2)
	}
	return nil
}

// median sorts values, and returns the middle one or the mean of the two.
func median(values []float64) float64 {
	slices.Sort(values)
	return values[(len(values)-1)/2]/2 + values[len(values)/2]/2
}
