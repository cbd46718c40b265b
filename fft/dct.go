package fft

// Cosine transforms by a real transform of the same length (Makhoul 1980), or for
// short axes by a matrix product.

import (
	"cmp"
	"fmt"
	"math"

	"github.com/simdist/simdist/asm"
	"github.com/simdist/simdist/internal/base/isa"
	"github.com/simdist/simdist/internal/base/scratch"
)

// DCTOptions chooses a discrete cosine transform, as the arguments type and norm of
// scipy.fft.dctn do. Along an axis of length n the two types are
//
//	2:  y[k] = 2·Σ x[j]·cos(πk(2j + 1)/2n)
//	3:  y[k] = x[0] + 2·Σ x[j]·cos(πj(2k + 1)/2n), from j = 1
//
// and each undoes the other, but for a factor of 2n.
type DCTOptions struct {
	// Type is 2 or 3. The default is 2, which is "the" DCT.
	Type int
	// Orthonormal scales the transform so that it keeps the Euclidean norm, as JPEG's
	// does. It is SciPy's norm="ortho".
	Orthonormal bool
}

// A DCTPlan takes the discrete cosine transform of real arrays of one shape. It is
// safe for concurrent use. Make one with [NewDCTPlan] or [NewDCTPlanAlong].
type DCTPlan[T float32 | float64] struct {
	size    int
	engines *directions[*cosineEngine[T]]
}

// NewDCTPlan returns a plan for arrays of the given shape, slowest axis first.
func NewDCTPlan[T float32 | float64](options DCTOptions, shape ...int) (*DCTPlan[T], error) {
	return NewDCTPlanAlong[T](options, shape, allAxes(shape)...)
}

// NewDCTPlanAlong is [NewDCTPlan] for a transform along only the given axes, which
// count from 0.
func NewDCTPlanAlong[T float32 | float64](options DCTOptions, shape []int, axes ...int) (*DCTPlan[T], error) {
	if options.Type = cmp.Or(options.Type, 2); options.Type != 2 && options.Type != 3 {
		return nil, fmt.Errorf("fft: the DCT's type is %d: it must be 2 or 3", options.Type)
	}
	l, err := newLayout(shape, axes)
	if err != nil {
		return nil, err
	}
	return &DCTPlan[T]{product(shape), newDirections(l, func(s style, l layout) *cosineEngine[T] {
		return newCosineEngine[T](s.set, l, options, s.sign > 0)
	})}, nil
}

// Len returns the number of values in one array.
func (p *DCTPlan[T]) Len() int { return p.size }

// Forward stores in dst the transform of src, as scipy.fft.dctn gives it. It takes
// dst and src as [Plan.Forward] does.
func (p *DCTPlan[T]) Forward(dst, src []T) { p.transform(forward, dst, src) }

// Inverse undoes [DCTPlan.Forward], as scipy.fft.idctn does.
func (p *DCTPlan[T]) Inverse(dst, src []T) { p.transform(inverse, dst, src) }

func (p *DCTPlan[T]) transform(d direction, dst, src []T) {
	checkLengths("NewDCTPlan", len(dst), p.size, len(src), p.size)
	checkOverlap(dst, src)
	p.engines[d]().transform(dst, src)
}

// A cosineEngine is one direction of a [DCTPlan].
type cosineEngine[T float] struct {
	block int // the values that go through all the axes together
	axes  []cosineAxis[T]
}

// A cosineAxis transforms whole matrices along one axis. dst may be src.
type cosineAxis[T float] func(dst, src []T)

// A cosine is a transform with the matrix weight(k)·cos(πk(2j + 1)/2n), for
// frequency k and sample j. Type 2 multiplies by it, and type 3 by its transpose.
type cosine struct {
	n           int
	transposed  bool
	first, rest float64 // the weights of frequency 0 and of the others
}

func newCosine(n int, options DCTOptions, inverse bool) cosine {
	c := cosine{n: n, transposed: options.Type == 3 != inverse, first: 2, rest: 2}
	if c.transposed {
		c.first = 1
	}
	switch length := float64(n); {
	case options.Orthonormal:
		c.first, c.rest = math.Sqrt(1/length), math.Sqrt(2/length)
	case inverse:
		c.first, c.rest = c.first/(2*length), c.rest/(2*length)
	}
	return c
}

func (c cosine) weight(k int) float64 {
	if k == 0 {
		return c.first
	}
	return c.rest
}

// maxDenseCosine is the most multiply-adds of vectors that a row of the matrix product
// may take. At two a cycle, they last as long as the four calls of the other way.
const maxDenseCosine = 300

func newCosineEngine[T float](set isa.Set, l layout, options DCTOptions, inverse bool) *cosineEngine[T] {
	e := &cosineEngine[T]{block: l.part() * rowsInBlock[T](l.part())}
	for _, axis := range l.axes {
		a := l.extent(axis)
		c, build := newCosine(a.n, options, inverse), makhoulCosine[T]
		if a.n <= maxDenseCosine*isa.Lanes[T](set)/a.n {
			build = denseCosine[T]
		}
		e.axes = append(e.axes, build(set, c, a))
	}
	return e
}

func (e *cosineEngine[T]) transform(dst, src []T) {
	for i := 0; i < len(src); i += e.block {
		in := src[i:min(i+e.block, len(src))]
		for _, axis := range e.axes {
			axis(dst[i:], in)
			in = dst[i:][:len(in)]
		}
	}
}

func denseCosine[T float](set isa.Set, c cosine, a extent) cosineAxis[T] {
	n := a.n
	factor := scratch.Aligned[T](n * n) // on the left of columns, and on the right of rows
	for i := range factor {
		k, j := i/n, i%n
		if c.transposed != (a.width == 1) {
			k, j = j, k
		}
		factor[i] = T(c.weight(k) * real(root(1, k*(2*j+1), 4*n)))
	}
	if a.width == 1 {
		return inBatches(n, func(dst, src []T, rows int) {
			work := scratch.Get[T](rows * n)
			asm.GEMM(set, work.Data, src, factor, rows, n, n, n, n, n)
			copy(dst, work.Data)
			work.Release()
		})
	}
	strip := realStrip[T](a)
	return func(dst, src []T) {
		work := scratch.Get[T](strip * n)
		eachStrip(a, len(src)/(n*a.width), strip, func(i, j, width int) {
			corner := i*n*a.width + j
			asm.GEMM(set, work.Data, factor, src[corner:], n, n, width, width, n, a.width)
			asm.FFTScale(set, dst[corner:], work.Data, n, width, a.width, width, 1)
		})
		work.Release()
	}
}

// inBatches transforms rows of length n a block at a time.
func inBatches[T float](n int, transform func(dst, src []T, rows int)) cosineAxis[T] {
	batch := rowsInBlock[T](n)
	return func(dst, src []T) {
		for i, count := 0, len(src)/n; i < count; i += batch {
			transform(dst[i*n:], src[i*n:], min(batch, count-i))
		}
	}
}

func makhoulCosine[T float](set isa.Set, c cosine, a extent) cosineAxis[T] {
	rows := inBatches(a.n, newMakhoul[T](set, c).transform)
	if a.width == 1 {
		return rows
	}
	strip := realStrip[T](a)
	return func(dst, src []T) {
		work := scratch.Get[T](strip * a.n)
		eachStrip(a, len(src)/(a.n*a.width), strip, func(i, j, width int) {
			corner, side := i*a.n*a.width+j, work.Data[:width*a.n]
			transposeReals(set, side, src[corner:], a.n, width, a.n, a.width)
			rows(side, side)
			transposeReals(set, dst[corner:], side, width, a.n, a.width, a.n)
		})
		work.Release()
	}
}

// makhoul transforms rows. Let t be x[0], the odd samples, and then the other even
// ones backwards, and Y[k] = weight(k)·exp(πi·k/2n)·T[k] for its spectrum T. Then
// type 2 is y[k] = Re Y[k] and y[n − k] = Im Y[k], which is the same reordering
// again. Type 3 takes these steps backwards.
type makhoul[T float] struct {
	cosine
	set      isa.Set // whose vectors fit half a row
	twiddles []pair[T]
	fourier  realTransform[T]
}

func newMakhoul[T float](set isa.Set, c cosine) *makhoul[T] {
	sign := -1.0
	if c.transposed {
		sign, c.rest = 1, c.rest/2 // the real transform counts each frequency with its negative
	}
	twiddles := table[T](1, c.n/2+1, func(_, k int) complex128 { return complex(c.weight(k), 0) * root(-sign, k, 4*c.n) })
	return &makhoul[T]{c, fit[T](set, (c.n-1)/4), twiddles, newRealRows[T](style{set, sign, 1}, c.n, false)}
}

func (m *makhoul[T]) transform(dst, src []T, rows int) {
	n, bins := m.n, m.n/2+1
	samples, buffer := scratch.Get[T](rows*n), borrow[T](rows*bins)
	t, spectra := samples.Data, matrix[T]{buffer.pairs(), bins}
	if m.transposed {
		for i := range rows {
			y := spectra.row(i, bins)
			y[0].im, y[n/2].im = 0, src[i*n+n/2] // for an even n; merge overwrites it otherwise
			y[0].re = m.merge(floats(y[1:]), src[i*n:])
			multiply(m.set, y, y, m.twiddles)
		}
		m.fourier.Inverse(t, spectra.data, rows)
		for i := range rows {
			dst[i*n] = m.merge(dst[i*n+1:], t[i*n:])
		}
	} else {
		for i := range rows {
			m.split(t[i*n:], src[i*n], src[i*n+1:])
		}
		m.fourier.Forward(spectra.data, t, rows)
		for i := range rows {
			y := spectra.row(i, bins)
			multiply(m.set, y, y, m.twiddles)
			m.split(dst[i*n:], y[0].re, floats(y[1:]))
		}
	}
	buffer.release()
	samples.Release()
}

// split stores in row the value first, then every other value of rest, and then
// those between them backwards.
func (m *makhoul[T]) split(row []T, first T, rest []T) {
	couples := (m.n - 1) / 2
	row[0], row[m.n/2] = first, rest[m.n-2] // the middle of an even row has no partner
	asm.DCTSplit(m.set, rest, row[1:], row[m.n-couples:], 1, couples, 0, 0)
}

// merge undoes split.
func (m *makhoul[T]) merge(rest, row []T) (first T) {
	couples := (m.n - 1) / 2
	rest[m.n-2] = row[m.n/2]
	asm.DCTMerge(m.set, rest, row[1:], row[m.n-couples:], 1, couples, 0, 0)
	return row[0]
}
