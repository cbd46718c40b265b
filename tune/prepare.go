package tune

import (
	"fmt"
	"math"
	"slices"

	"github.com/simdist/simdist/grid"
	"github.com/simdist/simdist/model"
)

// Prepare is [model.Prepare] for training items: if the channels are to be
// scaled and their deviations are nil, it measures them first. It returns the
// preparation with them filled in, and the prepared items.
func Prepare[T grid.Float](p model.Preparation, items []grid.Grid[T]) (model.Preparation, []grid.Grid[T], error) {
	if !p.Scale || p.Deviations != nil {
		items, err := model.Prepare(p, items)
		return p, items, err
	}
	unscaled := p
	unscaled.Scale = false
	items, err := model.Prepare(unscaled, items)
	if err == nil {
		p.Deviations, err = deviations(items)
	}
	if err == nil {
		items, err = model.Prepare(model.Preparation{Scale: true, Deviations: p.Deviations}, items)
	}
	return p, items, err
}

func missing[T grid.Float](v T) bool { return !(math.Abs(float64(v)) <= math.MaxFloat64) }

// deviations returns the population deviation of each channel over all the
// values that are not missing, or 1 for a channel that does not vary.
func deviations[T grid.Float](items []grid.Grid[T]) ([]float64, error) {
	if len(items) == 0 {
		return nil, errNoItems
	}
	result := make([]float64, items[0].NumChannels())
	for i, item := range items {
		if item.NumChannels() != len(result) {
			return nil, &grid.ItemError{Index: i, Err: fmt.Errorf("%w: it has %d channels, and the first item has %d",
				grid.ErrShape, item.NumChannels(), len(result))}
		}
	}
	for c := range result {
		each := func(f func(v float64)) {
			for _, item := range items {
				for i := c; i < len(item.Data); i += len(result) {
					if v := item.Data[i]; !missing(v) {
						f(float64(v))
					}
				}
			}
		}
		low, high, n := math.Inf(1), math.Inf(-1), 0.0
		each(func(v float64) { low, high, n = min(low, v), max(high, v), n+1 })
		// Measured from the middle of the range in units of half its width, no
		// square overflows and no offset cancels.
		middle, unit := low/2+high/2, high/2-low/2
		var mean, squares float64
		each(func(v float64) { mean += (v - middle) / unit })
		mean /= n
		each(func(v float64) { d := (v-middle)/unit - mean; squares += d * d })
		if result[c] = unit * math.Sqrt(squares/n); !(result[c] > 0) {
			result[c] = 1
		}
	}
	return result, nil
}

// mask returns the weights, which may be nil, with 0 at the positions where
// every item lacks every channel. Where the shapes disagree, or nothing would be
// left, it changes nothing: the metric will say what is wrong.
func mask[T grid.Float](weights *model.Weights, items []grid.Grid[T]) *model.Weights {
	shape, positions := items[0].Shape, items[0].Positions()
	if weights != nil && !slices.Equal(weights.Shape, shape) || !slices.ContainsFunc(items[0].Data, missing) {
		return weights
	}
	absent := upTo(positions)
	for _, item := range items {
		if !slices.Equal(item.Shape, shape) {
			return weights
		}
		absent = slices.DeleteFunc(absent, func(at int) bool {
			return slices.ContainsFunc(item.Data[at*item.NumChannels():][:item.NumChannels()], func(v T) bool { return !missing(v) })
		})
	}
	if len(absent) == 0 || len(absent) == positions {
		return weights
	}
	masked := &model.Weights{Shape: slices.Clone(shape), Values: slices.Repeat([]float64{1}, positions)}
	if weights != nil {
		copy(masked.Values, weights.Values)
	}
	for _, at := range absent {
		masked.Values[at] = 0
	}
	return masked
}
