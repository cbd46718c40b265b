package main

import (
	"cmp"
	"context"
	"encoding/csv"
	"io"
	"slices"
	"strconv"

	"github.com/apache/beam/sdks/v2/go/pkg/beam/register"
	"gonum.org/v1/gonum/mat"

	"github.com/simdist/simdist/grid"
	"github.com/simdist/simdist/internal/base/spreadsheet"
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

// nearest keeps the first k, by distance and then by index.
func nearest(neighbors []neighbor, k int) []neighbor {
	slices.SortFunc(neighbors, func(a, b neighbor) int {
		return cmp.Or(cmp.Compare(a.Distance, b.Distance), cmp.Compare(a.Index, b.Index))
	})
	return slices.Clone(neighbors[:min(k, len(neighbors))])
}

type searchTile struct{ Job job }

// ProcessElement finds the nearest items within one tile.
func (f *searchTile) ProcessElement(ctx context.Context, t tile, emit func(int, shortlists)) error {
	if f.Job.Float32 {
		return search[float32](ctx, f.Job, t, emit)
	}
	return search[float64](ctx, f.Job, t, emit)
}

func search[T grid.Float](ctx context.Context, j job, t tile, emit func(int, shortlists)) error {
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
		if across, err = o.searchIndex(ctx, o.columns, o.rows, j.K); err == nil && o.mirrored {
			down, err = o.searchIndex(ctx, o.rows, o.columns, j.K)
		}
		if err != nil {
			return t.blame(err)
		}
	}
	emit(t.Row, shorten(across, o.rows.Names, o.columns.Names, t.Column, j.K))
	if o.mirrored {
		emit(t.Column, shorten(down, o.columns.Names, o.rows.Names, t.Row, j.K))
	}
	return nil
}

func (o *operands[T]) searchIndex(ctx context.Context, gallery, queries block[T], k int) ([][]pairwise.Neighbor, error) {
	index, err := pairwise.NewIndex(ctx, o.distance, gallery.Items, pairwise.WithSharedItems())
	if err != nil {
		return nil, err
	}
	return index.NearestEach(ctx, queries.Items, k)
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

// shorten names the candidates from a block that starts at first, and keeps k.
func shorten(candidates [][]pairwise.Neighbor, queries, names []string, first, k int) (lists shortlists) {
	for q, found := range candidates {
		named := make([]neighbor, len(found))
		for i, n := range found {
			named[i] = neighbor{first + n.Index, n.Distance, names[n.Index]}
		}
		lists.Queries = append(lists.Queries, shortlist{queries[q], nearest(named, k)})
	}
	return lists
}

type keepNearest struct{ K int }

// MergeAccumulators merges the lists of two tiles for one block of queries.
func (f *keepNearest) MergeAccumulators(a, b shortlists) shortlists {
	if len(a.Queries) == 0 {
		return b
	}
	for q, list := range b.Queries {
		a.Queries[q].Neighbors = nearest(slices.Concat(a.Queries[q].Neighbors, list.Neighbors), f.K)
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
