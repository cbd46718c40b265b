package main

import (
	"cmp"
	"context"
	"io"
	"path/filepath"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/simdist/simdist/dataset"
	"github.com/simdist/simdist/grid"
	"github.com/simdist/simdist/internal/app"
	"github.com/simdist/simdist/internal/app/plot"
	"github.com/simdist/simdist/internal/base/num"
	"github.com/simdist/simdist/model"
)

var plotTypes = []string{string(plot.PNG), string(plot.SVG)}

// mostCloseUps is how many findings of a kind a picture shows at their own scale.
const mostCloseUps = 6

// addPlotFlag gives cmd an -o that takes a picture, under both of its names.
func addPlotFlag(cmd *cobra.Command, path *string, name, usage string) {
	addFlags(cmd, ownFlags, func(f *pflag.FlagSet) {
		f.VarP(app.Plain(path, "FILE", fileOfType(plotTypes...)), name, "o", usage+" to a .png or .svg")
	})
	alias(cmd, map[string]string{"plot": "output", "output": "plot"}[name], name)
}

// draw writes a figure in the format that the path names.
func (a *program) draw(ctx context.Context, path string, figure plot.Figure) error {
	return a.session.Write(ctx, path, func(w io.Writer) error { return plot.Write(w, plot.Format(extension(path)), figure) })
}

// report draws a figure if the path names one, and prints the result.
func (a *program) report(ctx context.Context, r result, path string, figure func() plot.Figure) error {
	if path != "" {
		if err := a.draw(ctx, path, figure()); err != nil {
			return err
		}
	}
	return a.print(r)
}

func (j job) flagsLine(m model.Model, number func(float64) string) string {
	return strings.Join(j.FlagsFor(m, number), " ")
}

// title names a metric and its parameters, as in "kdiff (window 20, alpha 0.2)".
func (j job) title(m model.Model) string {
	flags := j.FlagsFor(m, rough)
	if flags == nil {
		return m.Metric
	}
	return m.Metric + " (" + app.Join(flags, ", ", func(flag string) string { return flag[len("--"):] }) + ")"
}

func termText(t model.Term) string {
	text := "window " + app.Shape(t.Window) + ", bandwidth " + rough(t.Bandwidth)
	if t.ZNorm {
		text += ", znorm"
	}
	if t.Reach != nil {
		text += ", reach " + app.Shape(t.Reach)
	}
	return text
}

// byLabel describes an edge of a heat map, ordered by the set's labels.
func byLabel[T grid.Float](set dataset.Set[T]) plot.Items {
	items := plot.Items{Title: "items of " + filepath.Base(set.Path), Names: set.Names, Groups: set.Labels}
	if set.Labels != nil {
		items.Title += ", by label"
	}
	return items
}

// side returns an item of a set, with its times, for an explanation.
func side[T grid.Float](set dataset.Set[T], i int) plot.Side {
	s, t := plot.Side{Name: set.Names[i], Item: grid.Convert[float64](set.Items[i])}, timesOf(set, i)
	if len(set.Items) == 1 {
		s.Name = set.Path
	}
	s.Times = plot.Times{Name: t.Name, Dated: t.Dated, Values: t.Values}
	return s
}

// whole returns an item of a set for a close-up.
func whole[T grid.Float](set dataset.Set[T], i int) plot.Excerpt {
	return plot.Excerpt{Name: set.Names[i], Item: grid.Convert[float64](set.Items[i])}
}

// excerpt returns a part of an item for a close-up, named by where it starts.
func excerpt[T grid.Float](item grid.Grid[T], s span, prefix string) plot.Excerpt {
	item.Data, item.Shape = num.Crop(item.Data, item.Shape, s.Start, s.End)
	return plot.Excerpt{Name: prefix + cmp.Or(s.From, s.indices()), Item: grid.Convert[float64](item)}
}

func (j job) spectra(m model.Model) (plot.Spectra, error) {
	filter, err := m.Spectrum.Filter()
	weights := grid.Grid[float64]{Shape: m.Spectrum.Shape, Data: m.Spectrum.Weights}
	return plot.Spectra{Title: j.title(m), Metrics: []plot.Spectrum{{Weights: weights, Filter: filter}}}, err
}
