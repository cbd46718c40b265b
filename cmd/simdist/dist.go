package main

import (
	"context"
	"io"

	"github.com/spf13/cobra"

	"github.com/simdist/simdist/grid"
)

type distResult struct {
	setting
	Distance float64 `json:"distance"`
}

func newDist(a *app) *cobra.Command {
	j := &job{app: a}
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

func runDist[T grid.Float](ctx context.Context, j *job, args []string) error {
	m, err := j.choose()
	if err != nil {
		return err
	}
	s, err := setUpItems[T](ctx, j, m, args)
	if err != nil {
		return err
	}
	d, err := s.pair(ctx)
	if err != nil {
		return err
	}
	return j.print(distResult{s.setting(), d})
}

// pair returns the distance between the two items.
func (s *setup[T]) pair(ctx context.Context) (d float64, err error) {
	a, b := s.sets[0].Items[0], s.sets[1].Items[0]
	if long, ok := s.distance.(interface {
		DistanceContext(ctx context.Context, a, b grid.Grid[T]) (float64, error)
	}); ok {
		d, err = long.DistanceContext(ctx, a, b)
	} else {
		d, err = s.distance.Distance(a, b)
	}
	return d, s.blame(err)
}

func (r distResult) text(w io.Writer) { row(w, exact(r.Distance)) }
