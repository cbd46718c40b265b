package main

import (
	"context"
	"encoding/binary"
	"fmt"
	"io"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"
	"gonum.org/v1/gonum/mat"

	"github.com/simdist/simdist/dataset"
	"github.com/simdist/simdist/grid"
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
and a .png or .svg is a heat map, ordered by label.`,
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
	s, err := setUpSets[T](ctx, &j.job, m, dataset.AsSet, args)
	if err != nil {
		return err
	}
	distances, err := s.matrix(ctx)
	if err != nil {
		return err
	}
	rows, columns := s.sets[0], s.sets[len(s.sets)-1]
	switch extension(j.output) {
	case ".npy":
		err = j.write(ctx, j.output, func(w io.Writer) error { return writeNPY[T](w, distances) })
	case ".csv":
		err = j.write(ctx, j.output, func(w io.Writer) error { return dataset.WriteMatrixCSV(w, distances, rows.Names, columns.Names) })
	default:
		err = j.draw(ctx, j.output, s.heatMap(distances, byLabel(rows), byLabel(columns)))
	}
	if err != nil {
		return err
	}
	return j.print(matrixResult{s.setting(), j.output, rows.Names, columns.Names})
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

func writeNPY[T grid.Float](w io.Writer, m mat.Matrix) error {
	rows, columns := m.Dims()
	if _, err := w.Write(dataset.NPYHeader[T](rows, columns)); err != nil {
		return err
	}
	values := make([]T, columns)
	for i := range rows {
		for j := range values {
			values[j] = T(m.At(i, j))
		}
		if err := binary.Write(w, binary.LittleEndian, values); err != nil {
			return err
		}
	}
	return nil
}

func (r matrixResult) text(w io.Writer) {
	fmt.Fprintf(w, "wrote %dx%d distances to %s\n", len(r.Rows), len(r.Columns), r.Output)
}
