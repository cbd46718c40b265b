package metric

import (
	"github.com/simdist/simdist/grid"
	"github.com/simdist/simdist/internal/base/isa"
	"github.com/simdist/simdist/internal/engine"
	"github.com/simdist/simdist/internal/engine/linear"
)

// Euclidean is the distance √Σ w[i]·(x[i] − y[i])², over all positions and channels.
type Euclidean[T grid.Float] struct {
	declaration[T]
	core *linear.Core[T]
	same linear.Transform[T]
}

// NewEuclidean returns the Euclidean distance, in which every weight is 1.
func NewEuclidean[T grid.Float]() *Euclidean[T] { return newEuclidean[T](linear.Weights{}) }

// NewWeightedEuclidean returns the Euclidean distance with a weight for each
// position, given as in [IMEDOptions].
func NewWeightedEuclidean[T grid.Float](weights grid.Grid[float64]) (*Euclidean[T], error) {
	w, err := linear.NewWeights(weights)
	if err != nil {
		return nil, err
	}
	return newEuclidean[T](w), nil
}

func newEuclidean[T grid.Float](w linear.Weights) *Euclidean[T] {
	form := linear.Euclidean[T]{Set: isa.Selected()}
	m := &Euclidean[T]{core: linear.New(form, linear.Euclidean[float64](form), w), same: linear.Transform[T]{Map: form}}
	engine.Declare(m, m.core.Capabilities())
	return m
}

// Distance returns the distance between two items of one shape.
func (m *Euclidean[T]) Distance(a, b grid.Grid[T]) (float64, error) {
	if err := engine.Admit(m, "metric.NewEuclidean", a, b); err != nil {
		return 0, err
	}
	return m.core.Distance(a, b)
}

// Gradient is as [IMED.Gradient].
func (m *Euclidean[T]) Gradient(dst []T, a, b grid.Grid[T]) (gradient grid.Grid[T], squared float64, err error) {
	if err := engine.Admit(m, "metric.NewEuclidean", a, b); err != nil {
		return grid.Grid[T]{}, 0, err
	}
	return m.core.Gradient(dst, a, b)
}

// Transform returns √w·x, as a [Transformer] does, with 0 where w is 0.
func (m *Euclidean[T]) Transform(dst []T, x grid.Grid[T]) (grid.Grid[T], error) {
	if err := engine.Admit(m, "metric.NewEuclidean", x); err != nil {
		return grid.Grid[T]{}, err
	}
	return m.core.Transform(dst, x, m.same.Plan)
}
