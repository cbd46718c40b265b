package main

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"slices"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/simdist/simdist/dataset"
	"github.com/simdist/simdist/gallery"
	"github.com/simdist/simdist/grid"
	"github.com/simdist/simdist/internal/app"
	"github.com/simdist/simdist/internal/base/catalog"
	"github.com/simdist/simdist/model"
)

type classifyJob struct {
	job
	classifier
}

// A classifier holds the flags that choose one. Both are zero unless given.
type classifier struct {
	name string
	k    int
}

func (c *classifier) define(f *pflag.FlagSet) {
	f.Var(app.Choice(&c.name, catalog.NN, catalog.Ridge), "classifier",
		"a vote of the nearest, or kernel ridge regression (default nn, but ridge for mkmmd without -k)")
	f.VarP(app.Plain(&c.k, "K", app.AtLeast(1)), "neighbors", "k", "nn: how many neighbours vote (default 1)")
}

// under returns the classifier that the flags mean under a metric.
func (c classifier) under(m model.Model) (_ classifier, err error) {
	if c.name, err = catalog.Lookup(m.Metric).ChooseClassifier(c.name, c.k); err != nil {
		return c, app.Usagef("--classifier: %w", err)
	}
	if c.name == catalog.NN {
		c.k = cmp.Or(c.k, 1)
	}
	return c, nil
}

type classifyResult struct {
	setting
	Classifier  string      `json:"classifier"`
	K           int         `json:"k,omitzero"`
	Ridge       ridgeChoice `json:"ridge,omitzero"`
	Errors      *int        `json:"errors,omitzero"` // only with labels
	Total       int         `json:"total"`
	Accuracy    *float64    `json:"accuracy,omitzero"`
	Predictions []string    `json:"predictions"`
	Labels      []string    `json:"labels,omitzero"`
	Names       []string    `json:"names"`
	Classes     []string    `json:"classes"`
	Scores      [][]float64 `json:"scores"`
}

type ridgeChoice struct {
	Gamma   float64 `json:"gamma"`
	Penalty float64 `json:"penalty"`
}

func newClassify(a *program) *cobra.Command {
	j := &classifyJob{job: newJob(a)}
	cmd := &cobra.Command{
		Use:   "classify TRAIN TEST",
		Short: "Label items by those of a training set",
		Long: `Give each item of TEST the commonest label among its K nearest in TRAIN, a tied
vote going to the nearer, or the class that kernel ridge regression scores
highest. If TEST has labels, the errors are counted. TRAIN may be a gallery.`,
		Example: `  simdist classify usps_train.npz usps_test.npz --classifier ridge
  simdist classify GunPoint_TRAIN.tsv GunPoint_TEST.tsv --metric mkmmd --tune`,
		Args: arguments(2, 2),
		RunE: a.action(either(a, j, runClassify[float32], runClassify[float64])),
	}
	addFlags(cmd, ownFlags, j.define)
	j.addFlags(cmd)
	return cmd
}

func runClassify[T grid.Float](ctx context.Context, j *classifyJob, args []string) error {
	if j.name == catalog.Ridge && j.k > 0 {
		_, err := j.under(model.Model{Metric: "ed"}) // wrong under any metric
		return err
	}
	s, err := app.Begin[T](ctx, j.Request, args[0], gallery.Options{Classifier: j.name, Neighbors: j.k})
	if err != nil {
		return err
	}
	if s.Gallery != nil {
		j.classifier = classifier{s.Gallery.Options().Classifier, s.Gallery.Options().Neighbors}
	}
	c, err := j.under(s.Result.Model)
	if err == nil {
		err = s.ReadSets(ctx, dataset.AsLabeledSet, args...)
	}
	if err != nil {
		return err
	}
	voters, need := len(s.Sets[0].Items), s.SearchNeed(c.k)
	if c.k > voters {
		return fmt.Errorf("-k is %d, but %s has only %s to vote", c.k, args[0], app.Count(voters, "item"))
	}
	if c.name == catalog.Ridge && s.Gallery == nil {
		need = app.RidgeNeed(voters)
		j.Shortcuts("--classifier nn")
	}
	if err := s.Fit(ctx, need); err != nil {
		return err
	}
	var found app.Classification
	switch {
	case s.Gallery != nil:
		found, err = s.ClassifyByGallery(ctx)
	case c.name == catalog.Ridge:
		found, err = s.Ridge(ctx)
	default:
		found, err = s.Vote(ctx, c.k)
	}
	if err != nil {
		return err
	}
	return j.printClasses(s.Result.Model, c, found, s.Last().Names, s.Last().Labels)
}

func (j *classifyJob) printClasses(m model.Model, c classifier, found app.Classification, names, labels []string) error {
	r := classifyResult{
		setting: j.describe(m), Classifier: c.name, K: c.k, Ridge: ridgeChoice{found.Gamma, found.Penalty}, Total: len(names),
		Predictions: found.Predictions, Labels: labels, Names: names, Classes: found.Classes, Scores: found.Scores,
	}
	if c.name == catalog.Ridge {
		j.Say("classifier: ridge, with gamma %v and penalty %v", found.Gamma, found.Penalty)
	}
	if labels != nil {
		r.score()
		j.warnOfStrangers(found.Classes, labels)
	}
	return j.print(r)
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
func (j *classifyJob) warnOfStrangers(classes, test []string) {
	strangers := slices.DeleteFunc(slices.Clone(test), func(label string) bool { return slices.Contains(classes, label) })
	if len(strangers) > 0 {
		j.Warn("no training item has the label of %d of the %d test items (such as %q), so they count as errors; --labels says where a table's labels are",
			len(strangers), len(test), strangers[0])
	}
}

func (r classifyResult) text(w io.Writer) {
	scored := r.K != 1 // A single neighbour has all the votes.
	line := func(name, prediction, score string, rest ...string) {
		if cells := []string{name, prediction}; scored {
			row(w, append(append(cells, score), rest...)...)
		} else {
			row(w, append(cells, rest...)...)
		}
	}
	if r.Labels == nil {
		line("item", "prediction", "score")
	} else {
		line("item", "prediction", "score", "label")
	}
	for i, prediction := range r.Predictions {
		var rest []string
		if r.Labels != nil {
			if rest = append(rest, r.Labels[i]); prediction != r.Labels[i] {
				rest = append(rest, "wrong")
			}
		}
		line(r.Names[i], prediction, fmt.Sprintf("%.3f", slices.Max(r.Scores[i])), rest...)
	}
	if r.Labels != nil {
		fmt.Fprintf(w, "\n%s in %d, accuracy %s\n", app.Count(*r.Errors, "error"), r.Total, percent(*r.Accuracy))
	}
}
