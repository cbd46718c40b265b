package conv

import (
	"errors"
	"fmt"
	"slices"
	"sync"

	"github.com/simdist/simdist/grid"
	"github.com/simdist/simdist/internal/base/isa"
	"github.com/simdist/simdist/internal/base/num"
	"github.com/simdist/simdist/internal/base/par"
	"github.com/simdist/simdist/internal/base/shapes"
)

// A Separable convolves with a filter that is the outer product of one list of
// taps for each axis. It is immutable and safe for concurrent use.
//
// A long list goes through the Fourier transform, but for the outputs that this
// would make inexact: those near a missing value, and those whose inputs are far
// smaller than others nearby.
type Separable[T grid.Float] struct {
	geometry     geometry
	set          isa.Set
	taps         [][]T // flipped
	routes       shapes.Cache[*fourierRoute[T]]
	blur         *blur // or nil
	jobs, images sync.Pool
}

// NewSeparable returns the convolution with the given taps, one list for each
// axis of the items. The list {1} leaves its axis as it is.
func NewSeparable[T grid.Float](options Options, taps ...[]T) (*Separable[T], error) {
	if len(taps) == 0 {
		return nil, errors.New("the filter has no axes: give a list of taps for each")
	}
	lists := make([][]T, len(taps))
	for i, list := range taps {
		if len(list) == 0 {
			return nil, fmt.Errorf("axis %d has no taps: the list {1} leaves an axis as it is", i)
		}
		var err error
		if lists[i], err = flipped(options, list); err != nil {
			return nil, fmt.Errorf("axis %d: %w", i, err)
		}
	}
	s := newSeparable(options, isa.Selected(), lists)
	if err := s.geometry.validate(); err != nil {
		return nil, err
	}
	if options.Normalize {
		return s, nil
	}
	if s.blur = newBlur(s.set, lists); slices.Max(s.geometry.lengths) >= minFourierTaps {
		s.routes.Make = func(shape []int, channels int) (*fourierRoute[T], error) {
			return s.newRoute(shape, channels, fourierPays[T])
		}
	}
	return s, nil
}

// newSeparable takes flipped taps. The result sums directly.
func newSeparable[T grid.Float](options Options, set isa.Set, taps [][]T) *Separable[T] {
	s := &Separable[T]{geometry: geometry{Options: options}, set: set, taps: taps}
	for _, list := range taps {
		s.geometry.lengths = append(s.geometry.lengths, len(list))
	}
	s.jobs.New = func() any { return &separableJob[T]{set: set} }
	s.images.New = func() any { return &imageJob[T]{set: set} }
	return s
}

// OutputShape returns the shape of the result for an item of the given shape.
func (s *Separable[T]) OutputShape(shape []int) ([]int, error) {
	return s.geometry.appendShape(nil, shape)
}

// Apply convolves each channel of src, and stores the result in dst, which must
// have the output's shape and the channels of src. They may share memory.
func (s *Separable[T]) Apply(dst, src grid.Grid[T]) error {
	if err := checkItems(&s.geometry, dst, src); err != nil {
		return err
	}
	if s.geometry.Normalize {
		total := T(1)
		for _, taps := range s.taps {
			total *= sum(taps)
		}
		normalized(dst.Data, src.Data, total, func(dst, values []T) { s.sum(dst, values, src.Shape, src.NumChannels()) })
		return nil
	}
	if s.routes.Make != nil {
		route, err := s.routes.Get(src.Shape, src.NumChannels())
		if err != nil {
			return err
		}
		if len(route.long) > 0 {
			route.apply(dst.Data, src)
			return nil
		}
	}
	unshared(dst.Data, src.Data, func(values []T) { s.sum(dst.Data, values, src.Shape, src.NumChannels()) })
	return nil
}

// sum convolves directly, into memory that src does not share.
func (s *Separable[T]) sum(dst, src []T, shape []int, channels int) {
	j := s.jobs.Get().(*separableJob[T])
	j.plan(s, shape, channels)
	j.dst, j.src = dst, src
	par.Run(s.geometry.threads(len(dst), j.work), num.CeilDiv(j.passes[0].out, j.taskRows), j)
	j.dst, j.src = nil, nil
	s.jobs.Put(j)
}

// A pass is the filtering of one axis.
type pass[T grid.Float] struct {
	axis
	set               isa.Set
	weights           []T
	inWidth, outWidth int   // values at one position, before and after the later passes
	offsets           []int // of the taps in the input
}

// A separableJob is one call of Apply. A task is a range of the first axis.
type separableJob[T grid.Float] struct {
	set      isa.Set
	dst, src []T
	passes   []pass[T]
	taskRows int
	work     int      // for each output
	strips   []strip  // of the last axis
	margins  []margin // of all strips
	scaled   []T
	offsets  []int
}

// plan lays out the passes for items of a shape.
func (j *separableJob[T]) plan(s *Separable[T], shape []int, channels int) {
	inWidth := j.choosePasses(s, shape, channels)
	outWidth, work := inWidth, 0
	j.offsets = j.offsets[:0]
	for i := len(j.passes) - 1; i >= 0; i-- {
		p := &j.passes[i]
		p.inWidth, p.outWidth = inWidth, outWidth
		inWidth, outWidth, work = inWidth*p.in, outWidth*p.out, work+p.taps+4
		for k := range p.taps {
			j.offsets = append(j.offsets, k*p.inWidth)
		}
		p.offsets = j.offsets[len(j.offsets)-p.taps:]
	}
	j.work = work
	j.taskRows = (max(taskWork/work, 128)-1)/j.passes[0].outWidth + 1
	if len(j.passes) > 1 {
		j.planStrips()
	}
	if j.passes[0].out >= 16 {
		j.taskRows = num.RoundUp(j.taskRows, 4)
	}
}

// choosePasses leaves out the axes that only scale the item: those of length 1,
// and the last ones if they have one tap, which join the channels. It returns
// the number of channels then.
func (j *separableJob[T]) choosePasses(s *Separable[T], shape []int, channels int) int {
	j.passes = j.passes[:0]
	scale, last := T(1), len(s.taps)-1
	for ; last > 0 && len(s.taps[last]) == 1; last-- {
		channels, scale = channels*shape[last], scale*s.taps[last][0]
	}
	for i, taps := range s.taps[:last+1] {
		a, taps := trimmed(s.geometry.axis(i, shape[i]), taps)
		if a.in > 1 || a.out > 1 || i == last && len(j.passes) == 0 {
			j.passes = append(j.passes, pass[T]{set: j.set, axis: a, weights: taps})
		} else {
			scale *= sum(taps)
		}
	}
	if scale != 1 {
		j.scaled = j.scaled[:0]
		for _, tap := range j.passes[0].weights {
			j.scaled = append(j.scaled, scale*tap)
		}
		j.passes[0].weights = j.scaled
	}
	return channels
}

func sum[T grid.Float](values []T) (total T) {
	for _, v := range values {
		total += v
	}
	return total
}
