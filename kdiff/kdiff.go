package kdiff

import (
	"cmp"
	"context"
	"errors"
	"fmt"

	"github.com/simdist/simdist/grid"
	"github.com/simdist/simdist/internal/engine"
	"github.com/simdist/simdist/internal/engine/window"
)

// The quantiles that an Alpha of 0 stands for.
const (
	DefaultAlpha         = 0.2
	DefaultRelativeAlpha = 0.5
	DefaultMPdistAlpha   = 0.05
)

// A Witness is a way to compare the mean kernels of two items at a window.
type Witness string

const (
	// Absolute is their difference, as in the paper. It is also small where both
	// are, so an item that resembles nothing lies near everything.
	Absolute Witness = "absolute"
	// Relative is the logarithm of their ratio, limited to ±64.
	Relative Witness = "relative"
)

// Options describe a window distance. Each distance ignores what it has no use
// for, so that one value serves them all.
type Options struct {
	// Window is the length of a window on each axis, or one length for all. It
	// has no default, since that depends on the data: see [DefaultWindow].
	Window []int
	// Bandwidth is the h of the kernel, for kdiff and MMD. It has no default
	// either: half the [Spacing] of the data is a good start.
	Bandwidth float64
	// Alpha, between 0 and 1, is the quantile that kdiff and MPdist take: at most
	// the share that like items have in common.
	Alpha float64
	// ZNorm gives each channel of each window the mean 0 and the population
	// deviation 1, so that only its shape counts. A constant one becomes zeros.
	ZNorm bool
	// Taper, if given, is a width t for each axis, or one for all. Position p of
	// a window of length L then weighs exp(−(p − (L−1)/2)²/2t²) in the squared
	// distance, after ZNorm. The weights of the axes multiply.
	Taper []float64
	// Witness is the one whose quantile kdiff takes. The zero value is [Absolute].
	Witness Witness
	// Stride, if given, is a step for each axis, or one for all. kdiff and MMD then
	// keep only the windows that start at its multiples.
	Stride []int
	// Reach, if given, is a length r for each axis, or one for all. It multiplies
	// the kernel between windows that start at p and q by max(0, 1 − |p − q|/r) on
	// each axis, so that the cost is in proportion to an item's size.
	Reach []int
	// Unsigned turns ZNorm on and makes the kernel K(u, v) + K(u, −v), so that
	// light on dark equals dark on light.
	Unsigned bool
	// Threads limits the cores that one call uses. 0 means GOMAXPROCS.
	Threads int
	// Progress, if not nil, is told how many pairs of windows a call of Distance
	// or DistanceContext has compared. One call does not call it concurrently.
	Progress func(done, total int64)
}

// plan returns the plan that computes a statistic under the options.
func (o Options) plan(statistic window.Statistic) (*window.Plan, error) {
	if len(o.Window) == 0 {
		return nil, errors.New("no window is given: set Window, for example to DefaultWindow of the items")
	}
	w := window.Options{Statistic: statistic, Window: o.Window, Taper: o.Taper, ZNorm: o.ZNorm}
	if statistic == window.MPdist {
		w.Alphas = []float64{cmp.Or(o.Alpha, DefaultMPdistAlpha)}
		return window.NewPlan(w)
	}
	if o.Bandwidth == 0 {
		return nil, errors.New("the bandwidth is 0: set a positive one, for example half the Spacing of the items")
	}
	w.Bandwidths, w.Stride, w.Reaches, w.Unsigned = []float64{o.Bandwidth}, o.Stride, [][]int{o.Reach}, o.Unsigned
	switch {
	case statistic != window.KDiff:
	case o.Witness == Relative:
		w.Relative, w.Alphas = true, []float64{cmp.Or(o.Alpha, DefaultRelativeAlpha)}
	case o.Witness == Absolute || o.Witness == "":
		w.Alphas = []float64{cmp.Or(o.Alpha, DefaultAlpha)}
	default:
		return nil, fmt.Errorf("the witness is %q: it must be %q or %q", o.Witness, Absolute, Relative)
	}
	return window.NewPlan(w)
}

// KDiff is the α-quantile of |witness|. Each item has half the mass, shared
// evenly among its windows, and the distance is the least |witness| whose
// cumulative mass exceeds α. It is safe for concurrent use.
type KDiff[T grid.Float] struct{ comparer[T] }

// New returns kdiff.
func New[T grid.Float](o Options) (*KDiff[T], error) {
	k := new(KDiff[T])
	if err := k.addTerm(o, window.KDiff, 1); err != nil {
		return nil, err
	}
	engine.Declare(k, k.capabilities())
	return k, nil
}

// Distance returns the kdiff of a and b.
func (k *KDiff[T]) Distance(a, b grid.Grid[T]) (float64, error) {
	return k.DistanceContext(context.Background(), a, b)
}

// DistanceContext is Distance for long items: it stops when ctx is done.
func (k *KDiff[T]) DistanceContext(ctx context.Context, a, b grid.Grid[T]) (float64, error) {
	if err := engine.Admit(k, "kdiff.New", a, b); err != nil {
		return 0, err
	}
	return k.distance(ctx, a, b, nil)
}

// Witness returns the witness of a against b at the windows of each, by the
// position at which they start, divided by the stride. It is NaN where a window
// holds a missing value.
func (k *KDiff[T]) Witness(ctx context.Context, a, b grid.Grid[T]) (onA, onB grid.Grid[float64], err error) {
	if err := engine.Admit(k, "kdiff.New", a, b); err != nil {
		return onA, onB, err
	}
	return k.witness(ctx, a, b)
}

// Explain says where a and b match and differ. A window is shared where the other
// item's mean kernel is at least a tenth of its own item's. The matches are runs of
// shared windows that overlap by half; if more than half of all windows are shared,
// of the half that lie nearest to the other item.
func (k *KDiff[T]) Explain(ctx context.Context, a, b grid.Grid[T]) (Explanation, error) {
	if err := engine.Admit(k, "kdiff.New", a, b); err != nil {
		return Explanation{}, err
	}
	return k.explain(ctx, k.terms[0].plan, a, b)
}

// Matches returns the matches of [KDiff.Explain].
func (k *KDiff[T]) Matches(ctx context.Context, a, b grid.Grid[T]) ([]Match, error) {
	e, err := k.Explain(ctx, a, b)
	return e.Matches, err
}
