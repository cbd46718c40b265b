package conv

import (
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/simdist/simdist/grid"
	"github.com/simdist/simdist/internal/base/num"
	"github.com/simdist/simdist/internal/base/scratch"
)

// A Size says which part of a convolution is kept, on an axis of n positions
// and for a filter of k taps.
type Size int

// The sizes.
const (
	Same  Size = iota // n positions, with tap k/2 (rounded down) on each
	Full              // n + k − 1: wherever the filter touches the item
	Valid             // n − k + 1: wherever it lies within the item
)

// Options configure a convolution. The zero value keeps the size, with zeros
// outside.
type Options struct {
	Size Size
	Edge Edge // one for all axes, or [PerAxis]
	// Normalize leaves missing values out, and the zeros of the edge Zero too:
	// an output is the weighted mean of what is present under the filter, times
	// the sum of the taps. It is NaN where nothing is. No tap may be negative.
	Normalize bool
	// Threads limits the goroutines that a large item is spread over; 0 means
	// GOMAXPROCS. It has no effect on the result.
	Threads int
}

// taskWork is the number of products in a task, which take some 40 µs.
const taskWork = 1 << 21

// threads returns the limit for the given number of outputs and products for
// each. Waking another core takes as long as a few tasks.
func (o Options) threads(outputs, work int) int {
	if outputs < 6*taskWork/work {
		return 1
	}
	return o.Threads
}

// An axis relates input to output: position i of the output reads the input
// from i − lead to i − lead + taps − 1.
type axis struct {
	in, out, taps, lead int
	edge                Edge
}

// trimmed returns a and its flipped taps without those that only ever meet the
// zeros outside, as some do of a filter longer than the axis.
func trimmed[T grid.Float](a axis, taps []T) (axis, []T) {
	if a.edge == Zero {
		lo := max(a.lead-a.out+1, 0)
		taps = taps[lo:min(a.lead+a.in, a.taps)]
		a.taps, a.lead = len(taps), a.lead-lo
	}
	return a, taps
}

// geometry is what a convolution's sizes and edges depend on.
type geometry struct {
	Options
	lengths []int // of the filter
}

func (g *geometry) validate() error {
	if g.Size < Same || g.Size > Valid {
		return fmt.Errorf("the size %d is none of Same, Full and Valid", g.Size)
	}
	return g.Edge.validate(len(g.lengths))
}

// axis returns axis i of an item that has n positions there.
func (g *geometry) axis(i, n int) axis {
	taps, edge := g.lengths[i], g.Edge.on(i)
	switch g.Size {
	case Full:
		return axis{n, n + taps - 1, taps, taps - 1, edge}
	case Valid:
		return axis{n, n - taps + 1, taps, 0, edge}
	}
	return axis{n, n, taps, (taps - 1) / 2, edge}
}

// appendShape appends the shape of the output for an input of the given shape.
func (g *geometry) appendShape(out, shape []int) ([]int, error) {
	if len(g.lengths) == 0 {
		return nil, errors.New("the filter is a zero value: make it with conv.NewSeparable or conv.NewFilter")
	}
	if len(shape) != len(g.lengths) {
		return nil, fmt.Errorf("%w: the filter has %d axes, and the item %d", grid.ErrShape, len(g.lengths), len(shape))
	}
	for i, n := range shape {
		a := g.axis(i, n)
		if n < 1 || a.out < 1 {
			return nil, fmt.Errorf("%w: axis %d has %d positions, too few for %d taps at this size", grid.ErrShape, i, n, a.taps)
		}
		out = append(out, a.out)
	}
	return out, nil
}

// checkItems says why src cannot be convolved into dst.
func checkItems[T grid.Float](g *geometry, dst, src grid.Grid[T]) error {
	if err := src.Validate(); err != nil {
		return fmt.Errorf("src: %w", err)
	}
	if err := dst.Validate(); err != nil {
		return fmt.Errorf("dst: %w", err)
	}
	shape, err := g.appendShape(make([]int, 0, 8), src.Shape)
	if err != nil {
		return err
	}
	if !slices.Equal(dst.Shape, shape) || dst.NumChannels() != src.NumChannels() {
		want := grid.Grid[T]{Shape: slices.Clone(shape), Channels: src.Channels}
		return fmt.Errorf("%w: dst is %s, and the result %s", grid.ErrShape, dst.Describe(), want.Describe())
	}
	return nil
}

// flipped returns the taps from last to first, or an error if they do not suit
// the options.
func flipped[T grid.Float](o Options, taps []T) ([]T, error) {
	for k, tap := range taps {
		if math.IsNaN(float64(0 * tap)) {
			return nil, fmt.Errorf("%w: tap %d is %v", grid.ErrMissing, k, tap)
		}
		if o.Normalize && tap < 0 {
			return nil, fmt.Errorf("tap %d is %v: Normalize takes a weighted mean, so no tap may be negative", k, tap)
		}
	}
	if o.Normalize && sum(taps) == 0 {
		return nil, errors.New("every tap is 0: Normalize takes a weighted mean, so it needs some weight")
	}
	taps = slices.Clone(taps)
	slices.Reverse(taps)
	return taps, nil
}

// unshared calls do with src or, if that shares memory with dst, with a copy.
func unshared[T grid.Float](dst, src []T, do func(src []T)) {
	if num.Overlap(dst, src) {
		buffer := scratch.Get[T](len(src))
		defer buffer.Release()
		copy(buffer.Data, src)
		src = buffer.Data
	}
	do(src)
}
