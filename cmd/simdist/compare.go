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
	"github.com/simdist/simdist/model"
	"github.com/simdist/simdist/tune"
)

type compareJob struct {
	job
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
	Accuracy float64 `json:"accuracy"`
	Spread   float64 `json:"spread"`
	Errors   int     `json:"errors"`
	Total    int     `json:"total"`
	Seconds  float64 `json:"seconds"`
	Trials   []trial `json:"trials"`
	flags    string
}

type trial struct {
	Parameters model.Parameters `json:"parameters"`
	Errors     int              `json:"errors"`
	Total      int              `json:"total"`
}

func newCompare(a *app) *cobra.Command {
	j := &compareJob{job: job{app: a}, task: "classify"}
	cmd := &cobra.Command{
		Use:   "compare SET --metrics A,B",
		Short: "Compare metrics on random splits of a labelled set",
		Long: `Split a labelled set at random, many times, into a training part and a test part.
Each metric learns or is tuned on the one, and classifies or clusters the other.
All the metrics see the same splits, and a parameter goes to those that use it.`,
		Example: `  simdist compare faces/ --resize 28x23 --metrics ed,imed,tdml --train-per-class 2
  simdist compare series.npz --metrics kdiff,mmd,dtw --tune --task cluster --train-size 10`,
		Args: arguments(1, 1),
		RunE: a.action(either(a, j, runCompare[float32], runCompare[float64])),
	}
	addFlags(cmd, ownFlags, func(f *pflag.FlagSet) {
		p := &j.protocol
		f.Var(choice(&j.task, "classify", "cluster"), "task", "what is done with the test part (default classify)")
		f.Var(plain(&p.Splits, "N", atLeast(1)), "splits", "how many splits to try (default 20)")
		f.Var(plain(&p.TrainPerClass, "N", atLeast(1)), "train-per-class", "train on N items of each class")
		f.Var(plain(&p.TrainSize, "N", atLeast(1)), "train-size", "train on N items, shared among the classes (default half the set)")
		f.Var(plain(&j.seed, "N", parseSeed), "seed", "decides the splits (default 0)")
		f.VarP(plain(&p.Neighbors, "K", atLeast(1)), "neighbors", "k", "how many neighbours vote (default 1)")
	})
	addFlags(cmd, metricFlags, func(f *pflag.FlagSet) {
		f.Var(plain(&j.metrics, "A,B", listOf(parseMetric)), "metrics", "any of "+enumerate(model.Metrics(), "and"))
	})
	complete(cmd, "metrics", completeMetrics)
	j.addParameterFlags(cmd)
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
	if j.task == "cluster" {
		p.Task = tune.Cluster
	}
	switch {
	case j.metrics == nil && j.modelPath == "":
		return usagef("say what to compare, as in --metrics ed,imed,tdml; the metrics are %s", enumerate(model.Metrics(), "and"))
	case p.TrainPerClass > 0 && p.TrainSize > 0:
		return usagef("--train-per-class and --train-size both size the training part: give one")
	case p.Task == tune.Cluster && p.Neighbors > 0:
		return usagef("-k counts the neighbours that vote, and --task cluster makes a cluster for each class: leave -k out")
	}
	for _, name := range j.parameters.Names() {
		if !slices.ContainsFunc(j.metrics, func(metric string) bool { return model.Model{Metric: metric}.Uses(name) }) {
			return usagef("none of the metrics compared uses --%s", name)
		}
	}
	return usage(p.Validate())
}

// models returns those of --metrics, and then that of --model.
func (j *compareJob) models() ([]model.Model, error) {
	if j.metrics == nil {
		m, err := j.choose()
		return []model.Model{m}, err
	}
	var models []model.Model
	for _, name := range j.metrics {
		m, err := j.named(name, j.parameters.For(name))
		if err != nil {
			return nil, err
		}
		models = append(models, m)
	}
	if j.modelPath == "" {
		return models, nil
	}
	m, err := j.load()
	return append(models, m), err
}

func runCompare[T grid.Float](ctx context.Context, j *compareJob, args []string) error {
	if err := j.check(); err != nil {
		return err
	}
	models, err := j.models()
	if err != nil {
		return err
	}
	s, err := read[T](ctx, &j.job, models[0].Preparation, dataset.AsLabeledSet, dataset.AsLabeledSet, args)
	if err != nil {
		return err
	}
	if j.modelPath != "" {
		j.note("%s is used as it is: if it was learned on these items, its accuracy is too high", j.modelPath)
	}
	set := s.sets[0]
	if j.task == "cluster" {
		if err := j.admit(set.Path, set.Labels); err != nil {
			return err
		}
	}
	outcomes, err := tune.Compare(ctx, models, set.Items, set.Labels, j.protocol,
		tune.Options{Search: j.tune, Seed: j.seed, Progress: j.progress("comparing")})
	if err != nil {
		return s.blameIn(culprit(models, err), err, s.sets)
	}
	for _, o := range outcomes {
		if o.Model.Uses("bandwidth") {
			items, err := model.Prepare(o.Model.Preparation, set.Items)
			if err != nil {
				return err
			}
			advise(ctx, j.console, o.Model, items)
		}
	}
	return j.print(j.result(outcomes))
}

// admit refuses a test part that is too large to cluster.
func (j *compareJob) admit(path string, labels []string) error {
	classes := len(slices.Compact(slices.Sorted(slices.Values(labels))))
	training := cmp.Or(j.protocol.TrainSize, min(j.protocol.TrainPerClass, len(labels))*classes, len(labels)/2)
	return admitClustering(path, max(len(labels)-training, 0), classes)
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
		TrainPerClass: p.TrainPerClass, TrainSize: p.TrainSize, Tune: j.tune,
	}
	if p.Task == tune.Classify {
		r.K = cmp.Or(p.Neighbors, 1)
	}
	for i, o := range outcomes {
		out := outcome{j.describe(o.Model), o.Accuracy, o.Spread, o.Errors, o.Total, o.Elapsed.Seconds(), nil, flagsFor(o.Model, short)}
		if i < len(j.metrics) {
			out.Model = ""
		} else {
			out.flags = "--model " + out.Model
		}
		for _, t := range o.Trials {
			out.Trials = append(out.Trials, trial(t))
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
