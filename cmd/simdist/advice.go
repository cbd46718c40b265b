package main

import (
	"context"
	"errors"

	"github.com/simdist/simdist/grid"
	"github.com/simdist/simdist/kdiff"
	"github.com/simdist/simdist/model"
)

// advise warns where a metric will say little about the prepared items.
func advise[T grid.Float](ctx context.Context, c *console, m model.Model, items []grid.Grid[T]) {
	if c.quiet || !m.Uses("bandwidth") {
		return
	}
	least, most := items[0].Positions(), 0
	for _, item := range items {
		least, most = min(least, item.Positions()), max(most, item.Positions())
	}
	if m.Metric == "kdiff" && most > 2*least {
		c.note("the items have from %d to %d positions; kdiff expects the shared part to be a like share of each, so MPdist (--metric mpdist) suits them better", least, most)
	}
	// Any other error will come again from the distance, which knows whose it is.
	p := m.Parameters
	err := kdiff.CheckBandwidth(ctx, items,
		kdiff.Options{Window: p.Window, Bandwidth: *p.Bandwidth, ZNorm: p.ZNorm != nil && *p.ZNorm, Taper: p.Taper})
	if errors.Is(err, kdiff.ErrNarrow) || errors.Is(err, kdiff.ErrWide) {
		c.warn("%s: %v (--bandwidth)", m.Metric, err)
	}
}
