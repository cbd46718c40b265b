package resume

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
	"slices"
	"sync"
	"time"

	"github.com/simdist/simdist/grid"
	"github.com/simdist/simdist/internal/engine"
	"github.com/simdist/simdist/pairwise"
)

// Nearest finds the k nearest of Columns to each of Rows, and hands them to emit
// in the order of Rows, as they become known. As in the command, an error calls
// Columns the first argument and Rows the second.
func (j Job[T]) Nearest(ctx context.Context, cache Cache, k int, emit func(first int, found [][]pairwise.Neighbor) error) (err error) {
	purpose := fmt.Sprint("nearest ", k)
	s := &search[T]{Job: j, k: k, emit: emit, best: make([][]pairwise.Neighbor, len(j.Rows))}
	s.keeper = keeper{
		Cache: cache, note: j.Note, begun: time.Now(),
		outline: j.outline(purpose), fingerprint: sync.OnceValue(func() string { return j.fingerprint(purpose) }),
	}
	defer func() { s.keeper.close(err == nil) }()
	for _, r := range s.keeper.restore() {
		s.restore(r)
	}
	// An index screens or abandons most pairs, but not those of a costly metric.
	e := engine.Of(j.Distance)
	if e.Costly || e.Check == nil {
		return s.byTiles(ctx)
	}
	return s.byIndex(ctx, e)
}

type search[T grid.Float] struct {
	Job[T]
	k      int
	emit   func(first int, found [][]pairwise.Neighbor) error
	keeper keeper

	best    [][]pairwise.Neighbor // so far, for each row that has not been emitted
	have    []pairwise.Region
	emitted int
}

// byTiles computes every pair.
func (s *search[T]) byTiles(ctx context.Context) error {
	met := make([]int, len(s.Rows)) // how many columns each row has met
	count := func(r pairwise.Region) (done int) {
		for i := r.Rows.Start; i < r.Rows.End; i++ {
			met[i] += r.Columns.Len()
		}
		for done = s.emitted; done < len(met) && met[done] == len(s.Columns); {
			done++
		}
		return done
	}
	for _, r := range s.have {
		count(r)
	}
	err := s.tiles(ctx, s.have, func(tile pairwise.Tile) error {
		found := make([][]pairwise.Neighbor, 0, tile.Rows.Len())
		for row := range slices.Chunk(tile.Data, tile.Columns.Len()) {
			best := s.best[tile.Rows.Start+len(found)]
			var candidates []pairwise.Neighbor
			for j, d := range row {
				if len(best) < s.k || d <= best[s.k-1].Distance {
					candidates = append(candidates, pairwise.Neighbor{Index: tile.Columns.Start + j, Distance: d})
				}
			}
			found = append(found, nearest(candidates, s.k))
		}
		s.finish(tile.Region, found)
		return s.release(count(tile.Region))
	})
	if item, ok := errors.AsType[*grid.ItemError](err); ok {
		return &grid.ItemError{Arg: 1 - item.Arg, Index: item.Index, Err: item.Err}
	} else if err != nil {
		return err
	}
	return s.release(len(s.Rows))
}

// nearest keeps the first k, by distance and then by index.
func nearest(neighbors []pairwise.Neighbor, k int) []pairwise.Neighbor {
	slices.SortFunc(neighbors, func(a, b pairwise.Neighbor) int {
		return cmp.Or(cmp.Compare(a.Distance, b.Distance), cmp.Compare(a.Index, b.Index))
	})
	return slices.Clone(neighbors[:min(k, len(neighbors))])
}

// finish takes in the candidates for each row of a region. In the journal a
// candidate is its row, its index and its distance.
func (s *search[T]) finish(region pairwise.Region, found [][]pairwise.Neighbor) {
	r := record{region: region}
	for i, candidates := range found {
		row := region.Rows.Start + i
		s.best[row] = nearest(append(s.best[row], candidates...), s.k)
		for _, n := range candidates {
			r.payload = order.AppendUint32(order.AppendUint32(r.payload, uint32(row)), uint32(n.Index))
			r.payload = order.AppendUint64(r.payload, math.Float64bits(n.Distance))
		}
	}
	if region.Rows.Len() < len(s.Rows) || region.Columns.Len() < len(s.Columns) { // else nothing is left to lose
		s.keeper.append(r)
	}
}

func (s *search[T]) restore(r record) {
	for c := range slices.Chunk(r.payload, 16) {
		row := order.Uint32(c)
		s.best[row] = append(s.best[row], pairwise.Neighbor{Index: int(order.Uint32(c[4:])), Distance: math.Float64frombits(order.Uint64(c[8:]))})
	}
	for row := r.region.Rows.Start; row < r.region.Rows.End; row++ {
		s.best[row] = nearest(s.best[row], s.k)
	}
	s.have = append(s.have, r.region)
}

// release emits the rows up to done, and forgets them.
func (s *search[T]) release(done int) error {
	if done == s.emitted {
		return nil
	}
	err := s.emit(s.emitted, s.best[s.emitted:done])
	clear(s.best[s.emitted:done])
	s.emitted = done
	return err
}
