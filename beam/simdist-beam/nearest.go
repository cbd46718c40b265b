package main

import (
	"context"
	"encoding/csv"
	"io"
	"math"
	"slices"
	"strconv"

	"github.com/apache/beam/sdks/v2/go/pkg/beam/register"
	"gonum.org/v1/gonum/mat"

	"github.com/simdist/simdist/grid"
	"github.com/simdist/simdist/internal/base/spreadsheet"
	"github.com/simdist/simdist/internal/engine/search"
	"github.com/simdist/simdist/pairwise"
)

func init() {
	register.DoFn3x1[context.Context, tile, func(int, shortlists), error](new(searchTile))
	register.Combiner1[shortlists](new(keepNearest))
	register.DoFn3x2[context.Context, int, shortlists, int, error](new(writeNeighbors))
	register.Emitter2[int, shortlists]()
}

// shortlists are the nearest items so far to each query of a block. Their key is
// the block's first row.
type shortlists struct{ Queries []shortlist }

type shortlist struct {
	Name      string
	Neighbors []neighbor
}

type neighbor struct {
	Index    int
	Distance float64
	Name     string
}

// keep returns the candidates that meet the goal, nearest first.
func (g goal) keep(candidates []neighbor) (kept []neighbor) {
	list, names := search.NewList(search.Goal(g)), map[int]string{}
	for _, c := range candidates {
		if c.Distance <= list.Limit() {
			list.Offer(c.Index, c.Distance)
			names[c.Index] = c.Name
		}
	}
	for _, n := range list.Sorted() {
		kept = append(kept, neighbor{n.Index, n.Distance, names[n.Index]})
	}
	return kept
}

type searchTile struct{ Job job }

// ProcessElement finds the nearest items within one tile.
func (f *searchTile) ProcessElement(ctx context.Context, t tile, emit func(int, shortlists)) error {
	if f.Job.Float32 {
		return findNeighbors[float32](ctx, f.Job, t, emit)
	}
	return findNeighbors[float64](ctx, f.Job, t, emit)
}

func findNeighbors[T grid.Float](ctx context.Context, j job, t tile, emit func(int, shortlists)) error {
	o, err := load[T](ctx, j, t)
	if err != nil {
		return err
	}
	// One matrix serves a tile and its mirror. But only an index gives a linear
	// metric the last digits that it has on one machine, and it is cheaper too.
	var across, down [][]pairwise.Neighbor
	if j.Symmetric && !isLinear(o.distance) {
		m, err := o.matrix(ctx)
		if err != nil {
			return err
		}
		across, down = rowsOf(m), rowsOf(m.T())
	} else {
		if across, err = o.searchIndex(ctx, j, o.columns, o.rows); err == nil && o.mirrored {
			down, err = o.searchIndex(ctx, j, o.rows, o.columns)
		}
		if err != nil {
			return t.annotate(err)
		}
	}
	emit(t.Row, j.shorten(across, t, o.rows.Names, o.columns.Names))
	if o.mirrored {
		emit(t.Column, j.shorten(down, tile{t.Column, t.Row}, o.columns.Names, o.rows.Names))
	}
	return nil
}

func (o *operands[T]) searchIndex(ctx context.Context, j job, items, queries block[T]) ([][]pairwise.Neighbor, error) {
	index, err := pairwise.NewIndex(ctx, o.distance, items.Items, pairwise.WithSharedItems())
	if err != nil {
		return nil, err
	}
	if j.Search.Radius < math.MaxFloat64 {
		return index.WithinEach(ctx, queries.Items, j.Search.Radius)
	}
	return index.NearestEach(ctx, queries.Items, min(j.Search.K, j.Block)+1) // One may be the query itself.
}

// rowsOf returns every column as a candidate for each row.
func rowsOf(m mat.Matrix) [][]pairwise.Neighbor {
	rows, columns := m.Dims()
	all := make([][]pairwise.Neighbor, rows)
	for i := range all {
		all[i] = make([]pairwise.Neighbor, columns)
		for j := range columns {
			all[i][j] = pairwise.Neighbor{Index: j, Distance: m.At(i, j)}
		}
	}
	return all
}

// shorten names the candidates for each row of a tile, and keeps the nearest.
func (j job) shorten(candidates [][]pairwise.Neighbor, t tile, queries, names []string) (lists shortlists) {
	for q, found := range candidates {
		var named []neighbor
		for _, n := range found {
			if !j.Others || t.Column+n.Index != t.Row+q {
				named = append(named, neighbor{t.Column + n.Index, n.Distance, names[n.Index]})
			}
		}
		lists.Queries = append(lists.Queries, shortlist{queries[q], j.Search.keep(named)})
	}
	return lists
}

type keepNearest struct{ Goal goal }

// MergeAccumulators merges the lists of two tiles for one block of queries.
func (f *keepNearest) MergeAccumulators(a, b shortlists) shortlists {
	if len(a.Queries) == 0 {
		return b
	}
	for q, list := range b.Queries {
		a.Queries[q].Neighbors = f.Goal.keep(slices.Concat(a.Queries[q].Neighbors, list.Neighbors))
	}
	return a
}

type writeNeighbors struct{ Job job }

// ProcessElement writes a block's part of the table, and returns its row.
func (f *writeNeighbors) ProcessElement(ctx context.Context, row int, lists shortlists) (int, error) {
	var records [][]string
	if row == 0 {
		records = append(records, []string{"query", "rank", "index", "distance", "name"})
	}
	for _, list := range lists.Queries {
		for rank, n := range list.Neighbors {
			records = append(records, []string{spreadsheet.Text(list.Name), strconv.Itoa(rank + 1), strconv.Itoa(n.Index),
				strconv.FormatFloat(n.Distance, 'g', -1, 64), spreadsheet.Text(n.Name)})
		}
	}
	return row, writeFile(ctx, f.Job.partFile(row), func(w io.Writer) error { return csv.NewWriter(w).WriteAll(records) })
}
