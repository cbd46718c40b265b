package window

// Sums over windows by an addition chain (Knuth, TAOCP 4.6.3): a box grows from one
// position to a window in about log(length) stages, each of which joins a few copies
// of the box so far. Means and scatters are joined by the pairwise rule of Chan,
// Golub and LeVeque (1979). For boxes of m and n values whose means are g apart,
//
//	scatter = scatter₁ + scatter₂ + c², with the contrast c = g·√(mn/(m + n)).
//
// The covariance of two windows follows the same rule, with c·c′. Nothing is ever
// subtracted from a sum, and nothing outside a window touches its result.

import (
	"math"

	"github.com/simdist/simdist/asm"
	"github.com/simdist/simdist/internal/base/isa"
	"github.com/simdist/simdist/internal/base/scratch"
)

// A stage joins, along one axis, some copies of the box so far and then some of the
// box that the axis began with, which has the length 1 there.
type stage struct{ axis, length, copies, units int }

// The most boxes that a stage joins. Each one more saves stores, but for moments it
// also costs a plane of contrasts.
const mostSumTerms, mostMomentTerms = 5, 3

// appendStages appends the stages that lead to a length on an axis.
func appendStages(stages []stage, axis, length, most int) []stage {
	if length == 1 {
		return stages
	}
	copies := min(most, length)
	for copies+length%copies > most {
		copies--
	}
	return append(appendStages(stages, axis, length/copies, most), stage{axis, length / copies, copies, length % copies})
}

func (s stage) terms() int { return s.copies + s.units }

// start returns where a term starts along the axis.
func (s stage) start(term int) int { return min(term, s.copies)*s.length + max(term-s.copies, 0) }

// moments describes a box of values that starts at each index: its mean less its
// first value, and its sum of squares about the mean.
type moments struct{ values, means, scatters []float64 }

// grow takes boxes of size values to windows of them, last axis first. Unless
// contrasts is nil, it gives a plane for those of each term but a stage's first.
func (m moments) grow(set isa.Set, window, pitch []int, size float64, contrasts func() []float64) {
	n := len(m.values)
	buffer := scratch.Get[float64](5 * n)
	defer buffer.Release()
	unit, copies := moments{m.values, buffer.Data[:n], buffer.Data[n : 2*n]}, moments{m.values, buffer.Data[2*n : 3*n], buffer.Data[3*n : 4*n]}
	unused, whole := buffer.Data[4*n:], n // whole counts the boxes that end within the values
	var stages [32]stage
	for axis := len(window) - 1; axis >= 0; axis-- {
		copy(unit.means, m.means)
		copy(unit.scatters, m.scatters)
		for _, s := range appendStages(stages[:0], axis, window[axis], mostMomentTerms) {
			box := m // a box can be joined with a later one in place, but only once
			if s.copies > 2 {
				box = copies
				copy(box.means, m.means)
				copy(box.scatters, m.scatters)
			}
			whole -= (s.start(s.terms()) - s.length) * pitch[axis]
			for term := 1; term < s.terms(); term++ {
				other, dst, at := box, unused, s.start(term)*pitch[axis]
				if term >= s.copies {
					other = unit
				}
				if contrasts != nil {
					dst = contrasts()
				}
				have, add := size*float64(s.start(term)), size*float64(s.start(term+1)-s.start(term))
				asm.JoinMoments(set, dst[:whole], m.values, m.means, m.scatters, other.means, other.scatters,
					at, add/(have+add), math.Sqrt(have*add/(have+add)))
			}
		}
		size *= float64(window[axis])
	}
}
