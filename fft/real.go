package fft

import "github.com/simdist/simdist/internal/isa"

// realRows transforms count real rows of length n to or from their n/2 + 1
// frequencies. Each value works in the one direction that it was made for.
type realRows[T float] interface {
	forward(dst []pair[T], src []T, count int)
	inverse(dst []T, src []pair[T], count int)
}

// newRealRows plans for rows of length n, which are related if they belong to
// one array.
func newRealRows[T float](s style, n int, related bool) realRows[T] {
	if n%2 == 1 {
		r := &oddRows[T]{n: n, share: 1, batch: rowBatch[T](n), complex: newRowTransform[T](s, n)}
		if related {
			r.share = 2
		}
		return r
	}
	half := n / 2
	if s.sign > 0 {
		s.scale *= 2 // it divides by n, and a transform of half the length should not
	}
	set := fit[T](s.set, half-1)
	weights := table[T](1, max(half/2, lanes[T](set)), func(_, k int) complex128 { return (1 + complex(0, s.sign)*root(s.sign, k+1, n)) / 2 })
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

func (r *evenRows[T]) forward(dst []pair[T], src []T, count int) {
	for i := 0; i < count; i += r.batch {
		rows := min(r.batch, count-i)
		out := matrix[T]{dst, r.half + 1}.from(i, 0)
		r.complex.rows(out, matrix[T]{pairs[T](src), r.half}.from(i, 0), rows)
		r.untangle(out, out, rows)
		for j := range rows {
			x := out.row(j, r.half+1)
			x[0], x[r.half] = pair[T]{x[0].re + x[0].im, 0}, pair[T]{x[0].re - x[0].im, 0}
		}
	}
}

func (r *evenRows[T]) inverse(dst []T, src []pair[T], count int) {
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
		r.complex.rows(matrix[T]{pairs[T](dst), r.half}.from(i, 0), work, rows)
	}
	buffer.Release()
}

// oddRows makes complex rows of real ones. Two rows of one array share a
// transform, as its real and imaginary parts. Unrelated rows do not, since the
// rounding errors of a large one would swamp a small one.
type oddRows[T float] struct {
	n, share, batch int
	complex         rowTransform[T]
}

// each calls f for the complex rows that stand for the given number of real
// ones, with the number of the first of these and whether there is a second.
func (r *oddRows[T]) each(work matrix[T], rows int, f func(z []pair[T], row int, shared bool)) {
	for i, row := 0, 0; row < rows; i, row = i+1, row+r.share {
		f(work.row(i, r.n), row, r.share == 2 && row+1 < rows)
	}
}

func (r *oddRows[T]) forward(dst []pair[T], src []T, count int) {
	n, kept, batch := r.n, r.n/2+1, r.batch*r.share
	buffer := borrow[T](min(r.batch, count) * n)
	work := matrix[T]{buffer.pairs(), n}
	for i := 0; i < count; i += batch {
		rows, in, out := min(batch, count-i), src[i*n:], dst[i*kept:]
		r.each(work, rows, func(z []pair[T], row int, shared bool) { zip(z, in[row*n:], shared) })
		r.complex.rows(work, work, (rows+r.share-1)/r.share)
		r.each(work, rows, func(z []pair[T], row int, shared bool) { separate(out[row*kept:], z, shared) })
	}
	buffer.Release()
}

func (r *oddRows[T]) inverse(dst []T, src []pair[T], count int) {
	n, kept, batch := r.n, r.n/2+1, r.batch*r.share
	buffer := borrow[T](min(r.batch, count) * n)
	work := matrix[T]{buffer.pairs(), n}
	for i := 0; i < count; i += batch {
		rows, in, out := min(batch, count-i), src[i*kept:], dst[i*n:]
		r.each(work, rows, func(z []pair[T], row int, shared bool) { combine(z, in[row*kept:], shared) })
		r.complex.rows(work, work, (rows+r.share-1)/r.share)
		r.each(work, rows, func(z []pair[T], row int, shared bool) { unzip(out[row*n:], z, shared) })
	}
	buffer.Release()
}

// zip makes z of the real row at the start of x and, if shared, the next.
func zip[T float](z []pair[T], x []T, shared bool) {
	a := x[:len(z)]
	if !shared {
		for j, re := range a {
			z[j] = pair[T]{re, 0}
		}
		return
	}
	for j, im := range x[len(z):][:len(z)] {
		z[j] = pair[T]{a[j], im}
	}
}

// unzip undoes zip.
func unzip[T float](x []T, z []pair[T], shared bool) {
	a := x[:len(z)]
	if !shared {
		for j, v := range z {
			a[j] = v.re
		}
		return
	}
	b := x[len(z):][:len(z)]
	for j, v := range z {
		a[j], b[j] = v.re, v.im
	}
}

// separate stores in x the spectrum A and, if shared, B after it, where
// z = A + iB: they are the conjugate symmetric and antisymmetric parts of z.
func separate[T float](x, z []pair[T], shared bool) {
	a := x[:len(z)/2+1]
	if !shared {
		copy(a, z)
		a[0].im = 0
		return
	}
	b := x[len(a):][:len(a)]
	a[0], b[0] = pair[T]{z[0].re, 0}, pair[T]{z[0].im, 0}
	for k := 1; k < len(a); k++ {
		u, v := z[k], z[len(z)-k]
		a[k] = pair[T]{(u.re + v.re) / 2, (u.im - v.im) / 2}
		b[k] = pair[T]{(u.im + v.im) / 2, (v.re - u.re) / 2}
	}
}

// combine undoes separate.
func combine[T float](z, x []pair[T], shared bool) {
	a := x[:len(z)/2+1]
	if !shared {
		z[0] = pair[T]{a[0].re, 0}
		for k := 1; k < len(a); k++ {
			z[k], z[len(z)-k] = a[k], pair[T]{a[k].re, -a[k].im}
		}
		return
	}
	b := x[len(a):][:len(a)]
	z[0] = pair[T]{a[0].re, b[0].re}
	for k := 1; k < len(a); k++ {
		u, v := a[k], b[k]
		z[k], z[len(z)-k] = pair[T]{u.re - v.im, u.im + v.re}, pair[T]{u.re + v.im, v.re - u.im}
	}
}
