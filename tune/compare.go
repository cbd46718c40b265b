package tune

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"time"

	"gonum.org/v1/gonum/stat"

	"github.com/simdist/simdist/grid"
	"github.com/simdist/simdist/internal/base/catalog"
	"github.com/simdist/simdist/model"
)

// A Task is what is done with the test part of a split.
type Task int

const (
	// Classify labels each test item by its nearest training items, or by kernel
	// ridge regression.
	Classify Task = iota
	// Cluster groups the test items by k-medoids, with a cluster for each class
	// among them, and counts the errors under the best matching of
	// clusters to labels.
	Cluster
)

// A Protocol says how a labelled set is split and what is asked of a metric.
// The zero value is 20 splits in half, with each metric's own classifier.
type Protocol struct {
	Task Task
	// Splits is the number of random splits; 0 means 20.
	Splits int
	// TrainPerClass is the number of training items of each class. TrainSize
	// is their number in all, shared among the classes in proportion, with one
	// at least for each. At most one of the two is set.
	TrainPerClass, TrainSize int
	// Neighbors is how many training items vote in [Classify]; 0 means 1.
	Neighbors int
	// Classifier is "nn" for that vote, or "ridge" for package ridge, which needs
	// a metric that gives a kernel. "" means ridge for mkmmd, unless Neighbors
	// is set, and otherwise the vote.
	Classifier string
}

// An Outcome is how one metric did.
type Outcome struct {
	// Model has the parameters that most splits used. It holds nothing of what
	// tdml or xnz learned, which differs from split to split.
	Model model.Model
	// Classifier is the one that was used, or "" for [Cluster].
	Classifier string
	// Errors and Total count the test items of all the splits.
	Errors, Total int
	// Accuracy is 1 − Errors/Total, and Spread its sample standard deviation
	// over the splits, or 0 for a single split.
	Accuracy, Spread float64
	// Elapsed is the wall time taken, with learning and searching.
	Elapsed time.Duration
	Trials  []Trial
}

// A Trial is how one metric did on one split.
type Trial struct {
	Parameters    model.Parameters
	Errors, Total int
}

// Compare tries each model on the same stratified random splits, and returns
// their outcomes in order. On each split a model is fitted as by [Fit], from
// the labels of the training part alone. What needs no labels (the channels'
// deviations, the mask, the windows to try, the spacing and the weights of untuned
// terms) comes from the whole set, so
// that splits at one setting share their distances.
func Compare[T grid.Float](ctx context.Context, models []model.Model, items []grid.Grid[T], labels []string, p Protocol, o Options) ([]Outcome, error) {
	if err := cmp.Or(p.Validate(), o.validate()); err != nil {
		return nil, err
	}
	weights, classifiers := make([]float64, len(models)), make([]string, len(models))
	for i, m := range models {
		if err := m.Validate(); err != nil {
			return nil, err
		}
		metric := catalog.Lookup(m.Metric)
		weights[i] = metric.Cost
		if p.Task == Classify {
			var err error
			if classifiers[i], err = metric.ChooseClassifier(p.Classifier, p.Neighbors); err != nil {
				return nil, err
			}
		}
	}
	if len(labels) != len(items) {
		return nil, errLabels("a comparison", len(labels), len(items))
	}
	splits, err := p.split(labels, o.Seed)
	if err != nil {
		return nil, err
	}
	work := newProgress(o.Progress)
	outcomes := make([]Outcome, len(models))
	for i, part := range work.divide(weights...) {
		start := time.Now()
		p.Classifier = classifiers[i]
		f, err := newFitter(models[i], items, labels, o)
		if err == nil {
			outcomes[i], err = f.compare(ctx, p, splits, part)
		}
		if err != nil {
			return nil, fmt.Errorf("%s: %w", models[i].Metric, err)
		}
		outcomes[i].Classifier, outcomes[i].Elapsed = p.Classifier, time.Since(start)
	}
	work.finish()
	return outcomes, nil
}

// Validate returns an error if the protocol is wrong whatever the items.
func (p Protocol) Validate() error {
	switch {
	case p.Task != Classify && p.Task != Cluster:
		return fmt.Errorf("unknown task %d: the tasks are Classify and Cluster", p.Task)
	case p.Splits < 0 || p.Splits > maxSplits:
		return fmt.Errorf("%d splits: their number must be from 1 to %d", p.Splits, maxSplits)
	case p.TrainPerClass < 0 || p.TrainSize < 0:
		return fmt.Errorf("%d training items: their number must be positive", min(p.TrainPerClass, p.TrainSize))
	case p.TrainPerClass > 0 && p.TrainSize > 0:
		return errors.New("the training part has both a size for each class and a size in all: give one")
	case p.Neighbors < 0:
		return fmt.Errorf("%d neighbours: their number must be positive", p.Neighbors)
	case p.Task == Cluster && p.Classifier != "":
		return fmt.Errorf("clustering has no use for the classifier %s: leave it out", p.Classifier)
	}
	_, err := catalog.Metric{Kernel: true}.ChooseClassifier(p.Classifier, p.Neighbors)
	return err
}

const maxSplits = 10_000

func summarize(m model.Model, trials []Trial) Outcome {
	outcome := Outcome{Model: m, Trials: trials}
	accuracies := make([]float64, len(trials))
	for i, t := range trials {
		outcome.Errors += t.Errors
		outcome.Total += t.Total
		accuracies[i] = float64(t.Total-t.Errors) / float64(t.Total)
	}
	outcome.Accuracy = float64(outcome.Total-outcome.Errors) / float64(outcome.Total)
	if len(trials) > 1 {
		outcome.Spread = stat.StdDev(accuracies, nil)
	}
	return outcome
}
