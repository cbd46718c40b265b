package fft

import (
	"errors"
	"fmt"
	"math"
	"slices"
	"sync"
	"unsafe"

	"github.com/simdist/simdist/asm"
	"github.com/simdist/simdist/internal/base/isa"
)

// Complex is the type of a spectrum's values.
type Complex interface{ complex64 | complex128 }

// A Plan transforms complex arrays of one shape. It is safe for concurrent
// use. Make one with [NewPlan] or [NewPlanAlong].
type Plan[C Complex] struct {
	size int
	// Only the one of C's precision is set.
	single complexPlan[float32]
	double complexPlan[float64]
}

type complexPlan[T float] struct {
	engines *directions[*complexEngine[T]]
	// One short row goes straight to its kernel. The way through an engine would take
	// as long as the transform of 64 points.
	short [2]*shortFourStep[T]
}

// NewPlan returns a plan for arrays of the given shape, slowest axis first.
func NewPlan[C Complex](shape ...int) (*Plan[C], error) {
	return NewPlanAlong[C](shape, allAxes(shape)...)
}

// NewPlanAlong is [NewPlan] for a transform along only the given axes, which count
// from 0. It is NumPy's fftn with the argument axes.
func NewPlanAlong[C Complex](shape []int, axes ...int) (*Plan[C], error) {
	l, err := newLayout(shape, axes)
	if err != nil {
		return nil, err
	}
	p := &Plan[C]{size: product(shape)}
	if isSingle[C]() {
		p.single = newComplexPlan[float32](l)
	} else {
		p.double = newComplexPlan[float64](l)
	}
	return p, nil
}

func isSingle[C Complex]() bool { return unsafe.Sizeof(C(0)) == unsafe.Sizeof(complex64(0)) }

func newComplexPlan[T float](l layout) complexPlan[T] {
	p := complexPlan[T]{engines: newDirections(l, newComplexEngine[T])}
	if n := l.shape[0]; len(l.shape) == 1 && isShort(n) {
		for d, s := range styles(l) {
			p.short[d] = newShortFourStep[T](s, n)
		}
	}
	return p
}

// Len returns the number of values in one array.
func (p *Plan[C]) Len() int { return p.size }

// Forward stores in dst the unnormalised transform of src. If src holds
// several arrays, one after another, each is transformed.
//
// dst may be src. Forward panics if they overlap otherwise, if src is not a
// whole number of arrays, or if dst is shorter than src.
func (p *Plan[C]) Forward(dst, src []C) { p.transform(forward, dst, src) }

// Inverse undoes [Plan.Forward], and so divides by the lengths of the transformed
// axes. It takes dst and src in the same way.
func (p *Plan[C]) Inverse(dst, src []C) { p.transform(inverse, dst, src) }

func (p *Plan[C]) transform(d direction, dst, src []C) {
	checkLengths("NewPlan", len(dst), p.size, len(src), p.size)
	checkOverlap(dst, src)
	lone := len(src) == p.size
	switch single, double := p.single.short[d], p.double.short[d]; {
	case isSingle[C]() && lone && single != nil:
		asm.FFTShort(single.set, floats(pairs[float32](dst)), floats(pairs[float32](src)), single.twiddles,
			single.n, 1, 0, 0, single.sign, single.scale)
	case !isSingle[C]() && lone && double != nil:
		asm.FFTShort(double.set, floats(pairs[float64](dst)), floats(pairs[float64](src)), double.twiddles,
			double.n, 1, 0, 0, double.sign, double.scale)
	case len(src) == 0:
	case isSingle[C]():
		p.single.engines[d]().transform(pairs[float32](dst), pairs[float32](src))
	default:
		p.double.engines[d]().transform(pairs[float64](dst), pairs[float64](src))
	}
}

// A RealPlan transforms real arrays of one shape, in about half the time and
// space of a [Plan]. The spectrum of real data is conjugate symmetric, so it
// keeps only the first n/2 + 1 of the n values along the last axis. It is safe
// for concurrent use. Make one with [NewRealPlan] or [NewRealPlanAlong].
type RealPlan[T float32 | float64, C Complex] struct {
	size, spectrum int
	engines        *directions[*realEngine[T]]
	// One short row goes forward straight to its kernels, as in a [complexPlan].
	short *evenRows[T]
}

// NewRealPlan returns a plan for real arrays of the given shape, slowest axis
// first. T and C must be of one precision.
func NewRealPlan[T float32 | float64, C Complex](shape ...int) (*RealPlan[T, C], error) {
	return NewRealPlanAlong[T, C](shape, allAxes(shape)...)
}

// NewRealPlanAlong is [NewRealPlan] for a transform along only the given axes, which
// count from 0. As in NumPy's rfftn, the spectrum keeps n/2 + 1 values along the axis
// that is given last.
func NewRealPlanAlong[T float32 | float64, C Complex](shape []int, axes ...int) (*RealPlan[T, C], error) {
	if unsafe.Sizeof(C(0)) != 2*unsafe.Sizeof(T(0)) {
		return nil, fmt.Errorf("fft: %T and %T differ in precision: pair float32 with complex64, or float64 with complex128", T(0), C(0))
	}
	l, err := newLayout(shape, axes)
	if err != nil {
		return nil, err
	}
	_, spectrum := l.halved()
	p := &RealPlan[T, C]{size: product(shape), spectrum: product(spectrum.shape), engines: newDirections(l, newRealEngine[T])}
	if n := shape[0]; len(shape) == 1 && n%2 == 0 && isShort(n/2) {
		rows := p.engines[forward]().halved.(*evenRows[T])
		if _, direct := rows.complex.(*shortFourStep[T]); direct && rows.aligned {
			p.short = rows
		}
	}
	return p, nil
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
	checkLengths("NewRealPlan", len(dst), p.spectrum, len(src), p.size)
	if r := p.short; r != nil && len(src) == p.size {
		s, out := r.complex.(*shortFourStep[T]), floats(pairs[T](dst))
		asm.FFTShort(s.set, out, src, s.twiddles, s.n, 1, 0, 0, s.sign, s.scale)
		asm.FFTRealSpectrum(r.set, out, out[:len(src)], floats(r.weights))
		return
	}
	p.engines[forward]().forward(pairs[T](dst), src)
}

// Inverse undoes [RealPlan.Forward], and so divides by the lengths of the
// transformed axes. It leaves src as it was. Like NumPy, it ignores what no real
// array could give, such as the imaginary part of frequency 0.
//
// It panics if src is not a whole number of spectra or if dst has no room for
// their arrays.
func (p *RealPlan[T, C]) Inverse(dst []T, src []C) {
	checkLengths("NewRealPlan", len(dst), p.size, len(src), p.spectrum)
	p.engines[inverse]().inverse(dst, pairs[T](src))
}

// maxSize leaves room to count the bytes of a padded array in an int.
const maxSize = min(math.MaxInt>>7, 1<<36)

func allAxes(shape []int) []int {
	axes := make([]int, len(shape))
	for i := range axes {
		axes[i] = i
	}
	return axes
}

// newLayout checks a caller's shape and axes, and copies them.
func newLayout(shape, axes []int) (layout, error) {
	if len(shape) == 0 {
		return layout{}, errors.New("fft: the shape has no axes: give at least one length")
	}
	size := 1
	for axis, n := range shape {
		if n < 1 {
			return layout{}, fmt.Errorf("fft: axis %d of the shape %v has length %d: it must be at least 1", axis, shape, n)
		}
		if n > maxSize/size {
			return layout{}, fmt.Errorf("fft: the shape %v is too large: an array holds at most %d values", shape, maxSize)
		}
		size *= n
	}
	if len(axes) == 0 {
		return layout{}, fmt.Errorf("fft: no axis of the shape %v is given: name at least one to transform along", shape)
	}
	for i, axis := range axes {
		if axis < 0 || axis >= len(shape) {
			return layout{}, fmt.Errorf("fft: the shape %v has no axis %d: its axes are 0 to %d", shape, axis, len(shape)-1)
		}
		if slices.Contains(axes[:i], axis) {
			return layout{}, fmt.Errorf("fft: the axes %v name axis %d twice: give each once", axes, axis)
		}
	}
	return layout{slices.Clone(shape), slices.Clone(axes)}, nil
}

// checkLengths panics unless src holds whole arrays, and dst has room for as many.
// It takes the lengths of both slices and of one array in each.
func checkLengths(constructor string, dstLen, dstEach, srcLen, srcEach int) {
	if srcLen != srcEach || dstLen < dstEach || srcEach == 0 { // so that the common case is inlined
		checkMany(constructor, dstLen, dstEach, srcLen, srcEach)
	}
}

func checkMany(constructor string, dstLen, dstEach, srcLen, srcEach int) {
	switch {
	case srcEach == 0:
		panic("fft: the plan is a zero value: make it with fft." + constructor)
	case srcLen%srcEach != 0:
		panic(fmt.Sprintf("fft: src has %d values, which is not a multiple of the plan's %d", srcLen, srcEach))
	case dstLen < srcLen/srcEach*dstEach:
		panic(fmt.Sprintf("fft: dst has %d values, but needs %d", dstLen, srcLen/srcEach*dstEach))
	}
}

// checkOverlap panics if the part of dst that is as long as src overlaps it inexactly.
func checkOverlap[V Complex | float](dst, src []V) {
	a, b := uintptr(unsafe.Pointer(unsafe.SliceData(dst))), uintptr(unsafe.Pointer(unsafe.SliceData(src)))
	if a != b && max(a, b)-min(a, b) < uintptr(len(src))*unsafe.Sizeof(src[0]) {
		panic("fft: dst and src overlap, but are not the same")
	}
}

type direction int

const (
	forward direction = iota
	inverse
)

// directions builds each direction's engine on first use, since the tables of
// a long transform are large and many callers go only one way.
type directions[E any] [2]func() E

func newDirections[E any](l layout, build func(style, layout) E) *directions[E] {
	var engines directions[E]
	for d, s := range styles(l) {
		engines[d] = sync.OnceValue(func() E { return build(s, l) })
	}
	return &engines
}

func styles(l layout) [2]style {
	return [2]style{forward: {isa.Selected(), -1, 1}, inverse: {isa.Selected(), +1, 1 / float64(l.points())}}
}
