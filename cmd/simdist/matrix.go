package main

import (
	"context"
	"fmt"
	"io"
	"path/filepath"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"
	"gonum.org/v1/gonum/mat"

	"github.com/simdist/simdist/dataset"
	"github.com/simdist/simdist/grid"
	"github.com/simdist/simdist/internal/base/capacity"
	"github.com/simdist/simdist/pairwise"
)

type matrixJob struct {
	job
	output string
}

type matrixResult struct {
	setting
	Output  string   `json:"output"`
	Rows    []string `json:"rows"`
	Columns []string `json:"columns"`
}

func newMatrix(a *app) *cobra.Command {
	j := &matrixJob{job: job{app: a}}
	cmd := &cobra.Command{
		Use:   "matrix SET [SET] -o FILE",
		Short: "Write the distances between all pairs",
		Long: `Write the distances between all the items of one set, or from each item of one
set (the rows) to each of another. A .csv has the items' names along its edges,
and a .png or .svg is a heat map, ordered by label. An .npy is written in tiles
and may be larger than memory; if it is stopped, the same command goes on with it.`,
		Example: `  simdist matrix recordings/ --metric kdiff --window 32 -o distances.npy
  simdist matrix faces/ --resize 28x23 -o faces.png`,
		Args: arguments(1, 2),
		RunE: a.action(either(a, j, runMatrix[float32], runMatrix[float64])),
	}
	addFlags(cmd, ownFlags, func(f *pflag.FlagSet) {
		f.VarP(plain(&j.output, "FILE", fileOfType(".npy", ".csv", ".png", ".svg")), "output", "o", "the .npy, .csv, .png or .svg to write")
	})
	require(cmd, "output")
	j.addFlags(cmd)
	return cmd
}

func runMatrix[T grid.Float](ctx context.Context, j *matrixJob, args []string) error {
	m, err := j.choose(j.output)
	if err != nil {
		return err
	}
	s, err := setUpSets[T](ctx, &j.job, m, dataset.AsSet, args, j.admit)
	if err != nil {
		return err
	}
	write := s.writeWhole
	if extension(j.output) == ".npy" {
		write = s.writeTiles
	}
	if err := write(ctx, j.output); err != nil {
		return err
	}
	return j.print(matrixResult{s.setting(), j.output, s.sets[0].Names, s.sets[len(s.sets)-1].Names})
}

// admit refuses a table or a heat map that is too large. The room that an .npy
// needs depends on how much of it an earlier run wrote, so its writer checks that.
func (j *matrixJob) admit(rows, columns int) (err error) {
	const number = 18 // bytes in a table, with its comma
	entries, kind := float64(rows)*float64(columns), extension(j.output)
	if kind != ".npy" {
		err = capacity.Memory(8 * entries)
	}
	if err == nil && kind == ".csv" {
		err = capacity.Disk(filepath.Dir(j.output), number*entries)
	}
	if err != nil {
		return fmt.Errorf("cannot write %dx%d distances to %s: %w; an .npy is written in tiles, and needs less", rows, columns, j.output, err)
	}
	return nil
}

func (s *setup[T]) writeTiles(ctx context.Context, path string) error {
	work, err := s.resumable("measuring", s.sets[0].Items, itemsOf(s.sets[1:]))
	if err != nil {
		return err
	}
	return s.blame(work.Matrix(ctx, path))
}

func (s *setup[T]) writeWhole(ctx context.Context, path string) error {
	distances, err := s.matrix(ctx)
	if err != nil {
		return err
	}
	rows, columns := s.sets[0], s.sets[len(s.sets)-1]
	if extension(path) == ".csv" {
		return s.write(ctx, path, func(w io.Writer) error { return dataset.WriteMatrixCSV(w, distances, rows.Names, columns.Names) })
	}
	return s.draw(ctx, path, s.heatMap(distances, byLabel(rows), byLabel(columns)))
}

// matrix returns the distances within the only set, or between the two.
func (s *setup[T]) matrix(ctx context.Context) (m mat.Matrix, err error) {
	progress := pairwise.WithProgress(s.progress("measuring"))
	if len(s.sets) == 1 {
		m, err = pairwise.Matrix(ctx, s.distance, s.sets[0].Items, progress)
	} else {
		m, err = pairwise.CrossMatrix(ctx, s.distance, s.sets[0].Items, s.sets[1].Items, progress)
	}
	return m, s.blame(err)
}

func (r matrixResult) text(w io.Writer) {
	fmt.Fprintf(w, "wrote %dx%d distances to %s\n", len(r.Rows), len(r.Columns), r.Output)
}
