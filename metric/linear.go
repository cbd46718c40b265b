package metric

import (
	"errors"
	"fmt"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/simdist/simdist/asm"
	"github.com/simdist/simdist/grid"
	"github.com/simdist/simdist/internal/base/isa"
	"github.com/simdist/simdist/internal/base/num"
	"github.com/simdist/simdist/internal/base/scratch"
	"github.com/simdist/simdist/internal/engine"
	"github.com/simdist/simdist/internal/engine/check"
)

// A factor is a matrix A with AᵀA = G, for items of one shape.
type factor[T grid.Float] struct {
	// squaredNorms returns ‖A(x − y)‖² and ‖x − y‖², with differences below
	// floor taken for zero.
	squaredNorms func(x, y []T, floor T) (after, before float64)
	gain         float64 // a bound on ‖A‖
	noise        float64 // the rounding to expect in ‖Aδ‖, relative to gain·‖δ‖
}

// A linear is the distance ‖A(x − y)‖, and its engine.
//
// One pass in T nearly always gives it. Where the values are too large or small
// for their squares, or A all but cancels δ, it is done again with more care.
type linear[T grid.Float] struct {
	fast  func(shape []int, channels int) (*factor[T], error)
	wide  func(shape []int, channels int) (*factor[float64], error)
	embed func(shape []int, channels int) (engine.Embedding[T], error)
	// fits, if not nil, says why the metric does not apply to a shape.
	fits func(shape []int) error
	// exact, if not nil, gives the distance in as many digits as it takes, if it
	// can afford to.
	exact func(a, b grid.Grid[T], exponent int) (d float64, ok bool)
}

func (l *linear[T]) capabilities() engine.Capabilities[T] {
	return engine.Capabilities[T]{Check: l.Check, Embedding: l.Embedding}
}

func (l *linear[T]) Check(item, first grid.Grid[T]) error {
	if err := item.Validate(); err != nil {
		return err
	}
	if err := check.Alike(item, first); err != nil {
		return err
	}
	if l.fits != nil {
		if err := l.fits(item.Shape); err != nil {
			return err
		}
	}
	return check.Complete(item)
}

func (l *linear[T]) Embedding(like grid.Grid[T]) (engine.Embedding[T], error) {
	return l.embed(like.Shape, like.NumChannels())
}

// checkPair says which of two items is at fault, if any.
func (l *linear[T]) checkPair(a, b grid.Grid[T]) error {
	for arg, item := range [...]grid.Grid[T]{a, b} {
		if err := l.Check(item, a); err != nil {
			return &grid.ItemError{Arg: arg, Index: -1, Err: err}
		}
	}
	return nil
}

// negligible returns the magnitude below which a value counts as zero in a
// first pass. Its square is still a normal number.
func negligible[T grid.Float]() float64 { return num.Pick[T](0x1p-56, 0x1p-480) }

// measure returns the distance, and whether it is as accurate as
// promised.
func (f *factor[T]) measure(x, y []T) (d float64, accurate bool) {
	after, before := f.squaredNorms(x, y, T(negligible[T]()))
	if math.IsNaN(before) {
		return before, false
	}
	lost, rounding := 0x1p18*negligible[T]()*max(f.gain, 1), f.noise*f.gain/num.Tolerance[T]()
	accurate = after >= lost*lost*float64(len(x)) && after >= rounding*rounding*before && after <= math.MaxFloat64
	return math.Sqrt(after), accurate
}

func (l *linear[T]) distance(a, b grid.Grid[T]) (float64, error) {
	if a.Validate() != nil || len(a.Data) != len(b.Data) || b.Channels < 0 || check.Alike(b, a) != nil {
		return 0, l.checkPair(a, b)
	}
	f, err := l.fast(a.Shape, a.NumChannels())
	if err != nil {
		return 0, err
	}
	if d, accurate := f.measure(a.Data, b.Data); accurate {
		return d, nil
	}
	if err := l.checkPair(a, b); err != nil || slices.Equal(a.Data, b.Data) {
		return 0, err
	}
	return l.carefulDistance(a, b)
}

// carefulDistance works in float64, on a difference scaled to a size near 1.
func (l *linear[T]) carefulDistance(a, b grid.Grid[T]) (float64, error) {
	f, err := l.wide(a.Shape, a.NumChannels())
	if err != nil {
		return 0, err
	}
	delta, zeros := scratch.Get[float64](len(a.Data)), scratch.Get[float64](len(a.Data))
	defer delta.Release()
	defer zeros.Release()
	clear(zeros.Data)
	exponent := scaledDifference(delta.Data, a.Data, b.Data)
	d, accurate := f.measure(delta.Data, zeros.Data)
	d = math.Ldexp(d, exponent)
	if !accurate && l.exact != nil {
		if exact, ok := l.exact(a, b, exponent); ok {
			d = exact
		}
	}
	if !(d <= math.MaxFloat64) {
		return 0, errors.New("the distance is too large for a float64: scale the items down")
	}
	return d, nil
}

// scaledDifference stores (x − y)/2^exponent in dst, with the exponent that
// brings the greatest magnitude near 1, or none if that is safe as it is.
func scaledDifference[T grid.Float](dst []float64, x, y []T) (exponent int) {
	var greatest float64
	for i, v := range x {
		dst[i] = float64(v) - float64(y[i])
		if size := math.Abs(dst[i]); size > greatest {
			greatest = size
		}
	}
	switch {
	case greatest > 0x1p150:
		exponent = min(math.Ilogb(greatest), 1000)
		scale := math.Ldexp(1, -exponent)
		if greatest <= math.MaxFloat64 {
			floats.Scale(scale, dst)
			break
		}
		for i, v := range x {
			dst[i] = float64(v)*scale - float64(y[i])*scale
		}
	case greatest < 0x1p-150:
		exponent = max(math.Ilogb(greatest), -1000)
		scale := math.Ldexp(1, -exponent)
		for i, v := range dst {
			// A denormal number is slow to multiply, though not to add.
			lift := math.Copysign(0x1p-1022, v)
			dst[i] = (v+lift)*scale - lift*scale
		}
	}
	return exponent
}

// transform checks x, and returns what apply stores for it under the given
// shape, in dst if that has the capacity.
func transform[T grid.Float](set isa.Set, dst []T, x grid.Grid[T], shape []int, apply func(dst grid.Grid[T]) error) (grid.Grid[T], error) {
	if err := check.Complete(x); err != nil {
		return grid.Grid[T]{}, err
	}
	out := grid.Grid[T]{Shape: shape, Channels: x.Channels, FullScale: x.FullScale}
	if n := out.Positions() * out.NumChannels(); n <= cap(dst) {
		out.Data = dst[:n]
	} else {
		out.Data = make([]T, n)
	}
	if err := apply(out); err != nil {
		return grid.Grid[T]{}, err
	}
	if !asm.Finite(set, out.Data) {
		return grid.Grid[T]{}, fmt.Errorf("the transform is too large for a %T: scale the item down", T(0))
	}
	return out, nil
}
