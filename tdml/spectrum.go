package tdml

import (
	"errors"
	"fmt"
	"math"

	"gonum.org/v1/gonum/floats"

	"github.com/simdist/simdist/grid"
	"github.com/simdist/simdist/internal/signal/circular"
)

// A Spectrum is what TDML learns. It is plain data, fit to be stored.
type Spectrum struct {
	// Shape and Channels are those of the items; 0 channels means 1.
	Shape    []int
	Channels int
	// Weights holds ĝ ≥ 0 for each frequency, in the order of the discrete
	// Fourier transform: row-major, each axis starting at frequency 0. The
	// weights at k and −k are equal, and all channels share them.
	Weights []float64
	// J0 is the paper's objective Σĝ·p_w / Σĝ·p_b on the training items: the mean
	// squared distance within classes over that between them. Lower is better.
	J0 float64
}

// Validate returns an error unless s defines a distance.
func (s Spectrum) Validate() error {
	n, err := size(s.Shape, s.Channels)
	if err != nil {
		return fmt.Errorf("spectrum: %w", err)
	}
	if n /= max(s.Channels, 1); len(s.Weights) != n {
		return fmt.Errorf("the spectrum has %d weights, but its shape %v has %d frequencies", len(s.Weights), s.Shape, n)
	}
	for k, weight := range s.Weights {
		if !(weight >= 0) || math.IsInf(weight, 0) {
			return fmt.Errorf("weight %d of the spectrum is %v: it must be finite and at least 0", k, weight)
		}
	}
	top := floats.Max(s.Weights)
	if top == 0 {
		return errors.New("every weight of the spectrum is 0, and so would every distance be")
	}
	for k, weight := range s.Weights {
		if m := circular.Mirror(s.Shape, k); math.Abs(weight-s.Weights[m]) > negligible*top {
			return fmt.Errorf("weights %d and %d of the spectrum are %v and %v: opposite frequencies must weigh the same",
				k, m, weight, s.Weights[m])
		}
	}
	return nil
}

// Filter returns h = F⁻¹√ĝ, of one channel. The transform is the circular
// convolution with h, whose centre is at index 0 of each axis.
func (s Spectrum) Filter() (grid.Grid[float64], error) {
	s.Channels = 1
	m, err := New[float64](s)
	if err != nil {
		return grid.Grid[float64]{}, err
	}
	impulse := grid.New[float64](s.Shape, 1)
	impulse.Data[0] = 1
	return m.Transform(impulse.Data, impulse)
}

// size returns the number of values in an item of a stored shape.
func size(shape []int, channels int) (int, error) {
	if len(shape) == 0 || channels < 0 {
		return 0, fmt.Errorf("the shape %v with %d channels holds no values", shape, channels)
	}
	n := max(channels, 1)
	for _, length := range shape {
		if length < 1 || n > math.MaxInt/length {
			return 0, fmt.Errorf("the shape %v with %d channels is empty or too large", shape, channels)
		}
		n *= length
	}
	return n, nil
}
