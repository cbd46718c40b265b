package main

import (
	"context"
	"fmt"
	"io"
	"slices"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/simdist/simdist/dataset"
	"github.com/simdist/simdist/grid"
	"github.com/simdist/simdist/pairwise"
)

type classifyJob struct {
	job
	k int
}

type classifyResult struct {
	setting
	K           int      `json:"k"`
	Errors      *int     `json:"errors,omitzero"` // only with labels
	Total       int      `json:"total"`
	Accuracy    *float64 `json:"accuracy,omitzero"`
	Predictions []string `json:"predictions"`
	Labels      []string `json:"labels,omitzero"`
	Names       []string `json:"names"`
}

func newClassify(a *app) *cobra.Command {
	j := &classifyJob{job: job{app: a}, k: 1}
	cmd := &cobra.Command{
		Use:   "classify TRAIN TEST",
		Short: "Label items by their nearest neighbours",
		Long: `Give each item of TEST the commonest label among its K nearest in TRAIN. A tied
vote goes to the nearer. If TEST has labels, the errors are counted.`,
		Example: `  simdist classify usps_train.npz usps_test.npz
  simdist classify GunPoint_TRAIN.tsv GunPoint_TEST.tsv --metric kdiff --tune`,
		Args: arguments(2, 2),
		RunE: a.action(either(a, j, runClassify[float32], runClassify[float64])),
	}
	addFlags(cmd, ownFlags, func(f *pflag.FlagSet) {
		f.VarP(plain(&j.k, "K", atLeast(1)), "neighbors", "k", "how many neighbours vote (default 1)")
	})
	j.addFlags(cmd)
	return cmd
}

func runClassify[T grid.Float](ctx context.Context, j *classifyJob, args []string) error {
	m, err := j.choose()
	if err != nil {
		return err
	}
	s, err := setUpSets[T](ctx, &j.job, m, dataset.AsLabeledSet, args, func(voters, _ int) error {
		if j.k > voters {
			return fmt.Errorf("-k is %d, but %s has only %s to vote", j.k, args[0], count(voters, "item"))
		}
		return nil
	})
	if err != nil {
		return err
	}
	train, test := s.sets[0], s.sets[1]
	found, err := s.search(ctx, j.k)
	if err != nil {
		return err
	}
	r := classifyResult{setting: s.setting(), K: j.k, Total: len(found), Labels: test.Labels, Names: test.Names}
	for _, neighbors := range found {
		r.Predictions = append(r.Predictions, pairwise.Vote(neighbors, train.Labels))
	}
	if test.Labels != nil {
		r.score()
		j.warnOfStrangers(train.Labels, test.Labels)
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

func (r *classifyResult) score() {
	wrong := 0
	for i, label := range r.Labels {
		if r.Predictions[i] != label {
			wrong++
		}
	}
	r.Errors, r.Accuracy = &wrong, new(float64(r.Total-wrong)/float64(r.Total))
}

// warnOfStrangers catches test labels that no prediction can equal, as when a
// column of values was taken for them.
func (j *classifyJob) warnOfStrangers(train, test []string) {
	known := make(map[string]bool)
	for _, label := range train {
		known[label] = true
	}
	strangers := slices.DeleteFunc(slices.Clone(test), func(label string) bool { return known[label] })
	if len(strangers) > 0 {
		j.warn("no training item has the label of %d of the %d test items (such as %q), so they count as errors; --labels says where a table's labels are",
			len(strangers), len(test), strangers[0])
	}
}

func (r classifyResult) text(w io.Writer) {
	if r.Labels == nil {
		row(w, "item", "prediction")
		for i, prediction := range r.Predictions {
			row(w, r.Names[i], prediction)
		}
		return
	}
	row(w, "item", "prediction", "label")
	for i, prediction := range r.Predictions {
		cells := []string{r.Names[i], prediction, r.Labels[i]}
		if prediction != r.Labels[i] {
			cells = append(cells, "wrong")
		}
		row(w, cells...)
	}
	fmt.Fprintf(w, "\n%s in %d, accuracy %s\n", count(*r.Errors, "error"), r.Total, percent(*r.Accuracy))
}
