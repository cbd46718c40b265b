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
	// Weights and Wrap are as in [IMEDOptions].
	Weights grid.Grid[float64]
	Wrap    []int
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
	core, err := newSeparable[T]("decay", orDefault(options.Decay, 0.6), newExponential, options.Weights, options.Wrap)
	if err != nil {
		return nil, err
	}
	m := &GED[T]{core: core}
	engine.Declare(m, core.Capabilities())
	return m, nil
}

// Distance returns the distance between two items of one shape.
func (m *GED[T]) Distance(a, b grid.Grid[T]) (float64, error) {
	if err := engine.Admit(m, "metric.NewGED", a, b); err != nil {
		return 0, err
	}
	return m.core.Distance(a, b)
}

// Gradient is as [IMED.Gradient].
func (m *GED[T]) Gradient(dst []T, a, b grid.Grid[T]) (gradient grid.Grid[T], squared float64, err error) {
	if err := engine.Admit(m, "metric.NewGED", a, b); err != nil {
		return grid.Grid[T]{}, 0, err
	}
	return m.core.Gradient(dst, a, b)
}

// Transform returns G^½x, with the limits of [IMED.Transform].
func (m *GED[T]) Transform(dst []T, x grid.Grid[T]) (grid.Grid[T], error) {
	if err := engine.Admit(m, "metric.NewGED", x); err != nil {
		return grid.Grid[T]{}, err
	}
	return m.core.Transform(dst, x, m.core.roots.Get)
}

// Inverse undoes Transform, with the floor of [IMED.Inverse].
func (m *GED[T]) Inverse(dst []T, x grid.Grid[T]) (grid.Grid[T], error) {
	if err := engine.Admit(m, "metric.NewGED", x); err != nil {
		return grid.Grid[T]{}, err
	}
	return m.core.Inverse(dst, x, m.core.inverses.Get)
}

// Template approximates Transform by a convolution, as [IMED.Template] does.
func (m *GED[T]) Template(dst []T, x grid.Grid[T]) (grid.Grid[T], error) {
	if err := engine.Admit(m, "metric.NewGED", x); err != nil {
		return grid.Grid[T]{}, err
	}
	return m.core.Transform(dst, x, m.core.templates.Get)
}

// TemplateTaps is as [IMED.TemplateTaps]. It refuses a decay above 0.9999.
func (m *GED[T]) TemplateTaps(axis int) ([]float64, error) {
	if err := engine.Admit(m, "metric.NewGED"); err != nil {
		return nil, err
	}
	return m.core.templateTaps(axis)
}
