package pairwise

import (
	"context"
	"fmt"
	"math"

	"gonum.org/v1/gonum/mat"

	"github.com/simdist/simdist/grid"
	"github.com/simdist/simdist/metric"
)

// Matrix returns the distances between all the items. Each pair is computed
// once, and the diagonal is 0.
func Matrix[T grid.Float](ctx context.Context, d metric.Distance[T], items []grid.Grid[T], options ...Option) (*mat.SymDense, error) {
	data, err := collect(ctx, newTiler(d, items, items, true, options))
	if err != nil {
		return nil, err
	}
	return mat.NewSymDense(len(items), data), nil
}

// CrossMatrix returns the distance from each of rows to each of columns.
func CrossMatrix[T grid.Float](ctx context.Context, d metric.Distance[T], rows, columns []grid.Grid[T], options ...Option) (*mat.Dense, error) {
	data, err := collect(ctx, newTiler(d, rows, columns, false, options))
	if err != nil {
		return nil, err
	}
	return mat.NewDense(len(rows), len(columns), data), nil
}

// maxEntries is far beyond any memory, and within what make accepts.
const maxEntries = min(math.MaxInt/8, 1<<40)

// collect lays the tiles of t out as one row-major matrix.
func collect[T grid.Float](ctx context.Context, t *tiler[T]) ([]float64, error) {
	if t.whole.area() > maxEntries {
		return nil, fmt.Errorf("a matrix of %d by %d does not fit in memory: compute it in tiles", len(t.rows), len(t.columns))
	}
	if err := t.check(ctx); err != nil {
		return nil, err
	}
	t.matrix = make([]float64, t.whole.area())
	return t.matrix, t.run(ctx, nil, math.MaxInt64)
}
