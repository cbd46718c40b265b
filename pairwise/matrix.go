package pairwise

import (
	"context"

	"gonum.org/v1/gonum/mat"

	"github.com/simdist/simdist/grid"
	"github.com/simdist/simdist/internal/engine/schedule"
	"github.com/simdist/simdist/metric"
)

// Matrix returns the distances between all the items. Each pair is computed
// once, and the diagonal is 0.
func Matrix[T grid.Float](ctx context.Context, d metric.Distance[T], items []grid.Grid[T], options ...Option) (*mat.SymDense, error) {
	data, err := newJob(d, items, nil, true, options).Matrix(ctx)
	if err != nil {
		return nil, err
	}
	return mat.NewSymDense(len(items), data), nil
}

// CrossMatrix returns the distance from each of rows to each of columns.
func CrossMatrix[T grid.Float](ctx context.Context, d metric.Distance[T], rows, columns []grid.Grid[T], options ...Option) (*mat.Dense, error) {
	data, err := newJob(d, rows, columns, false, options).Matrix(ctx)
	if err != nil {
		return nil, err
	}
	return mat.NewDense(len(rows), len(columns), data), nil
}

// A Span is the items from Start up to, but not including, End.
type Span struct{ Start, End int }

// Len returns the number of items.
func (s Span) Len() int { return s.End - s.Start }

// A Region is a rectangle of a distance matrix.
type Region struct{ Rows, Columns Span }

// A Tile is a finished region of a distance matrix.
type Tile struct {
	Region
	// Data holds the entries row by row, with no gaps. It is reused once the
	// function that received it returns.
	Data []float64
}

// At returns the entry for row i and column j of the whole matrix.
func (t Tile) At(i, j int) float64 {
	return t.Data[(i-t.Rows.Start)*t.Columns.Len()+j-t.Columns.Start]
}

// Tiles computes the entries of [Matrix] in bounded memory, and hands them to
// deliver a tile at a time, never concurrently. An error from deliver ends the
// work and is returned. A tile either lies above the diagonal, and stands for
// its transpose too, or is a whole square on it, with Rows equal to Columns.
//
// The regions in have are left out: give those that an earlier run delivered,
// and this one delivers the rest. Tiles do not overlap. Their order and sizes
// vary from run to run, since each is cut to take a fraction of a second, or to
// be one pair where that takes longer.
//
// The work that belongs to one item is done once if the results for all the
// items fit in 256 MB, and otherwise once for each block of the matrix whose
// items do.
func Tiles[T grid.Float](ctx context.Context, d metric.Distance[T], items []grid.Grid[T], have []Region, deliver func(Tile) error, options ...Option) error {
	return stream(ctx, newJob(d, items, nil, true, options), have, deliver)
}

// CrossTiles is [Tiles] for the entries of [CrossMatrix].
func CrossTiles[T grid.Float](ctx context.Context, d metric.Distance[T], rows, columns []grid.Grid[T], have []Region, deliver func(Tile) error, options ...Option) error {
	return stream(ctx, newJob(d, rows, columns, false, options), have, deliver)
}

func newJob[T grid.Float](d metric.Distance[T], rows, columns []grid.Grid[T], symmetric bool, options []Option) schedule.Job[T] {
	return schedule.Job[T]{Distance: d, Rows: rows, Columns: columns, Symmetric: symmetric, Options: settings{}.with(options).Options}
}

func stream[T grid.Float](ctx context.Context, job schedule.Job[T], have []Region, deliver func(Tile) error) error {
	regions := make([]schedule.Region, len(have))
	for i, r := range have {
		regions[i] = schedule.Region{Rows: schedule.Span(r.Rows), Columns: schedule.Span(r.Columns)}
	}
	return job.Stream(ctx, regions, func(r schedule.Region, data []float64) error {
		return deliver(Tile{Region{Span(r.Rows), Span(r.Columns)}, data})
	})
}
