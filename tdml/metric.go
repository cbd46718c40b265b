package tdml

import (
	"math"

	"github.com/simdist/simdist/grid"
	"github.com/simdist/simdist/internal/engine"
	"github.com/simdist/simdist/metric"
)

var _ metric.Transformer[float64] = (*TDML[float64])(nil)

// TDML is the distance of a [Spectrum]. It is a [metric.Transformer], immutable,
// and safe for concurrent use.
type TDML[T grid.Float] struct {
	declaration[T]
	linear  *linear[T]
	fourier *fourier
	gains   []float64 // √ĝ by bin
	terms   []term
}

// A term is a pair of frequencies ±k with some weight. It adds |gain·Fδ|² to
// the squared distance.
type term struct {
	bin  int
	gain float64
}

// New returns the distance of a spectrum, for items of the spectrum's shape.
// It keeps nothing of s.
func New[T grid.Float](s Spectrum) (*TDML[T], error) {
	if err := s.Validate(); err != nil {
		return nil, err
	}
	f, err := newFourier(s.Shape, max(s.Channels, 1))
	if err != nil {
		return nil, err
	}
	m := &TDML[T]{fourier: f, gains: make([]float64, f.bins)}
	counted := make([]bool, f.positions)
	norm := 0.0
	for bin, k := range f.frequencies {
		gain := math.Sqrt(s.Weights[min(k.index, k.mirror)])
		m.gains[bin], norm = gain, max(norm, gain)
		if gain == 0 || counted[k.index] {
			continue
		}
		counted[k.mirror] = true
		if k.index != k.mirror {
			gain *= math.Sqrt2
		}
		m.terms = append(m.terms, term{bin, gain / math.Sqrt(float64(f.positions))})
	}
	// A Fourier transform is off by a few roundings for each halving of its size.
	rounding := 8 * (1 + math.Log2(float64(f.positions)))
	m.linear = newLinear[T](s.Shape, s.Channels, 2*len(m.terms)*f.channels, norm, rounding, m.embed)
	engine.Declare(m, m.linear.capabilities())
	return m, nil
}

// Distance returns √(Σ ĝ·|F(a − b)|² / n). Where ĝ has zeros, it can be 0 for
// items that differ.
func (m *TDML[T]) Distance(a, b grid.Grid[T]) (float64, error) {
	if err := engine.Admit(m, "tdml.New", a, b); err != nil {
		return 0, err
	}
	return m.linear.distance(a, b)
}

// Transform returns F⁻¹(√ĝ · Fx), of the shape of x. Its values are stored in
// dst if that has the capacity, and in a new slice otherwise; dst may be x.Data.
func (m *TDML[T]) Transform(dst []T, x grid.Grid[T]) (grid.Grid[T], error) {
	data, err := m.linear.transform(dst, x, func(w *work) []float64 {
		m.fourier.filter(w.item, m.gains)
		return w.item
	})
	if err != nil {
		return grid.Grid[T]{}, err
	}
	return grid.Grid[T]{Shape: x.Shape, Channels: x.Channels, Data: data}, nil
}

// embed stores the real and imaginary parts of the terms of x in dst. Distances
// need no inverse transform, and no frequency without weight.
func (m *TDML[T]) embed(dst, x []float64) {
	f := m.fourier
	w := f.work.Get().(*fourierWork)
	defer f.work.Put(w)
	for channel := range f.channels {
		f.forward(w, x, channel)
		for i, t := range m.terms {
			v := w.bins[t.bin]
			dst[2*i], dst[2*i+1] = t.gain*real(v), t.gain*imag(v)
		}
		dst = dst[2*len(m.terms):]
	}
}
