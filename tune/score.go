package tune

import (
	"math"
	"slices"
)

// A Score says how well a matrix of distances keeps the classes apart. For an
// item with classmates at w₁ ≤ w₂ ≤ … ≤ wₙ, of which the k-th is matched or beaten
// by oₖ items of other classes,
//
//	LOO = 1 if o₁ = 0, else 0
//	MAP = mean over k of k / (k + oₖ)
//
// and both are averaged over the items that have a classmate. The greatest
// LOO + MAP wins, and ties go to the wider
//
//	Margin = min(2, least distance between classes / greatest distance within one)
type Score struct {
	LOO    float64 // the share of items whose nearest is a classmate
	MAP    float64 // the mean average precision
	Margin float64 // up to 2; above 1, all classmates are nearer than any others
}

// beats reports whether s is strictly better than other. Sums that differ only
// by rounding are a tie.
func (s Score) beats(other Score) bool {
	if gain := (s.LOO + s.MAP) - (other.LOO + other.MAP); math.Abs(gain) > 1e-12 {
		return gain > 0
	}
	return s.Margin > other.Margin
}

// perfect reports whether nothing beats s: such a margin implies the rest.
func (s Score) perfect() bool { return s.Margin == 2 && s.LOO == 1 }

// A scorer scores any number of settings on one set of items. It holds places
// in a list of distances: for each item that has a classmate, those of its
// pairs within its class and outside it.
type scorer []struct{ within, between []int32 }

func newScorer(part []int, labels []string, pairs *pairSet) scorer {
	rows := make(scorer, len(part))
	kept := 0
	for _, i := range part {
		within, between := []int32(nil), make([]int32, 0, len(part))
		for _, j := range part {
			if labels[i] != labels[j] {
				between = append(between, pairs.index(i, j))
			} else if i != j {
				within = append(within, pairs.index(i, j))
			}
		}
		if within != nil {
			rows[kept].within, rows[kept].between = within, between
			kept++
		}
	}
	return rows[:kept]
}

func (rows scorer) score(distances []float64) Score {
	var (
		s                 Score
		within            []float64
		rivals            []int
		nearest, farthest = math.Inf(1), 0.0
	)
	for _, row := range rows {
		within = within[:0]
		for _, at := range row.within {
			within = append(within, distances[at])
		}
		slices.Sort(within)
		farthest = max(farthest, within[len(within)-1])
		// rivals[k] counts the distances to other classes in (within[k-1], within[k]].
		rivals = append(rivals[:0], make([]int, len(within)+1)...)
		for _, at := range row.between {
			rivals[countBelow(within, distances[at])]++
			nearest = min(nearest, distances[at])
		}
		if rivals[0] == 0 {
			s.LOO++
		}
		precision, ahead := 0.0, 0
		for k := range within {
			ahead += rivals[k]
			precision += float64(k+1) / float64(k+1+ahead)
		}
		s.MAP += precision / float64(len(within))
	}
	s.LOO /= float64(len(rows))
	s.MAP /= float64(len(rows))
	if s.Margin = 1; nearest != farthest {
		s.Margin = min(2, nearest/farthest)
	}
	return s
}

// countBelow returns how many of some sorted distances are less than d. It is a
// binary search with no branch to guess: the sign of a difference is the mask.
func countBelow(sorted []float64, d float64) int {
	bits := func(v float64) int64 { return int64(math.Float64bits(v) &^ (1 << 63)) } // in the order of v
	at, key := 0, bits(d)
	for n := len(sorted); n > 0; n /= 2 {
		at += (n + 1) / 2 & int((bits(sorted[at+(n-1)/2])-key)>>63)
	}
	return at
}
