package medoids

import (
	"errors"
	"fmt"
	"math"

	"gonum.org/v1/gonum/blas"
	"gonum.org/v1/gonum/mat"

	"github.com/simdist/simdist/asm"
	"github.com/simdist/simdist/internal/base/isa"
	"github.com/simdist/simdist/internal/base/num"
	"github.com/simdist/simdist/internal/base/scratch"
	"github.com/simdist/simdist/internal/engine"
)

// A Table is the upper triangle of a matrix of finite distances. Its diagonal
// is taken as 0.
type Table struct {
	n, stride int
	data      []float64
}

// NewTable checks m, and shares its memory where it can.
func NewTable(m mat.Symmetric) (Table, error) {
	if m == nil || m.SymmetricDim() == 0 {
		return Table{}, errors.New("the matrix is empty: give at least one item")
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
	t := Table{n, raw.RawSymmetric().Stride, raw.RawSymmetric().Data}
	largest := math.MaxFloat64 / float64(2*n) // so that no sum overflows
	for i := range n {
		for j, d := range t.after(i) {
			if !(d >= 0 && d <= largest) {
				return Table{}, fmt.Errorf("the distance between items %d and %d is %v: it must be from 0 to %.3g", i, i+1+j, d, largest)
			}
		}
	}
	return t, nil
}

func (t Table) at(i, j int) float64 {
	if i == j {
		return 0
	}
	return t.data[min(i, j)*t.stride+max(i, j)]
}

// after returns the distances from item i to the items after it.
func (t Table) after(i int) []float64 { return t.data[i*t.stride+i+1 : i*t.stride+t.n] }

// stripWidth is the most columns that are read at once.
const stripWidth = 32

// eachPiece goes down a strip of columns in pieces that fit L1. Each row of a
// piece is stripWidth long, and any padding is finite.
func (t Table) eachPiece(columns engine.Span, visit func(rows engine.Span, piece []float64)) {
	const height = 96
	piece := scratch.Get[float64](height * stripWidth)
	defer piece.Release()
	if columns.Len() < stripWidth {
		clear(piece.Data)
	}
	for p := range num.CeilDiv(t.n, height) {
		rows := engine.NthSpan(p, height, t.n)
		t.read(piece.Data, stripWidth, rows, columns)
		visit(rows, piece.Data)
	}
}

// read stores a rectangle in dst, with its rows a stride apart.
func (t Table) read(dst []float64, stride int, rows, columns engine.Span) {
	i := rows.Start
	row := func() []float64 { return dst[(i-rows.Start)*stride:] }
	for ; i < min(rows.End, columns.Start); i++ {
		copy(row(), t.data[i*t.stride+columns.Start:][:columns.Len()])
	}
	for ; i < min(rows.End, columns.End); i++ {
		for c := range columns.Len() {
			row()[c] = t.at(i, columns.Start+c)
		}
	}
	if i < rows.End {
		asm.TransposeAny(isa.Selected(), row(), t.data[columns.Start*t.stride+i:], columns.Len(), rows.End-i, stride, t.stride)
	}
}
