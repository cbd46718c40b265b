package metric

import (
	"github.com/simdist/simdist/grid"
	"github.com/simdist/simdist/internal/engine"
)

// IMEDOptions configure an [IMED].
type IMEDOptions struct {
	// Sigma is the width of the Gaussian in positions, from 1e-6 to 1e5: one
	// value, or one for each axis. Empty means 1.
	Sigma []float64
}

// IMED is the image Euclidean distance √(δᵀGδ), where G has the filter
//
//	g[k] = exp(−k²/2σ²) / (√(2π)·σ)
//
// on each axis. Its cost at a position is bounded, whatever σ is.
type IMED[T grid.Float] struct {
	declaration[T]
	core *separable[T]
}

// NewIMED returns the image Euclidean distance, for items of any shape.
func NewIMED[T grid.Float](options IMEDOptions) (*IMED[T], error) {
	filters, err := axisFilters(options.Sigma, 1, newGaussian)
	if err != nil {
		return nil, err
	}
	m := &IMED[T]{core: newSeparable[T]("sigma", filters)}
	engine.Declare(m, m.core.linear.capabilities())
	return m, nil
}

// Distance returns the distance between two items of one shape.
func (m *IMED[T]) Distance(a, b grid.Grid[T]) (float64, error) {
	if err := engine.Admit(m, "metric.NewIMED", a, b); err != nil {
		return 0, err
	}
	return m.core.distance(a, b)
}

// Transform returns the standardizing transform G^½x, as a [Transformer] does.
// The result shares the Shape of x.
//
// An axis can have up to 8,192 positions, or 2,048 where the filter is so wide
// that a row of G^½ spans more than that. A longer one gives [ErrTooLong].
func (m *IMED[T]) Transform(dst []T, x grid.Grid[T]) (grid.Grid[T], error) {
	return m.core.multiply(&m.core.roots, dst, x)
}

// Inverse undoes Transform. Of the finest detail a wide filter leaves nothing
// but rounding, so on each axis it drops what Transform shrinks below a floor:
// 1e-6 of the greatest gain in float64, and 3e-3 in float32. With n > 2 axes the
// floor is that to the power 2/n.
func (m *IMED[T]) Inverse(dst []T, x grid.Grid[T]) (grid.Grid[T], error) {
	return m.core.multiply(&m.core.inverses, dst, x)
}

// Template returns the convolution of x with TemplateTaps on each axis, with
// zeros outside. It stores its result as Transform does, and is faster, but the
// Euclidean distances after it are only near those of the metric: about 1% off
// for σ = 1 on a small picture.
func (m *IMED[T]) Template(dst []T, x grid.Grid[T]) (grid.Grid[T], error) {
	return m.core.template(dst, x)
}

// TemplateTaps returns the symmetric root of the filter on an axis, cut to the
// fewest taps that hold 99.995% of its energy.
func (m *IMED[T]) TemplateTaps(axis int) ([]float64, error) { return m.core.templateTaps(axis) }
