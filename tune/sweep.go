package tune

import (
	"context"
	"sync/atomic"

	"github.com/simdist/simdist/internal/par"
	"github.com/simdist/simdist/internal/window"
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
	step := func() { work.update(done.Add(1), int64(len(members)+len(pairs))) }
	items := make([]*window.Item, len(s.items))
	err = par.For(ctx, s.Threads, len(members), func(_, k int) (err error) {
		defer step()
		items[members[k]], err = window.Prepare(ctx, plan, s.items[members[k]], 1)
		return err
	})
	if err != nil {
		return err
	}
	buffers := make([]float64, par.Workers(s.Threads, len(pairs))*len(dst))
	return par.For(ctx, s.Threads, len(pairs), func(worker, k int) (err error) {
		defer step()
		a, b, found := items[pairs[k].i], items[pairs[k].j], buffers[worker*len(dst):][:len(dst)]
		switch s.model.Metric {
		case "kdiff":
			err = plan.Compare(ctx, a, b, 1, found, nil)
		case "mmd":
			err = plan.Compare(ctx, a, b, 1, nil, found)
		default:
			err = plan.MPdist(ctx, a, b, 1, found)
		}
		for setting, distance := range found {
			dst[setting][k] = distance
		}
		return err
	})
}
