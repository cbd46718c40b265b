package tune

import (
	"context"
	"sync/atomic"

	"github.com/simdist/simdist/internal/base/par"
	"github.com/simdist/simdist/internal/engine"
	"github.com/simdist/simdist/metric"
	"github.com/simdist/simdist/model"
	"github.com/simdist/simdist/pairwise"
)

// distances returns, for each setting of a family, the distance of each pair.
// The pairs are in order.
func (s *study[T]) distances(ctx context.Context, f family, pairs []pair, work progress) ([][]float64, error) {
	result := make([][]float64, f.size())
	for k := range result {
		result[k] = make([]float64, len(pairs))
	}
	if len(pairs) == 0 {
		return result, nil
	}
	members, places := s.members(pairs)
	if s.model.Uses("window") {
		return result, s.sweep(ctx, result, f, members, pairs, work)
	}
	d, err := model.NewDistance[T](s.with(f.base), s.Threads)
	if err != nil {
		return nil, err
	}
	// In the blocked product behind a linear metric's matrix, a pair costs a
	// small part of what it does alone.
	spare := 1
	if engine.Of(d).Embedding != nil {
		spare = 32
	}
	if n := len(members); n*(n-1)/2 > spare*len(pairs) {
		return result, s.byRows(ctx, result[0], d, pairs, work)
	}
	m, err := pairwise.Matrix(ctx, d, pick(s.items, members), s.pairwiseOptions(work)...)
	if err != nil {
		return nil, err
	}
	for k, p := range pairs {
		result[0][k] = m.At(places[p.i], places[p.j])
	}
	return result, nil
}

func (s *study[T]) pairwiseOptions(work progress) []pairwise.Option {
	return []pairwise.Option{pairwise.WithThreads(s.Threads), pairwise.WithProgress(work.update)}
}

// members returns the items that are in some pair, and the place of each among
// them.
func (s *study[T]) members(pairs []pair) (members, places []int) {
	places = make([]int, len(s.items))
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
func (s *study[T]) byRows(ctx context.Context, dst []float64, d metric.Distance[T], pairs []pair, work progress) error {
	var starts []int
	for k, p := range pairs {
		if k == 0 || p.i != pairs[k-1].i {
			starts = append(starts, k)
		}
	}
	starts = append(starts, len(pairs))
	var done atomic.Int64
	return par.For(ctx, s.Threads, len(starts)-1, func(_, task int) error {
		row := pairs[starts[task]:starts[task+1]]
		partners := make([]int, len(row))
		for k, p := range row {
			partners[k] = int(p.j)
		}
		m, err := pairwise.CrossMatrix(ctx, d, s.items[row[0].i:][:1], pick(s.items, partners), pairwise.WithThreads(1))
		if err != nil {
			return err
		}
		copy(dst[starts[task]:], m.RawRowView(0))
		work.update(done.Add(int64(len(row))), int64(len(pairs)))
		return nil
	})
}
