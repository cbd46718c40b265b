package tdml

import (
	"math"
	"slices"

	"github.com/simdist/simdist/grid"
	"github.com/simdist/simdist/internal/engine"
	"github.com/simdist/simdist/internal/engine/linear"
	"github.com/simdist/simdist/internal/signal/circular"
	"github.com/simdist/simdist/metric"
)

var _ metric.Transformer[float64] = (*TDML[float64])(nil)

// TDML is the distance of a [Spectrum]. It is a [metric.Transformer], immutable,
// and safe for concurrent use.
type TDML[T grid.Float] struct {
	declaration[T]
	core *linear.Core[T]
	root linear.Transform[T]
}

// declaration lets a distance embed its capabilities under an unexported name.
type declaration[T grid.Float] = engine.Declaration[T]

// New returns the distance of a spectrum, for items of the spectrum's shape.
// It keeps nothing of s.
func New[T grid.Float](s Spectrum) (*TDML[T], error) {
	if err := s.Validate(); err != nil {
		return nil, err
	}
	plan, err := circular.NewPlan[float64](slices.Clone(s.Shape))
	if err != nil {
		return nil, err
	}
	gains, channels := make([]float64, plan.SpectrumLen/2), max(s.Channels, 1)
	for bin, k := range plan.Frequencies {
		gains[bin] = math.Sqrt(s.Weights[min(k.Index, k.Mirror)])
	}
	a := linear.NewSpectral(plan, gains, s.Shape, make([]int, len(s.Shape)), channels, false)
	m := &TDML[T]{core: linear.NewFixed[T](s.Shape, channels, a), root: linear.Transform[T]{Map: linear.Widened[T](a.Root(), plan.Len*channels)}}
	engine.Declare(m, m.core.Capabilities())
	return m, nil
}

// Distance returns √(Σ ĝ·|F(a − b)|² / n). Where ĝ has zeros, it can be 0 for
// items that differ.
func (m *TDML[T]) Distance(a, b grid.Grid[T]) (float64, error) {
	if err := engine.Admit(m, "tdml.New", a, b); err != nil {
		return 0, err
	}
	return m.core.Distance(a, b)
}

// Gradient is as [metric.IMED.Gradient].
func (m *TDML[T]) Gradient(dst []T, a, b grid.Grid[T]) (gradient grid.Grid[T], squared float64, err error) {
	if err := engine.Admit(m, "tdml.New", a, b); err != nil {
		return grid.Grid[T]{}, 0, err
	}
	return m.core.Gradient(dst, a, b)
}

// Transform returns F⁻¹(√ĝ · Fx), of the shape of x. Its values are stored in
// dst if that has the capacity, and in a new slice otherwise; dst may be x.Data.
func (m *TDML[T]) Transform(dst []T, x grid.Grid[T]) (grid.Grid[T], error) {
	if err := engine.Admit(m, "tdml.New", x); err != nil {
		return grid.Grid[T]{}, err
	}
	return m.core.Transform(dst, x, m.root.Plan)
}
