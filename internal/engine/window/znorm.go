package window

import (
	"math"
	"slices"

	"github.com/simdist/simdist/grid"
	"github.com/simdist/simdist/internal/base/scratch"
)

const (
	// planesPerChannel counts the values, means and scales of normalize.
	planesPerChannel = 3
	// A channel is scaled to this exponent, which leaves the most room below its
	// greatest value while sums of products stay finite.
	doubleExponent, singleExponent = 400, 20
	// leastScatter is where a window is constant as far as float64 can tell.
	leastScatter = 1e-290
)

// normalize fills the planes of a z-normalised item. Each channel has three:
// its values, with 0 where missing; the mean of each window less its last
// value, in which a large offset is gone; and a scale √(2m/Σ(v − mean)²), or 0
// for a constant window. A last plane has the windows' squared norms, with +Inf
// where a window is not whole. What describes a window stands at its last
// slot, where a sliding sum ends. Two windows are then apart by
//
//	d² = norm + norm′ − Σ over channels of scale · scale′ · Σ(v − mean)(v′ − mean′).
func normalize[T grid.Float](it *Item, g grid.Grid[T]) {
	planes, normsAt := it.double.planes, planesPerChannel*it.channels*it.plane
	clear(planes[:normsAt])
	fill(planes[normsAt:], math.Inf(1))
	norms := planes[it.margin+normsAt+it.far:][:it.slots-it.far]
	for _, r := range it.runs {
		clear(norms[r.slot:][:r.count])
	}
	it.outlier = 0
	for c := range it.channels {
		largest, _ := copyChannel(it, g, c)
		_, exponent := math.Frexp(largest)
		values := it.channel(c)
		convert(values[:it.slots], values, math.Ldexp(1, min(doubleExponent-exponent, 1000)))
		m := moments{values[:it.slots], values[it.plane:][:it.slots], values[2*it.plane:][:it.slots]}
		m.slide(&it.layout)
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
	const shrink = 1.0 / (1 << (doubleExponent - singleExponent))
	it.single.planes = resize(it.single.planes, len(planes))
	for at := 0; at < normsAt; at += it.plane {
		factor := [planesPerChannel]float64{shrink, shrink, 1 / shrink}[at/it.plane%planesPerChannel]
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
	it.hasSingle = it.hasSingle && largest < 0x1p40/(1<<(doubleExponent-singleExponent))
}

// moments describes a box of values that starts at each slot: its mean less its
// first value, and its sum of squares about the mean.
type moments struct{ values, means, scatters []float64 }

// slide grows the boxes from single values to windows, an axis at a time.
func (m moments) slide(l *layout) {
	size := 1
	for axis, stride := range l.strides {
		window, span := l.window[axis], l.slots
		if window == 1 {
			continue
		}
		if axis > 0 {
			span = l.strides[axis-1]
		}
		suffixes := scratch.Get[float64](2 * window)
		for outer := 0; outer < l.slots; outer += span {
			for slot := outer; slot < outer+stride; slot++ {
				for done := 0; done < l.starts(axis); done += window {
					m.mergeBlock(suffixes.Data, slot+done*stride, stride, min(window, l.starts(axis)-done), float64(size))
				}
			}
		}
		suffixes.Release()
		size *= window
	}
}

// mergeBlock merges boxes of size values, a window's length at a time, for count
// windows from a slot on. They all hold the first window's last box, the pivot:
// sums run outwards from it and about its mean, so nothing is ever subtracted
// from them, and nothing outside a window touches its result.
func (m moments) mergeBlock(suffixes []float64, slot, stride, count int, size float64) {
	window := len(suffixes) / 2
	pivot := slot + (window-1)*stride
	value, mean, share := m.values[pivot], m.means[pivot], 1/float64(window)
	var sum, squares float64
	add := func(at int) {
		gap := (m.values[at] - value) + (m.means[at] - mean)
		sum, squares = sum+gap, squares+(m.scatters[at]+size*gap*gap)
	}
	for i := window - 1; i >= 0; i-- {
		add(slot + i*stride)
		suffixes[2*i], suffixes[2*i+1] = sum, squares
	}
	sum, squares = 0, 0
	for i := range count {
		if i > 0 {
			add(pivot + i*stride)
		}
		at, total := slot+i*stride, suffixes[2*i]+sum
		m.means[at] = (value - m.values[at]) + (mean + total*share)
		m.scatters[at] = suffixes[2*i+1] + squares - size*total*total*share
	}
}

// standardize gives values the mean 0 and the deviation 1, or makes them zeros.
func standardize(values []float64) {
	first, n := values[0], float64(len(values))
	var mean, scatter, scale float64
	for _, v := range values {
		mean += v - first
	}
	mean /= n
	for i, v := range values {
		v = v - first - mean
		values[i], scatter = v, scatter+v*v
	}
	if scatter >= leastScatter {
		scale = math.Sqrt(n / scatter)
	}
	convert(values, values, scale)
}

// slidingError estimates, in units of rounding, how far sliding sums may be off
// in a squared z-normalised distance: likely is seldom passed, and worst allows
// for every rounding to fall the same way. The sums are taken about a pivot, so
// they grow with its z-scores.
func slidingError(x, y *Item) (likely, worst float64) {
	size := float64(x.dimensions()) * (2 + x.outlier*y.outlier)
	steps := 0.0
	for _, length := range x.window {
		steps += float64(length)
	}
	return size * (4 + math.Sqrt(steps)), 4 * size * (4 + steps)
}

// constant reports whether the window at a slot is constant in every channel.
func (it *Item) constant(slot int) bool { return it.channel(it.channels)[slot+it.far] == 0 }

// varied reports whether count windows from a slot on lie in one of the stretches.
func (it *Item) varied(slot, count int) bool {
	next, _ := slices.BinarySearch(it.stretches, slot+1)
	return next%2 == 1 && slot+count <= it.stretches[next]
}
