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

func warpDiagonalScalar[T float](dst, previous, older, x, y []T, channels, xStride, yStride int) {
	for i := range dst {
		cell := min(previous[i], previous[i+1], older[i])
		for c := range channels {
			difference := x[c*xStride+i] - y[c*yStride+i]
			cell += difference * difference
		}
		dst[i] = cell
	}
}

func envelopeDistanceScalar[T float](x, low, high []T) (sum T) {
	for i, v := range x {
		excess := v - min(max(v, low[i]), high[i])
		sum += excess * excess
	}
	return sum
}
