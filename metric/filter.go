// A caller's filter as a metric, by circulant embedding (Sun, Feng and Wang 2015,
// Theorem 3).

package metric

import (
	"fmt"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/simdist/simdist/fft"
	"github.com/simdist/simdist/grid"
	"github.com/simdist/simdist/internal/base/num"
	"github.com/simdist/simdist/internal/base/shapes"
	"github.com/simdist/simdist/internal/engine"
	"github.com/simdist/simdist/internal/engine/check"
	"github.com/simdist/simdist/internal/engine/linear"
	"github.com/simdist/simdist/internal/signal/circular"
)

// Filter is the distance √(δᵀGδ) with G[i, j] = g[i − j], for a caller's own
// filter g. It works through the Fourier transform, in O(n log n) time.
type Filter[T grid.Float] struct {
	declaration[T]
	core       *linear.Core[T]
	transforms shapes.Cache[linear.Transform[T]]
}

// NewFilter returns the distance with the filter g, for items with as many axes
// as g has. The filter need not be separable. It has one channel and an odd
// length on each axis, with g[0] in the middle, and g[−k] = g[k].
//
// A filter whose spectrum is negative by more than rounding is refused. The
// spectrum is sampled finely here, and again for each shape of item.
func NewFilter[T grid.Float](g grid.Grid[T]) (*Filter[T], error) {
	f, err := newSymmetric(g)
	if err != nil {
		return nil, err
	}
	if _, _, err := f.gains(f.finePeriod()); err != nil {
		return nil, err
	}
	form := embedded[T]{f}
	m := &Filter[T]{core: linear.New(form, embedded[float64]{f}, linear.Weights{})}
	m.transforms.Make = form.root
	engine.Declare(m, m.core.Capabilities())
	return m, nil
}

// Distance returns the distance between two items of one shape.
func (m *Filter[T]) Distance(a, b grid.Grid[T]) (float64, error) {
	if err := engine.Admit(m, "metric.NewFilter", a, b); err != nil {
		return 0, err
	}
	return m.core.Distance(a, b)
}

// Gradient is as [IMED.Gradient].
func (m *Filter[T]) Gradient(dst []T, a, b grid.Grid[T]) (gradient grid.Grid[T], squared float64, err error) {
	if err := engine.Admit(m, "metric.NewFilter", a, b); err != nil {
		return grid.Grid[T]{}, 0, err
	}
	return m.core.Gradient(dst, a, b)
}

// Transform pads x with m zeros at both ends of each axis on which the filter has
// 2m + 1 taps, and returns its circular convolution with the [CircularRoot]. So
// the result is larger than x. It is stored as a [Transformer] says.
func (m *Filter[T]) Transform(dst []T, x grid.Grid[T]) (grid.Grid[T], error) {
	if err := engine.Admit(m, "metric.NewFilter", x); err != nil {
		return grid.Grid[T]{}, err
	}
	return m.core.Transform(dst, x, m.transforms.Get)
}

// finePeriod samples the spectrum at some 2¹⁷ frequencies, and at no fewer than
// the filter has taps.
func (f *symmetric) finePeriod() []int {
	period := make([]int, len(f.radii))
	share := math.Pow(max(0x1p17/float64(len(f.taps.Data)), 1), 1/float64(len(period)))
	for axis, n := range f.taps.Shape {
		period[axis] = 1
		if n > 1 {
			period[axis] = fft.NextFastLen(int(share * float64(n)))
		}
	}
	return period
}

// An embedded is the [linear.Form] of a filter, whose Toeplitz G it embeds in a
// circulant one.
type embedded[T grid.Float] struct{ *symmetric }

func (e embedded[T]) Fits(like grid.Grid[T]) error { return e.checkAxes(like.Shape) }

// Factor takes a period of n + m or a little more, the least at which no tap
// wraps onto the item.
func (e embedded[T]) Factor(shape []int, channels int, _ bool) (linear.Operator[T], error) {
	period := make([]int, len(shape))
	for axis, n := range shape {
		period[axis] = fft.NextFastLen(n + e.radii[axis])
	}
	return e.spectral(shape, channels, period, make([]int, len(shape)))
}

// root plans Transform.
func (e embedded[T]) root(shape []int, channels int) (linear.Transform[T], error) {
	period := e.padded(shape)
	s, err := e.spectral(shape, channels, period, e.radii)
	return linear.Transform[T]{Map: s.Root(), Shape: period, Channels: channels}, err
}

func (e embedded[T]) spectral(shape []int, channels int, period, corner []int) (*linear.Spectral[T], error) {
	_, gains, err := e.gains(period)
	if err != nil {
		return nil, err
	}
	plan, err := circular.NewPlan[T](period)
	if err != nil {
		return nil, err
	}
	return linear.NewSpectral(plan, gains, shape, corner, channels, true), nil
}

// CircularRoot returns the symmetric filter h = F⁻¹√ĝ of period n + 2m on each
// axis, where n is the item's length in shape and g has 2m + 1 taps. Its circular
// convolution with itself is g, so the circular convolution of h with a
// difference padded with zeros has the distance as its norm. This is Theorem 3
// of the paper.
//
// The filter g is as for [NewFilter]. The result has tap 0 first, and tap −1 last.
func CircularRoot[T grid.Float](g grid.Grid[T], shape []int) (grid.Grid[T], error) {
	f, err := newSymmetric(g)
	if err != nil {
		return grid.Grid[T]{}, err
	}
	if err := f.checkAxes(shape); err != nil {
		return grid.Grid[T]{}, err
	}
	plan, gains, err := f.gains(f.padded(shape))
	if err != nil {
		return grid.Grid[T]{}, err
	}
	h, spectrum := grid.New[float64](plan.Shape, 1), make([]float64, plan.SpectrumLen)
	circular.CopyEvery(spectrum, 2, gains, 1, len(gains))
	plan.Inverse(h.Data, spectrum)
	return grid.Convert[T](h), nil
}

// A symmetric is a filter with g[−k] = g[k].
type symmetric struct {
	taps     grid.Grid[float64]
	radii    []int
	rounding float64 // how far below zero rounding can take the spectrum
}

func newSymmetric[T grid.Float](g grid.Grid[T]) (*symmetric, error) {
	err := g.Validate()
	if err == nil {
		err = check.Complete(g)
	}
	if err != nil {
		return nil, fmt.Errorf("the filter: %w", err)
	}
	if g.Channels > 1 || slices.ContainsFunc(g.Shape, func(n int) bool { return n%2 == 0 }) {
		return nil, fmt.Errorf("the filter is %s: it needs one channel, and an odd length on each axis", g.Describe())
	}
	f := &symmetric{taps: grid.Convert[float64](g)}
	for _, n := range g.Shape {
		f.radii = append(f.radii, n/2)
	}
	taps := f.taps.Data
	size := floats.Norm(taps, 1)
	if !(0x1p-900 < size && size < 0x1p900) {
		return nil, fmt.Errorf("the magnitudes of the filter's taps add up to %v: scale them nearer to 1", size)
	}
	f.rounding = (4*num.Epsilon[T]() + 32*num.Epsilon[float64]()) * size
	for i, tap := range taps {
		if j := len(taps) - 1 - i; math.Abs(tap-taps[j]) > f.rounding {
			return nil, fmt.Errorf("the filter is not symmetric about its middle: tap %d is %v, and tap %d is %v", i, g.Data[i], j, g.Data[j])
		}
	}
	return f, nil
}

func (f *symmetric) checkAxes(shape []int) error {
	if len(shape) != len(f.radii) || slices.Min(shape) < 1 {
		return fmt.Errorf("%w: the filter is %s, and the item %s: they need the same number of axes, none empty",
			grid.ErrShape, f.taps.Describe(), grid.Grid[float64]{Shape: shape}.Describe())
	}
	return nil
}

// padded returns n + 2m for each axis.
func (f *symmetric) padded(shape []int) []int {
	period := slices.Clone(shape)
	for axis, m := range f.radii {
		period[axis] += 2 * m
	}
	return period
}

// gains returns √ĝ for each bin of a period, with its plan, or an error if ĝ is
// negative by more than rounding.
func (f *symmetric) gains(period []int) (*circular.Plan[float64], []float64, error) {
	plan, err := circular.NewPlan[float64](period)
	if err != nil {
		return nil, nil, err
	}
	spectrum, gains, least := plan.Spectrum(f.taps, f.radii), make([]float64, plan.SpectrumLen/2), 0.0
	for bin := range gains {
		gains[bin], least = math.Sqrt(max(spectrum[2*bin], 0)), min(least, spectrum[2*bin])
	}
	if least < -f.rounding {
		return nil, nil, fmt.Errorf("the filter is indefinite, and so gives no distance: its spectrum falls to %.3g; "+
			"cut it less short, or add that much to its middle tap", least)
	}
	return plan, gains, nil
}
