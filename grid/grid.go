// Package grid defines the item that every other package works on: values on
// a regular grid of any number of axes, with one or more channels at each
// position.
//
// A series has one axis, an image two (rows, columns), a volume or a clip
// three, and a point cloud one axis with a channel per coordinate. Data is
// row-major with the channels last, so that channel c of an image at row y and
// column x is
//
//	Data[(y*Shape[1]+x)*channels+c]
//
// NaN and ±Inf are missing values.
package grid

import (
	"errors"
	"fmt"
	"math"
	"math/bits"
	"slices"
	"strconv"
	"strings"
)

// Float is the precision that a grid is stored and computed in.
type Float interface{ float32 | float64 }

// A Grid is one item. It is a small header, passed by value; copies share
// Shape and Data.
type Grid[T Float] struct {
	Shape    []int // the length of each axis, slowest first
	Channels int   // values at each position; 0 means 1
	Data     []T
	// FullScale is the value of white in the picture that the grid came from,
	// such as 255 or 65535, or 0 if there is none. The metrics refuse two items
	// whose full scales are known and differ. Whoever rescales Data should
	// change it too.
	FullScale float64
}

// New returns a grid of zeros. It panics if a length is negative.
func New[T Float](shape []int, channels int) Grid[T] {
	g := Grid[T]{Shape: slices.Clone(shape), Channels: channels}
	g.Data = make([]T, g.Positions()*g.NumChannels())
	return g
}

// Series returns a grid of one axis and one channel that shares values.
func Series[T Float](values []T) Grid[T] {
	return Grid[T]{Shape: []int{len(values)}, Channels: 1, Data: values}
}

// Convert returns a copy of g in another precision.
func Convert[To, From Float](g Grid[From]) Grid[To] {
	data := make([]To, len(g.Data))
	for i, v := range g.Data {
		data[i] = To(v)
	}
	return Grid[To]{Shape: slices.Clone(g.Shape), Channels: g.Channels, Data: data, FullScale: g.FullScale}
}

// NumChannels returns Channels, or 1 where that is 0.
func (g Grid[T]) NumChannels() int { return max(g.Channels, 1) }

// Positions returns the product of the lengths of the axes.
func (g Grid[T]) Positions() int {
	n := 1
	for _, length := range g.Shape {
		n *= length
	}
	return n
}

// SameShape reports whether g and other have the same axes and channels.
func (g Grid[T]) SameShape(other Grid[T]) bool {
	return g.NumChannels() == other.NumChannels() && slices.Equal(g.Shape, other.Shape)
}

// Describe returns the shape for a message, as in "28x23" or
// "28x23 with 3 channels".
func (g Grid[T]) Describe() string {
	lengths := make([]string, len(g.Shape))
	for i, length := range g.Shape {
		lengths[i] = strconv.Itoa(length)
	}
	text := strings.Join(lengths, "x")
	if g.Channels > 1 {
		text += fmt.Sprintf(" with %d channels", g.Channels)
	}
	return text
}

// Validate returns an error unless g has at least one axis, no empty axis, and
// exactly as many values as its shape and channels call for.
func (g Grid[T]) Validate() error {
	n, err := count(&g)
	if err == nil && n != len(g.Data) {
		return fmt.Errorf("the shape %s needs %d values, but Data has %d", g.Describe(), n, len(g.Data))
	}
	return err
}

// count returns how many values the shape and channels call for.
func count[T Float](g *Grid[T]) (int, error) {
	if len(g.Shape) == 0 {
		return 0, errors.New("the grid has no axes: set its Shape")
	}
	if g.Channels < 0 {
		return 0, fmt.Errorf("the grid has %d channels", g.Channels)
	}
	const most = min(math.MaxInt/8, 1<<45) // what Go can allocate of float64
	n := g.NumChannels()
	for _, length := range g.Shape {
		high, low := bits.Mul(uint(n), uint(length))
		if length < 1 || high != 0 || low > most {
			return 0, fmt.Errorf("the shape %s is empty or too large", g.Describe())
		}
		n *= length
	}
	return n, nil
}
