package main

import (
	"cmp"
	"context"
	"io"
	"slices"
	"strconv"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/simdist/simdist/dataset"
	"github.com/simdist/simdist/grid"
	"github.com/simdist/simdist/internal/app"
	"github.com/simdist/simdist/internal/app/plot"
	"github.com/simdist/simdist/pairwise"
)

type outliersJob struct {
	job
	k    int
	plot string
}

type outliersResult struct {
	setting
	K        int       `json:"k"`
	Outliers []outlier `json:"outliers"`
}

type outlier struct {
	Index int     `json:"index"`
	Name  string  `json:"name"`
	Score float64 `json:"score"`
}

func newOutliers(a *program) *cobra.Command {
	j := &outliersJob{job: newJob(a), k: 5}
	cmd := &cobra.Command{
		Use:   "outliers SET",
		Short: "Rank a set's items, oddest first",
		Long:  `Rank the items of a set by their mean distance to their K nearest, oddest first.`,
		Example: `  simdist outliers recordings/ --metric mkmmd -o odd.png
  simdist outliers parts/ --resize 64x64 -k 3`,
		Args: arguments(1, 1),
		RunE: a.action(either(a, j, runOutliers[float32], runOutliers[float64])),
	}
	addFlags(cmd, ownFlags, func(f *pflag.FlagSet) {
		f.VarP(app.Plain(&j.k, "K", app.AtLeast(1)), "neighbors", "k", "how many neighbours count (default 5)")
	})
	addPlotFlag(cmd, &j.plot, "output", "draw the scores and the oddest items")
	j.addFlags(cmd)
	return cmd
}

func runOutliers[T grid.Float](ctx context.Context, j *outliersJob, args []string) error {
	m, err := j.Model(ctx, j.plot)
	if err != nil {
		return err
	}
	s, err := app.ReadSets[T](ctx, j.Request, m, dataset.AsSet, args...)
	if err != nil {
		return err
	}
	k, err := s.Candidates(j.k)
	if err == nil {
		err = s.Fit(ctx, s.SearchNeed(k))
	}
	if err != nil {
		return err
	}
	index, err := s.Index(ctx)
	if err != nil {
		return err
	}
	scores, err := index.OutlierScores(ctx, k, pairwise.WithProgress(j.Progress("searching")))
	if err != nil {
		return s.Annotate(err)
	}
	set, r := s.Sets[0], outliersResult{setting: j.describe(s.Result.Model), K: k}
	for i, score := range scores {
		r.Outliers = append(r.Outliers, outlier{i, set.Names[i], score})
	}
	slices.SortStableFunc(r.Outliers, func(p, q outlier) int { return cmp.Compare(q.Score, p.Score) })
	return j.report(ctx, r, j.plot, func() plot.Figure { return oddest(j.title(s.Result.Model), r, set) })
}

// oddest shows the first items, each beside the most ordinary one.
func oddest[T grid.Float](title string, r outliersResult, set dataset.Set[T]) plot.Ranking {
	figure := plot.Ranking{Title: title + ": the oddest items", Order: "items, oddest first", Measure: "mean distance to the " + strconv.Itoa(r.K) + " nearest"}
	ordinary := whole(set, r.Outliers[len(r.Outliers)-1].Index)
	ordinary.Name = "least odd: " + ordinary.Name
	for rank, o := range r.Outliers {
		if figure.Scores = append(figure.Scores, o.Score); rank < min(mostCloseUps, len(r.Outliers)-1) {
			figure.CloseUps = append(figure.CloseUps, plot.CloseUp{
				Badge: plot.Odd(rank + 1), Heading: "score " + rough(o.Score), Excerpts: []plot.Excerpt{whole(set, o.Index), ordinary},
			})
		}
	}
	return figure
}

func (r outliersResult) text(w io.Writer) {
	row(w, "rank", "index", "score", "name")
	for rank, o := range r.Outliers {
		row(w, strconv.Itoa(rank+1), strconv.Itoa(o.Index), short(o.Score), o.Name)
	}
}
