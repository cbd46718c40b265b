package conv

import (
	"fmt"
	"slices"
	"sync"

	"github.com/simdist/simdist/asm"
	"github.com/simdist/simdist/grid"
	"github.com/simdist/simdist/internal/base/isa"
	"github.com/simdist/simdist/internal/base/num"
	"github.com/simdist/simdist/internal/base/par"
	"github.com/simdist/simdist/internal/base/scratch"
	"github.com/simdist/simdist/internal/base/shapes"
	"github.com/simdist/simdist/internal/signal/circular"
)

// A Filter convolves with any grid of taps. It is immutable and safe for
// concurrent use.
//
// A small filter is summed directly. A large one goes through the Fourier
// transform, tile by tile; the rounding of an output is then relative to the
// values in its tile, not only to those under the filter.
type Filter[T grid.Float] struct {
	geometry geometry
	set      isa.Set
	taps     []T // flipped
	tilings  shapes.Cache[*tiling[T]]
	jobs     sync.Pool
}

// NewFilter returns the convolution with taps, which has one channel and as many
// axes as the items.
func NewFilter[T grid.Float](options Options, taps grid.Grid[T]) (*Filter[T], error) {
	if err := taps.Validate(); err != nil {
		return nil, fmt.Errorf("the filter: %w", err)
	}
	if taps.Channels > 1 {
		return nil, fmt.Errorf("the filter is %s: it must have one, which serves each channel of an item", taps.Describe())
	}
	list, err := flipped(options, taps.Data)
	if err != nil {
		return nil, err
	}
	f := &Filter[T]{geometry: geometry{options, slices.Clone(taps.Shape)}, set: isa.Selected(), taps: list}
	if err := f.geometry.validate(); err != nil {
		return nil, err
	}
	f.tilings.Make = func(shape []int, channels int) (*tiling[T], error) {
		axes := f.geometry.axes(shape)
		if period := fourierBox(axes); !options.Normalize && fourierWins(axes, period, channels) {
			return f.fourierTiling(axes, period, channels)
		}
		return directTiling[T](axes, channels), nil
	}
	f.jobs.New = func() any { return &filterJob[T]{filter: f} }
	return f, nil
}

// OutputShape returns the shape of the result for an item of the given shape.
func (f *Filter[T]) OutputShape(shape []int) ([]int, error) {
	return f.geometry.appendShape(nil, shape)
}

// Apply convolves each channel of src, and stores the result in dst, which must
// have the output's shape and the channels of src. They may share memory.
func (f *Filter[T]) Apply(dst, src grid.Grid[T]) error {
	if err := checkItems(&f.geometry, dst, src); err != nil {
		return err
	}
	t, err := f.tilings.Get(src.Shape, src.NumChannels())
	if err != nil {
		return err
	}
	j := f.jobs.Get().(*filterJob[T])
	run := func(dst, src []T) {
		j.tiling, j.dst, j.src = t, dst, src
		par.Run(f.geometry.threads(len(dst), len(f.taps)), t.count, j)
	}
	if f.geometry.Normalize {
		normalized(dst.Data, src.Data, sum(f.taps), run)
	} else {
		unshared(dst.Data, src.Data, func(src []T) { run(dst.Data, src) })
	}
	j.tiling, j.dst, j.src = nil, nil, nil
	f.jobs.Put(j)
	return nil
}

// A filterJob is one call of Apply. A task is a tile.
type filterJob[T grid.Float] struct {
	filter   *Filter[T]
	tiling   *tiling[T]
	dst, src []T
}

// Do filters one tile: straight from the item if it can, and otherwise from a copy
// of its input in a box, edges and all.
func (j *filterJob[T]) Do(_, tile int) {
	t, slack := j.tiling, 2*isa.Lanes[T](j.filter.set) // asm.FilterRow reads on
	if at, within := t.corner(tile); within && t.unboxed != nil {
		j.sum(t.unboxed, &t.inItem, tile, j.src[at:])
		return
	}
	size := t.axes[0].box * t.axes[0].boxStride
	box := scratch.Get[T](size + slack)
	defer box.Release()
	clear(box.Data[size:])
	j.gather(t.axes, tile, box.Data, j.src)
	if t.plan == nil || !j.throughSpectrum(tile, box.Data[:size]) {
		j.sum(t.axes, &t.inBox, tile, box.Data)
	}
}

// sum filters a tile directly. Assembly cannot be preempted, so no call is given
// much more than a task's work.
func (j *filterJob[T]) sum(axes []tiledAxis, places *tapPlaces, tile int, box []T) {
	set, taps, last := j.filter.set, j.filter.taps, &axes[len(axes)-1]
	planes(axes, tile, j.dst, box, func(dst, box []T, rows, width, dstStride, boxStride int) {
		columns := min(num.RoundUp(taskWork/len(taps)+1, 128), width)
		step := max(taskWork/len(taps)/columns, 1)
		for r := 0; r < rows; r += step {
			for i := 0; i < width; i += columns {
				to, from, rows, width := dst[r*dstStride+i:], box[r*boxStride+i:], min(step, rows-r), min(columns, width-i)
				if last.boxStride == 1 {
					asm.FilterRow(set, to, from, beyond(to, storeAhead/num.SizeOf[T]()), taps, places.starts, last.taps, rows, width, dstStride, boxStride)
				} else {
					asm.Filter(set, to, from, taps, places.offsets, rows, width, dstStride, boxStride)
				}
			}
		}
	})
}

func (j *filterJob[T]) gather(axes []tiledAxis, tile int, box, src []T) {
	a := &axes[0]
	first, count := a.outputs(tile)
	count += a.taps - 1
	// A transform reads all of the box, and a direct sum some unused lanes, which
	// must hold no slow denormal numbers.
	if rest := box[count*a.boxStride : a.box*a.boxStride]; j.tiling.plan != nil {
		clear(rest)
	} else if len(axes) == 1 {
		clear(rest[:min(len(rest), border)])
	}
	if len(axes) == 1 {
		extend(a.edge, box[:count*a.boxStride], src[:a.in*a.inStride], first-a.lead, a.inStride)
		return
	}
	for i := range count {
		if from := a.edge.source(first-a.lead+i, a.in); from < 0 {
			clear(box[i*a.boxStride:][:a.boxStride])
		} else {
			j.gather(axes[1:], tile, box[i*a.boxStride:], src[from*a.inStride:])
		}
	}
}

// throughSpectrum filters a tile as one period of a circular convolution. It
// gives up on a missing value or an overflow, which would spoil the whole tile.
func (j *filterJob[T]) throughSpectrum(tile int, box []T) (done bool) {
	t, channels := j.tiling, len(box)/j.tiling.plan.Len
	one := scratch.Get[T](t.plan.Len)
	defer one.Release()
	for c := range channels {
		circular.CopyEvery(one.Data, 1, box[c:], channels, t.plan.Len)
		t.plan.Convolve(one.Data, t.spectrum)
		if !asm.Finite(j.filter.set, one.Data) {
			return false
		}
		planes(t.single, tile, j.dst[c:], one.Data, func(dst, src []T, rows, width, dstStride, srcStride int) {
			for r := range rows {
				circular.CopyEvery(dst[r*dstStride:], channels, src[r*srcStride:], 1, width)
			}
		})
	}
	return true
}
