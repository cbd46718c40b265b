package linear

import (
	"fmt"
	"slices"

	"github.com/simdist/simdist/grid"
	"github.com/simdist/simdist/internal/base/isa"
	"github.com/simdist/simdist/internal/base/num"
	"github.com/simdist/simdist/internal/base/scratch"
)

// Euclidean is the form δᵀδ.
type Euclidean[T grid.Float] struct{ Set isa.Set }

// Fits implements [Form].
func (Euclidean[T]) Fits(grid.Grid[T]) error { return nil }

// Factor implements [Form].
func (e Euclidean[T]) Factor(shape []int, channels int, _ bool) (Operator[T], error) {
	return &identity[T]{e, grid.Grid[T]{Shape: shape}.Positions() * channels}, nil
}

// Apply implements [Map], for items of any shape.
func (e Euclidean[T]) Apply(dst []T, delta Difference[T]) { delta.Load(e.Set, dst[:len(delta.X)], 0) }

type identity[T grid.Float] struct {
	Euclidean[T]
	n int
}

func (m *identity[T]) Bounds() Bounds { return Bounds{Len: m.n, Gain: 1} }

func (m *identity[T]) SquaredNorms(delta Difference[T]) (after, before float64) {
	squares := delta.Load(m.Set, nil, 0)
	return squares, squares
}

func (m *identity[T]) Gradient(dst []T, delta Difference[T]) (after, before float64) {
	squares := delta.Load(m.Set, dst, 0)
	for i := range dst {
		dst[i] += dst[i]
	}
	return squares, squares
}

// A fixed is the form ‖Aδ‖² of a metric that was learned on items of one shape. A
// works in float64 whatever T is.
type fixed[T grid.Float] struct {
	shape    []int
	channels int
	a        Operator[float64]
}

// NewFixed returns the core of the distance ‖A(x − y)‖ between items of one shape.
func NewFixed[T grid.Float](shape []int, channels int, a Operator[float64]) *Core[T] {
	shape = slices.Clone(shape)
	return New(fixed[T]{shape, channels, a}, fixed[float64]{shape, channels, a}, Weights{})
}

func (f fixed[T]) Fits(item grid.Grid[T]) error {
	if like := (grid.Grid[T]{Shape: f.shape, Channels: f.channels}); !item.SameShape(like) {
		return fmt.Errorf("%w: it is %s, but the model was learned on items of %s", grid.ErrShape, item.Describe(), like.Describe())
	}
	return nil
}

func (f fixed[T]) Factor([]int, int, bool) (Operator[T], error) {
	if a, ok := f.a.(Operator[T]); ok {
		return a, nil
	}
	return &widenedOperator[T]{widened[T]{f.a, f.a.Bounds().Len}, f.a}, nil
}

// Widened returns m, whose results have n values, for items in T.
func Widened[T grid.Float](m Map[float64], n int) Map[T] {
	if m, ok := m.(Map[T]); ok {
		return m
	}
	return widened[T]{m, n}
}

// A widened takes unweighted float32 through a map in float64.
type widened[T grid.Float] struct {
	wide Map[float64]
	n    int
}

// widen calls use with δ in float64, where it is all but exact, and room for a
// result, which it then rounds into dst.
func widen[T grid.Float](dst []T, delta Difference[T], use func(dst []float64, delta Difference[float64])) {
	values, result := scratch.Get[float64](len(delta.X)), scratch.Get[float64](len(dst))
	defer values.Release()
	defer result.Release()
	if delta.Y == nil {
		num.Convert(values.Data, delta.X)
	}
	for i, y := range delta.Y {
		values.Data[i] = float64(delta.X[i]) - float64(y)
	}
	use(result.Data, Difference[float64]{X: values.Data})
	num.Convert(dst, result.Data)
}

func (w widened[T]) Apply(dst []T, delta Difference[T]) { widen(dst[:w.n], delta, w.wide.Apply) }

type widenedOperator[T grid.Float] struct {
	widened[T]
	a Operator[float64]
}

func (w *widenedOperator[T]) Bounds() Bounds {
	bounds := w.a.Bounds()
	bounds.Error += num.Epsilon[T]()
	return bounds
}

func (w *widenedOperator[T]) SquaredNorms(delta Difference[T]) (after, before float64) {
	widen(nil, delta, func(_ []float64, delta Difference[float64]) { after, before = w.a.SquaredNorms(delta) })
	return after, before
}

func (w *widenedOperator[T]) Gradient(dst []T, delta Difference[T]) (after, before float64) {
	widen(dst, delta, func(dst []float64, delta Difference[float64]) { after, before = w.a.Gradient(dst, delta) })
	return after, before
}
