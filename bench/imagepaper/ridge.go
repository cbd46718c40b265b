package main

import (
	"context"
	"fmt"
	"strconv"

	"github.com/simdist/simdist/bench/internal/experiment"
	"github.com/simdist/simdist/bench/internal/markdown"
	"github.com/simdist/simdist/dataset"
	"github.com/simdist/simdist/model"
)

// These two are our additions to the paper, which leaves its kernel machine to
// other software.

// ridge prints Table 2 under the ridge classifier, on the same splits.
func (l lab) ridge(ctx context.Context) error {
	names, sets, err := l.readFaces(ctx)
	if err != nil {
		return err
	}
	markdown.Table(l.out, fmt.Sprintf("Percent recognised by the ridge classifier, mean ± deviation over %d splits.", l.splits),
		"faces", "ed", "imed", "ged", "xnz", "tdml")
	return l.recognize(ctx, paperModels, "ridge", names, sets)
}

// usps prints the errors on the USPS digits. MMD's setting was picked by hand.
func (l lab) usps(ctx context.Context) error {
	parts, err := experiment.Read(ctx, dataset.Options{}, dataset.AsLabeledSet, l.data, "usps_train.npz", "usps_test.npz")
	if err != nil {
		return err
	}
	mmd := model.Model{Metric: "mmd", Parameters: model.Parameters{Window: []int{3}, Bandwidth: new(0.35), Reach: []int{3}}}
	markdown.Table(l.out, fmt.Sprintf("Errors in %d digits.", len(parts[1].Items)), "metric", "classifier", "errors")
	for _, m := range []experiment.Method{
		{Model: model.Model{Metric: "imed"}, Classifier: "nn"},
		{Model: model.Model{Metric: "imed"}, Classifier: "ridge"},
		{Model: mmd, Classifier: "ridge"},
	} {
		wrong, err := m.Errors(ctx, parts[0], parts[1])
		if err != nil {
			return err
		}
		markdown.Row(l.out, m.Model.Metric, m.Classifier, strconv.Itoa(wrong))
	}
	return nil
}
