// Package model describes a metric by name, with its parameters, the
// preparation of its items and whatever it has learned, and keeps that
// description in a file.
//
// A [Model] may be partial: parameters that are nil have not been chosen.
// Package tune completes one from training items. A complete model is used in
// two steps, [Prepare] for the items and [NewDistance] for the metric:
//
//	metric  parameters                               learned
//	ed
//	imed    sigma
//	ged     decay
//	tdml    rule, shrink                             Spectrum
//	xnz                                              Projection
//	kdiff   window, bandwidth, alpha, znorm, taper
//	mmd     window, bandwidth, znorm, taper
//	mpdist  window, alpha, znorm, taper
//	dtw     band
//
// The file is JSON. Every number in it reads back with the same bits, and
// every default is written out, so that a model gives the same distances in
// any later version.
package model

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/simdist/simdist/tdml"
)

// A Model is a metric with all that it takes to apply it to new items.
type Model struct {
	Metric      string // one of [Metrics]
	Parameters  Parameters
	Preparation Preparation
	Spectrum    *tdml.Spectrum   // what tdml has learned
	Projection  *tdml.Projection // what xnz has learned
}

// A kind is a metric's name and the names of the parameters that it uses.
type kind struct {
	name       string
	parameters []string
}

var kinds = []kind{
	{"ed", nil},
	{"imed", []string{"sigma"}},
	{"ged", []string{"decay"}},
	{"tdml", []string{"rule", "shrink"}},
	{"xnz", nil},
	{"kdiff", []string{"window", "bandwidth", "alpha", "znorm", "taper"}},
	{"mmd", []string{"window", "bandwidth", "znorm", "taper"}},
	{"mpdist", []string{"window", "alpha", "znorm", "taper"}},
	{"dtw", []string{"band"}},
}

// Metrics returns the names of the metrics.
func Metrics() []string {
	names := make([]string, len(kinds))
	for i, k := range kinds {
		names[i] = k.name
	}
	return names
}

// Uses reports whether the model's metric has a parameter of that name, as in
// Uses("bandwidth").
func (m Model) Uses(parameter string) bool {
	return slices.ContainsFunc(kinds, func(k kind) bool {
		return k.name == m.Metric && slices.Contains(k.parameters, parameter)
	})
}

// Untrained reports whether the metric has yet to learn from labelled items.
func (m Model) Untrained() bool {
	return m.Metric == "tdml" && m.Spectrum == nil || m.Metric == "xnz" && m.Projection == nil
}

// Validate returns an error if the model is wrong whatever the items: its
// metric is unknown, a value is out of range, or it holds something that the
// metric does not use. A partial model may be valid.
func (m Model) Validate() error {
	if !slices.Contains(Metrics(), m.Metric) {
		return fmt.Errorf("unknown metric %q: the metrics are %s", m.Metric, strings.Join(Metrics(), ", "))
	}
	for _, name := range m.Parameters.Names() {
		if !m.Uses(name) {
			return fmt.Errorf("%s does not use %s, which is a parameter of %s", m.Metric, name, usersOf(name))
		}
	}
	if m.Spectrum != nil && m.Metric != "tdml" {
		return fmt.Errorf("%s does not use a spectrum, which only tdml learns", m.Metric)
	}
	if m.Projection != nil && m.Metric != "xnz" {
		return fmt.Errorf("%s does not use a projection, which only xnz learns", m.Metric)
	}
	if err := cmp.Or(m.Parameters.validate(), m.Preparation.validate(), m.checkAxes()); err != nil || m.Untrained() {
		return err
	}
	// The metrics know their own limits. Any value will stand in for those that
	// are still to come from the items.
	if m.Parameters.Window == nil {
		m.Parameters.Window = []int{1}
	}
	m.Parameters.Bandwidth = cmp.Or(m.Parameters.Bandwidth, new(1.0))
	_, err := build[float64](m, 1)
	return err
}

// checkAxes refuses a list of parameters that no resized item could fit.
func (m Model) checkAxes() error {
	p, axes := m.Parameters, len(m.Preparation.Resize)
	for name, n := range map[string]int{"sigma": len(p.Sigma), "decay": len(p.Decay), "window": len(p.Window), "taper": len(p.Taper)} {
		if axes > 0 && n > 1 && n != axes {
			return fmt.Errorf("%s has %d values and resize has %d: give one %[1]s, or one for each axis", name, n, axes)
		}
	}
	return nil
}

// usersOf lists the metrics that use a parameter.
func usersOf(parameter string) string {
	users := slices.DeleteFunc(Metrics(), func(name string) bool { return !Model{Metric: name}.Uses(parameter) })
	return strings.Join(users, ", ")
}

// complete is Validate for a model that must need no more items.
func (m Model) complete() error {
	if err := m.Validate(); err != nil {
		return err
	}
	switch {
	case m.Untrained():
		return fmt.Errorf("the %s model has learned nothing: it needs labelled training items", m.Metric)
	case m.Uses("window") && m.Parameters.Window == nil:
		return fmt.Errorf("the %s model has no window: give one, or fit it to training items", m.Metric)
	case m.Uses("bandwidth") && m.Parameters.Bandwidth == nil:
		return fmt.Errorf("the %s model has no bandwidth: give one, or fit it to training items", m.Metric)
	case m.Preparation.Scale && m.Preparation.Deviations == nil:
		return errNoDeviations
	}
	return nil
}
