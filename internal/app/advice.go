package app

import (
	"context"
	"errors"
	"slices"
	"strings"

	"github.com/simdist/simdist/grid"
	"github.com/simdist/simdist/internal/base/catalog"
	"github.com/simdist/simdist/internal/base/num"
	"github.com/simdist/simdist/internal/engine/window"
	"github.com/simdist/simdist/kdiff"
	"github.com/simdist/simdist/model"
)

// Advise warns where a metric will say little about the prepared items. It finds
// no errors: those come from the distance, which knows whose they are.
func (r *Run[T]) Advise(ctx context.Context, m model.Model, items []grid.Grid[T]) {
	if r.Quiet {
		return
	}
	r.Progress("checking the parameters")
	if m.Metric == "dtw" {
		r.adviseOnAxes(items[0])
	}
	if m.Metric == "kdiff" {
		r.adviseOnSizes(items)
	}
	if shape := finestWindow(m.Parameters); shape != nil {
		r.AdviseOnGaps(items, shape)
	}
	if m.Uses("bandwidth") {
		err := kdiff.CheckBandwidth(ctx, items, m.Parameters.KDiffOptions())
		if errors.Is(err, kdiff.ErrNarrow) || errors.Is(err, kdiff.ErrWide) {
			r.Warn("%s: %v (--bandwidth)", m.Metric, err)
		}
	}
}

// finestWindow returns the window, or of MK-MMD's the shortest: its terms hide only what
// that one does.
func finestWindow(p model.Parameters) []int {
	if p.Terms == nil {
		return p.Window
	}
	return slices.MinFunc(p.Terms, func(s, t model.Term) int { return slices.Compare(s.Window, t.Window) }).Window
}

// AdviseOnGaps warns if missing values hide other values from all whole windows.
func (r *Run[T]) AdviseOnGaps(items []grid.Grid[T], shape []int) {
	share, worst := window.Coverage(items, shape)
	if share == 0 || share >= window.LeastCoverage { // With no window at all, an error follows.
		return
	}
	set, i := locate(r.Sets, worst)
	r.Warn("with a window of %s, missing values hide %.0f%% of the other values in %s: fill the gaps, or give a shorter --window",
		Shape(shape), 100*(1-share), set.Where(i))
}

// adviseOnAxes catches recordings that are stored as (channels, time).
func (r *Run[T]) adviseOnAxes(item grid.Grid[T]) {
	const few = 4 // A picture's colours, or a point's coordinates, are never its time.
	steps, across := item.Shape[0], slices.Max(append([]int{item.NumChannels()}, item.Shape[1:]...))
	if across > few && across >= 2*steps {
		r.Warn("dtw warps along the first axis, which has only %s in items of %s: if that axis counts channels, give --channels first",
			Count(steps, "step"), item.Describe())
	}
}

func (r *Run[T]) adviseOnSizes(items []grid.Grid[T]) {
	least, most := items[0].Positions(), 0
	for _, item := range items {
		least, most = min(least, item.Positions()), max(most, item.Positions())
	}
	if most > 2*least {
		r.Note("the items have from %d to %d positions; kdiff expects the shared part to be a like share of each, so MPdist (--metric mpdist) suits them better", least, most)
	}
}

// NoteDefaults is for the calls whose results are likely to be set beside those
// of another call. It tells what the metric took from the items of this one.
func (r *Run[T]) NoteDefaults() {
	m := r.Result.Model
	var measured []string
	for _, p := range catalog.Parameters {
		if p.Measured && catalog.Of(&m.Parameters).Has(p.Name) && !catalog.Of(&r.asked.Parameters).Has(p.Name) {
			measured = append(measured, p.Name)
		}
	}
	cure := "--model, from 'simdist learn SET --tune=false'"
	if m.Preparation.Scale && r.asked.Preparation.Deviations == nil {
		measured = append(measured, "scale")
	} else if m.Parameters.Terms == nil {
		cure = strings.Join(r.FlagsFor(m, Exact), " ") + ", or " + cure
	}
	if len(measured) > 0 {
		r.Note("this call takes the %s from its own items, so its results cannot be compared with another call's; to fix that give each %s",
			Enumerate(measured, "and"), cure)
	}
}

// shortcuts returns the flags that would make the models faster.
func (r *Run[T]) shortcuts(models ...model.Model) (flags []string) {
	for _, name := range []string{"stride", "reach", "band"} {
		if r.ModelPath == "" && slices.ContainsFunc(models, func(m model.Model) bool { return m.Uses(name) && !catalog.Of(&m.Parameters).Has(name) }) {
			flags = append(flags, "--"+name)
		}
	}
	if slices.ContainsFunc(models, r.searches) {
		flags = append(flags, "leaving --tune out")
	}
	return append(flags, r.smaller(models[0])...)
}

// smaller returns the flags that would make the items smaller.
func (r *Run[T]) smaller(m model.Model) (flags []string) {
	switch {
	case r.ModelPath != "" && learnedShape(m) != nil:
	case r.Input.Resize != nil:
		flags = append(flags, "a smaller --resize")
	case m.Preparation.Resize == nil:
		flags = append(flags, "--resize")
	}
	if num.SizeOf[T]() > 4 {
		flags = append(flags, "--float32")
	}
	return flags
}
