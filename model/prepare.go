package model

import (
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/simdist/simdist/grid"
)

// A Preparation is what is done to an item before the metric sees it, in the
// order of the fields.
type Preparation struct {
	// Gray replaces the channels by their mean.
	Gray bool `json:"gray,omitzero"`
	// Resize, unless it is nil, is the shape that area means bring an item to.
	Resize []int `json:"resize,omitzero"`
	// Scale divides each channel by its entry in Deviations, which package
	// tune measures on the training items if it is nil.
	Scale      bool      `json:"scale,omitzero"`
	Deviations []float64 `json:"deviations,omitzero"`
}

// maxResized bounds the memory that a few bytes of a model can ask for.
const maxResized = 1 << 28

func (p Preparation) validate() error {
	if p.Resize != nil && (len(p.Resize) == 0 || slices.Min(p.Resize) < 1) {
		return fmt.Errorf("resize is %v: it needs a length of 1 or more for each axis", p.Resize)
	}
	positions := 1.0
	for _, length := range p.Resize {
		positions *= float64(length)
	}
	if positions > maxResized {
		return fmt.Errorf("resize is %v: an item may have at most %d positions", p.Resize, maxResized)
	}
	if p.Deviations != nil && !p.Scale {
		return errors.New("there are deviations, but scale is not set")
	}
	if p.Deviations != nil && len(p.Deviations) == 0 {
		return errors.New("deviations is empty: it needs a value for each channel")
	}
	for c, d := range p.Deviations {
		if !(d > 0) || math.IsInf(d, 0) {
			return fmt.Errorf("the deviation of channel %d is %v: it must be positive and finite", c, d)
		}
	}
	return nil
}

// Prepare returns the items as the metric is to see them. It changes none of
// them, and shares the data of those that need no change. Items that are
// already grey or of the right shape stay as they are, but scaling is done
// each time, so prepare an item once.
func Prepare[T grid.Float](p Preparation, items []grid.Grid[T]) ([]grid.Grid[T], error) {
	if err := p.validate(); err != nil {
		return nil, err
	}
	if p.Scale && p.Deviations == nil {
		return nil, errNoDeviations
	}
	prepared := make([]grid.Grid[T], len(items))
	for i, item := range items {
		var err error
		if prepared[i], err = prepare(p, item); err != nil {
			return nil, &grid.ItemError{Index: i, Err: err}
		}
	}
	return prepared, nil
}

var errNoDeviations = errors.New("the model scales its channels but has no deviations: fit it to training items")

func prepare[T grid.Float](p Preparation, item grid.Grid[T]) (grid.Grid[T], error) {
	err := item.Validate()
	if err == nil && p.Gray && item.Channels > 1 {
		item, err = grid.Gray(item)
	}
	if err == nil && p.Resize != nil && !slices.Equal(item.Shape, p.Resize) {
		item, err = grid.Resize(item, p.Resize)
	}
	if err == nil && p.Scale {
		item, err = divide(item, p.Deviations)
	}
	return item, err
}

// checkPrepared refuses an item that cannot have come from [Prepare].
func checkPrepared[T grid.Float](p Preparation, item grid.Grid[T]) error {
	var step string
	switch {
	case p.Gray && item.NumChannels() != 1:
		step = "makes its items grey"
	case p.Resize != nil && !slices.Equal(item.Shape, p.Resize):
		step = fmt.Sprintf("resizes its items to %v", p.Resize)
	case p.Scale && item.NumChannels() != len(p.Deviations):
		step = fmt.Sprintf("scales %d channels", len(p.Deviations))
	default:
		return nil
	}
	return fmt.Errorf("%w: the model %s, and this is %s: pass each item through model.Prepare", grid.ErrShape, step, item.Describe())
}

func divide[T grid.Float](item grid.Grid[T], deviations []float64) (grid.Grid[T], error) {
	channels := item.NumChannels()
	if channels != len(deviations) {
		return item, fmt.Errorf("%w: the model scales %d channels, and the item has %d",
			grid.ErrShape, len(deviations), channels)
	}
	scaled := grid.New[T](item.Shape, channels)
	scaled.FullScale = item.FullScale // pictures of unlike depths remain unlike
	for start := 0; start < len(item.Data); start += channels {
		for c, d := range deviations {
			scaled.Data[start+c] = T(float64(item.Data[start+c]) / d)
		}
	}
	return scaled, nil
}
