package tdml

import (
	"fmt"
	"math"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat"
)

// A Rule says how the weights ĝ follow from the power spectra p_w and p_b. The
// weights are then scaled to a mean of 1.
type Rule string

const (
	// Fisher is ĝ = max(p_b − p_w, 0) / (p_w + λ·mean(p_w))², with λ the shrink.
	// It maximises Σĝ·(p_b − p_w) under a penalty on the spread of the distances
	// within classes.
	Fisher Rule = "fisher"
	// Ratio is ĝ = p_b / p_w.
	Ratio Rule = "ratio"
)

// DefaultShrink is the λ of [Fisher] unless [Options] gives another.
const DefaultShrink = 0.3

// Options are the parameters of learning. The zero value holds the defaults.
type Options struct {
	// Rule is Fisher if empty.
	Rule Rule
	// Shrink is Fisher's λ ≥ 0, or nil for DefaultShrink. The greater it is, the
	// less a frequency gains from a small p_w, which few items measure badly.
	Shrink *float64
}

// Validate returns an error that names a bad option.
func (o Options) Validate() error {
	switch {
	case o.Rule != "" && o.Rule != Fisher && o.Rule != Ratio:
		return fmt.Errorf("unknown rule %q: use %s or %s", o.Rule, Fisher, Ratio)
	case o.Shrink == nil:
		return nil
	case o.Rule == Ratio:
		return fmt.Errorf("the rule %s has no shrink: leave it out, or use the rule %s", Ratio, Fisher)
	case !(*o.Shrink >= 0) || math.IsInf(*o.Shrink, 0):
		return fmt.Errorf("shrink is %v: it must be finite and at least 0", *o.Shrink)
	}
	return nil
}

// weigh returns the weights that the rule gives to the spectra p_w and p_b.
func (o Options) weigh(within, between []float64) ([]float64, error) {
	shrink := DefaultShrink
	if o.Shrink != nil {
		shrink = *o.Shrink
	}
	// Each spectrum is taken relative to its own level, so that the squares stay
	// in range. Classmates that are all equal make every denominator the same.
	level, top := stat.Mean(within, nil), floats.Max(between)
	weights := make([]float64, len(within))
	for k := range weights {
		spread := 0.0
		if level > 0 {
			spread = within[k] / level
		}
		if o.Rule == Ratio {
			weights[k] = between[k] / top / max(spread, negligible*negligible)
			continue
		}
		spread = max((spread+shrink)/(1+shrink), negligible*negligible)
		// A gain that is the rounding of either spectrum is no gain.
		if gain := between[k] - within[k]; gain > negligible*(within[k]+negligible*top) {
			weights[k] = gain / top / (spread * spread)
		}
	}
	mean := stat.Mean(weights, nil)
	if mean == 0 {
		return nil, fmt.Errorf("%w: the classes do not differ, at any frequency, by more than the items of one class do; "+
			"check the labels, or give more items", ErrClasses)
	}
	floats.Scale(1/mean, weights)
	return weights, nil
}
