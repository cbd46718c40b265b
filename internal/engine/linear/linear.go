// Package linear is the core of every distance ‖A·√w·(x − y)‖ with a fixed matrix
// A and weights w: the Euclidean one, IMED, GED, a caller's filter, TDML and XNZ.
//
// A metric supplies A as a [Form]. The core checks the items, applies the weights
// and holds the distance to the promised accuracy. One pass in the items'
// precision nearly always gives that. Where the values are too large or small for
// their squares, or A all but cancels the difference, it works again in float64
// on scaled values, and at last asks the form for more digits.
package linear

import (
	"cmp"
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
	"github.com/simdist/simdist/internal/base/shapes"
	"github.com/simdist/simdist/internal/engine"
	"github.com/simdist/simdist/internal/engine/check"
)

// A Form is the quadratic form δᵀGδ of a metric, in the precision T.
type Form[T grid.Float] interface {
	// Fits says why the form does not apply to items like this valid one.
	Fits(like grid.Grid[T]) error
	// Factor returns an A with AᵀA = G for a shape that fits. If compact is set,
	// few rows matter more than speed: a search pays for each of them.
	Factor(shape []int, channels int, compact bool) (Operator[T], error)
}

// An ExactForm can also be evaluated in as many digits as its cancellation takes.
type ExactForm interface {
	// Exact returns the distance, if it can afford to. The weights are nil, or
	// one for each position; a and b hold 0 where they are 0. The greatest
	// weighted difference is near 2^exponent.
	Exact(a, b grid.Grid[float64], weights []float64, exponent int) (d float64, ok bool)
}

// A Map is a matrix A for items of one shape. It is safe for concurrent use.
type Map[T grid.Float] interface {
	// Apply stores Aδ in dst, which may be delta.X.
	Apply(dst []T, delta Difference[T])
}

// An Operator is a Map that measures.
type Operator[T grid.Float] interface {
	Map[T]
	Bounds() Bounds
	// SquaredNorms returns ‖Aδ‖² and ‖δ‖².
	SquaredNorms(delta Difference[T]) (after, before float64)
	// Gradient is SquaredNorms, and also stores 2AᵀAδ in dst, which δ does not share.
	Gradient(dst []T, delta Difference[T]) (after, before float64)
}

// Bounds describe an [Operator].
type Bounds struct {
	Len  int     // the rows of A
	Gain float64 // a bound on ‖A‖
	// Error bounds the rounding in Aδ, relative to Gain·‖δ‖. It is 0 only where A
	// is the identity.
	Error float64
	// Noise is the rounding to expect in ‖Aδ‖, on the same scale. It is 0 where
	// a second pass could do no better.
	Noise float64
}

// A Core computes one metric. It is immutable and safe for concurrent use.
type Core[T grid.Float] struct {
	set           isa.Set
	form          Form[T]
	exact         ExactForm // or nil
	weights       Weights
	roots         *shapes.Cache[[]T]
	fast, compact *shapes.Cache[*factor[T]]
	wide          *shapes.Cache[*factor[float64]]
}

// New returns the core of a form, given in T and again in float64.
func New[T grid.Float](form Form[T], wide Form[float64], weights Weights) *Core[T] {
	roots := &shapes.Cache[[]T]{Make: func(_ []int, channels int) ([]T, error) { return rootsOf[T](weights, channels), nil }}
	exact, _ := wide.(ExactForm)
	set := isa.Selected()
	return &Core[T]{
		set: set, form: form, exact: exact, weights: weights, roots: roots,
		fast: factors(set, form, false, weights, roots), compact: factors(set, form, true, weights, roots),
		wide: factors(set, wide, false, Weights{}, nil),
	}
}

// A factor is the operator for one shape, with the roots of the weights.
type factor[T grid.Float] struct {
	Operator[T]
	roots []T
	// ‖Aδ‖² is accurate if it is at least least, and at least share·‖δ‖².
	least, share float64
	// plain says that ‖Aδ‖² is one call of a kernel, which is shorter than the way to it.
	plain bool
	set   isa.Set
}

// negligible returns the magnitude below which a difference counts as zero in a
// first pass. Its square is still a normal number.
func negligible[T grid.Float]() T { return T(num.Pick[T](0x1p-56, 0x1p-480)) }

func factors[T grid.Float](set isa.Set, form Form[T], compact bool, weights Weights, roots *shapes.Cache[[]T]) *shapes.Cache[*factor[T]] {
	return &shapes.Cache[*factor[T]]{Make: func(shape []int, channels int) (*factor[T], error) {
		like := grid.Grid[T]{Shape: shape, Channels: channels}
		if err := cmp.Or(form.Fits(like), weights.fit(shape)); err != nil {
			return nil, err
		}
		operator, err := form.Factor(shape, channels, compact)
		if err != nil {
			return nil, err
		}
		f, bounds := &factor[T]{Operator: operator, set: set}, operator.Bounds()
		if weights.values != nil {
			f.roots, _ = roots.Get(nil, channels)
			bounds.Noise += weightNoise[T](weights)
		}
		f.plain = bounds.Error == 0 && f.roots == nil && bounds.Len <= ChunkLen[T](f.set)
		// Dropping n negligible values changes ‖Aδ‖ by at most Gain·negligible·√n,
		// which is lost in a norm 2¹⁸ times that in float32. Rounding changes it by
		// Noise·Gain·‖δ‖, which must be within the tolerance.
		dropped := 0x1p18 * float64(negligible[T]()) * max(bounds.Gain, 1)
		rounding := bounds.Noise * bounds.Gain / num.Tolerance[T]()
		f.least, f.share = dropped*dropped*float64(like.Positions()*channels), rounding*rounding
		return f, nil
	}}
}

// accurate reports whether the squared norms give the distance as promised. It is
// false for a NaN.
func (f *factor[T]) accurate(after, before float64) bool {
	return after >= f.least && after >= f.share*before && after <= math.MaxFloat64
}

// between is the first pass, and reports whether that is accurate.
func (f *factor[T]) between(x, y []T) (d float64, ok bool) {
	if f.plain {
		square := float64(asm.FlushedDistance(f.set, x, y, negligible[T]()))
		return math.Sqrt(square), f.accurate(square, square)
	}
	after, before := f.SquaredNorms(Difference[T]{x, y, f.roots, negligible[T]()})
	return math.Sqrt(after), f.accurate(after, before)
}

// Capabilities returns what the metric declares.
func (c *Core[T]) Capabilities() engine.Capabilities[T] {
	return engine.Capabilities[T]{Check: c.check, Embedding: c.embedding}
}

func (c *Core[T]) check(item, first grid.Grid[T]) error {
	if err := c.checkShape(item); err != nil {
		return err
	}
	if err := check.Alike(item, first); err != nil {
		return err
	}
	if c.weights.values == nil {
		return check.Complete(item)
	}
	// The item less itself is NaN just where a value that counts is missing.
	if itself := (Difference[T]{X: item.Data, Y: item.Data, Roots: c.rootsFor(item)}); itself.Load(c.set, nil, 0) == 0 {
		return nil
	}
	return check.CompleteWhere(item, c.weights.values)
}

func (c *Core[T]) checkShape(item grid.Grid[T]) error {
	if err := item.Validate(); err != nil {
		return err
	}
	return cmp.Or(c.form.Fits(item), c.weights.fit(item.Shape))
}

// checkPair says which of two items is at fault, if any.
func (c *Core[T]) checkPair(a, b grid.Grid[T]) error {
	for arg, item := range [...]grid.Grid[T]{a, b} {
		if err := c.check(item, a); err != nil {
			return &grid.ItemError{Arg: arg, Index: -1, Err: err}
		}
	}
	return nil
}

// rootsFor returns √w for each value of an item, or nil if there are no weights.
func (c *Core[T]) rootsFor(item grid.Grid[T]) []T {
	if c.weights.values == nil {
		return nil
	}
	roots, _ := c.roots.Get(nil, item.NumChannels())
	return roots
}

func (c *Core[T]) embedding(like grid.Grid[T]) (engine.Embedding[T], error) {
	f, err := c.compact.Get(like.Shape, like.NumChannels())
	if err != nil {
		return engine.Embedding[T]{}, err
	}
	fast, err := c.fast.Get(like.Shape, like.NumChannels())
	if err != nil {
		return engine.Embedding[T]{}, err
	}
	bounds := f.Bounds()
	if f.roots != nil {
		bounds.Gain, bounds.Error = bounds.Gain*math.Sqrt(c.weights.greatest), bounds.Error+2*num.Epsilon[T]()
	}
	return engine.Embedding[T]{
		Len: bounds.Len, Error: bounds.Gain * bounds.Error, Identity: bounds.Error == 0, Between: fast.between,
		Apply: func(dst, x []T) { f.Apply(dst, Difference[T]{X: x, Roots: f.roots, Floor: num.SmallestNormal[T]()}) },
	}, nil
}

// factorFor checks all of a pair but its values, which a first pass does for free.
func (c *Core[T]) factorFor(a, b *grid.Grid[T]) (*factor[T], error) {
	if a.Validate() != nil || len(a.Data) != len(b.Data) || b.Channels < 0 || !a.SameShape(*b) ||
		a.FullScale != b.FullScale && check.FullScales(b.FullScale, a.FullScale) != nil {
		return nil, c.checkPair(*a, *b)
	}
	f, err := c.fast.Get(a.Shape, a.NumChannels())
	if err != nil {
		return nil, cmp.Or(c.checkPair(*a, *b), err)
	}
	return f, nil
}

// Distance returns the distance between two items.
func (c *Core[T]) Distance(a, b grid.Grid[T]) (float64, error) {
	f, err := c.factorFor(&a, &b)
	if err != nil {
		return 0, err
	}
	if d, ok := f.between(a.Data, b.Data); ok {
		return d, nil
	}
	return c.scaledDistance(a, b)
}

// Gradient returns the gradient of d² by the values of a, in dst if that has the
// capacity, and d² itself.
func (c *Core[T]) Gradient(dst []T, a, b grid.Grid[T]) (gradient grid.Grid[T], squared float64, err error) {
	f, err := c.factorFor(&a, &b)
	if err != nil {
		return grid.Grid[T]{}, 0, err
	}
	dst = sized(dst, len(a.Data))
	result := dst
	if num.Overlap(dst, a.Data) || num.Overlap(dst, b.Data) {
		buffer := scratch.Get[T](len(dst))
		defer buffer.Release()
		result = buffer.Data
	}
	squared, before := f.Gradient(result, Difference[T]{a.Data, b.Data, f.roots, num.SmallestNormal[T]()})
	if !f.accurate(squared, before) {
		d, err := c.scaledDistance(a, b)
		if err != nil {
			return grid.Grid[T]{}, 0, err
		}
		squared = d * d
	}
	if f.roots != nil || &result[0] != &dst[0] {
		weighted := Difference[T]{X: result, Roots: f.roots}
		weighted.Load(c.set, dst, 0)
	}
	// No value is above 2·‖A‖·max √w·d, so most gradients need no looking at.
	if most := 2 * f.Bounds().Gain * math.Sqrt(max(c.weights.greatest, 1)*squared); !(most < 0x1p100 && before < 0x1p100) {
		if math.IsInf(squared, 0) || !asm.Finite(c.set, dst) {
			return grid.Grid[T]{}, 0, fmt.Errorf("the gradient or the squared distance is too large for a %T: scale the items down", T(0))
		}
	}
	return grid.Grid[T]{Shape: a.Shape, Channels: a.Channels, Data: dst}, squared, nil
}

// scaledDistance works in float64, on a difference scaled to a size near 1.
func (c *Core[T]) scaledDistance(a, b grid.Grid[T]) (float64, error) {
	if err := c.checkPair(a, b); err != nil || slices.Equal(a.Data, b.Data) {
		return 0, err
	}
	f, err := c.wide.Get(a.Shape, a.NumChannels())
	if err != nil {
		return 0, err
	}
	scaled, zeros := scratch.Get[float64](len(a.Data)), scratch.Get[float64](len(a.Data))
	defer scaled.Release()
	defer zeros.Release()
	exponent, differ := scaledDifference(scaled.Data, a.Data, b.Data, c.weights.values)
	if !differ {
		return 0, nil
	}
	clear(zeros.Data)
	delta := Difference[float64]{X: scaled.Data, Y: zeros.Data, Floor: negligible[float64]()}
	after, before := f.SquaredNorms(delta)
	d := math.Sqrt(after)
	if !(0x1p-900 < after && after <= math.MaxFloat64) { // A itself is too large or small for squares
		image := scratch.Get[float64](f.Bounds().Len)
		defer image.Release()
		f.Apply(image.Data, delta)
		d = floats.Norm(image.Data, 2)
	}
	d = math.Ldexp(d, exponent)
	if !f.accurate(after, before) && c.exact != nil {
		if exact, ok := c.exact.Exact(masked(a, c.weights), masked(b, c.weights), c.weights.values, exponent); ok {
			d = exact
		}
	}
	if !(d <= math.MaxFloat64) {
		return 0, errors.New("the distance is too large for a float64: scale the items down")
	}
	return d, nil
}

// A Transform is a Map whose results are items.
type Transform[T grid.Float] struct {
	Map[T]
	// Shape and Channels are those of a result. Without a Shape they are the item's.
	Shape    []int
	Channels int
}

// A Planner returns the transform for items of a shape that fits the form.
type Planner[T grid.Float] func(shape []int, channels int) (Transform[T], error)

// Plan is the Planner of a transform that serves every shape that fits.
func (t *Transform[T]) Plan([]int, int) (Transform[T], error) { return *t, nil }

// Transform returns the planned transform of √w·x, in dst if that has the capacity.
func (c *Core[T]) Transform(dst []T, x grid.Grid[T], plan Planner[T]) (grid.Grid[T], error) {
	if err := c.check(x, x); err != nil {
		return grid.Grid[T]{}, err
	}
	return c.transform(dst, x, c.rootsFor(x), plan)
}

// Inverse returns the planned transform of x, divided by √w. It is NaN where w is 0.
func (c *Core[T]) Inverse(dst []T, x grid.Grid[T], plan Planner[T]) (grid.Grid[T], error) {
	err := c.checkShape(x)
	if err == nil {
		err = check.Complete(x)
	}
	if err != nil {
		return grid.Grid[T]{}, err
	}
	out, err := c.transform(dst, x, nil, plan)
	if err != nil {
		return grid.Grid[T]{}, err
	}
	for i, root := range c.rootsFor(x) {
		if out.Data[i] /= root; root == 0 {
			out.Data[i] = T(math.NaN())
		}
	}
	return out, nil
}

func (c *Core[T]) transform(dst []T, x grid.Grid[T], roots []T, plan Planner[T]) (grid.Grid[T], error) {
	t, err := plan(x.Shape, x.NumChannels())
	if err != nil {
		return grid.Grid[T]{}, err
	}
	out := x
	if t.Shape != nil {
		out.Shape, out.Channels = t.Shape, t.Channels
	}
	out.Data = sized(dst, out.Positions()*out.NumChannels())
	t.Apply(out.Data, Difference[T]{X: x.Data, Roots: roots, Floor: num.SmallestNormal[T]()})
	if !asm.Finite(c.set, out.Data) {
		return grid.Grid[T]{}, fmt.Errorf("the transform is too large for a %T: scale the item down", T(0))
	}
	return out, nil
}

// sized returns n values of dst, or new ones if it has no room.
func sized[T grid.Float](dst []T, n int) []T {
	if n > cap(dst) {
		return make([]T, n)
	}
	return dst[:n]
}
