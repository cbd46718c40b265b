// Package direct measures two windows by their differences, for any finite values.
// It is the refinement of every search over windows: a result depends on the values
// of the two windows alone, so that equal windows tie exactly wherever they stand.
package direct

import (
	"math"
	"slices"

	"github.com/simdist/simdist/asm"
	"github.com/simdist/simdist/internal/base/isa"
)

// Standardize stores x, with the mean 0 and the population deviation 1, in dst, and
// returns the deviation that it had. Equal values become zeros. dst may be x.
func Standardize(set isa.Set, dst, x []float64) (deviation float64) {
	size, rest := float64(len(x)), float64(len(x)&(isa.Lanes[float64](set)-1))
	if deviation = asm.Standardize(set, dst, x, size, rest); deviation > 0 {
		return deviation
	}
	if slices.Equal(x[1:], x[:len(x)-1]) {
		clear(dst[:len(x)])
		return 0
	}
	// With the greatest magnitude near 1, some two values differ by 2⁻⁵⁴ or more.
	_, exponent := math.Frexp(max(slices.Max(x), -slices.Min(x)))
	for i, v := range x {
		dst[i] = math.Ldexp(v, -exponent)
	}
	return max(math.Ldexp(asm.Standardize(set, dst, dst[:len(x)], size, rest), exponent), math.SmallestNonzeroFloat64)
}

// Z-normalised distances are rounded, so that windows which differ only in level and
// gain tie as they should. They are promised to 1e-6.
const (
	// Zero is the greatest that counts as 0: what rounding the values leaves of an exact
	// copy, even one whose offset is 10⁸ times its deviation.
	Zero = 0x1p-22
	// Step is what the others are multiples of. It is some 10⁴ times their rounding
	// error, so that seldom do two that should be equal fall on both sides of a step.
	Step = 0x1p-36
)

// Distance returns ‖u − v‖, or +Inf if that overflows. standardized says that both
// come from [Standardize], and asks for the rounding of [Zero] and [Step].
func Distance(set isa.Set, u, v []float64, standardized bool) float64 {
	sum := asm.SquaredDistance(set, u, v)
	switch {
	case standardized && sum <= Zero*Zero:
		return 0
	case standardized:
		return math.RoundToEven(math.Sqrt(sum)/Step) * Step
	case 0x1p-960 < sum && sum <= math.MaxFloat64: // underflow costs each term under 2⁻¹⁰⁷⁴
		return math.Sqrt(sum)
	case sum == 0 && slices.Equal(u, v[:len(u)]):
		return 0
	}
	scale := 0x1p600
	if sum > 1 {
		scale = 1 / scale
	}
	sum = 0
	for i := range u {
		difference := (u[i] - v[i]) * scale
		sum += difference * difference
	}
	return math.Sqrt(sum) / scale
}
