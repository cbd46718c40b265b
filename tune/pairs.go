package tune

import (
	"cmp"
	"slices"

	"gonum.org/v1/gonum/mat"

	"github.com/simdist/simdist/pairwise"
)

// A pair is two items, with i < j.
type pair struct{ i, j int32 }

// A block is every pair of a row and a column.
type block struct{ rows, columns []int }

// A pairSet numbers the different pairs of some blocks.
type pairSet struct {
	list   []pair  // by i and then by j
	places []int32 // for each item, 1 + its place among those in the blocks, or 0
	slots  []int32 // for each two of those, 1 + their place in list, or 0
}

func newPairSet(blocks []block) *pairSet {
	var members []int
	for _, b := range blocks {
		members = union(members, b.rows, b.columns)
	}
	n := len(members)
	s := &pairSet{places: make([]int32, members[n-1]+1), slots: make([]int32, n*(n+1)/2)}
	for place, i := range members {
		s.places[i] = int32(place + 1)
	}
	for _, b := range blocks {
		for _, i := range b.rows {
			for _, j := range b.columns {
				*s.slot(i, j) = 1
			}
		}
	}
	for place, i := range members {
		*s.slot(i, i) = 0
		for _, j := range members[place+1:] {
			if slot := s.slot(i, j); *slot != 0 {
				s.list = append(s.list, pair{int32(i), int32(j)})
				*slot = int32(len(s.list))
			}
		}
	}
	return s
}

func (s *pairSet) slot(i, j int) *int32 {
	low, high := int(s.places[min(i, j)]-1), int(s.places[max(i, j)]-1)
	return &s.slots[high*(high+1)/2+low]
}

// index returns the place of a pair in the list, or -1. A nil set is empty.
func (s *pairSet) index(i, j int) int {
	if s == nil || max(i, j) >= len(s.places) || s.places[i] == 0 || s.places[j] == 0 {
		return -1
	}
	return int(*s.slot(i, j)) - 1
}

// A table is the distances of a set of pairs at one setting.
type table struct {
	pairs     *pairSet
	distances []float64
}

func (t table) at(i, j int) float64 { return t.distances[t.pairs.index(i, j)] }

// matrix returns the distances within a part.
func (t table) matrix(part []int) *mat.SymDense {
	m := mat.NewSymDense(len(part), nil)
	for column, j := range part {
		for row, i := range part[:column] {
			m.SetSym(row, column, t.at(i, j))
		}
	}
	return m
}

// nearest returns each test item's k nearest training items, by their places
// in the training part, with ties going to the earlier.
func (t table) nearest(s split, k int) [][]pairwise.Neighbor {
	order := func(a, b pairwise.Neighbor) int { return cmp.Or(cmp.Compare(a.Distance, b.Distance), a.Index-b.Index) }
	lists := make([][]pairwise.Neighbor, len(s.test))
	for row, i := range s.test {
		best := make([]pairwise.Neighbor, 0, k+1)
		for place, j := range s.train {
			if n := (pairwise.Neighbor{Index: place, Distance: t.at(i, j)}); len(best) < k || n.Distance < best[k-1].Distance {
				at, _ := slices.BinarySearchFunc(best, n, order)
				best = slices.Insert(best, at, n)[:min(len(best)+1, k)]
			}
		}
		lists[row] = best
	}
	return lists
}

// union returns the items that are in any of the parts, in order.
func union(parts ...[]int) []int {
	all := slices.Concat(parts...)
	slices.Sort(all)
	return slices.Compact(all)
}
