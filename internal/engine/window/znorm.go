package window

import (
	"math"
	"slices"

	"github.com/simdist/simdist/grid"
)

const (
	// planesPerChannel counts the values, means and scales of normalize.
	planesPerChannel = 3
	// A channel is scaled to this exponent, which leaves the most room below its
	// greatest value while sums of products stay finite.
	doubleExponent, singleExponent = 400, 20
	singleShrink                   = 1.0 / (1 << (doubleExponent - singleExponent))
	// leastScatter is where a window is constant as far as float64 can tell.
	leastScatter = 1e-290
	// scalableRange is the most that a channel's greatest value may exceed its least
	// above 0. Scaled, two values then differ by at least 2^(400−800−53), whose square
	// is well above leastScatter.
	scalableRange = 0x1p800
)

// normalize fills the planes of a z-normalised item. Each channel has three:
// its values, with 0 where missing; the mean of each window less its last
// value, in which a large offset is gone; and a scale √(2m/Σ(v − mean)²), or 0
// for a constant window. A last plane has the windows' squared norms, with +Inf
// where a window is not whole. What describes a window stands at its last
// slot, where a sliding sum ends. Two windows are then apart by
//
//	d² = norm + norm′ − Σ over channels of scale · scale′ · Σ(v − mean)(v′ − mean′).
func normalize[T grid.Float](it *Item, from channelView[T], sign float64) {
	planes, normsAt := it.double.planes, planesPerChannel*it.channels*it.plane
	clear(planes[:normsAt])
	fill(planes[normsAt:], math.Inf(1))
	norms := planes[it.margin+normsAt+it.far:][:it.slots-it.far]
	for _, r := range it.runs {
		for i := range r.count {
			norms[r.slot+i*it.step()] = 0
		}
	}
	it.outlier, it.norm = 0, float64(it.dimensions())
	for c := range it.channels {
		largest, finest := copyChannel(it, from, c)
		values := it.channel(c)
		if largest > finest*scalableRange {
			it.unscaled, it.hasSingle = true, false
			convert(values[:it.slots], values, sign)
			continue
		}
		_, exponent := math.Frexp(largest)
		convert(values[:it.slots], values, math.Ldexp(sign, min(doubleExponent-exponent, 1000)))
		m := moments{values[:it.slots], values[it.plane:][:it.slots], values[2*it.plane:][:it.slots]}
		m.grow(it.plan.set, it.window, it.pitch, 1, nil)
		it.finishScales(m, norms)
	}
	it.stretches = it.stretches[:0]
	for slot, norm := range norms {
		if inside := len(it.stretches)%2 == 1; inside != (norm == float64(it.dimensions())) {
			it.stretches = append(it.stretches, slot)
		}
	}
	if len(it.stretches)%2 == 1 {
		it.stretches = append(it.stretches, len(norms))
	}
	if !it.hasSingle {
		return
	}
	it.single.planes = resize(it.single.planes, len(planes))
	for at := 0; at < normsAt; at += it.plane {
		factor := [planesPerChannel]float64{singleShrink, singleShrink, 1 / singleShrink}[at/it.plane%planesPerChannel]
		convert(it.single.planes[at:][:it.plane], planes[at:], factor)
	}
	convert(it.single.planes[normsAt:], planes[normsAt:], 1)
}

// finishScales moves the moments to the windows' last slots, turns scatters into
// scales, and adds a channel to the norms.
func (it *Item) finishScales(m moments, norms []float64) {
	volume := float64(it.volume)
	var outlier, largest float64
	for slot, norm := range slices.Backward(norms) {
		last, mean, scatter := slot+it.far, m.means[slot], m.scatters[slot]
		m.means[last], m.scatters[last] = mean-(m.values[last]-m.values[slot]), 0
		if scatter < leastScatter || math.IsInf(norm, 1) {
			continue
		}
		scale := math.Sqrt(2 * volume / scatter)
		m.scatters[last], norms[slot] = scale, norm+volume
		// A spike is the first or the last value of some window.
		outlier, largest = max(outlier, max(math.Abs(mean), math.Abs(m.means[last]))*scale), max(largest, scale)
	}
	clear(m.scatters[:it.far])
	it.outlier = max(it.outlier, outlier/math.Sqrt2)
	it.hasSingle = it.hasSingle && largest < 0x1p40*singleShrink
}

// scaleWindow multiplies every step-th value by the power of two that brings the
// greatest near 1.
func scaleWindow(values []float64, step int) {
	largest := 0.0
	for i := 0; i < len(values); i += step {
		largest = max(largest, math.Abs(values[i]))
	}
	_, exponent := math.Frexp(largest)
	factor := math.Ldexp(1, min(-exponent, 1000))
	for i := 0; i < len(values); i += step {
		values[i] *= factor
	}
}

// varied reports whether count windows from a slot on lie in one of the stretches.
func (it *Item) varied(slot, count int) bool {
	next, _ := slices.BinarySearch(it.stretches, slot+1)
	return next%2 == 1 && slot+count <= it.stretches[next]
}
