package main

import (
	"bufio"
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"slices"
	"strconv"
	"unicode/utf8"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/simdist/simdist/dataset"
	"github.com/simdist/simdist/gallery"
	"github.com/simdist/simdist/grid"
	"github.com/simdist/simdist/internal/app"
	"github.com/simdist/simdist/internal/app/plot"
	"github.com/simdist/simdist/pairwise"
)

type nearestJob struct {
	job
	k      int // 0 unless given
	within *float64
	plot   string
}

func newNearest(a *program) *cobra.Command {
	j := &nearestJob{job: newJob(a)}
	cmd := &cobra.Command{
		Use:   "nearest SET [QUERIES]",
		Short: "Find each query's nearest items in a set, or a set's near duplicates",
		Long: `Find the K items of SET that are nearest to each of QUERIES, or all that are
--within a distance. Without QUERIES, each item of SET is sought among the
others. SET may be a gallery. The search is exact, indices count from 0, and a
tie goes to the lower one. If a long search for the K nearest to QUERIES is
stopped, the same command goes on with it.`,
		Example: `  simdist nearest photos/ --resize 32x32 --within 150 -o duplicates.png
  simdist nearest archive.npz queries.npz -k 3 --metric dtw --band 10 --json`,
		Args: arguments(1, 2),
		RunE: a.action(either(a, j, runNearest[float32], runNearest[float64])),
	}
	addFlags(cmd, ownFlags, func(f *pflag.FlagSet) {
		f.VarP(app.Plain(&j.k, "K", app.AtLeast(1)), "neighbors", "k", "how many neighbours to find (default 1, or all under --within)")
		f.Var(app.Optional(&j.within, "D", app.ParseDistance), "within", "find the items that are at most D away")
	})
	addPlotFlag(cmd, &j.plot, "output", "draw the nearest pairs")
	j.addFlags(cmd)
	return cmd
}

func runNearest[T grid.Float](ctx context.Context, j *nearestJob, args []string) error {
	s, err := app.Begin[T](ctx, j.Request, args[0], gallery.Options{}, j.plot)
	if err == nil {
		err = s.ReadSets(ctx, dataset.AsSet, args...)
	}
	if err != nil {
		return err
	}
	set, queries := s.Sets[0], s.Last()
	goal := app.Goal{K: j.k, Within: j.within}
	if j.within == nil {
		goal.K = cmp.Or(j.k, 1)
	}
	if goal.K, err = s.Candidates(goal.K); err != nil {
		return err
	}
	if err := s.Fit(ctx, s.SearchNeed(goal.K)); err != nil {
		return err
	}
	r := &neighbors{stdout: j.stdout, queries: queries.Names, names: set.Names}
	table := r.table(cmp.Or(goal.K, len(set.Items)))
	err = s.Search(ctx, goal, func(first int, found [][]pairwise.Neighbor) error {
		if j.json || j.plot != "" { // The three lists of the JSON each run through all the queries.
			r.found = append(r.found, found...)
		}
		if j.json {
			return nil
		}
		return j.MakeWay(func() error { return table(first, found) })
	})
	if err == nil && j.plot != "" {
		err = j.draw(ctx, j.plot, nearestPairs(j, s, r.found))
	}
	if j.Done(); err != nil || !j.json {
		return err
	}
	return r.printJSON(j.describe(s.Result.Model))
}

// nearestPairs ranks the queries by the distance to their nearest, each pair of
// one set counting once, and shows the first.
func nearestPairs[T grid.Float](j *nearestJob, s *app.Run[T], found [][]pairwise.Neighbor) plot.Ranking {
	var queries []int
	for q, list := range found {
		if len(list) > 0 && (len(s.Sets) > 1 || q < list[0].Index || found[list[0].Index][0].Index != q) {
			queries = append(queries, q)
		}
	}
	slices.SortStableFunc(queries, func(p, q int) int { return cmp.Compare(found[p][0].Distance, found[q][0].Distance) })
	figure := plot.Ranking{Title: j.title(s.Result.Model) + ": the nearest pairs", Order: "pairs, nearest first", Measure: "distance"}
	for rank, q := range queries {
		n := found[q][0]
		if figure.Scores = append(figure.Scores, n.Distance); rank < mostCloseUps {
			figure.CloseUps = append(figure.CloseUps, plot.CloseUp{
				Badge: plot.Like(rank + 1), Heading: "distance " + rough(n.Distance),
				Excerpts: []plot.Excerpt{whole(s.Last(), q), whole(s.Sets[0], n.Index)},
			})
		}
	}
	return figure
}

// neighbors prints the result of a search, without ever holding all its text.
type neighbors struct {
	stdout         io.Writer
	queries, names []string
	found          [][]pairwise.Neighbor
}

// table returns a function that prints queries as they are finished. The widths
// of the columns are fixed beforehand.
func (r *neighbors) table(k int) func(first int, found [][]pairwise.Neighbor) error {
	width := len("query")
	for _, query := range r.queries {
		width = max(width, utf8.RuneCountInString(printable(query)))
	}
	line := fmt.Sprintf("%%-%ds  %%-%dv  %%-%dv  %%-11s  %%s\n",
		width, max(len("rank"), len(strconv.Itoa(k))), max(len("index"), len(strconv.Itoa(len(r.names)))))
	out := bufio.NewWriter(r.stdout)
	return func(first int, found [][]pairwise.Neighbor) error {
		if first == 0 {
			fmt.Fprintf(out, line, "query", "rank", "index", "distance", "name")
		}
		for q, list := range found {
			for i, n := range list {
				fmt.Fprintf(out, line, printable(r.queries[first+q]), i+1, n.Index, short(n.Distance), printable(r.names[n.Index]))
			}
		}
		return out.Flush()
	}
}

func (r *neighbors) printJSON(s setting) error {
	head, err := marshal(struct {
		setting
		Queries []string `json:"queries"`
	}{s, r.queries})
	if err != nil {
		return err
	}
	out := bufio.NewWriter(r.stdout)
	_, _ = out.Write(bytes.TrimSuffix(head, []byte("}"))) // Flush reports any error.
	err = errors.Join(
		printLists(out, "indices", r.found, func(n pairwise.Neighbor) int { return n.Index }),
		printLists(out, "distances", r.found, func(n pairwise.Neighbor) float64 { return n.Distance }),
		printLists(out, "names", r.found, func(n pairwise.Neighbor) string { return r.names[n.Index] }))
	fmt.Fprintln(out, "}")
	return errors.Join(err, out.Flush())
}

// printLists adds a field to a JSON object, with a list for each query.
func printLists[V any](w io.Writer, name string, found [][]pairwise.Neighbor, of func(pairwise.Neighbor) V) error {
	values := []V{} // An empty list is not null.
	before := fmt.Sprintf(",%q:[", name)
	for _, list := range found {
		values = values[:0]
		for _, n := range list {
			values = append(values, of(n))
		}
		text, err := marshal(values)
		if err != nil {
			return err
		}
		fmt.Fprintf(w, "%s%s", before, text)
		before = ","
	}
	fmt.Fprint(w, "]")
	return nil
}
