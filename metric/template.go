// The convolution template that approximates G^½ (Sun, Feng and Wang 2015,
// Algorithm 4).

package metric

import (
	"fmt"
	"math"
	"slices"

	"github.com/simdist/simdist/conv"
	"github.com/simdist/simdist/fft"
	"github.com/simdist/simdist/grid"
	"github.com/simdist/simdist/internal/base/isa"
	"github.com/simdist/simdist/internal/base/shapes"
	"github.com/simdist/simdist/internal/engine/linear"
)

// templateEnergy is the share of the root's energy that a template keeps. At σ = 1
// it gives the paper's five taps.
const templateEnergy = 0.99995

func (a *axes) templateTaps(axis int) ([]float64, error) {
	if axis < 0 || len(a.filters) > 1 && axis >= len(a.filters) {
		return nil, fmt.Errorf("there is no axis %d: %s has %d values", axis, a.parameter, len(a.filters))
	}
	filter := a.filter(axis)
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

// templates returns the planner of the template. One convolution serves every
// shape with as many axes.
func (k kronecker[T]) templates() linear.Planner[T] {
	convolutions := &shapes.Cache[*conv.Separable[T]]{Make: func(_ []int, axes int) (*conv.Separable[T], error) {
		options, edges, taps := conv.Options{Threads: 1}, make([]conv.Edge, axes), make([][]T, axes)
		for _, axis := range k.wrap {
			edges[axis] = conv.Wrap
			options.Edge = conv.PerAxis(edges...)
		}
		for axis := range taps {
			if axis >= len(k.filters) {
				taps[axis] = taps[0]
				continue
			}
			exact, err := k.templateTaps(axis)
			if err != nil {
				return nil, err
			}
			taps[axis] = grid.Convert[T](grid.Series(exact)).Data
		}
		return conv.NewSeparable(options, taps...)
	}}
	return func(shape []int, channels int) (linear.Transform[T], error) {
		convolution, err := convolutions.Get(nil, len(shape))
		return linear.Transform[T]{Map: &template[T]{k.set, convolution, shape, channels}}, err
	}
}

// A template is the convolution for items of one shape.
type template[T grid.Float] struct {
	set         isa.Set
	convolution *conv.Separable[T]
	shape       []int
	channels    int
}

func (t *template[T]) Apply(dst []T, delta linear.Difference[T]) {
	if delta.Roots != nil {
		delta.Load(t.set, dst, 0)
		delta.X = dst
	}
	item := func(data []T) grid.Grid[T] { return grid.Grid[T]{Shape: t.shape, Channels: t.channels, Data: data} }
	if err := t.convolution.Apply(item(dst), item(delta.X)); err != nil {
		panic(err) // it refuses only shapes, and this one has been checked
	}
}
