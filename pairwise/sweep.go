package pairwise

import (
	"context"

	"github.com/simdist/simdist/grid"
	"github.com/simdist/simdist/internal/base/par"
	"github.com/simdist/simdist/internal/engine"
)

// A sweep searches by computing the tiles between the queries and the gallery.
// It tells the engine each query's k-th distance so far, beyond which a pair
// may be abandoned.
type sweep[T grid.Float] struct {
	source  source[T]
	gallery engine.Batch
}

func newSweep[T grid.Float](ctx context.Context, s source[T], gallery []grid.Grid[T], threads int, m *meter) (searcher[T], error) {
	batch, err := s.prepare(ctx, gallery, threads, func() { m.add(1) })
	return &sweep[T]{s, batch}, err
}

func (s *sweep[T]) Grain() (queries, items int) {
	if s.source.opaque {
		return 16, 1
	}
	return 16, lanes
}

func (s *sweep[T]) Begin(ctx context.Context, queries []grid.Grid[T], threads int) (scanner, error) {
	batch, err := s.source.prepare(ctx, queries, threads, nil)
	return sweeping{batch, s.gallery}, err
}

// A sweeping is a group of queries, prepared for a sweep.
type sweeping struct{ queries, gallery engine.Batch }

func (sweeping) end() {}

type collector struct{ *shortlist }

func (c collector) Limit() float64 { return c.limit }

func (c collector) Offer(index int, distance float64) { c.offer(Neighbor{index, distance}) }

// sweepWidth is the widest tile. The first ones are narrower, since the limits
// fall fastest at the start.
const sweepWidth = 8 * lanes

func (s sweeping) scan(ctx context.Context, part Span, lists []shortlist, threads int, m *meter) error {
	if queries, ok := s.queries.(engine.Scanner); ok {
		return par.For(ctx, threads, len(lists), func(_, q int) error {
			defer m.add(int64(part.Len()))
			return queries.Scan(ctx, q, s.gallery, engine.Span(part), collector{&lists[q]})
		})
	}
	tile := engine.Tile{
		Rows:   engine.Span{End: len(lists)},
		Data:   make([]float64, len(lists)*min(sweepWidth, part.Len())),
		Limits: make([]float64, len(lists)),
	}
	for start := part.Start; start < part.End; start = tile.Columns.End {
		width := min(max((start-part.Start)/(4*lanes)*lanes, lanes), sweepWidth, part.End-start)
		tile.Columns, tile.Stride = engine.Span{Start: start, End: start + width}, width
		for q := range lists {
			tile.Limits[q] = lists[q].limit
		}
		if err := ctx.Err(); err != nil {
			return err
		}
		if err := s.queries.Fill(ctx, tile, s.gallery, threads); err != nil {
			return err
		}
		for q := range lists {
			for j, d := range tile.Data[q*width:][:width] {
				lists[q].offer(Neighbor{start + j, d})
			}
		}
		m.add(int64(len(lists) * width))
	}
	return nil
}
