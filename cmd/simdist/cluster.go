package main

import (
	"context"
	"fmt"
	"io"
	"runtime"
	"strconv"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"
	"gonum.org/v1/gonum/mat"

	"github.com/simdist/simdist/dataset"
	"github.com/simdist/simdist/grid"
	"github.com/simdist/simdist/internal/app/plot"
	"github.com/simdist/simdist/internal/base/capacity"
	"github.com/simdist/simdist/pairwise"
)

type clusterJob struct {
	job
	k    int
	plot string
}

type clusterResult struct {
	setting
	K           int      `json:"k"`
	Cost        float64  `json:"cost"`
	Silhouette  *float64 `json:"silhouette,omitzero"` // only of two clusters or more
	Errors      *int     `json:"errors,omitzero"`     // only with labels
	Total       int      `json:"total"`
	Medoids     []int    `json:"medoids"`
	Assignments []int    `json:"assignments"`
	Labels      []string `json:"labels,omitzero"`
	Names       []string `json:"names"`
}

func newCluster(a *app) *cobra.Command {
	j := &clusterJob{job: job{app: a}}
	cmd := &cobra.Command{
		Use:   "cluster SET -k K",
		Short: "Group a set by k-medoids",
		Long: `Group a set around K of its items, the medoids, so that the sum of the distances
to them is least. If the set has labels, the errors are counted under the best
matching of clusters to labels.`,
		Example: `  simdist cluster recordings/ -k 3 --metric mpdist --window 50
  simdist cluster faces/ -k 40 --resize 28x23 --plot clusters.png`,
		Args: arguments(1, 1),
		RunE: a.action(either(a, j, runCluster[float32], runCluster[float64])),
	}
	addFlags(cmd, ownFlags, func(f *pflag.FlagSet) {
		f.VarP(plain(&j.k, "K", atLeast(1)), "clusters", "k", "how many clusters to make")
		f.VarP(plain(&j.plot, "FILE", fileOfType(plotTypes...)), "plot", "o", "draw the distances, ordered by cluster, to a .png or .svg")
	})
	require(cmd, "clusters")
	j.addFlags(cmd)
	alias(cmd, "output", "plot")
	return cmd
}

func runCluster[T grid.Float](ctx context.Context, j *clusterJob, args []string) error {
	m, err := j.choose(j.plot)
	if err != nil {
		return err
	}
	s, err := setUpSets[T](ctx, &j.job, m, dataset.AsSet, args, func(items, _ int) error {
		if j.k > items {
			return fmt.Errorf("-k is %d, but %s has only %s to cluster", j.k, args[0], count(items, "item"))
		}
		return admitClustering(args[0], items, j.k)
	})
	if err != nil {
		return err
	}
	set := s.sets[0]
	if j.needsLabels(m) {
		j.warn("%s was fitted to the labels that its clusters are judged by; 'simdist compare --task cluster' keeps them apart", m.Metric)
	}
	distances, err := pairwise.Matrix(ctx, s.distance, set.Items, pairwise.WithProgress(j.progress("measuring")))
	if err != nil {
		return s.blame(err)
	}
	c, err := pairwise.KMedoids(ctx, distances, j.k)
	if err != nil {
		return err
	}
	r := clusterResult{
		setting: s.setting(), K: j.k, Cost: c.Cost, Total: len(set.Items),
		Medoids: c.Medoids, Assignments: c.Assignments, Labels: set.Labels, Names: set.Names,
	}
	if err := r.judge(distances); err != nil {
		return err
	}
	if j.plot != "" {
		edge := plot.Items{Title: "items, by cluster", Names: set.Names}
		for _, cluster := range c.Assignments {
			edge.Groups = append(edge.Groups, strconv.Itoa(cluster))
		}
		if err := j.draw(ctx, j.plot, s.heatMap(distances, edge, edge)); err != nil {
			return err
		}
	}
	return j.print(r)
}

// admitClustering refuses a clustering that memory cannot hold: the matrix, and
// the distances to the medoids of the search on each core.
func admitClustering(path string, items, k int) error {
	if err := capacity.Memory(8 * float64(items) * float64(items+k*runtime.GOMAXPROCS(0))); err != nil {
		return fmt.Errorf("%s: cannot cluster %s: %w; cluster a sample, and give the rest their nearest medoid with 'simdist nearest'",
			path, count(items, "item"), err)
	}
	return nil
}

func (r *clusterResult) judge(distances mat.Symmetric) (err error) {
	if r.K > 1 {
		r.Silhouette = new(float64)
		*r.Silhouette, err = pairwise.Silhouette(distances, r.Assignments)
	}
	if err == nil && r.Labels != nil {
		r.Errors = new(int)
		*r.Errors, err = pairwise.MatchingErrors(r.Assignments, r.Labels)
	}
	return err
}

func (r clusterResult) text(w io.Writer) {
	line := func(cluster, name, label string, marks ...string) {
		cells := []string{cluster, name}
		if r.Labels != nil {
			cells = append(cells, label)
		}
		row(w, append(cells, marks...)...)
	}
	members := make([][]int, r.K)
	for i, cluster := range r.Assignments {
		members[cluster] = append(members[cluster], i)
	}
	line("cluster", "item", "label")
	for cluster, items := range members {
		for _, i := range items {
			var label string
			if r.Labels != nil {
				label = r.Labels[i]
			}
			if i == r.Medoids[cluster] {
				line(strconv.Itoa(cluster), r.Names[i], label, "medoid")
			} else {
				line(strconv.Itoa(cluster), r.Names[i], label)
			}
		}
	}
	fmt.Fprintf(w, "\n%s, cost %s", count(r.K, "cluster"), short(r.Cost))
	if r.Silhouette != nil {
		fmt.Fprintf(w, ", silhouette %.3f", *r.Silhouette)
	}
	if r.Errors != nil {
		fmt.Fprintf(w, ", %s in %d against the labels", count(*r.Errors, "error"), r.Total)
	}
	fmt.Fprintln(w)
}
