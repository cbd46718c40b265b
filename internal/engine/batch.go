package engine

import (
	"context"
	"fmt"

	"github.com/simdist/simdist/grid"
	"github.com/simdist/simdist/internal/base/num"
	"github.com/simdist/simdist/internal/base/par"
)

// A Span is the items from Start up to, but not including, End.
type Span struct{ Start, End int }

// Len returns the number of items.
func (s Span) Len() int { return s.End - s.Start }

// NthSpan returns span i of n items that are cut into spans of the given length.
func NthSpan(i, length, n int) Span { return Span{i * length, min((i+1)*length, n)} }

// EachSpan does all those spans, in parallel.
func EachSpan(ctx context.Context, threads, n, length int, do func(Span) error) error {
	return par.For(ctx, threads, num.CeilDiv(n, length), func(_, i int) error { return do(NthSpan(i, length, n)) })
}

// A Batch is a list of prepared items. It is immutable.
type Batch interface {
	// Fill computes a tile whose rows are items of this batch and whose columns
	// are items of columns, a batch from the same metric. An entry depends on
	// its two items alone: it has the same bits in any tile, in either order
	// and at any number of threads.
	Fill(ctx context.Context, tile Tile, columns Batch, threads int) error
}

// A Scanner is a [Batch] of queries that finds the nearest items without
// computing every distance.
type Scanner interface {
	// Scan offers to found each item in part that may lie within its limit, in any
	// order and on the calling goroutine. items is a batch from the same metric.
	Scan(ctx context.Context, query int, items Batch, part Span, found Collector) error
}

// A Collector keeps the nearest items of one query.
type Collector interface {
	// Limit returns the distance beyond which an item is of no use. It never rises.
	Limit() float64
	Offer(index int, distance float64)
}

// A Tile is a rectangle of a distance matrix. The entry for row i and column j
// is Data[(i-Rows.Start)*Stride+j-Columns.Start].
type Tile struct {
	Rows, Columns Span
	Data          []float64
	Stride        int
	// Upper says that only the entries with j > i are needed. The others may
	// be left alone or overwritten.
	Upper bool
}

// Needed returns the first column that the tile needs in row i, and the entries
// from there on.
func (t Tile) Needed(i int) (first int, entries []float64) {
	first = t.Columns.Start
	if t.Upper {
		first = min(max(first, i+1), t.Columns.End)
	}
	return first, t.Data[(i-t.Rows.Start)*t.Stride:][first-t.Columns.Start : t.Columns.Len()]
}

// FillByPairs stores what entry gives for each needed entry, up to the first error.
func (t Tile) FillByPairs(entry func(i, j int) (float64, error)) error {
	for i := t.Rows.Start; i < t.Rows.End; i++ {
		first, entries := t.Needed(i)
		for c := range entries {
			d, err := entry(i, first+c)
			if err != nil {
				return err
			}
			entries[c] = d
		}
	}
	return nil
}

// Pairs is a [Batch] that goes pair by pair, over items in any form.
type Pairs[P any] struct {
	Items   []P
	Compare func(a, b P) (float64, error)
}

// Fill implements [Batch].
func (p Pairs[P]) Fill(ctx context.Context, tile Tile, columns Batch, _ int) error {
	others := columns.(Pairs[P]).Items
	return tile.FillByPairs(func(i, j int) (float64, error) { return p.Measure(ctx, i, others, j) })
}

// Measure returns the distance from item i to others[j]. Its error is that of
// ctx, or one for [Locate].
func (p Pairs[P]) Measure(ctx context.Context, i int, others []P, j int) (float64, error) {
	if err := ctx.Err(); err != nil {
		return 0, err
	}
	d, err := p.Compare(p.Items[i], others[j])
	if err == nil && !(d >= 0) {
		err = fmt.Errorf("the distance is %v: it must be 0 or more", d)
	}
	if err != nil {
		return 0, &PairError{i, j, err}
	}
	return d, nil
}

// Prepare is the Prepare of d. Without one, the batch asks d pair by pair.
func Prepare[T grid.Float](ctx context.Context, d Distance[T], items []grid.Grid[T], threads int, done func()) (Batch, error) {
	if prepare := Of(d).Prepare; prepare != nil {
		return prepare(ctx, items, threads, done)
	}
	return Pairs[grid.Grid[T]]{items, d.Distance}, nil
}
