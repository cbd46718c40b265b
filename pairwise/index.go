package pairwise

import (
	"context"
	"errors"
	"slices"

	"github.com/simdist/simdist/grid"
	"github.com/simdist/simdist/internal/engine"
	"github.com/simdist/simdist/internal/engine/search"
	"github.com/simdist/simdist/metric"
)

// A Neighbor is an item of a gallery, and its distance from a query.
type Neighbor struct {
	Index    int
	Distance float64
}

// An Index is a gallery of items prepared for exact search. It is immutable,
// and safe for concurrent use. Make one with [NewIndex].
//
// Neighbours come nearest first, and at equal distances by rising index.
type Index[T grid.Float] struct {
	segment *search.Segment[T]
	threads int
}

var errZeroIndex = errors.New("the index is a zero value: make it with pairwise.NewIndex")

// NewIndex prepares gallery for searches under d. It copies the items, unless
// [WithSharedItems] is given. [WithThreads] also holds for the searches.
func NewIndex[T grid.Float](ctx context.Context, d metric.Distance[T], gallery []grid.Grid[T], options ...Option) (*Index[T], error) {
	s := settings{}.with(options)
	gallery = slices.Clone(gallery)
	if !s.shared {
		if err := detach(ctx, gallery, s.Threads); err != nil {
			return nil, err
		}
	}
	segment, err := search.NewSegment(ctx, d, gallery, s.Options)
	if err != nil {
		return nil, err
	}
	return &Index[T]{segment, s.Threads}, nil
}

// detach gives items memory of their own. Equal shapes are stored once, which
// saves a search a cache miss for each item that it measures.
func detach[T grid.Float](ctx context.Context, items []grid.Grid[T], threads int) error {
	return engine.EachSpan(ctx, threads, len(items), 1024, func(span engine.Span) error {
		var shape []int
		for i := span.Start; i < span.End; i++ {
			if !slices.Equal(shape, items[i].Shape) {
				shape = slices.Clone(items[i].Shape)
			}
			items[i].Shape, items[i].Data = shape, slices.Clone(items[i].Data)
		}
		return nil
	})
}

// Len returns the number of items in the gallery.
func (x *Index[T]) Len() int {
	if x.segment == nil {
		return 0
	}
	return x.segment.Len()
}

// Nearest returns the k items nearest to query, or all of them if the gallery
// holds fewer.
func (x *Index[T]) Nearest(ctx context.Context, query grid.Grid[T], k int) ([]Neighbor, error) {
	return only(x.NearestEach(ctx, []grid.Grid[T]{query}, k))
}

// NearestEach returns what [Index.Nearest] does for each of queries, and is
// several times faster than asking one by one.
func (x *Index[T]) NearestEach(ctx context.Context, queries []grid.Grid[T], k int, options ...Option) ([][]Neighbor, error) {
	return x.find(ctx, queries, search.Nearest(k), options)
}

// NearestOthers returns, for each item of the gallery, its k nearest among the
// others. An item is never its own neighbour, but its duplicates are.
func (x *Index[T]) NearestOthers(ctx context.Context, k int, options ...Option) ([][]Neighbor, error) {
	return x.others(ctx, search.Nearest(k), options)
}

// Within returns the items whose distance from query is at most radius.
func (x *Index[T]) Within(ctx context.Context, query grid.Grid[T], radius float64) ([]Neighbor, error) {
	return only(x.WithinEach(ctx, []grid.Grid[T]{query}, radius))
}

// WithinEach returns what [Index.Within] does for each of queries, and is several
// times faster than asking one by one.
func (x *Index[T]) WithinEach(ctx context.Context, queries []grid.Grid[T], radius float64, options ...Option) ([][]Neighbor, error) {
	return x.find(ctx, queries, search.Within(radius), options)
}

// WithinOthers returns, for each item of the gallery, the others whose distance
// from it is at most radius. With a small radius those are its near duplicates.
func (x *Index[T]) WithinOthers(ctx context.Context, radius float64, options ...Option) ([][]Neighbor, error) {
	return x.others(ctx, search.Within(radius), options)
}

// OutlierScores returns each item's mean distance to its k nearest among the
// others, or to all of them if they are fewer. The oddest item scores highest.
func (x *Index[T]) OutlierScores(ctx context.Context, k int, options ...Option) ([]float64, error) {
	if x.Len() == 1 {
		return nil, errors.New("there is 1 item: an outlier needs at least 2")
	}
	found, err := x.NearestOthers(ctx, k, options...)
	if err != nil {
		return nil, err
	}
	scores := make([]float64, len(found))
	for i, neighbors := range found {
		for _, n := range neighbors {
			scores[i] += n.Distance / float64(len(neighbors))
		}
	}
	return scores, nil
}

func (x *Index[T]) find(ctx context.Context, queries []grid.Grid[T], goal search.Goal, options []Option) ([][]Neighbor, error) {
	if x.segment == nil {
		return nil, errZeroIndex
	}
	return export(search.Find(ctx, []search.Part[T]{{Segment: x.segment}}, queries, goal, x.options(options)))
}

func (x *Index[T]) others(ctx context.Context, goal search.Goal, options []Option) ([][]Neighbor, error) {
	if x.segment == nil {
		return nil, errZeroIndex
	}
	return export(x.segment.Others(ctx, goal, x.options(options)))
}

func (x *Index[T]) options(options []Option) search.Options {
	return settings{Options: search.Options{Threads: x.threads}}.with(options).Options
}

// export gives the engine's neighbours this package's type, and lets go of each
// list as it does.
func export(found [][]search.Neighbor, err error) ([][]Neighbor, error) {
	if err != nil {
		return nil, err
	}
	lists := make([][]Neighbor, len(found))
	for q, list := range found {
		lists[q], found[q] = slices.Grow(lists[q], len(list)), nil
		for _, n := range list {
			lists[q] = append(lists[q], Neighbor(n))
		}
	}
	return lists, nil
}

// only returns the result of a search with a single query.
func only(found [][]Neighbor, err error) ([]Neighbor, error) {
	if err == nil {
		return found[0], nil
	}
	if item, ok := errors.AsType[*grid.ItemError](err); ok && item.Arg == 1 {
		item.Index = -1
	}
	return nil, err
}
