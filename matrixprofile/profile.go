package matrixprofile

import (
	"context"
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/simdist/simdist/grid"
	"github.com/simdist/simdist/internal/engine/window"
)

// Options describe the windows of [SelfJoin] and of a [Scorer].
type Options struct {
	// Window is the length of a window on each axis, or one length for all. It has
	// no default, since that depends on the data: see [DefaultWindow].
	Window []int
	// ZNorm compares shapes, whatever their level and gain.
	ZNorm bool
	// Threads limits the cores that SelfJoin uses. 0 means GOMAXPROCS.
	Threads int
	// Progress, if not nil, is told how many pairs of windows SelfJoin has compared.
	// It is not called concurrently.
	Progress func(done, total int64)
}

// A Profile is a matrix profile: for each window of an item, by the position at which
// it starts, the nearest window that is not trivially near.
type Profile struct {
	// Window is the length of a window on each axis.
	Window []int
	// Distances is NaN for a window with a missing value, and +Inf for one that has
	// no neighbour.
	Distances grid.Grid[float64]
	// Nearest has an index into Distances.Data for each of its entries, or −1.
	Nearest []int
}

// SelfJoin returns the matrix profile of an item: STUMPY's stump, or without ZNorm its
// aamp, on any number of axes. Its time grows with the square of the item's size, and
// hardly with the window; its memory is in proportion to the item.
func SelfJoin[T grid.Float](ctx context.Context, item grid.Grid[T], o Options) (Profile, error) {
	if len(o.Window) == 0 {
		return Profile{}, errors.New("no window is given: set Window, for example to DefaultWindow of the item")
	}
	plan, err := window.NewPlan(window.Options{Window: o.Window, ZNorm: o.ZNorm})
	if err != nil {
		return Profile{}, err
	}
	it, err := window.Borrow(plan, item)
	defer it.Release()
	if err != nil {
		return Profile{}, err
	}
	var done, total int64
	if total = int64(plan.Pairs(item.Shape, item.Shape, false) / 2); o.Progress != nil {
		it.Progress = func(pairs int64) {
			if done += pairs; done < total {
				o.Progress(done, total)
			}
		}
	}
	found, err := window.SelfJoin(ctx, it, o.Threads)
	if err != nil {
		return Profile{}, err
	}
	p := Profile{Distances: it.ByPosition(found.Distances), Nearest: it.NearestByPosition(found.Nearest)}
	p.Window = startsIn(item.Shape, p.Distances.Shape)
	if slices.Max(found.Nearest) < 0 {
		return Profile{}, fmt.Errorf("the whole windows of %s in an item of %s are all trivially near each other: choose a smaller window",
			grid.Grid[T]{Shape: p.Window}.Describe(), item.Describe())
	}
	if o.Progress != nil {
		o.Progress(total, total)
	}
	return p, nil
}

// A Motif is a pair of windows that are alike. A is the earlier.
type Motif struct {
	A, B     Span
	Distance float64
}

// A Discord is a window that is far from its nearest.
type Discord struct {
	Span
	Distance float64
}

// Motifs returns up to k motifs, best first. It goes through the windows by ascending
// distance, and takes one with its nearest if neither overlaps a window already taken.
func (p Profile) Motifs(k int) (motifs []Motif) {
	taken := placeSet{}
	for _, i := range p.ranked(1) {
		if len(motifs) >= k {
			break
		}
		if j := p.Nearest[i]; !taken.has(i) && !taken.has(j) {
			motifs = append(motifs, Motif{p.take(taken, min(i, j)), p.take(taken, max(i, j)), p.Distances.Data[i]})
		}
	}
	return motifs
}

// Discords returns up to k discords, oddest first. It goes through the windows by
// descending distance, and takes each that overlaps none already taken.
func (p Profile) Discords(k int) (discords []Discord) {
	taken := placeSet{}
	for _, i := range p.ranked(-1) {
		if len(discords) >= k {
			break
		}
		if !taken.has(i) {
			discords = append(discords, Discord{p.take(taken, i), p.Distances.Data[i]})
		}
	}
	return discords
}

// ranked returns the windows that have a neighbour, by their distances times a sign.
func (p Profile) ranked(sign float64) (order []int) {
	distances := p.Distances.Data
	for i, d := range distances {
		if d <= math.MaxFloat64 {
			order = append(order, i)
		}
	}
	slices.SortFunc(order, func(i, j int) int { return rank(sign*distances[i], i, sign*distances[j], j) })
	return order
}

// take returns a window's span, and adds the windows that overlap it to taken.
func (p Profile) take(taken placeSet, index int) Span {
	taken.addAround(0, index, p.Distances.Shape, byAxis(len(p.Window), func(axis int) int { return p.Window[axis] - 1 }))
	return spanAt(index, p.Distances.Shape, p.Window)
}
