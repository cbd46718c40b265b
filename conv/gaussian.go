package conv

import (
	"fmt"
	"math"

	"github.com/simdist/simdist/grid"
)

// maxRadius bounds the memory that a stray argument can take.
const maxRadius = 1 << 22

// Gaussian returns the 2·radius + 1 taps exp(−k²/2σ²), scaled to a sum of 1. A
// radius of 0 means 4σ rounded to the nearest whole number, as in
// scipy.ndimage.gaussian_filter. The radius can be up to 2²².
func Gaussian[T grid.Float](sigma float64, radius int) ([]T, error) {
	switch {
	case !(sigma > 0 && 4*sigma <= maxRadius):
		return nil, fmt.Errorf("sigma is %v: it must be above 0 and at most %d", sigma, maxRadius/4)
	case radius < 0 || radius > maxRadius:
		return nil, fmt.Errorf("the radius is %d: it must be from 1 to %d, or 0 for 4 sigma", radius, maxRadius)
	case radius == 0:
		radius = int(math.Round(4 * sigma))
	}
	bell := make([]float64, 2*radius+1)
	for i := range bell {
		x := float64(i-radius) / sigma
		bell[i] = math.Exp(-x * x / 2)
	}
	taps, total := make([]T, len(bell)), sum(bell)
	for i, v := range bell {
		// Taps this small change nothing, and would make slow denormal products.
		if v > 0x1p-80 {
			taps[i] = T(v / total)
		}
	}
	return taps, nil
}
