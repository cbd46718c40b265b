package pairwise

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

// A shift is the workers' pass over one block of prepared items.
type shift[T grid.Float] struct {
	*tiler[T]
	block                 node
	rowBatch, columnBatch engine.Batch
	queue                 *queue
}

func (s *shift[T]) run(ctx context.Context, pending []node) error {
	// Where pairs are fewer than threads, the engine shares out each pair.
	workers := int(max(min(int64(s.threads), countPairs(pending)), 1))
	s.queue = newQueue(pending, workers, s.cost)
	ctx, stop := context.WithCancelCause(ctx)
	defer stop(nil)
	failures := make([]error, workers)
	err := par.For(ctx, workers, workers, func(_, worker int) error {
		defer s.queue.close()
		if err := s.work(ctx, s.threads/workers); err != nil && ctx.Err() == nil {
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
func (s *shift[T]) cost(n node) float64 {
	return s.rowSizes.of(n.Rows) * s.columnSizes.of(n.Columns) * float64(n.pairs()) / float64(n.area())
}

// work fills tiles until none is left, sizing each by the pace of the last.
func (s *shift[T]) work(ctx context.Context, threads int) error {
	var buffer []float64
	budget := s.source.firstBudget
	for {
		n, ok := s.queue.take(budget)
		if !ok {
			return nil
		}
		tile := s.tileFor(n, &buffer)
		start := time.Now()
		whole, err := s.fill(ctx, tile, threads)
		elapsed := max(time.Since(start), 1)
		var rest []node
		switch {
		case err != nil:
			return err
		case !whole:
			rest, err = s.salvage(n, n, tile, nil)
			budget = 0
		default:
			err = s.finish(n, tile.Data)
			if cost := s.cost(n); cost > 0 {
				budget = min(8*max(budget, cost), cost*float64(tileTime)/float64(elapsed))
			}
		}
		if err != nil {
			return err
		}
		s.queue.release(rest)
	}
}

// tileFor returns the place for the entries of n: the matrix, or else buffer.
func (s *shift[T]) tileFor(n node, buffer *[]float64) engine.Tile {
	tile := engine.Tile{Rows: n.Rows.within(s.block.Rows), Columns: n.Columns.within(s.block.Columns), Upper: n.diagonal}
	if s.matrix != nil {
		tile.Stride = len(s.columns)
		tile.Data = s.matrix[n.Rows.Start*tile.Stride+n.Columns.Start:]
		return tile
	}
	if int64(cap(*buffer)) < n.area() {
		*buffer = make([]float64, n.area())
	}
	tile.Data, tile.Stride = (*buffer)[:n.area()], n.Columns.Len()
	return tile
}

// fill computes tile, and reports whether all of it was done in time. An
// engine's cost follows the sizes of the items, but a caller's function may
// turn slow at any pair: a stream stops it, with NaN in what it did not reach.
func (s *shift[T]) fill(ctx context.Context, tile engine.Tile, threads int) (whole bool, err error) {
	limited := ctx
	if s.source.opaque && s.matrix == nil {
		for i := range tile.Data {
			tile.Data[i] = math.NaN()
		}
		var cancel context.CancelFunc
		limited, cancel = context.WithTimeout(ctx, tileTimeout)
		defer cancel()
	}
	if err = ctx.Err(); err == nil {
		err = s.rowBatch.Fill(limited, tile, s.columnBatch, threads)
	}
	var pair *pairError
	switch {
	case errors.As(err, &pair):
		return false, pair.at(place{0, s.block.Rows.Start}, place{s.columnArg(), s.block.Columns.Start})
	case err != nil && limited.Err() != nil && ctx.Err() == nil:
		return false, nil
	}
	return err == nil, err
}

// salvage delivers the finished parts of n, which lies in the interrupted tile
// of outer, and appends the others to rest.
func (s *shift[T]) salvage(n, outer node, tile engine.Tile, rest []node) (_ []node, err error) {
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
		return rest, s.finish(n, data)
	case 0:
		return append(rest, n), nil
	}
	for _, child := range n.split() {
		if rest, err = s.salvage(child, outer, tile, rest); err != nil {
			break
		}
	}
	return rest, err
}

// finish completes a square on the diagonal, and announces the tile.
func (s *shift[T]) finish(n node, data []float64) error {
	if n.diagonal {
		stride := n.Rows.Len()
		if s.matrix != nil {
			stride = len(s.columns)
		}
		mirror(data, n.Rows.Len(), stride)
	}
	if s.matrix == nil {
		if err := s.send(Tile{n.Region, data}); err != nil {
			return err
		}
	}
	s.meter.add(n.pairs())
	return nil
}

// send calls deliver, under the lock that progress reports take. Once deliver
// has failed it is not called again.
func (s *shift[T]) send(tile Tile) error {
	s.meter.mu.Lock()
	defer s.meter.mu.Unlock()
	if s.refused == nil {
		s.refused = s.deliver(tile)
	}
	return s.refused
}

// mirror fills the rest of an n×n square from its upper triangle.
func mirror(data []float64, n, stride int) {
	for i := range n {
		data[i*stride+i] = 0
		for j := range i {
			data[i*stride+j] = data[j*stride+i]
		}
	}
}
