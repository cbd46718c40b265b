// Package warp computes dependent dynamic time warping within a band (Sakoe and
// Chiba 1978): one pair along the antidiagonals of its table (pair.go), or many
// pairs at once with one in each lane (lanes.go). All ways round alike, so a
// distance has the same bits whichever computed it.
package warp

import (
	"context"
	"fmt"
	"math"
	"slices"

	"github.com/simdist/simdist/grid"
	"github.com/simdist/simdist/internal/base/isa"
	"github.com/simdist/simdist/internal/base/num"
	"github.com/simdist/simdist/internal/engine/check"
)

// NoBand is a radius that limits nothing, and overflows nothing.
const NoBand = math.MaxInt / 4

// An Engine warps within a Sakoe-Chiba band.
type Engine[T grid.Float] struct {
	set    isa.Set
	radius int
}

// New returns the engine for a radius that is not negative.
func New[T grid.Float](radius int) *Engine[T] {
	return &Engine[T]{isa.Selected(), min(radius, NoBand)}
}

// Check requires complete items that differ only in their first axis.
func (*Engine[T]) Check(item, first grid.Grid[T]) error {
	if err := item.Validate(); err != nil {
		return err
	}
	if item.NumChannels() != first.NumChannels() || !slices.Equal(item.Shape[1:], first.Shape[1:]) {
		return fmt.Errorf("%w: %s and %s; DTW lets only the first axis differ", grid.ErrShape, first.Describe(), item.Describe())
	}
	if err := check.FullScales(item.FullScale, first.FullScale); err != nil {
		return err
	}
	return check.Complete(item)
}

// Distance compares two items that have passed Check.
func (e *Engine[T]) Distance(ctx context.Context, a, b grid.Grid[T], extras Extras) (float64, error) {
	return e.pair(ctx, newSeries(a), newSeries(b), extras)
}

// A series is an item as steps of width values each.
type series[T grid.Float] struct {
	data          []T
	length, width int
	// single says that float32 is accurate enough, and cannot leave its range,
	// between this series and another such.
	single bool
}

func newSeries[T grid.Float](item grid.Grid[T]) series[T] {
	s := series[T]{data: item.Data, length: item.Shape[0], width: len(item.Data) / item.Shape[0]}
	// A path through two series of 1,600 values rounds its sum at most 3,200 times,
	// by 2⁻²⁴ each, which moves the root by less than 1e-4. Values from 2⁻³⁸ to 2⁵⁵
	// differ by 2⁻⁶¹ to 2⁵⁶, so that their squares and that sum are normal numbers.
	s.single = num.SizeOf[T]() == 4 && len(s.data) <= 1600 && !slices.ContainsFunc(s.data, func(v T) bool {
		size := math.Abs(float64(v))
		return size > 0x1p55 || size < 0x1p-38 && size != 0
	})
	return s
}

// A band is the diagonals j − i, from low to high, that a path may use.
type band struct{ low, high int }

func (b band) diagonals() int { return b.high - b.low + 1 }

// bandFor widens the radius by the difference in length, so that the last cell
// can be reached, and cuts it to the table of n rows and m columns.
func bandFor(radius, n, m int) band {
	return band{max(-radius-max(n-m, 0), 1-n), min(radius+max(m-n, 0), m-1)}
}

// spread stores channel c of step i in dst[at+c·stride+i·step].
func spread[P, T grid.Float](dst []P, at, stride, step int, s series[T]) {
	if same, ok := any(&s.data).(*[]P); ok && s.width == 1 && step == 1 {
		copy(dst[at:], *same)
		return
	}
	for c := range s.width {
		to := at + c*stride
		for from := c; from < len(s.data); from += s.width {
			dst[to] = P(s.data[from])
			to += step
		}
	}
}

// fill sets every one of values, which is not empty, to v.
func fill[P grid.Float](values []P, v P) {
	values[0] = v
	for done := 1; done < len(values); done *= 2 {
		copy(values[done:], values[:done])
	}
}
