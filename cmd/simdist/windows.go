package main

import (
	"context"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/simdist/simdist/dataset"
	"github.com/simdist/simdist/grid"
	"github.com/simdist/simdist/internal/app"
	"github.com/simdist/simdist/model"
	"github.com/simdist/simdist/tune"
)

// A windowJob holds the flags of find and profile, whose metric is always the
// Euclidean distance between whole windows.
type windowJob struct {
	job
	znorm  bool
	output string
}

func (j *windowJob) addFlags(cmd *cobra.Command) {
	addFlags(cmd, ownFlags, func(f *pflag.FlagSet) {
		f.BoolVar(&j.znorm, "znorm", false, "compare shapes, whatever their level and gain")
		f.BoolVar(&j.Scale, "scale", false, "divide each channel by its deviation")
	})
	addFlags(cmd, inputFlags, j.InputFlags)
}

// readWindowed reads the sources, and scales them by the last. The run's model
// has a preparation and no metric.
func readWindowed[T grid.Float](ctx context.Context, j *windowJob, sources ...dataset.Source) (*app.Run[T], error) {
	if err := j.Reserve(j.output); err != nil {
		return nil, err
	}
	m := model.Model{Preparation: model.Preparation{Gray: j.Input.Gray, Resize: j.Input.Resize, Scale: j.Scale}}
	s, err := app.Read[T](ctx, j.Request, m, sources...)
	if err != nil || !j.Scale {
		return s, err
	}
	last := len(s.Sets) - 1
	if m.Preparation, s.Sets[last].Items, err = tune.Prepare(m.Preparation, s.Sets[last].Items); err != nil {
		return nil, s.AnnotateIn(m, err, s.Sets[last:])
	}
	if s.Result.Model = m; last > 0 {
		scaled, err := model.Prepare(m.Preparation, s.Sets[0].Items)
		if err != nil {
			return nil, s.AnnotateIn(m, err, s.Sets)
		}
		s.Sets[0].Items = scaled
	}
	return s, nil
}

func (j *windowJob) model(p model.Preparation, window []int) model.Model {
	return model.Model{Metric: "ed", Parameters: model.Parameters{Window: window, ZNorm: &j.znorm}, Preparation: p}
}
