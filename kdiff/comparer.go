package kdiff

import (
	"context"

	"github.com/simdist/simdist/grid"
	"github.com/simdist/simdist/internal/base/par"
	"github.com/simdist/simdist/internal/engine"
	"github.com/simdist/simdist/internal/engine/window"
)

type declaration[T grid.Float] = engine.Declaration[T]

type kind int

const (
	kindKDiff kind = iota
	kindMMD
	kindMPdist
)

// A measure is one of the three distances, between prepared items.
type measure struct {
	plan *window.Plan
	kind kind
}

func (m measure) between(ctx context.Context, a, b *window.Item, threads int) (float64, error) {
	var distance [1]float64
	var err error
	switch m.kind {
	case kindKDiff:
		err = m.plan.Compare(ctx, a, b, threads, distance[:], nil)
	case kindMMD:
		err = m.plan.Compare(ctx, a, b, threads, nil, distance[:])
	case kindMPdist:
		err = m.plan.MPdist(ctx, a, b, threads, distance[:])
	}
	if err != nil {
		return 0, err
	}
	return distance[0], nil
}

// A comparer is what the three distances share.
type comparer[T grid.Float] struct {
	measure
	threads  int
	progress func(done, total int64)
}

func (c *comparer[T]) capabilities() engine.Capabilities[T] {
	return engine.Capabilities[T]{Check: c.Check, Prepare: c.Prepare, Footprint: c.Footprint, Costly: true}
}

// withPair lends use the two items, without their own sums.
func withPair[T grid.Float](plan *window.Plan, a, b grid.Grid[T], use func(x, y *window.Item) error) error {
	x, err := window.Borrow(plan, a)
	defer x.Release()
	if err != nil {
		return &grid.ItemError{Arg: 0, Index: -1, Err: err}
	}
	if err := window.Check(plan, b, a); err != nil {
		return &grid.ItemError{Arg: 1, Index: -1, Err: err}
	}
	y, err := window.Borrow(plan, b)
	defer y.Release()
	if err != nil {
		return err
	}
	return use(x, y)
}

func (c *comparer[T]) sumOwn(ctx context.Context, x, y *window.Item) error {
	if err := x.SumOwn(ctx, c.threads); err != nil {
		return err
	}
	return y.SumOwn(ctx, c.threads)
}

// withPrepared is withPair with the own sums.
func (c *comparer[T]) withPrepared(ctx context.Context, a, b grid.Grid[T], use func(x, y *window.Item) error) error {
	return withPair(c.plan, a, b, func(x, y *window.Item) error {
		if err := c.sumOwn(ctx, x, y); err != nil {
			return err
		}
		return use(x, y)
	})
}

func (c *comparer[T]) distance(ctx context.Context, a, b grid.Grid[T]) (distance float64, err error) {
	err = withPair(c.plan, a, b, func(x, y *window.Item) (err error) {
		total := c.watch(x, y)
		if err = c.sumOwn(ctx, x, y); err != nil {
			return err
		}
		if distance, err = c.between(ctx, x, y, c.threads); err == nil && c.progress != nil {
			c.progress(total, total)
		}
		return err
	})
	return distance, err
}

// watch has the passes over x and y report their progress, and returns its total.
func (c *comparer[T]) watch(x, y *window.Item) int64 {
	if c.progress == nil {
		return 0
	}
	nx, ny := int64(x.Windows()), int64(y.Windows())
	done, total := int64(0), nx*ny
	if c.kind != kindMPdist {
		total += (nx*nx + ny*ny) / 2
	}
	x.Progress = func(pairs int64) {
		if done += pairs; done < total {
			c.progress(done, total)
		}
	}
	y.Progress = x.Progress
	return total
}

func (c *comparer[T]) Footprint(item grid.Grid[T]) float64 { return window.Footprint(c.plan, item) }

func (c *comparer[T]) Check(item, first grid.Grid[T]) error { return window.Check(c.plan, item, first) }

func (c *comparer[T]) Prepare(ctx context.Context, items []grid.Grid[T], threads int, done func()) (engine.Batch, error) {
	b := &batch{c.measure, make([]*window.Item, len(items))}
	outer, inner := par.Split(threads, len(items))
	return b, par.For(ctx, outer, len(items), func(_, i int) (err error) {
		if b.items[i], err = window.Prepare(ctx, c.plan, items[i], inner); err == nil && done != nil {
			done()
		}
		return err
	})
}

type batch struct {
	measure
	items []*window.Item
}

func (b *batch) Fill(ctx context.Context, tile engine.Tile, columns engine.Batch, threads int) error {
	others, width := columns.(*batch).items, tile.Columns.Len()
	outer, inner := par.Split(threads, tile.Rows.Len()*width)
	return par.For(ctx, outer, tile.Rows.Len()*width, func(_, pair int) (err error) {
		i, j := tile.Rows.Start+pair/width, tile.Columns.Start+pair%width
		if !tile.Upper || j > i {
			tile.Data[pair/width*tile.Stride+pair%width], err = b.between(ctx, b.items[i], others[j], inner)
		}
		return err
	})
}
