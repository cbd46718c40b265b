package resume

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
	"os"
	"path/filepath"
	"slices"
	"time"

	"github.com/simdist/simdist/grid"
	"github.com/simdist/simdist/internal/engine"
	"github.com/simdist/simdist/pairwise"
)

// step is how long a piece of a search should take: the most that a stop loses.
const step = 300 * time.Millisecond

// Nearest finds the k nearest of Columns to each of Rows, and hands them to emit
// in the order of Rows, as they become known. The journal lies in folder. If it
// cannot be kept there, the search goes on without one. As in the command, an
// error calls Columns the first argument and Rows the second.
func (j Job[T]) Nearest(ctx context.Context, folder string, k int, emit func(first int, found [][]pairwise.Neighbor) error) (err error) {
	s := &search[T]{Job: j, k: k, emit: emit, best: make([][]pairwise.Neighbor, len(j.Rows))}
	var records []record
	if err = os.MkdirAll(folder, 0o700); err == nil {
		s.log, records, err = openJournal(filepath.Join(folder, j.fingerprint(fmt.Sprint("nearest ", k))+".journal"))
	}
	if err != nil {
		j.Note("if this search is stopped, it will have to start afresh: %v", err)
	} else {
		defer func() {
			if err != nil && !s.log.empty {
				j.Note("the finished part is kept in %s: run the same command to go on", s.log.file.Name())
			}
			err = errors.Join(err, s.log.close(err == nil))
		}()
	}
	for _, r := range records {
		s.restore(r)
	}
	if len(records) > 0 {
		j.Note("going on from %s", s.log.file.Name())
	}
	if s.queriesAreQuick() {
		return s.byQueries(ctx)
	}
	return s.byTiles(ctx)
}

type search[T grid.Float] struct {
	Job[T]
	k    int
	emit func(first int, found [][]pairwise.Neighbor) error
	log  *journal // or nil

	best    [][]pairwise.Neighbor // so far, for each row that has not been emitted
	have    []pairwise.Region
	emitted int
}

// queriesAreQuick reports whether one query against all the columns fits in a
// step. Then an index can be used, which screens and abandons pairs.
func (s *search[T]) queriesAreQuick() bool {
	if _, linear := engine.Of(s.Distance).(engine.Linear[T]); linear {
		return true
	}
	// No distance takes much over a nanosecond for a pair of values.
	largest, total := 0, 0
	for _, row := range s.Rows {
		largest = max(largest, len(row.Data))
	}
	for _, column := range s.Columns {
		total += len(column.Data)
	}
	return float64(largest)*float64(total) <= float64(2*step)
}

// byQueries searches an index, with as many queries at a time as fill a step.
func (s *search[T]) byQueries(ctx context.Context) error {
	index, err := pairwise.NewIndex(ctx, s.Distance, s.Columns, pairwise.WithSharedItems())
	if err != nil {
		return err
	}
	// A bad query should stop the search before any result is out.
	for i, e := 0, engine.Of(s.Distance); e != nil && i < len(s.Rows); i++ {
		if err := e.Check(s.Rows[i], s.Columns[0]); err != nil {
			return &grid.ItemError{Arg: 1, Index: i, Err: err}
		}
	}
	done := 0
	for _, r := range s.have {
		done = max(done, r.Rows.End)
	}
	for batch, columns := 1, (pairwise.Span{End: len(s.Columns)}); ; {
		if s.Progress != nil {
			s.Progress(int64(done), int64(len(s.Rows)))
		}
		if err := s.release(done); err != nil || done == len(s.Rows) {
			return err
		}
		rows, start := pairwise.Span{Start: done, End: min(done+batch, len(s.Rows))}, time.Now()
		found, err := index.NearestEach(ctx, s.Rows[rows.Start:rows.End], s.k)
		if item, ok := errors.AsType[*grid.ItemError](err); ok {
			return &grid.ItemError{Arg: 1, Index: rows.Start + item.Index, Err: item.Err}
		} else if err != nil {
			return err
		}
		if err := s.finish(pairwise.Region{Rows: rows, Columns: columns}, found); err != nil {
			return err
		}
		done = rows.End
		batch = max(int(float64(rows.Len())*min(step.Seconds()/time.Since(start).Seconds(), 16)), 1)
	}
}

// byTiles computes every pair, so that the work can be cut finer than a query.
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
		if err := s.finish(tile.Region, found); err != nil {
			return err
		}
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
func (s *search[T]) finish(region pairwise.Region, found [][]pairwise.Neighbor) error {
	r := record{region: region}
	for i, candidates := range found {
		row := region.Rows.Start + i
		s.best[row] = nearest(append(s.best[row], candidates...), s.k)
		for _, n := range candidates {
			r.payload = order.AppendUint32(order.AppendUint32(r.payload, uint32(row)), uint32(n.Index))
			r.payload = order.AppendUint64(r.payload, math.Float64bits(n.Distance))
		}
	}
	if s.log == nil {
		return nil
	}
	return s.log.append(r)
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
