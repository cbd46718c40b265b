package engine

import (
	"context"
	"errors"
	"fmt"

	"github.com/simdist/simdist/grid"
)

// ErrNoItems refuses an empty set.
var ErrNoItems = errors.New("there are no items: give at least one")

// Resolve returns the distance that does the work of d, and the form that items,
// the call's argument arg, have for it. That is d and items, unless d has a Transform.
func Resolve[T grid.Float](ctx context.Context, d Distance[T], items []grid.Grid[T], arg, threads int) (Distance[T], []grid.Grid[T], error) {
	if d == nil {
		return nil, nil, errors.New("the distance is nil")
	}
	c := Of(d)
	if c.Transform == nil {
		return d, items, nil
	}
	transforms := make([]grid.Grid[T], len(items))
	err := eachItem(ctx, len(items), arg, threads, 1, func(i int) (err error) {
		transforms[i], err = c.Transform(items[i])
		return err
	})
	if err != nil {
		return nil, nil, err
	}
	return Resolve(ctx, c.Inner, transforms, arg, threads)
}

// Reference returns first with the earliest full scale that it or items have.
// Against an unknown full scale any other passes, even two that differ.
func Reference[T grid.Float](first grid.Grid[T], items []grid.Grid[T]) grid.Grid[T] {
	for i := 0; i < len(items) && first.FullScale == 0; i++ {
		first.FullScale = items[i].FullScale
	}
	return first
}

// CheckItems returns the error of the first of items, the call's argument arg,
// that the Check of d refuses beside first. That must have passed, or be items[0].
func CheckItems[T grid.Float](ctx context.Context, d Distance[T], items []grid.Grid[T], first grid.Grid[T], arg, threads int) error {
	check := Of(d).Check
	if check == nil || len(items) == 0 {
		return nil
	}
	first = Reference(first, items)
	if err := check(items[0], first); err != nil {
		return &grid.ItemError{Arg: arg, Err: err}
	}
	// A check takes less time than handing it to a goroutine.
	return eachItem(ctx, len(items), arg, threads, 64, func(i int) error {
		if i == 0 {
			return nil
		}
		return check(items[i], first)
	})
}

// eachItem does n items in parallel, grain at a time, and names the first that fails.
func eachItem(ctx context.Context, n, arg, threads, grain int, do func(i int) error) error {
	return EachSpan(ctx, threads, n, grain, func(span Span) error {
		for i := span.Start; i < span.End; i++ {
			if err := do(i); err != nil {
				return &grid.ItemError{Arg: arg, Index: i, Err: err}
			}
		}
		return nil
	})
}

// A Place says where a batch starts among the caller's arguments.
type Place struct{ Arg, Start int }

// OfItem moves an error about an item of the batch to the caller's numbering.
func (p Place) OfItem(err error) error {
	if item, ok := errors.AsType[*grid.ItemError](err); ok {
		return &grid.ItemError{Arg: p.Arg, Index: p.Start + item.Index, Err: item.Err}
	}
	return err
}

// A PairError is the failure of one distance, numbered within its two batches.
type PairError struct {
	Row, Column int
	Err         error
}

func (e *PairError) Error() string { return e.Err.Error() }

// Locate moves a [*PairError] to the caller's numbering. The result is about one
// item, if the distance's own error is. Other errors stay as they are.
func Locate(err error, rows, columns Place) error {
	pair, ok := errors.AsType[*PairError](err)
	if !ok {
		return err
	}
	i, j := rows.Start+pair.Row, columns.Start+pair.Column
	switch item, _ := errors.AsType[*grid.ItemError](pair.Err); {
	case item != nil && item.Arg == 0:
		return &grid.ItemError{Arg: rows.Arg, Index: i, Err: item.Err}
	case item != nil:
		return &grid.ItemError{Arg: columns.Arg, Index: j, Err: item.Err}
	case rows.Arg == columns.Arg:
		return fmt.Errorf("items %d and %d: %w", i, j, pair.Err)
	case rows.Arg == 1:
		i, j = j, i
	}
	return fmt.Errorf("item %d, and item %d of the second set: %w", i, j, pair.Err)
}
