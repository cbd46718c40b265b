package kdiff

// A fixed sample of windows and the distances to their neighbours, from which come the
// default bandwidth and its check. The sample is sized by the work that the distances
// between the items will take, so that it is a small part of any run.

import (
	"context"
	"errors"
	"math"
	"slices"

	"github.com/simdist/simdist/grid"
	"github.com/simdist/simdist/internal/base/num"
	"github.com/simdist/simdist/internal/base/par"
	"github.com/simdist/simdist/internal/engine/window"
)

// A sampler says how large a sample may be. Work is counted in squared differences.
type sampler struct {
	leastWindows, mostWindows float64
	leastWork, mostWork       float64
	share                     float64 // of the run's work
}

var (
	// The median of 32 is within about a tenth of the spread. The work is from 10 ms to a few tenths of a second.
	forSpacing = sampler{32, 1024, 1 << 26, 1 << 30, 1.0 / 16}
	// A check only tells orders of magnitude apart.
	forCheck = sampler{4, 256, 1 << 19, 1 << 25, 1.0 / 64}
)

const (
	sampledItems = 64
	// pairWork is what a pair of windows costs in a distance, whatever their size.
	pairWork = 16
	// Items that cannot be searched whole are searched in so many pieces, which hold
	// at least so many windows.
	pieces, leastPiece = 8, 256
)

// A sample is pairs of grids: windows of the first are sought in the second.
type sample[T grid.Float] struct {
	plan    *window.Plan
	pairs   [][2]grid.Grid[T]
	windows float64 // in all
}

// neighbors returns the distances from a sample of windows to those of the item that is
// ahead places after their own.
func neighbors[T grid.Float](ctx context.Context, by sampler, items []grid.Grid[T], o Options, ahead int) ([]window.Neighbors, error) {
	o.ZNorm = o.ZNorm || o.Unsigned
	plan, err := o.plan(window.MPdist)
	if err != nil {
		return nil, err
	}
	if len(items) == 0 {
		return nil, errNoItems
	}
	for i, item := range items {
		if err := window.Check(plan, item, items[0]); err != nil {
			return nil, &grid.ItemError{Index: i, Err: err}
		}
	}
	s, chosen := sample[T]{plan: plan}, min(len(items), sampledItems)
	var each, run float64 // the mean work of seeking one window, and of one distance
	for k := range chosen {
		i := k * len(items) / chosen
		s.pairs = append(s.pairs, [2]grid.Grid[T]{items[i], items[(i+ahead)%len(items)]})
		windows, values := size(items[i], o.Window)
		each, run = each+windows*values/float64(chosen), run+distanceWork(items[i], o)/float64(chosen)
	}
	n := float64(len(items))
	work := min(max(by.share*run*n*(n+1)/2, by.leastWork), by.mostWork)
	s.windows = min(max(work/each, by.leastWindows), by.mostWindows)
	if s.windows*each > 4*work {
		s.cut(o.Window, 4*work/s.windows)
	}
	return s.measure(ctx, ahead%len(items) == 0, o.Threads)
}

// size returns how many windows an item has, and how many values each.
func size[T grid.Float](item grid.Grid[T], shape []int) (windows, values float64) {
	windows, values = 1, float64(item.NumChannels())
	for axis, n := range item.Shape {
		length := shape[min(axis, len(shape)-1)]
		windows, values = windows*float64(n-length+1), values*float64(length)
	}
	return windows, values
}

// distanceWork returns about the work of the distance between two items like this one.
func distanceWork[T grid.Float](item grid.Grid[T], o Options) float64 {
	o.Bandwidth = 1
	plan, err := o.plan(window.MMD)
	if err != nil || window.Check(plan, item, item) != nil {
		return 0 // The distance will say what is wrong.
	}
	return plan.Pairs(item.Shape, item.Shape, false) * pairWork * float64(item.NumChannels())
}

// cut replaces the items by pieces, in each of which seeking a window takes the given
// work. A tenth nearest within a piece is a little farther than the true one: in smooth
// data the nearest windows are the adjacent ones, and in rough data all are about as far.
// If gaps leave no piece a window, the items stay whole.
func (s *sample[T]) cut(shape []int, work float64) {
	var cut [][2]grid.Grid[T]
	for k := range pieces {
		pair := s.pairs[k*len(s.pairs)/pieces]
		for side, item := range pair {
			_, values := size(item, shape)
			pair[side] = piece(item, shape, max(work/values, leastPiece), k)
		}
		if errors.Join(window.Check(s.plan, pair[0], pair[0]), window.Check(s.plan, pair[1], pair[0])) == nil {
			cut = append(cut, pair)
		}
	}
	if cut != nil {
		s.pairs = cut
	}
}

// piece returns the k-th of some scattered parts of an item that hold about so many windows.
func piece[T grid.Float](item grid.Grid[T], shape []int, windows float64, k int) grid.Grid[T] {
	axes := len(item.Shape)
	start, end := make([]int, axes), make([]int, axes)
	for axis, n := range item.Shape {
		length := shape[min(axis, len(shape)-1)]
		starts := min(int(math.Ceil(math.Pow(windows, 1/float64(axes-axis)))), n-length+1)
		windows /= float64(starts)
		start[axis] = int(scatter(k*(axis+1)) * float64(n-length+1-starts))
		end[axis] = start[axis] + starts + length - 1
	}
	item.Data, item.Shape = num.Crop(item.Data, item.Shape, start, end)
	return item
}

// scatter returns the k-th of a sequence in [0, 1) that the golden ratio spreads evenly.
func scatter(k int) float64 {
	_, fraction := math.Modf(0.5 + float64(k)*math.Phi)
	return fraction
}

// measure takes windows from each grid in proportion to its size.
func (s *sample[T]) measure(ctx context.Context, own bool, threads int) ([]window.Neighbors, error) {
	total := 0.0
	for _, pair := range s.pairs {
		total += float64(pair[0].Positions())
	}
	found := make([][]window.Neighbors, len(s.pairs))
	outer, inner := par.Split(threads, len(s.pairs))
	err := par.For(ctx, outer, len(s.pairs), func(_, k int) error {
		return withPair(s.plan, s.pairs[k][0], s.pairs[k][1], func(x, y *window.Item) (err error) {
			if own {
				y = x
			}
			n := math.Ceil(s.windows * float64(s.pairs[k][0].Positions()) / total)
			found[k], err = window.SampleNeighbors(ctx, x, y, int(n), scatter(k), inner)
			return err
		})
	})
	return slices.Concat(found...), err
}
