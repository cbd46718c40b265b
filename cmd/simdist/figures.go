package main

import (
	"context"
	"fmt"
	"io"
	"path/filepath"
	"strings"

	"gonum.org/v1/gonum/mat"

	"github.com/simdist/simdist/dataset"
	"github.com/simdist/simdist/grid"
	"github.com/simdist/simdist/internal/app/explain"
	"github.com/simdist/simdist/internal/app/plot"
	"github.com/simdist/simdist/model"
)

var plotTypes = []string{string(plot.PNG), string(plot.SVG)}

// draw writes a figure in the format that the path names.
func (a *app) draw(ctx context.Context, path string, figure plot.Figure) error {
	return a.write(ctx, path, func(w io.Writer) error { return plot.Write(w, plot.Format(extension(path)), figure) })
}

// title names a metric and its parameters, as in "kdiff: window 20, alpha 0.2".
func title(m model.Model) string {
	flags := flagsFor(m, func(v float64) string { return fmt.Sprintf("%.3g", v) })
	if flags == "" {
		return m.Metric
	}
	return m.Metric + " (" + strings.ReplaceAll(flags[len("--"):], " --", ", ") + ")"
}

func (s *setup[T]) heatMap(distances mat.Matrix, rows, columns plot.Items) plot.Matrix {
	return plot.Matrix{Title: title(s.fit.Model), Measure: "distance", Values: distances, Rows: rows, Columns: columns}
}

// byLabel describes an edge of a heat map, ordered by the set's labels.
func byLabel[T grid.Float](set dataset.Set[T]) plot.Items {
	items := plot.Items{Title: "items of " + filepath.Base(set.Path), Names: set.Names, Groups: set.Labels}
	if set.Labels != nil {
		items.Title += ", by label"
	}
	return items
}

func (s *setup[T]) explanation(r explainResult, account explain.Account) plot.Explanation {
	side := func(set dataset.Set[T], scores grid.Grid[float64]) plot.Side {
		return plot.Side{Name: set.Path, Item: grid.Convert[float64](set.Items[0]), Scores: scores}
	}
	figure := plot.Explanation{
		Title:   fmt.Sprintf("%s: distance %.4g", title(s.fit.Model), r.Distance),
		A:       side(s.sets[0], account.OnA),
		B:       side(s.sets[1], account.OnB),
		Measure: r.terms.curve, Difference: account.Difference, Path: account.Path,
	}
	if s.fit.Model.Uses("window") { // The other metrics' matches are mere blocks.
		for _, m := range account.Matches {
			figure.Matches = append(figure.Matches, plot.Match{A: plot.Span(m.A), B: plot.Span(m.B)})
		}
	}
	return figure
}

func spectra(m model.Model) (plot.Spectra, error) {
	filter, err := m.Spectrum.Filter()
	weights := grid.Grid[float64]{Shape: m.Spectrum.Shape, Data: m.Spectrum.Weights}
	return plot.Spectra{Title: title(m), Metrics: []plot.Spectrum{{Weights: weights, Filter: filter}}}, err
}
