package pairwise

import (
	"context"
	"fmt"
	"unsafe"

	"github.com/simdist/simdist/grid"
	"github.com/simdist/simdist/internal/engine"
	"github.com/simdist/simdist/metric"
)

// A source gives every kind of distance the form of an [engine.Batcher].
type source[T grid.Float] struct {
	prepare func(ctx context.Context, items []grid.Grid[T], threads int, done func()) (engine.Batch, error)
	// footprint estimates the bytes that a prepared item takes.
	footprint func(item grid.Grid[T]) float64
	// firstBudget is a cost that surely takes well under a second.
	firstBudget float64
	// opaque marks a source that goes pair by pair, at a cost that is unknown.
	opaque bool
	// heavy marks an [engine.Heavy].
	heavy bool
}

// sourceOf returns the batches of the engine of d, or else d pair by pair.
func sourceOf[T grid.Float](d metric.Distance[T]) source[T] {
	batcher := engine.Of(d)
	if batcher.Prepare == nil {
		return source[T]{
			prepare: func(_ context.Context, items []grid.Grid[T], _ int, _ func()) (engine.Batch, error) {
				return &plainBatch[T]{d, items}, nil
			},
			footprint: func(grid.Grid[T]) float64 { return 0 },
			opaque:    true,
		}
	}
	s := source[T]{prepare: batcher.Prepare, firstBudget: 2e7}
	s.footprint = func(item grid.Grid[T]) float64 { return 4 * bytesOf[T](len(item.Data)) }
	if batcher.Costly {
		// A pair's cost may grow with the window too, which only its time reveals.
		s.footprint, s.firstBudget, s.heavy = batcher.Footprint, 0, true
	}
	return s
}

func bytesOf[T grid.Float](values int) float64 { return float64(values) * float64(unsafe.Sizeof(T(0))) }

// A plainBatch is items with nothing prepared.
type plainBatch[T grid.Float] struct {
	distance metric.Distance[T]
	items    []grid.Grid[T]
}

func (b *plainBatch[T]) Fill(ctx context.Context, tile engine.Tile, columns engine.Batch, _ int) error {
	others := columns.(*plainBatch[T]).items
	for i := tile.Rows.Start; i < tile.Rows.End; i++ {
		row := rowOf(tile, i)
		for j := firstColumn(tile, i); j < tile.Columns.End; j++ {
			d, err := measure(ctx, b.distance, b.items, others, i, j)
			if err != nil {
				return err
			}
			row[j-tile.Columns.Start] = d
		}
	}
	return nil
}

// rowOf returns the entries of tile in row i.
func rowOf(tile engine.Tile, i int) []float64 {
	return tile.Data[(i-tile.Rows.Start)*tile.Stride:][:tile.Columns.Len()]
}

// firstColumn returns the first column that tile needs in row i.
func firstColumn(tile engine.Tile, i int) int {
	if tile.Upper {
		return max(tile.Columns.Start, i+1)
	}
	return tile.Columns.Start
}

// measure returns the distance between rows[i] and columns[j]. Its error is that
// of ctx, or a *pairError.
func measure[T grid.Float](ctx context.Context, d metric.Distance[T], rows, columns []grid.Grid[T], i, j int) (float64, error) {
	if err := ctx.Err(); err != nil {
		return 0, err
	}
	value, err := d.Distance(rows[i], columns[j])
	if err == nil && !(value >= 0) {
		err = fmt.Errorf("the distance is %v: it must be 0 or more", value)
	}
	if err != nil {
		return 0, &pairError{i, j, err}
	}
	return value, nil
}
