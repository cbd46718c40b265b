package metric

import (
	"fmt"
	"math"
	"slices"

	"github.com/simdist/simdist/conv"
	"github.com/simdist/simdist/fft"
	"github.com/simdist/simdist/grid"
)

const (
	templateEnergy = 0.99995
)

func (s *separable[T]) templateTaps(axis int) ([]float64, error) {
	if axis < 0 || len(s.filters) > 1 && axis >= len(s.filters) {
		return nil, fmt.Errorf("there is no axis %d: %s has %d values", axis, s.parameter, len(s.filters))
	}
	filter := s.filter(axis)
	if r, ok := filter.(exponential); ok && r.decay > 0.9999 {
		return nil, fmt.Errorf("decay is %v: the template method takes at most 0.9999", r.decay)
	}
	reach := int(math.Ceil(filter.reach()))
	g := make([]float64, 2*reach+1)
	for i := range g {
		g[i] = filter.at(max(i-reach, reach-i))
	}
	// A Gaussian's root has a faint tail that outlasts g; the period leaves it room.
	root, err := CircularRoot(grid.Series(g), []int{fft.NextFastLen(len(g)+512) - 2*reach})
	if err != nil {
		return nil, err
	}
	h, radius := root.Data, 0
	for energy := h[0] * h[0]; energy < templateEnergy*filter.at(0); energy += 2 * h[radius] * h[radius] {
		radius++
	}
	taps := slices.Concat(h[1:radius+1], h[:radius+1])
	slices.Reverse(taps[:radius])
	return taps, nil
}

func (s *separable[T]) newTemplate(axes int) (*conv.Separable[T], error) {
	taps := make([][]T, axes)
	for axis := range taps {
		if axis >= len(s.filters) {
			taps[axis] = taps[0]
			continue
		}
		exact, err := s.templateTaps(axis)
		if err != nil {
			return nil, err
		}
		taps[axis] = grid.Convert[T](grid.Series(exact)).Data
	}
	return conv.NewSeparable(conv.Options{Threads: 1}, taps...)
}

func (s *separable[T]) template(dst []T, x grid.Grid[T]) (grid.Grid[T], error) {
	if err := x.Validate(); err != nil {
		return grid.Grid[T]{}, err
	}
	return transform(s.set, dst, x, x.Shape, func(dst grid.Grid[T]) error {
		if err := s.checkAxes(x.Shape); err != nil {
			return err
		}
		convolution, err := s.templates.Get(nil, len(x.Shape))
		if err != nil {
			return err
		}
		return convolution.Apply(dst, x)
	})
}
