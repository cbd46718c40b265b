package window

// What MPdist finds shared: runs of best windows that keep one offset between the items,
// which are the diagonal lines of a recurrence plot (Eckmann et al. 1987).

import (
	"cmp"
	"context"
	"math"
	"slices"
)

// A pairing is a window of each item, by place, and their distance.
type pairing struct {
	places   [2]int
	distance float64
}

// An aligner grows runs from the best windows of two items.
type aligner struct {
	items [2]*Item
	// By place: the distance to the nearest, or NaN; and whether a run has the window.
	profiles [2][]float64
	taken    [2][]bool
	limit    float64 // of a best window
}

// alignedMatches returns MPdist at the plan's first alpha, given the profiles, and the
// runs of the windows that are at most so far from their nearest, best first.
func alignedMatches(ctx context.Context, a, b *Item, ofA, ofB Profile) (distance float64, matches []Match, err error) {
	var limit [1]float64
	profileQuantiles(a.plan.set, limit[:], ofA.Distances, ofB.Distances, a.plan.options.Alphas[:1], a.positions()+b.positions())
	g := aligner{items: [2]*Item{a, b}, limit: limit[0]}
	var seeds []pairing
	votes := map[int]int{}
	for side, profile := range [...]Profile{ofA, ofB} {
		g.profiles[side] = g.items[side].ByPosition(profile.Distances).Data
		g.taken[side] = make([]bool, len(g.profiles[side]))
		for place, nearest := range g.items[side].NearestByPosition(profile.Nearest) {
			if seed := (pairing{distance: g.profiles[side][place]}); g.within(seed.distance, g.limit) {
				seed.places[side], seed.places[1-side] = place, nearest
				seeds = append(seeds, seed)
				votes[g.offset(seed)]++
			}
		}
	}
	// Where windows tie, as in a flat part of a copy, the offset that most others keep goes first.
	slices.SortStableFunc(seeds, func(p, q pairing) int {
		if p.distance != q.distance {
			return cmp.Compare(p.distance, q.distance)
		}
		return votes[g.offset(q)] - votes[g.offset(p)]
	})
	boxes := map[int][]Box{} // in a, by offset
	for _, seed := range seeds {
		if err := ctx.Err(); err != nil {
			return 0, nil, err
		}
		// The windows that hang over the ends of a run are no match of their own.
		offset, corner := g.offset(seed), a.corner(seed.places[0])
		if g.fresh(seed) > 0 && !slices.ContainsFunc(boxes[offset], func(box Box) bool { return box.overlaps(corner, a.window) }) {
			matches = append(matches, g.grow(seed))
			boxes[offset] = append(boxes[offset], matches[len(matches)-1].Boxes[0])
		}
	}
	sortMatches(matches)
	return limit[0], matches, nil
}

// within is d ≤ limit, but for the rounding by which windows tie.
func (g *aligner) within(d, limit float64) bool {
	if g.items[0].plan.options.ZNorm && limit > 0 {
		return d <= limit+standardCell
	}
	return d <= limit*(1+1e-9)
}

// offset returns a number that stands for how far apart two windows start on each axis.
func (g *aligner) offset(p pairing) (offset int) {
	a, b, scale := g.items[0].kept, g.items[1].kept, 1
	for axis := range slices.Backward(a) {
		offset, scale = offset+(p.places[1]%b[axis]-p.places[0]%a[axis])*scale, scale*(a[axis]+b[axis])
		p.places = [2]int{p.places[0] / a[axis], p.places[1] / b[axis]}
	}
	return offset
}

// fresh returns for how many of its windows a pairing is the nearest, and no run has them.
func (g *aligner) fresh(p pairing) (count int) {
	for side, place := range p.places {
		if !g.taken[side][place] && g.within(p.distance, g.profiles[side][place]) {
			count++
		}
	}
	return count
}

// shoulder is how many times the mean distance of a run a window may have to join it.
// The windows of a noisy copy vary by less; those that reach past its end, by more.
// An exact copy thus takes exact windows only.
const shoulder = 3

// grow returns the run of a seed, by flood fill along the axes. It passes through windows
// that keep the offset but are not among the best, so that a noisy copy stays in one piece.
func (g *aligner) grow(seed pairing) (m Match) {
	a, b := g.items[0], g.items[1]
	for queue := []pairing{seed}; len(queue) > 0; queue = queue[1:] {
		p := queue[0]
		if g.fresh(p) == 0 || m.Windows > 0 && p.distance > shoulder*m.Score {
			continue
		}
		at := [2][]int{a.corner(p.places[0]), b.corner(p.places[1])}
		for n := g.fresh(p); n > 0 && g.within(p.distance, g.limit); n-- {
			m.add(link{at, p.distance}, a.window)
		}
		g.taken[0][p.places[0]], g.taken[1][p.places[1]] = true, true
		steps := [2]int{1, 1}
		for axis := range slices.Backward(a.kept) {
			for _, sign := range [...]int{-1, 1} {
				next := pairing{places: [2]int{p.places[0] + sign*steps[0], p.places[1] + sign*steps[1]}}
				i, j := at[0][axis]+sign, at[1][axis]+sign
				if min(i, j) < 0 || i == a.kept[axis] || j == b.kept[axis] {
					continue
				}
				// Its distance is at least both profiles', and is only measured if it may be of use.
				if next.distance = max(g.profiles[0][next.places[0]], g.profiles[1][next.places[1]]); !math.IsNaN(next.distance) && g.fresh(next) > 0 {
					next.distance = between(a, a.slotAt(next.places[0]), b, b.slotAt(next.places[1]))
					queue = append(queue, next)
				}
			}
			steps = [2]int{steps[0] * a.kept[axis], steps[1] * b.kept[axis]}
		}
	}
	return m
}

// overlaps reports whether the window that starts at a corner meets the box.
func (b Box) overlaps(corner, window []int) bool {
	for axis, start := range corner {
		if start >= b.End[axis] || start+window[axis] <= b.Start[axis] {
			return false
		}
	}
	return true
}
