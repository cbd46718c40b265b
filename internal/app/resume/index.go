package resume

import (
	"context"
	"errors"
	"slices"
	"time"

	"github.com/simdist/simdist/grid"
	"github.com/simdist/simdist/internal/engine"
	"github.com/simdist/simdist/pairwise"
)

// step is how long a piece of a search should take: about what a stop loses.
const step = 300 * time.Millisecond

// byIndex takes the rows in batches, each as large as fills a step, and a batch
// through the blocks in turn.
func (s *search[T]) byIndex(ctx context.Context, e engine.Capabilities[T]) error {
	blocks, err := s.index(ctx, e)
	if err != nil {
		return err
	}
	rows, met := pairwise.Span{End: 1}, 0 // The batch has met so many columns.
	if len(s.have) > 0 {
		last := s.have[len(s.have)-1]
		rows, met = last.Rows, last.Columns.End
	}
	if err := s.release(rows.Start); err != nil {
		return err
	}
	for s.report(rows, met); rows.Len() > 0; met = 0 {
		var longest time.Duration
		for _, b := range blocks {
			if b.columns.End <= met {
				continue
			}
			start := time.Now()
			if err := s.meet(ctx, rows, b); err != nil {
				return err
			}
			longest = max(longest, time.Since(start), 1)
			s.report(rows, b.columns.End)
		}
		if err := s.release(rows.End); err != nil {
			return err
		}
		batch := rows.Len()
		if longest > 0 {
			batch = max(int(float64(batch)*min(step.Seconds()/longest.Seconds(), 32)), 1)
		}
		rows = pairwise.Span{Start: rows.End, End: min(rows.End+batch, len(s.Rows))}
	}
	return nil
}

// A block is an index of some of the columns.
type block[T grid.Float] struct {
	*pairwise.Index[T]
	columns pairwise.Span
}

// index checks all the items, so that a bad one stops the search before any
// result is out, and cuts the columns into blocks.
func (s *search[T]) index(ctx context.Context, e engine.Capabilities[T]) (blocks []block[T], err error) {
	for arg, items := range [][]grid.Grid[T]{s.Columns, s.Rows} {
		for i, item := range items {
			if err := e.Check(item, s.Columns[0]); err != nil {
				return nil, &grid.ItemError{Arg: arg, Index: i, Err: err}
			}
		}
	}
	for start, width := 0, s.blockWidth(e); start < len(s.Columns); start += width {
		b := block[T]{columns: pairwise.Span{Start: start, End: min(start+width, len(s.Columns))}}
		if b.Index, err = pairwise.NewIndex(ctx, s.Distance, s.Columns[start:b.columns.End], pairwise.WithSharedItems()); err != nil {
			return nil, shifted(err, [2]int{start, 0})
		}
		blocks = append(blocks, b)
	}
	return blocks, nil
}

// blockWidth returns how many columns one row can meet in a step, even if none
// is abandoned. Under a linear metric that is one pass over all their memory.
func (s *search[T]) blockWidth(e engine.Capabilities[T]) int {
	if e.Embedding != nil {
		return len(s.Columns)
	}
	const cells, lanes = 1 << 30, 32 // DTW fills so many cells in a step, for so many pairs at once.
	largest := func(items []grid.Grid[T]) int {
		return len(slices.MaxFunc(items, func(a, b grid.Grid[T]) int { return len(a.Data) - len(b.Data) }).Data)
	}
	return max(cells/largest(s.Rows)/largest(s.Columns), lanes)
}

func (s *search[T]) meet(ctx context.Context, rows pairwise.Span, b block[T]) error {
	found, err := b.NearestEach(ctx, s.Rows[rows.Start:rows.End], s.k)
	if err != nil {
		return shifted(err, [2]int{b.columns.Start, rows.Start})
	}
	for _, neighbors := range found {
		for i := range neighbors {
			neighbors[i].Index += b.columns.Start
		}
	}
	s.finish(pairwise.Region{Rows: rows, Columns: b.columns}, found)
	return nil
}

// shifted makes an error about parts of the two arguments, which start at these
// items, one about the whole.
func shifted(err error, starts [2]int) error {
	if item, ok := errors.AsType[*grid.ItemError](err); ok {
		return &grid.ItemError{Arg: item.Arg, Index: starts[item.Arg] + item.Index, Err: item.Err}
	}
	return err
}

// report tells that the rows have met so many columns, and the earlier rows all.
func (s *search[T]) report(rows pairwise.Span, met int) {
	if columns := int64(len(s.Columns)); s.Progress != nil {
		s.Progress(int64(rows.Start)*columns+int64(rows.Len())*int64(met), int64(len(s.Rows))*columns)
	}
}
