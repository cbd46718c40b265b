// Package window compares the windows of two items without storing the table of
// their distances. It is the machinery of packages kdiff and matrixprofile, and
// lets package tune try many settings at once.
//
// In a pass (pass.go), a producer of squared distances walks a region of the
// table, and hands it to a reducer in tiles that stay in cache.
//
//	producer       a vector holds         serves
//	slide.go       adjacent diagonals     most tables, at a cost that does not grow with the window
//	panel.go       adjacent columns       point clouds, tapers, short items, and whatever must be exact
//	diagonal.go    a piece of a diagonal  narrow bands and strides
//
//	reducer        keeps
//	sums.go        Gaussian sums by row and by column, for kdiff
//	totals.go      Gaussian sums by diagonal, for MMD
//	minima.go      the least of each row and column, for MPdist
//	neighbors.go   the ten least of each row, for the default bandwidth
package window

import (
	"context"
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/simdist/simdist/internal/base/isa"
	"github.com/simdist/simdist/internal/base/shapes"
)

// A Statistic is what a plan makes of two items.
type Statistic int

// The statistics. Density is the kernel sums themselves, for [KernelSums].
const (
	MPdist Statistic = iota
	KDiff
	MMD
	Density
)

// Options describe the windows, and the settings to compare them at. A window, a
// taper, a stride or a reach has a value for each axis, or one for all.
type Options struct {
	Statistic Statistic
	Window    []int
	Taper     []float64 // none if empty
	Stride    []int     // 1 if empty
	ZNorm     bool
	Unsigned  bool // turns ZNorm on
	Relative  bool // kdiff takes the relative witness
	// Reaches may be empty, and so may one of them, for none. Only MMD takes several.
	Reaches [][]int
	// Bandwidths may be empty for MPdist. One that is twice the one before
	// costs a third of the others.
	Bandwidths []float64
	Alphas     []float64 // ascending
}

// A Plan compares items under one set of options. It is immutable.
type Plan struct {
	options Options
	set     isa.Set
	// The taper's weights by axis, in both precisions.
	weights       [][]float64
	singleWeights [][]float32
	ladders       []ladder
	// reach is the greatest of the reaches on each axis, or nil if none is given.
	reach   []int
	strided bool
	// logWeights has the logarithm of the reach's weight for the nearer diagonals of a series.
	logWeights []float64
	parts      shapes.Cache[[]part] // by window and channels
	// unit is a power of two that raw values are multiplied by, where the
	// square of a bandwidth would leave the range of float64.
	unit float64
	// single says that nothing in the options is beyond float32.
	single bool
}

// A ladder is a run of doubling bandwidths. Halving a bandwidth raises the
// kernel to the fourth power, so that they share the widest one's exponential.
type ladder struct {
	first, rungs int     // among the bandwidths
	rate         float64 // the widest kernel is 2^(rate·d²)
}

const (
	// maxRungs bounds the rounding, which each rung multiplies by four.
	maxRungs = 6
	// leastWeight keeps a taper from multiplying an infinite distance by 0.
	leastWeight = 1e-150
	// MaxLength is the longest that a window may be on one axis.
	MaxLength = 1 << 24
	// unbounded is a reach or a stride beyond any item, yet safe to add to.
	unbounded = math.MaxInt / 8
)

// NewPlan checks the options and returns their plan.
func NewPlan(o Options) (*Plan, error) {
	if err := o.validate(); err != nil {
		return nil, err
	}
	o = o.complete()
	p := &Plan{options: o, set: isa.Selected(), unit: 1, single: len(o.Bandwidths) <= 1, strided: slices.Max(o.Stride) > 1}
	if len(o.Taper) > 0 {
		for axis := range max(len(o.Window), len(o.Taper)) {
			p.addTaper(onAxis(o.Window, axis), onAxis(o.Taper, axis))
		}
	}
	p.parts.Make = p.cutWindow
	p.joinReaches()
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

// complete returns a copy that shares no memory, with a stride and a reach.
func (o Options) complete() Options {
	o.Window, o.Taper, o.Stride = slices.Clone(o.Window), slices.Clone(o.Taper), slices.Clone(o.Stride)
	o.Bandwidths, o.Alphas, o.Reaches = slices.Clone(o.Bandwidths), slices.Clone(o.Alphas), slices.Clone(o.Reaches)
	for i, reach := range o.Reaches {
		o.Reaches[i] = slices.Clone(reach)
	}
	if len(o.Reaches) == 0 {
		o.Reaches = [][]int{nil}
	}
	if len(o.Stride) == 0 {
		o.Stride = []int{1}
	}
	o.ZNorm = o.ZNorm || o.Unsigned
	return o
}

// eachList visits the options that have a value for each axis, with their lengths.
func (o *Options) eachList(visit func(name string, axes int)) {
	visit("window", len(o.Window))
	visit("taper", len(o.Taper))
	visit("stride", len(o.Stride))
	for _, reach := range o.Reaches {
		visit("reach", len(reach))
	}
}

func (o Options) validate() (err error) {
	if len(o.Window) == 0 {
		return errors.New("no window is given: give its length on each axis, or one for all")
	}
	for _, length := range o.Window {
		if length < 1 || length > MaxLength {
			return fmt.Errorf("the window has the length %d: it must be from 1 to %d", length, MaxLength)
		}
	}
	for _, width := range o.Taper {
		if !positive(width) {
			return fmt.Errorf("the taper is %v: it must be positive and finite", width)
		}
	}
	if len(o.Stride) > 0 && slices.Min(o.Stride) < 1 {
		return fmt.Errorf("the stride is %d: it must be at least 1", slices.Min(o.Stride))
	}
	if all := slices.Concat(o.Reaches...); len(all) > 0 && slices.Min(all) < 1 {
		return fmt.Errorf("the reach is %d: it must be at least 1", slices.Min(all))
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
	if len(o.Reaches) > 1 && o.Statistic != MMD {
		return fmt.Errorf("there are %d reaches: only MMD takes several", len(o.Reaches))
	}
	first, want := "", 1
	o.eachList(func(name string, axes int) {
		if want == 1 && axes > 1 {
			first, want = name, axes
		} else if axes > 1 && axes != want {
			err = fmt.Errorf("the %s has %d axes and the %s %d: give one %[3]s, or one for each axis", first, want, name, axes)
		}
	})
	return err
}

func positive(v float64) bool { return v > 0 && v <= math.MaxFloat64 }

// onAxis reads an option that has a value for each axis, or one for all.
func onAxis[V any](values []V, axis int) V { return values[min(axis, len(values)-1)] }

// addTaper weighs the positions of the window's next axis.
func (p *Plan) addTaper(length int, width float64) {
	weights, single := make([]float64, length), make([]float32, length)
	for i := range weights {
		z := (float64(i) - float64(length-1)/2) / width
		weights[i] = max(math.Exp(-z*z/2), leastWeight)
		single[i] = float32(weights[i])
	}
	p.weights, p.singleWeights = append(p.weights, weights), append(p.singleWeights, single)
	p.single = p.single && weights[0] > 1e-6 // else products with small squares are denormal
}

func (p *Plan) tapersRaw() bool { return p.weights != nil && !p.options.ZNorm }

func (p *Plan) joinReaches() {
	axes := 0
	for _, reach := range p.options.Reaches {
		axes = max(axes, len(reach))
	}
	for axis := range axes {
		greatest := 0
		for _, reach := range p.options.Reaches {
			if len(reach) == 0 {
				reach = []int{unbounded}
			}
			greatest = max(greatest, min(onAxis(reach, axis), unbounded))
		}
		p.reach = append(p.reach, greatest)
	}
}

// triangle returns the weight that a reach gives, on one axis, to two windows
// that start so many positions apart.
func triangle(reach []int, axis, apart int) float64 {
	if len(reach) == 0 {
		return 1
	}
	r := onAxis(reach, axis)
	return float64(max(r-max(apart, -apart), 0)) / float64(r)
}

// logWeight returns log₂ of the triangle for a series.
func (p *Plan) logWeight(apart int) float64 {
	if apart = max(apart, -apart); apart < len(p.logWeights) {
		return p.logWeights[apart]
	}
	return math.Log2(triangle(p.reach, 0, apart))
}

func (p *Plan) buildLadders() {
	most := maxRungs
	if p.reach != nil && p.options.Statistic != MMD {
		most = 1 // sums by row take the reach's weight into the exponent
		for apart := range min(p.reach[0], 1<<12) {
			p.logWeights = append(p.logWeights, p.logWeight(apart))
		}
	}
	for i, h := range p.options.Bandwidths {
		if i == 0 || h != 2*p.options.Bandwidths[i-1] || p.ladders[len(p.ladders)-1].rungs == most {
			p.ladders = append(p.ladders, ladder{first: i})
		}
		h *= p.unit
		l := &p.ladders[len(p.ladders)-1]
		l.rungs, l.rate = l.rungs+1, -min(max(math.Log2E/2/h/h, 0x1p-1000), math.MaxFloat64)
	}
}

// levels returns how many kernels the plan has: one for each reach and bandwidth.
func (p *Plan) levels() int { return len(p.options.Reaches) * len(p.options.Bandwidths) }

// Distances stores the plan's statistic of two prepared items in dst, at all its
// settings: kdiff by bandwidth and then alpha, MMD by reach and then bandwidth,
// and MPdist by alpha.
func (p *Plan) Distances(ctx context.Context, a, b *Item, threads int, dst []float64) error {
	switch c := order(a, b); {
	case c == 0:
		clear(dst)
		return ctx.Err()
	case c > 0:
		a, b = b, a
	}
	switch p.options.Statistic {
	case KDiff:
		return kdiffs(ctx, a, b, threads, dst)
	case MMD:
		return mmds(ctx, a, b, threads, dst)
	}
	return mpdists(ctx, a, b, threads, dst)
}
