package fft

import "slices"

// A complexEngine is one direction of a [Plan].
type complexEngine[T float] struct {
	n, size int
	last    rowTransform[T]
	others  axes[T]
}

func newComplexEngine[T float](s style, shape []int) *complexEngine[T] {
	for len(shape) > 1 && shape[len(shape)-1] == 1 {
		shape = shape[:len(shape)-1]
	}
	n := shape[len(shape)-1]
	return &complexEngine[T]{n, product(shape), newRowTransform[T](s, n), newAxes[T](s, shape[:len(shape)-1], n)}
}

func (e *complexEngine[T]) transform(dst, src []pair[T], count int) {
	if len(e.others) == 0 {
		e.last.Rows(matrix[T]{dst, e.n}, matrix[T]{src, e.n}, count)
		return
	}
	for i := range count {
		out := dst[i*e.size:][:e.size]
		e.last.Rows(matrix[T]{out, e.n}, matrix[T]{src[i*e.size:], e.n}, e.size/e.n)
		e.others.transform(out, out)
	}
}

// axes transforms all the axes of an array but the last, each as the columns
// of matrices. Axes of length 1 are left out.
type axes[T float] []axis[T]

type axis[T float] struct {
	n, width int
	columnTransform[T]
}

// newAxes plans for the given leading axes, followed by one of length width.
func newAxes[T float](s style, leading []int, width int) axes[T] {
	var all axes[T]
	for _, n := range slices.Backward(leading) {
		if n > 1 {
			all = append(all, axis[T]{n, width, newColumnTransform[T](s.unscaled(), n, width)})
		}
		width *= n
	}
	return all
}

func (all axes[T]) transform(dst, src []pair[T]) {
	for _, a := range all {
		for i := 0; i < len(dst); i += a.n * a.width {
			a.Columns(matrix[T]{dst[i:], a.width}, matrix[T]{src[i:], a.width})
		}
		src = dst
	}
}

// A realEngine is one direction of a [RealPlan].
type realEngine[T float] struct {
	rows           int // in one array
	size, spectrum int
	last           realRows[T]
	others         axes[T]
}

func newRealEngine[T float](s style, shape []int) *realEngine[T] {
	leading, n := shape[:len(shape)-1], shape[len(shape)-1]
	rows := product(leading)
	return &realEngine[T]{rows, rows * n, rows * (n/2 + 1), newRealRows[T](s, n, rows > 1), newAxes[T](s, leading, n/2+1)}
}

func (e *realEngine[T]) forward(dst []pair[T], src []T, count int) {
	if e.rows == 1 {
		e.last.Forward(dst, src, count)
		return
	}
	for i := range count {
		out := dst[i*e.spectrum:][:e.spectrum]
		e.last.Forward(out, src[i*e.size:], e.rows)
		e.others.transform(out, out)
	}
}

func (e *realEngine[T]) inverse(dst []T, src []pair[T], count int) {
	if e.rows == 1 {
		e.last.Inverse(dst, src, count)
		return
	}
	buffer := borrow[T](e.spectrum)
	work := buffer.pairs()[:e.spectrum]
	for i := range count {
		e.others.transform(work, src[i*e.spectrum:])
		e.last.Inverse(dst[i*e.size:], work, e.rows)
	}
	buffer.release()
}
