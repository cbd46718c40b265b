package warp

import (
	"context"
	"errors"
	"math"
	"slices"

	"github.com/simdist/simdist/grid"
)

const (
	// leastSafeSum is the least sum of squares that underflow cannot have spoilt: each
	// term loses under 2⁻¹⁰⁷⁴, and a path has far fewer than 2⁶⁰.
	leastSafeSum = 0x1p-960
	// A value of tiny or more differs from any other by at least 2⁻⁴⁵³, whose square
	// alone exceeds leastSafeSum.
	tiny = 0x1p-400
	// shift brings the square of the least difference, 2⁻¹⁰⁷⁴, above leastSafeSum, and
	// that of the greatest, 2¹⁰²⁵, far below overflow.
	shift = 0x1p600
)

var errOverflow = errors.New("the DTW distance is too large for float64: scale the values down")

// root returns √sum, unless the squares left the range of float64: then it warps
// the series again, at a scale where those along the best path fit.
func (e *Engine[T]) root(ctx context.Context, x, y series[T], sum float64, extras Extras) (float64, error) {
	var unit float64
	var rescale func(float64) float64
	switch {
	case sum > math.MaxFloat64:
		unit, rescale = shift, func(v float64) float64 { return v / shift }
	case sum < leastSafeSum && (x.hasTiny() || y.hasTiny()):
		unit, rescale = 1/shift, magnifier(x, y)
	default:
		return math.Sqrt(sum), nil
	}
	sum, err := leastSum[float64](ctx, (*Engine[float64])(e), x.mapped(rescale), y.mapped(rescale), Extras{Path: extras.Path})
	if distance := math.Sqrt(sum) * unit; err != nil || distance <= math.MaxFloat64 {
		return distance, err
	}
	return 0, errOverflow
}

// magnifier returns a map for two series whose least sum is under leastSafeSum. It
// multiplies tiny values by shift. The others might overflow, but the best path only
// ever pairs them with their equals, so it is enough to keep them far apart: each
// becomes its rank, in units of twice the greatest magnified value.
func magnifier[T grid.Float](x, y series[T]) func(float64) float64 {
	sorted := slices.Concat(x.data, y.data)
	slices.Sort(sorted)
	return func(v float64) float64 {
		if math.Abs(v) < tiny {
			return v * shift
		}
		rank, _ := slices.BinarySearch(sorted, T(v))
		return float64(rank+1) * (2 * tiny * shift)
	}
}

func (s series[T]) hasTiny() bool {
	return slices.ContainsFunc(s.data, func(v T) bool { return v != 0 && math.Abs(float64(v)) < tiny })
}

func (s series[T]) mapped(f func(float64) float64) series[float64] {
	data := make([]float64, len(s.data))
	for i, v := range s.data {
		data[i] = f(float64(v))
	}
	return series[float64]{data: data, length: s.length, width: s.width}
}
