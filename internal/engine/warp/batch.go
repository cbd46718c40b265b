package warp

import (
	"context"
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
	ys := columns.(*batch[T]).items
	return par.For(ctx, threads, tile.Rows.Len(), func(_, r int) error {
		i, first := tile.Rows.Start+r, tile.Columns.Start
		if tile.Upper {
			first = max(first, i+1)
		}
		q := queue[T]{Engine: b.Engine, x: b.items[i], limit: math.Inf(1)}
		store := func(j int, distance float64) { tile.Data[r*tile.Stride+j-tile.Columns.Start] = distance }
		for j := first; j < tile.Columns.End; j++ {
			if err := q.add(ctx, ys[j], j, store); err != nil {
				return err
			}
		}
		return q.drain(ctx, store)
	})
}

// A queue gathers series until they fill a vector, and then warps x against them.
type queue[T grid.Float] struct {
	*Engine[T]
	x series[T]
	// limit is a sum of squares beyond which a distance need not be given.
	limit          float64
	single, double group[T]
}

// A group is series that wait for lanes of one precision.
type group[T grid.Float] struct {
	series [maxLanes]series[T]
	places [maxLanes]int
	n      int
}

// A sink takes the distance of the series that was added with a place.
type sink func(place int, distance float64)

func (q *queue[T]) add(ctx context.Context, y series[T], place int, out sink) error {
	switch {
	case max(len(q.x.data), len(y.data)) > longest:
		distance, err := q.pair(ctx, q.x, y, Extras{})
		if err == nil {
			out(place, distance)
		}
		return err
	case q.x.single && y.single:
		if q.single.add(y, place) == isa.Lanes[float32](q.set) {
			return flush[float32](ctx, q, &q.single, out)
		}
	case q.double.add(y, place) == isa.Lanes[float64](q.set):
		return flush[float64](ctx, q, &q.double, out)
	}
	return nil
}

// drain warps the series that still wait.
func (q *queue[T]) drain(ctx context.Context, out sink) error {
	if err := flush[float32](ctx, q, &q.single, out); err != nil {
		return err
	}
	return flush[float64](ctx, q, &q.double, out)
}

// add returns how many series wait.
func (g *group[T]) add(y series[T], place int) int {
	g.series[g.n], g.places[g.n] = y, place
	g.n++
	return g.n
}

// flush warps the group in precision P, and empties it.
func flush[P, T grid.Float](ctx context.Context, q *queue[T], g *group[T], out sink) error {
	var sums [maxLanes]float64
	ys := g.series[:g.n]
	g.n = 0
	if len(ys) == 0 || !inLanes[P](ctx, q.set, sums[:], q.x, ys, q.radius, q.limit) {
		return ctx.Err()
	}
	for lane, y := range ys {
		distance, err := q.root(ctx, q.x, y, sums[lane], Extras{})
		if err != nil {
			return err
		}
		out(g.places[lane], distance)
	}
	return nil
}
