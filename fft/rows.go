package fft

import (
	"github.com/simdist/simdist/asm"
	"github.com/simdist/simdist/internal/isa"
)

// A rowTransform transforms the first count rows of a matrix, whose length was
// fixed when it was made. dst may be src.
type rowTransform[T float] interface {
	rows(dst, src matrix[T], count int)
}

var (
	// shortRow is the length up to which plain Go beats the detours that
	// would fill a vector.
	shortRow = 20
	// Rows up to batchRow gain by being transformed side by side.
	batchRow = 256
	// Rows beyond longBytes do not fit the second-level cache.
	longBytes = 1 << 20
)

func newRowTransform[T float](s style, n int) rowTransform[T] {
	if isShort(n) {
		return newShort[T](s, n)
	}
	alone := newLoneRow[T](s, n)
	if n > batchRow || n%8 == 0 && n >= 64 || !isSmooth(n) || s.set == (isa.Set{}) {
		return alone
	}
	return &rowsAsColumns[T]{newStrips[T](s, n, inBytes[T](blockBytes)), alone}
}

// newLoneRow chooses how to transform a row that has no others beside it.
func newLoneRow[T float](s style, n int) rowTransform[T] {
	plain, height := s.set == isa.Set{}, squarest(n)
	radix := turnRadix[T](s.set, n)
	switch dense := n * n / lanes[T](s.set); {
	case dense <= denseTiny || radix == 0 && dense <= denseMost:
		return newDense[T](s, n)
	case !isSmooth(n):
		return newChirp[T](s, n)
	case radix > 0 && n <= inBytes[T](longBytes):
		return newTurned[T](s, n, radix)
	case plain && n <= inBytes[T](blockBytes):
		return column[T]{newStrips[T](s, n, 1)}
	case vectorises[T](s.set, height):
		return newFolded[T](s, height, n/height)
	}
	return newChirp[T](s, n)
}

var denseTiny, denseMost = 256, 1200

// dense multiplies a tiny row by the matrix of the transform.
type dense[T float] struct {
	set    isa.Set
	n      int
	matrix []pair[T]
}

func newDense[T float](s style, n int) *dense[T] {
	lanes := lanes[T](s.set)
	return &dense[T]{s.set, n, table[T](roundUp(n, lanes)/lanes, n*lanes, func(v, i int) complex128 {
		return complex(s.scale, 0) * root(s.sign, i/lanes*(v*lanes+i%lanes), n)
	})}
}

func (d *dense[T]) rows(dst, src matrix[T], count int) {
	work := workspace[T]{n: d.n}
	for i := range count {
		to, from := floats(dst.row(i, d.n)), floats(src.row(i, d.n))
		if &to[0] == &from[0] {
			from = work.borrowed()
			copy(from, to)
		}
		asm.FFTDense(d.set, to, from, floats(d.matrix))
	}
	work.release()
}

// column treats a row as a matrix of one column.
type column[T float] struct{ *strips[T] }

func (c column[T]) rows(dst, src matrix[T], count int) {
	for i := range count {
		c.columns(matrix[T]{dst.row(i, c.n), 1}, matrix[T]{src.row(i, c.n), 1})
	}
}

// rowsAsColumns puts short rows side by side in the lanes, if there are enough
// of them.
type rowsAsColumns[T float] struct {
	*strips[T]
	alone rowTransform[T]
}

func (r *rowsAsColumns[T]) rows(dst, src matrix[T], count int) {
	if count < r.lanes || count == 1 {
		r.alone.rows(dst, src, count)
		return
	}
	half := r.workLen()
	buffer := borrow[T](2 * half)
	for i, width := 0, 0; i < count; i += width {
		width = nextStrip(r.strip, count-i, r.lanes)
		side, work := r.work(buffer.pairs(), width), r.work(buffer.pairs()[half:], width)
		transpose(r.set, side, src.from(i, 0), width, r.n)
		r.transform(side, side, work, width)
		transpose(r.set, dst.from(i, 0), side, r.n, width)
	}
	buffer.Release()
}

// folded is the four-step transform. It folds a row into a matrix, transforms
// the columns, multiplies by twiddles while it transposes, and transforms the
// columns again. A long row crosses memory only twice.
type folded[T float] struct {
	set           isa.Set
	first, second *strips[T]
	// The twiddle of column j and frequency k is the product of one for the
	// column's strip and one for its place within, which keeps both tables small.
	ofStrip, within []pair[T]
}

func newFolded[T float](s style, height, width int) *folded[T] {
	first, n := newStrips[T](s.unscaled(), height, width), height*width
	return &folded[T]{
		set: s.set, first: first, second: newStrips[T](s, width, height),
		ofStrip: table[T](width/first.strip+1, height, func(i, k int) complex128 { return root(s.sign, i*first.strip*k, n) }),
		within:  table[T](first.strip+first.lanes, height, func(j, k int) complex128 { return root(s.sign, j*k, n) }),
	}
}

func (f *folded[T]) rows(dst, src matrix[T], count int) {
	height, width, half := f.first.n, f.second.n, f.first.workLen()
	n, size := height*width, 2*half
	inPlace := count > 0 && &dst.data[0] == &src.data[0]
	if inPlace {
		size += n
	}
	buffer := borrow[T](size)
	for i := range count {
		out := matrix[T]{dst.row(i, n), height}
		turned := out
		if inPlace {
			turned.data = buffer.pairs()[2*half:]
		}
		f.firstHalf(turned, matrix[T]{src.row(i, n), width}, buffer.pairs())
		f.second.columns(out, turned)
	}
	buffer.Release()
}

func (f *folded[T]) firstHalf(dst, src matrix[T], buffer []pair[T]) {
	s := f.first
	for j, width := 0, 0; j < s.width; j += width {
		width = nextStrip(s.strip, s.width-j, s.lanes)
		work := s.work(buffer, width)
		done := work
		if work.pitch != width {
			done.data = buffer[s.workLen():]
		}
		s.transform(done, src.from(0, j), work, width)
		twist(f.set, dst.from(j, 0), done, f.within, f.ofStrip[j/s.strip*s.n:], s.n, width)
	}
}
