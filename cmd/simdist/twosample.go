package main

import (
	"context"
	"fmt"
	"io"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/simdist/simdist/dataset"
	"github.com/simdist/simdist/grid"
	"github.com/simdist/simdist/internal/app"
	"github.com/simdist/simdist/internal/app/plot"
	"github.com/simdist/simdist/pairwise"
)

type testJob struct {
	job
	permutations int
	seed         uint64
	plot         string
}

type testResult struct {
	setting
	Statistic    float64 `json:"statistic"`
	P            float64 `json:"p"`
	Permutations int     `json:"permutations"`
	Seed         uint64  `json:"seed"`
}

func newTest(a *program) *cobra.Command {
	j := &testJob{job: newJob(a), permutations: 999}
	cmd := &cobra.Command{
		Use:   "test SET SET",
		Short: "Test whether two sets differ",
		Long: `Test whether the items of two sets could have one source. The statistic is the
energy distance, and p is how often a random division of all the items gives one
as great. The items must be independent: overlapping windows of one recording
are not, and make p too small.`,
		Example: `  simdist test last_week/ this_week/ --metric mkmmd -o changed.png
  simdist test embeddings_a.npy embeddings_b.npy --metric ed`,
		Args: arguments(2, 2),
		RunE: a.action(either(a, j, runTest[float32], runTest[float64])),
	}
	addFlags(cmd, ownFlags, func(f *pflag.FlagSet) {
		f.Var(app.Plain(&j.permutations, "N", app.AtLeast(1)), "permutations", "how many random divisions to try (default 999)")
		f.Uint64Var(&j.seed, "seed", 0, "the seed `N` of the divisions")
	})
	addPlotFlag(cmd, &j.plot, "output", "draw the permutations' statistics and the observed one")
	j.addFlags(cmd)
	return cmd
}

func runTest[T grid.Float](ctx context.Context, j *testJob, args []string) error {
	m, err := j.Model(ctx, j.plot)
	if err != nil {
		return err
	}
	s, err := app.ReadPooled[T](ctx, j.Request, m, dataset.AsSet, args...)
	if err != nil {
		return err
	}
	for _, set := range s.Sets {
		if len(set.Items) < 2 {
			return fmt.Errorf("%s has 1 item, and the test needs at least 2 in each set: 'simdist dist' compares two items", set.Path)
		}
	}
	j.Shortcuts("fewer --permutations")
	if err := s.Fit(ctx); err != nil {
		return err
	}
	found, err := pairwise.EnergyTest(ctx, s.Distance, s.Sets[0].Items, s.Sets[1].Items, j.permutations, j.seed, pairwise.WithProgress(j.Progress("measuring")))
	if err != nil {
		return s.Annotate(err)
	}
	r := testResult{j.describe(s.Result.Model), found.Statistic, found.P, j.permutations, j.seed}
	return j.report(ctx, r, j.plot, func() plot.Figure {
		title := fmt.Sprintf("%s: %s against %s, p = %s", j.title(s.Result.Model), args[0], args[1], rough(r.P))
		return plot.Histogram{Title: title, Measure: "energy distance", Permuted: found.Permuted, Observed: found.Statistic}
	})
}

func (r testResult) text(w io.Writer) {
	fmt.Fprintf(w, "energy distance %s, p = %s from %s\n", short(r.Statistic), rough(r.P), app.Count(r.Permutations, "permutation"))
	switch least := 1 / float64(1+r.Permutations); {
	case least > 0.05:
		fmt.Fprintf(w, "p cannot fall below %s: give more --permutations\n", rough(least))
	case r.P <= 0.05:
		fmt.Fprintln(w, "the sets differ, at the 5% level")
	default:
		fmt.Fprintln(w, "no difference is shown, at the 5% level")
	}
}
