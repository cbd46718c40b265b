package window

import "github.com/simdist/simdist/internal/base/num"

// The choice of a producer. Costs are in cycles for a vector of pairs, as measured
// with AVX2 and AVX-512; only their ratios matter.
const (
	reducingCost = 8    // an exponential and its sums
	callCost     = 25   // of a kernel
	packingCost  = 24   // for each value of a vector of windows
	productCost  = 0.65 // for each value of a window
	// shortSeries is the most windows at which the panels of a series are worth their memory.
	shortSeries = 256
	// fewDimensions is where products save less than their norms cost.
	fewDimensions = 6
)

// slidable reports whether sliding sums can serve items of a layout.
func (p *Plan) slidable(l *layout) bool {
	return l.volume > 1 && !p.strided && (!p.options.ZNorm || p.weights == nil)
}

// cachesPanels reports whether an item keeps its panels: where most passes will need
// them, and they take little more memory than it does.
func (p *Plan) cachesPanels(l *layout) bool {
	return p.reach == nil && (l.volume == 1 || l.count <= cachedValues/l.dimensions() && (!p.slidable(l) || !p.slidingPays(l, l)))
}

// fastest returns the producer that costs least.
func (p *pass) fastest() producer {
	x, y := p.x, p.y
	slidable := p.plan.slidable(&x.layout) && !x.unscaled && !y.unscaled
	switch {
	case len(x.double.cells) > 0 && len(y.double.cells) > 0:
		return diagonalCells
	case p.reach != nil && slidable && len(x.shape) == 1:
		return slidingSums
	case p.reach != nil:
		return diagonalWindows
	case slidable && (len(x.double.panels) == 0 || len(y.double.panels) == 0) && p.plan.slidingPays(&x.layout, &y.layout):
		return slidingSums
	case x.dimensions() <= fewDimensions, p.plan.tapersRaw():
		return panelDifferences
	}
	return panelProducts
}

// wantsCells reports whether items of a layout are best compared in polyphase form, and
// if so cuts their cells.
func (p *Plan) wantsCells(l *layout, cells *cellLayout, single bool) bool {
	if p.reach == nil && !p.strided || p.weights != nil {
		return false
	}
	cells.cut(p, l)
	if p.reach != nil && (len(l.shape) > 1 || !p.slidable(l)) {
		return true
	}
	width := stripWidth[float64](p.set)
	if single {
		width = stripWidth[float32](p.set)
	}
	cost := p.diagonalCost(l, cells, width)
	if p.reach == nil {
		return cost < reducingCost+float64(l.dimensions())/2
	}
	diagonals, sliding := 2*min(p.reach[0], l.kept[0])-1, 4.0
	if p.options.ZNorm {
		sliding = 6
	}
	return cost < (reducingCost+sliding*float64(l.channels))*float64(num.RoundUp(diagonals, width))/float64(diagonals)
}

// diagonalCost returns the cost of the polyphase form, between two items of a layout.
func (p *Plan) diagonalCost(l *layout, cells *cellLayout, width int) float64 {
	vectors, halo := stripVectors/float64(width), 1.0 // in a typical diagonal
	for axis, n := range l.kept {
		length := float64(n) - float64(min(region{reach: p.reach}.within(l, axis), n-1))/2
		vectors, halo = vectors*length, halo*(1+float64((l.window[axis]-1)/l.stride[axis])/length/2)
	}
	loads, calls := 0, 6
	for i := range cells.parts {
		t := &cells.parts[i]
		loads, calls = loads+2*(t.end(p.options.ZNorm)-t.first)+4, calls+2+len(t.stages)
		for _, s := range t.stages {
			loads += s.terms()
		}
	}
	return reducingCost + 0.7*float64(loads)*halo + 2*callCost*float64(calls)/vectors
}

// slidingPays compares sliding sums with panels, for items of slidable layouts.
func (p *Plan) slidingPays(x, y *layout) bool {
	if p.weights != nil {
		return true
	}
	width, axes := float64(stripWidth[float64](p.set)), float64(len(x.shape))
	// A series takes one pass, and each further axis goes over a tile again, halo and all.
	passes := max(6*axes*(axes-1), 5)
	for axis := 0; axis < len(x.shape) && axes > 1; axis++ {
		passes *= 1 + float64(x.window[axis]-1)/float64(x.kept[axis])
	}
	if p.options.ZNorm {
		passes *= 2.3 * float64(x.channels)
	} else {
		passes *= 0.5 + 0.5*float64(x.channels)
	}
	// Strips of diagonals overhang the table. And where a window nearly spans an axis, most
	// of the slots start none.
	sliding := (reducingCost + passes) * (float64(y.slots-y.far) + width) / float64(y.count)
	packing := packingCost/float64(x.count) + packingCost/float64(y.count)
	return axes == 1 && y.count > shortSeries || sliding < reducingCost+2+float64(x.dimensions())*(productCost+packing)
}

// rounding estimates how far a method may be off in a squared distance, apart from
// a relative error of a rounding for each term. It returns what slidingError does.
func (p *pass) rounding(m method) (likely, worst float64) {
	o, unit := &p.plan.options, 0x1p-53
	if m.single {
		unit = 0x1p-24
	}
	switch {
	case m.producer == slidingSums && o.ZNorm:
		likely, worst = slidingError(p.x, p.y)
	case m.producer == panelProducts, o.ZNorm && (m.producer == diagonalCells || m.single):
		// Neither contrasts nor z-scores that are rounded to float32 do more harm than products.
		likely, worst = productError(p.x, p.y)
	}
	return likely * unit, worst * unit
}

// exact returns the producer that takes differences.
func (p *pass) exact() producer {
	if p.reach != nil {
		return diagonalWindows
	}
	return panelDifferences
}

// Pairs returns how many pairs of windows the plan compares for the distance of two
// items of shapes that fit, if no value is missing, with or without their own sums.
func (p *Plan) Pairs(a, b []int, withOwn bool) float64 {
	var x, y layout
	x.measure(p, a, 1)
	y.measure(p, b, 1)
	pairs := region{reach: p.reach}.size(&x, &y)
	if own := (region{true, p.reach}); withOwn && p.levels() > 0 {
		pairs += own.size(&x, &x) + own.size(&y, &y)
	}
	return pairs
}
