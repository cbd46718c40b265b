// A circulant G is diagonal in the Fourier basis, so by Parseval's theorem
// δᵀGδ = Σ ĝ·|Fδ|²/n, and a distance needs no inverse transform.

package linear

import (
	"math"

	"gonum.org/v1/gonum/floats"

	"github.com/simdist/simdist/grid"
	"github.com/simdist/simdist/internal/base/isa"
	"github.com/simdist/simdist/internal/base/num"
	"github.com/simdist/simdist/internal/base/scratch"
	"github.com/simdist/simdist/internal/signal/circular"
)

// A Spectral is the factor of a circulant G, for items that are padded with zeros
// to its period. Its rows are the real and imaginary parts of √(ĝ/n)·Fδ at the
// frequencies with some weight, for one channel after the other.
type Spectral[T grid.Float] struct {
	set            isa.Set
	plan           *circular.Plan[T]
	bounds         Bounds
	terms          []term[T]
	root, doubled  []T   // the spectra √ĝ and 2ĝ
	starts         []int // of the item's lines in a period
	line, channels int
}

// A term is a pair of frequencies ±k. It adds |gain·Fδ|² to the squared distance.
type term[T grid.Float] struct {
	at   int // in a spectrum
	gain T
}

// NewSpectral places items of a shape at the position corner of the period of
// plan. The gains are √ĝ for each of the plan's bins. If refine is set, a distance
// that rounding in T may have spoiled is worth computing again.
func NewSpectral[T grid.Float](plan *circular.Plan[T], gains []float64, shape, corner []int, channels int, refine bool) *Spectral[T] {
	last := len(shape) - 1
	s := &Spectral[T]{
		set: isa.Selected(), plan: plan, starts: []int{corner[0]}, line: shape[last], channels: channels,
		root: scratch.Aligned[T](plan.SpectrumLen), doubled: scratch.Aligned[T](plan.SpectrumLen),
	}
	for axis, n := range shape[:last] {
		var starts []int
		for _, start := range s.starts {
			for i := range n {
				starts = append(starts, (start+i)*plan.Shape[axis+1]+corner[axis+1])
			}
		}
		s.starts = starts
	}
	counted := make([]bool, plan.Len)
	for bin, k := range plan.Frequencies {
		gain := gains[bin]
		s.root[2*bin], s.doubled[2*bin] = T(gain), T(2*gain*gain)
		if gain == 0 || counted[k.Index] {
			continue
		}
		if counted[k.Mirror] = true; k.Index != k.Mirror {
			gain *= math.Sqrt2
		}
		s.terms = append(s.terms, term[T]{2 * bin, T(gain / math.Sqrt(float64(plan.Len)))})
	}
	// Each halving in a Fourier transform adds at most 4ε to its relative error in
	// the 2-norm (Higham 2002, Theorem 24.2), and about ε/2 in practice.
	halvings := math.Log2(2 * float64(plan.Len))
	s.bounds = Bounds{Len: 2 * len(s.terms) * channels, Gain: floats.Max(gains), Error: (4*halvings + 2) * num.Epsilon[T]()}
	if refine {
		s.bounds.Noise = halvings * num.Epsilon[T]() / 2
	}
	return s
}

// Bounds implements [Operator].
func (s *Spectral[T]) Bounds() Bounds { return s.bounds }

// each calls use with the spectrum of each channel of δ, and room for one period.
// It returns ‖δ‖² as [Difference.Load] does.
func (s *Spectral[T]) each(delta Difference[T], use func(channel int, spectrum, period []T)) (squares float64) {
	values, period, spectrum := scratch.Get[T](len(delta.X)), scratch.Get[T](s.plan.Len), scratch.Get[T](s.plan.SpectrumLen)
	defer values.Release()
	defer period.Release()
	defer spectrum.Release()
	squares = delta.Load(s.set, values.Data, 0)
	padded := len(s.starts)*s.line < s.plan.Len
	for c := range s.channels {
		source := values.Data
		if padded {
			clear(period.Data)
		}
		if padded || s.channels > 1 {
			source = period.Data
			for i, start := range s.starts {
				circular.CopyEvery(source[start:], 1, values.Data[i*s.line*s.channels+c:], s.channels, s.line)
			}
		}
		s.plan.Forward(spectrum.Data, source)
		use(c, spectrum.Data, period.Data)
	}
	return squares
}

// Apply implements [Map].
func (s *Spectral[T]) Apply(dst []T, delta Difference[T]) {
	s.each(delta, func(channel int, spectrum, _ []T) {
		rows := dst[2*channel*len(s.terms):]
		for i, t := range s.terms {
			rows[2*i], rows[2*i+1] = t.gain*spectrum[t.at], t.gain*spectrum[t.at+1]
		}
	})
}

func (s *Spectral[T]) squares(spectrum []T) float64 {
	var reals, imaginaries float64
	for _, t := range s.terms {
		re, im := float64(t.gain*spectrum[t.at]), float64(t.gain*spectrum[t.at+1])
		reals, imaginaries = reals+re*re, imaginaries+im*im
	}
	return reals + imaginaries
}

// SquaredNorms implements [Operator].
func (s *Spectral[T]) SquaredNorms(delta Difference[T]) (after, before float64) {
	before = s.each(delta, func(_ int, spectrum, _ []T) { after += s.squares(spectrum) })
	return after, before
}

// Gradient implements [Operator].
func (s *Spectral[T]) Gradient(dst []T, delta Difference[T]) (after, before float64) {
	before = s.each(delta, func(channel int, spectrum, period []T) {
		after += s.squares(spectrum)
		s.plan.Filter(period, spectrum, s.doubled)
		for i, start := range s.starts {
			circular.CopyEvery(dst[i*s.line*s.channels+channel:], s.channels, period[start:], 1, s.line)
		}
	})
	return after, before
}

// Root returns G^½, whose results are whole periods.
func (s *Spectral[T]) Root() Map[T] { return spectralRoot[T]{s} }

type spectralRoot[T grid.Float] struct{ s *Spectral[T] }

func (r spectralRoot[T]) Apply(dst []T, delta Difference[T]) {
	s := r.s
	s.each(delta, func(channel int, spectrum, period []T) {
		s.plan.Filter(period, spectrum, s.root)
		circular.CopyEvery(dst[channel:], s.channels, period, 1, s.plan.Len)
	})
}
