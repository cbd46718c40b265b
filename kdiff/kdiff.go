package kdiff

import (
	"cmp"
	"context"
	"errors"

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
// for, so that one value serves all three.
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

// plan returns the plan for the options' windows.
func (o Options) plan(bandwidths, alphas []float64) (*window.Plan, error) {
	if len(o.Window) == 0 {
		return nil, errors.New("no window is given: set Window, for example to DefaultWindow of the items")
	}
	if len(bandwidths) > 0 && bandwidths[0] == 0 {
		return nil, errors.New("the bandwidth is 0: set a positive one, for example half the Spacing of the items")
	}
	return window.NewPlan(window.Options{Window: o.Window, Taper: o.Taper, ZNorm: o.ZNorm, Bandwidths: bandwidths, Alphas: alphas})
}

// KDiff is the α-quantile of |witness|. Each item has half the mass, shared
// evenly among its windows, and the distance is the least |witness| whose
// cumulative mass exceeds α. It is safe for concurrent use.
type KDiff[T grid.Float] struct {
	declaration[T]
	c comparer[T]
}

// New returns kdiff.
func New[T grid.Float](o Options) (*KDiff[T], error) {
	plan, err := o.plan([]float64{o.Bandwidth}, []float64{cmp.Or(o.Alpha, DefaultAlpha)})
	if err != nil {
		return nil, err
	}
	k := &KDiff[T]{c: comparer[T]{measure{plan, kindKDiff}, o.Threads, o.Progress}}
	engine.Declare(k, k.c.capabilities())
	return k, nil
}

// Distance returns the kdiff of a and b.
func (k *KDiff[T]) Distance(a, b grid.Grid[T]) (float64, error) {
	if err := engine.Admit(k, "kdiff.New", a, b); err != nil {
		return 0, err
	}
	return k.c.distance(context.Background(), a, b)
}

// DistanceContext is Distance for long items: it stops when ctx is done.
func (k *KDiff[T]) DistanceContext(ctx context.Context, a, b grid.Grid[T]) (float64, error) {
	if err := engine.Admit(k, "kdiff.New", a, b); err != nil {
		return 0, err
	}
	return k.c.distance(ctx, a, b)
}

// Witness returns the witness of a against b at the windows of each, by the
// position at which they start. It is NaN where a window is left out.
func (k *KDiff[T]) Witness(ctx context.Context, a, b grid.Grid[T]) (onA, onB grid.Grid[float64], err error) {
	return k.c.witness(ctx, a, b)
}

// Matches returns where a and b match, best first. The best windows are those
// whose |witness| is at most the distance. Of them, any that have their nearest
// in the other item within three bandwidths are preferred.
func (k *KDiff[T]) Matches(ctx context.Context, a, b grid.Grid[T]) ([]Match, error) {
	return k.c.matches(ctx, a, b)
}

// MMD is the maximum mean discrepancy between the windows of two items:
// √(mean K(X, X) + mean K(Y, Y) − 2·mean K(X, Y)), where every window is also
// paired with itself. It is safe for concurrent use.
type MMD[T grid.Float] struct {
	declaration[T]
	c comparer[T]
}

// NewMMD returns MMD.
func NewMMD[T grid.Float](o Options) (*MMD[T], error) {
	plan, err := o.plan([]float64{o.Bandwidth}, []float64{cmp.Or(o.Alpha, DefaultAlpha)})
	if err != nil {
		return nil, err
	}
	m := &MMD[T]{c: comparer[T]{measure{plan, kindMMD}, o.Threads, o.Progress}}
	engine.Declare(m, m.c.capabilities())
	return m, nil
}

// Distance returns the MMD of a and b.
func (m *MMD[T]) Distance(a, b grid.Grid[T]) (float64, error) {
	if err := engine.Admit(m, "kdiff.NewMMD", a, b); err != nil {
		return 0, err
	}
	return m.c.distance(context.Background(), a, b)
}

// DistanceContext is Distance for long items: it stops when ctx is done.
func (m *MMD[T]) DistanceContext(ctx context.Context, a, b grid.Grid[T]) (float64, error) {
	if err := engine.Admit(m, "kdiff.NewMMD", a, b); err != nil {
		return 0, err
	}
	return m.c.distance(ctx, a, b)
}

// Witness is [KDiff.Witness]: the two distances have the same one.
func (m *MMD[T]) Witness(ctx context.Context, a, b grid.Grid[T]) (onA, onB grid.Grid[float64], err error) {
	return m.c.witness(ctx, a, b)
}

// Matches is [KDiff.Matches] under the same options, Alpha included.
func (m *MMD[T]) Matches(ctx context.Context, a, b grid.Grid[T]) ([]Match, error) {
	return m.c.matches(ctx, a, b)
}

// MPdist sorts the distances from each window to its nearest in the other item,
// both ways, and takes the one at index ⌈α·(size of a + size of b)⌉, or the
// last. A size counts positions. It is safe for concurrent use.
type MPdist[T grid.Float] struct {
	declaration[T]
	c comparer[T]
}

// NewMPdist returns MPdist.
func NewMPdist[T grid.Float](o Options) (*MPdist[T], error) {
	plan, err := o.plan(nil, []float64{cmp.Or(o.Alpha, DefaultMPdistAlpha)})
	if err != nil {
		return nil, err
	}
	m := &MPdist[T]{c: comparer[T]{measure{plan, kindMPdist}, o.Threads, o.Progress}}
	engine.Declare(m, m.c.capabilities())
	return m, nil
}

// Distance returns the MPdist of a and b.
func (m *MPdist[T]) Distance(a, b grid.Grid[T]) (float64, error) {
	if err := engine.Admit(m, "kdiff.NewMPdist", a, b); err != nil {
		return 0, err
	}
	return m.c.distance(context.Background(), a, b)
}

// DistanceContext is Distance for long items: it stops when ctx is done.
func (m *MPdist[T]) DistanceContext(ctx context.Context, a, b grid.Grid[T]) (float64, error) {
	if err := engine.Admit(m, "kdiff.NewMPdist", a, b); err != nil {
		return 0, err
	}
	return m.c.distance(ctx, a, b)
}

// Profiles returns the nearest window in b for each window of a, and the
// nearest in a for each window of b.
func (m *MPdist[T]) Profiles(ctx context.Context, a, b grid.Grid[T]) (ofA, ofB Profile, err error) {
	return m.c.profiles(ctx, a, b)
}

// Matches returns where a and b match, best first. The best windows are those
// whose nearest is at most the distance away.
func (m *MPdist[T]) Matches(ctx context.Context, a, b grid.Grid[T]) ([]Match, error) {
	return m.c.matches(ctx, a, b)
}
