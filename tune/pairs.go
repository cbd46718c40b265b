package tune

import "slices"

// A pair is two items, with i < j.
type pair struct{ i, j int32 }

// A pairSet numbers the different pairs that lie within some parts of a set.
type pairSet struct {
	list   []pair  // by i and then by j
	places []int32 // for each item, 1 + its place among those in the parts, or 0
	slots  []int32 // for each two of those, 1 + their place in list, or 0
}

func newPairSet(parts ...[]int) *pairSet {
	members := union(parts...)
	n := len(members)
	s := &pairSet{places: make([]int32, members[n-1]+1), slots: make([]int32, n*(n+1)/2)}
	for place, i := range members {
		s.places[i] = int32(place + 1)
	}
	for _, part := range parts {
		for k, j := range part {
			for _, i := range part[:k] {
				*s.slot(i, j) = 1
			}
		}
	}
	for place, i := range members {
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

// index returns the place in the list of a pair that is in it.
func (s *pairSet) index(i, j int) int32 { return *s.slot(i, j) - 1 }

// union returns the items that are in any of the parts, in order.
func union(parts ...[]int) []int {
	all := slices.Concat(parts...)
	slices.Sort(all)
	return slices.Compact(all)
}
