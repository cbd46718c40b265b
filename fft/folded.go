package fft

import "github.com/simdist/simdist/internal/isa"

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
