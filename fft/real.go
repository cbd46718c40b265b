package fft

import (
	"github.com/simdist/simdist/asm"
	"github.com/simdist/simdist/internal/base/isa"
)

// realRows transforms count real rows of length n to or from their n/2 + 1
// frequencies. Each value works in the one direction that it was made for.
type realRows[T float] interface {
	Forward(dst []pair[T], src []T, count int)
	Inverse(dst []T, src []pair[T], count int)
}

// newRealRows plans for rows of length n, which are related if they belong to
// one array.
func newRealRows[T float](s style, n int, related bool) realRows[T] {
	if n%2 == 1 {
		return newOddRows[T](s, n, related)
	}
	half := n / 2
	if s.sign > 0 {
		s.scale *= 2 // it divides by n, and a transform of half the length should not
	}
	set := fit[T](s.set, half-1)
	weights := table[T](1, max(half/2, lanes[T](set)), func(_, k int) complex128 {
		return (1 + complex(0, s.sign)*root(s.sign, k+1, n)) / 2
	})
	return &evenRows[T]{set, half, rowBatch[T](half), weights, newRowTransform[T](s, half)}
}

// rowBatch returns how many complex rows of length n to take through all the
// steps at a time.
func rowBatch[T float](n int) int {
	if n > batchRow {
		return 1
	}
	return stripWidth[T](n, maxSize)
}

// evenRows reads a real row as half as many complex numbers, and untangles the
// spectra of its even and odd samples from their transform.
type evenRows[T float] struct {
	set         isa.Set
	half, batch int
	weights     []pair[T] // (1 ∓ i·exp(∓2πi·k/n))/2 from k = 1
	complex     rowTransform[T]
}

func (r *evenRows[T]) Forward(dst []pair[T], src []T, count int) {
	for i := 0; i < count; i += r.batch {
		rows := min(r.batch, count-i)
		out := matrix[T]{dst, r.half + 1}.from(i, 0)
		r.complex.Rows(out, matrix[T]{pairs[T](src), r.half}.from(i, 0), rows)
		r.untangle(out, out, rows)
		for j := range rows {
			x := out.row(j, r.half+1)
			x[0], x[r.half] = pair[T]{x[0].re + x[0].im, 0}, pair[T]{x[0].re - x[0].im, 0}
		}
	}
}

func (r *evenRows[T]) Inverse(dst []T, src []pair[T], count int) {
	buffer := borrow[T](min(r.batch, count) * r.half)
	work := matrix[T]{buffer.pairs(), r.half}
	for i := 0; i < count; i += r.batch {
		rows := min(r.batch, count-i)
		in := matrix[T]{src, r.half + 1}.from(i, 0)
		for j := range rows {
			x := in.row(j, r.half+1)
			work.data[j*r.half] = pair[T]{(x[0].re + x[r.half].re) / 2, (x[0].re - x[r.half].re) / 2}
		}
		r.untangle(work, in, rows)
		r.complex.Rows(matrix[T]{pairs[T](dst), r.half}.from(i, 0), work, rows)
	}
	buffer.release()
}

// oddRows makes complex rows of real ones. Two rows of one array share a
// transform, as its real and imaginary parts. Unrelated rows do not, since the
// rounding errors of a large one would swamp a small one.
type oddRows[T float] struct {
	set           isa.Set
	n, batch      int
	related       bool
	before, after converter[T]
	complex       rowTransform[T]
	zeros         []T // the partner of a row that has none
}

// A converter is a kernel between complex rows and twice as many real rows or
// their spectra.
type converter[T float] func(set isa.Set, z, x, y []T, rows, n, xPitch, yPitch int)

func newOddRows[T float](s style, n int, related bool) *oddRows[T] {
	r := &oddRows[T]{
		set: fit[T](s.set, n/2), n: n, batch: rowBatch[T](n), related: related,
		before: asm.FFTZip[T], after: asm.FFTSeparate[T], complex: newRowTransform[T](s, n), zeros: make([]T, n+1),
	}
	if s.sign > 0 {
		r.before, r.after = asm.FFTCombine[T], asm.FFTUnzip[T]
	}
	return r
}

func (r *oddRows[T]) Forward(dst []pair[T], src []T, count int) {
	r.transform(floats(dst), src, r.n+1, r.n, count)
}

func (r *oddRows[T]) Inverse(dst []T, src []pair[T], count int) {
	r.transform(dst, floats(src), r.n, r.n+1, count)
}

func (r *oddRows[T]) transform(dst, src []T, dstPitch, srcPitch, count int) {
	buffer := borrow[T]((min(r.batch, count) + 1) * r.n)
	work := matrix[T]{buffer.pairs(), r.n}
	unwanted := buffer.Data[len(buffer.Data)-2*r.n:]
	for count > 0 {
		shared := 0
		if r.related {
			shared = min(count/2, r.batch)
		}
		alone := min(count-2*shared, r.batch-shared)
		r.convert(r.before, buffer.Data, src, r.zeros, srcPitch, shared, alone)
		r.complex.Rows(work, work, shared+alone)
		r.convert(r.after, buffer.Data, dst, unwanted, dstPitch, shared, alone)
		done := 2*shared + alone
		dst, src, count = dst[done*dstPitch:], src[done*srcPitch:], count-done
	}
	buffer.release()
}

// convert applies a kernel to some couples of rows, and then to some rows that
// each take the same partner.
func (r *oddRows[T]) convert(kernel converter[T], z, rows, partner []T, pitch, shared, alone int) {
	if shared > 0 {
		kernel(r.set, z, rows, rows[pitch:], shared, r.n, 2*pitch, 2*pitch)
	}
	if alone > 0 {
		kernel(r.set, z[2*r.n*shared:], rows[2*pitch*shared:], partner, alone, r.n, pitch, 0)
	}
}
