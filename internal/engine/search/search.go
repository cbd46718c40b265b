// Package search finds exact nearest neighbours in immutable segments of items.
//
// Under a linear metric a segment is searched by filter and refine (filter.go).
// Otherwise it is scanned, by the metric's own [engine.Scanner] or tile by tile.
// Either way the result is what sorting all the distances would give.
package search

import (
	"context"
	"math"
	"slices"
	"time"

	"github.com/simdist/simdist/grid"
	"github.com/simdist/simdist/internal/base/num"
	"github.com/simdist/simdist/internal/base/par"
	"github.com/simdist/simdist/internal/engine"
	"github.com/simdist/simdist/internal/engine/schedule"
)

// Find returns the items of a snapshot that meet the goal, for each query and
// nearest first. An error calls the items argument 0, and the queries argument 1.
func Find[T grid.Float](ctx context.Context, parts []Part[T], queries []grid.Grid[T], goal Goal, o Options) ([][]Neighbor, error) {
	if err := goal.Validate(); err != nil {
		return nil, err
	}
	if len(parts) == 0 {
		return make([][]Neighbor, len(queries)), nil
	}
	d, queries, err := engine.Resolve(ctx, parts[0].distance, queries, 1, o.Threads)
	if err != nil {
		return nil, err
	}
	reference := parts[0].reference
	for _, p := range parts {
		reference = engine.Reference(reference, []grid.Grid[T]{p.reference})
	}
	if err := engine.CheckItems(ctx, d, queries, reference, 1, o.Threads); err != nil {
		return nil, err
	}
	return (&finder[T]{distance: d, parts: parts, goal: goal, arg: 1}).find(ctx, queries, o)
}

// Others is [Find] for each item of s among the others.
func (s *Segment[T]) Others(ctx context.Context, goal Goal, o Options) ([][]Neighbor, error) {
	if err := goal.Validate(); err != nil {
		return nil, err
	}
	if _, scans := s.batch.(engine.Scanner); s.filter == nil && !scans {
		return s.othersByTiles(ctx, goal, o)
	}
	wanted := min(goal.K, s.Len()-1)
	goal.K = wanted + 1
	found, err := (&finder[T]{distance: s.inner, parts: []Part[T]{{Segment: s}}, goal: goal}).find(ctx, s.resolved, o)
	for i, neighbors := range found {
		// Duplicates with a lower index may have kept the item off its own list.
		neighbors = slices.DeleteFunc(neighbors, func(n Neighbor) bool { return n.Index == i })
		found[i] = neighbors[:min(len(neighbors), wanted)]
	}
	return found, err
}

// othersByTiles computes each pair once, for both of its items.
func (s *Segment[T]) othersByTiles(ctx context.Context, goal Goal, o Options) ([][]Neighbor, error) {
	lists := slices.Repeat([]List{NewList(goal)}, s.Len())
	job := schedule.Job[T]{Distance: s.inner, Rows: s.resolved, Symmetric: true, Prepared: s.batch, Options: o}
	err := job.Stream(ctx, nil, func(r schedule.Region, data []float64) error {
		for at, d := range data {
			if i, j := r.Rows.Start+at/r.Columns.Len(), r.Columns.Start+at%r.Columns.Len(); i < j {
				lists[i].Offer(j, d)
				lists[j].Offer(i, d)
			}
		}
		return nil
	})
	if err != nil {
		return nil, err
	}
	found := make([][]Neighbor, len(lists))
	for i := range lists {
		found[i] = lists[i].Sorted()
	}
	return found, nil
}

// Distances returns the distance from each query to every item of a snapshot that
// is not removed, in order.
func Distances[T grid.Float](ctx context.Context, parts []Part[T], queries []grid.Grid[T], o Options) ([][]float64, error) {
	rows := make([][]float64, len(queries))
	if len(parts) > 0 && engine.Of(parts[0].inner).Prepare != nil {
		// The segments hold work that a matrix would do again.
		found, err := Find(ctx, parts, queries, Within(math.Inf(1)), o)
		if err != nil {
			return nil, err
		}
		for q, all := range found {
			slices.SortFunc(all, func(a, b Neighbor) int { return a.Index - b.Index })
			for _, n := range all {
				rows[q] = append(rows[q], n.Distance)
			}
		}
		return rows, nil
	}
	var items []grid.Grid[T]
	eachHeld(parts, func(s *Segment[T], i int) { items = append(items, s.items[i]) })
	if len(items) == 0 || len(queries) == 0 {
		return rows, nil
	}
	matrix, err := schedule.Job[T]{Distance: parts[0].distance, Rows: items, Columns: queries, Options: o}.Matrix(ctx)
	if err != nil {
		return nil, err
	}
	for q := range rows {
		rows[q] = make([]float64, len(items))
		for i := range items {
			rows[q][i] = matrix[i*len(queries)+q]
		}
	}
	return rows, nil
}

// A finder is one search of a snapshot.
type finder[T grid.Float] struct {
	distance engine.Distance[T]
	parts    []Part[T]
	goal     Goal
	arg      int // of the queries
	meter    *engine.Meter
}

// A piece is some items of a part: what one goroutine searches at a time.
type piece[T grid.Float] struct {
	Part[T]
	span   engine.Span
	offset int // the index of the part's first item
}

// scanGroup is how many queries are scanned for at once. It bounds the memory of
// the prepared queries.
const scanGroup = 16

// find takes the queries in groups. The threads share out the groups or, where
// those are few, the items.
func (f *finder[T]) find(ctx context.Context, queries []grid.Grid[T], o Options) ([][]Neighbor, error) {
	items, group, unit := 0, math.MaxInt, 1
	for _, p := range f.parts {
		if items += p.Len(); p.filter != nil {
			group, unit = min(group, p.filter.group()), p.filter.rows
		}
	}
	if group == math.MaxInt {
		group = scanGroup
	}
	f.meter = o.Start(0, int64(len(queries))*int64(items))
	outer, inner := par.Split(o.Threads, num.CeilDiv(len(queries), unit))
	if outer > 1 {
		group = min(group, num.RoundUp(num.CeilDiv(len(queries), 4*outer), unit)) // several each even out the loads
	}
	pieces, found := f.cut(inner), make([][]Neighbor, len(queries))
	all := func(queries []grid.Grid[T], found [][]Neighbor) error {
		return engine.EachSpan(ctx, outer, len(queries), group, func(span engine.Span) error {
			return f.findGroup(ctx, queries[span.Start:span.End], found[span.Start:], engine.Place{Arg: f.arg, Start: span.Start}, pieces, inner)
		})
	}
	largest := slices.MaxFunc(f.parts, func(p, q Part[T]) int { return p.Len() - q.Len() })
	if order := largest.filter.arrange(ctx, queries, group, o.Threads); order != nil {
		arranged, lists := make([]grid.Grid[T], len(queries)), make([][]Neighbor, len(queries))
		for i, q := range order {
			arranged[i] = queries[q]
		}
		if all(arranged, lists) == nil {
			for i, q := range order {
				found[q] = lists[i]
			}
			return found, nil
		}
		f.meter = new(engine.Meter) // The error must name the first query at fault, in the caller's order.
	}
	if err := all(queries, found); err != nil {
		return nil, err
	}
	return found, nil
}

// cut divides each part into a piece for each thread, as far as that pays.
func (f *finder[T]) cut(threads int) (pieces []piece[T]) {
	offset := 0
	for _, p := range f.parts {
		grain := 1
		if p.filter != nil {
			grain = p.filter.grain()
		} else if _, scans := p.batch.(engine.Scanner); scans {
			grain = 32 // the pairs that fill its lanes
		}
		length := num.RoundUp(num.CeilDiv(p.Len(), threads), grain)
		for i := range num.CeilDiv(p.Len(), length) {
			pieces = append(pieces, piece[T]{p, engine.NthSpan(i, length, p.Len()), offset})
		}
		offset += p.Len()
	}
	return pieces
}

// findGroup gives each worker a list for each query, and joins them in the end.
func (f *finder[T]) findGroup(ctx context.Context, queries []grid.Grid[T], found [][]Neighbor, at engine.Place, pieces []piece[T], threads int) error {
	batch, err := engine.Prepare(ctx, f.distance, queries, threads, nil)
	if err != nil {
		return at.OfItem(err)
	}
	n, workers := len(queries), par.Workers(threads, len(pieces))
	lists := slices.Repeat([]List{NewList(f.goal)}, workers*n)
	err = par.For(ctx, workers, len(pieces), func(worker, i int) (err error) {
		p, lists := pieces[i], lists[worker*n:][:n]
		if p.filter != nil {
			err = p.filter.search(ctx, queries, p, lists, f.meter)
		} else {
			err = f.scan(ctx, batch, p, lists, threads/workers)
		}
		return engine.Locate(err, at, engine.Place{Start: p.offset})
	})
	if err != nil {
		return err
	}
	for q := range n {
		for other := q + n; other < len(lists); other += n {
			for _, neighbor := range lists[other].kept {
				lists[q].Offer(neighbor.Index, neighbor.Distance)
			}
		}
		found[q] = lists[q].Sorted()
	}
	return nil
}

// A collector is a list as the items of one piece see it.
type collector[T grid.Float] struct {
	*List
	piece *piece[T]
}

func (c collector[T]) Offer(i int, distance float64) {
	if distance <= c.limit && c.piece.holds(i) {
		c.insert(Neighbor{c.piece.offset + i, distance})
	}
}

// scan is the linear scan: it offers every item of p to the list of each query.
func (f *finder[T]) scan(ctx context.Context, queries engine.Batch, p piece[T], lists []List, threads int) error {
	if scanner, ok := queries.(engine.Scanner); ok {
		return par.For(ctx, threads, len(lists), func(_, q int) error {
			if err := scanner.Scan(ctx, q, p.batch, p.span, collector[T]{&lists[q], &p}); err != nil {
				return err
			}
			f.meter.Add(int64(p.span.Len()))
			return nil
		})
	}
	// Tiles widen while they are quick, so that progress shows from the start.
	const widest, quick = 256, 50 * time.Millisecond
	tile := engine.Tile{Rows: engine.Span{End: len(lists)}, Data: make([]float64, len(lists)*min(widest, p.span.Len()))}
	for start, width := p.span.Start, 1; start < p.span.End; start = tile.Columns.End {
		tile.Columns = engine.Span{Start: start, End: min(start+width, p.span.End)}
		tile.Stride = tile.Columns.Len()
		began := time.Now()
		if err := ctx.Err(); err != nil {
			return err
		}
		if err := queries.Fill(ctx, tile, p.batch, threads); err != nil {
			return err
		}
		if time.Since(began) < quick {
			width = min(4*width, widest)
		}
		for q := range lists {
			_, distances := tile.Needed(q)
			for j, d := range distances {
				collector[T]{&lists[q], &p}.Offer(start+j, d)
			}
		}
		f.meter.Add(int64(len(lists) * tile.Stride))
	}
	return nil
}
