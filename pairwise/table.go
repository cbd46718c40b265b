package pairwise

import (
	"errors"
	"fmt"
	"math"

	"gonum.org/v1/gonum/blas"
	"gonum.org/v1/gonum/mat"

	"github.com/simdist/simdist/grid"
	"github.com/simdist/simdist/internal/base/scratch"
)

// A table is the upper triangle of a matrix of finite distances. Its diagonal
// is taken as 0.
type table struct {
	n, stride int
	data      []float64
}

// newTable checks m, and shares its memory where it can.
func newTable(m mat.Symmetric) (table, error) {
	if m == nil || m.SymmetricDim() == 0 {
		return table{}, errors.New("the matrix is empty: give at least one item")
	}
	n := m.SymmetricDim()
	raw, ok := m.(mat.RawSymmetricer)
	if !ok || raw.RawSymmetric().Uplo != blas.Upper {
		dense := mat.NewSymDense(n, nil)
		for i := range n {
			for j := i + 1; j < n; j++ {
				dense.SetSym(i, j, m.At(i, j))
			}
		}
		raw = dense
	}
	t := table{n, raw.RawSymmetric().Stride, raw.RawSymmetric().Data}
	largest := math.MaxFloat64 / float64(2*n) // so that no sum overflows
	for i := range n {
		for j, d := range t.after(i) {
			if !(d >= 0 && d <= largest) {
				return table{}, fmt.Errorf("the distance between items %d and %d is %v: it must be from 0 to %.3g", i, i+1+j, d, largest)
			}
		}
	}
	return t, nil
}

func (t table) at(i, j int) float64 {
	if i == j {
		return 0
	}
	return t.data[min(i, j)*t.stride+max(i, j)]
}

// after returns the distances from item i to the items after it.
func (t table) after(i int) []float64 { return t.data[i*t.stride+i+1 : i*t.stride+t.n] }

// stripWidth is the most columns that are read at once.
const stripWidth = 32

// eachPiece goes down a strip of columns in pieces that fit L1. Each row of a
// piece is stripWidth long, and any padding is finite.
func (t table) eachPiece(columns Span, visit func(rows Span, piece []float64)) {
	const height = 96
	piece := scratch.Get[float64](height * stripWidth)
	defer piece.Release()
	if columns.Len() < stripWidth {
		clear(piece.Data)
	}
	for p := range ceilDiv(t.n, height) {
		rows := nthSpan(p, height, t.n)
		t.read(piece.Data, stripWidth, Region{rows, columns})
		visit(rows, piece.Data)
	}
}

// read stores the entries of r in dst, with its rows a stride apart.
func (t table) read(dst []float64, stride int, r Region) {
	i, columns := r.Rows.Start, r.Columns
	row := func() []float64 { return dst[(i-r.Rows.Start)*stride:] }
	for ; i < min(r.Rows.End, columns.Start); i++ {
		copy(row(), t.data[i*t.stride+columns.Start:][:columns.Len()])
	}
	for ; i < min(r.Rows.End, columns.End); i++ {
		for c := range columns.Len() {
			row()[c] = t.at(i, columns.Start+c)
		}
	}
	if i < r.Rows.End {
		transpose(row(), stride, t.data[columns.Start*t.stride+i:], t.stride, columns.Len(), r.Rows.End-i)
	}
}

// transpose stores src[r*srcStride+k] in dst[k*dstStride+r], for each r below
// rows and k below length.
func transpose[T grid.Float](dst []T, dstStride int, src []T, srcStride, rows, length int) {
	const piece = 64 // that much of dst stays in L1
	for k := 0; k < length; k += piece {
		n, r := min(piece, length-k), 0
		row := func(r int) []T { return src[r*srcStride+k:][:n] }
		for ; r+4 <= rows; r += 4 {
			a, b, c, d := row(r), row(r+1), row(r+2), row(r+3)
			for i := range n {
				out := (*[4]T)(dst[(k+i)*dstStride+r:])
				out[0], out[1], out[2], out[3] = a[i], b[i], c[i], d[i]
			}
		}
		for ; r < rows; r++ {
			for i, v := range row(r) {
				dst[(k+i)*dstStride+r] = v
			}
		}
	}
}
