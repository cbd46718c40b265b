package conv

import (
	"errors"
	"fmt"
	"sync"

	"github.com/simdist/simdist/grid"
	"github.com/simdist/simdist/internal/base/isa"
	"github.com/simdist/simdist/internal/base/num"
	"github.com/simdist/simdist/internal/base/par"
)

// A Separable convolves with a filter that is the outer product of one list of
// taps for each axis. It is immutable and safe for concurrent use.
type Separable[T grid.Float] struct {
	geometry geometry
	set      isa.Set
	taps     [][]T // flipped
	jobs     sync.Pool
}

// NewSeparable returns the convolution with the given taps, one list for each
// axis of the items. The list {1} leaves its axis as it is.
func NewSeparable[T grid.Float](options Options, taps ...[]T) (*Separable[T], error) {
	if err := options.validate(); err != nil {
		return nil, err
	}
	if len(taps) == 0 {
		return nil, errors.New("the filter has no axes: give a list of taps for each")
	}
	s := &Separable[T]{geometry: geometry{Options: options}, set: isa.Selected()}
	for i, list := range taps {
		if len(list) == 0 {
			return nil, fmt.Errorf("axis %d has no taps: the list {1} leaves an axis as it is", i)
		}
		list, err := flipped(list)
		if err != nil {
			return nil, fmt.Errorf("axis %d: %w", i, err)
		}
		s.taps, s.geometry.lengths = append(s.taps, list), append(s.geometry.lengths, len(list))
	}
	s.jobs.New = func() any { return &separableJob[T]{set: s.set, edge: options.Edge} }
	return s, nil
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
	j := s.jobs.Get().(*separableJob[T])
	j.plan(s, src)
	unshared(dst.Data, src.Data, func(src []T) {
		j.dst, j.src = dst.Data, src
		par.Run(s.geometry.threads(len(j.dst), j.work), (j.passes[0].out+j.taskRows-1)/j.taskRows, j)
	})
	j.dst, j.src = nil, nil
	s.jobs.Put(j)
	return nil
}

// A pass is the filtering of one axis.
type pass[T grid.Float] struct {
	axis
	weights           []T
	inWidth, outWidth int   // values at one position, before and after the later passes
	offsets           []int // of the taps in the input
}

// A separableJob is one call of Apply. A task is a range of the first axis.
type separableJob[T grid.Float] struct {
	set      isa.Set
	edge     Edge
	dst, src []T
	passes   []pass[T]
	taskRows int
	work     int      // for each output
	strips   []strip  // of the last axis
	margins  []margin // of all strips
	scaled   []T
	offsets  []int
}

// plan lays out the passes for items like src.
func (j *separableJob[T]) plan(s *Separable[T], src grid.Grid[T]) {
	inWidth := j.choosePasses(s, src)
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
func (j *separableJob[T]) choosePasses(s *Separable[T], src grid.Grid[T]) (channels int) {
	channels, j.passes = src.NumChannels(), j.passes[:0]
	scale, last := T(1), len(s.taps)-1
	for ; last > 0 && len(s.taps[last]) == 1; last-- {
		channels, scale = channels*src.Shape[last], scale*s.taps[last][0]
	}
	for i, taps := range s.taps[:last+1] {
		a := s.geometry.Size.axis(src.Shape[i], len(taps))
		if j.edge == Zero {
			// Of a filter longer than the axis, some taps never meet the item.
			lo := max(a.lead-a.out+1, 0)
			taps = taps[lo:min(a.lead+a.in, a.taps)]
			a.taps, a.lead = len(taps), a.lead-lo
		}
		if a.in > 1 || a.out > 1 || i == last && len(j.passes) == 0 {
			j.passes = append(j.passes, pass[T]{axis: a, weights: taps})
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
