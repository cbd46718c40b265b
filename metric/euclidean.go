package metric

import (
	"github.com/simdist/simdist/grid"
	"github.com/simdist/simdist/internal/base/isa"
	"github.com/simdist/simdist/internal/engine"
	"github.com/simdist/simdist/internal/engine/axial"
)

// Euclidean is the distance √Σ(x[i] − y[i])², over all positions and channels.
type Euclidean[T grid.Float] struct {
	declaration[T]
	set    isa.Set
	linear linear[T]
}

// NewEuclidean returns the Euclidean distance.
func NewEuclidean[T grid.Float]() *Euclidean[T] {
	m := &Euclidean[T]{set: isa.Selected()}
	m.linear = linear[T]{fast: identity[T](m.set), wide: identity[float64](m.set)}
	m.linear.embed = func(shape []int, channels int) (engine.Embedding[T], error) {
		n := grid.Grid[T]{Shape: shape}.Positions() * channels
		return engine.Embedding[T]{Len: n, Identity: true, Apply: func(dst, x []T) { copy(dst, x) }}, nil
	}
	engine.Declare(m, m.linear.capabilities())
	return m
}

func identity[T grid.Float](set isa.Set) func([]int, int) (*factor[T], error) {
	f := &factor[T]{gain: 1, squaredNorms: func(x, y []T, floor T) (after, before float64) {
		sum := axial.SquaredDistance(set, nil, x, y, floor)
		return sum, sum
	}}
	return func([]int, int) (*factor[T], error) { return f, nil }
}

// Distance returns the distance between two items of one shape.
func (m *Euclidean[T]) Distance(a, b grid.Grid[T]) (float64, error) {
	if err := engine.Admit(m, "metric.NewEuclidean", a, b); err != nil {
		return 0, err
	}
	return m.linear.distance(a, b)
}

// Transform returns a copy of x, as a [Transformer] does.
func (m *Euclidean[T]) Transform(dst []T, x grid.Grid[T]) (grid.Grid[T], error) {
	if err := x.Validate(); err != nil {
		return grid.Grid[T]{}, err
	}
	return transform(m.set, dst, x, x.Shape, func(dst grid.Grid[T]) error {
		copy(dst.Data, x.Data)
		return nil
	})
}
