package fft

// The choice of a way to transform rows, and the ways that need no algorithm of
// their own: a product with the transform's matrix, and rows as columns.

import (
	"github.com/simdist/simdist/asm"
	"github.com/simdist/simdist/internal/base/butterfly"
	"github.com/simdist/simdist/internal/base/isa"
	"github.com/simdist/simdist/internal/base/num"
)

// A rowTransform transforms the first count rows of a matrix, whose length was
// fixed when it was made. dst may be src.
type rowTransform[T float] interface {
	Rows(dst, src matrix[T], count int)
}

// A rowMethod has the cost of one row.
type rowMethod[T float] = method[rowTransform[T]]

const (
	// Up to this length, enough rows to fill the lanes stay in the first-level cache.
	maxInLanes = 256
	// Beyond this, a row has left the second-level cache and most of its share of the
	// third, and had best cross memory only twice.
	longBytes = 4 << 20
)

// newRowTransform puts a row in each lane where there are many and that is cheaper.
func newRowTransform[T float](s style, n int) rowTransform[T] {
	if whole := lanes[T](s.set) * lanes[T](s.set); s.set.Kind() == isa.AVX512 && n <= maxInLanes && n%whole != 0 && !butterfly.Exists(n) && !isShort(n) {
		// Vectors of a whole cache line would overlap or span two lines at nearly every access.
		s.set = fit[T](s.set, lanes[T](s.set)/2)
	}
	alone := loneRowMethod[T](s, n)
	if set := fit[T](s.set, n); n == 1 || n <= 20 && butterfly.Exists(n) && (set != isa.Set{} || n <= 8) {
		if !isShort(n) || lanes[T](set) > butterfly.ShortRadix(n) {
			return &butterflyRows[T]{set, n, T(s.sign), T(s.scale), alone.build()}
		}
	}
	if n <= maxInLanes && isSmooth(n) && s.set != (isa.Set{}) {
		width := rowsInLanes[T](n)
		columns := stripsMethod[T](s, n, width)
		if columns.cost+2*transposeCost[T](s.set, n, width) < alone.cost*float64(width) {
			return &rowsAsColumns[T]{columns.build(), alone.build()}
		}
	}
	return alone.build()
}

// loneRowMethod chooses how to transform a row that has no others beside it.
func loneRowMethod[T float](s style, n int) rowMethod[T] {
	switch height := squarest(n); {
	case n == 1:
		return denseMethod[T](s, n)
	case isShort(n):
		return shortMethod[T](s, n)
	case !isSmooth(n):
		return bluesteinMethod[T](s, n)
	case n > inBytes[T](longBytes):
		return blockedMethod[T](s, height, n/height)
	}
	return cheapest(smoothRowMethods[T](s, n))
}

func smoothRowMethods[T float](s style, n int) []rowMethod[T] {
	column := stripsMethod[T](s, n, 1)
	methods := []rowMethod[T]{{column.total(), 0, func() rowTransform[T] { return rowAsColumn[T]{column.build()} }}}
	if n <= maxPrime { // the error of a longer sum would show
		methods = append(methods, denseMethod[T](s, n))
	}
	if height := squarest(n); height > 1 {
		methods = append(methods, blockedMethod[T](s, height, n/height))
	}
	if primes, _ := largePrimes(n); len(primes) > 0 {
		methods = append(methods, bluesteinMethod[T](s, n))
	}
	for _, radix := range butterflyRadices(s.set) {
		if n%radix == 0 && n > radix {
			methods = append(methods, fusedMethod[T](s, n, radix))
		}
	}
	return methods
}

// dense multiplies a tiny row by the matrix of the transform.
type dense[T float] struct {
	set    isa.Set
	n      int
	matrix []pair[T]
}

func denseMethod[T float](s style, n int) rowMethod[T] {
	const termCost = 9 // three loads, two products and the loop
	return rowMethod[T]{termCost*float64(n)*vectors[T](s.set, n) + callCost, 0, func() rowTransform[T] {
		lanes := lanes[T](s.set)
		return &dense[T]{s.set, n, table[T](num.CeilDiv(n, lanes), n*lanes, func(v, i int) complex128 {
			return complex(s.scale, 0) * root(s.sign, i/lanes*(v*lanes+i%lanes), n)
		})}
	}}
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

// rowAsColumn treats a row as a matrix of one column.
type rowAsColumn[T float] struct{ *strips[T] }

func (c rowAsColumn[T]) Rows(dst, src matrix[T], count int) {
	for i := range count {
		c.Columns(matrix[T]{dst.row(i, c.n), 1}, matrix[T]{src.row(i, c.n), 1})
	}
}

// butterflyRows is for rows that are one butterfly each, which a kernel transposes
// into the lanes and back without leaving the registers.
type butterflyRows[T float] struct {
	set         isa.Set
	n           int
	sign, scale T
	alone       rowTransform[T] // for the rows that do not fill a vector
}

func (r *butterflyRows[T]) Rows(dst, src matrix[T], count int) {
	const most = mostPerCall / 32 // whole vectors of rows, which have up to 20 numbers
	whole := count & -lanes[T](r.set)
	for i := 0; i < whole; i += most {
		asm.FFTRows(r.set, floats(dst.data[i*dst.pitch:]), floats(src.data[i*src.pitch:]),
			r.n, min(most, whole-i), 2*dst.pitch, 2*src.pitch, r.sign, r.scale)
	}
	if whole < count {
		r.alone.Rows(dst.from(whole, 0), src.from(whole, 0), count-whole)
	}
}

// rowsAsColumns puts short rows side by side in the lanes, if there are enough
// of them.
type rowsAsColumns[T float] struct {
	*strips[T]
	alone rowTransform[T]
}

// rowsInLanes returns how many rows of length n to put side by side: whole cache
// lines, which twice over fit a block if they can.
func rowsInLanes[T float](n int) int {
	line := inBytes[T](lineBytes)
	return max(rowsInBlock[T](2*n)/line, 1) * line
}

func (r *rowsAsColumns[T]) Rows(dst, src matrix[T], count int) {
	least := max(r.lanes, transposeSide)
	if count < least {
		r.alone.Rows(dst, src, count)
		return
	}
	half := r.workLen()
	buffer := borrow[T](2 * half)
	for i := 0; i < count; {
		width := nextStrip(r.strip, count-i, least)
		side, work := r.work(buffer.pairs(), width), r.work(buffer.pairs()[half:], width)
		transpose(r.set, side, src.from(i, 0), width, r.n)
		r.transform(side, side, work, width)
		transpose(r.set, dst.from(i, 0), side, r.n, width)
		i += width
	}
	buffer.release()
}
