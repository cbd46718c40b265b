package metric

import (
	"fmt"
	"math/big"

	"gonum.org/v1/gonum/mat"

	"github.com/simdist/simdist/conv"
	"github.com/simdist/simdist/grid"
	"github.com/simdist/simdist/internal/base/isa"
	"github.com/simdist/simdist/internal/base/num"
	"github.com/simdist/simdist/internal/base/shapes"
	"github.com/simdist/simdist/internal/engine"
	"github.com/simdist/simdist/internal/engine/axial"
)

// An axisFilter is a metric's g on one axis, where it makes the n×n Toeplitz
// matrix G.
type axisFilter interface {
	// factor returns a matrix A with AᵀA = G, less the entries that are lost in
	// a precision of eps. Up to a length of compact it has at most n rows.
	factor(n, compact int, eps float64) axial.Map
	// modes returns eigenvectors of G as rows, and the roots of their
	// eigenvalues. Those left out have the eigenvalue 0.
	modes(n int) (vectors *mat.Dense, roots []float64, err error)
	// at returns g[k].
	at(k int) float64
	// reach returns the k from which g[k] is lost in float64.
	reach() float64
	// bigTaps returns g[0] … g[n−1] over g[0], as far as they show in the given
	// number of bits.
	bigTaps(n int, bits uint) []*big.Float
}

// The lengths up to which an axis is multiplied by a triangular matrix: for a
// distance because that is fastest, and for an embedding because a search pays
// for every value that a full convolution adds.
const (
	compactDistance  = 32
	compactEmbedding = 64
)

// A separable is a metric whose G is a Kronecker product: IMED or GED.
type separable[T grid.Float] struct {
	linear[T]
	set             isa.Set
	parameter       string       // its name, for messages
	filters         []axisFilter // one, or one for each axis
	roots, inverses shapes.Cache[*axial.Plan[T]]
	templates       shapes.Cache[*conv.Separable[T]] // by the number of axes
}

func newSeparable[T grid.Float](parameter string, filters []axisFilter) *separable[T] {
	s := &separable[T]{set: isa.Selected(), parameter: parameter, filters: filters}
	s.linear = linear[T]{
		fast: separableFactors[T](s), wide: separableFactors[float64](s),
		embed: s.embedding, fits: s.checkAxes, exact: s.exactDistance,
	}
	s.roots.Make = func(shape []int, channels int) (*axial.Plan[T], error) { return s.rootPlan(shape, channels, false) }
	s.inverses.Make = func(shape []int, channels int) (*axial.Plan[T], error) { return s.rootPlan(shape, channels, true) }
	s.templates.Make = func(_ []int, axes int) (*conv.Separable[T], error) { return s.newTemplate(axes) }
	return s
}

func (s *separable[T]) filter(axis int) axisFilter { return s.filters[min(axis, len(s.filters)-1)] }

func (s *separable[T]) checkAxes(shape []int) error {
	if len(s.filters) > 1 && len(s.filters) != len(shape) {
		return fmt.Errorf("%s has %d values, but the item is %s: give one value, or one for each axis",
			s.parameter, len(s.filters), grid.Grid[T]{Shape: shape}.Describe())
	}
	return nil
}

// factorPlan returns the product with the metric's factor, in the precision U.
func factorPlan[U, T grid.Float](s *separable[T], shape []int, channels, compact int) (*axial.Plan[U], error) {
	if err := s.checkAxes(shape); err != nil {
		return nil, err
	}
	maps := make([]axial.Map, len(shape))
	for axis, n := range shape {
		maps[axis] = s.filter(axis).factor(n, compact, num.Epsilon[U]())
	}
	return axial.New[U](s.set, maps, channels), nil
}

func separableFactors[U, T grid.Float](s *separable[T]) func([]int, int) (*factor[U], error) {
	cache := &shapes.Cache[*factor[U]]{Make: func(shape []int, channels int) (*factor[U], error) {
		plan, err := factorPlan[U](s, shape, channels, compactDistance)
		if err != nil {
			return nil, err
		}
		// Roundings share a sign only in sums that do not cancel, and there the
		// bound is relative to the distance itself.
		noise := plan.Noise
		if plan.Error > num.Tolerance[U]() {
			noise = plan.Error
		}
		return &factor[U]{plan.SquaredNorms, plan.Gain, noise}, nil
	}}
	return cache.Get
}

func (s *separable[T]) embedding(shape []int, channels int) (engine.Embedding[T], error) {
	plan, err := factorPlan[T](s, shape, channels, compactEmbedding)
	if err != nil {
		return engine.Embedding[T]{}, err
	}
	// The factor itself lacks its negligible entries, and the others come from
	// up to a few hundred operations in float64.
	weights := float64(len(shape)) * (4*num.Epsilon[T]() + 256*num.Epsilon[float64]())
	return engine.Embedding[T]{Len: plan.Len, Error: plan.Gain * (plan.Error + weights), Apply: plan.Apply}, nil
}

// multiply applies G^½ or its inverse.
func (s *separable[T]) multiply(plans *shapes.Cache[*axial.Plan[T]], dst []T, x grid.Grid[T]) (grid.Grid[T], error) {
	if err := x.Validate(); err != nil {
		return grid.Grid[T]{}, err
	}
	return transform(s.set, dst, x, x.Shape, func(dst grid.Grid[T]) error {
		plan, err := plans.Get(x.Shape, x.NumChannels())
		if err == nil {
			plan.Apply(dst.Data, x.Data)
		}
		return err
	})
}

// axisFilters makes a filter of each value, or of fallback if there is none.
func axisFilters(values []float64, fallback float64, newFilter func(float64) (axisFilter, error)) ([]axisFilter, error) {
	if len(values) == 0 {
		values = []float64{fallback}
	}
	filters := make([]axisFilter, len(values))
	for i, v := range values {
		var err error
		if filters[i], err = newFilter(v); err != nil {
			return nil, err
		}
	}
	return filters, nil
}
