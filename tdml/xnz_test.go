package tdml_test

import (
	"fmt"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/simdist/simdist/grid"
	"github.com/simdist/simdist/internal/base/isa"
	"github.com/simdist/simdist/internal/base/testkit"
	"github.com/simdist/simdist/tdml"
	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"
)

// top returns the sum of the greatest eigenvalues of QᵀSQ, and their vectors
// multiplied by Q.
func top(s, q mat.Matrix, count int) (float64, *mat.Dense) {
	var inner, vectors, w mat.Dense
	inner.Product(q.T(), s, q)
	n, _ := inner.Dims()
	var eigen mat.EigenSym
	eigen.Factorize(mat.NewSymDense(n, inner.RawMatrix().Data), true)
	eigen.VectorsTo(&vectors)
	w.Mul(q, vectors.Slice(0, n, n-count, n))
	return floats.Sum(eigen.Values(nil)[n-count:]), &w
}

// bruteXNZ solves the problem by eigenvectors and bisection, for items in
// general position.
func bruteXNZ(items []grid.Grid[float64], labels []string, classes, columns int) *mat.Dense {
	within, between := bruteScatter(items, labels)
	n := within.SymmetricDim()
	rank := min(len(items)-1, n)
	nullity := rank - min(len(items)-classes, n)
	var total, negated mat.Dense
	total.Add(within, between)
	_, span := top(&total, mat.NewDiagDense(n, slices.Repeat([]float64{1}, n)), rank)
	if columns <= nullity {
		negated.Scale(-1, within)
		_, null := top(&negated, span, nullity)
		_, w := top(between, null, columns)
		return w
	}
	var w *mat.Dense
	for low, high := 0.0, 1e6; high-low > 1e-13*high; {
		var sum float64
		middle := (low + high) / 2
		negated.Scale(-middle, within)
		negated.Add(&negated, between)
		if sum, w = top(&negated, span, columns); sum > 0 {
			low = middle
		} else {
			high = middle
		}
	}
	return w
}

// projector returns WWᵀ, which is all that the distance depends on.
func projector(w mat.Matrix) []float64 {
	var p mat.Dense
	p.Mul(w, w.T())
	return p.RawMatrix().Data
}

func matrixOf(p tdml.Projection) mat.Matrix {
	return mat.NewDense(len(p.Basis), len(p.Basis[0]), slices.Concat(p.Basis...)).T()
}

func TestXNZAgainstBruteForce(t *testing.T) {
	sizes := []int{4, 1, 3, 2}
	for _, c := range []struct{ values, asked, columns int }{
		{20, 0, 3}, // the whole null space
		{20, 2, 2}, // part of it
		{20, 5, 5}, // more than it
		{8, 0, 3},  // a null space of 2
		{5, 0, 3},  // none
		{5, 1, 1},
		{2, 0, 2}, // fewer values than classes
	} {
		items, labels := labelled[float64]([]int{c.values}, 1, sizes...)
		for _, item := range items {
			floats.AddConst(1e9, item.Data)
		}
		want := projector(bruteXNZ(items, labels, len(sizes), c.columns))
		testkit.EachISA(t, func(t *testing.T, _ isa.Set) {
			p := must(tdml.LearnXNZ(t.Context(), items, labels, tdml.XNZOptions{Directions: c.asked}))
			closeTo(t, fmt.Sprint(c), projector(matrixOf(p)), want, 1e-9)
		})
	}
}

func TestXNZStaysInTheSpan(t *testing.T) {
	// Repeated items and a value that never changes add no direction.
	items, labels := labelled[float64]([]int{12}, 1, 3, 3, 3)
	for _, item := range items {
		item.Data[5] = 7
	}
	want := projector(bruteXNZ(items, labels, 3, 2))
	p := must(tdml.LearnXNZ(t.Context(), slices.Repeat(items, 3), slices.Repeat(labels, 3), tdml.XNZOptions{}))
	closeTo(t, "projector", projector(matrixOf(p)), want, 1e-9)

	for want, columns := range map[string]int{"span 8 dimensions": 9, "-1 directions": -1} {
		if _, err := tdml.LearnXNZ(t.Context(), items, labels, tdml.XNZOptions{Directions: columns}); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("error %v, want one with %q", err, want)
		}
	}
}

func TestXNZHasTheSameBitsOnAnyThreads(t *testing.T) {
	items, labels := labelled[float32]([]int{150, 150}, 1, 5, 5, 5)
	one := must(tdml.LearnXNZ(t.Context(), items, labels, tdml.XNZOptions{Threads: 1}))
	if three := must(tdml.LearnXNZ(t.Context(), items, labels, tdml.XNZOptions{Threads: 3})); !reflect.DeepEqual(one, three) {
		t.Error("one thread and three differ")
	}
}

func TestXNZReportsProgress(t *testing.T) {
	items, labels := labelled[float64]([]int{4}, 1, 5, 5)
	var reports [][2]int64
	must(tdml.LearnXNZ(t.Context(), items, labels, tdml.XNZOptions{Progress: func(done, total int64) {
		reports = append(reports, [2]int64{done, total})
	}}))
	if want := [][2]int64{{0, 4}, {1, 4}, {2, 4}, {3, 4}, {4, 4}}; !slices.Equal(reports, want) {
		t.Errorf("reports %v, want %v", reports, want)
	}
}
