package pairwise

import (
	"math"
	"slices"
)

// A sieve gathers the candidates of one query from its products with sketches.
// It puts off measuring them, since most are overtaken by later ones.
type sieve struct {
	// reach is how far an exact sketch may lie from the query's and still count,
	// and base is ‖q‖²(1 − rounding).
	reach, base float64

	query           sketch
	scale, rounding float64
	margin          float64 // 1 plus the relative error of a measured distance

	list       *shortlist // the measured distances
	uppers     shortlist  // the least upper bounds
	candidates []Neighbor // each with its lower bound
}

func newSieve(list *shortlist, query sketch, scale, rounding, tolerance float64) sieve {
	s := sieve{
		base: query.square * (1 - rounding), query: query, scale: scale, rounding: rounding,
		margin: 1 + 2*tolerance + 1e-6, list: list, uppers: *list,
	}
	s.tighten()
	return s
}

// limit returns a distance beyond which no item is wanted.
func (s *sieve) limit() float64 { return min(s.list.limit, s.uppers.limit) }

func (s *sieve) tighten() { s.reach = s.limit()*s.scale*s.margin + s.query.slack }

// threshold returns the product above which an item of that slack is ruled out.
func (s *sieve) threshold(slack float64) float64 {
	return (s.reach+slack)*(s.reach+slack) - s.base
}

// sift takes in the items numbered from first, whose slacks are at most slack.
func (s *sieve) sift(products []float32, items []sketch, first int, slack float64) {
	threshold := s.threshold(slack)
	for j, product := range products[:len(items)] {
		if float64(product) > threshold {
			continue
		}
		least := max(float64(product)+s.base, 0)
		most := least + 2*s.rounding*(s.query.square+items[j].square)
		both := s.query.slack + items[j].slack
		if lower := (math.Sqrt(least) - both) / (s.scale * s.margin); lower <= s.limit() {
			s.candidates = append(s.candidates, Neighbor{first + j, lower})
			s.uppers.offer(Neighbor{first + j, (math.Sqrt(most) + both) * s.margin / s.scale})
			s.tighten()
			threshold = s.threshold(slack)
		}
	}
}

// full reports whether the candidates should be settled, to bound their memory.
func (s *sieve) full() bool { return len(s.candidates)/8-64 > s.list.k }

// drain empties the candidates, and returns those that still count by rising
// lower bound. They last until the next sift.
func (s *sieve) drain() []Neighbor {
	limit := s.limit()
	left := slices.DeleteFunc(s.candidates, func(n Neighbor) bool { return n.Distance > limit })
	slices.SortFunc(left, compareNeighbors)
	s.candidates = s.candidates[:0]
	return left
}
