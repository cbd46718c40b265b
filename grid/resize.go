package grid

import (
	"fmt"
	"iter"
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
	if _, err := count(&target); err != nil {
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

func resizeAxis[T Float](g Grid[T], axis, length int) Grid[float64] {
	shape := slices.Clone(g.Shape)
	shape[axis] = length
	out := New[float64](shape, g.Channels)
	areaMeans(out.Data, g.Data, g.Shape[axis], length, Grid[T]{Shape: shape[axis+1:]}.Positions()*g.NumChannels())
	return out
}

// areaMeans takes an axis from one length to another, as often as it occurs in
// src. Its cells hold inner values each.
func areaMeans[T Float](dst []float64, src []T, from, to, inner int) {
	clear(dst)
	for ; len(dst) > 0; dst, src = dst[to*inner:], src[from*inner:] {
		for o := range overlaps(from, to) {
			cell := dst[o.to*inner:][:inner]
			for i, v := range src[o.from*inner:][:inner] {
				cell[i] += o.length * float64(v)
			}
		}
		for i := range dst[:to*inner] {
			dst[i] /= float64(from)
		}
	}
}

// An overlap is the stretch that an old and a new cell have in common.
type overlap struct {
	from, to int
	length   float64
	last     bool // of the new cell
}

// overlaps yields in order those of an axis that is resized. It measures in
// units of 1/(from·to) of the axis, in which every length is a whole number.
func overlaps(from, to int) iter.Seq[overlap] {
	return func(yield func(overlap) bool) {
		old, left := 0, to // left is what no new cell has yet taken of the old one
		for cell := range to {
			for need := from; need > 0; {
				length := min(need, left)
				if !yield(overlap{old, cell, float64(length), length == need}) {
					return
				}
				if need, left = need-length, left-length; left == 0 {
					old, left = old+1, to
				}
			}
		}
	}
}
