package model

import (
	"github.com/simdist/simdist/internal/base/catalog"
	"github.com/simdist/simdist/kdiff"
)

// Parameters holds the settings of all the metrics. One that is nil has not
// been chosen. A list has one value for every axis, or one for each.
type Parameters struct {
	Sigma     []float64 `json:"sigma,omitzero"`     // the width of IMED's Gaussian
	Decay     []float64 `json:"decay,omitzero"`     // GED's weight at an offset of 1
	Rule      *string   `json:"rule,omitzero"`      // how TDML weighs frequencies: fisher or ratio
	Shrink    *float64  `json:"shrink,omitzero"`    // λ of the fisher rule
	Window    []int     `json:"window,omitzero"`    // the shape of a window
	Bandwidth *float64  `json:"bandwidth,omitzero"` // the width of the Gaussian kernel
	Alpha     *float64  `json:"alpha,omitzero"`     // the quantile
	ZNorm     *bool     `json:"znorm,omitzero"`     // whether each window is standardised
	Taper     []float64 `json:"taper,omitzero"`     // the width of a window's weights; none by default
	Band      *int      `json:"band,omitzero"`      // DTW's Sakoe-Chiba radius; none by default
	Witness   *string   `json:"witness,omitzero"`   // kdiff's witness: absolute or relative
	Stride    []int     `json:"stride,omitzero"`    // the step between the windows that are kept; 1 by default
	Reach     []int     `json:"reach,omitzero"`     // the offset at which windows cease to be compared; none by default
	Unsigned  *bool     `json:"unsigned,omitzero"`  // whether a window equals its negative; it implies ZNorm
	Terms     []Term    `json:"terms,omitzero"`     // the terms of MK-MMD
	Wrap      []int     `json:"wrap,omitzero"`      // the axes that are periodic, counted from 0
	Weights   *Weights  `json:"weights,omitzero"`   // the weight of each position; 1 by default
}

// A Term is one of the squared MMDs that MK-MMD sums, with its weight.
type Term struct {
	Window    []int   `json:"window"`
	ZNorm     bool    `json:"znorm"`
	Bandwidth float64 `json:"bandwidth"`
	Reach     []int   `json:"reach,omitzero"`
	Weight    float64 `json:"weight"`
}

// Weights holds a weight of 0 or more for each position of the prepared items,
// in row-major order. Where it is 0, the items may be missing.
type Weights struct {
	Shape  []int     `json:"shape"`
	Values []float64 `json:"values"`
}

// chosen returns the rows of the parameters that have been chosen.
func (p Parameters) chosen() (rows []catalog.Parameter) {
	values := catalog.Of(&p)
	for _, row := range catalog.Parameters {
		if values.Has(row.Name) {
			rows = append(rows, row)
		}
	}
	return rows
}

// Names returns the names of the parameters that have been chosen, as the file
// spells them.
func (p Parameters) Names() []string {
	var names []string
	for _, row := range p.chosen() {
		names = append(names, row.Name)
	}
	return names
}

// For returns p without the parameters that the named metric does not use.
func (p Parameters) For(metric string) Parameters {
	for _, name := range p.Names() {
		if !catalog.Lookup(metric).Uses(name) {
			catalog.Of(&p).Set(name, nil)
		}
	}
	return p
}

// KDiffOptions returns the parameters as package kdiff takes them, for
// functions such as [kdiff.Spacing]. Those that are nil become zero.
func (p Parameters) KDiffOptions() kdiff.Options {
	return kdiff.Options{
		Window: p.Window, Bandwidth: value(p.Bandwidth), Alpha: value(p.Alpha), ZNorm: value(p.ZNorm), Taper: p.Taper,
		Witness: kdiff.Witness(value(p.Witness)), Stride: p.Stride, Reach: p.Reach, Unsigned: value(p.Unsigned),
	}
}

// value returns *p, or zero for nil.
func value[E any](p *E) (v E) {
	if p != nil {
		v = *p
	}
	return v
}

// WithDefaults returns m with the defaults that do not depend on the items in
// place of its nil parameters. A bandwidth that is there already implies the
// absolute witness.
func (m Model) WithDefaults() Model {
	values := catalog.Of(&m.Parameters)
	for _, row := range catalog.Parameters {
		if row.Default != nil && m.Uses(row.Name) && !values.Has(row.Name) {
			values.Set(row.Name, row.Default(m.Metric, values))
		}
	}
	return m
}
