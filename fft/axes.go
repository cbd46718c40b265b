package fft

// Transforms of several axes by the row-column method: each axis in turn, the last
// as rows and the others as the columns of matrices.

import "slices"

// A layout is the shape of an array, and which of its axes are transformed.
type layout struct {
	shape, axes []int
}

// An extent is an axis, seen as the columns of n × width matrices that follow one
// another.
type extent struct{ n, width int }

func (l layout) extent(axis int) extent { return extent{l.shape[axis], product(l.shape[axis+1:])} }

// extents returns the transformed axes from the last to the first, but for those of
// length 1, which a Fourier transform leaves as they are.
func (l layout) extents() (all []extent) {
	for axis, n := range slices.Backward(l.shape) {
		if n > 1 && slices.Contains(l.axes, axis) {
			all = append(all, l.extent(axis))
		}
	}
	return all
}

// points returns how many values each result is a sum of.
func (l layout) points() int {
	n := 1
	for _, axis := range l.axes {
		n *= l.shape[axis]
	}
	return n
}

// part returns how many consecutive values are transformed apart from the others.
func (l layout) part() int { return product(l.shape[slices.Min(l.axes):]) }

// halved returns the axis of which a real transform keeps half, and the layout of
// the rest of the work, on its spectrum.
func (l layout) halved() (extent, layout) {
	last := len(l.axes) - 1
	axis, shape := l.axes[last], slices.Clone(l.shape)
	shape[axis] = shape[axis]/2 + 1
	return l.extent(axis), layout{shape, l.axes[:last]}
}

// columnAxes transforms some axes as columns.
type columnAxes[T float] []columnAxis[T]

type columnAxis[T float] struct {
	extent
	columnTransform[T]
}

// newColumnAxes leaves the scale to the first axis.
func newColumnAxes[T float](s style, extents []extent) (all columnAxes[T]) {
	for _, e := range extents {
		all, s = append(all, columnAxis[T]{e, newColumnTransform[T](s, e.n, e.width)}), s.unscaled()
	}
	return all
}

func (all columnAxes[T]) transform(dst, src []pair[T]) {
	for _, a := range all {
		for i := 0; i < len(dst); i += a.n * a.width {
			a.Columns(matrix[T]{dst[i:], a.width}, matrix[T]{src[i:], a.width})
		}
		src = dst
	}
}

// A complexEngine is one direction of a [Plan].
type complexEngine[T float] struct {
	n, block int             // the numbers in a row, and those that go through all the axes together
	rows     rowTransform[T] // nil if the last axis is not transformed
	columns  columnAxes[T]
}

func newComplexEngine[T float](s style, l layout) *complexEngine[T] {
	e, extents := &complexEngine[T]{block: l.part() * rowsInBlock[T](l.part())}, l.extents()
	if len(extents) == 0 {
		extents = []extent{{1, 1}}
	}
	if extents[0].width == 1 {
		e.n, e.rows = extents[0].n, newRowTransform[T](s, extents[0].n)
		extents, s = extents[1:], s.unscaled()
	}
	e.columns = newColumnAxes[T](s, extents)
	return e
}

func (e *complexEngine[T]) transform(dst, src []pair[T]) {
	if len(e.columns) == 0 {
		e.rows.Rows(matrix[T]{dst, e.n}, matrix[T]{src, e.n}, quotient(len(src), e.n))
		return
	}
	for i := 0; i < len(src); i += e.block {
		out, in := dst[i:min(i+e.block, len(src))], src[i:]
		if e.rows != nil {
			e.rows.Rows(matrix[T]{out, e.n}, matrix[T]{in, e.n}, len(out)/e.n)
			in = out
		}
		e.columns.transform(out, in)
	}
}

// A realEngine is one direction of a [RealPlan].
type realEngine[T float] struct {
	halved         realTransform[T]
	size, spectrum int // of a matrix of the halved axis
	matrices       int // how many of those go through all the axes together
	columns        columnAxes[T]
}

func newRealEngine[T float](s style, l layout) *realEngine[T] {
	a, rest := l.halved()
	e := &realEngine[T]{size: a.n * a.width, spectrum: (a.n/2 + 1) * a.width, columns: newColumnAxes[T](s.unscaled(), rest.extents())}
	e.matrices = l.part() / e.size
	// Rows whose sums the other axes take anyway may share their rounding errors.
	e.halved = newRealRows[T](s, a.n, l.part() == l.points() && l.part() > a.n)
	if a.width > 1 {
		e.halved = &realColumns[T]{s.set, a, e.halved}
	}
	return e
}

func (e *realEngine[T]) forward(dst []pair[T], src []T) {
	count := quotient(len(src), e.size)
	if len(e.columns) == 0 {
		e.halved.Forward(dst, src, count)
		return
	}
	for i := 0; i < count; i += e.matrices {
		out := dst[i*e.spectrum:][:e.matrices*e.spectrum]
		e.halved.Forward(out, src[i*e.size:], e.matrices)
		e.columns.transform(out, out)
	}
}

func (e *realEngine[T]) inverse(dst []T, src []pair[T]) {
	count := quotient(len(src), e.spectrum)
	if len(e.columns) == 0 {
		e.halved.Inverse(dst, src, count)
		return
	}
	buffer := borrow[T](e.matrices * e.spectrum)
	for i := 0; i < count; i += e.matrices {
		e.columns.transform(buffer.pairs(), src[i*e.spectrum:])
		e.halved.Inverse(dst[i*e.size:], buffer.pairs(), e.matrices)
	}
	buffer.release()
}
