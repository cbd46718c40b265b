package main

import (
	"context"
	"fmt"
	"io"
	"path/filepath"
	"slices"
	"strconv"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/simdist/simdist/dataset"
	"github.com/simdist/simdist/grid"
	"github.com/simdist/simdist/internal/app"
	"github.com/simdist/simdist/internal/app/plot"
	"github.com/simdist/simdist/matrixprofile"
)

type findJob struct {
	windowJob
	k      int // 0 unless given
	within *float64
	set    bool
}

type findResult struct {
	setting
	Matches []place `json:"matches"`
	several bool    // items were searched
}

type place struct {
	Item int    `json:"item"`
	Name string `json:"name"`
	span
	Distance float64 `json:"distance"`
}

func newFind(a *program) *cobra.Command {
	j := &findJob{windowJob: windowJob{job: newJob(a)}}
	cmd := &cobra.Command{
		Use:   "find PATTERN ITEM|SET",
		Short: "Find where a pattern occurs in recordings or pictures",
		Long: `Find the places that are nearest to PATTERN by the Euclidean distance, best first,
leaving out those within a quarter of its length of a better one. A folder, an
.npz or a .ts file is a SET, and any other file is an ITEM unless --set is given.`,
		Example: `  simdist find beat.csv ecg.csv --znorm -o beats.png
  simdist find logo.png scans/ --gray --within 500`,
		Args: arguments(2, 2),
		RunE: a.action(either(a, j, runFind[float32], runFind[float64])),
	}
	addFlags(cmd, ownFlags, func(f *pflag.FlagSet) {
		f.VarP(app.Plain(&j.k, "K", app.AtLeast(1)), "places", "k", "how many places to find (default 10, or all under --within)")
		f.Var(app.Optional(&j.within, "D", app.ParseDistance), "within", "find the places that are at most D away")
		f.BoolVar(&j.set, "set", false, "read an .npy or a table as a set of items")
	})
	addPlotFlag(cmd, &j.output, "output", "draw the places")
	j.addFlags(cmd)
	return cmd
}

func runFind[T grid.Float](ctx context.Context, j *findJob, args []string) error {
	if j.Input.Resize != nil {
		return app.Usagef("--resize would give the pattern the shape of the items: leave it out")
	}
	searched := dataset.Source{Path: args[1], Role: dataset.AsItem}
	if j.set || dataset.IsSet(args[1]) {
		searched.Role = dataset.AsSet
	}
	s, err := readWindowed[T](ctx, &j.windowJob, dataset.Source{Path: args[0], Role: dataset.AsItem}, searched)
	if err != nil {
		return err
	}
	pattern, set := s.Sets[0].Items[0], s.Sets[1]
	found, err := matrixprofile.Find(ctx, pattern, set.Items, matrixprofile.FindOptions{K: j.k, Within: j.within, ZNorm: j.znorm, Progress: j.Progress("searching")})
	if err != nil {
		return s.Annotate(err)
	}
	noteSkipped(j.Console, pattern, set)
	m := j.model(s.Result.Model.Preparation, pattern.Shape)
	r := findResult{j.describe(m), make([]place, len(found)), len(set.Items) > 1}
	for i, match := range found {
		r.Matches[i] = place{match.Item, set.Names[match.Item], spanIn(set, match.Item, match.Span), match.Distance}
	}
	return j.report(ctx, r, j.output, func() plot.Figure { return places(j.title(m), r, s.Sets[0], set) })
}

func noteSkipped[T grid.Float](c *app.Console, pattern grid.Grid[T], set dataset.Set[T]) {
	var skipped []string
	for i, item := range set.Items {
		for axis, length := range pattern.Shape {
			if item.Shape[axis] < length {
				skipped = append(skipped, set.Names[i])
				break
			}
		}
	}
	if skipped != nil {
		c.Note("skipped %s smaller than the pattern, such as %s", app.Count(len(skipped), "item"), skipped[0])
	}
}

// places marks the matches on the first few items that have any, and lays the
// best over the pattern.
func places[T grid.Float](title string, r findResult, pattern, set dataset.Set[T]) plot.Explanation {
	const mostItems, mostMarks = 4, 100
	figure := plot.Explanation{Title: fmt.Sprintf("%s: %s of %s", title, app.Count(len(r.Matches), "place"), filepath.Base(pattern.Path))}
	var shown []int
	for rank, p := range r.Matches[:min(len(r.Matches), mostMarks)] {
		if !slices.Contains(shown, p.Item) && len(shown) < mostItems {
			shown, figure.Sides = append(shown, p.Item), append(figure.Sides, side(set, p.Item))
		}
		if at := slices.Index(shown, p.Item); at >= 0 {
			figure.Sides[at].Marks = append(figure.Sides[at].Marks, p.mark(plot.Like(rank+1)))
		}
		if prefix := ""; rank < mostCloseUps {
			if r.several {
				prefix = filepath.Base(p.Name) + " "
			}
			figure.CloseUps = append(figure.CloseUps, plot.CloseUp{
				Badge: plot.Like(rank + 1), Heading: "distance " + rough(p.Distance), ZNorm: *r.Parameters.ZNorm,
				Excerpts: []plot.Excerpt{excerpt(set.Items[p.Item], p.span, prefix), {Name: "pattern", Item: grid.Convert[float64](pattern.Items[0])}},
			})
		}
	}
	if shown == nil {
		figure.Sides = []plot.Side{side(set, 0)}
	}
	return figure
}

func (r findResult) text(w io.Writer) {
	line := func(rank, item, at, distance string) {
		if r.several {
			row(w, rank, item, at, distance)
		} else {
			row(w, rank, at, distance)
		}
	}
	if len(r.Matches) == 0 {
		fmt.Fprintln(w, "no place is that near")
		return
	}
	line("rank", "item", "place", "distance")
	for rank, p := range r.Matches {
		line(strconv.Itoa(rank+1), p.Name, p.cell(), short(p.Distance))
	}
}
