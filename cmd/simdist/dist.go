package main

import (
	"context"
	"io"

	"github.com/spf13/cobra"

	"github.com/simdist/simdist/dataset"
	"github.com/simdist/simdist/grid"
	"github.com/simdist/simdist/internal/app"
)

type distResult struct {
	setting
	Distance float64 `json:"distance"`
}

func newDist(a *program) *cobra.Command {
	j := newJob(a)
	cmd := &cobra.Command{
		Use:   "dist ITEM ITEM",
		Short: "Print the distance between two items",
		Long: `Print the distance between two pictures, arrays or tables. A default that
depends on the data, such as the bandwidth, is taken from both.`,
		Example: `  simdist dist a.png b.png --sigma 2
  simdist dist monday.csv friday.csv --metric mpdist --window 48 --znorm`,
		Args: arguments(2, 2),
		RunE: a.action(either(a, j, runDist[float32], runDist[float64])),
	}
	j.addFlags(cmd)
	return cmd
}

func runDist[T grid.Float](ctx context.Context, j job, args []string) error {
	m, err := j.Model(ctx)
	if err != nil {
		return err
	}
	s, err := app.ReadPooled[T](ctx, j.Request, m, dataset.AsItem, args...)
	if err == nil {
		err = s.Fit(ctx)
	}
	if err != nil {
		return err
	}
	s.NoteDefaults()
	d, err := s.Pair(ctx)
	if err != nil {
		return err
	}
	return j.print(distResult{j.describe(s.Result.Model), d})
}

func (r distResult) text(w io.Writer) { row(w, app.Exact(r.Distance)) }
