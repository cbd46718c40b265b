package schedule

import (
	"context"
	"errors"
	"math"
	"slices"
	"time"

	"github.com/simdist/simdist/grid"
	"github.com/simdist/simdist/internal/base/par"
	"github.com/simdist/simdist/internal/engine"
)

const (
	// tileTime is what a tile should take, and tileTimeout when one of unknown
	// cost is cut short.
	tileTime    = 200 * time.Millisecond
	tileTimeout = 2 * tileTime
	// tileEntries bounds one tile, and bufferEntries those of all the workers.
	tileEntries   = 1 << 20
	bufferEntries = 8 << 20
)

// A crew is the workers of one block of prepared items.
type crew[T grid.Float] struct {
	*run[T]
	rowPlace, columnPlace engine.Place
	block                 node
	rowBatch, columnBatch engine.Batch
	queue                 *queue
}

func (c *crew[T]) do(ctx context.Context, pending []node) error {
	// Where pairs are fewer than threads, the metric shares out each pair.
	workers := int(max(min(int64(c.Threads), countPairs(pending)), 1))
	c.queue = newQueue(pending, workers, c.cost)
	ctx, stop := context.WithCancelCause(ctx)
	defer stop(nil)
	failures := make([]error, workers)
	err := par.For(ctx, workers, workers, func(_, worker int) error {
		defer c.queue.close()
		if err := c.work(ctx, c.Threads/workers); err != nil && ctx.Err() == nil {
			failures[worker] = err
			stop(err)
		}
		return ctx.Err()
	})
	if i := slices.IndexFunc(failures, func(err error) bool { return err != nil }); i >= 0 {
		return failures[i]
	}
	return err
}

// cost is the work in n, taking that of a pair as the product of its sizes.
func (c *crew[T]) cost(n node) float64 {
	return c.rowSizes.of(n.Rows) * c.columnSizes.of(n.Columns) * float64(n.pairs()) / float64(n.area())
}

// work fills tiles until none is left, sizing each by the pace of the last.
func (c *crew[T]) work(ctx context.Context, threads int) error {
	var buffer []float64
	budget := c.firstBudget
	for {
		n, ok := c.queue.take(budget)
		if !ok {
			return nil
		}
		tile := c.tileFor(n, &buffer)
		start := time.Now()
		whole, err := c.fill(ctx, tile, threads)
		elapsed := max(time.Since(start), 1)
		var rest []node
		switch {
		case err != nil:
			return err
		case !whole:
			rest, err = c.salvage(n, n, tile, nil)
			budget = 0
		default:
			err = c.finish(n, tile.Data)
			if cost := c.cost(n); cost > 0 {
				budget = min(8*max(budget, cost), cost*float64(tileTime)/float64(elapsed))
			}
		}
		if err != nil {
			return err
		}
		c.queue.release(rest)
	}
}

// tileFor returns the place for the entries of n: the matrix, or else buffer.
func (c *crew[T]) tileFor(n node, buffer *[]float64) engine.Tile {
	tile := engine.Tile{Rows: within(n.Rows, c.block.Rows), Columns: within(n.Columns, c.block.Columns), Upper: n.diagonal}
	if c.matrix != nil {
		tile.Stride = c.block.Columns.Len()
		tile.Data = c.matrix[tile.Rows.Start*tile.Stride+tile.Columns.Start:]
		return tile
	}
	if int64(cap(*buffer)) < n.area() {
		*buffer = make([]float64, n.area())
	}
	tile.Data, tile.Stride = (*buffer)[:n.area()], n.Columns.Len()
	return tile
}

// fill computes tile, and reports whether all of it was done in time. A
// batch's cost follows the sizes of the items, but a caller's function may
// turn slow at any pair: a stream stops it, with NaN in what it did not reach.
func (c *crew[T]) fill(ctx context.Context, tile engine.Tile, threads int) (whole bool, err error) {
	limited := ctx
	if c.can.Prepare == nil && c.matrix == nil {
		for i := range tile.Data {
			tile.Data[i] = math.NaN()
		}
		var cancel context.CancelFunc
		limited, cancel = context.WithTimeout(ctx, tileTimeout)
		defer cancel()
	}
	if err = ctx.Err(); err == nil {
		err = c.rowBatch.Fill(limited, tile, c.columnBatch, threads)
	}
	if errors.Is(err, context.DeadlineExceeded) && limited.Err() != nil && ctx.Err() == nil {
		return false, nil
	}
	return err == nil, engine.Locate(err, c.rowPlace, c.columnPlace)
}

// salvage delivers the finished parts of n, which lies in the interrupted tile
// of outer, and appends the others to rest.
func (c *crew[T]) salvage(n, outer node, tile engine.Tile, rest []node) (_ []node, err error) {
	data := make([]float64, 0, n.area())
	var finished int64
	for i := n.Rows.Start; i < n.Rows.End; i++ {
		for j := n.Columns.Start; j < n.Columns.End; j++ {
			d := tile.Data[(i-outer.Rows.Start)*tile.Stride+j-outer.Columns.Start]
			if data = append(data, d); !math.IsNaN(d) {
				finished++
			}
		}
	}
	switch finished {
	case n.pairs():
		return rest, c.finish(n, data)
	case 0:
		return append(rest, n), nil
	}
	for _, child := range n.split() {
		if rest, err = c.salvage(child, outer, tile, rest); err != nil {
			break
		}
	}
	return rest, err
}

// finish completes a square on the diagonal, and announces the tile.
func (c *crew[T]) finish(n node, data []float64) error {
	if c.matrix == nil {
		if n.diagonal {
			mirror(data, n.Rows.Len())
		}
		if err := c.send(n.Region, data); err != nil {
			return err
		}
	}
	for i := 0; c.matrix != nil && n.diagonal && i < n.Rows.Len(); i++ {
		data[i*c.block.Columns.Len()+i] = 0
	}
	c.meter.Add(n.pairs())
	return nil
}

// send calls deliver, under the lock that progress reports take. Once deliver
// has failed it is not called again.
func (c *crew[T]) send(region Region, data []float64) error {
	c.meter.Lock()
	defer c.meter.Unlock()
	if c.refused == nil {
		c.refused = c.deliver(region, data)
	}
	return c.refused
}

// mirror fills the rest of an n×n square from its upper triangle.
func mirror(data []float64, n int) {
	for i := range n {
		data[i*n+i] = 0
		for j := range i {
			data[i*n+j] = data[j*n+i]
		}
	}
}
