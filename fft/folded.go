package fft

import "github.com/simdist/simdist/internal/base/isa"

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

func (f *folded[T]) Rows(dst, src matrix[T], count int) {
	height, width := f.first.n, f.second.n
	n := height * width
	work, buffer := workspace(dst, src, n)
	for i := range count {
		halfway := matrix[T]{work.row(i, n), height}
		f.firstHalf(halfway, matrix[T]{src.row(i, n), width})
		f.second.Columns(matrix[T]{dst.row(i, n), height}, halfway)
	}
	buffer.release()
}

func (f *folded[T]) firstHalf(dst, src matrix[T]) {
	s := f.first
	buffer := borrow[T](2 * s.workLen())
	for j := 0; j < s.width; {
		width := nextStrip(s.strip, s.width-j, s.lanes)
		work := s.work(buffer.pairs(), width)
		done := work
		if work.pitch != width { // the last pass moves the partial vector, and so cannot stay in place
			done.data = work.data[s.workLen():]
		}
		s.transform(done, src.from(0, j), work, width)
		twist(f.set, dst.from(j, 0), done, f.within, f.ofStrip[j/s.strip*s.n:], s.n, width)
		j += width
	}
	buffer.release()
}
