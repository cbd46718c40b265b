package fft

// Transforms of real data by complex ones of half the work (Cooley, Lewis and Welch
// 1970): of the even and the odd samples together, or of two rows together.

import (
	"math"

	"github.com/simdist/simdist/asm"
	"github.com/simdist/simdist/internal/base/isa"
	"github.com/simdist/simdist/internal/base/scratch"
)

// A realTransform transforms count real rows of length n, or matrices with columns of
// that length, to or from their n/2 + 1 frequencies. Each value works in the one
// direction that it was made for.
type realTransform[T float] interface {
	Forward(dst []pair[T], src []T, count int)
	Inverse(dst []T, src []pair[T], count int)
}

// newRealRows plans for rows of length n, which are related if they belong to
// one transform.
func newRealRows[T float](s style, n int, related bool) realTransform[T] {
	var rows realTransform[T]
	if n%2 == 1 {
		rows = newOddRows[T](s, n, related)
	} else {
		rows = newEvenRows[T](s, n)
	}
	if n > maxRealProduct || s.sign > 0 {
		return rows
	}
	factor := table[T](n, n/2+1, func(j, k int) complex128 { return root(s.sign, j*k, n) * complex(s.scale, 0) })
	return &realProduct[T]{rows, s.set, n, floats(factor)}
}

// maxRealProduct is the longest row whose spectrum is about a vector or two, so that
// its n² products cost less than the passes around a complex transform.
const maxRealProduct = 16

// realProduct multiplies tiny rows by the forward transform's matrix.
type realProduct[T float] struct {
	realTransform[T]
	set    isa.Set
	n      int
	factor []T
}

func (r *realProduct[T]) Forward(dst []pair[T], src []T, count int) {
	width, batch := 2*(r.n/2+1), rowsInBlock[T](r.n)
	for i := 0; i < count; i += batch {
		asm.GEMM(r.set, floats(dst)[i*width:], src[i*r.n:], r.factor, min(batch, count-i), r.n, width, width, r.n, width)
	}
}

func newEvenRows[T float](s style, n int) *evenRows[T] {
	half := n / 2
	if s.sign > 0 {
		s.scale *= 2 // it divides by n, and a transform of half the length should not
	}
	set := fit[T](s.set, half-1)
	weights := table[T](1, 1+max(half/2, lanes[T](set)), func(_, k int) complex128 {
		return (complex(0, s.sign)*root(s.sign, k, n) - 1) / 2
	})
	aligned := half%(2*lanes[T](set)) == 0 && half <= mostPerCall
	return &evenRows[T]{set, half, rowBatch[T](half), aligned, weights, newRowTransform[T](s, half)}
}

// rowBatch returns how many complex rows of length n to take through all the
// steps at a time.
func rowBatch[T float](n int) int {
	if n > maxInLanes {
		return 1
	}
	return rowsInLanes[T](n)
}

// evenRows reads a real row as half as many complex numbers. Their transform holds
// the spectra of the even and the odd samples, as its conjugate symmetric part and
// the rest, and one more pass of butterflies joins those.
type evenRows[T float] struct {
	set         isa.Set
	half, batch int
	aligned     bool      // each half of a row is whole vectors
	weights     []pair[T] // (∓i·exp(∓2πi·k/n) − 1)/2
	complex     rowTransform[T]
}

func (r *evenRows[T]) Forward(dst []pair[T], src []T, count int) {
	out, in := matrix[T]{dst, r.half + 1}, matrix[T]{pairs[T](src), r.half}
	if count == 1 && r.aligned {
		r.complex.Rows(out, in, 1)
		asm.FFTRealSpectrum(r.set, floats(dst), floats(dst[:r.half]), floats(r.weights))
		return
	} else if count == 1 {
		r.forward(out, in, out, 1)
		return
	}
	// Later rows of dst straddle cache lines, so only the last pass goes there.
	buffer := borrow[T](min(r.batch, count) * r.half)
	for i := 0; i < count; i += r.batch {
		r.forward(out.from(i, 0), in.from(i, 0), matrix[T]{buffer.pairs(), r.half}, min(r.batch, count-i))
	}
	buffer.release()
}

func (r *evenRows[T]) forward(dst, src, work matrix[T], rows int) {
	r.complex.Rows(work, src, rows)
	for i := range rows {
		z := work.data[i*work.pitch]
		dst.data[i*dst.pitch], dst.data[i*dst.pitch+r.half] = pair[T]{z.re + z.im, 0}, pair[T]{z.re - z.im, 0}
	}
	r.butterflies(dst, work, rows)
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
		r.butterflies(work, in, rows)
		r.complex.Rows(matrix[T]{pairs[T](dst), r.half}.from(i, 0), work, rows)
	}
	buffer.release()
}

// butterflies does all frequencies but 0 and n/2, from both ends inwards.
func (r *evenRows[T]) butterflies(dst, src matrix[T], rows int) {
	for k, places := 0, len(r.weights)-2; k < places && r.half > 1; {
		front := nextStrip(mostPerCall, places-k, inBytes[T](lineBytes))
		asm.FFTRealButterflies(r.set, floats(dst.data[1+k:]), floats(src.data[1+k:]), floats(r.weights[1+k:]),
			rows, r.half-1-2*k, front, 2*dst.pitch, 2*src.pitch)
		k += front
	}
}

// oddRows makes complex rows of real ones. Two related rows share a
// transform, as its real and imaginary parts. Unrelated rows do so only if their
// norms are alike, since the rounding errors of a large one would swamp a small one.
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
		before: asm.FFTInterleave[T], after: asm.FFTSeparate[T], complex: newRowTransform[T](s, n), zeros: make([]T, n+1),
	}
	if s.sign > 0 {
		r.before, r.after = asm.FFTCombine[T], asm.FFTDeinterleave[T]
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
		shared := min(count/2, r.batch)
		if !r.related && !r.alike(src, srcPitch, shared) {
			shared = 0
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

// alike reports whether, in each of so many couples of rows, one has at most twice the
// energy of the other. Sharing then raises its error by at most √3.
func (r *oddRows[T]) alike(rows []T, pitch, couples int) bool {
	for i := range couples {
		x, y := rows[2*i*pitch:][:pitch], rows[(2*i+1)*pitch:][:pitch]
		if ratio := float64(asm.Dot(r.set, x, x) / asm.Dot(r.set, y, y)); math.IsNaN(ratio) || ratio < 0.5 || ratio > 2 {
			return false
		}
	}
	return true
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

// realColumns transforms the columns of matrices as rows, a strip at a time.
type realColumns[T float] struct {
	set isa.Set
	extent
	rows realTransform[T]
}

// realStrip returns how many real columns to take at a time: whole cache lines.
func realStrip[T float](a extent) int {
	line := 2 * inBytes[T](lineBytes)
	return min(max(rowsInBlock[T](a.n)/line, 1)*line, a.width)
}

// eachStrip calls do for each strip of each matrix i, with its first column j.
func eachStrip(a extent, count, strip int, do func(i, j, width int)) {
	for i := range count {
		for j := 0; j < a.width; j += strip {
			do(i, j, min(strip, a.width-j))
		}
	}
}

func (c *realColumns[T]) Forward(dst []pair[T], src []T, count int) {
	c.eachStrip(src, dst, count, func(columns, rows []T, spectra, bins matrix[T], width int) {
		transposeReals(c.set, rows, columns, c.n, width, c.n, c.width)
		c.rows.Forward(bins.data, rows, width)
		transpose(c.set, spectra, bins, width, bins.pitch)
	})
}

func (c *realColumns[T]) Inverse(dst []T, src []pair[T], count int) {
	c.eachStrip(dst, src, count, func(columns, rows []T, spectra, bins matrix[T], width int) {
		transpose(c.set, bins, spectra, bins.pitch, width)
		c.rows.Inverse(rows, bins.data, width)
		transposeReals(c.set, columns, rows, width, c.n, c.width, c.n)
	})
}

// eachStrip gives do a strip of the real columns and of their spectra, each with room
// for its transpose.
func (c *realColumns[T]) eachStrip(x []T, y []pair[T], count int, do func(columns, rows []T, spectra, bins matrix[T], width int)) {
	strip, kept := realStrip[T](c.extent), c.n/2+1
	rows, bins := scratch.Get[T](strip*c.n), borrow[T](strip*kept)
	eachStrip(c.extent, count, strip, func(i, j, width int) {
		do(x[i*c.n*c.width+j:], rows.Data, matrix[T]{y, c.width}.from(i*kept, j), matrix[T]{bins.pairs(), kept}, width)
	})
	bins.release()
	rows.Release()
}
