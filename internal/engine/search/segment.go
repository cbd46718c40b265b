package search

import (
	"context"
	"fmt"

	"github.com/simdist/simdist/grid"
	"github.com/simdist/simdist/internal/engine"
)

// Options say how a call does its work. The unit of progress is items in making a
// segment, and pairs in a search.
type Options = engine.Options

// A Segment is some items, prepared for search. It is immutable.
type Segment[T grid.Float] struct {
	distance engine.Distance[T]
	items    []grid.Grid[T]
	// inner and resolved are those two after [engine.Resolve].
	inner     engine.Distance[T]
	resolved  []grid.Grid[T]
	reference grid.Grid[T] // what queries are checked against
	// The items are searched by a filter or, without one, by a scan of the batch.
	filter *filter[T]
	batch  engine.Batch
}

// NewSegment checks and prepares at least one item. It keeps them without a copy.
func NewSegment[T grid.Float](ctx context.Context, d engine.Distance[T], items []grid.Grid[T], o Options) (*Segment[T], error) {
	return RestoreSegment(ctx, d, items, nil, o)
}

// RestoreSegment is [NewSegment], given what [Segment.Saved] returned for each
// item, or nil.
func RestoreSegment[T grid.Float](ctx context.Context, d engine.Distance[T], items []grid.Grid[T], saved [][]float64, o Options) (_ *Segment[T], err error) {
	if len(items) == 0 {
		return nil, engine.ErrNoItems
	}
	if saved != nil && len(saved) != len(items) {
		return nil, fmt.Errorf("there are saved sums for %d items, not for %d", len(saved), len(items))
	}
	s := &Segment[T]{distance: d, items: items}
	if s.inner, s.resolved, err = engine.Resolve(ctx, d, items, 0, o.Threads); err != nil {
		return nil, err
	}
	s.reference = engine.Reference(s.resolved[0], s.resolved)
	if err := engine.CheckItems(ctx, s.inner, s.resolved, s.reference, 0, o.Threads); err != nil {
		return nil, err
	}
	meter := o.Start(0, int64(len(items)))
	switch can := engine.Of(s.inner); {
	case can.Embedding != nil && len(items) >= minFiltered:
		s.filter, err = newFilter(ctx, s.inner, s.resolved, o.Threads, meter)
	case can.Restore != nil && saved != nil:
		s.batch, err = can.Restore(ctx, s.resolved, saved, o.Threads)
	default:
		s.batch, err = engine.Prepare(ctx, s.inner, s.resolved, o.Threads, func() { meter.Add(1) })
	}
	if err != nil {
		return nil, err
	}
	meter.Finish()
	return s, nil
}

// Len returns the number of items.
func (s *Segment[T]) Len() int { return len(s.items) }

// Items returns the items, which must not be changed.
func (s *Segment[T]) Items() []grid.Grid[T] { return s.items }

// Saved returns what was costly in preparing item i, or nil if nothing was. It
// must not be changed.
func (s *Segment[T]) Saved(i int) []float64 {
	if save := engine.Of(s.inner).Save; save != nil {
		return save(s.batch, i)
	}
	return nil
}

// A Part is a segment as one snapshot sees it. A snapshot is a list of parts with
// one distance, whose items can be compared. An item's index counts all the items
// before it, removed ones too.
type Part[T grid.Float] struct {
	*Segment[T]
	// Removed, if not nil, says which items of the segment to leave out. It is
	// called from any goroutine.
	Removed func(i int) bool
}

func (p Part[T]) holds(i int) bool { return p.Removed == nil || !p.Removed(i) }

// eachHeld visits the items that are not removed, in order.
func eachHeld[T grid.Float](parts []Part[T], visit func(s *Segment[T], i int)) {
	for _, p := range parts {
		for i := range p.items {
			if p.holds(i) {
				visit(p.Segment, i)
			}
		}
	}
}

// Merge returns a segment of the items that are not removed, in order, or nil if
// there is none. It repeats nothing costly.
func Merge[T grid.Float](ctx context.Context, parts []Part[T], o Options) (*Segment[T], error) {
	var items []grid.Grid[T]
	var saved [][]float64
	eachHeld(parts, func(s *Segment[T], i int) { items, saved = append(items, s.items[i]), append(saved, s.Saved(i)) })
	if len(items) == 0 {
		return nil, nil
	}
	return RestoreSegment(ctx, parts[0].distance, items, saved, o)
}
