package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"slices"
	"strconv"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/simdist/simdist/dataset"
	"github.com/simdist/simdist/grid"
	"github.com/simdist/simdist/internal/app"
	"github.com/simdist/simdist/internal/base/catalog"
	"github.com/simdist/simdist/model"
	"github.com/simdist/simdist/tune"
)

type compareJob struct {
	job
	classifier
	metrics  []string
	task     string
	protocol tune.Protocol
	seed     uint64
}

type compareResult struct {
	Task          string    `json:"task"`
	Splits        int       `json:"splits"`
	Seed          uint64    `json:"seed"`
	TrainPerClass int       `json:"train_per_class,omitzero"`
	TrainSize     int       `json:"train_size,omitzero"`
	K             int       `json:"k,omitzero"`
	Tune          bool      `json:"tune"`
	Results       []outcome `json:"results"`
}

// An outcome is how one metric did. Its parameters are those of the most splits.
type outcome struct {
	setting
	Classifier string  `json:"classifier,omitzero"`
	Accuracy   float64 `json:"accuracy"`
	Spread     float64 `json:"spread"`
	Errors     int     `json:"errors"`
	Total      int     `json:"total"`
	Seconds    float64 `json:"seconds"`
	Trials     []trial `json:"trials"`
	flags      string
}

type trial struct {
	Parameters values `json:"parameters"`
	Errors     int    `json:"errors"`
	Total      int    `json:"total"`
}

func newCompare(a *program) *cobra.Command {
	j := &compareJob{job: newJob(a), task: "classify"}
	cmd := &cobra.Command{
		Use:   "compare SET --metrics A,B",
		Short: "Compare metrics on random splits of a labelled set",
		Long: `Split a labelled set at random, many times, into a training part and a test part.
Each metric learns or is tuned on the one, and classifies or clusters the other.
All the metrics see the same splits, and a parameter goes to those that use it.`,
		Example: `  simdist compare faces/ --resize 28x23 --metrics ed,imed,tdml --train-per-class 2
  simdist compare series.npz --metrics mkmmd,kdiff,dtw --tune --task cluster --train-size 10`,
		Args: arguments(1, 1),
		RunE: a.action(either(a, j, runCompare[float32], runCompare[float64])),
	}
	addFlags(cmd, ownFlags, func(f *pflag.FlagSet) {
		p := &j.protocol
		f.Var(app.Choice(&j.task, "classify", "cluster"), "task", "what is done with the test part (default classify)")
		f.Var(app.Plain(&p.Splits, "N", app.AtLeast(1)), "splits", "how many splits to try (default 20)")
		f.Var(app.Plain(&p.TrainPerClass, "N", app.AtLeast(1)), "train-per-class", "train on N items of each class")
		f.Var(app.Plain(&p.TrainSize, "N", app.AtLeast(1)), "train-size", "train on N items, shared among the classes (default half the set)")
		f.Var(app.Plain(&j.seed, "N", parseSeed), "seed", "decides the splits (default 0)")
		j.define(f)
	})
	addFlags(cmd, metricFlags, func(f *pflag.FlagSet) {
		f.Var(app.Plain(&j.metrics, "A,B", app.ListOf(app.ParseMetric)), "metrics", "any of "+app.Enumerate(model.Metrics(), "and"))
	})
	complete(cmd, "metrics", completeMetrics)
	addFlags(cmd, metricFlags, j.ParameterFlags)
	addFlags(cmd, inputFlags, j.InputFlags)
	cmd.Flags().Lookup("model").Usage = "also try the metric in a file that learn wrote, as it is"
	alias(cmd, "metric", "metrics")
	return cmd
}

// parseSeed takes any whole number.
func parseSeed(text string) (uint64, error) {
	digits, negative := strings.CutPrefix(text, "-")
	seed, err := strconv.ParseUint(digits, 10, 64)
	if err != nil {
		return 0, errors.New("it must be a whole number")
	}
	if negative {
		seed = -seed
	}
	return seed, nil
}

// completeMetrics completes the last name of a list.
func completeMetrics(_ *cobra.Command, _ []string, typed string) ([]string, cobra.ShellCompDirective) {
	lists := model.Metrics()
	for i, name := range lists {
		lists[i] = typed[:strings.LastIndex(typed, ",")+1] + name
	}
	return lists, cobra.ShellCompDirectiveNoFileComp | cobra.ShellCompDirectiveNoSpace
}

// check completes the protocol, and refuses flags that contradict each other.
func (j *compareJob) check() error {
	p := &j.protocol
	p.Classifier, p.Neighbors = j.name, j.k
	if j.task == "cluster" {
		p.Task = tune.Cluster
	}
	switch {
	case j.metrics == nil && j.ModelPath == "":
		return app.Usagef("say what to compare, as in --metrics ed,imed,tdml; the metrics are %s", app.Enumerate(model.Metrics(), "and"))
	case p.TrainPerClass > 0 && p.TrainSize > 0:
		return app.Usagef("--train-per-class and --train-size both size the training part: give one")
	case p.Task == tune.Cluster && p.Neighbors > 0:
		return app.Usagef("-k counts the neighbours that vote, and --task cluster makes a cluster for each class: leave -k out")
	case p.Task == tune.Cluster && p.Classifier != "":
		return app.Usagef("--task cluster has no classifier: leave --classifier out")
	}
	for _, name := range j.Given() {
		if !slices.ContainsFunc(catalog.Parameters, func(p catalog.Parameter) bool { return p.Name == name }) {
			continue
		}
		if !slices.ContainsFunc(j.metrics, func(metric string) bool { return model.Model{Metric: metric}.Uses(name) }) {
			return app.Usagef("none of the metrics compared uses --%s", name)
		}
	}
	return app.Usage(p.Validate())
}

// models returns those of --metrics, and then that of --model.
func (j *compareJob) models(ctx context.Context) ([]model.Model, error) {
	if j.metrics == nil {
		m, err := j.Model(ctx)
		return []model.Model{m}, err
	}
	var models []model.Model
	for _, name := range j.metrics {
		m, err := j.Named(ctx, name, j.Parameters.For(name))
		if err != nil {
			return nil, err
		}
		models = append(models, m)
	}
	if j.ModelPath == "" {
		return models, nil
	}
	m, err := j.Load()
	return append(models, m), err
}

func runCompare[T grid.Float](ctx context.Context, j *compareJob, args []string) error {
	if err := j.check(); err != nil {
		return err
	}
	models, err := j.models(ctx)
	if err != nil {
		return err
	}
	ridge := false
	for _, m := range models {
		c, err := j.under(m)
		if err != nil {
			return err
		}
		ridge = ridge || c.name == catalog.Ridge
	}
	s, err := app.Read[T](ctx, j.Request, models[0], dataset.Source{Path: args[0], Role: dataset.AsLabeledSet})
	if err != nil {
		return err
	}
	if j.ModelPath != "" {
		j.Note("%s is used as it is: if it was learned on these items, its accuracy is too high", j.ModelPath)
	}
	set := s.Sets[0]
	j.Shortcuts("fewer --splits")
	if err := s.Admit(models, j.need(set.Labels, ridge)); err != nil {
		return err
	}
	outcomes, err := tune.Compare(ctx, models, set.Items, set.Labels, j.protocol,
		tune.Options{Search: j.Tune, Seed: j.seed, Progress: j.Progress("comparing")})
	if err != nil {
		return s.AnnotateIn(culprit(models, err), err, s.Sets)
	}
	for _, o := range outcomes {
		if catalog.Lookup(o.Model.Metric).AnySize { // The others draw no advice.
			items, err := model.Prepare(o.Model.Preparation, set.Items)
			if err != nil {
				return err
			}
			s.Advise(ctx, o.Model, items)
		}
	}
	return j.print(j.result(outcomes))
}

// need returns what a split takes to cluster its test part, or to fit the ridge
// classifier to its training part.
func (j *compareJob) need(labels []string, ridge bool) app.Need {
	n, classes := len(labels), len(app.Classes(labels))
	training := min(cmp.Or(j.protocol.TrainSize, min(j.protocol.TrainPerClass, n)*classes, n/2), n)
	switch {
	case j.task == "cluster":
		return clusteringNeed(n-training, classes)
	case ridge:
		return app.RidgeNeed(training)
	}
	return app.Need{}
}

// culprit returns the model that an error of tune.Compare starts by naming.
func culprit(models []model.Model, err error) model.Model {
	i := slices.IndexFunc(models, func(m model.Model) bool { return strings.HasPrefix(err.Error(), m.Metric+":") })
	return models[max(i, 0)]
}

func (j *compareJob) result(outcomes []tune.Outcome) compareResult {
	p := j.protocol
	r := compareResult{
		Task: j.task, Splits: len(outcomes[0].Trials), Seed: j.seed,
		TrainPerClass: p.TrainPerClass, TrainSize: p.TrainSize, Tune: j.Tune,
	}
	if p.Task == tune.Classify {
		r.K = cmp.Or(p.Neighbors, 1)
	}
	for i, o := range outcomes {
		out := outcome{j.describe(o.Model), o.Classifier, o.Accuracy, o.Spread, o.Errors, o.Total, o.Elapsed.Seconds(), nil, j.flagsLine(o.Model, short)}
		if i < len(j.metrics) {
			out.Model = ""
		} else {
			out.flags = "--model " + out.Model
		}
		if o.Classifier == catalog.Ridge {
			out.flags = strings.TrimSpace(out.flags + " --classifier ridge")
		}
		for _, t := range o.Trials {
			out.Trials = append(out.Trials, trial{j.values(t.Parameters), t.Errors, t.Total})
		}
		r.Results = append(r.Results, out)
	}
	return r
}

func (r compareResult) text(w io.Writer) {
	heading := "parameters"
	if r.Tune {
		heading = "parameters on most splits"
	}
	row(w, "metric", "accuracy", "spread", "errors", "time", heading)
	for _, o := range r.Results {
		cells := []string{o.Metric, percent(o.Accuracy), "±" + percent(o.Spread),
			fmt.Sprintf("%d of %d", o.Errors, o.Total), fmt.Sprintf("%.3f s", o.Seconds), cmp.Or(o.flags, "none")}
		row(w, cells...)
	}
}
