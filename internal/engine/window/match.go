package window

import (
	"cmp"
	"context"
	"math"
	"slices"
)

// A Box is the positions from Start up to, but not including, End on each axis.
type Box struct{ Start, End []int }

// A Match is a run of best windows, with the box that they cover in each item.
type Match struct {
	Boxes   [2]Box
	Score   float64 // the mean distance of a window to its nearest
	Windows int
}

// A link is a best window and its nearest in the other item.
type link struct {
	at       [2][]int // where they start, in a and in b
	distance float64
}

// Matches returns the runs of best windows, best first. The best are those up
// to the distance at the plan's first alpha: by the witness where the plan has
// a bandwidth, and else by the profile.
func Matches(ctx context.Context, a, b *Item, threads int) ([]Match, error) {
	ofA, ofB, err := Profiles(ctx, a, b, threads)
	if err != nil {
		return nil, err
	}
	items, profiles := [2]*Item{a, b}, [2]Profile{ofA, ofB}
	merits, limit := [2][]float64{ofA.Distances, ofB.Distances}, make([]float64, 1)
	if alphas := a.plan.options.Alphas[:1]; len(a.plan.ladders) == 0 {
		profileQuantiles(limit, merits[0], merits[1], alphas, a.positions()+b.positions())
	} else if merits[0], merits[1], err = Witness(ctx, a, b, threads); err == nil {
		witnessQuantiles(limit, merits[0], merits[1], alphas)
	} else {
		return nil, err
	}
	var links []link
	for side, it := range items {
		for k, merit := range merits[side] {
			// The windows of a shared stretch tie but for rounding.
			if math.Abs(merit) <= limit[0]*(1+1e-9) {
				l := link{distance: profiles[side].Distances[k]}
				l.at[side], l.at[1-side] = it.corner(it.place(it.slotOf(k))), items[1-side].corner(profiles[side].Nearest[k])
				links = append(links, l)
			}
		}
	}
	if len(a.plan.ladders) > 0 {
		links = withCounterparts(links, a.plan.options.Bandwidths[0])
	}
	matches := joinLinks(links, a.window)
	sortMatches(matches)
	return matches, nil
}

// sortMatches puts the best first, and of equals the longest.
func sortMatches(matches []Match) {
	slices.SortStableFunc(matches, func(m, n Match) int {
		return cmp.Or(cmp.Compare(m.Score, n.Score), cmp.Compare(n.Windows, m.Windows))
	})
}

// withCounterparts leaves out the windows that the kernel finds nothing like in
// the other item, unless all are such. Their witness is small only because they
// are rare in their own.
func withCounterparts(links []link, bandwidth float64) []link {
	lonely := func(l link) bool { return l.distance > 3*bandwidth }
	if kept := slices.DeleteFunc(slices.Clone(links), lonely); len(kept) > 0 {
		return kept
	}
	return links
}

// joinLinks gathers the links into runs. Two are neighbours where their windows
// overlap by half in both items, so that a run goes to one place.
func joinLinks(links []link, window []int) []Match {
	slices.SortStableFunc(links, func(l, m link) int { return slices.Compare(l.at[0], m.at[0]) })
	near := func(l, m link, side, axis int) bool {
		gap := l.at[side][axis] - m.at[side][axis]
		return max(gap, -gap) <= max(window[axis]/2, 1)
	}
	neighbors := func(l, m link) bool {
		for axis := range window {
			if !near(l, m, 0, axis) || !near(l, m, 1, axis) {
				return false
			}
		}
		return true
	}
	runs := newForest(len(links))
	for i, l := range links {
		for j := i - 1; j >= 0 && near(l, links[j], 0, 0); j-- {
			if runs.root(i) != runs.root(j) && neighbors(l, links[j]) {
				runs.join(i, j)
			}
		}
	}
	var matches []Match
	matchOf := make([]int, len(links))
	for i, l := range links {
		root := runs.root(i)
		if root == i {
			matchOf[i], matches = len(matches), append(matches, Match{})
		}
		matches[matchOf[root]].add(l, window)
	}
	return matches
}

func (m *Match) add(l link, window []int) {
	for side, at := range l.at {
		box := &m.Boxes[side]
		if m.Windows == 0 {
			box.Start, box.End = slices.Clone(at), slices.Clone(at)
		}
		for axis, start := range at {
			box.Start[axis], box.End[axis] = min(box.Start[axis], start), max(box.End[axis], start+window[axis])
		}
	}
	m.Windows++
	m.Score += (l.distance - m.Score) / float64(m.Windows)
}

// A forest is disjoint sets, each named by its least member.
type forest []int

func newForest(n int) forest {
	f := make(forest, n)
	for i := range f {
		f[i] = i
	}
	return f
}

func (f forest) root(i int) int {
	for f[i] != i {
		f[i] = f[f[i]]
		i = f[i]
	}
	return i
}

func (f forest) join(i, j int) {
	i, j = f.root(i), f.root(j)
	f[max(i, j)] = min(i, j)
}
