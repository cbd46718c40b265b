// Package model describes a metric by name, with its parameters, the
// preparation of its items and whatever it has learned, and keeps that
// description in a file.
//
// A [Model] may be partial: parameters that are nil have not been chosen.
// Package tune completes one from training items. A complete model is used in
// two steps, [Prepare] for the items and [NewDistance] for the metric. [Metrics]
// lists the metrics, and [Model.Uses] says which [Parameters] each has.
//
// The file is JSON. Every number in it reads back with the same bits, and
// every default is written out, so that a model gives the same distances in
// any later version.
package model

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/simdist/simdist/internal/base/catalog"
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

// Metrics returns the names of the metrics.
func Metrics() []string { return catalog.Names(func(catalog.Metric) bool { return true }) }

// Uses reports whether the model's metric has a parameter of that name, as in
// Uses("bandwidth").
func (m Model) Uses(parameter string) bool { return catalog.Lookup(m.Metric).Uses(parameter) }

// Untrained reports whether the metric has yet to learn from labelled items.
func (m Model) Untrained() bool {
	return m.Metric == "tdml" && m.Spectrum == nil || m.Metric == "xnz" && m.Projection == nil
}

// Validate returns an error if the model is wrong whatever the items: its
// metric is unknown, a value is out of range, or it holds something that the
// metric does not use. A partial model may be valid.
func (m Model) Validate() error {
	if catalog.Lookup(m.Metric).Name == "" {
		return fmt.Errorf("unknown metric %q: the metrics are %s", m.Metric, strings.Join(Metrics(), ", "))
	}
	p := &m.Parameters
	for _, row := range p.chosen() {
		if !m.Uses(row.Name) {
			return fmt.Errorf("%s does not use %s, which is a parameter of %s", m.Metric, row.Name, row.Users())
		}
		if err := row.Check(catalog.Of(p), len(m.Preparation.Resize)); err != nil {
			return err
		}
	}
	switch {
	case m.Spectrum != nil && m.Metric != "tdml":
		return fmt.Errorf("%s does not use a spectrum, which only tdml learns", m.Metric)
	case m.Projection != nil && m.Metric != "xnz":
		return fmt.Errorf("%s does not use a projection, which only xnz learns", m.Metric)
	case p.Weights != nil && m.Preparation.Resize != nil && !slices.Equal(p.Weights.Shape, m.Preparation.Resize):
		return fmt.Errorf("the weights have the shape %v, and resize brings the items to %v: give weights of that shape", p.Weights.Shape, m.Preparation.Resize)
	case value(p.Unsigned) && p.ZNorm != nil && !*p.ZNorm:
		return errors.New("unsigned windows are z-normalised: leave znorm out, or set it")
	}
	err := cmp.Or(m.Preparation.validate(), tdml.Options{Rule: tdml.Rule(value(p.Rule)), Shrink: p.Shrink}.Validate())
	if err != nil || m.Untrained() {
		return err
	}
	if m.Projection != nil {
		return m.Projection.Validate() // its metric would copy it, and it may be large
	}
	// The metrics know their own limits. Any value will stand in for those that
	// are still to come from the items.
	if p.Window == nil {
		p.Window = []int{1}
	}
	if p.Terms == nil {
		p.Terms = []Term{{Window: []int{1}, Bandwidth: 1, Weight: 1}}
	}
	p.Bandwidth = cmp.Or(p.Bandwidth, new(1.0))
	_, err = build[float64](m, 1, nil)
	return err
}

// complete is Validate for a model that must need no more items.
func (m Model) complete() error {
	if err := m.Validate(); err != nil {
		return err
	}
	if m.Untrained() {
		return fmt.Errorf("the %s model has learned nothing: it needs labelled training items", m.Metric)
	}
	for _, row := range catalog.Parameters {
		if row.Measured && m.Uses(row.Name) && !catalog.Of(&m.Parameters).Has(row.Name) {
			return fmt.Errorf("the %s model has no %s: fit it to training items, or fill that in", m.Metric, row.Name)
		}
	}
	if m.Preparation.Scale && m.Preparation.Deviations == nil {
		return errNoDeviations
	}
	return nil
}
