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
	// Weights, unless it is the zero grid, has the items' shape and one channel,
	// with a w ≥ 0 for each position. The difference there is multiplied by √w.
	// Where w is 0 the items may be missing.
	Weights grid.Grid[float64]
	// Wrap lists the periodic axes, counted from 0, such as the longitude of a
	// map. On one of length n, g[k] becomes the sum of g[k + mn] over all m.
	Wrap []int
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
	core, err := newSeparable[T]("sigma", orDefault(options.Sigma, 1), newGaussian, options.Weights, options.Wrap)
	if err != nil {
		return nil, err
	}
	m := &IMED[T]{core: core}
	engine.Declare(m, core.Capabilities())
	return m, nil
}

// Distance returns the distance between two items of one shape.
func (m *IMED[T]) Distance(a, b grid.Grid[T]) (float64, error) {
	if err := engine.Admit(m, "metric.NewIMED", a, b); err != nil {
		return 0, err
	}
	return m.core.Distance(a, b)
}

// Gradient returns d²(a, b), and its gradient 2·√w·G·√w·(a − b) by the values of a,
// so that the metric can serve as a loss. That by b is its negative. The gradient
// shares the Shape of a, and its values are stored in dst if that has the capacity;
// dst may be a.Data or b.Data. Its rounding is relative to the size of a − b.
func (m *IMED[T]) Gradient(dst []T, a, b grid.Grid[T]) (gradient grid.Grid[T], squared float64, err error) {
	if err := engine.Admit(m, "metric.NewIMED", a, b); err != nil {
		return grid.Grid[T]{}, 0, err
	}
	return m.core.Gradient(dst, a, b)
}

// Transform returns the standardizing transform G^½x, as a [Transformer] does.
// The result shares the Shape of x. With weights it is G^½·√w·x, which has no
// missing value.
//
// An axis can have up to 8,192 positions, or 2,048 where the filter is so wide
// that a row of G^½ spans more than that. A longer one gives [ErrTooLong].
func (m *IMED[T]) Transform(dst []T, x grid.Grid[T]) (grid.Grid[T], error) {
	if err := engine.Admit(m, "metric.NewIMED", x); err != nil {
		return grid.Grid[T]{}, err
	}
	return m.core.Transform(dst, x, m.core.roots.Get)
}

// Inverse undoes Transform. Of the finest detail a wide filter leaves nothing
// but rounding, so on each axis it drops what Transform shrinks below a floor:
// 1e-6 of the greatest gain in float64, and 3e-3 in float32. With n > 2 axes the
// floor is that to the power 2/n. Where a weight is 0 the result is NaN.
func (m *IMED[T]) Inverse(dst []T, x grid.Grid[T]) (grid.Grid[T], error) {
	if err := engine.Admit(m, "metric.NewIMED", x); err != nil {
		return grid.Grid[T]{}, err
	}
	return m.core.Inverse(dst, x, m.core.inverses.Get)
}

// Template returns the convolution of x with TemplateTaps on each axis, with
// zeros outside those that do not wrap. It weighs x and stores its result as
// Transform does, and is faster, but the Euclidean distances after it are only
// near those of the metric: about 1% off for σ = 1 on a small picture.
func (m *IMED[T]) Template(dst []T, x grid.Grid[T]) (grid.Grid[T], error) {
	if err := engine.Admit(m, "metric.NewIMED", x); err != nil {
		return grid.Grid[T]{}, err
	}
	return m.core.Transform(dst, x, m.core.templates.Get)
}

// TemplateTaps returns the symmetric root of the filter on an axis, cut to the
// fewest taps that hold 99.995% of its energy.
func (m *IMED[T]) TemplateTaps(axis int) ([]float64, error) {
	if err := engine.Admit(m, "metric.NewIMED"); err != nil {
		return nil, err
	}
	return m.core.templateTaps(axis)
}
