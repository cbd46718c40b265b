package main

import (
	"context"
	"fmt"
	"path/filepath"

	"github.com/simdist/simdist/bench/internal/experiment"
	"github.com/simdist/simdist/bench/internal/markdown"
	"github.com/simdist/simdist/dataset"
	"github.com/simdist/simdist/model"
	"github.com/simdist/simdist/tdml"
	"github.com/simdist/simdist/tune"
)

var paperModels = []model.Model{{Metric: "ed"}, {Metric: "imed"}, {Metric: "ged"}, {Metric: "xnz"}, {Metric: "tdml"}}

// readFaces returns the sets of faces that are there.
func (l lab) readFaces(ctx context.Context) (names []string, sets []experiment.Set, err error) {
	type source struct {
		name, path string
		shape      []int
	}
	sources := []source{
		{"ORL", filepath.Join(l.data, "orl"), []int{28, 23}},
		{"UMIST", filepath.Join(l.data, "umist.npz"), []int{28, 23}},
	}
	if l.yale != "" {
		sources = append(sources, source{"Yale", l.yale, []int{40, 30}})
	}
	for _, s := range sources {
		if s.path != l.yale && absent(s.path) {
			continue
		}
		set, err := read(ctx, s.path, s.shape)
		if err != nil {
			return nil, nil, err
		}
		names, sets = append(names, s.name), append(sets, set)
	}
	return names, sets, nil
}

// faces prints Table 2, and what TDML's options do to it.
func (l lab) faces(ctx context.Context) error {
	names, sets, err := l.readFaces(ctx)
	if err != nil {
		return err
	}
	markdown.Table(l.out, fmt.Sprintf("Table 2: percent recognised, mean ± deviation over %d splits.", l.splits),
		"faces", "ed", "imed", "ged", "xnz", "tdml")
	if err := l.recognize(ctx, paperModels, "nn", names, sets); err != nil {
		return err
	}

	headings := []string{"faces", "ratio"}
	variants := []model.Model{{Metric: "tdml", Parameters: model.Parameters{Rule: new(string(tdml.Ratio))}}}
	for _, shrink := range []float64{0, 0.03, 0.1, 0.3, 1, 3} {
		headings = append(headings, fmt.Sprint("λ = ", shrink))
		variants = append(variants, model.Model{Metric: "tdml", Parameters: model.Parameters{Shrink: new(shrink)}})
	}
	markdown.Table(l.out, "The same for tdml's rules.", headings...)
	return l.recognize(ctx, variants, "nn", names, sets)
}

// recognize prints a row for each set: it trains on two images of each person,
// and names the others.
func (l lab) recognize(ctx context.Context, models []model.Model, classifier string, names []string, sets []experiment.Set) error {
	for i, set := range sets {
		outcomes, err := tune.Compare(ctx, models, set.Items, set.Labels, tune.Protocol{Splits: l.splits, TrainPerClass: 2, Classifier: classifier}, tune.Options{})
		if err != nil {
			return fmt.Errorf("%s: %w", names[i], err)
		}
		var cells []string
		for _, o := range outcomes {
			cells = append(cells, fmt.Sprintf("%.1f ± %.1f", 100*o.Accuracy, 100*o.Spread))
		}
		markdown.Row(l.out, names[i], cells...)
	}
	return nil
}

// read returns a labelled set of grey images, resized unless shape is nil.
func read(ctx context.Context, path string, shape []int) (dataset.Set[float64], error) {
	sets, err := dataset.Read[float64](ctx, dataset.Options{Gray: true, Resize: shape}, dataset.Source{Path: path, Role: dataset.AsLabeledSet})
	if err != nil {
		return dataset.Set[float64]{}, err
	}
	return sets[0], nil
}
