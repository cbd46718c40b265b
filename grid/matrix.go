package grid

import (
	"fmt"

	"gonum.org/v1/gonum/mat"
)

// FromMatrix returns a copy of m, which may be a view or a transpose, as a grid
// of rows and columns.
func FromMatrix[T Float](m mat.Matrix) Grid[T] {
	rows, columns := m.Dims()
	g, row := New[T]([]int{rows, columns}, 1), make([]float64, columns)
	for i := range rows {
		for j, v := range mat.Row(row, i, m) {
			g.Data[i*columns+j] = T(v)
		}
	}
	return g
}

// ToMatrix returns a copy of g as a matrix: either two axes of one channel, or
// one axis with a column for each channel.
func ToMatrix[T Float](g Grid[T]) (*mat.Dense, error) {
	if err := g.Validate(); err != nil {
		return nil, err
	}
	if len(g.Shape) > 2 || len(g.Shape) == 2 && g.Channels > 1 {
		return nil, fmt.Errorf("%w: %s does not fit a matrix", ErrShape, g.Describe())
	}
	return mat.NewDense(g.Shape[0], len(g.Data)/g.Shape[0], Convert[float64](g).Data), nil
}
