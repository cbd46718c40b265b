package asm

import (
	"math"

	"github.com/simdist/simdist/internal/base/isa"
)

const maxWarpHeight = 8

// WarpHeight returns the most rows that [WarpStrip] takes.
func WarpHeight(set isa.Set) int {
	if set.Kind() == isa.AVX2 {
		return 6
	}
	return maxWarpHeight
}

func warpStripScalar[T float](below, least, above, gate, x, y []T, height, steps, channels, xStride, yStride int) {
	inf := T(math.Inf(1))
	var cells, earlier [maxWarpHeight + 1]T // row r is at r+1, under the row above
	for r := range cells {
		cells[r], earlier[r] = inf, inf
	}
	least[0], cells[0] = inf, above[0]
	for t := range steps {
		cells[0], earlier[0] = above[t+1], cells[0]
		for lag := range height {
			r := height - 1 - lag
			cell := min(cells[r+1], cells[r], earlier[r])
			if len(gate) > 0 {
				cell = max(cell, gate[t+2*lag])
			}
			for c := range channels {
				difference := x[c*xStride+r] - y[c*yStride+t+lag]
				cell += difference * difference
			}
			cells[r+1], earlier[r+1] = cell, cells[r+1]
		}
		below[t], least[0] = cells[height], min(least[0], cells[height])
	}
}

func warpAntidiagonalsScalar[T float](even, odd, evenGate, oddGate, x, y []T, steps, channels, xStride, yStride int) {
	inf, last := T(math.Inf(1)), len(even)-1
	sweep := func(cells, others, x, y []T, side int, gate T) {
		for p := range even {
			cell := min(cells[p], others[p])
			if 0 <= p+side && p+side <= last {
				cell = min(cell, others[p+side])
			}
			for c := range channels {
				difference := x[c*xStride+p] - y[c*yStride+p]
				cell += difference * difference
			}
			cells[p] = cell
		}
		if gate == inf {
			cells[last] = inf
		}
	}
	for t := range steps {
		sweep(even, odd, x[steps-1-t:], y[t:], -1, evenGate[0])
		sweep(odd, even, x[steps-1-t:], y[t+1:], 1, oddGate[0])
	}
}

// NarrowWidth returns the most cells that [WarpNarrow] takes: AVX2 has 16 registers.
func NarrowWidth(isa.Set) int { return 13 }

func warpNarrowScalar[T float](row, x, y []T) {
	for i, value := range x {
		for w := range row {
			difference := value - y[i+w]
			row[w] = min(row[max(w-1, 0)], row[w], row[min(w+1, len(row)-1)]) + difference*difference
		}
	}
}

func envelopeDistanceScalar[T float](x, low, high []T) (sum T) {
	for i, v := range x {
		excess := v - min(max(v, low[i]), high[i])
		sum += excess * excess
	}
	return sum
}

func projectScalar[T float](dst, x, low, high []T) {
	for i := range dst {
		dst[i] = min(max(x[i], low[i]), high[i])
	}
}

func widenEnvelopeScalar[T float](low, high []T, count, shift int) {
	for i := range count {
		low[i], high[i] = min(low[i], low[i+shift]), max(high[i], high[i+shift])
	}
}
