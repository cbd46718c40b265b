// A growing index from immutable segments, by the logarithmic method (Bentley and
// Saxe, "Decomposable searching problems", 1980), with versioned tombstones for
// removal. A change makes a new list of segments and swaps one pointer.

package gallery

import (
	"context"
	"slices"
	"sync/atomic"

	"github.com/simdist/simdist/grid"
	"github.com/simdist/simdist/internal/engine"
	"github.com/simdist/simdist/internal/engine/search"
)

// mergeLimit is the most values that merging puts in one segment. It bounds the
// cost of an addition, and is enough for a search to spend its time on the items
// and not on passing from segment to segment.
const mergeLimit = 1 << 21

// A record is a prepared item in its place.
type record[T grid.Float] struct {
	Entry[T]
	index     int
	removedIn atomic.Int64 // the first version without it, or 0
	run       *run[T]      // for the writer alone
}

// A run is a segment, with a record for each of its items.
type run[T grid.Float] struct {
	*search.Segment[T]
	records []*record[T]
	values  int
	removed int // for the writer alone
}

func newRun[T grid.Float](segment *search.Segment[T], records []*record[T]) *run[T] {
	r := &run[T]{Segment: segment, records: records}
	for _, record := range records {
		record.run = r
		r.values += len(record.Item.Data)
	}
	return r
}

// A snapshot is the gallery at one moment.
type snapshot[T grid.Float] struct {
	version int64
	runs    []*run[T] // oldest first
	count   int
	added   int          // ever
	like    grid.Grid[T] // an item that all others must suit, with their full scale if any has one
	learned *learned
}

// next returns the beginning of the snapshot after s.
func (s snapshot[T]) next() *snapshot[T] {
	s.version++
	s.runs, s.learned = slices.Clone(s.runs), newLearned()
	return &s
}

func (s *snapshot[T]) holds(r *record[T]) bool {
	version := r.removedIn.Load()
	return version == 0 || version > s.version
}

func (s *snapshot[T]) records() []*record[T] { return s.recordsOf(s.runs) }

func (s *snapshot[T]) recordsOf(runs []*run[T]) (records []*record[T]) {
	for _, run := range runs {
		for _, r := range run.records {
			if s.holds(r) {
				records = append(records, r)
			}
		}
	}
	return records
}

// record returns the item that a search of all the parts gives this index.
func (s *snapshot[T]) record(index int) *record[T] {
	run := 0
	for ; index >= len(s.runs[run].records); run++ {
		index -= len(s.runs[run].records)
	}
	return s.runs[run].records[index]
}

func (s *snapshot[T]) parts(runs []*run[T]) []search.Part[T] {
	parts := make([]search.Part[T], len(runs))
	for i, run := range runs {
		parts[i].Segment = run.Segment
		if s.count < s.added {
			parts[i].Removed = func(i int) bool { return !s.holds(run.records[i]) }
		}
	}
	return parts
}

// merge replaces runs[from:to] of a snapshot in the making by one run, without the
// removed items. Merging only saves time, so a cancelled one is just left undone.
func (s *snapshot[T]) merge(ctx context.Context, from, to, threads int) {
	records := s.recordsOf(s.runs[from:to])
	if len(records) == 0 {
		s.runs = slices.Delete(s.runs, from, to)
	} else if segment, err := search.Merge(ctx, s.parts(s.runs[from:to]), search.Options{Threads: threads}); err == nil {
		s.runs = slices.Replace(s.runs, from, to, newRun(segment, records))
	}
}

// insert adds prepared entries. sums is nil, or holds what was saved of each.
func (g *Gallery[T]) insert(ctx context.Context, entries []Entry[T], sums [][]float64) (records []*record[T], err error) {
	if len(entries) == 0 {
		return nil, nil
	}
	items := make([]grid.Grid[T], len(entries))
	for i, e := range entries {
		items[i] = e.Item
		records = append(records, &record[T]{Entry: e})
	}
	// The costly part keeps no other writer waiting.
	var segment *search.Segment[T]
	if sums == nil {
		segment, err = search.NewSegment(ctx, g.distance, items, g.searching())
	} else {
		segment, err = search.RestoreSegment(ctx, g.distance, items, sums, g.searching())
	}
	if err != nil {
		return nil, err
	}

	g.writing.Lock()
	defer g.writing.Unlock()
	s := g.current.Load().next()
	if s.count > 0 {
		if err := engine.CheckItems(ctx, g.distance, items, s.like, 0, g.options.Threads); err != nil {
			return nil, err
		}
	}
	for _, r := range records {
		if s.count == 0 || s.like.FullScale == 0 {
			s.like = r.Item
		}
		r.index = s.added
		s.added++
		s.count++
		g.named[r.Name] = append(g.named[r.Name], r)
	}
	s.runs = append(s.runs, newRun(segment, records))

	// As in a binary counter, the newest run takes in each before it that is no
	// larger than it has grown, so that an item is merged O(log mergeLimit) times.
	from := len(s.runs) - 1
	for values := s.runs[from].values; from > 0; from-- {
		before := s.runs[from-1].values
		if before > values || before+values > mergeLimit {
			break
		}
		values += before
	}
	if from < len(s.runs)-1 {
		s.merge(ctx, from, len(s.runs), g.options.Threads)
	}
	g.current.Store(s)
	return records, nil
}

// remove needs g.writing, and records that have just left g.named.
func (g *Gallery[T]) remove(records []*record[T]) int {
	if len(records) == 0 {
		return 0
	}
	s := g.current.Load().next()
	for _, r := range records {
		r.removedIn.Store(s.version)
		r.run.removed++
		r.run = nil
		s.count--
	}
	// A run is rebuilt once half of it is gone, which those removals have paid for.
	for i, run := range slices.Backward(s.runs) {
		if 2*run.removed >= len(run.records) {
			s.merge(context.Background(), i, i+1, g.options.Threads)
		}
	}
	g.current.Store(s)
	return len(records)
}
