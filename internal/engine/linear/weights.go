package linear

import (
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/simdist/simdist/grid"
	"github.com/simdist/simdist/internal/base/num"
	"github.com/simdist/simdist/internal/base/scratch"
	"github.com/simdist/simdist/internal/engine/check"
)

// The range of the greatest weight, which keeps its root well within float32.
const minWeight, maxWeight = 1e-50, 1e50

// Weights hold a w ≥ 0 for each position. The zero value is no weights.
type Weights struct {
	shape           []int
	values          []float64
	least, greatest float64 // of those above 0
}

// NewWeights checks and copies a caller's weights. The zero grid is none.
func NewWeights(g grid.Grid[float64]) (Weights, error) {
	if len(g.Shape) == 0 && len(g.Data) == 0 {
		return Weights{}, nil
	}
	err := g.Validate()
	if err == nil {
		err = check.Complete(g)
	}
	if err != nil {
		return Weights{}, fmt.Errorf("the weights: %w", err)
	}
	if g.Channels > 1 {
		return Weights{}, fmt.Errorf("the weights are %s: give one for each position, which serves all its channels", g.Describe())
	}
	w := Weights{shape: slices.Clone(g.Shape), values: slices.Clone(g.Data), least: math.Inf(1)}
	for i, v := range w.values {
		if v < 0 {
			return Weights{}, fmt.Errorf("the weights hold %v at %s: none may be negative", v, check.Place(g, i))
		}
		if v > 0 {
			w.least, w.greatest = min(w.least, v), max(w.greatest, v)
		}
	}
	switch {
	case w.greatest == 0:
		return Weights{}, errors.New("the weights are all 0, and so would every distance be")
	case w.greatest < minWeight || w.greatest > maxWeight:
		return Weights{}, fmt.Errorf("the greatest of the weights is %v: scale them so that it is from %v to %v", w.greatest, minWeight, maxWeight)
	}
	return w, nil
}

func (w Weights) fit(shape []int) error {
	if w.values == nil || slices.Equal(shape, w.shape) {
		return nil
	}
	return fmt.Errorf("%w: the weights are %s, and the item %s",
		grid.ErrShape, grid.Grid[float64]{Shape: w.shape}.Describe(), grid.Grid[float64]{Shape: shape}.Describe())
}

// rootsOf returns √w for each value of an item. A root that T cannot hold is
// raised to one that it can, so that its position is not masked.
func rootsOf[T grid.Float](w Weights, channels int) []T {
	roots := scratch.Aligned[T](len(w.values) * channels)
	for i := range roots {
		if v := w.values[i/channels]; v > 0 {
			roots[i] = max(T(math.Sqrt(v)), num.SmallestNormal[T]())
		}
	}
	return roots
}

// weightNoise returns what the weights add to the relative error of each value
// of δ: the roundings of a root and of a product, unless a root has been raised.
func weightNoise[T grid.Float](w Weights) float64 {
	if math.Sqrt(w.least) < float64(num.SmallestNormal[T]()) {
		return math.Inf(1)
	}
	return num.Epsilon[T]()
}

// masked returns x in float64, with zeros where w is 0.
func masked[T grid.Float](x grid.Grid[T], w Weights) grid.Grid[float64] {
	wide, channels := grid.Convert[float64](x), x.NumChannels()
	for i, v := range w.values {
		if v == 0 {
			clear(wide.Data[i*channels:][:channels])
		}
	}
	return wide
}
