// Package window compares the windows of two items, all against all, without
// storing the table of their distances. It is the machinery of package kdiff,
// and lets package tune try many settings in one pass.
//
// A pass cuts the table into tiles that stay in cache. A tile is filled either
// by sliding sums along the table's diagonals (slide.go), at a cost per pair
// that does not grow with the window, or from panels of windows written out in
// full (panel.go). It is then reduced to Gaussian sums or to minima, by row and
// by column (reduce.go).
package window

import (
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/simdist/simdist/internal/base/isa"
)

// Options describe the windows, and the settings to compare them at.
type Options struct {
	Window []int     // a length for each axis, or one for all
	Taper  []float64 // a width for each axis, or one for all; none if empty
	ZNorm  bool
	// Bandwidths may be empty for MPdist. One that is twice the one before
	// costs a third of the others.
	Bandwidths []float64
	Alphas     []float64 // ascending
}

// A Plan compares items under one set of options. It is immutable.
type Plan struct {
	options Options
	set     isa.Set
	// The taper's weights by axis, in both precisions, and their square roots.
	weights, roots [][]float64
	singleWeights  [][]float32
	ladders        []ladder
	// unit is a power of two that raw values are multiplied by, where the
	// square of a bandwidth would leave the range of float64.
	unit float64
	// single says that nothing in the options is beyond float32.
	single bool
}

// A ladder is a run of doubling bandwidths. Halving a bandwidth raises the
// kernel to the fourth power, so that they share the widest one's exponential.
type ladder struct {
	widest, rungs int
	rate          float64 // the widest kernel is 2^(rate·d²)
}

const (
	// maxRungs bounds the rounding, which each rung multiplies by four.
	maxRungs = 6
	// leastWeight keeps a taper from multiplying an infinite distance by 0.
	leastWeight = 1e-150
	// MaxLength is the longest that a window may be on one axis.
	MaxLength = 1 << 24
)

// NewPlan checks the options and returns their plan.
func NewPlan(o Options) (*Plan, error) {
	if err := o.validate(); err != nil {
		return nil, err
	}
	o.Window, o.Taper = slices.Clone(o.Window), slices.Clone(o.Taper)
	o.Bandwidths, o.Alphas = slices.Clone(o.Bandwidths), slices.Clone(o.Alphas)
	p := &Plan{options: o, set: isa.Selected(), unit: 1, single: len(o.Bandwidths) <= 1}
	if len(o.Taper) > 0 {
		for axis := range max(len(o.Window), len(o.Taper)) {
			p.addTaper(onAxis(o.Window, axis), onAxis(o.Taper, axis))
		}
	}
	if len(o.Bandwidths) > 0 {
		_, exponent := math.Frexp(o.Bandwidths[0])
		p.single = p.single && -40 < exponent && exponent < 40
		if !o.ZNorm {
			p.unit = math.Ldexp(1, min(max(exponent, -400), 400)-exponent)
		}
		p.buildLadders()
	}
	return p, nil
}

func (o Options) validate() error {
	if len(o.Window) == 0 {
		return errors.New("no window is given: give its length on each axis, or one for all")
	}
	for _, length := range o.Window {
		if length < 1 || length > MaxLength {
			return fmt.Errorf("the window has the length %d: it must be from 1 to %d", length, MaxLength)
		}
	}
	if w, t := len(o.Window), len(o.Taper); w > 1 && t > 1 && w != t {
		return fmt.Errorf("the window has %d axes and the taper %d: give one taper, or one for each axis", w, t)
	}
	for _, width := range o.Taper {
		if !positive(width) {
			return fmt.Errorf("the taper is %v: it must be positive and finite", width)
		}
	}
	for _, h := range o.Bandwidths {
		if !positive(h) {
			return fmt.Errorf("the bandwidth is %v: it must be positive and finite", h)
		}
	}
	for _, alpha := range o.Alphas {
		if !positive(alpha) || alpha >= 1 {
			return fmt.Errorf("alpha is %v: it must lie between 0 and 1", alpha)
		}
	}
	if !slices.IsSorted(o.Alphas) {
		return fmt.Errorf("the alphas are %v: they must ascend", o.Alphas)
	}
	return nil
}

func positive(v float64) bool { return v > 0 && v <= math.MaxFloat64 }

// onAxis reads an option that has a value for each axis, or one for all.
func onAxis[V any](values []V, axis int) V { return values[min(axis, len(values)-1)] }

// addTaper weighs the positions of the window's next axis.
func (p *Plan) addTaper(length int, width float64) {
	weights, roots, single := make([]float64, length), make([]float64, length), make([]float32, length)
	for i := range weights {
		z := (float64(i) - float64(length-1)/2) / width
		weights[i] = max(math.Exp(-z*z/2), leastWeight)
		roots[i], single[i] = math.Sqrt(weights[i]), float32(weights[i])
	}
	p.weights, p.roots, p.singleWeights = append(p.weights, weights), append(p.roots, roots), append(p.singleWeights, single)
	p.single = p.single && weights[0] > 1e-6 // else products with small squares are denormal
}

func (p *Plan) buildLadders() {
	for i, h := range p.options.Bandwidths {
		if i == 0 || h != 2*p.options.Bandwidths[i-1] || p.ladders[len(p.ladders)-1].rungs == maxRungs {
			p.ladders = append(p.ladders, ladder{})
		}
		h *= p.unit
		l := &p.ladders[len(p.ladders)-1]
		l.widest, l.rungs, l.rate = i, l.rungs+1, -min(max(math.Log2E/2/h/h, 0x1p-1000), math.MaxFloat64)
	}
}
