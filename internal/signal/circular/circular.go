// Package circular convolves periodic real arrays through the Fourier transform.
package circular

import (
	"slices"
	"unsafe"

	"github.com/simdist/simdist/asm"
	"github.com/simdist/simdist/fft"
	"github.com/simdist/simdist/grid"
	"github.com/simdist/simdist/internal/base/isa"
	"github.com/simdist/simdist/internal/base/num"
	"github.com/simdist/simdist/internal/base/scratch"
)

// A Plan is an fft.RealPlan for code that knows only the real type. Its spectra
// hold real and imaginary parts in turn.
type Plan[T grid.Float] struct {
	Shape            []int
	Len, SpectrumLen int
	Forward          func(spectrum, x []T)
	Inverse          func(x, spectrum []T)
	set              isa.Set
}

// NewPlan returns the plan for arrays of the given shape, which it keeps.
func NewPlan[T grid.Float](shape []int) (*Plan[T], error) {
	if unsafe.Sizeof(T(0)) == 4 {
		return newPlan[T, complex64](shape)
	}
	return newPlan[T, complex128](shape)
}

func newPlan[T grid.Float, C fft.Complex](shape []int) (*Plan[T], error) {
	plan, err := fft.NewRealPlan[T, C](shape...)
	if err != nil {
		return nil, err
	}
	pairs := func(x []T) []C { return unsafe.Slice((*C)(unsafe.Pointer(&x[0])), len(x)/2) }
	return &Plan[T]{
		Shape: shape, Len: plan.Len(), SpectrumLen: 2 * plan.SpectrumLen(), set: isa.Selected(),
		Forward: func(spectrum, x []T) { plan.Forward(pairs(spectrum), x) },
		Inverse: func(x, spectrum []T) { plan.Inverse(x, pairs(spectrum)) },
	}, nil
}

// Spectrum returns the spectrum of a filter wrapped around the period, with
// the tap at the position centre moved to 0.
func (p *Plan[T]) Spectrum(filter grid.Grid[T], centre []int) []T {
	wrapped, spectrum := make([]T, p.Len), scratch.Aligned[T](p.SpectrumLen)
	for i, tap := range filter.Data {
		at, stride := 0, 1
		for axis := len(p.Shape) - 1; axis >= 0; axis-- {
			n, period := filter.Shape[axis], p.Shape[axis]
			at += num.Mod(i%n-centre[axis], period) * stride
			i, stride = i/n, stride*period
		}
		wrapped[at] += tap
	}
	p.Forward(spectrum, wrapped)
	return spectrum
}

// Convolve replaces x by its circular convolution with the filter that has the
// given spectrum.
func (p *Plan[T]) Convolve(x, spectrum []T) {
	product := scratch.Get[T](p.SpectrumLen)
	defer product.Release()
	p.Forward(product.Data, x)
	p.Filter(x, product.Data, spectrum)
}

// Filter stores in dst the array whose spectrum is the product of two. It uses
// up the first.
func (p *Plan[T]) Filter(dst, spectrum, filter []T) {
	const step = 1 << 16 // assembly cannot be preempted
	for i := 0; i < p.SpectrumLen; i += step {
		part := spectrum[i:min(i+step, p.SpectrumLen)]
		asm.ComplexProduct(p.set, part, part, filter[i:])
	}
	p.Inverse(dst, spectrum)
}

// A Frequency is a place in the whole spectrum, and that of its negative.
type Frequency struct{ Index, Mirror int }

// Frequencies yields each bin with its frequency. The transform of real values at
// −k is the conjugate of that at k, so a spectrum keeps only the bins in the first
// half of the last axis.
func (p *Plan[T]) Frequencies(yield func(bin int, k Frequency) bool) {
	last := p.Shape[len(p.Shape)-1]
	half := last/2 + 1
	for row := range p.Len / last {
		opposite := Mirror(p.Shape, row*last)
		for k := range half {
			if !yield(row*half+k, Frequency{row*last + k, opposite + (last-k)%last}) {
				return
			}
		}
	}
}

// Mirror returns the place of the frequency −k, given that of k.
func Mirror(shape []int, index int) int {
	opposite, stride := 0, 1
	for _, length := range slices.Backward(shape) {
		opposite += (length - index%length) % length * stride
		index /= length
		stride *= length
	}
	return opposite
}

// CopyEvery copies n values that lie srcStep apart to places dstStep apart. It
// takes one channel out of an item, or puts it back.
func CopyEvery[T grid.Float](dst []T, dstStep int, src []T, srcStep, n int) {
	if dstStep == 1 && srcStep == 1 {
		copy(dst[:n], src[:n])
		return
	}
	for i := range n {
		dst[i*dstStep] = src[i*srcStep]
	}
}
