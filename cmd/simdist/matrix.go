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
	"github.com/simdist/simdist/internal/app"
	"github.com/simdist/simdist/internal/app/plot"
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

func newMatrix(a *program) *cobra.Command {
	j := &matrixJob{job: newJob(a)}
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
		f.VarP(app.Plain(&j.output, "FILE", fileOfType(".npy", ".csv", ".png", ".svg")), "output", "o", "the .npy, .csv, .png or .svg to write")
	})
	require(cmd, "output")
	j.addFlags(cmd)
	return cmd
}

func runMatrix[T grid.Float](ctx context.Context, j *matrixJob, args []string) error {
	m, err := j.Model(ctx, j.output)
	if err != nil {
		return err
	}
	s, err := app.ReadSets[T](ctx, j.Request, m, dataset.AsSet, args...)
	if err != nil {
		return err
	}
	s.Tiled = extension(j.output) == ".npy"
	need, err := j.need(len(s.Sets[0].Items), len(s.Last().Items))
	if err == nil {
		err = s.Fit(ctx, need)
	}
	if err != nil {
		return err
	}
	if len(args) > 1 {
		s.NoteDefaults()
	}
	if s.Tiled {
		err = s.WriteMatrix(ctx, j.output)
	} else {
		err = writeWhole(ctx, j, s)
	}
	if err != nil {
		return err
	}
	return j.print(matrixResult{j.describe(s.Result.Model), j.output, s.Sets[0].Names, s.Last().Names})
}

// need returns the memory of a table or a heat map, and refuses a table that the
// disk cannot hold. The room that an .npy needs depends on how much of it an
// earlier run wrote, so its writer checks that.
func (j *matrixJob) need(rows, columns int) (app.Need, error) {
	const number = 18 // bytes in a table, with its comma
	entries := float64(rows) * float64(columns)
	need := app.Need{Bytes: 8 * entries, For: fmt.Sprintf("write %dx%d distances to %s", rows, columns, j.output), Cure: "an .npy is written in tiles, and needs less"}
	switch extension(j.output) {
	case ".npy":
		return app.Need{}, nil
	case ".csv":
		if err := capacity.Disk(filepath.Dir(j.output), number*entries); err != nil {
			return need, fmt.Errorf("cannot %s: %w; %s", need.For, err, need.Cure)
		}
	}
	return need, nil
}

func writeWhole[T grid.Float](ctx context.Context, j *matrixJob, s *app.Run[T]) (err error) {
	var distances mat.Matrix
	rows, columns := s.Sets[0], s.Last()
	if len(s.Sets) == 1 {
		distances, err = s.Matrix(ctx)
	} else {
		distances, err = pairwise.CrossMatrix(ctx, s.Distance, rows.Items, columns.Items, pairwise.WithProgress(s.Progress("measuring")))
		err = s.Annotate(err)
	}
	if err != nil {
		return err
	}
	if extension(j.output) == ".csv" {
		return j.Write(ctx, j.output, func(w io.Writer) error { return dataset.WriteMatrixCSV(w, distances, rows.Names, columns.Names) })
	}
	return j.draw(ctx, j.output, plot.Matrix{Title: j.title(s.Result.Model), Values: distances, Rows: byLabel(rows), Columns: byLabel(columns)})
}

func (r matrixResult) text(w io.Writer) {
	fmt.Fprintf(w, "wrote %dx%d distances to %s\n", len(r.Rows), len(r.Columns), r.Output)
}
