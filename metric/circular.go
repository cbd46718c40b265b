package metric

import (
	"fmt"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/simdist/simdist/grid"
	"github.com/simdist/simdist/internal/base/circular"
	"github.com/simdist/simdist/internal/base/num"
	"github.com/simdist/simdist/internal/engine/check"
)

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
	plan, spectrum, err := f.rootSpectrum(f.padded(shape))
	if err != nil {
		return grid.Grid[T]{}, err
	}
	h := grid.New[float64](plan.Shape, 1)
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

// rootSpectrum returns √ĝ at the given period, with its plan, or an error if ĝ is
// negative by more than rounding.
func (f *symmetric) rootSpectrum(period []int) (*circular.Plan[float64], []float64, error) {
	plan, err := circular.NewPlan[float64](period)
	if err != nil {
		return nil, nil, err
	}
	spectrum, least := plan.Spectrum(f.taps, f.radii), 0.0
	for i := 0; i < len(spectrum); i += 2 {
		least = min(least, spectrum[i])
		spectrum[i], spectrum[i+1] = math.Sqrt(max(spectrum[i], 0)), 0
	}
	if least < -f.rounding {
		return nil, nil, fmt.Errorf("the filter is indefinite, and so gives no distance: its spectrum falls to %.3g; "+
			"cut it less short, or add that much to its middle tap", least)
	}
	return plan, spectrum, nil
}
