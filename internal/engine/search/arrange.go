package search

// Queries that are alike have their candidates in common, so a group of them fetches
// fewer items from memory. The groups are the leaves of a k-d tree (Bentley, 1975) over
// the queries' leading principal components.

import (
	"cmp"
	"context"
	"slices"

	"github.com/simdist/simdist/grid"
	"github.com/simdist/simdist/internal/base/num"
	"github.com/simdist/simdist/internal/engine"
)

// cachedItems is the size in bytes up to which the items are as quick to fetch in any order.
const cachedItems = 16 << 20

// arrange returns an order of the queries in which each run of so many is alike, or nil
// if that would not pay. The filter may be nil.
func (f *filter[T]) arrange(ctx context.Context, queries []grid.Grid[T], group, threads int) []int {
	if f == nil || f.basis == nil || !f.Identity || len(queries) < 4*group || len(f.items) < cachedItems/len(f.origin)/num.SizeOf[T]() {
		return nil
	}
	coarse := f.sketcher
	coarse.basis = f.basis.cut(widthStep)
	points, values, order := make([][widthStep]float32, len(queries)), make([][]T, len(queries)), make([]int, len(queries))
	for i, q := range queries {
		values[i], order[i] = q.Data, i
	}
	err := engine.EachSpan(ctx, threads, len(queries), 4*sketchRows, func(span engine.Span) error {
		coarse.sketch(values[span.Start:span.End], func(first int, sketches []float32, moments []moment) {
			for i := range moments {
				copy(points[span.Start+first+i][:], sketches[i*widthStep:])
			}
		})
		return nil
	})
	if err != nil {
		return nil
	}
	split(order, points, group)
	return order
}

// split halves some points along their axis of the greatest variance, down to leaves.
func split(order []int, points [][widthStep]float32, leaf int) {
	if len(order) <= leaf {
		return
	}
	var sums, variances [widthStep]float64
	for _, i := range order {
		for axis, v := range points[i] {
			sums[axis], variances[axis] = sums[axis]+float64(v), variances[axis]+float64(v)*float64(v)
		}
	}
	widest := 0
	for axis, sum := range sums {
		if variances[axis] -= sum * sum / float64(len(order)); variances[axis] > variances[widest] {
			widest = axis
		}
	}
	slices.SortFunc(order, func(i, j int) int { return cmp.Compare(points[i][widest], points[j][widest]) })
	half := num.RoundUp(len(order)/2, leaf)
	split(order[:half], points, leaf)
	split(order[half:], points, leaf)
}
