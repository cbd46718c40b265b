// Many pairs at once, with the table of one in each lane (Rognes 2011, for sequence
// alignment). Lanes never exchange values, so series of unlike lengths and bands can
// share a vector.

package warp

import (
	"context"
	"math"
	"slices"

	"github.com/simdist/simdist/asm"
	"github.com/simdist/simdist/grid"
	"github.com/simdist/simdist/internal/base/isa"
	"github.com/simdist/simdist/internal/base/scratch"
)

const (
	maxLanes = 16
	// margin is how many vectors of +Inf stand on each side of a row, a series
	// and a gate: a strip's slanted ends reach twice its greatest height.
	margin = 16
)

// inLanes warps x against each of ys, one to a lane, and stores the least sums of
// squares in sums. It gives up once no path can end within bound, or ctx is
// cancelled.
func inLanes[P, T grid.Float](ctx context.Context, set isa.Set, sums []float64, x series[T], ys []series[T], radius int, bound float64) (finished bool) {
	lanes, n, m := isa.Lanes[P](set), x.length, 0
	var all band
	for _, y := range ys {
		b := bandFor(radius, n, y.length)
		all, m = band{min(all.low, b.low), max(all.high, b.high)}, max(m, y.length)
	}
	stride, gates := (m+2*margin)*lanes, 0
	if radius < max(n, m)-1 {
		gates = (all.diagonals() + 2*margin) * lanes
	}
	padded := stride*(1+x.width) + gates + lanes
	buffer := scratch.Get[P](padded + len(x.data))
	defer buffer.Release()
	fill(buffer.Data[:padded], P(math.Inf(1)))
	row, gate, least := buffer.Data[:stride], buffer.Data[stride:][:gates], buffer.Data[stride+gates:][:lanes]
	packed, xs := buffer.Data[stride+gates+lanes:padded], buffer.Data[padded:]

	at := func(column int) int { return (margin + column) * lanes }
	spread(xs, 0, n, 1, x)
	for lane, y := range ys {
		spread(packed, at(0)+lane, stride, lanes, y)
		row[at(-1)+lane] = 0 // the path starts from cell (−1, −1)
		for b, k := bandFor(radius, n, y.length), 0; gates > 0 && k < b.diagonals(); k++ {
			gate[at(b.low+k-all.low)+lane] = 0
		}
	}

	for i, height := 0, asm.WarpHeight(set); i < n; i += height {
		lag := min(height, n-i) - 1
		first, last := max(i+all.low, 0), min(i+lag+all.high, m-1)
		open := gate
		if gates > 0 {
			open = gate[at(first-i-2*lag-all.low):]
		}
		asm.WarpStrip(set, row[at(first-lag):], least, row[at(first-1):], open, xs[i:], packed[at(first-lag):],
			lag+1, last-first+1+lag, x.width, n, stride)
		// Every path crosses this row, and its cost only grows.
		if !slices.ContainsFunc(least, func(cost P) bool { return float64(cost) <= bound }) || i%(32*height) == 0 && ctx.Err() != nil {
			return false
		}
	}
	for lane, y := range ys {
		sums[lane] = float64(row[at(y.length-1)+lane])
	}
	return true
}
