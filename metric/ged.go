package metric

import (
	"github.com/simdist/simdist/grid"
	"github.com/simdist/simdist/internal/engine"
)

// GEDOptions configure a [GED].
type GEDOptions struct {
	// Decay is the ratio r of neighbouring taps, between 0 and 1: one value, or
	// one for each axis. Empty means 0.6. The paper's α is −ln r.
	Decay []float64
}

// GED is the generalized Euclidean distance √(δᵀGδ), where G has the filter
//
//	g[k] = r^|k|
//
// on each axis. Its cost does not depend on r.
type GED[T grid.Float] struct {
	declaration[T]
	core *separable[T]
}

// NewGED returns the generalized Euclidean distance, for items of any shape.
func NewGED[T grid.Float](options GEDOptions) (*GED[T], error) {
	filters, err := axisFilters(options.Decay, 0.6, newExponential)
	if err != nil {
		return nil, err
	}
	m := &GED[T]{core: newSeparable[T]("decay", filters)}
	engine.Declare(m, m.core.linear.capabilities())
	return m, nil
}

// Distance returns the distance between two items of one shape.
func (m *GED[T]) Distance(a, b grid.Grid[T]) (float64, error) {
	if err := engine.Admit(m, "metric.NewGED", a, b); err != nil {
		return 0, err
	}
	return m.core.distance(a, b)
}

// Transform returns G^½x, with the limits of [IMED.Transform].
func (m *GED[T]) Transform(dst []T, x grid.Grid[T]) (grid.Grid[T], error) {
	return m.core.multiply(&m.core.roots, dst, x)
}

// Inverse undoes Transform, with the floor of [IMED.Inverse].
func (m *GED[T]) Inverse(dst []T, x grid.Grid[T]) (grid.Grid[T], error) {
	return m.core.multiply(&m.core.inverses, dst, x)
}

// Template approximates Transform by a convolution, as [IMED.Template] does.
func (m *GED[T]) Template(dst []T, x grid.Grid[T]) (grid.Grid[T], error) {
	return m.core.template(dst, x)
}

// TemplateTaps is as [IMED.TemplateTaps]. It refuses a decay above 0.9999.
func (m *GED[T]) TemplateTaps(axis int) ([]float64, error) { return m.core.templateTaps(axis) }
