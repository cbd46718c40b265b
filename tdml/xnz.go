package tdml

import (
	"fmt"
	"math"

	"gonum.org/v1/gonum/floats"

	"github.com/simdist/simdist/grid"
	"github.com/simdist/simdist/internal/base/isa"
	"github.com/simdist/simdist/internal/base/num"
	"github.com/simdist/simdist/internal/base/scratch"
	"github.com/simdist/simdist/internal/engine"
	"github.com/simdist/simdist/internal/engine/linear"
	"github.com/simdist/simdist/metric"
)

// A Projection is what XNZ learns. It is plain data, fit to be stored.
type Projection struct {
	// Shape and Channels are those of the items; 0 channels means 1.
	Shape    []int
	Channels int
	// Basis holds the directions, which are the columns of W. Each has length 1,
	// and is laid out like an item's Data.
	Basis [][]float64
}

// Validate returns an error unless p defines a distance.
func (p Projection) Validate() error {
	n, err := size(p.Shape, p.Channels)
	if err != nil {
		return fmt.Errorf("projection: %w", err)
	}
	if len(p.Basis) == 0 || len(p.Basis) > n {
		return fmt.Errorf("the projection has %d columns: it needs from 1 to %d", len(p.Basis), n)
	}
	for j, column := range p.Basis {
		if len(column) != n {
			return fmt.Errorf("column %d of the projection has %d values, but its items have %d", j, len(column), n)
		}
		if squares := floats.Dot(column, column); !(math.Abs(squares-1) <= 1e-6) {
			return fmt.Errorf("column %d of the projection has length %v: it must have length 1", j, math.Sqrt(squares))
		}
	}
	return nil
}

var _ metric.Transformer[float64] = (*XNZ[float64])(nil)

// XNZ is the distance of a [Projection]. It is a [metric.Transformer], immutable,
// and safe for concurrent use.
type XNZ[T grid.Float] struct {
	declaration[T]
	core    *linear.Core[T]
	project linear.Transform[T]
}

// NewXNZ returns the distance of a projection, for items of its shape. It keeps
// nothing of p.
func NewXNZ[T grid.Float](p Projection) (*XNZ[T], error) {
	if err := p.Validate(); err != nil {
		return nil, err
	}
	n, columns := len(p.Basis[0]), len(p.Basis)
	a := &projector{kernels{isa.Selected()}, newVectors(columns, n)}
	for j, column := range p.Basis {
		copy(a.basis[j], column)
	}
	m := &XNZ[T]{
		core:    linear.NewFixed[T](p.Shape, p.Channels, a),
		project: linear.Transform[T]{Map: linear.Widened[T](a, columns), Shape: []int{columns}, Channels: 1},
	}
	engine.Declare(m, m.core.Capabilities())
	return m, nil
}

// Distance returns ‖Wᵀ(a − b)‖.
func (m *XNZ[T]) Distance(a, b grid.Grid[T]) (float64, error) {
	if err := engine.Admit(m, "tdml.NewXNZ", a, b); err != nil {
		return 0, err
	}
	return m.core.Distance(a, b)
}

// Gradient is as [metric.IMED.Gradient].
func (m *XNZ[T]) Gradient(dst []T, a, b grid.Grid[T]) (gradient grid.Grid[T], squared float64, err error) {
	if err := engine.Admit(m, "tdml.NewXNZ", a, b); err != nil {
		return grid.Grid[T]{}, 0, err
	}
	return m.core.Gradient(dst, a, b)
}

// Transform returns Wᵀx, a series with a value for each direction. Its values
// are stored in dst if that has the capacity, and in a new slice otherwise; dst
// may be x.Data.
func (m *XNZ[T]) Transform(dst []T, x grid.Grid[T]) (grid.Grid[T], error) {
	if err := engine.Admit(m, "tdml.NewXNZ", x); err != nil {
		return grid.Grid[T]{}, err
	}
	return m.core.Transform(dst, x, m.project.Plan)
}

// A projector is Wᵀ as a [linear.Operator].
type projector struct {
	kernels
	basis [][]float64
}

// Bounds uses that directions of length 1 have a norm of at most √columns,
// orthogonal or not, and that a dot product of n values is rounded n times.
func (p *projector) Bounds() linear.Bounds {
	columns, n := len(p.basis), len(p.basis[0])
	return linear.Bounds{Len: columns, Gain: math.Sqrt(float64(columns)), Error: float64(n+1) * num.Epsilon[float64]() / 2}
}

// each calls use with each coordinate of δ, and returns their squared norm and δ's.
func (p *projector) each(delta linear.Difference[float64], use func(j int, coordinate float64)) (after, before float64) {
	values := scratch.Get[float64](len(delta.X))
	defer values.Release()
	before = delta.Load(p.set, values.Data, 0)
	for j, column := range p.basis {
		coordinate := p.dot(column, values.Data)
		after += coordinate * coordinate
		use(j, coordinate)
	}
	return after, before
}

func (p *projector) Apply(dst []float64, delta linear.Difference[float64]) {
	p.each(delta, func(j int, coordinate float64) { dst[j] = coordinate })
}

func (p *projector) SquaredNorms(delta linear.Difference[float64]) (after, before float64) {
	return p.each(delta, func(int, float64) {})
}

func (p *projector) Gradient(dst []float64, delta linear.Difference[float64]) (after, before float64) {
	clear(dst)
	return p.each(delta, func(j int, coordinate float64) { p.addScaled(dst, 2*coordinate, p.basis[j]) })
}
