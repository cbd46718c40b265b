// Pattern search by filter and refine. Correlation by FFT bounds the distance at every
// place from both sides (correlate.go). The bounds leave a short list, and only the
// places that come to its head are measured directly.

package matrixprofile

import (
	"cmp"
	"container/heap"
	"context"
	"errors"
	"fmt"
	"math"
	"slices"
	"sort"
	"sync"

	"github.com/simdist/simdist/grid"
	"github.com/simdist/simdist/internal/base/isa"
	"github.com/simdist/simdist/internal/base/par"
	"github.com/simdist/simdist/internal/engine/check"
	"github.com/simdist/simdist/internal/engine/direct"
)

// FindOptions configure [Find]. The zero value asks for the 10 best places.
type FindOptions struct {
	// K is the most places to return. 0 means 10 or, with Within, no limit.
	K int
	// Within, if not nil, is the greatest distance to return.
	Within *float64
	// ZNorm compares shapes, whatever their level and gain.
	ZNorm bool
	// Threads limits the cores that the call uses. 0 means GOMAXPROCS.
	Threads int
	// Progress, if not nil, is told how many places have been looked at. It is not
	// called concurrently.
	Progress func(done, total int64)
}

// A Match is a place at which a pattern occurs.
type Match struct {
	// Item is an index into the items that were searched.
	Item int
	Span
	Distance float64
}

// Find returns the places in items that are nearest to pattern, best first, leaving
// out each that is trivially near a better one. It is STUMPY's match, on any number
// of axes.
//
// The items have the axes and channels of the pattern, which may not hold a missing
// value. Those smaller than it on some axis are skipped; it is an error if all are.
func Find[T grid.Float](ctx context.Context, pattern grid.Grid[T], items []grid.Grid[T], o FindOptions) ([]Match, error) {
	s, err := newSearch(pattern, items, o)
	if err != nil {
		return nil, err
	}
	tiles := s.tiles[len(items)]
	scanners := make([]*scanner[T], par.Workers(o.Threads, tiles))
	var mu sync.Mutex
	var done int64
	err = par.For(ctx, o.Threads, tiles, func(worker, tile int) error {
		if scanners[worker] == nil {
			scanners[worker] = &scanner[T]{shortlist: s.newShortlist(ctx)}
		}
		places, err := scanners[worker].scan(tile)
		if o.Progress != nil {
			mu.Lock()
			defer mu.Unlock()
			done += int64(places)
			o.Progress(done, int64(s.places[len(items)]))
		}
		return err
	})
	if err != nil {
		return nil, err
	}
	all := s.newShortlist(ctx)
	for _, scanner := range scanners {
		if scanner != nil {
			all.candidates = append(all.candidates, scanner.candidates...)
		}
	}
	return all.matches()
}

// A search is one call of Find. The places of all the items are numbered in one run,
// and so are the tiles into which they are cut.
type search[T grid.Float] struct {
	*correlator
	items         []grid.Grid[T]
	places, tiles []int // the first of each item, and then the total
	k             int
	within        float64
}

func newSearch[T grid.Float](pattern grid.Grid[T], items []grid.Grid[T], o FindOptions) (*search[T], error) {
	s := &search[T]{items: items, places: []int{0}, tiles: []int{0}, k: cmp.Or(o.K, 10), within: math.Inf(1)}
	if o.Within != nil {
		s.k, s.within = cmp.Or(o.K, math.MaxInt), *o.Within
	}
	switch {
	case s.k < 0:
		return nil, fmt.Errorf("k is %d: ask for at least 1 place", s.k)
	case !(s.within >= 0):
		return nil, fmt.Errorf("within is %v: it must be 0 or more", s.within)
	case len(items) == 0:
		return nil, errors.New("there are no items: give at least one")
	}
	err := pattern.Validate()
	if err == nil {
		err = check.Complete(pattern)
	}
	if err != nil {
		return nil, &grid.ItemError{Arg: 0, Index: -1, Err: err}
	}
	s.correlator = newCorrelator(isa.Selected(), pattern, o.ZNorm)
	fullScale := pattern.FullScale
	for i, item := range items {
		if err := checkItem(item, pattern, fullScale); err != nil {
			return nil, &grid.ItemError{Arg: 1, Index: i, Err: err}
		}
		fullScale = cmp.Or(fullScale, item.FullScale)
		starts := startsIn(item.Shape, s.window)
		s.places, s.tiles = append(s.places, s.places[i]+product(starts)), append(s.tiles, s.tiles[i]+product(s.tilesIn(starts)))
	}
	if s.places[len(items)] == 0 {
		return nil, fmt.Errorf("%w: the pattern, of %s, does not fit in any item (the first is %s): give the pattern first, or a smaller one",
			grid.ErrShape, pattern.Describe(), items[0].Describe())
	}
	return s, nil
}

func checkItem[T grid.Float](item, pattern grid.Grid[T], fullScale float64) error {
	if err := item.Validate(); err != nil {
		return err
	}
	if len(item.Shape) != len(pattern.Shape) || item.NumChannels() != pattern.NumChannels() {
		return fmt.Errorf("%w: the pattern is %s and the item %s: the sizes may differ, but not the numbers of axes and channels",
			grid.ErrShape, pattern.Describe(), item.Describe())
	}
	return check.FullScales(item.FullScale, fullScale)
}

// locate returns the item that holds a place or a tile, given the first of each item.
func locate(firsts []int, number int) (item, index int) {
	item = sort.SearchInts(firsts, number+1) - 1
	return item, number - firsts[item]
}

// A candidate is a place with bounds on its distance, which are equal once it is known.
type candidate struct {
	place     int
	low, high float64
}

// A shortlist holds every place, of those offered, that may be among the matches.
type shortlist[T grid.Float] struct {
	*search[T]
	ctx        context.Context
	candidates []candidate
	limit      float64 // no match is farther
	room       int     // candidates until the next pruning
	values     []float64
}

// leastRoom spreads the cost of sorting a shortlist over enough offers.
const leastRoom = 1024

func (s *search[T]) newShortlist(ctx context.Context) *shortlist[T] {
	return &shortlist[T]{search: s, ctx: ctx, limit: s.within, room: leastRoom, values: make([]float64, len(s.pattern))}
}

func (l *shortlist[T]) offer(c candidate) {
	if l.candidates = append(l.candidates, c); len(l.candidates) < l.room {
		return
	}
	if l.prune(); 2*len(l.candidates) > l.room { // the bounds overlap, as where places tie
		for i := 0; i < len(l.candidates) && l.ctx.Err() == nil; i++ {
			l.refine(&l.candidates[i])
		}
		l.prune()
		l.room = max(l.room, 2*len(l.candidates))
	}
}

// prune drops the candidates that rank behind k places which are more than twice the
// trivial radius apart. Each of those is a match or trivially near a better one, and no
// two are near the same one, so k matches rank no worse than the last of them.
func (l *shortlist[T]) prune() {
	last := candidate{place: math.MaxInt, high: l.limit}
	if l.k <= len(l.candidates) {
		slices.SortFunc(l.candidates, func(a, b candidate) int { return rank(a.high, a.place, b.high, b.place) })
		near, apart := placeSet{}, 0
		radius := byAxis(len(l.window), func(axis int) int { return 2 * l.radius[axis] })
		for _, c := range l.candidates {
			if near.has(c.place) || c.high > l.limit {
				continue
			}
			if apart++; apart == l.k {
				last = c
				break
			}
			l.exclude(near, c.place, radius)
		}
	}
	l.limit = last.high
	l.candidates = slices.DeleteFunc(l.candidates, func(c candidate) bool { return rank(c.low, c.place, last.high, last.place) > 0 })
}

func rank(a float64, aPlace int, b float64, bPlace int) int {
	if a == b {
		return aPlace - bPlace
	}
	return cmp.Compare(a, b)
}

func (s *search[T]) exclude(set placeSet, place int, radius []int) {
	item, index := locate(s.places, place)
	set.addAround(s.places[item], index, startsIn(s.items[item].Shape, s.window), radius)
}

func (l *shortlist[T]) refine(c *candidate) {
	if c.low == c.high {
		return
	}
	i, index := locate(l.places, c.place)
	item := l.items[i]
	cut(l.set, l.values, item, reindex(index, startsIn(item.Shape, l.window), item.Shape), l.window, l.znorm)
	c.low = direct.Distance(l.set, l.pattern, l.values, l.znorm)
	c.high = c.low
}

// matches takes the candidates by their lower bounds. One that comes first with its
// distance known is the next match; one that a match excludes is never measured.
func (l *shortlist[T]) matches() (matches []Match, err error) {
	queue, taken := byLowerBound(l.candidates), placeSet{}
	for heap.Init(&queue); len(queue) > 0 && len(matches) < l.k && queue[0].low <= l.within; {
		switch c := &queue[0]; {
		case l.ctx.Err() != nil:
			return nil, l.ctx.Err()
		case taken.has(c.place):
			heap.Pop(&queue)
		case c.low < c.high:
			l.refine(c)
			heap.Fix(&queue, 0)
		case math.IsInf(c.low, 1):
			return nil, errors.New("a distance is beyond the range of float64: scale the values down")
		default:
			item, index := locate(l.places, c.place)
			matches = append(matches, Match{item, spanAt(index, startsIn(l.items[item].Shape, l.window), l.window), c.low})
			l.exclude(taken, c.place, l.radius)
		}
	}
	return matches, nil
}

// byLowerBound is a [heap.Interface] that only shrinks.
type byLowerBound []candidate

func (q byLowerBound) Len() int { return len(q) }
func (q byLowerBound) Less(i, j int) bool {
	return rank(q[i].low, q[i].place, q[j].low, q[j].place) < 0
}
func (q byLowerBound) Swap(i, j int) { q[i], q[j] = q[j], q[i] }
func (q *byLowerBound) Push(c any)   { *q = append(*q, c.(candidate)) }

func (q *byLowerBound) Pop() any {
	*q = (*q)[:len(*q)-1]
	return nil
}
