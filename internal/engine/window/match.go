package window

// Matches: runs of windows whose nearest windows in the other item are neighbours too.

import (
	"cmp"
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

// sortMatches puts the best first, and of equals the longest.
func sortMatches(matches []Match) {
	slices.SortStableFunc(matches, func(m, n Match) int {
		return cmp.Or(cmp.Compare(m.Score, n.Score), cmp.Compare(n.Windows, m.Windows))
	})
}

// joinLinks gathers the links into runs. Two are neighbours where their windows
// overlap by half in both items, or a stride apart, so that a run goes to one place.
func joinLinks(links []link, window, stride []int) []Match {
	slices.SortStableFunc(links, func(l, m link) int { return slices.Compare(l.at[0], m.at[0]) })
	near := func(l, m link, side, axis int) bool {
		gap := l.at[side][axis] - m.at[side][axis]
		return max(gap, -gap) <= max(window[axis]/2, stride[axis])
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
