// Package schedule computes distance matrices. It splits a matrix into blocks
// whose prepared items fit in memory, and a block into tiles that each take a
// fraction of a second, by the pace of the last. So tiles depend on timings, and
// entries do not.
package schedule

import (
	"context"
	"errors"
	"fmt"
	"math"
	"slices"
	"sync"

	"github.com/simdist/simdist/grid"
	"github.com/simdist/simdist/internal/base/num"
	"github.com/simdist/simdist/internal/base/par"
	"github.com/simdist/simdist/internal/engine"
	"github.com/simdist/simdist/internal/engine/gram"
)

// A Job is the matrix of the distances from Rows to Columns.
type Job[T grid.Float] struct {
	Distance      engine.Distance[T]
	Rows, Columns []grid.Grid[T]
	// Symmetric says that the columns are the rows. Each pair is then computed
	// once, and the diagonal is 0.
	Symmetric bool
	// Prepared, if not nil, is the batch of the rows of a symmetric job.
	Prepared engine.Batch
	engine.Options
}

const (
	// maxEntries is far beyond any memory, and within what make accepts.
	maxEntries = min(math.MaxInt/8, 1<<40)
	// preparedBytes bounds the memory of the prepared items behind a stream of tiles.
	preparedBytes = 256 << 20
)

// Matrix returns all the entries, row by row. Of a symmetric matrix only the
// upper triangle is filled.
func (j Job[T]) Matrix(ctx context.Context) ([]float64, error) {
	if int64(len(j.Rows))*int64(len(j.columns())) > maxEntries {
		return nil, fmt.Errorf("a matrix of %d by %d does not fit in memory: compute it in tiles", len(j.Rows), len(j.columns()))
	}
	r, err := j.start(ctx, nil)
	if err != nil {
		return nil, err
	}
	r.matrix = make([]float64, r.whole.area())
	return r.matrix, r.compute(ctx, r.whole, []node{r.whole})
}

// Stream hands deliver the entries outside have, a tile at a time and never
// concurrently. A tile on the diagonal is a whole square. Its data are reused.
func (j Job[T]) Stream(ctx context.Context, have []Region, deliver func(Region, []float64) error) error {
	return j.stream(ctx, slices.Clone(have), deliver, preparedBytes)
}

func (j Job[T]) stream(ctx context.Context, have []Region, deliver func(Region, []float64) error, memory float64) error {
	r, err := j.start(ctx, have)
	if err != nil {
		return err
	}
	r.deliver = deliver
	fits := func(block node) bool { return j.Prepared != nil || r.footprint(block) <= memory }
	return r.whole.walk(have, fits, func(block node, pending []node) error { return r.compute(ctx, block, pending) })
}

// Blocks is Stream with tiles that depend on the sizes alone, so that sums over
// them are repeatable. They hold up to the given number of entries. Of a square on
// the diagonal only the upper triangle is filled, and the rest is 0.
func (j Job[T]) Blocks(ctx context.Context, entries int, visit func(Region, []float64) error) error {
	r, err := j.start(ctx, nil)
	if err != nil {
		return err
	}
	memory := make([]float64, min(int64(entries), r.whole.area()))
	fits := func(block node) bool { return block.area() <= int64(entries) && r.footprint(block) <= preparedBytes }
	return r.whole.walk(nil, fits, func(block node, pending []node) error {
		r.matrix = memory[:block.area()]
		if err := r.compute(ctx, block, pending); err != nil {
			return err
		}
		for i := 0; block.diagonal && i < block.Rows.Len(); i++ {
			clear(r.matrix[i*block.Rows.Len():][:i])
		}
		return visit(block.Region, r.matrix)
	})
}

func (j Job[T]) columns() []grid.Grid[T] {
	if j.Symmetric {
		return j.Rows
	}
	return j.Columns
}

// A run is a job whose items have been resolved and checked. The entries of a
// block go into matrix or, if that is nil, to deliver.
type run[T grid.Float] struct {
	Job[T]
	can                   engine.Capabilities[T]
	whole                 node
	rowSizes, columnSizes sizes
	// firstBudget is a cost that surely takes well under a second.
	firstBudget float64
	meter       *engine.Meter

	matrix  []float64
	deliver func(Region, []float64) error
	refused error // what deliver last returned
}

func (j Job[T]) start(ctx context.Context, have []Region) (*run[T], error) {
	j.Threads = par.Limit(j.Threads)
	if err := j.resolve(ctx); err != nil {
		return nil, err
	}
	r := &run[T]{Job: j, can: engine.Of(j.Distance), rowSizes: sizesOf(j.Rows), columnSizes: sizesOf(j.Columns)}
	r.whole = node{Region{Span{End: len(j.Rows)}, Span{End: len(j.Columns)}}, j.Symmetric}
	switch packer, err := gram.New(j.Distance, j.Rows[0]); {
	case err != nil:
		return nil, err
	case packer != nil:
		r.can.Prepare, r.can.Footprint = packer.Prepare, packer.Footprint
		r.firstBudget = float64(len(j.Rows[0].Data)) * (1 << 28) // so many multiply-adds
	case r.can.Prepare != nil && !r.can.Costly:
		// The cost of a costly pair may grow with more than its sizes, which only
		// its time reveals.
		r.firstBudget = 2e7
	}
	r.meter = j.Start(r.whole.pairs()-countPairs(r.whole.without(have, nil)), r.whole.pairs())
	return r, nil
}

// resolve refuses bad items, and gives j the distance that does the work.
func (j *Job[T]) resolve(ctx context.Context) (err error) {
	if len(j.Rows) == 0 || len(j.columns()) == 0 {
		return engine.ErrNoItems
	}
	d := j.Distance
	if j.Distance, j.Rows, err = engine.Resolve(ctx, d, j.Rows, 0, j.Threads); err != nil {
		return err
	}
	if err := engine.CheckItems(ctx, j.Distance, j.Rows, j.Rows[0], 0, j.Threads); err != nil || j.Symmetric {
		j.Columns = j.Rows
		return err
	}
	if _, j.Columns, err = engine.Resolve(ctx, d, j.Columns, 1, j.Threads); err != nil {
		return err
	}
	return engine.CheckItems(ctx, j.Distance, j.Columns, engine.Reference(j.Rows[0], j.Rows), 1, j.Threads)
}

// footprint estimates the bytes that the prepared items of block take.
func (r *run[T]) footprint(block node) (bytes float64) {
	if r.can.Prepare == nil {
		return 0
	}
	lists := [][]grid.Grid[T]{r.Rows[block.Rows.Start:block.Rows.End]}
	if !block.diagonal {
		lists = append(lists, r.Columns[block.Columns.Start:block.Columns.End])
	}
	for _, items := range lists {
		for _, item := range items {
			if r.can.Footprint != nil {
				bytes += r.can.Footprint(item)
			} else {
				bytes += float64(4 * num.SizeOf[T]() * len(item.Data)) // a few arrays like the item
			}
		}
	}
	return bytes
}

// compute prepares the items of block, and fills its pending parts.
func (r *run[T]) compute(ctx context.Context, block node, pending []node) (err error) {
	c := &crew[T]{run: r, block: block, rowPlace: engine.Place{Start: block.Rows.Start}, columnPlace: engine.Place{Start: block.Columns.Start}}
	if !r.Symmetric {
		c.columnPlace.Arg = 1
	}
	c.rowBatch, err = r.prepare(ctx, r.Rows[block.Rows.Start:block.Rows.End], c.rowPlace)
	if c.columnBatch = c.rowBatch; err == nil && !block.diagonal {
		c.columnBatch, err = r.prepare(ctx, r.Columns[block.Columns.Start:block.Columns.End], c.columnPlace)
	}
	if err != nil {
		return err
	}
	return c.do(ctx, pending)
}

func (r *run[T]) prepare(ctx context.Context, items []grid.Grid[T], at engine.Place) (engine.Batch, error) {
	switch {
	case r.Prepared != nil:
		return r.Prepared, nil
	case r.can.Prepare == nil:
		return engine.Prepare(ctx, r.Distance, items, r.Threads, nil)
	case r.can.Costly && r.matrix == nil:
		return &lazyBatch[T]{r.Distance, items, at, make([]lazyItem, len(items))}, nil
	}
	batch, err := r.can.Prepare(ctx, items, r.Threads, nil)
	return batch, at.OfItem(err)
}

// A lazyBatch prepares each item when a tile first needs it. Preparing a whole
// block could take minutes, with nothing delivered.
type lazyBatch[T grid.Float] struct {
	distance engine.Distance[T]
	items    []grid.Grid[T]
	place    engine.Place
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
		it.err = errPanicked
		batch, err := engine.Prepare(ctx, b.distance, b.items[i:i+1], threads, nil)
		it.batch, it.err = batch, engine.Place{Arg: b.place.Arg, Start: b.place.Start + i}.OfItem(err)
	})
	return it.batch, it.err
}

// errPanicked stops the other workers, while a panic goes on to the caller.
var errPanicked = errors.New("preparing an item panicked")

func (b *lazyBatch[T]) Fill(ctx context.Context, tile engine.Tile, columns engine.Batch, threads int) error {
	pair := engine.Tile{Rows: Span{End: 1}, Columns: Span{End: 1}, Data: make([]float64, 1), Stride: 1}
	return tile.FillByPairs(func(i, j int) (float64, error) {
		row, err := b.item(ctx, i, threads)
		if err != nil {
			return 0, err
		}
		column, err := columns.(*lazyBatch[T]).item(ctx, j, threads)
		if err != nil {
			return 0, err
		}
		err = row.Fill(ctx, pair, column, threads)
		if failed, ok := errors.AsType[*engine.PairError](err); ok {
			failed.Row, failed.Column = i, j
		}
		return pair.Data[0], err
	})
}

// sizes holds the running total of the values in a list of items.
type sizes []float64

func sizesOf[T grid.Float](items []grid.Grid[T]) sizes {
	s := make(sizes, len(items)+1)
	for i, item := range items {
		s[i+1] = s[i] + float64(max(len(item.Data), 1))
	}
	return s
}

func (s sizes) of(span Span) float64 { return s[span.End] - s[span.Start] }
