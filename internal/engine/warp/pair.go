package warp

import (
	"context"
	"errors"
	"math"

	"github.com/simdist/simdist/asm"
	"github.com/simdist/simdist/grid"
	"github.com/simdist/simdist/internal/base/isa"
	"github.com/simdist/simdist/internal/base/scratch"
)

// leastSum is the least sum of squares that underflow cannot have spoilt.
const leastSum = 0x1p-960

// pair returns the distance between two series.
func (e *Engine[T]) pair(ctx context.Context, x, y series[T]) (float64, error) {
	if x.single && y.single {
		sum, err := antidiagonals(ctx, e.set, x, y, e.radius, float32(1))
		return math.Sqrt(sum), err
	}
	sum, err := antidiagonals(ctx, e.set, x, y, e.radius, float64(1))
	if err != nil {
		return 0, err
	}
	return e.root(ctx, x, y, sum)
}

// root returns √sum, unless the squares left the range of float64: then it warps
// the series again at a scale where they fit.
func (e *Engine[T]) root(ctx context.Context, x, y series[T], sum float64) (float64, error) {
	if leastSum <= sum && sum <= math.MaxFloat64 {
		return math.Sqrt(sum), nil
	}
	largest := 0.0
	for _, data := range [][]T{x.data, y.data} {
		for _, v := range data {
			largest = max(largest, math.Abs(float64(v)))
		}
	}
	if largest == 0 || 0x1p-400 < largest && largest < 0x1p400 {
		return math.Sqrt(sum), nil
	}
	scale := math.Ldexp(1, min(400-math.Ilogb(largest), 1000))
	sum, err := antidiagonals(ctx, e.set, x, y, e.radius, scale)
	if distance := math.Sqrt(sum) / scale; distance <= math.MaxFloat64 {
		return distance, err
	}
	return 0, errors.New("the DTW distance is too large for float64: scale the values down")
}

// antidiagonals returns the least sum of squares, in precision P. The cells with
// one value of i + j do not depend on each other, and with y reversed they read
// both series forwards.
func antidiagonals[P, T grid.Float](ctx context.Context, set isa.Set, x, y series[T], radius int, scale P) (float64, error) {
	n, m, b := x.length, y.length, bandFor(radius, x.length, y.length)
	buffer := scratch.Get[P](3*(n+2) + len(x.data) + len(y.data))
	defer buffer.Release()
	cells, xs, ys := buffer.Data[:3*(n+2)], buffer.Data[3*(n+2):], buffer.Data[3*(n+2)+len(x.data):]
	spread(xs, 0, n, 1, x, scale)
	spread(ys, m-1, m, -1, y, scale)
	fillInf(cells)
	// An antidiagonal holds row i at i+1. The path starts from cell (−1, −1).
	older, previous, next := cells[:n+2], cells[n+2:2*(n+2)], cells[2*(n+2):]
	older[0] = 0
	chunk := max(1<<16/x.width, 16)
	for k := range n + m - 1 {
		if k%256 == 0 && ctx.Err() != nil {
			return 0, ctx.Err()
		}
		first, last := max(0, k-m+1, (k-b.high+1)>>1), min(n-1, k, (k-b.low)>>1)
		for i := first; i <= last; i += chunk {
			asm.WarpDiagonal(set, next[i+1:min(i+chunk, last+1)+1], previous[i:], older[i:], xs[i:], ys[m-1-k+i:], x.width, n, m)
		}
		next[first], next[last+2] = P(math.Inf(1)), P(math.Inf(1))
		older, previous, next = previous, next, older
	}
	return float64(previous[n]), nil
}
