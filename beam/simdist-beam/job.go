package main

import (
	"context"
	"encoding/gob"
	"errors"
	"fmt"
	"io"
	"io/fs"

	"gonum.org/v1/gonum/mat"

	"github.com/simdist/simdist/grid"
	"github.com/simdist/simdist/internal/engine"
	"github.com/simdist/simdist/metric"
	"github.com/simdist/simdist/model"
	"github.com/simdist/simdist/pairwise"
)

// A job is all that the workers are told. They find the model and the blocks of
// items in the work folder, which lies beside the output.
type job struct {
	Work, Output  string
	Rows, Columns int
	Symmetric     bool  // the rows are the columns
	Block         int   // the items on each side of a tile
	Strip         int   // the most rows of the matrix that one worker gathers
	Search        *goal // nil for the matrix
	Others        bool  // no item is its own neighbour
	Float32       bool
}

// A goal is the K nearest among those within Radius.
type goal struct {
	K      int
	Radius float64
}

func (j job) modelFile() string { return j.Work + "/model.json" }

// rowsFile and columnsFile name the blocks that start at an item.
func (j job) rowsFile(first int) string { return fmt.Sprint(j.Work, "/rows-", first) }

func (j job) columnsFile(first int) string {
	if j.Symmetric {
		return j.rowsFile(first)
	}
	return fmt.Sprint(j.Work, "/columns-", first)
}

// partFile names the part of the output that starts at a row.
func (j job) partFile(row int) string { return fmt.Sprint(j.Work, "/part-", row) }

// valueBytes returns the size of an entry of the matrix.
func (j job) valueBytes() int {
	if j.Float32 {
		return 4
	}
	return 8
}

// A block is up to job.Block neighbouring items, prepared for the model.
type block[T grid.Float] struct {
	Items []grid.Grid[T]
	Names []string
}

func (b *block[T]) write(w io.Writer) error { return gob.NewEncoder(w).Encode(b) }
func (b *block[T]) read(r io.Reader) error  { return gob.NewDecoder(r).Decode(b) }

func readModel(ctx context.Context, name string) (m model.Model, err error) {
	err = readFile(ctx, name, func(r io.Reader) (err error) {
		m, err = model.Read(r)
		return err
	})
	return m, err
}

func isLinear[T grid.Float](d metric.Distance[T]) bool {
	return engine.Of(d).Embedding != nil
}

// A tile is the distances between two blocks, named by their first items.
type tile struct{ Row, Column int }

// operands are what a worker loads for a tile: two blocks, and no more.
type operands[T grid.Float] struct {
	tile
	distance      metric.Distance[T]
	rows, columns block[T]
	diagonal      bool // the two blocks are one
	mirrored      bool // the tile stands for its transpose too
}

func load[T grid.Float](ctx context.Context, j job, t tile) (*operands[T], error) {
	o := &operands[T]{tile: t, diagonal: j.Symmetric && t.Row == t.Column, mirrored: j.Symmetric && t.Row != t.Column}
	m, err := readModel(ctx, j.modelFile())
	if errors.Is(err, fs.ErrNotExist) {
		return nil, fmt.Errorf("%w: every worker must reach the folder of the output, under the same name", err)
	} else if err != nil {
		return nil, err
	}
	if o.distance, err = model.NewDistance[T](m, 0); err != nil {
		return nil, err
	}
	if err := readFile(ctx, j.rowsFile(t.Row), o.rows.read); err != nil {
		return nil, err
	}
	if o.diagonal {
		o.columns = o.rows
		return o, nil
	}
	return o, readFile(ctx, j.columnsFile(t.Column), o.columns.read)
}

// matrix returns the entries of the tile, which have the bits that they have in
// the whole matrix.
func (o *operands[T]) matrix(ctx context.Context) (m mat.Matrix, err error) {
	if o.diagonal {
		m, err = pairwise.Matrix(ctx, o.distance, o.rows.Items)
	} else {
		m, err = pairwise.CrossMatrix(ctx, o.distance, o.rows.Items, o.columns.Items)
	}
	return m, o.annotate(err)
}

// annotate says where the library's error, which counts from the tile's corner, arose.
func (t tile) annotate(err error) error {
	if err == nil {
		return nil
	}
	return fmt.Errorf("in the tile from row %d and column %d: %w", t.Row, t.Column, err)
}
