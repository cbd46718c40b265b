// A streaming join by filter and refine. Each diagonal of the table, which pairs the
// newest window with one of the reference, keeps a running sum as in STOMP and SCAMP
// (Zhu et al. 2016, Zimmerman et al. 2019). Every step also moves the sum by its worst
// rounding error, towards a smaller distance. Drift, or the wake of a spike, can then
// only make a diagonal a candidate, and measuring a candidate sets its sum afresh.

package matrixprofile

import (
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/simdist/simdist/asm"
	"github.com/simdist/simdist/grid"
	"github.com/simdist/simdist/internal/base/isa"
	"github.com/simdist/simdist/internal/base/num"
	"github.com/simdist/simdist/internal/engine/direct"
)

// A Scorer watches a stream, and tells how far its newest window is from the nearest
// in a reference recording. A step costs, on average, in proportion to the reference
// and not to the window, and allocates nothing. The accuracy does not fall with time.
//
// A Scorer is not safe for concurrent use.
type Scorer[T grid.Float] struct {
	set    isa.Set
	znorm  bool
	window int
	tracks []track
	// base and totals have a lower bound on d² for each window of the reference, before
	// and after the channels' sums are added. It is +Inf for one with a missing value, and
	// for the first: its diagonal begins anew at each step, so it is always measured.
	base, totals []float64
	firstIsWhole bool
	// origin is where the tracks' sums have the diagonal of the reference's first window.
	// It falls at each step, so that the others stay in place.
	origin int
	// seen counts the steps since a missing value, up to one more than a window.
	seen          int
	previous      int       // the nearest window of the step before
	newest, other []float64 // windows, channel after channel
}

// A track is one channel of the stream and of the reference.
type track struct {
	recent    []float64 // the newest window, after the value that has just left it
	reference []float64 // after a 0 for the value before it, and with 0 where missing
	// sums has, by diagonal, a lower bound on the sum of squared differences or, if
	// z-normalised, an upper bound on the covariance Σ(x − mean)(y − mean′).
	sums []float64
	// terms has the four rows of asm.StepCovariances, and shape is that of the newest window.
	terms []float64
	shape shape
}

// NewScorer returns a Scorer for a reference with one axis, which it copies. Of the
// options it uses Window and ZNorm.
func NewScorer[T grid.Float](reference grid.Grid[T], o Options) (*Scorer[T], error) {
	if err := reference.Validate(); err != nil {
		return nil, err
	}
	switch {
	case len(reference.Shape) != 1:
		return nil, fmt.Errorf("%w: the reference is %s: a stream has one axis", grid.ErrShape, reference.Describe())
	case len(o.Window) != 1:
		return nil, errors.New("a scorer needs a window of one length: set Window, for example to DefaultWindow of the reference")
	case o.Window[0] < 1 || o.Window[0] > reference.Shape[0]:
		return nil, fmt.Errorf("the window has the length %d: it must be from 1 to that of the reference, %d", o.Window[0], reference.Shape[0])
	}
	s := &Scorer[T]{set: isa.Selected(), znorm: o.ZNorm, window: o.Window[0], tracks: make([]track, reference.NumChannels())}
	length := reference.Shape[0]
	n := num.RoundUp(length-s.window+1, isa.Lanes[float64](s.set))
	s.base, s.totals = make([]float64, n), make([]float64, n)
	s.newest, s.other = make([]float64, s.window*len(s.tracks)), make([]float64, s.window*len(s.tracks))
	for c := range s.tracks {
		t := &s.tracks[c]
		t.recent, t.reference, t.sums = make([]float64, s.window+1), make([]float64, n+s.window), make([]float64, 2*n)
		load(t.reference[1:], reference.Shape, reference, c, 0, reference.Shape, 0)
		for j, run := n+s.window-2, 0; j >= 0; j-- {
			if run++; j >= length || math.IsNaN(t.reference[1+j]) {
				run, t.reference[1+j] = 0, 0
			}
			if j < n && run < s.window {
				s.base[j] = math.Inf(1)
			}
		}
	}
	if math.IsInf(slices.Min(s.base), 1) {
		return nil, fmt.Errorf("every window of %d holds a %w: choose a smaller window, or fill the gaps", s.window, grid.ErrMissing)
	}
	s.firstIsWhole, s.base[0] = s.base[0] == 0, math.Inf(1)
	for c := 0; s.znorm && c < len(s.tracks); c++ {
		s.describe(&s.tracks[c])
	}
	return s, nil
}

// Reset forgets the stream, as at a break in it.
func (s *Scorer[T]) Reset() { s.seen = 0 }

// Push takes the stream's next step, a value for each channel. It returns the distance
// from the window that ends there to its nearest in the reference, and where that
// starts; of windows that tie within the accuracy, the first. Until there is a whole
// window, at the start and after a missing value, it returns NaN and −1. It panics if
// the step has another number of channels than the reference.
func (s *Scorer[T]) Push(step ...T) (distance float64, nearest int) {
	switch {
	case s.tracks == nil:
		panic("matrixprofile: the Scorer is a zero value: make it with NewScorer")
	case len(step) != len(s.tracks):
		panic(fmt.Sprintf("matrixprofile: the step has %d values and the reference %d channels", len(step), len(s.tracks)))
	}
	s.seen = min(s.seen, s.window) + 1
	for c, v := range step {
		recent := s.tracks[c].recent
		if recent[copy(recent, recent[1:])] = float64(v); 0*v != 0 {
			recent[s.window], s.seen = 0, 0
		}
	}
	if s.seen < s.window {
		return math.NaN(), -1
	}
	distance, s.previous = s.search(s.advance())
	return distance, s.previous
}

// search measures the windows whose totals, plus offset, do not rule them out.
func (s *Scorer[T]) search(least, offset float64) (distance float64, nearest int) {
	distance, nearest = math.Inf(1), len(s.totals)
	if s.firstIsWhole {
		distance, nearest = s.measure(0), 0
	}
	// The least bound may be a loose one, so the sequel of the last match is tried too.
	for _, j := range [...]int{asm.FirstBelow(s.set, s.totals, math.Nextafter(least, math.Inf(1))), s.previous + 1} {
		if j < len(s.totals) && j != nearest && s.totals[j] < math.Inf(1) {
			if d := s.measure(j); rank(d, j, distance, nearest) < 0 {
				distance, nearest = d, j
			}
		}
	}
	// An earlier window wins if it ties within a fraction of the accuracy, and a later one
	// only if it is nearer by as much: else each of many ties would have to be measured.
	tolerance := func() float64 {
		if s.znorm {
			return direct.Zero
		}
		return min(distance, math.MaxFloat64) * num.Tolerance[float64]() / 4
	}
	next := func(j, end int, limit float64) int {
		return j + asm.FirstBelow(s.set, s.totals[j:end], limit*limit-offset+0x1p-1000)
	}
	for j, limit := 0, distance+tolerance(); j < nearest; j++ {
		if j = next(j, nearest, limit); j < nearest {
			if d := s.measure(j); d <= limit {
				distance, nearest = d, j
			}
		}
	}
	for j := nearest + 1; j < len(s.totals) && distance > tolerance(); j++ {
		if j = next(j, len(s.totals), distance-tolerance()); j < len(s.totals) {
			if d := s.measure(j); d < distance-tolerance() {
				distance, nearest = d, j
			}
		}
	}
	return distance, nearest
}

// advance moves every diagonal one step on. It returns the least of the totals, and
// what the newest window adds to each.
func (s *Scorer[T]) advance() (least, offset float64) {
	n, base := len(s.totals), s.base
	if s.origin--; s.origin < 0 {
		s.origin = n
		for _, t := range s.tracks {
			copy(t.sums[n+1:], t.sums)
		}
	}
	for c := range s.tracks {
		t := &s.tracks[c]
		sums, newest := t.sums[s.origin:][:n], s.newest[c*s.window:][:s.window]
		// Nothing is known of a diagonal that has just begun, nor of any at the first window.
		unknown := 1
		if s.seen == s.window {
			unknown = n
		}
		for j := range unknown {
			sums[j] = s.unknownSum()
		}
		if s.znorm {
			before := t.shape
			before.extreme = before.extreme || s.seen == s.window
			t.shape = s.shapeOf(newest, t.recent[1:])
			offset += s.squaredNorm(t.shape)
			df, dg, slack := s.stepTerms(before, t.shape, t.recent[s.window]-t.recent[0])
			least = asm.StepCovariances(s.set, s.totals, base, sums, t.terms, dg, df, slack, 2*t.shape.scale)
		} else {
			// The kernel takes 16 roundings off the sum with its new term. Both terms have had
			// 3, neither is greater than that sum, and the step adds 3 more.
			copy(newest, t.recent[1:])
			least = asm.StepSquares(s.set, s.totals, base, sums, t.reference[s.window:], t.reference, t.recent[s.window], t.recent[0])
		}
		base = s.totals
	}
	return least, offset
}

// unknownSum returns a sum that still bounds any after a step.
func (s *Scorer[T]) unknownSum() float64 {
	if s.znorm {
		return 0x1p900
	}
	return -0x1p1000
}

// measure returns the distance to a window of the reference, and renews its sums.
func (s *Scorer[T]) measure(j int) float64 {
	for c := range s.tracks {
		t := &s.tracks[c]
		u, v := s.newest[c*s.window:][:s.window], s.other[c*s.window:][:s.window]
		values, rounding := t.reference[1+j:][:s.window], s.rounding()
		if s.znorm {
			other, size := s.shapeOf(v, values), float64(s.window)
			t.sums[s.origin+j] = t.shape.deviation * other.deviation * (asm.Dot(s.set, u, v) + size*rounding)
		} else {
			copy(v, values)
			t.sums[s.origin+j] = min(asm.SquaredDistance(s.set, u, v), 0x1p1000) * (1 - rounding)
		}
	}
	return direct.Distance(s.set, s.newest, s.other, s.znorm)
}

// rounding bounds the relative error of a sum over a window, and that of a
// standardized window's norm: a rounding for each term, and a few around them, twice.
func (s *Scorer[T]) rounding() float64 { return float64(s.window+8) * 0x1p-51 }

// A shape is what the covariances need of a window.
type shape struct {
	deviation   float64
	scale       float64 // 1/deviation, or 0
	first, last float64 // values, less the mean
	// extreme says that products of the deviation might leave the range of float64. It
	// is then clamped, and the sums only keep a bound for the windows that follow.
	extreme bool
}

// shapeOf standardizes values into dst.
func (s *Scorer[T]) shapeOf(dst, values []float64) shape {
	deviation := direct.Standardize(s.set, dst, values)
	switch clamped := min(max(deviation, 0x1p-400), 0x1p400); {
	case deviation == 0:
		return shape{}
	case deviation != clamped:
		return shape{deviation: clamped, extreme: true}
	}
	return shape{deviation, 1 / deviation, dst[0] * deviation, dst[len(dst)-1] * deviation, false}
}

// squaredNorm returns that of a standardized window or, for an extreme one, a number
// so low that the window is always a candidate.
func (s *Scorer[T]) squaredNorm(window shape) float64 {
	switch {
	case window.extreme:
		return -0x1p900
	case window.deviation == 0:
		return 0
	}
	return float64(s.window)
}

// describe fills a track's terms, and adds its windows' squared norms to the base.
func (s *Scorer[T]) describe(t *track) {
	n, before := len(s.base), shape{extreme: true}
	t.terms = make([]float64, 4*n)
	for j := range n {
		window := s.shapeOf(s.other[:s.window], t.reference[1+j:][:s.window])
		t.terms[j], t.terms[n+j], t.terms[2*n+j] = s.stepTerms(before, window, t.reference[j+s.window]-t.reference[j])
		if before = window; s.base[j] < math.Inf(1) {
			s.base[j], t.terms[3*n+j] = s.base[j]+s.squaredNorm(window), window.scale
		}
	}
}

// stepTerms returns SCAMP's terms for the step from one window to the next, in which a
// value is replaced by one that is change greater: a covariance grows by df·dg′ + dg·df′.
//
// With a the sum of the two windows' norms, |dg| ≤ a, |df| ≤ a, and both covariances are
// at most a·a′. So the step errs by less than 4·rounding·a·a′, which is slack·slack′.
// Beside an extreme window slack·slack′ is at least a·a′, which covers any step.
func (s *Scorer[T]) stepTerms(from, to shape, change float64) (df, dg, slack float64) {
	norms, share := (from.deviation+to.deviation)*math.Sqrt(float64(s.window)), 2*math.Sqrt(s.rounding())
	if from.extreme || to.extreme || norms == 0 {
		return 0, 0, norms / share
	}
	return change / 2, to.last + from.first, norms * share
}
