package pairwise

import (
	"context"
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/simdist/simdist/grid"
	"github.com/simdist/simdist/internal/base/par"
	"github.com/simdist/simdist/internal/engine"
	"github.com/simdist/simdist/metric"
)

// An Index is a gallery of items prepared for exact search. It is immutable,
// and safe for concurrent use.
//
// Neighbours come nearest first, and at equal distances by rising index.
type Index[T grid.Float] struct {
	distance metric.Distance[T]
	gallery  []grid.Grid[T]
	threads  int
	searcher searcher[T]
}

// A searcher is one way to go through a gallery.
type searcher[T grid.Float] interface {
	// Grain returns the most queries to search at once, and the fewest items of
	// the gallery that are worth a goroutine.
	Grain() (queries, items int)
	// Begin prepares queries.
	Begin(ctx context.Context, queries []grid.Grid[T], threads int) (scanner, error)
}

// A scanner is a group of prepared queries.
type scanner interface {
	// scan offers to the list of each query every item of part that may belong on
	// it, and counts the pairs on m. Different parts may be scanned concurrently.
	scan(ctx context.Context, part Span, lists []shortlist, threads int, m *meter) error
	// end gives back the scanner's memory.
	end()
}

// NewIndex prepares gallery for searches under d. It copies the items, unless
// [WithSharedItems] is given. [WithThreads] also holds for the searches.
func NewIndex[T grid.Float](ctx context.Context, d metric.Distance[T], gallery []grid.Grid[T], options ...Option) (*Index[T], error) {
	if len(gallery) == 0 {
		return nil, errNoItems
	}
	s := settings{}.with(options)
	err := checkItems(ctx, d, gallery, gallery[0], 0, s.threads)
	if err != nil {
		return nil, err
	}
	x := &Index[T]{distance: d, gallery: slices.Clone(gallery), threads: s.threads}
	if !s.shared {
		if err := detach(ctx, x.gallery, s.threads); err != nil {
			return nil, err
		}
	}
	m := &meter{report: s.report}
	m.start(0, int64(len(gallery)))
	if x.searcher, err = newSearcher(ctx, d, x.gallery, s.threads, m); err != nil {
		return nil, err
	}
	if m.done < m.total {
		m.add(m.total - m.done)
	}
	return x, nil
}

func newSearcher[T grid.Float](ctx context.Context, d metric.Distance[T], gallery []grid.Grid[T], threads int, m *meter) (searcher[T], error) {
	linear := engine.Of(d)
	if linear.Embedding == nil || len(gallery) < minScreened {
		return newSweep(ctx, sourceOf(d), gallery, threads, m)
	}
	embedding, err := linear.Embedding(gallery[0])
	if err != nil {
		return nil, err
	}
	return newScreen(ctx, d, embedding, gallery, threads, m)
}

// detach gives items memory of their own.
func detach[T grid.Float](ctx context.Context, items []grid.Grid[T], threads int) error {
	return eachSpan(ctx, threads, len(items), 64, func(span Span) error {
		for i := span.Start; i < span.End; i++ {
			items[i].Shape, items[i].Data = slices.Clone(items[i].Shape), slices.Clone(items[i].Data)
		}
		return nil
	})
}

// Len returns the number of items in the gallery.
func (x *Index[T]) Len() int { return len(x.gallery) }

// Nearest returns the k items nearest to query, or all of them if the gallery
// holds fewer.
func (x *Index[T]) Nearest(ctx context.Context, query grid.Grid[T], k int) ([]Neighbor, error) {
	return only(x.NearestEach(ctx, []grid.Grid[T]{query}, k))
}

// NearestEach returns what [Index.Nearest] does for each of queries, and is
// several times faster than asking one by one.
func (x *Index[T]) NearestEach(ctx context.Context, queries []grid.Grid[T], k int, options ...Option) ([][]Neighbor, error) {
	if k < 1 {
		return nil, fmt.Errorf("k is %d: ask for at least 1 neighbour", k)
	}
	return x.search(ctx, queries, shortlist{k: k, limit: math.Inf(1)}, options)
}

// Within returns the items whose distance from query is at most radius.
func (x *Index[T]) Within(ctx context.Context, query grid.Grid[T], radius float64) ([]Neighbor, error) {
	if !(radius >= 0) {
		return nil, fmt.Errorf("the radius is %v: it must be 0 or more", radius)
	}
	return only(x.search(ctx, []grid.Grid[T]{query}, shortlist{k: math.MaxInt, limit: radius}, nil))
}

// only returns the result of a search with a single query.
func only(found [][]Neighbor, err error) ([]Neighbor, error) {
	if err == nil {
		return found[0], nil
	}
	var item *grid.ItemError
	if errors.As(err, &item) && item.Arg == 1 {
		item.Index = -1
	}
	return nil, err
}

// search fills a copy of empty for each query. Threads share out the queries
// or, where those are few, the gallery.
func (x *Index[T]) search(ctx context.Context, queries []grid.Grid[T], empty shortlist, options []Option) ([][]Neighbor, error) {
	s := settings{threads: x.threads}.with(options)
	if err := checkItems(ctx, x.distance, queries, x.gallery[0], 1, s.threads); err != nil {
		return nil, err
	}
	m := &meter{report: s.report}
	m.start(0, int64(len(queries))*int64(x.Len()))
	group, _ := x.searcher.Grain()
	outer, inner := 1, s.threads
	if share := len(queries) / s.threads; share >= minShare {
		outer, inner = s.threads, 1
		if outer > 1 {
			// Several groups for each thread even out their loads.
			group = min(group, ceilDiv(share, 4*minShare)*minShare)
		}
	}
	found := make([][]Neighbor, len(queries))
	err := eachSpan(ctx, outer, len(queries), group, func(span Span) error {
		err := x.searchGroup(ctx, queries[span.Start:span.End], found[span.Start:], empty, inner, m)
		var pair *pairError
		if errors.As(err, &pair) {
			return pair.at(place{1, span.Start}, place{})
		}
		return place{1, span.Start}.ofItem(err)
	})
	if err != nil {
		return nil, err
	}
	return found, nil
}

// minShare is the fewest queries that a thread takes for itself.
const minShare = 8

// searchGroup searches a part of the gallery on each thread, and merges the lists.
func (x *Index[T]) searchGroup(ctx context.Context, queries []grid.Grid[T], found [][]Neighbor, empty shortlist, threads int, m *meter) error {
	group, err := x.searcher.Begin(ctx, queries, threads)
	if err != nil {
		return err
	}
	defer group.end()
	_, grain := x.searcher.Grain()
	length := ceilDiv(ceilDiv(x.Len(), threads), grain) * grain
	parts := ceilDiv(x.Len(), length)
	lists := slices.Repeat([]shortlist{empty}, parts*len(queries))
	err = par.For(ctx, threads, parts, func(_, p int) error {
		return group.scan(ctx, nthSpan(p, length, x.Len()), lists[p*len(queries):][:len(queries)], threads/parts, m)
	})
	if err != nil {
		return err
	}
	for q := range queries {
		for p := 1; p < parts; p++ {
			for _, n := range lists[p*len(queries)+q].kept {
				lists[q].offer(n)
			}
		}
		found[q] = lists[q].sorted()
	}
	return nil
}
