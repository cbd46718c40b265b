package main

import (
	"cmp"
	"fmt"
	"os"
	"slices"
	"strconv"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/simdist/simdist/dataset"
	"github.com/simdist/simdist/model"
)

const defaultMetric = "imed"

// A job holds the flags of the commands that read items and measure them.
type job struct {
	*app
	flags *pflag.FlagSet

	metric     string
	parameters model.Parameters
	scale      bool
	tune       bool
	modelPath  string

	input dataset.Options
}

// addFlags gives cmd the metric flags and the input flags.
func (j *job) addFlags(cmd *cobra.Command) {
	addFlags(cmd, metricFlags, func(f *pflag.FlagSet) {
		f.Var(plain(&j.metric, "NAME", parseMetric), "metric",
			fmt.Sprintf("%s (default %s)", enumerate(model.Metrics(), "or"), defaultMetric))
	})
	complete(cmd, "metric", cobra.FixedCompletions(model.Metrics(), cobra.ShellCompDirectiveNoFileComp))
	j.addParameterFlags(cmd)
}

// addParameterFlags is addFlags without --metric.
func (j *job) addParameterFlags(cmd *cobra.Command) {
	j.flags = cmd.Flags()
	addFlags(cmd, metricFlags, j.defineParameters)
	addFlags(cmd, inputFlags, j.defineInput)
}

func (j *job) defineParameters(f *pflag.FlagSet) {
	p := &j.parameters
	f.Var(plain(&p.Sigma, "S[,S...]", parseAxes), "sigma", "imed: the width of the Gaussian, or one for each axis (default 1)")
	f.Var(plain(&p.Decay, "R[,R...]", parseAxes), "decay", "ged: the weight of a neighbour, between 0 and 1 (default 0.6)")
	f.Var(optional(&p.Rule, "fisher|ratio", parseName), "rule", "tdml: how the frequencies are weighed (default fisher)")
	f.Var(optional(&p.Shrink, "L", parseNumber), "shrink", "tdml: the shrinkage of the fisher rule (default 0.3)")
	f.Var(plain(&p.Window, "SHAPE", parseShape), "window", "kdiff, mmd, mpdist: as in 16 or 4x6 (default a tenth of each axis)")
	f.Var(optional(&p.Bandwidth, "H", parseNumber), "bandwidth", "kdiff, mmd: the width of the kernel (default half the windows' spacing)")
	f.Var(optional(&p.Alpha, "A", parseNumber), "alpha", "kdiff, mpdist: the share that must match (default 0.2 and 0.05)")
	f.VarPF(optional(&p.ZNorm, "bool", strconv.ParseBool), "znorm", "",
		"kdiff, mmd, mpdist: give each window mean 0 and deviation 1").NoOptDefVal = "true"
	f.Var(plain(&p.Taper, "T[,T...]", parseAxes), "taper", "kdiff, mmd, mpdist: weigh each window by a Gaussian of this width")
	f.Var(optional(&p.Band, "N", atLeast(0)), "band", "dtw: the Sakoe-Chiba radius (default none)")
	f.BoolVar(&j.scale, "scale", false, "divide each channel by its deviation over the training items")
	f.BoolVar(&j.tune, "tune", j.tune, "pick the parameters that were not given, from the training labels")
	f.Var(plain(&j.modelPath, "FILE", j.parseModelPath), "model", "take the metric and all of the above from a file that learn wrote")
}

func (j *job) defineInput(f *pflag.FlagSet) {
	in := &j.input
	f.Var(plain(&in.Resize, "SHAPE", parseShape), "resize", "bring each item to this shape by area means, as in 28x23 (rows x columns)")
	f.BoolVar(&in.Gray, "gray", false, "average the channels")
	f.Var(choice(&in.Channels, "first", "last"), "channels", "arrays: the axis of an item that holds its channels")
	f.Var(plain(&in.Columns, "A,B", listOf(parseText)), "columns", "tables: the columns to read, by name or by number from 1")
	f.Var(plain(&in.Labels, "NAME", parseText), "labels", "tables: the column of labels, by name, or first, last or none")
	f.Var(choice(&in.Items, "rows", "columns"), "items", "tables: where the items of a set lie")
	f.Var(plain(&in.Shape, "SHAPE", parseShape), "shape", "tables: fold each item to this shape, as in 28x28")
	f.Var(plain(&in.Decimal, "point|comma", parseName), "decimal", "tables: the decimal mark")
	f.Var(choice(&in.Header, "yes", "no"), "header", "tables: whether the first row holds headings")
}

func parseMetric(text string) (string, error) {
	name, _ := parseName(text)
	if !slices.Contains(model.Metrics(), name) {
		return "", fmt.Errorf("the metrics are %s", enumerate(model.Metrics(), "and"))
	}
	return name, nil
}

func (j *job) parseModelPath(path string) (string, error) {
	j.inputs = append(j.inputs, path)
	return parsePath(path)
}

// choose returns the model that the flags describe, which may be partial, once
// it is sure that the outputs can be written.
func (j *job) choose(outputs ...string) (model.Model, error) {
	m, err := j.chosen()
	if err != nil {
		return m, err
	}
	return m, j.reserve(outputs...)
}

func (j *job) chosen() (model.Model, error) {
	if j.modelPath == "" {
		return j.named(cmp.Or(j.metric, defaultMetric), j.parameters)
	}
	for _, name := range append(j.parameters.Names(), "metric", "scale", "tune") {
		if j.flags.Changed(name) {
			return model.Model{}, usagef("--model sets the metric and its parameters, so --%s cannot go with it", name)
		}
	}
	return j.load()
}

// named returns a model of the metric, with the preparation that the flags ask
// for.
func (j *job) named(name string, p model.Parameters) (model.Model, error) {
	m := model.Model{
		Metric:      name,
		Parameters:  p,
		Preparation: model.Preparation{Gray: j.input.Gray, Resize: j.input.Resize, Scale: j.scale},
	}
	return m, usage(m.Validate())
}

// load reads --model. The flags may add to its preparation, but not contradict it.
func (j *job) load() (model.Model, error) {
	file, err := os.Open(j.modelPath)
	if err != nil {
		return model.Model{}, fmt.Errorf("cannot read the model: %w", err)
	}
	defer file.Close() //nolint:errcheck // it was only read
	m, err := model.Read(file)
	if err != nil {
		return m, fmt.Errorf("%s: %w", j.modelPath, err)
	}
	p, resize := &m.Preparation, j.input.Resize
	if p.Resize == nil {
		p.Resize = resize
	} else if resize != nil && !slices.Equal(resize, p.Resize) {
		return m, fmt.Errorf("the model %s resizes its items to %s, not %s: leave --resize out",
			j.modelPath, shapeText(p.Resize), shapeText(resize))
	}
	p.Gray = p.Gray || j.input.Gray
	return m, nil
}

// open returns the parameters of m that tuning would pick.
func open(m model.Model) []string {
	given := m.Parameters.Names()
	return slices.DeleteFunc([]string{"sigma", "decay", "znorm", "window", "bandwidth", "alpha", "band"},
		func(name string) bool { return !m.Uses(name) || slices.Contains(given, name) })
}

// flagsFor returns the flags that give the parameters of m.
func flagsFor(m model.Model, number func(float64) string) string {
	var words []string
	add := func(given bool, flag string, text func() string) {
		if given {
			words = append(words, strings.TrimSpace("--"+flag+" "+text()))
		}
	}
	p, bare := m.Parameters, func() string { return "" }
	add(p.Sigma != nil, "sigma", func() string { return join(p.Sigma, ",", number) })
	add(p.Decay != nil, "decay", func() string { return join(p.Decay, ",", number) })
	add(p.Rule != nil, "rule", func() string { return *p.Rule })
	add(p.Shrink != nil, "shrink", func() string { return number(*p.Shrink) })
	add(p.Window != nil, "window", func() string { return shapeText(p.Window) })
	add(p.Bandwidth != nil, "bandwidth", func() string { return number(*p.Bandwidth) })
	add(p.Alpha != nil, "alpha", func() string { return number(*p.Alpha) })
	add(p.ZNorm != nil && *p.ZNorm, "znorm", bare)
	add(p.Taper != nil, "taper", func() string { return join(p.Taper, ",", number) })
	add(p.Band != nil, "band", func() string { return strconv.Itoa(*p.Band) })
	add(m.Preparation.Scale, "scale", bare)
	return strings.Join(words, " ")
}

// A setting is the part of every JSON result that lets the run be repeated.
type setting struct {
	Metric     string     `json:"metric"`
	Parameters parameters `json:"parameters"`
	Model      string     `json:"model,omitzero"`
	Precision  string     `json:"precision"`
}

type parameters struct {
	model.Parameters
	model.Preparation
}

func (j *job) describe(m model.Model) setting {
	s := setting{m.Metric, parameters{m.Parameters, m.Preparation}, j.modelPath, "float64"}
	if j.float32 {
		s.Precision = "float32"
	}
	return s
}
