package metric

import (
	"context"
	"errors"

	"github.com/simdist/simdist/grid"
	"github.com/simdist/simdist/internal/base/par"
	"github.com/simdist/simdist/internal/engine"
)

// NewTransformed returns the distance d between the transforms of two items. For
// a linear metric ‖A(x − y)‖, let transform apply A and d be [NewEuclidean].
//
// Package pairwise transforms each item once, keeps the results for as long as a
// call or an index lasts, and compares them as fast as d allows. The transform
// need not be linear. It must be safe for concurrent use, and leave x unchanged.
// It has the form of [Transformer.Transform], and is given a nil dst.
func NewTransformed[T grid.Float](transform func(dst []T, x grid.Grid[T]) (grid.Grid[T], error), d Distance[T]) (Distance[T], error) {
	if transform == nil || d == nil {
		return nil, errors.New("NewTransformed needs a transform and a distance, but one is nil")
	}
	prepare := func(x grid.Grid[T]) (grid.Grid[T], error) { return transform(nil, x) }
	m := &custom[T, grid.Grid[T]]{prepare: prepare, compare: d.Distance}
	engine.Declare(m, engine.Capabilities[T]{Transform: prepare, Inner: d})
	return m, nil
}

// NewPrepared returns the distance compare(prepare(a), prepare(b)), for a metric
// in which part of the work belongs to single items, such as a histogram or a
// sorted copy. Package pairwise does that part once for each item.
//
// Both functions must be safe for concurrent use and leave their arguments
// unchanged, and the result must be what [Distance] says.
func NewPrepared[T grid.Float, P any](prepare func(x grid.Grid[T]) (P, error), compare func(a, b P) (float64, error)) (Distance[T], error) {
	if prepare == nil || compare == nil {
		return nil, errors.New("NewPrepared needs two functions, but one is nil")
	}
	m := &custom[T, P]{prepare: prepare, compare: compare}
	engine.Declare(m, engine.Capabilities[T]{Prepare: m.prepareAll, Costly: true})
	return m, nil
}

// A custom is a caller's metric, whose items take the form P.
type custom[T grid.Float, P any] struct {
	declaration[T]
	prepare func(grid.Grid[T]) (P, error)
	compare func(a, b P) (float64, error)
}

func (m *custom[T, P]) Distance(a, b grid.Grid[T]) (_ float64, err error) {
	var prepared [2]P
	for arg, item := range [...]grid.Grid[T]{a, b} {
		if prepared[arg], err = m.prepare(item); err != nil {
			return 0, &grid.ItemError{Arg: arg, Index: -1, Err: err}
		}
	}
	return m.compare(prepared[0], prepared[1])
}

func (m *custom[T, P]) prepareAll(ctx context.Context, items []grid.Grid[T], threads int, done func()) (engine.Batch, error) {
	batch := engine.Pairs[P]{Items: make([]P, len(items)), Compare: m.compare}
	return batch, par.For(ctx, threads, len(items), func(_, i int) (err error) {
		if batch.Items[i], err = m.prepare(items[i]); err != nil {
			return &grid.ItemError{Index: i, Err: err}
		}
		if done != nil {
			done()
		}
		return nil
	})
}
