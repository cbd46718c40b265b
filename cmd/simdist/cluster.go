package main

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"runtime"
	"strconv"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"
	"gonum.org/v1/gonum/mat"

	"github.com/simdist/simdist/dataset"
	"github.com/simdist/simdist/grid"
	"github.com/simdist/simdist/internal/app"
	"github.com/simdist/simdist/internal/app/plot"
	"github.com/simdist/simdist/pairwise"
)

type clusterJob struct {
	job
	k    int // 0 for auto
	plot string
}

type clusterResult struct {
	setting
	K           int      `json:"k"`
	Cost        float64  `json:"cost"`
	Silhouette  *float64 `json:"silhouette,omitzero"`  // only of two clusters or more
	Silhouettes []trialK `json:"silhouettes,omitzero"` // only under -k auto
	Errors      *int     `json:"errors,omitzero"`      // only with labels
	Total       int      `json:"total"`
	Medoids     []int    `json:"medoids"`
	Assignments []int    `json:"assignments"`
	Labels      []string `json:"labels,omitzero"`
	Names       []string `json:"names"`
}

type trialK struct {
	K          int     `json:"k"`
	Silhouette float64 `json:"silhouette"`
}

// mostClusters is the greatest k that auto tries.
const mostClusters = 12

func newCluster(a *program) *cobra.Command {
	j := &clusterJob{job: newJob(a)}
	cmd := &cobra.Command{
		Use:   "cluster SET -k K",
		Short: "Group a set by k-medoids",
		Long: `Group a set around K of its items, the medoids, so that the sum of the distances
to them is least. If the set has labels, the errors are counted under the best
matching of clusters to labels. -k auto tries 2 to 12, and takes the number with
the best silhouette.`,
		Example: `  simdist cluster recordings/ -k auto --metric mkmmd
  simdist cluster faces/ -k 40 --resize 28x23 --plot clusters.png`,
		Args: arguments(1, 1),
		RunE: a.action(either(a, j, runCluster[float32], runCluster[float64])),
	}
	addFlags(cmd, ownFlags, func(f *pflag.FlagSet) {
		f.VarP(app.Plain(&j.k, "K|auto", parseClusters), "clusters", "k", "how many clusters to make")
	})
	addPlotFlag(cmd, &j.plot, "plot", "draw the distances, ordered by cluster, and the medoids")
	require(cmd, "clusters")
	j.addFlags(cmd)
	return cmd
}

func parseClusters(text string) (int, error) {
	if strings.EqualFold(text, "auto") {
		return 0, nil
	}
	k, err := app.AtLeast(1)(text)
	if err != nil {
		return 0, fmt.Errorf("%w, or auto", err)
	}
	return k, nil
}

func runCluster[T grid.Float](ctx context.Context, j *clusterJob, args []string) error {
	m, err := j.Model(ctx, j.plot)
	if err != nil {
		return err
	}
	s, err := app.ReadSets[T](ctx, j.Request, m, dataset.AsSet, args...)
	if err != nil {
		return err
	}
	set := s.Sets[0]
	if n := len(set.Items); j.k > n {
		return fmt.Errorf("-k is %d, but %s has only %s to cluster", j.k, args[0], app.Count(n, "item"))
	} else if j.k == 0 && n < 2 {
		return fmt.Errorf("-k auto needs 2 items or more, and %s has 1", args[0])
	}
	if err := s.Fit(ctx, clusteringNeed(len(set.Items), cmp.Or(j.k, mostClusters))); err != nil {
		return err
	}
	if j.NeedsLabels(m) {
		j.Warn("%s was fitted to the labels that its clusters are judged by; 'simdist compare --task cluster' keeps them apart", m.Metric)
	}
	distances, err := s.Matrix(ctx)
	if err != nil {
		return err
	}
	r := clusterResult{setting: j.describe(s.Result.Model), Total: len(set.Items), Labels: set.Labels, Names: set.Names}
	if err := r.divide(ctx, distances, j.k, pairwise.WithProgress(j.Progress("clustering"))); err != nil {
		return err
	}
	if err := r.judge(distances); err != nil {
		return err
	}
	return j.report(ctx, r, j.plot, func() plot.Figure {
		edge := plot.Items{Title: "items, by cluster", Names: set.Names}
		for _, cluster := range r.Assignments {
			edge.Groups = append(edge.Groups, strconv.Itoa(cluster))
		}
		title := j.title(s.Result.Model) + ": " + app.Count(r.K, "cluster")
		return plot.Matrix{Title: title, Values: distances, Rows: edge, Columns: edge, CloseUps: medoids(r, set)}
	})
}

// clusteringNeed is the matrix, and the distances to the medoids of the search on
// each core.
func clusteringNeed(items, k int) app.Need {
	return app.Need{
		Bytes: 8 * float64(items) * float64(items+k*runtime.GOMAXPROCS(0)), For: "cluster " + app.Count(items, "item"),
		Cure: "cluster a sample, and give the rest their nearest medoid with 'simdist nearest'",
	}
}

func (r *clusterResult) divide(ctx context.Context, distances mat.Symmetric, k int, progress pairwise.Option) (err error) {
	var c pairwise.Clustering
	var silhouettes []float64
	if k == 0 {
		c, silhouettes, err = pairwise.BestKMedoids(ctx, distances, mostClusters, progress)
	} else {
		c, err = pairwise.KMedoids(ctx, distances, k, progress)
	}
	for i, silhouette := range silhouettes {
		r.Silhouettes = append(r.Silhouettes, trialK{i + 2, silhouette})
	}
	r.K, r.Cost, r.Medoids, r.Assignments = len(c.Medoids), c.Cost, c.Medoids, c.Assignments
	return err
}

// members returns the items of each cluster.
func (r clusterResult) members() [][]int {
	members := make([][]int, r.K)
	for i, cluster := range r.Assignments {
		members[cluster] = append(members[cluster], i)
	}
	return members
}

// medoids shows each medoid, a series in front of some of its cluster.
func medoids[T grid.Float](r clusterResult, set dataset.Set[T]) (closeUps []plot.CloseUp) {
	const mostMedoids, mostOthers = 48, 20
	for cluster, members := range r.members()[:min(r.K, mostMedoids)] {
		c := plot.CloseUp{Badge: plot.Like(cluster), Heading: app.Count(len(members), "item"), Excerpts: []plot.Excerpt{whole(set, r.Medoids[cluster])}}
		for i := 0; i < len(members) && len(set.Items[0].Shape) == 1; i += 1 + len(members)/mostOthers {
			c.Others = append(c.Others, whole(set, members[i]).Item)
		}
		closeUps = append(closeUps, c)
	}
	return closeUps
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
	line("cluster", "item", "label")
	for cluster, items := range r.members() {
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
	if r.Silhouettes != nil {
		fmt.Fprint(w, "\nk\tsilhouette\n")
	}
	for _, t := range r.Silhouettes {
		row(w, strconv.Itoa(t.K), fmt.Sprintf("%.3f", t.Silhouette))
	}
	fmt.Fprintf(w, "\n%s, cost %s", app.Count(r.K, "cluster"), short(r.Cost))
	if r.Silhouette != nil {
		fmt.Fprintf(w, ", silhouette %.3f", *r.Silhouette)
	}
	if r.Errors != nil {
		fmt.Fprintf(w, ", %s in %d against the labels", app.Count(*r.Errors, "error"), r.Total)
	}
	fmt.Fprintln(w)
}
