package conv

import (
	"math"
	"slices"

	"github.com/simdist/simdist/fft"
	"github.com/simdist/simdist/grid"
	"github.com/simdist/simdist/internal/base/num"
	"github.com/simdist/simdist/internal/signal/circular"
)

// A tiling cuts the output for items of one shape into tiles. The input that a
// tile reads fits a box.
type tiling[T grid.Float] struct {
	axes          []tiledAxis
	count         int
	inBox, inItem tapPlaces

	// Where the Fourier transform is used:
	plan     *circular.Plan[T]
	spectrum []T
	single   []tiledAxis // axes, for a box of one channel
	// Where it is not, for a wide item:
	unboxed []tiledAxis // axes, with the item for a box
}

// tapPlaces say where the taps of a filter lie in an array.
type tapPlaces struct {
	offsets []int // of each
	starts  []int // of each line
}

type tiledAxis struct {
	axis
	cuts                           []int // where the tiles start and end
	box                            int
	inStride, outStride, boxStride int
	tileStride                     int // in the tiles' numbers
}

// tiles returns how many tiles cover a in boxes of the given length.
func (a axis) tiles(box int) int { return (a.out + box - a.taps) / (box - a.taps + 1) }

// outputs returns the positions that a tile covers.
func (a *tiledAxis) outputs(tile int) (first, count int) {
	i := tile / a.tileStride % (len(a.cuts) - 1)
	return a.cuts[i], a.cuts[i+1] - a.cuts[i]
}

// border is the fewest positions in a tile at the end of a line. They fill whole
// vectors, and cover the two that asm.FilterRow reads past the tile before.
const border = 32

// corner returns where in the item a tile's input starts, if it lies within.
func (t *tiling[T]) corner(tile int) (at int, within bool) {
	for i := range t.axes {
		a := &t.axes[i]
		first, count := a.outputs(tile)
		if from, to := a.inside(first, first+count); to-from < count || i == len(t.axes)-1 && to+border > a.out {
			return 0, false
		}
		at += (first - a.lead) * a.inStride
	}
	return at, true
}

// cutsOf cuts the outputs from each bound to the next into steps.
func cutsOf(step int, bounds ...int) (cuts []int) {
	for i, end := range bounds[1:] {
		for first := bounds[i]; first < end; first += step {
			cuts = append(cuts, first)
		}
	}
	return append(cuts, bounds[len(bounds)-1])
}

func (g *geometry) axes(shape []int) []axis {
	axes := make([]axis, len(shape))
	for i, n := range shape {
		axes[i] = g.axis(i, n)
	}
	return axes
}

func newTiling[T grid.Float](axes []axis, cuts [][]int, box []int, channels int) *tiling[T] {
	t := &tiling[T]{axes: make([]tiledAxis, len(axes)), count: 1}
	in, out, boxed := channels, channels, channels
	for i, a := range slices.Backward(axes) {
		t.axes[i] = tiledAxis{a, cuts[i], box[i], in, out, boxed, t.count}
		in, out, boxed, t.count = in*a.in, out*a.out, boxed*box[i], t.count*(len(cuts[i])-1)
	}
	t.inBox = placesIn(t.axes)
	return t
}

func placesIn(axes []tiledAxis) tapPlaces {
	p := tapPlaces{offsets: []int{0}}
	for _, a := range slices.Backward(axes) {
		later := p.offsets
		for k := 1; k < a.taps; k++ {
			for _, offset := range later {
				p.offsets = append(p.offsets, k*a.boxStride+offset)
			}
		}
	}
	for line := range slices.Chunk(p.offsets, axes[len(axes)-1].taps) {
		p.starts = append(p.starts, line[0])
	}
	return p
}

// directTiling gives the borders of a wide item thin tiles of their own, so that
// all the others need no box. A tile has about as many outputs as fit L2, in lines
// that keep a filter's worth of them there too.
func directTiling[T grid.Float](axes []axis, channels int) *tiling[T] {
	last := len(axes) - 1
	wide := axes[last].out >= 12*border
	cuts, box, room := make([][]int, len(axes)), make([]int, len(axes)), max(1<<16/channels, 1)
	for i, a := range slices.Backward(axes) {
		step := max(room, a.taps)
		if i > 0 {
			step = min(step, max(2048, a.taps))
		}
		step = min(step, a.out)
		from, to := a.inside(0, a.out)
		if i == last {
			from = min(num.RoundUp(from, border), a.out)
			to = from + max(to-from-border, 0)/border*border
		}
		if !wide {
			from, to = 0, 0
		}
		cuts[i], box[i], room = cutsOf(step, 0, from, to, a.out), step+a.taps-1, room/step
	}
	t := newTiling[T](axes, cuts, box, channels)
	if !wide {
		return t
	}
	t.unboxed = slices.Clone(t.axes)
	for i, a := range t.axes {
		t.unboxed[i].boxStride = a.inStride
	}
	t.inItem = placesIn(t.unboxed)
	return t
}

func (f *Filter[T]) fourierTiling(axes []axis, period []int, channels int) (*tiling[T], error) {
	plan, err := circular.NewPlan[T](period)
	if err != nil {
		return nil, err
	}
	cuts := make([][]int, len(axes))
	for i, a := range axes {
		cuts[i] = cutsOf(period[i]-a.taps+1, 0, a.out)
	}
	t := newTiling[T](axes, cuts, period, channels)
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

// A period of cachedPeriod values fits the second cache, with its filter and tables. Each
// doubling beyond it adds about uncachedCost to a value's time.
const cachedPeriod, uncachedCost = 1 << 15, 0.5

// fourierBox returns the period that takes the least work on each axis.
func fourierBox(axes []axis) []int {
	period := make([]int, len(axes))
	for i, a := range axes {
		cost := func(n int) float64 {
			size := float64(n)
			return float64(a.tiles(n)) * size * (math.Log2(size) + 4) * (1 + uncachedCost*max(math.Log2(size/cachedPeriod), 0))
		}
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
