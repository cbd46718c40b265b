package main

import (
	"context"
	"io"
	"strconv"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/simdist/simdist/dataset"
	"github.com/simdist/simdist/grid"
	"github.com/simdist/simdist/pairwise"
)

type nearestJob struct {
	job
	k int
}

// A nearestResult has a list for each query, nearest first.
type nearestResult struct {
	setting
	Queries   []string    `json:"queries"`
	Indices   [][]int     `json:"indices"`
	Distances [][]float64 `json:"distances"`
	Names     [][]string  `json:"names"`
}

func newNearest(a *app) *cobra.Command {
	j := &nearestJob{job: job{app: a}, k: 1}
	cmd := &cobra.Command{
		Use:   "nearest SET QUERIES",
		Short: "Find each query's nearest items in a set",
		Long: `Find the K items of SET that are nearest to each of QUERIES. The search is exact,
indices count from 0, and a tie goes to the lower one.`,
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
	s, err := setUpSets[T](ctx, &j.job, m, dataset.AsSet, args)
	if err != nil {
		return err
	}
	gallery := s.sets[0]
	if j.k > len(gallery.Items) {
		j.note("-k is %d, but %s has only %s", j.k, gallery.Path, count(len(gallery.Items), "item"))
	}
	found, err := s.search(ctx, j.k)
	if err != nil {
		return err
	}
	r := nearestResult{setting: s.setting(), Queries: s.sets[1].Names}
	for _, neighbors := range found {
		indices, distances, names := make([]int, len(neighbors)), make([]float64, len(neighbors)), make([]string, len(neighbors))
		for i, n := range neighbors {
			indices[i], distances[i], names[i] = n.Index, n.Distance, gallery.Names[n.Index]
		}
		r.Indices, r.Distances, r.Names = append(r.Indices, indices), append(r.Distances, distances), append(r.Names, names)
	}
	return j.print(r)
}

// search finds the k nearest in the first set to each item of the second.
func (s *setup[T]) search(ctx context.Context, k int) ([][]pairwise.Neighbor, error) {
	index, err := pairwise.NewIndex(ctx, s.distance, s.sets[0].Items,
		pairwise.WithSharedItems(), pairwise.WithProgress(s.progress("preparing")))
	if err != nil {
		return nil, s.blame(err)
	}
	found, err := index.NearestEach(ctx, s.sets[1].Items, k, pairwise.WithProgress(s.progress("searching")))
	return found, s.blame(err)
}

func (r nearestResult) text(w io.Writer) {
	row(w, "query", "rank", "index", "distance", "name")
	for q, indices := range r.Indices {
		for i, index := range indices {
			row(w, r.Queries[q], strconv.Itoa(i+1), strconv.Itoa(index), short(r.Distances[q][i]), r.Names[q][i])
		}
	}
}
