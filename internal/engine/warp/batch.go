package warp

import (
	"context"
	"fmt"
	"math"

	"github.com/simdist/simdist/grid"
	"github.com/simdist/simdist/internal/base/isa"
	"github.com/simdist/simdist/internal/base/par"
	"github.com/simdist/simdist/internal/engine"
)

// longest is the most values of a series that goes into a lane. Beyond it a
// vector of series leaves the cache, and antidiagonals fill the lanes anyway.
const longest = 1 << 14

type batch[T grid.Float] struct {
	*Engine[T]
	items []series[T]
}

// Prepare is that of [engine.Capabilities].
func (e *Engine[T]) Prepare(ctx context.Context, items []grid.Grid[T], _ int, done func()) (engine.Batch, error) {
	b := &batch[T]{e, make([]series[T], len(items))}
	for i, item := range items {
		b.items[i] = newSeries(item)
		if done != nil {
			done()
		}
	}
	return b, ctx.Err()
}

// Fill implements [engine.Batch].
func (b *batch[T]) Fill(ctx context.Context, tile engine.Tile, columns engine.Batch, threads int) error {
	other, ok := columns.(*batch[T])
	if !ok {
		panic(fmt.Sprintf("warp: the columns are a %T", columns))
	}
	return par.For(ctx, threads, tile.Rows.Len(), func(_, r int) error {
		i, skip, limit := tile.Rows.Start+r, 0, math.Inf(1)
		if tile.Upper {
			skip = min(max(i+1-tile.Columns.Start, 0), tile.Columns.Len())
		}
		if tile.Limits != nil {
			limit = tile.Limits[r]
		}
		ys := other.items[tile.Columns.Start+skip : tile.Columns.End]
		return b.row(ctx, tile.Data[r*tile.Stride+skip:][:len(ys)], b.items[i], ys, limit)
	})
}

// A group is series that wait for a vector to fill, with their places in a row.
type group[T grid.Float] struct {
	series [maxLanes]series[T]
	places [maxLanes]int
	n      int
}

// row stores the distances from x to ys, or +Inf for some that exceed limit.
func (e *Engine[T]) row(ctx context.Context, dst []float64, x series[T], ys []series[T], limit float64) (err error) {
	screen := newScreen(e.set, x, e.radius, limit)
	defer screen.release()
	var single, double group[T]
	for j, y := range ys {
		dst[j] = math.Inf(1)
		switch {
		case screen.excludes(y):
		case max(len(x.data), len(y.data)) > longest:
			dst[j], err = e.pair(ctx, x, y)
		case x.single && y.single:
			if single.add(y, j) == isa.Lanes[float32](e.set) {
				err = flush[float32](ctx, e, dst, x, &single, screen.bound)
			}
		case double.add(y, j) == isa.Lanes[float64](e.set):
			err = flush[float64](ctx, e, dst, x, &double, screen.bound)
		}
		if err != nil {
			return err
		}
	}
	if err := flush[float32](ctx, e, dst, x, &single, screen.bound); err != nil {
		return err
	}
	return flush[float64](ctx, e, dst, x, &double, screen.bound)
}

// add returns how many series wait.
func (g *group[T]) add(y series[T], place int) int {
	g.series[g.n], g.places[g.n] = y, place
	g.n++
	return g.n
}

// flush warps x against the group in precision P, and empties it.
func flush[P, T grid.Float](ctx context.Context, e *Engine[T], dst []float64, x series[T], g *group[T], bound float64) (err error) {
	var sums [maxLanes]float64
	ys := g.series[:g.n]
	g.n = 0
	if len(ys) == 0 || !inLanes[P](ctx, e.set, sums[:], x, ys, e.radius, bound) {
		return ctx.Err()
	}
	for lane, y := range ys {
		if dst[g.places[lane]], err = e.root(ctx, x, y, sums[lane]); err != nil {
			return err
		}
	}
	return nil
}
