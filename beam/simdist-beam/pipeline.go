package main

import (
	"context"
	"io"
	"slices"

	"github.com/apache/beam/sdks/v2/go/pkg/beam"
	"github.com/apache/beam/sdks/v2/go/pkg/beam/register"
)

func init() {
	register.DoFn2x0[int, func(tile)](new(listTiles))
	register.DoFn3x2[context.Context, int, func(*int) bool, string, error](new(joinParts))
	register.Function2x1(removeFolder)
	register.Emitter1[tile]()
	register.Iter1[int]()
}

// pipeline lists the tiles, leaves it to the runner to spread them over the
// workers, gathers what they give into a part of the output for each few rows,
// and joins the parts.
func (j job) pipeline() *beam.Pipeline {
	p, s := beam.NewPipelineWithRoot()
	var firstRows []int
	for row := 0; row < j.Rows; row += j.Block {
		firstRows = append(firstRows, row)
	}
	// Without the reshuffles a runner would fuse these steps onto one worker.
	tiles := beam.ParDo(s, &listTiles{j}, beam.Reshuffle(s, beam.CreateList(s, firstRows)))
	tiles = beam.Reshuffle(s, tiles)

	var parts beam.PCollection // the first row of each
	if j.Search != nil {
		lists := beam.ParDo(s, &searchTile{j}, tiles)
		parts = beam.ParDo(s, &writeNeighbors{j}, beam.CombinePerKey(s, &keepNearest{*j.Search}, lists))
	} else {
		pieces := beam.ParDo(s, &measureTile{j}, tiles)
		parts = beam.ParDo(s, &writeStrip{j}, beam.GroupByKey(s, pieces))
	}
	work := beam.ParDo(s, &joinParts{j}, beam.GroupByKey(s, beam.AddFixedKey(s, parts)))
	// This reshuffle keeps the parts until the join can no longer be retried.
	beam.ParDo0(s, removeFolder, beam.Reshuffle(s, work))
	return p
}

type listTiles struct{ Job job }

// ProcessElement lists the tiles of a block of rows. In a symmetric matrix one
// above the diagonal stands for its mirror too.
func (f *listTiles) ProcessElement(row int, emit func(tile)) {
	for column := 0; column < f.Job.Columns; column += f.Job.Block {
		if !f.Job.Symmetric || column >= row {
			emit(tile{row, column})
		}
	}
}

type joinParts struct{ Job job }

// ProcessElement streams the parts into the output, and returns the work folder.
func (f *joinParts) ProcessElement(ctx context.Context, _ int, next func(*int) bool) (string, error) {
	var rows []int
	for row := 0; next(&row); {
		rows = append(rows, row)
	}
	slices.Sort(rows)
	return f.Job.Work, writeFile(ctx, f.Job.Output, func(w io.Writer) error {
		for _, row := range rows {
			if err := copyFile(ctx, w, f.Job.partFile(row)); err != nil {
				return err
			}
		}
		return nil
	})
}
