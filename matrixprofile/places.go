package matrixprofile

import (
	"iter"
	"slices"

	"github.com/simdist/simdist/grid"
	"github.com/simdist/simdist/internal/base/isa"
	"github.com/simdist/simdist/internal/engine/direct"
	windows "github.com/simdist/simdist/internal/engine/window"
	"github.com/simdist/simdist/kdiff"
)

// A Span is the positions from Start up to, but not including, End on each axis.
type Span = kdiff.Span

// spanAt returns what the window with a row-major index among starts covers.
func spanAt(index int, starts, window []int) Span {
	span := Span{Start: unravel(index, starts), End: slices.Clone(window)}
	for axis, start := range span.Start {
		span.End[axis] += start
	}
	return span
}

func unravel(index int, shape []int) []int {
	position := make([]int, len(shape))
	for axis, length := range slices.Backward(shape) {
		position[axis], index = index%length, index/length
	}
	return position
}

func product(shape []int) int { return grid.Grid[float64]{Shape: shape}.Positions() }

// byAxis returns f of each of n axes.
func byAxis(n int, f func(axis int) int) []int {
	values := make([]int, n)
	for axis := range values {
		values[axis] = f(axis)
	}
	return values
}

// startsIn returns how many windows start along each axis of a shape.
func startsIn(shape, window []int) []int {
	return byAxis(len(shape), func(axis int) int { return max(shape[axis]-window[axis]+1, 0) })
}

// lineStart returns the row-major index, in a shape, at which a line along the last
// axis of a box starts, given that of the box's first position.
func lineStart(line, corner int, box, shape []int) int {
	stride := 1
	for axis := len(shape) - 2; axis >= 0; axis-- {
		stride *= shape[axis+1]
		corner, line = corner+line%box[axis]*stride, line/box[axis]
	}
	return corner
}

// lines yields the number of each line of a box, and its lineStart.
func lines(corner int, box, shape []int) iter.Seq2[int, int] {
	return func(yield func(line, start int) bool) {
		for line := range product(box[:len(box)-1]) {
			if !yield(line, lineStart(line, corner, box, shape)) {
				return
			}
		}
	}
}

// reindex returns the index in one shape of the position that has an index in another.
func reindex(index int, from, to []int) (result int) {
	stride := 1
	for axis, length := range slices.Backward(from) {
		result, index, stride = result+index%length*stride, index/length, stride*to[axis]
	}
	return result
}

// cut stores the window of an item whose first position is corner, channel after
// channel, and standardized if znorm is set.
func cut[T grid.Float](set isa.Set, dst []float64, item grid.Grid[T], corner int, window []int, znorm bool) {
	channels, volume, length := item.NumChannels(), product(window), window[len(window)-1]
	for c := range channels {
		values := dst[c*volume:][:volume]
		for line, start := range lines(corner, window, item.Shape) {
			from := item.Data[start*channels+c:]
			for i := range length {
				values[line*length+i] = float64(from[i*channels])
			}
		}
		if znorm {
			direct.Standardize(set, values, values)
		}
	}
}

// trivialRadius returns how far apart trivially near windows may start on each axis.
func trivialRadius(window []int) []int {
	return byAxis(len(window), func(axis int) int { return windows.TrivialRadius(window[axis]) })
}

// A placeSet is a sparse set of numbers, a bit for each.
type placeSet map[int]uint64

func (s placeSet) has(place int) bool { return s[place/64]>>(place%64)&1 == 1 }

// addAround adds the places within a radius, on every axis, of the one with an index
// among starts. They are numbered from first.
func (s placeSet) addAround(first, index int, starts, radius []int) {
	corner, box := 0, unravel(index, starts)
	for axis, at := range box {
		low := max(at-radius[axis], 0)
		corner, box[axis] = corner*starts[axis]+low, min(at+radius[axis]+1, starts[axis])-low
	}
	for _, place := range lines(first+corner, box, starts) {
		for end := place + box[len(box)-1]; place < end; {
			n := min(64-place%64, end-place)
			s[place/64] |= (1<<n - 1) << (place % 64)
			place += n
		}
	}
}
