package model

import (
	"errors"
	"fmt"

	"github.com/simdist/simdist/kdiff"
	"github.com/simdist/simdist/tdml"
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
}

// A field lets the parameters be treated alike, whatever their types.
type field struct {
	name          string
	chosen, empty bool
	clear         func()
}

func list[E any](name string, p *[]E) field {
	return field{name, *p != nil, *p != nil && len(*p) == 0, func() { *p = nil }}
}

func single[E any](name string, p **E) field {
	return field{name, *p != nil, false, func() { *p = nil }}
}

func (p *Parameters) fields() []field {
	return []field{
		list("sigma", &p.Sigma), list("decay", &p.Decay), single("rule", &p.Rule), single("shrink", &p.Shrink),
		list("window", &p.Window), single("bandwidth", &p.Bandwidth), single("alpha", &p.Alpha),
		single("znorm", &p.ZNorm), list("taper", &p.Taper), single("band", &p.Band),
	}
}

// Names returns the names of the parameters that have been chosen, as the file
// spells them.
func (p Parameters) Names() []string {
	var names []string
	for _, f := range p.fields() {
		if f.chosen {
			names = append(names, f.name)
		}
	}
	return names
}

// For returns p without the parameters that the named metric does not use.
func (p Parameters) For(metric string) Parameters {
	for _, f := range p.fields() {
		if !(Model{Metric: metric}).Uses(f.name) {
			f.clear()
		}
	}
	return p
}

// validate refuses what a metric's options would take for a default: an empty
// list, an empty name, or a zero.
func (p Parameters) validate() error {
	for _, f := range p.fields() {
		if f.empty {
			return fmt.Errorf("%s is an empty list: give one value, or one for each axis", f.name)
		}
	}
	switch {
	case p.Bandwidth != nil && *p.Bandwidth == 0:
		return errors.New("bandwidth is 0: it must be positive")
	case p.Alpha != nil && *p.Alpha == 0:
		return errors.New("alpha is 0: it must lie between 0 and 1, both excluded")
	case p.Rule != nil && *p.Rule == "":
		return fmt.Errorf("rule is empty: use %s or %s", tdml.Fisher, tdml.Ratio)
	}
	return tdml.Options{Rule: tdml.Rule(value(p.Rule)), Shrink: p.Shrink}.Validate()
}

// value returns *p, or zero for nil.
func value[E any](p *E) (v E) {
	if p != nil {
		v = *p
	}
	return v
}

// WithDefaults returns m with the defaults that do not depend on the items in
// place of its nil parameters.
func (m Model) WithDefaults() Model {
	p := &m.Parameters
	if p.Sigma == nil && m.Uses("sigma") {
		p.Sigma = []float64{1}
	}
	if p.Decay == nil && m.Uses("decay") {
		p.Decay = []float64{0.6}
	}
	if p.Rule == nil && m.Uses("rule") {
		p.Rule = new(string(tdml.Fisher))
	}
	if p.Shrink == nil && value(p.Rule) == string(tdml.Fisher) {
		p.Shrink = new(tdml.DefaultShrink)
	}
	if p.Alpha == nil && m.Uses("alpha") {
		p.Alpha = new(map[string]float64{"kdiff": kdiff.DefaultAlpha, "mpdist": kdiff.DefaultMPdistAlpha}[m.Metric])
	}
	if p.ZNorm == nil && m.Uses("znorm") {
		p.ZNorm = new(false)
	}
	return m
}
