package fft

import (
	"github.com/simdist/simdist/asm"
	"github.com/simdist/simdist/internal/base/isa"
)

// A rowTransform transforms the first count rows of a matrix, whose length was
// fixed when it was made. dst may be src.
type rowTransform[T float] interface {
	Rows(dst, src matrix[T], count int)
}

// The limits between the ways to transform a row, as measured.
const (
	batchRow  = 256     // up to this length, rows gain by lying side by side
	paddedRow = 512     // up to this, idle lanes cost less than the calls of folded
	longBytes = 4 << 20 // beyond this, a row had best cross memory only twice
	// The matrix product wins up to the first number of vectors, and up to the
	// second where the row cannot be turned.
	denseAlways, denseAtMost = 256, 1200
)

func newRowTransform[T float](s style, n int) rowTransform[T] {
	if isShort(n) {
		return newShort[T](s, n)
	}
	alone := newLoneRow[T](s, n)
	turnsWell := n%8 == 0 && n >= 64 // with the widest vectors full
	if n > batchRow || turnsWell || !isSmooth(n) || s.set == (isa.Set{}) {
		return alone
	}
	return &rowsAsColumns[T]{newStrips[T](s, n, inBytes[T](blockBytes)), alone}
}

// newLoneRow chooses how to transform a row that has no others beside it.
func newLoneRow[T float](s style, n int) rowTransform[T] {
	plain, height, radix := s.set == isa.Set{}, squarest(n), turnRadix[T](s.set, n)
	switch vectors := (n-1)/lanes[T](s.set) + 1; {
	case vectors <= denseAlways/n || radix == 0 && vectors <= denseAtMost/n:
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

func (d *dense[T]) Rows(dst, src matrix[T], count int) {
	work, buffer := workspace(dst, src, d.n)
	for i := range count {
		asm.FFTDense(d.set, floats(work.row(i, d.n)), floats(src.row(i, d.n)), floats(d.matrix))
		if buffer.Data != nil {
			copy(dst.row(i, d.n), work.data)
		}
	}
	buffer.release()
}

// column treats a row as a matrix of one column.
type column[T float] struct{ *strips[T] }

func (c column[T]) Rows(dst, src matrix[T], count int) {
	for i := range count {
		c.Columns(matrix[T]{dst.row(i, c.n), 1}, matrix[T]{src.row(i, c.n), 1})
	}
}

// rowsAsColumns puts short rows side by side in the lanes, if there are enough
// of them.
type rowsAsColumns[T float] struct {
	*strips[T]
	alone rowTransform[T]
}

func (r *rowsAsColumns[T]) Rows(dst, src matrix[T], count int) {
	if count < r.lanes || count == 1 {
		r.alone.Rows(dst, src, count)
		return
	}
	half := r.workLen()
	buffer := borrow[T](2 * half)
	for i := 0; i < count; {
		width := nextStrip(r.strip, count-i, r.lanes)
		side, work := r.work(buffer.pairs(), width), r.work(buffer.pairs()[half:], width)
		transpose(r.set, side, src.from(i, 0), width, r.n)
		r.transform(side, side, work, width)
		transpose(r.set, dst.from(i, 0), side, r.n, width)
		i += width
	}
	buffer.release()
}
