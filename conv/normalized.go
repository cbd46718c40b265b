// Normalised convolution (Knutsson and Westin 1993), with a certainty of 1 where a
// value is present and 0 elsewhere.

package conv

import (
	"github.com/simdist/simdist/grid"
	"github.com/simdist/simdist/internal/base/scratch"
)

// normalized stores total·(w∗(m·x))/(w∗m) in dst, where x is src, m marks its
// present values, and convolve applies w. That must sum directly: with no
// negative tap the divisor is then accurate however small it is, and exactly 0
// where nothing is present, which makes the output NaN.
func normalized[T grid.Float](dst, src []T, total T, convolve func(dst, src []T)) {
	values, marks, weights := scratch.Get[T](len(src)), scratch.Get[T](len(src)), scratch.Get[T](len(dst))
	defer values.Release()
	defer marks.Release()
	defer weights.Release()
	present, marked := values.Data[:len(src)], marks.Data[:len(src)]
	for i, v := range src {
		if 0*v == 0 {
			present[i], marked[i] = v, 1
		} else {
			present[i], marked[i] = 0, 0
		}
	}
	convolve(dst, present)
	convolve(weights.Data, marked)
	for i, weight := range weights.Data[:len(dst)] {
		dst[i] = dst[i] / weight * total
	}
}
