package conv

import (
	"fmt"
	"slices"
	"unsafe"

	"github.com/simdist/simdist/asm"
	"github.com/simdist/simdist/grid"
	"github.com/simdist/simdist/internal/base/isa"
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

// An Edge says what lies outside the item. The names are those of
// scipy.ndimage, where Zero is "constant".
type Edge int

// The edges, shown for an axis that holds a b c d.
const (
	Zero    Edge = iota // 0 0 0 | a b c d | 0 0 0
	Reflect             // c b a | a b c d | d c b
	Mirror              // d c b | a b c d | c b a
	Nearest             // a a a | a b c d | d d d
	Wrap                // b c d | a b c d | a b c
)

// source returns the position whose value stands at i on an axis of length n,
// or -1 for a zero.
func (e Edge) source(i, n int) int {
	if 0 <= i && i < n {
		return i
	}
	phase := func(period int) int { return (i%period + period) % period }
	switch e {
	case Reflect:
		i = phase(2 * n)
		return min(i, 2*n-1-i)
	case Mirror:
		i = phase(max(2*n-2, 1))
		return min(i, 2*n-2-i)
	case Nearest:
		return min(max(i, 0), n-1)
	case Wrap:
		return phase(n)
	}
	return -1
}

// Options configure a convolution. The zero value keeps the size, with zeros
// outside.
type Options struct {
	Size Size
	Edge Edge
	// Threads limits the goroutines that a large item is spread over; 0 means
	// GOMAXPROCS. It has no effect on the result.
	Threads int
}

func (o Options) validate() error {
	switch {
	case o.Size < Same || o.Size > Valid:
		return fmt.Errorf("the size %d is none of Same, Full and Valid", o.Size)
	case o.Edge < Zero || o.Edge > Wrap:
		return fmt.Errorf("the edge %d is none of Zero, Reflect, Mirror, Nearest and Wrap", o.Edge)
	}
	return nil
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
type axis struct{ in, out, taps, lead int }

func (s Size) axis(n, taps int) axis {
	switch s {
	case Full:
		return axis{n, n + taps - 1, taps, taps - 1}
	case Valid:
		return axis{n, n - taps + 1, taps, 0}
	}
	return axis{n, n, taps, (taps - 1) / 2}
}

// geometry is what a convolution's sizes and edges depend on.
type geometry struct {
	Options
	lengths []int // of the filter
}

// appendShape appends the shape of the output for an input of the given shape.
func (g *geometry) appendShape(out, shape []int) ([]int, error) {
	if len(shape) != len(g.lengths) {
		return nil, fmt.Errorf("%w: the filter has %d axes, and the item %d", grid.ErrShape, len(g.lengths), len(shape))
	}
	for i, n := range shape {
		a := g.Size.axis(n, g.lengths[i])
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

// flipped returns the taps from last to first, or an error if one is not finite.
func flipped[T grid.Float](taps []T) ([]T, error) {
	for k := range taps {
		if !asm.Finite(isa.Set{}, taps[k:k+1]) {
			return nil, fmt.Errorf("%w: tap %d is %v", grid.ErrMissing, k, taps[k])
		}
	}
	taps = slices.Clone(taps)
	slices.Reverse(taps)
	return taps, nil
}

// unshared calls do with src or, if that shares memory with dst, with a copy.
func unshared[T grid.Float](dst, src []T, do func(src []T)) {
	address := func(p *T) uintptr { return uintptr(unsafe.Pointer(p)) }
	if address(&dst[0]) <= address(&src[len(src)-1]) && address(&src[0]) <= address(&dst[len(dst)-1]) {
		buffer := scratch.Get[T](len(src))
		defer buffer.Release()
		copy(buffer.Data, src)
		src = buffer.Data
	}
	do(src)
}

// extend fills dst with the positions of src from start on, each of width
// values, going past the ends as the edge says.
func extend[T grid.Float](e Edge, dst, src []T, start, width int) {
	n, count := len(src)/width, len(dst)/width
	for i := 0; i < count; i++ {
		switch from := e.source(start+i, n); {
		case from < 0:
			clear(dst[i*width:][:width])
		case from == start+i:
			i += copy(dst[i*width:], src[from*width:])/width - 1
		default:
			copy(dst[i*width:][:width], src[from*width:])
		}
	}
}
