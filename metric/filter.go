package metric

import (
	"math"

	"gonum.org/v1/gonum/floats"

	"github.com/simdist/simdist/fft"
	"github.com/simdist/simdist/grid"
	"github.com/simdist/simdist/internal/base/circular"
	"github.com/simdist/simdist/internal/base/isa"
	"github.com/simdist/simdist/internal/base/num"
	"github.com/simdist/simdist/internal/base/scratch"
	"github.com/simdist/simdist/internal/base/shapes"
	"github.com/simdist/simdist/internal/engine"
	"github.com/simdist/simdist/internal/engine/axial"
)

// Filter is the distance √(δᵀGδ) with G[i, j] = g[i − j], for a caller's own
// filter g. It works through the Fourier transform, in O(n log n) time.
type Filter[T grid.Float] struct {
	declaration[T]
	set        isa.Set
	linear     linear[T]
	transforms shapes.Cache[*periodic[T]]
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
	if _, _, err := f.rootSpectrum(f.finePeriod()); err != nil {
		return nil, err
	}
	m := &Filter[T]{set: isa.Selected()}
	roots := shortestRoots[T](m.set, f)
	m.linear = linear[T]{
		fast: periodicFactors(roots), wide: periodicFactors(shortestRoots[float64](m.set, f)), fits: f.checkAxes,
		embed: func(shape []int, channels int) (engine.Embedding[T], error) {
			p, err := roots.Get(shape, channels)
			if err != nil {
				return engine.Embedding[T]{}, err
			}
			return engine.Embedding[T]{Len: p.plan.Len * channels, Error: p.gain * (8*p.noise + 2*num.Epsilon[T]()), Apply: p.apply}, nil
		},
	}
	m.transforms.Make = func(shape []int, channels int) (*periodic[T], error) {
		if err := f.checkAxes(shape); err != nil {
			return nil, err
		}
		return newPeriodic[T](m.set, f, shape, f.padded(shape), f.radii, channels)
	}
	engine.Declare(m, m.linear.capabilities())
	return m, nil
}

// Distance returns the distance between two items of one shape.
func (m *Filter[T]) Distance(a, b grid.Grid[T]) (float64, error) {
	if err := engine.Admit(m, "metric.NewFilter", a, b); err != nil {
		return 0, err
	}
	return m.linear.distance(a, b)
}

// Transform pads x with m zeros at both ends of each axis on which the filter has
// 2m + 1 taps, and returns its circular convolution with the [CircularRoot]. So
// the result is larger than x. It is stored as a [Transformer] says.
func (m *Filter[T]) Transform(dst []T, x grid.Grid[T]) (grid.Grid[T], error) {
	if err := x.Validate(); err != nil {
		return grid.Grid[T]{}, err
	}
	p, err := m.transforms.Get(x.Shape, x.NumChannels())
	if err != nil {
		return grid.Grid[T]{}, err
	}
	return transform(m.set, dst, x, p.plan.Shape, func(dst grid.Grid[T]) error {
		src := scratch.Get[T](len(x.Data)) // dst may be x.Data
		defer src.Release()
		copy(src.Data, x.Data)
		p.apply(dst.Data, src.Data)
		return nil
	})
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

// shortestRoots caches the roots at a period of n + m or a little more, the least
// at which no tap wraps onto the item.
func shortestRoots[T grid.Float](set isa.Set, f *symmetric) *shapes.Cache[*periodic[T]] {
	return &shapes.Cache[*periodic[T]]{Make: func(shape []int, channels int) (*periodic[T], error) {
		if err := f.checkAxes(shape); err != nil {
			return nil, err
		}
		period := make([]int, len(shape))
		for axis, n := range shape {
			period[axis] = fft.NextFastLen(n + f.radii[axis])
		}
		return newPeriodic[T](set, f, shape, period, make([]int, len(shape)), channels)
	}}
}

func periodicFactors[T grid.Float](roots *shapes.Cache[*periodic[T]]) func([]int, int) (*factor[T], error) {
	return func(shape []int, channels int) (*factor[T], error) {
		p, err := roots.Get(shape, channels)
		if err != nil {
			return nil, err
		}
		return &p.factor, nil
	}
}

// A periodic convolves items of one shape, padded with zeros, with a circular root.
type periodic[T grid.Float] struct {
	factor[T]
	set            isa.Set
	plan           *circular.Plan[T]
	root           []T   // its spectrum
	starts         []int // of the item's lines in a period
	line, channels int
}

// newPeriodic places the item at the position corner of the period.
func newPeriodic[T grid.Float](set isa.Set, f *symmetric, shape, period, corner []int, channels int) (*periodic[T], error) {
	_, root, err := f.rootSpectrum(period)
	if err != nil {
		return nil, err
	}
	plan, err := circular.NewPlan[T](period)
	if err != nil {
		return nil, err
	}
	last := len(shape) - 1
	p := &periodic[T]{
		set: set, plan: plan, root: grid.Convert[T](grid.Series(root)).Data,
		starts: []int{corner[0]}, line: shape[last], channels: channels,
	}
	for axis, n := range shape[:last] {
		var starts []int
		for _, start := range p.starts {
			for i := range n {
				starts = append(starts, (start+i)*period[axis+1]+corner[axis+1])
			}
		}
		p.starts = starts
	}
	p.factor = factor[T]{p.norms, floats.Max(root), num.Epsilon[T]() * math.Log2(2*float64(plan.Len)) / 2}
	return p, nil
}

// convolve stores the result for one channel of x in dst.
func (p *periodic[T]) convolve(dst, x []T, channel int) {
	clear(dst)
	for i, start := range p.starts {
		circular.CopyEvery(dst[start:], 1, x[i*p.line*p.channels+channel:], p.channels, p.line)
	}
	p.plan.Convolve(dst, p.root)
}

func (p *periodic[T]) apply(dst, x []T) {
	one := scratch.Get[T](p.plan.Len)
	defer one.Release()
	for c := range p.channels {
		p.convolve(one.Data, x, c)
		circular.CopyEvery(dst[c:], p.channels, one.Data, 1, p.plan.Len)
	}
}

func (p *periodic[T]) norms(x, y []T, floor T) (after, before float64) {
	delta, one := scratch.Get[T](len(x)), scratch.Get[T](p.plan.Len)
	defer delta.Release()
	defer one.Release()
	before = axial.SquaredDistance(p.set, delta.Data, x, y, floor)
	for c := range p.channels {
		p.convolve(one.Data, delta.Data, c)
		after += axial.SumSquares(p.set, one.Data)
	}
	return after, before
}
