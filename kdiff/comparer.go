package kdiff

import (
	"context"
	"fmt"
	"math"

	"github.com/simdist/simdist/grid"
	"github.com/simdist/simdist/internal/base/par"
	"github.com/simdist/simdist/internal/engine"
	"github.com/simdist/simdist/internal/engine/window"
)

type declaration[T grid.Float] = engine.Declaration[T]

// A comparer is what the distances share. Each is the norm of its terms, of which
// all but MK-MMD have one.
type comparer[T grid.Float] struct {
	declaration[T]
	terms    []term
	threads  int
	progress func(done, total int64)
}

type term struct {
	plan *window.Plan
	// byWindow gives the witness, which MMD's own plan has no need of.
	byWindow *window.Plan
	factor   float64 // the root of the weight
}

func (c *comparer[T]) addTerm(o Options, statistic window.Statistic, weight float64) error {
	plan, err := o.plan(statistic)
	t := term{plan, plan, math.Sqrt(weight)}
	if statistic == window.MMD && err == nil {
		o.Witness = Absolute
		t.byWindow, err = o.plan(window.KDiff)
	}
	c.terms, c.threads, c.progress = append(c.terms, t), o.Threads, o.Progress
	return err
}

// between returns the term's weighted distance between x and y.
func (t term) between(ctx context.Context, x, y *window.Item, threads int) (float64, error) {
	var distance [1]float64
	err := t.plan.Distances(ctx, x, y, threads, distance[:])
	return t.factor * distance[0], err
}

// norm is math.Hypot, and quick for a first term.
func norm(sofar, d float64) float64 {
	if sofar == 0 {
		return d
	}
	return math.Hypot(sofar, d)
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

// withPrepared is withPair with the own sums. The passes over the items report to m.
func withPrepared[T grid.Float](ctx context.Context, plan *window.Plan, a, b grid.Grid[T], threads int, m *meter, use func(x, y *window.Item) error) error {
	return withPair(plan, a, b, func(x, y *window.Item) error {
		if m != nil {
			x.Progress, y.Progress = m.advance, m.advance
		}
		if err := x.SumOwn(ctx, threads); err != nil {
			return err
		}
		if err := y.SumOwn(ctx, threads); err != nil {
			return err
		}
		return use(x, y)
	})
}

// A meter adds up the progress of one call. A nil one does nothing.
type meter struct {
	report      func(done, total int64)
	done, total int64
}

// newMeter returns the meter for the distance of a and b.
func (c *comparer[T]) newMeter(a, b grid.Grid[T]) *meter {
	if c.progress == nil || c.check(a, a) != nil || c.check(b, a) != nil {
		return nil
	}
	m := &meter{report: c.progress}
	for _, t := range c.terms {
		m.total += int64(t.plan.Pairs(a.Shape, b.Shape, true))
	}
	return m
}

func (m *meter) advance(pairs int64) {
	if m.done += pairs; m.done < m.total {
		m.report(m.done, m.total)
	}
}

func (m *meter) finish() {
	if m != nil {
		m.report(m.total, m.total)
	}
}

// distance also stores the square of each term in parts, unless that is nil.
func (c *comparer[T]) distance(ctx context.Context, a, b grid.Grid[T], parts []float64) (distance float64, err error) {
	m := c.newMeter(a, b)
	for i, t := range c.terms {
		err = withPrepared(ctx, t.plan, a, b, c.threads, m, func(x, y *window.Item) error {
			d, err := t.between(ctx, x, y, c.threads)
			if distance = norm(distance, d); parts != nil {
				parts[i] = d * d
			}
			return err
		})
		if err != nil {
			return 0, err
		}
	}
	m.finish()
	return distance, nil
}

func (c *comparer[T]) capabilities() engine.Capabilities[T] {
	return engine.Capabilities[T]{
		Check: c.check, Prepare: c.prepare, Footprint: c.footprint, Costly: true, Save: save, Restore: c.restore,
	}
}

func (c *comparer[T]) check(item, first grid.Grid[T]) error {
	for _, t := range c.terms {
		if err := window.Check(t.plan, item, first); err != nil {
			return err
		}
	}
	return nil
}

func (c *comparer[T]) footprint(item grid.Grid[T]) (bytes float64) {
	for _, t := range c.terms {
		bytes += window.Footprint(t.plan, item)
	}
	return bytes
}

// A batch holds each of its items prepared for each term.
type batch struct {
	terms []term
	items []*window.Item
}

func (b *batch) item(i int) []*window.Item { return b.items[i*len(b.terms):][:len(b.terms)] }

func (c *comparer[T]) prepare(ctx context.Context, items []grid.Grid[T], threads int, done func()) (engine.Batch, error) {
	b := &batch{c.terms, make([]*window.Item, len(items)*len(c.terms))}
	outer, inner := par.Split(threads, len(items))
	return b, par.For(ctx, outer, len(items), func(_, i int) (err error) {
		for k, t := range c.terms {
			if b.item(i)[k], err = window.Prepare(ctx, t.plan, items[i], inner); err != nil {
				return err
			}
		}
		if done != nil {
			done()
		}
		return nil
	})
}

func save(b engine.Batch, i int) (saved []float64) {
	for _, it := range b.(*batch).item(i) {
		saved = append(saved, it.Saved()...)
	}
	return saved
}

func (c *comparer[T]) restore(ctx context.Context, items []grid.Grid[T], saved [][]float64, threads int) (engine.Batch, error) {
	if len(saved) != len(items) {
		return nil, fmt.Errorf("kernel sums are saved for %d items, and there are %d", len(saved), len(items))
	}
	b := &batch{c.terms, make([]*window.Item, len(items)*len(c.terms))}
	return b, par.For(ctx, threads, len(items), func(_, i int) (err error) {
		rest := saved[i]
		for k := 0; k < len(c.terms) && err == nil; k++ {
			b.item(i)[k], rest, err = window.Restore(c.terms[k].plan, items[i], rest)
		}
		if len(rest) > 0 {
			err = fmt.Errorf("%d kernel sums are saved, and the item has %d", len(saved[i]), len(saved[i])-len(rest))
		}
		if err != nil {
			return &grid.ItemError{Index: i, Err: err}
		}
		return nil
	})
}

func (b *batch) Fill(ctx context.Context, tile engine.Tile, columns engine.Batch, threads int) error {
	others, width := columns.(*batch), tile.Columns.Len()
	outer, inner := par.Split(threads, tile.Rows.Len()*width)
	return par.For(ctx, outer, tile.Rows.Len()*width, func(_, pair int) (err error) {
		i, j := tile.Rows.Start+pair/width, tile.Columns.Start+pair%width
		if tile.Upper && j <= i {
			return nil
		}
		x, y, distance := b.item(i), others.item(j), 0.0
		for k := 0; k < len(x) && err == nil; k++ {
			var d float64
			d, err = b.terms[k].between(ctx, x[k], y[k], inner)
			distance = norm(distance, d)
		}
		tile.Data[pair/width*tile.Stride+pair%width] = distance
		return err
	})
}
