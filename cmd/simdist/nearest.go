package main

import (
	"bufio"
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strconv"
	"time"
	"unicode/utf8"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/simdist/simdist/dataset"
	"github.com/simdist/simdist/grid"
	"github.com/simdist/simdist/internal/app/resume"
	"github.com/simdist/simdist/internal/base/capacity"
	"github.com/simdist/simdist/pairwise"
)

type nearestJob struct {
	job
	k int
}

// journalAfter is how long a search runs before it is worth a journal.
var journalAfter = 300 * time.Millisecond

func newNearest(a *app) *cobra.Command {
	j := &nearestJob{job: job{app: a}, k: 1}
	cmd := &cobra.Command{
		Use:   "nearest SET QUERIES",
		Short: "Find each query's nearest items in a set",
		Long: `Find the K items of SET that are nearest to each of QUERIES. The search is exact,
indices count from 0, and a tie goes to the lower one. If a long search is
stopped, the same command goes on with it.`,
		Example: `  simdist nearest photos/ new/ -k 5 --resize 32x32
  simdist nearest archive.npz queries.npz -k 3 --metric dtw --band 10 --json`,
		Args: arguments(2, 2),
		RunE: a.action(either(a, j, runNearest[float32], runNearest[float64])),
	}
	addFlags(cmd, ownFlags, func(f *pflag.FlagSet) {
		f.VarP(plain(&j.k, "K", atLeast(1)), "neighbors", "k", "how many neighbours to find (default 1)")
	})
	j.addFlags(cmd)
	return cmd
}

func runNearest[T grid.Float](ctx context.Context, j *nearestJob, args []string) error {
	m, err := j.choose()
	if err != nil {
		return err
	}
	s, err := setUpSets[T](ctx, &j.job, m, dataset.AsSet, args, func(items, queries int) error { return j.admit(args[0], items, queries) })
	if err != nil {
		return err
	}
	gallery, queries := s.sets[0], s.sets[1]
	work, err := s.resumable("searching", queries.Items, gallery.Items)
	if err != nil {
		return err
	}
	cache := resume.Cache{After: journalAfter}
	if folder, err := os.UserCacheDir(); err == nil {
		cache.Folder = filepath.Join(folder, "simdist")
	}
	r := &neighbors{app: j.app, queries: queries.Names, names: gallery.Names}
	if !j.json {
		return s.blame(work.Nearest(ctx, cache, j.k, r.table(j.k)))
	}
	if err := work.Nearest(ctx, cache, j.k, r.keep); err != nil {
		return s.blame(err)
	}
	return r.printJSON(s.setting())
}

// admit cuts -k down to the items there are, and refuses more neighbours than
// memory can hold.
func (j *nearestJob) admit(path string, items, queries int) error {
	if j.k > items {
		j.note("-k is %d, but %s has only %s", j.k, path, count(items, "item"))
		j.k = items
	}
	const each = 2 * 16 // bytes, in a list and in the journal that restores it
	if err := capacity.Memory(each * float64(queries) * float64(j.k)); err != nil {
		return fmt.Errorf("cannot find %d neighbours for each of %d queries: %w; lower -k, or write all the distances with 'simdist matrix'", j.k, queries, err)
	}
	return nil
}

// neighbors prints the result of a search, without ever holding all its text.
type neighbors struct {
	*app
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
		r.makeWay()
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

// keep is for JSON, whose three lists each run through all the queries.
func (r *neighbors) keep(_ int, found [][]pairwise.Neighbor) error {
	r.found = append(r.found, found...)
	return nil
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
	var values []V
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
