package pairwise

import (
	"cmp"
	"slices"
)

// A Neighbor is an item of a gallery, and its distance from a query.
type Neighbor struct {
	Index    int
	Distance float64
}

func compareNeighbors(a, b Neighbor) int {
	return cmp.Or(cmp.Compare(a.Distance, b.Distance), cmp.Compare(a.Index, b.Index))
}

// Vote returns the commonest label among neighbors, which come nearest first;
// labels are those of the gallery. Of labels with equal votes, the one with the
// nearest neighbour wins. With no neighbours the result is "". It panics if a
// neighbour's index is beyond the labels.
func Vote(neighbors []Neighbor, labels []string) string {
	votes := make(map[string]int)
	for _, n := range neighbors {
		votes[labels[n.Index]]++
	}
	winner, most := "", 0
	for _, n := range neighbors {
		if label := labels[n.Index]; votes[label] > most {
			winner, most = label, votes[label]
		}
	}
	return winner
}

// A shortlist keeps the k nearest of the neighbours offered that lie within limit.
type shortlist struct {
	k int
	// limit starts as the radius, and falls to the k-th distance.
	limit float64
	// kept is a heap with the farthest on top, once it holds k.
	kept []Neighbor
}

func (s *shortlist) offer(n Neighbor) {
	switch {
	case n.Distance > s.limit:
		return
	case len(s.kept) < s.k:
		if s.kept = append(s.kept, n); len(s.kept) < s.k {
			return
		}
		for i := s.k/2 - 1; i >= 0; i-- {
			s.sink(i)
		}
	case compareNeighbors(n, s.kept[0]) < 0:
		s.kept[0] = n
		s.sink(0)
	}
	s.limit = s.kept[0].Distance
}

func (s *shortlist) sink(i int) {
	for child := 2*i + 1; child < len(s.kept); i, child = child, 2*child+1 {
		if child+1 < len(s.kept) && compareNeighbors(s.kept[child+1], s.kept[child]) > 0 {
			child++
		}
		if compareNeighbors(s.kept[child], s.kept[i]) <= 0 {
			return
		}
		s.kept[i], s.kept[child] = s.kept[child], s.kept[i]
	}
}

// sorted ends the list, and returns it nearest first.
func (s *shortlist) sorted() []Neighbor {
	slices.SortFunc(s.kept, compareNeighbors)
	return s.kept
}
