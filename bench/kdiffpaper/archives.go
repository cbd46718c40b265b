package main

import (
	"context"
	"fmt"
	"io/fs"
	"math"
	"os"
	"path"
	"slices"
	"strconv"
	"strings"

	"gonum.org/v1/gonum/interp"

	"github.com/simdist/simdist/bench/internal/experiment"
	"github.com/simdist/simdist/bench/internal/markdown"
	"github.com/simdist/simdist/dataset"
	"github.com/simdist/simdist/grid"
	"github.com/simdist/simdist/model"
)

// archives classifies each set's test part by the nearest training item.
func (l lab) archives(ctx context.Context) error {
	files, err := fs.Glob(os.DirFS(l.data), "u[ce][ra]/*_TRAIN.*")
	if err != nil || files == nil {
		return fmt.Errorf("no sets under ucr or uea in %s: %w", l.data, fs.ErrNotExist)
	}
	entries := []struct {
		metric string
		search bool
	}{{"ed", false}, {"dtw", false}, {"dtw", true}, {"kdiff", true}, {"mmd", true}, {"mpdist", true}}
	markdown.Table(l.out, "Errors of the nearest neighbour.", "set", "test items", "Euclidean", "DTW", "DTW, tuned", "kdiff", "MMD", "MPdist")
	rates := make([]float64, len(entries))
	for _, file := range files {
		parts, err := experiment.Read(ctx, dataset.Options{}, dataset.AsLabeledSet, l.data, file, strings.Replace(file, "_TRAIN.", "_TEST.", 1))
		if err != nil {
			return err
		}
		train, test := parts[0], parts[1]
		cells := []string{strconv.Itoa(len(test.Items))}
		for i, e := range entries {
			wrong, err := classify(ctx, model.Model{Metric: e.metric}, e.search, train, test)
			if err != nil {
				return fmt.Errorf("%s, %s: %w", file, e.metric, err)
			}
			cells = append(cells, strconv.Itoa(wrong))
			rates[i] += float64(wrong) / float64(len(test.Items)*len(files))
		}
		name, _, _ := strings.Cut(path.Base(file), "_TRAIN.")
		markdown.Row(l.out, name, cells...)
	}
	cells := []string{""}
	for _, rate := range rates {
		cells = append(cells, fmt.Sprintf("%.1f%%", 100*rate))
	}
	markdown.Row(l.out, "mean error rate", cells...)
	return nil
}

// classify returns the errors of a model that is fitted to the training part.
func classify(ctx context.Context, m model.Model, search bool, train, test set) (int, error) {
	// The baselines take no gaps, and the Euclidean distance only one length.
	if !m.Uses("window") {
		train.Items, test.Items = fillGaps(train.Items), fillGaps(test.Items)
	}
	if m.Metric == "ed" {
		m.Preparation.Resize = slices.MaxFunc(train.Items, func(a, b grid.Grid[float64]) int { return a.Shape[0] - b.Shape[0] }).Shape
	}
	return experiment.Method{Model: m, Search: search}.Errors(ctx, train, test)
}

// fillGaps returns copies of the series with straight lines across their gaps.
// A channel with fewer than two values is left for the metric to refuse.
func fillGaps(items []grid.Grid[float64]) (filled []grid.Grid[float64]) {
	for _, item := range items {
		item = grid.Convert[float64](item)
		for c := range item.NumChannels() {
			var places, values, gaps []float64
			for i := c; i < len(item.Data); i += item.NumChannels() {
				if math.IsNaN(item.Data[i]) {
					gaps = append(gaps, float64(i))
				} else {
					places, values = append(places, float64(i)), append(values, item.Data[i])
				}
			}
			var line interp.PiecewiseLinear
			if len(values) >= 2 && line.Fit(places, values) == nil {
				for _, gap := range gaps {
					item.Data[int(gap)] = line.Predict(gap)
				}
			}
		}
		filled = append(filled, item)
	}
	return filled
}
