package window

// Where two items match and differ. A kernel plan judges a window by the ratio of its two
// mean kernels, and MPdist by its distance to the nearest.

import (
	"cmp"
	"context"
	"math"
	"slices"

	"github.com/simdist/simdist/internal/base/par"
)

// An Explanation has the plan's statistic of two items, and the evidence for it.
type Explanation struct {
	Distance float64
	Matches  []Match
	Sides    [2]Side
}

// A Side is the evidence in one item.
type Side struct {
	Scores []float64 // the witness or the profile, for each whole window
	Oddest Box       // the window that the other item has least of, if any
	Score  float64   // the magnitude of its score
}

// sharedRatio is the least that the other item's mean kernel may be at a shared window,
// as a part of its own item's.
const sharedRatio = 0.1

// Explain explains the kdiff or the MPdist of two prepared items, whose plan has one setting.
func Explain(ctx context.Context, a, b *Item, threads int) (e Explanation, err error) {
	items := [2]*Item{a, b}
	profiles, err := counterparts(ctx, a, b, threads)
	if err != nil {
		return e, err
	}
	if a.plan.options.Statistic == MPdist {
		for side, p := range profiles {
			e.Sides[side] = items[side].evidence(p.Distances, p.Distances, p.Distances)
		}
		e.Distance, e.Matches, err = alignedMatches(ctx, a, b, profiles[0], profiles[1])
		return e, err
	}
	across, distance, err := meansAcross(ctx, a, b, threads)
	if err != nil {
		return e, err
	}
	relative := a.plan.options.Relative
	scores := [2][]float64{witness(a.own, across[0], relative), witness(across[1], b.own, relative)}
	var links []link
	for side, it := range items {
		p := profiles[side]
		e.Sides[side] = it.evidence(scores[side], witness(it.own, across[side], true), p.Distances)
		for k, nearest := range p.Nearest {
			if nearest >= 0 && across[side][k] >= sharedRatio*it.own[k] {
				l := link{distance: p.Distances[k]}
				l.at[side], l.at[1-side] = it.corner(it.place(it.slotOf(k))), items[1-side].corner(nearest)
				links = append(links, l)
			}
		}
	}
	e.Distance, e.Matches = distance, joinLinks(nearestLinks(links, (a.count+b.count+1)/2), a.window, a.stride)
	sortMatches(e.Matches)
	return e, nil
}

// ExplainedPairs returns how many pairs of windows Explain reports, with the own sums.
func (p *Plan) ExplainedPairs(a, b []int) float64 {
	pairs := p.Pairs(a, b, true)
	if p.levels() > 0 && p.reach == nil {
		pairs += p.Pairs(a, b, false)
	}
	return pairs
}

// evidence picks the window of the greatest oddness, and of equals the farthest from its nearest.
func (it *Item) evidence(scores, oddness, distances []float64) Side {
	oddest := 0
	for k := range oddness {
		if cmp.Or(cmp.Compare(oddness[k], oddness[oddest]), cmp.Compare(distances[k], distances[oddest])) > 0 {
			oddest = k
		}
	}
	s := Side{Scores: scores}
	if oddness[oddest] > 0 {
		start := it.corner(it.place(it.slotOf(oddest)))
		s.Oddest, s.Score = Box{start, slices.Clone(start)}, math.Abs(scores[oddest])
		for axis, length := range it.window {
			s.Oddest.End[axis] += length
		}
	}
	return s
}

// nearestLinks keeps the n links of the least distance, and those that tie with them
// but for rounding, as the windows of an exact copy do.
func nearestLinks(links []link, n int) []link {
	if len(links) <= n {
		return links
	}
	slices.SortStableFunc(links, func(l, m link) int { return cmp.Compare(l.distance, m.distance) })
	limit := links[n-1].distance * (1 + 1e-9)
	return slices.DeleteFunc(links, func(l link) bool { return l.distance > limit })
}

// counterparts returns the profile of each item in the other, among the pairs that the
// plan's kernel sees: of either sign if it is unsigned, and within its reach.
func counterparts(ctx context.Context, a, b *Item, threads int) (p [2]Profile, err error) {
	if a.plan.reach != nil {
		if p[0], err = scanBand(ctx, a, b, threads); err == nil {
			p[1], err = scanBand(ctx, b, a, threads)
		}
		return p, err
	}
	if p[0], p[1], err = Profiles(ctx, a, b, threads); err != nil || !a.plan.options.Unsigned {
		return p, err
	}
	var negated [2]Profile
	negated[0], negated[1], err = Profiles(ctx, a, b.negated, threads)
	for side := 0; side < 2 && err == nil; side++ {
		for k, d := range negated[side].Distances {
			if d < p[side].Distances[k] {
				p[side].Distances[k], p[side].Nearest[k] = d, negated[side].Nearest[k]
			}
		}
	}
	return p, err
}

// scanBand finds nearest windows within the reach, by direct distances. Those cost a
// window's volume each, so it asks only for windows that are half a window apart, which
// still join into runs. The others get the distance NaN.
func scanBand(ctx context.Context, x, y *Item, threads int) (Profile, error) {
	p := Profile{slices.Repeat([]float64{math.NaN()}, x.count), slices.Repeat([]int{-1}, x.count)}
	_, whole := spread(&y.layout, slices.Repeat([]bool{true}, y.count), false)
	signs, band := []*Item{y}, region{reach: x.plan.reach}
	if x.plan.options.Unsigned {
		signs = append(signs, y.negated)
	}
	return p, par.For(ctx, threads, x.count, func(_, k int) error {
		slot, places := x.slotOf(k), []int{0}
		for axis, start := range x.corner(x.place(slot)) {
			at, radius := start/x.stride[axis], band.within(&x.layout, axis)
			if at%max(x.window[axis]/2/x.stride[axis], 1) != 0 && at != x.kept[axis]-1 {
				return nil
			}
			var longer []int
			for _, place := range places {
				for i := max(at-radius, 0); i <= min(at+radius, y.kept[axis]-1); i++ {
					longer = append(longer, place*y.kept[axis]+i)
				}
			}
			places = longer
		}
		p.Distances[k] = math.Inf(1)
		for _, place := range places {
			for i := 0; i < len(signs) && whole[place]; i++ {
				if d := between(x, slot, signs[i], y.slotAt(place)); d < p.Distances[k] {
					p.Distances[k], p.Nearest[k] = d, place
				}
			}
		}
		return nil
	})
}
