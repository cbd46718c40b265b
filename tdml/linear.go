package tdml

import (
	"errors"
	"fmt"
	"math"
	"slices"
	"sync"
	"unsafe"

	"gonum.org/v1/gonum/floats"

	"github.com/simdist/simdist/asm"
	"github.com/simdist/simdist/grid"
	"github.com/simdist/simdist/internal/base/isa"
	"github.com/simdist/simdist/internal/base/num"
	"github.com/simdist/simdist/internal/base/scratch"
	"github.com/simdist/simdist/internal/engine"
	"github.com/simdist/simdist/internal/engine/check"
)

type declaration[T grid.Float] = engine.Declaration[T]

var errOverflow = errors.New("the result is too large for its precision: scale the items down")

// A linear is the distance ‖A(x − y)‖ on items of one shape, with A applied in
// float64. It is the engine of both learned metrics.
type linear[T grid.Float] struct {
	kernels
	like   grid.Grid[T] // has no data
	apply  func(dst, x []float64)
	length int
	bound  float64   // see engine.Embedding.Error
	work   sync.Pool // of *work
}

// A work holds an item and its image under A.
type work struct{ item, image []float64 }

// newLinear takes the number of rows of A, a bound on its norm, and how many
// roundings of norm·‖x‖ apply may be off by.
func newLinear[T grid.Float](shape []int, channels, length int, norm, rounding float64, apply func(dst, x []float64)) *linear[T] {
	l := &linear[T]{
		kernels: kernels{isa.Selected()},
		like:    grid.Grid[T]{Shape: slices.Clone(shape), Channels: channels},
		apply:   apply,
		length:  length,
		bound:   norm * rounding * 0x1p-53,
	}
	if unsafe.Sizeof(T(0)) == 4 {
		l.bound += norm * 0x1p-24
	}
	l.work.New = func() any {
		return &work{scratch.Aligned[float64](l.like.Positions() * l.like.NumChannels()), scratch.Aligned[float64](length)}
	}
	return l
}

func (l *linear[T]) capabilities() engine.Capabilities[T] {
	return engine.Capabilities[T]{Check: l.Check, Embedding: l.Embedding}
}

func (l *linear[T]) Check(item, first grid.Grid[T]) error {
	if err := item.Validate(); err != nil {
		return err
	}
	if !item.SameShape(l.like) {
		return fmt.Errorf("%w: it is %s, but the model was learned on items of %s", grid.ErrShape, item.Describe(), l.like.Describe())
	}
	if err := check.FullScales(item.FullScale, first.FullScale); err != nil {
		return err
	}
	return check.Complete(item)
}

func (l *linear[T]) Embedding(grid.Grid[T]) (engine.Embedding[T], error) {
	return engine.Embedding[T]{Len: l.length, Error: l.bound, Apply: l.embed}, nil
}

func (l *linear[T]) embed(dst, x []T) {
	if x, ok := any(x).([]float64); ok {
		l.apply(any(dst).([]float64), x)
		return
	}
	w := l.work.Get().(*work)
	defer l.work.Put(w)
	num.Convert(w.item, x)
	l.apply(w.image, w.item)
	num.Convert(dst, w.image)
}

func (l *linear[T]) distance(a, b grid.Grid[T]) (float64, error) {
	for arg, item := range [...]grid.Grid[T]{a, b} {
		if err := l.Check(item, a); err != nil {
			return 0, &grid.ItemError{Arg: arg, Index: -1, Err: err}
		}
	}
	w := l.work.Get().(*work)
	defer l.work.Put(w)
	l.subtract(w.item, a.Data, b.Data)
	l.apply(w.image, w.item)
	if squares := l.dot(w.image, w.image); squares > 0x1p-900 && squares <= math.MaxFloat64 {
		return math.Sqrt(squares), nil
	}
	// Norm is slower, but scales the values so that their squares stay in range.
	if d := floats.Norm(w.image, 2); d <= math.MaxFloat64 {
		return d, nil
	}
	return 0, errOverflow
}

func (l *linear[T]) subtract(dst []float64, x, y []T) {
	if x, ok := any(x).([]float64); ok {
		l.sub(dst, x, any(y).([]float64))
		return
	}
	for i := range dst {
		dst[i] = float64(x[i]) - float64(y[i])
	}
}

// transform checks x, passes it to f in a work's item, and returns what f does
// in the precision T.
func (l *linear[T]) transform(dst []T, x grid.Grid[T], f func(*work) []float64) ([]T, error) {
	if err := l.Check(x, x); err != nil {
		return nil, err
	}
	w := l.work.Get().(*work)
	defer l.work.Put(w)
	num.Convert(w.item, x.Data)
	result := f(w)
	dst = slices.Grow(dst[:0], len(result))[:len(result)]
	num.Convert(dst, result)
	if !asm.Finite(l.set, dst) {
		return nil, errOverflow
	}
	return dst, nil
}
