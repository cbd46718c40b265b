package fft

import (
	"errors"
	"fmt"
	"math"
	"slices"
	"sync"
	"unsafe"

	"github.com/simdist/simdist/internal/base/isa"
)

// Complex is the type of a spectrum's values.
type Complex interface{ complex64 | complex128 }

// A Plan transforms complex arrays of one shape. It is safe for concurrent
// use.
type Plan[C Complex] struct {
	size int
	// Only the engine of C's precision is set.
	single *directions[*complexEngine[float32]]
	double *directions[*complexEngine[float64]]
}

// NewPlan returns a plan for arrays of the given shape, slowest axis first.
func NewPlan[C Complex](shape ...int) (*Plan[C], error) {
	size, err := sizeOf(shape)
	if err != nil {
		return nil, err
	}
	p := &Plan[C]{size: size}
	if unsafe.Sizeof(C(0)) == unsafe.Sizeof(complex64(0)) {
		p.single = newDirections(shape, newComplexEngine[float32])
	} else {
		p.double = newDirections(shape, newComplexEngine[float64])
	}
	return p, nil
}

// Len returns the number of values in one array.
func (p *Plan[C]) Len() int { return p.size }

// Forward stores in dst the unnormalised transform of src. If src holds
// several arrays, one after another, each is transformed.
//
// dst may be src. Forward panics if they overlap otherwise, if src is not a
// whole number of arrays, or if dst is shorter than src.
func (p *Plan[C]) Forward(dst, src []C) { p.transform(forward, dst, src) }

// Inverse undoes [Plan.Forward], and so divides by [Plan.Len]. It takes dst and
// src in the same way.
func (p *Plan[C]) Inverse(dst, src []C) { p.transform(inverse, dst, src) }

func (p *Plan[C]) transform(d direction, dst, src []C) {
	count := arrays(len(dst), p.size, len(src), p.size)
	if count == 0 {
		return
	}
	if overlapInexactly(dst[:len(src)], src) {
		panic("fft: dst and src overlap, but are not the same")
	}
	if p.single != nil {
		p.single[d]().transform(pairs[float32](dst), pairs[float32](src), count)
	} else {
		p.double[d]().transform(pairs[float64](dst), pairs[float64](src), count)
	}
}

// A RealPlan transforms real arrays of one shape, in about half the time and
// space of a [Plan]. The spectrum of real data is conjugate symmetric, so it
// keeps only the first n/2 + 1 of the n values along the last axis. It is safe
// for concurrent use.
type RealPlan[T float32 | float64, C Complex] struct {
	size, spectrum int
	engines        *directions[*realEngine[T]]
}

// NewRealPlan returns a plan for real arrays of the given shape, slowest axis
// first. T and C must be of one precision.
func NewRealPlan[T float32 | float64, C Complex](shape ...int) (*RealPlan[T, C], error) {
	if unsafe.Sizeof(C(0)) != 2*unsafe.Sizeof(T(0)) {
		return nil, fmt.Errorf("fft: %T and %T differ in precision: pair float32 with complex64, or float64 with complex128", T(0), C(0))
	}
	size, err := sizeOf(shape)
	if err != nil {
		return nil, err
	}
	n := shape[len(shape)-1]
	return &RealPlan[T, C]{size, size / n * (n/2 + 1), newDirections(shape, newRealEngine[T])}, nil
}

// Len returns the number of values in one real array.
func (p *RealPlan[T, C]) Len() int { return p.size }

// SpectrumLen returns the number of values in one array's spectrum.
func (p *RealPlan[T, C]) SpectrumLen() int { return p.spectrum }

// Forward stores in dst the unnormalised spectrum of src. If src holds several
// arrays, one after another, so will dst.
//
// It panics if src is not a whole number of arrays or if dst has no room for
// their spectra.
func (p *RealPlan[T, C]) Forward(dst []C, src []T) {
	count := arrays(len(dst), p.spectrum, len(src), p.size)
	p.engines[forward]().forward(pairs[T](dst), src, count)
}

// Inverse undoes [RealPlan.Forward], and so divides by [RealPlan.Len]. It
// leaves src as it was. Like NumPy, it ignores what no real array could give,
// such as the imaginary part of frequency 0.
//
// It panics if src is not a whole number of spectra or if dst has no room for
// their arrays.
func (p *RealPlan[T, C]) Inverse(dst []T, src []C) {
	count := arrays(len(dst), p.size, len(src), p.spectrum)
	p.engines[inverse]().inverse(dst, pairs[T](src), count)
}

// maxSize leaves room to count the bytes of a padded array in an int.
const maxSize = min(math.MaxInt>>7, 1<<36)

func sizeOf(shape []int) (int, error) {
	if len(shape) == 0 {
		return 0, errors.New("fft: the shape has no axes: give at least one length")
	}
	size := 1
	for axis, n := range shape {
		if n < 1 {
			return 0, fmt.Errorf("fft: axis %d of the shape %v has length %d: it must be at least 1", axis, shape, n)
		}
		if n > maxSize/size {
			return 0, fmt.Errorf("fft: the shape %v is too large: an array holds at most %d values", shape, maxSize)
		}
		size *= n
	}
	return size, nil
}

// arrays returns how many arrays the source holds, given the lengths of both
// slices and of one array in each.
func arrays(dstLen, dstEach, srcLen, srcEach int) int {
	count := 1
	if srcLen != srcEach {
		count = srcLen / srcEach
	}
	if srcLen != count*srcEach {
		panic(fmt.Sprintf("fft: src has %d values, which is not a multiple of the plan's %d", srcLen, srcEach))
	}
	if dstLen < count*dstEach {
		panic(fmt.Sprintf("fft: dst has %d values, but needs %d", dstLen, count*dstEach))
	}
	return count
}

func overlapInexactly[C Complex](x, y []C) bool {
	a, b := uintptr(unsafe.Pointer(&x[0])), uintptr(unsafe.Pointer(&y[0]))
	return a != b && max(a, b)-min(a, b) < uintptr(len(x))*unsafe.Sizeof(x[0])
}

type direction int

const (
	forward direction = iota
	inverse
)

// directions builds each direction's engine on first use, since the tables of
// a long transform are large and many callers go only one way.
type directions[E any] [2]func() E

func newDirections[E any](shape []int, build func(style, []int) E) *directions[E] {
	set, shape := isa.Selected(), slices.Clone(shape)
	return &directions[E]{
		forward: sync.OnceValue(func() E { return build(style{set, -1, 1}, shape) }),
		inverse: sync.OnceValue(func() E { return build(style{set, +1, 1 / float64(product(shape))}, shape) }),
	}
}
