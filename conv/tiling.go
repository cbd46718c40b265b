package conv

import (
	"math"
	"slices"

	"github.com/simdist/simdist/fft"
	"github.com/simdist/simdist/grid"
	"github.com/simdist/simdist/internal/base/circular"
)

// A tiling cuts the output for items of one shape into tiles. The input that a
// tile reads fits a box.
type tiling[T grid.Float] struct {
	axes    []tiledAxis
	count   int
	offsets []int // of the taps in a box
	starts  []int // of the filter's lines in a box

	// Where the Fourier transform is used:
	plan     *circular.Plan[T]
	spectrum []T
	single   []tiledAxis // axes, for a box of one channel
}

type tiledAxis struct {
	axis
	box                            int
	inStride, outStride, boxStride int
	tileStride                     int // in the tiles' numbers
}

// tiles returns how many tiles cover a in boxes of the given length.
func (a axis) tiles(box int) int { return (a.out + box - a.taps) / (box - a.taps + 1) }

// outputs returns the positions that a tile covers.
func (a *tiledAxis) outputs(tile int) (first, count int) {
	step := a.box - a.taps + 1
	first = tile / a.tileStride % a.tiles(a.box) * step
	return first, min(step, a.out-first)
}

func (g *geometry) axes(shape []int) []axis {
	axes := make([]axis, len(shape))
	for i, n := range shape {
		axes[i] = g.axis(i, n)
	}
	return axes
}

func newTiling[T grid.Float](axes []axis, box []int, channels int) *tiling[T] {
	t := &tiling[T]{axes: make([]tiledAxis, len(axes)), count: 1, offsets: []int{0}}
	in, out, boxed := channels, channels, channels
	for i, a := range slices.Backward(axes) {
		t.axes[i] = tiledAxis{a, box[i], in, out, boxed, t.count}
		later := t.offsets
		for k := 1; k < a.taps; k++ {
			for _, offset := range later {
				t.offsets = append(t.offsets, k*boxed+offset)
			}
		}
		in, out, boxed, t.count = in*a.in, out*a.out, boxed*box[i], t.count*a.tiles(box[i])
	}
	for line := range slices.Chunk(t.offsets, axes[len(axes)-1].taps) {
		t.starts = append(t.starts, line[0])
	}
	return t
}

func (f *Filter[T]) fourierTiling(axes []axis, period []int, channels int) (*tiling[T], error) {
	plan, err := circular.NewPlan[T](period)
	if err != nil {
		return nil, err
	}
	t := newTiling[T](axes, period, channels)
	t.plan, t.spectrum, t.single = plan, spectrumOf(plan, f.geometry.lengths, f.taps), slices.Clone(t.axes)
	for i := range axes {
		t.single[i].boxStride /= channels
	}
	return t, nil
}

// spectrumOf puts the last tap at position 0, so that the outputs of a circular
// convolution start at the corner of the period.
func spectrumOf[T grid.Float](plan *circular.Plan[T], lengths []int, flipped []T) []T {
	taps, last := grid.Grid[T]{Shape: lengths, Data: slices.Clone(flipped)}, make([]int, len(lengths))
	slices.Reverse(taps.Data)
	for i, n := range lengths {
		last[i] = n - 1
	}
	return plan.Spectrum(taps, last)
}

// planes calls do for each run of a tile's last two axes, with its place in the
// output and in the box.
func planes[T grid.Float](axes []tiledAxis, tile int, dst, box []T, do func(dst, box []T, rows, width, dstStride, boxStride int)) {
	a := &axes[0]
	first, count := a.outputs(tile)
	dst = dst[first*a.outStride:]
	switch len(axes) {
	case 1:
		do(dst, box, 1, count*a.boxStride, 0, 0)
	case 2:
		column, columns := axes[1].outputs(tile)
		do(dst[column*axes[1].outStride:], box, count, columns*axes[1].boxStride, a.outStride, a.boxStride)
	default:
		for i := range count {
			planes(axes[1:], tile, dst[i*a.outStride:], box[i*a.boxStride:], do)
		}
	}
}

// directBox returns a box with lines that keep a filter's worth of them near L1,
// and about as many outputs as fit L2.
func directBox(axes []axis, channels int) []int {
	box, room := make([]int, len(axes)), max(1<<15/channels, 1)
	for i, a := range slices.Backward(axes) {
		step := max(room, a.taps)
		if i > 0 {
			step = min(step, max(512, a.taps))
		}
		step = min(step, a.out)
		box[i], room = step+a.taps-1, room/step
	}
	return box
}

// fourierBox returns the period that takes the least work on each axis.
func fourierBox(axes []axis) []int {
	period := make([]int, len(axes))
	for i, a := range axes {
		cost := func(n int) float64 { return float64(a.tiles(n)) * float64(n) * (math.Log2(float64(n)) + 4) }
		period[i] = fft.NextFastLen(a.out + a.taps - 1)
		for n, whole := 32, period[i]; n < whole; n *= 2 {
			if n >= a.taps && cost(n) < cost(period[i]) {
				period[i] = n
			}
		}
	}
	return period
}

// fourierWins compares the two routes by their work in products. The constants
// are where BenchmarkRoutes finds them level.
func fourierWins(axes []axis, period []int, channels int) bool {
	direct, values, size := 1.0, 1.0, 1.0
	for i, a := range axes {
		direct *= float64(a.out) * float64(a.taps)
		values, size = values*float64(a.tiles(period[i])*period[i]), size*float64(period[i])
	}
	if channels > 1 {
		direct *= 1.5 // the direct sum loses its fastest kernel
	}
	return direct > 8*float64(min(len(axes), 2))*values*math.Log2(size)+10_000*values/size
}
