package pairwise

import (
	"context"
	"errors"
	"fmt"

	"github.com/simdist/simdist/grid"
	"github.com/simdist/simdist/internal/engine"
	"github.com/simdist/simdist/metric"
)

var errNoItems = errors.New("there are no items: give at least one")

// checkItems returns the error of the first of items, the call's argument arg,
// that the engine of d cannot compare with items like first.
func checkItems[T grid.Float](ctx context.Context, d metric.Distance[T], items []grid.Grid[T], first grid.Grid[T], arg, threads int) error {
	if d == nil {
		return errors.New("the distance is nil")
	}
	e := engine.Of[T](d)
	if e.Check == nil {
		return nil
	}
	if arg == 0 {
		// The others are checked against the first, which must pass before.
		if err := e.Check(first, first); err != nil {
			return &grid.ItemError{Err: err}
		}
	}
	return eachSpan(ctx, threads, len(items), 64, func(span Span) error {
		for i := span.Start; i < span.End; i++ {
			if err := e.Check(items[i], first); err != nil {
				return &grid.ItemError{Arg: arg, Index: i, Err: err}
			}
		}
		return nil
	})
}

// A place says where a batch starts among the caller's arguments.
type place struct{ arg, start int }

// ofItem moves an error about an item of the batch to the caller's numbering.
func (p place) ofItem(err error) error {
	var item *grid.ItemError
	if errors.As(err, &item) {
		return &grid.ItemError{Arg: p.arg, Index: p.start + item.Index, Err: item.Err}
	}
	return err
}

// A pairError is the failure of one distance, numbered within its two batches.
type pairError struct {
	row, column int
	err         error
}

func (e *pairError) Error() string { return e.err.Error() }

// at returns the error for the caller: of one item, if the distance blames one.
func (e *pairError) at(rows, columns place) error {
	i, j := rows.start+e.row, columns.start+e.column
	var item *grid.ItemError
	switch {
	case errors.As(e.err, &item) && item.Arg == 0:
		return &grid.ItemError{Arg: rows.arg, Index: i, Err: item.Err}
	case item != nil:
		return &grid.ItemError{Arg: columns.arg, Index: j, Err: item.Err}
	case rows.arg == columns.arg:
		return fmt.Errorf("items %d and %d: %w", i, j, e.err)
	case rows.arg == 1:
		i, j = j, i
	}
	return fmt.Errorf("item %d, and item %d of the second set: %w", i, j, e.err)
}
