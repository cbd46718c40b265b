package window

// What a join knows of its entries: how far they may be from the direct distances.

import (
	"math"

	"github.com/simdist/simdist/asm"
	"github.com/simdist/simdist/grid"
	"github.com/simdist/simdist/internal/base/scratch"
	"github.com/simdist/simdist/internal/engine/direct"
)

// between returns the direct distance of the windows at two slots.
func between(x *Item, xSlot int, y *Item, ySlot int) float64 {
	n, o := x.dimensions(), &x.plan.options
	both := scratch.Get[float64](2 * n)
	defer both.Release()
	u, v := x.valuesAt(both.Data[:n], xSlot), y.valuesAt(both.Data[n:], ySlot)
	if x.plan.weights != nil { // they weigh the differences, in which an offset is gone
		asm.Sub(x.plan.set, both.Data[:n], u, v)
		u, v = both.Data[:n], both.Data[n:]
		clear(v)
		for c := range x.channels {
			x.applyTaper(u[c*x.volume:][:x.volume], 0, 1)
		}
	}
	return direct.Distance(x.plan.set, u, v, o.ZNorm)
}

// valuesAt returns the window at a slot, z-normalised if the plan says so, but with no
// taper. It is written into buffer where necessary.
func (it *Item) valuesAt(buffer []float64, slot int) []float64 {
	znorm := it.plan.options.ZNorm
	for c := range it.channels {
		values, dst := it.channel(c)[slot:][:it.volume], buffer[c*it.volume:][:it.volume]
		switch {
		case len(it.shape) == 1 && it.channels == 1 && !znorm:
			return values
		case len(it.shape) > 1 || !znorm:
			it.copyWindow(dst, it.channel(c)[slot:], 0)
			values = dst
		}
		if znorm {
			direct.Standardize(it.plan.set, dst, values)
		}
	}
	return buffer
}

func (it *Item) copyWindow(dst, src []float64, axis int) {
	if axis == len(it.window)-1 {
		copy(dst, src)
		return
	}
	size := len(dst) / it.window[axis]
	for i := range it.window[axis] {
		it.copyWindow(dst[i*size:][:size], src[i*it.pitch[axis]:], axis+1)
	}
}

func (it *Item) applyTaper(values []float64, axis int, factor float64) {
	size := len(values) / it.window[axis]
	for i, weight := range onAxis(it.plan.weights, axis) {
		if root := math.Sqrt(weight); axis == len(it.window)-1 {
			values[i] *= factor * root
		} else {
			it.applyTaper(values[i*size:][:size], axis+1, factor*root)
		}
	}
}

// An errorBound ties an entry e to the direct distance d. The producer's windows are
// r apart, where |r − unit·d| ≤ displacement, and |e − r²| ≤ relative·r² + absolute.
type errorBound struct {
	unit, displacement, relative, absolute float64
	// cancellation is the part of absolute that taking differences would avoid.
	cancellation float64
}

// boundFor returns the bound of the pass's method, on items that are multiplied by unit
// and whose rounding may have moved two windows apart by displacement.
func (j *join) boundFor(unit, displacement float64) errorBound {
	n, epsilon, underflow := float64(j.x.dimensions()), 0x1p-52, 0x1p-1022
	if j.single {
		epsilon, underflow = 0x1p-23, 0x1p-126
	}
	switch {
	case j.plan.options.ZNorm:
		// A standardised window, of norm √n, is off by a rounding for each value in its mean
		// and deviation, here and in the direct distance, which is then rounded to a step.
		displacement += 2*(n+8)*0x1p-52*math.Sqrt(n) + direct.Step
	case j.plan.weights != nil && j.producer != slidingSums: // panels hold weighted values
		displacement += epsilon * math.Sqrt(n) * (j.x.largest + j.y.largest)
	}
	_, cancellation := j.rounding(j.method)
	// A term rounds at most 8 times, and a sum once a term, here and in the direct distance.
	return errorBound{unit, displacement, (n + 8) * epsilon, cancellation + n*underflow, cancellation}
}

// least and most bound the direct distance of an entry.
func (b *errorBound) least(entry float64) float64 {
	return max(math.Sqrt(max(entry-b.absolute, 0)*(1-b.relative))-b.displacement, 0) / b.unit
}

func (b *errorBound) most(entry float64) float64 {
	return (math.Sqrt(max(entry+b.absolute, 0)*(1+2*b.relative)) + b.displacement) / b.unit
}

// limit returns what the entries of pairs up to a distance apart lie under. It leaves
// room for being rounded to the entries' precision.
func (b *errorBound) limit(distance float64) float64 {
	r := distance*b.unit + b.displacement
	return (r*r + b.absolute) * (1 + 2*b.relative)
}

// narrow gives the pass copies of the items in float32, centred and scaled, and reports
// whether they suit it.
//
// Rounding moves a value v by u·|v − centre|, with u = 2⁻²⁴. A raw window thus moves by
// u√n·spread at most. Standardising a window w ≠ 0 of mean 0 is w ↦ √n·w/‖w‖, which
// magnifies a move by 2/σ at most; and ‖v − centre‖ ≤ √n·(σ + |mean − centre|).
func (j *join) narrow() bool {
	x, y := j.items[0], j.items[1]
	znorm := j.plan.options.ZNorm
	// A sum of 2¹⁸ terms may lose 3% of itself in float32.
	if !j.plan.single || j.plan.unit != 1 || x.unscaled || y.unscaled || x.dimensions() > 1<<18 {
		return false
	}
	unit, factor, displacement := 1.0, math.Ldexp(1, singleExponent-doubleExponent), 0.0
	if !znorm {
		_, exponent := math.Frexp(max(x.largest, y.largest))
		factor = math.Ldexp(1, min(singleExponent-exponent, 1000))
		unit = factor
	}
	for side, it := range j.items {
		if side == 1 && j.triangle {
			displacement *= 2
			break
		}
		values := scratch.Get[float32](it.positions() * it.channels)
		spread := 0.0
		for c := range it.channels {
			from := x // raw items share a centre
			if znorm {
				from = it
			}
			center := from.channel(c)[from.slotOf(from.count/2)]
			greatest := it.centered(values.Data[c:], c, center, factor)
			if znorm {
				greatest = 2 * (1 + it.farthestMean(c, center, factor))
			}
			spread = max(spread, greatest)
		}
		displacement += 0x1.01p-24 * math.Sqrt(float64(it.dimensions())) * spread
		narrowed := &j.narrowed[side]
		narrowed.layout = it.layout
		fillSheets(narrowed, j.plan, grid.Grid[float32]{Shape: it.shape, Channels: it.channels, Data: values.Data}, 1)
		if values.Release(); !narrowed.hasSingle {
			return false
		}
	}
	if j.x, j.y = &j.narrowed[0], &j.narrowed[1]; j.triangle {
		j.y = j.x
	}
	j.method = method{j.fastest(), true}
	j.bound = j.boundFor(unit, displacement)
	return true
}

// centered stores (v − center)·factor for the values of a channel, a position's channels
// apart. It returns the greatest finite magnitude, and at least the least normal float32.
func (it *Item) centered(dst []float32, c int, center, factor float64) (greatest float64) {
	values, n := it.channel(c), it.lineLength()
	greatest = 0x1p-126
	for line := range it.positions() / n {
		for i, v := range values[it.lineSlot(line):][:n] {
			v = v*factor - center*factor
			if dst[(line*n+i)*it.channels] = float32(v); math.Abs(v) > greatest && !math.IsInf(v, 0) {
				greatest = math.Abs(v)
			}
		}
	}
	return greatest
}

// farthestMean returns the greatest |mean − center|/σ of a channel's z-normalised windows
// that vary. A mean counts as no nearer than float32 can hold, once multiplied by factor.
func (it *Item) farthestMean(c int, center, factor float64) (farthest float64) {
	values := it.channel(c)
	means, scales := values[it.plane:], values[2*it.plane:]
	for last := it.far; last < it.slots; last++ {
		if z := (math.Abs(values[last]-center+means[last]) + 0x1p-126/factor) * scales[last]; z > farthest {
			farthest = z
		}
	}
	return farthest / math.Sqrt2
}
