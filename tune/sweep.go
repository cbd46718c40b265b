package tune

import (
	"context"
	"sync/atomic"

	"github.com/simdist/simdist/internal/base/par"
	"github.com/simdist/simdist/internal/engine/window"
)

// sweep fills dst[setting][pair] for a window distance, in one pass over each
// pair's windows. It prepares the members once, at all the bandwidths.
func (s *study[T]) sweep(ctx context.Context, dst [][]float64, f family, members []int, pairs []pair, work progress) error {
	o := s.windowOptions(f.base)
	plan, err := window.NewPlan(window.Options{Window: o.Window, Taper: o.Taper, ZNorm: o.ZNorm, Bandwidths: f.bandwidths, Alphas: f.alphas})
	if err != nil {
		return err
	}
	var done atomic.Int64
	advance := func(steps int) { work.update(done.Add(int64(steps)), int64(len(members)+len(pairs))) }
	items := make([]*window.Item, len(s.items))
	err = par.For(ctx, s.Threads, len(members), func(_, k int) (err error) {
		defer advance(1)
		items[members[k]], err = window.Prepare(ctx, plan, s.items[members[k]], 1)
		return err
	})
	if err != nil {
		return err
	}
	// Where there are many pairs, a task is a run of them, so that the cores do
	// not write to the same cache lines.
	run := min(len(pairs)/256+1, 64)
	return par.For(ctx, s.Threads, (len(pairs)+run-1)/run, func(_, task int) error {
		start, end, found := task*run, min((task+1)*run, len(pairs)), make([]float64, len(dst))
		for k := start; k < end; k++ {
			if err := s.measure(ctx, found, plan, items[pairs[k].i], items[pairs[k].j]); err != nil {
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

// measure stores the distance of a and b at each of the plan's settings.
func (s *study[T]) measure(ctx context.Context, dst []float64, plan *window.Plan, a, b *window.Item) error {
	switch s.model.Metric {
	case "kdiff":
		return plan.Compare(ctx, a, b, 1, dst, nil)
	case "mmd":
		return plan.Compare(ctx, a, b, 1, nil, dst)
	}
	return plan.MPdist(ctx, a, b, 1, dst)
}
