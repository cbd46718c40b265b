package grid

import (
	"fmt"
	"slices"
)

// Gray returns a grid of one channel that holds the mean of the channels of g.
func Gray[T Float](g Grid[T]) (Grid[T], error) {
	if err := g.Validate(); err != nil {
		return Grid[T]{}, err
	}
	gray, channels := New[T](g.Shape, 1), g.NumChannels()
	gray.FullScale = g.FullScale
	for i := range gray.Data {
		sum := 0.0
		for _, v := range g.Data[i*channels:][:channels] {
			sum += float64(v)
		}
		gray.Data[i] = T(sum / float64(channels))
	}
	return gray, nil
}

// Resize returns g at another shape with as many axes. Each new cell is the
// exact mean of g over the area that it covers, and is missing if any of that is.
func Resize[T Float](g Grid[T], shape []int) (Grid[T], error) {
	if err := g.Validate(); err != nil {
		return Grid[T]{}, err
	}
	target := Grid[T]{Shape: slices.Clone(shape), Channels: g.Channels}
	if len(shape) != len(g.Shape) {
		return Grid[T]{}, fmt.Errorf("%w: cannot resize %s to %s: give one length for each axis",
			ErrShape, g.Describe(), target.Describe())
	}
	if _, err := target.count(); err != nil {
		return Grid[T]{}, err
	}
	// Shrinking axes go first, so that no step is larger than both ends.
	var axes []int
	for axis, length := range shape {
		if length < g.Shape[axis] {
			axes = append(axes, axis)
		}
	}
	for axis, length := range shape {
		if length > g.Shape[axis] {
			axes = append(axes, axis)
		}
	}
	if len(axes) == 0 {
		return Convert[T](g), nil
	}
	wide := resizeAxis(g, axes[0], shape[axes[0]])
	for _, axis := range axes[1:] {
		wide = resizeAxis(wide, axis, shape[axis])
	}
	wide.FullScale = g.FullScale
	return Convert[T](wide), nil
}

// resizeAxis measures in units of 1/(from·to) of the axis, in which every
// overlap of an old and a new cell is a whole number.
func resizeAxis[T Float](g Grid[T], axis, length int) Grid[float64] {
	shape := slices.Clone(g.Shape)
	shape[axis] = length
	out := New[float64](shape, g.Channels)
	from, to := int64(g.Shape[axis]), int64(length)
	inner := Grid[T]{Shape: shape[axis+1:]}.Positions() * g.NumChannels()
	src, left := g.Data, to // left is what no new cell has yet taken of the old one
	for cell := range slices.Chunk(out.Data, inner) {
		for need := from; need > 0; {
			overlap := min(need, left)
			for i, v := range src[:len(cell)] {
				cell[i] += float64(overlap) * float64(v)
			}
			if need, left = need-overlap, left-overlap; left == 0 {
				src, left = src[inner:], to
			}
		}
		for i := range cell {
			cell[i] /= float64(from)
		}
	}
	return out
}
