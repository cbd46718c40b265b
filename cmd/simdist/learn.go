package main

import (
	"context"
	"fmt"
	"io"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/simdist/simdist/dataset"
	"github.com/simdist/simdist/grid"
	"github.com/simdist/simdist/internal/app"
)

type learnJob struct {
	job
	output, plot string
}

type learnResult struct {
	setting
	Output     string   `json:"output"`
	Items      int      `json:"items"`
	J0         *float64 `json:"j0,omitzero"`         // of tdml
	Directions int      `json:"directions,omitzero"` // of xnz
	Tuning     *tuning  `json:"tuning,omitzero"`
	flags      string
}

// A tuning tells how the chosen setting did on the training items.
type tuning struct {
	Settings int     `json:"settings"`
	Items    int     `json:"items"`
	LOO      float64 `json:"loo"`
	MAP      float64 `json:"map"`
	Margin   float64 `json:"margin"`
}

func newLearn(a *program) *cobra.Command {
	j := &learnJob{job: newJob(a)}
	j.Tune = true
	cmd := &cobra.Command{
		Use:   "learn SET -o MODEL",
		Short: "Learn or tune a metric from labelled items, and save it",
		Long: `Fit tdml or xnz to a labelled set, or tune the parameters of another metric that
were not given. The model also records --resize, --gray and --scale, and the
other commands apply all of it with --model. With --tune=false the defaults are
saved, which needs no labels.`,
		Example: `  simdist learn faces/ --metric tdml --resize 28x23 -o faces.json --plot filter.png
  simdist learn GunPoint_TRAIN.tsv --metric mkmmd -o gun.json`,
		Args: arguments(1, 1),
		RunE: a.action(either(a, j, runLearn[float32], runLearn[float64])),
	}
	addFlags(cmd, ownFlags, func(f *pflag.FlagSet) {
		f.VarP(app.Plain(&j.output, "MODEL", app.ParsePath), "output", "o", "the model file to write, which is JSON")
		f.Var(app.Plain(&j.plot, "FILE", fileOfType(plotTypes...)), "plot", "tdml: draw the spectrum and the filter to a .png or .svg")
	})
	require(cmd, "output")
	j.addFlags(cmd)
	return cmd
}

func runLearn[T grid.Float](ctx context.Context, j *learnJob, args []string) error {
	m, err := j.Model(ctx, j.output, j.plot)
	if err != nil {
		return err
	}
	if j.plot != "" && m.Metric != "tdml" {
		return app.Usagef("--plot draws the spectrum that tdml learns, and %s has none", m.Metric)
	}
	s, err := app.ReadSets[T](ctx, j.Request, m, dataset.AsSet, args...)
	if err == nil {
		s.Tiled = true
		err = s.Fit(ctx)
	}
	if err != nil {
		return err
	}
	m = s.Result.Model
	if err := j.Write(ctx, j.output, m.Write); err != nil {
		return err
	}
	if j.plot != "" {
		figure, err := j.spectra(m)
		if err == nil {
			err = j.draw(ctx, j.plot, figure)
		}
		if err != nil {
			return err
		}
	}
	r := learnResult{setting: j.describe(s.Result.Model), Output: j.output, Items: len(s.Sets[0].Items), flags: j.flagsLine(m, app.Exact)}
	switch fit := s.Result; {
	case m.Spectrum != nil:
		r.J0 = &m.Spectrum.J0
	case m.Projection != nil:
		r.Directions = len(m.Projection.Basis)
	case fit.Settings > 0:
		r.Tuning = &tuning{fit.Settings, fit.Items, fit.Score.LOO, fit.Score.MAP, fit.Score.Margin}
	}
	return j.print(r)
}

func (r learnResult) text(w io.Writer) {
	row(w, "model", r.Output)
	row(w, "metric", r.Metric)
	if r.flags != "" {
		row(w, "parameters", r.flags)
	}
	for i, term := range r.Parameters.Terms {
		row(w, fmt.Sprint("term ", i+1), termText(term)+", weight "+short(term.Weight))
	}
	switch t := r.Tuning; {
	case r.J0 != nil:
		row(w, "J0", short(*r.J0)+" (mean squared distance within classes over that between them)")
	case r.Directions > 0:
		row(w, "directions", fmt.Sprint(r.Directions))
	case t != nil:
		row(w, "tried", fmt.Sprintf("%s on %s", app.Count(t.Settings, "setting"), app.Count(t.Items, "item")))
		row(w, "score", fmt.Sprintf("leave-one-out %s, mean average precision %s", percent(t.LOO), percent(t.MAP)))
	}
}
