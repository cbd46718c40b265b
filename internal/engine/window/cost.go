package window

// The choice of a producer. Costs are in cycles for a vector of pairs, as measured
// with AVX2; only their ratios matter.
const (
	reducingCost = 8  // an exponential and its sums
	callCost     = 25 // of a kernel
	packingCost  = 6  // for each value of a vector of windows
	// fewDimensions is where products save less than their norms cost.
	fewDimensions = 4
)

// slidable reports whether sliding sums can serve items of a layout.
func (p *Plan) slidable(l *layout) bool {
	return l.volume > 1 && !p.strided && (!p.options.ZNorm || p.weights == nil)
}

// short reports whether an item's diagonals are too short to pay for sliding.
func (p *Plan) short(l *layout) bool {
	return l.count <= 48 && l.dimensions() <= 16 && p.weights == nil
}

// cachesPanels reports whether an item keeps its panels: where most passes will need
// them, and they take little more memory than it does.
func (p *Plan) cachesPanels(l *layout) bool {
	return p.reach == nil && (l.volume == 1 || l.count <= cachedValues/l.dimensions() && (p.short(l) || !p.slidable(l)))
}

// fastest returns the producer that costs least.
func (p *pass) fastest() producer {
	x, y := p.x, p.y
	if p.plan.slidable(&x.layout) && !x.unscaled && !y.unscaled && p.slidingPays() {
		return slidingSums
	}
	if x.dimensions() <= fewDimensions {
		return panelDifferences
	}
	return panelProducts
}

func (p *pass) slidingPays() bool {
	x, y := p.x, p.y
	switch {
	case p.plan.short(&x.layout) && p.plan.short(&y.layout):
		return false
	case len(x.shape) == 1, p.plan.weights != nil:
		return true
	}
	// Where a window nearly spans an axis, most of the slots start none.
	passes := float64(x.channels) * 3
	for axis, length := range x.window {
		passes *= 1 + float64(length-1)/float64(x.kept[axis])
	}
	sliding := (reducingCost + passes + callCost/float64(x.kept[len(x.kept)-1])) * float64(y.lastSlot()+1) / float64(y.count)
	return sliding < reducingCost+float64(x.dimensions())*(1+packingCost/float64(x.count)+packingCost/float64(y.count))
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
	case m.producer == panelProducts, m.producer != slidingSums && m.single && (o.ZNorm || p.plan.weights != nil):
		// Values that are rounded as they are written out do less harm than products.
		likely, worst = productError(p.x, p.y)
	}
	return likely * unit, worst * unit
}

// exact returns the producer that takes differences.
func (p *pass) exact() producer { return panelDifferences }

// Pairs returns how many pairs of windows the plan compares for the distance of two
// items of shapes that fit, their own sums included, if no value is missing.
func (p *Plan) Pairs(a, b []int) float64 {
	var x, y layout
	x.measure(p, a, 1)
	y.measure(p, b, 1)
	pairs := region{reach: p.reach}.size(&x, &y)
	if own := (region{true, p.reach}); p.levels() > 0 {
		pairs += own.size(&x, &x) + own.size(&y, &y)
	}
	return pairs
}
