package tune

import (
	"cmp"
	"slices"

	"gonum.org/v1/gonum/mat"

	"github.com/simdist/simdist/pairwise"
)

// A table holds those distances of a set, at one setting, that some splits ask
// for. It is square, so that a test item finds its own in one row.
type table struct {
	size      int
	wanted    []bool
	distances []float64
}

func newTable(size int) *table {
	return &table{size, make([]bool, size*size), make([]float64, size*size)}
}

// want asks for every pair of a row and a column.
func (t *table) want(rows, columns []int) {
	for _, i := range rows {
		row := t.wanted[i*t.size:][:t.size]
		for _, j := range columns {
			row[j] = true
		}
	}
}

// missing returns the pairs that are wanted and have not been filled, in order.
func (t *table) missing() (pairs []pair) {
	for i := range t.size {
		for j := i + 1; j < t.size; j++ {
			if t.wanted[i*t.size+j] || t.wanted[j*t.size+i] {
				pairs = append(pairs, pair{int32(i), int32(j)})
			}
		}
	}
	return pairs
}

// fill stores the distances of some pairs.
func (t *table) fill(pairs []pair, distances []float64) {
	for k, p := range pairs {
		above, below := int(p.i)*t.size+int(p.j), int(p.j)*t.size+int(p.i)
		t.distances[above], t.distances[below] = distances[k], distances[k]
		t.wanted[above], t.wanted[below] = false, false
	}
}

func (t *table) row(i int) []float64 { return t.distances[i*t.size:][:t.size] }

// matrix returns the distances within a part.
func (t *table) matrix(part []int) *mat.SymDense {
	data := make([]float64, 0, len(part)*len(part))
	for _, i := range part {
		data = append(data, pick(t.row(i), part)...)
	}
	return mat.NewSymDense(len(part), data)
}

// nearest returns each test item's k nearest training items, by their places
// in the training part, with ties going to the earlier.
func (t *table) nearest(s split, k int) [][]pairwise.Neighbor {
	order := func(a, b pairwise.Neighbor) int { return cmp.Or(cmp.Compare(a.Distance, b.Distance), a.Index-b.Index) }
	lists := make([][]pairwise.Neighbor, len(s.test))
	for n, i := range s.test {
		row, best := t.row(i), make([]pairwise.Neighbor, 0, k+1)
		for place, j := range s.train {
			if len(best) < k || row[j] < best[k-1].Distance {
				found := pairwise.Neighbor{Index: place, Distance: row[j]}
				at, _ := slices.BinarySearchFunc(best, found, order)
				best = slices.Insert(best, at, found)[:min(len(best)+1, k)]
			}
		}
		lists[n] = best
	}
	return lists
}
