package tdml

import (
	"fmt"
	"math"

	"github.com/simdist/simdist/grid"
	"github.com/simdist/simdist/internal/engine"
	"github.com/simdist/simdist/metric"
	"gonum.org/v1/gonum/floats"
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
	linear *linear[T]
	basis  [][]float64
	shape  []int // of a transform
}

// NewXNZ returns the distance of a projection, for items of its shape. It keeps
// nothing of p.
func NewXNZ[T grid.Float](p Projection) (*XNZ[T], error) {
	if err := p.Validate(); err != nil {
		return nil, err
	}
	n, columns := len(p.Basis[0]), len(p.Basis)
	m := &XNZ[T]{basis: newVectors(columns, n), shape: []int{columns}}
	for j, column := range p.Basis {
		copy(m.basis[j], column)
	}
	// Directions of length 1 have a norm of at most √columns, orthogonal or not.
	m.linear = newLinear[T](p.Shape, p.Channels, columns, math.Sqrt(float64(columns)), float64(n), m.project)
	engine.Declare(m, m.linear.capabilities())
	return m, nil
}

// Distance returns ‖Wᵀ(a − b)‖.
func (m *XNZ[T]) Distance(a, b grid.Grid[T]) (float64, error) {
	if err := engine.Admit(m, "tdml.NewXNZ", a, b); err != nil {
		return 0, err
	}
	return m.linear.distance(a, b)
}

// Transform returns Wᵀx, a series with a value for each direction. Its values
// are stored in dst if that has the capacity, and in a new slice otherwise; dst
// may be x.Data.
func (m *XNZ[T]) Transform(dst []T, x grid.Grid[T]) (grid.Grid[T], error) {
	data, err := m.linear.transform(dst, x, func(w *work) []float64 {
		m.project(w.image, w.item)
		return w.image
	})
	if err != nil {
		return grid.Grid[T]{}, err
	}
	return grid.Grid[T]{Shape: m.shape, Channels: 1, Data: data}, nil
}

func (m *XNZ[T]) project(dst, x []float64) {
	for j, column := range m.basis {
		dst[j] = m.linear.dot(column, x)
	}
}
