package pairwise

import (
	"errors"
	"fmt"
	"math"

	"gonum.org/v1/gonum/blas"
	"gonum.org/v1/gonum/mat"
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

// strip stores the distance from item i to item columns.Start+c in
// dst[i*width+c], for the items in rows.
func (t table) strip(dst []float64, width int, rows, columns Span) {
	i := rows.Start
	for ; i < min(rows.End, columns.Start); i++ {
		copy(dst[i*width:], t.data[i*t.stride+columns.Start:][:columns.Len()])
	}
	for ; i < min(rows.End, columns.End); i++ {
		for c := range columns.Len() {
			dst[i*width+c] = t.at(i, columns.Start+c)
		}
	}
	// Below the diagonal the strip is a transpose, done in pieces that fit L1.
	for ; i < rows.End; i += 64 {
		for c := range columns.Len() {
			piece := dst[i*width+c:]
			for r, d := range t.data[(columns.Start+c)*t.stride+i:][:min(64, rows.End-i)] {
				piece[r*width] = d
			}
		}
	}
}
