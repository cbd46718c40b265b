package tune

import (
	"context"
	"slices"
	"sync/atomic"

	"github.com/simdist/simdist/internal/base/num"
	"github.com/simdist/simdist/internal/base/par"
	"github.com/simdist/simdist/internal/engine"
	"github.com/simdist/simdist/internal/engine/window"
	"github.com/simdist/simdist/kdiff"
	"github.com/simdist/simdist/metric"
	"github.com/simdist/simdist/model"
	"github.com/simdist/simdist/pairwise"
)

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

// meanSquare returns the mean of d² over the pairs within a part.
func (s *pairSet) meanSquare(part []int, distances []float64) (mean float64) {
	for k, j := range part {
		for _, i := range part[:k] {
			d := distances[s.index(i, j)]
			mean += d * d
		}
	}
	return mean / float64(len(part)*(len(part)-1)/2)
}

// union returns the items that are in any of the parts, in order.
func union(parts ...[]int) []int {
	all := slices.Concat(parts...)
	slices.Sort(all)
	return slices.Compact(all)
}

// distances returns, for each setting of a family, the distance of each pair.
// The pairs are in order.
func (f *fitter[T]) distances(ctx context.Context, g family, pairs []pair, work progress) ([][]float64, error) {
	result := make([][]float64, g.size())
	for k := range result {
		result[k] = make([]float64, len(pairs))
	}
	if len(pairs) == 0 {
		return result, nil
	}
	members, places := f.members(pairs)
	if g.base.Window != nil {
		return result, f.windowDistances(ctx, result, g, members, pairs, work)
	}
	d, err := model.NewDistance[T](f.with(g.base), f.Threads)
	if err != nil {
		return nil, err
	}
	// In the blocked product behind a linear metric's matrix, a pair costs a
	// small part of what it does alone. Row by row, a costly item would be
	// prepared again for each of its pairs, which doubles their cost.
	spare := 1
	if can := engine.Of(d); can.Embedding != nil {
		spare = 32
	} else if can.Costly {
		spare = 2
	}
	if n := len(members); n*(n-1)/2 > spare*len(pairs) {
		return result, f.byRows(ctx, result[0], d, pairs, work)
	}
	m, err := pairwise.Matrix(ctx, d, pick(f.items, members), f.pairwiseOptions(work)...)
	if err != nil {
		return nil, err
	}
	for k, p := range pairs {
		result[0][k] = m.At(places[p.i], places[p.j])
	}
	return result, nil
}

func (f *fitter[T]) pairwiseOptions(work progress) []pairwise.Option {
	return []pairwise.Option{pairwise.WithThreads(f.Threads), pairwise.WithProgress(work.update)}
}

// members returns the items that are in some pair, and the place of each among
// them.
func (f *fitter[T]) members(pairs []pair) (members, places []int) {
	places = make([]int, len(f.items))
	for _, p := range pairs {
		places[p.i], places[p.j] = 1, 1
	}
	for i, used := range places {
		if used != 0 {
			places[i], members = len(members), append(members, i)
		}
	}
	return members, places
}

// byRows compares each item with all its partners at once, which keeps the
// lanes of DTW full.
func (f *fitter[T]) byRows(ctx context.Context, dst []float64, d metric.Distance[T], pairs []pair, work progress) error {
	var starts []int
	for k, p := range pairs {
		if k == 0 || p.i != pairs[k-1].i {
			starts = append(starts, k)
		}
	}
	starts = append(starts, len(pairs))
	var done atomic.Int64
	return par.For(ctx, f.Threads, len(starts)-1, func(_, task int) error {
		row := pairs[starts[task]:starts[task+1]]
		partners := make([]int, len(row))
		for k, p := range row {
			partners[k] = int(p.j)
		}
		m, err := pairwise.CrossMatrix(ctx, d, f.items[row[0].i:][:1], pick(f.items, partners), pairwise.WithThreads(1))
		if err != nil {
			return err
		}
		copy(dst[starts[task]:], m.RawRowView(0))
		work.update(done.Add(int64(len(row))), int64(len(pairs)))
		return nil
	})
}

// windowDistances fills dst[setting][pair] for a window distance, in one pass over each
// pair's windows. It prepares the members once, at all the bandwidths.
func (f *fitter[T]) windowDistances(ctx context.Context, dst [][]float64, g family, members []int, pairs []pair, work progress) error {
	o := g.base.KDiffOptions()
	plan, err := window.NewPlan(window.Options{
		Statistic: map[string]window.Statistic{"kdiff": window.KDiff, "mmd": window.MMD, "mpdist": window.MPdist}[g.metric],
		Window:    o.Window, Taper: o.Taper, ZNorm: o.ZNorm, Stride: o.Stride, Unsigned: o.Unsigned, Relative: o.Witness == kdiff.Relative,
		Reaches: g.reaches, Bandwidths: g.bandwidths, Alphas: g.alphas,
	})
	if err != nil {
		return err
	}
	var done atomic.Int64
	advance := func(steps int) { work.update(done.Add(int64(steps)), int64(len(members)+len(pairs))) }
	items := make([]*window.Item, len(f.items))
	outer, inner := par.Split(f.Threads, len(members))
	err = par.For(ctx, outer, len(members), func(_, k int) (err error) {
		defer advance(1)
		items[members[k]], err = window.Prepare(ctx, plan, f.items[members[k]], inner)
		return err
	})
	if err != nil {
		return err
	}
	// Where there are many pairs, a task is a run of them, so that the cores do
	// not write to the same cache lines.
	run := min(len(pairs)/256+1, 64)
	outer, inner = par.Split(f.Threads, len(pairs))
	return par.For(ctx, outer, num.CeilDiv(len(pairs), run), func(_, task int) error {
		start, end, found := task*run, min((task+1)*run, len(pairs)), make([]float64, len(dst))
		for k := start; k < end; k++ {
			if err := plan.Distances(ctx, items[pairs[k].i], items[pairs[k].j], inner, found); err != nil {
				return err
			}
			for setting, distance := range found {
				dst[setting][k] = distance
			}
		}
		advance(end - start)
		return nil
	})
}
