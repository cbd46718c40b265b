package main

import (
	"github.com/spf13/cobra"

	"github.com/simdist/simdist/internal/app"
	"github.com/simdist/simdist/model"
)

// A job holds the flags of the commands that read items and measure them.
type job struct {
	*program
	*app.Request
}

func newJob(a *program) job { return job{a, &app.Request{Session: a.session}} }

// addFlags gives cmd the metric flags and the input flags.
func (j job) addFlags(cmd *cobra.Command) {
	addFlags(cmd, metricFlags, j.MetricFlag)
	complete(cmd, "metric", cobra.FixedCompletions(model.Metrics(), cobra.ShellCompDirectiveNoFileComp))
	addFlags(cmd, metricFlags, j.ParameterFlags)
	addFlags(cmd, inputFlags, j.InputFlags)
}

// A setting is the part of every JSON result that lets the run be repeated.
type setting struct {
	Metric     string     `json:"metric"`
	Parameters parameters `json:"parameters"`
	Model      string     `json:"model,omitzero"`
	Precision  string     `json:"precision"`
}

type parameters struct {
	values
	model.Preparation
}

// values has the file of the weights in their place, since they are as large as
// an item.
type values struct {
	model.Parameters
	Weights string `json:"weights,omitzero"`
	Masked  int    `json:"masked,omitzero"`
}

func (j job) values(p model.Parameters) values {
	v := values{Parameters: p, Masked: app.Masked(model.Model{Parameters: p})}
	if p.Weights != nil {
		v.Weights = j.WeightsPath
	}
	return v
}

func (j job) describe(m model.Model) setting {
	s := setting{m.Metric, parameters{j.values(m.Parameters), m.Preparation}, j.ModelPath, "float64"}
	if j.float32 {
		s.Precision = "float32"
	}
	return s
}
