package fft

// The choice of a way to transform columns: in strips that stay in the cache, or
// transposed into rows.

import (
	"github.com/simdist/simdist/internal/base/isa"
	"github.com/simdist/simdist/internal/base/num"
)

// A columnTransform transforms every column of a matrix whose size was fixed
// when it was made. dst may be src.
type columnTransform[T float] interface {
	Columns(dst, src matrix[T])
}

func newColumnTransform[T float](s style, n, width int) columnTransform[T] {
	if isSmooth(n) {
		strips := stripsMethod[T](s, n, width)
		// Columns that fill the widest vectors need no second thought.
		if width >= lanes[T](s.set) || strips.total() < float64(width)*loneRowMethod[T](s, n).total()+2*transposeCost[T](s.set, n, width) {
			return strips.build()
		}
	}
	return &columnsAsRows[T]{s.set, n, width, newRowTransform[T](s, n)}
}

// strips transforms columns a few at a time, so that all passes but the first
// and the last stay in the cache.
type strips[T float] struct {
	*passes[T]
	width, strip int
	scale        T
}

// stripsMethod is for a smooth length n > 1.
func stripsMethod[T float](s style, n, width int) method[*strips[T]] {
	set, strip := fit[T](s.set, width), stripWidth[T](n, width)
	f := factor[T](set, n, num.RoundUp(strip, lanes[T](set)), width)
	calls := len(f.radices)*num.CeilDiv(width, strip) + 2*min(width%lanes[T](set), 1)
	return method[*strips[T]]{f.cost * float64(n) * vectors[T](set, width), calls + 1, func() *strips[T] {
		return &strips[T]{newPasses[T](set, s.sign, f.radices), width, strip, T(s.scale)}
	}}
}

// stripWidth returns how many of width columns of length n to take at a time:
// whole cache lines, and enough of them to be worth a visit to each row.
func stripWidth[T float](n, width int) int {
	const leastLines = 4
	line := inBytes[T](lineBytes)
	return min(max(inBytes[T](blockBytes)/n/line, leastLines)*line, width)
}

// nextStrip returns the width of the next strip when left columns remain. The
// last strip takes along what would not fill a vector.
func nextStrip(strip, left, lanes int) int {
	if left < strip+lanes {
		return left
	}
	return strip
}

// workLen returns the room that the widest strip needs.
func (s *strips[T]) workLen() int { return s.n * (s.strip + 2*max(s.lanes, transposeSide)) }

// work lays out a strip of the given width in buffer.
func (s *strips[T]) work(buffer []pair[T], width int) matrix[T] {
	return matrix[T]{buffer, (width + s.lanes - 1) & -s.lanes}
}

// transform is that of the passes, times the scale.
func (s *strips[T]) transform(dst, src, work matrix[T], width int) {
	if s.passes.transform(dst, src, work, width); s.scale != 1 {
		scaleRows(s.set, dst, dst, s.n, width, s.scale)
	}
}

func (s *strips[T]) Columns(dst, src matrix[T]) {
	buffer := borrow[T](s.workLen())
	for j := 0; j < s.width; {
		width := nextStrip(s.strip, s.width-j, s.lanes)
		s.transform(dst.from(0, j), src.from(0, j), s.work(buffer.pairs(), width), width)
		j += width
	}
	buffer.release()
}

// columnsAsRows serves columns that are too few to fill a vector, or whose
// length has a large prime factor.
type columnsAsRows[T float] struct {
	set      isa.Set
	n, width int
	row      rowTransform[T]
}

func (c *columnsAsRows[T]) Columns(dst, src matrix[T]) {
	strip := stripWidth[T](c.n, c.width)
	buffer := borrow[T](strip * c.n)
	work := matrix[T]{buffer.pairs(), c.n}
	for j := 0; j < c.width; j += strip {
		width := min(strip, c.width-j)
		transpose(c.set, work, src.from(0, j), c.n, width)
		c.row.Rows(work, work, width)
		transpose(c.set, dst.from(0, j), work, width, c.n)
	}
	buffer.release()
}
