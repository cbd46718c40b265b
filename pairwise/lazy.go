package pairwise

import (
	"context"
	"sync"

	"github.com/simdist/simdist/grid"
	"github.com/simdist/simdist/internal/engine"
)

// A lazyBatch prepares each item when a tile first needs it. Preparing a whole
// block could take minutes, with nothing delivered.
type lazyBatch[T grid.Float] struct {
	source   source[T]
	items    []grid.Grid[T]
	place    place
	prepared []lazyItem
}

type lazyItem struct {
	once  sync.Once
	batch engine.Batch // of this item alone
	err   error
}

func (b *lazyBatch[T]) item(ctx context.Context, i, threads int) (engine.Batch, error) {
	it := &b.prepared[i]
	it.once.Do(func() {
		it.batch, it.err = b.source.prepare(ctx, b.items[i:i+1], threads, nil)
		it.err = place{b.place.arg, b.place.start + i}.ofItem(it.err)
	})
	return it.batch, it.err
}

func (b *lazyBatch[T]) Fill(ctx context.Context, tile engine.Tile, columns engine.Batch, threads int) error {
	pair := engine.Tile{Rows: engine.Span{End: 1}, Columns: engine.Span{End: 1}, Stride: 1}
	for i := tile.Rows.Start; i < tile.Rows.End; i++ {
		for j := firstColumn(tile, i); j < tile.Columns.End; j++ {
			row, err := b.item(ctx, i, threads)
			if err != nil {
				return err
			}
			column, err := columns.(*lazyBatch[T]).item(ctx, j, threads)
			if err != nil {
				return err
			}
			pair.Data = rowOf(tile, i)[j-tile.Columns.Start:]
			if err := row.Fill(ctx, pair, column, threads); err != nil {
				return err
			}
		}
	}
	return nil
}
