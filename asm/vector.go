package asm

import "github.com/simdist/simdist/internal/base/isa"

// Finite reports whether x holds no NaN and no infinity.
func Finite[T float](set isa.Set, x []T) bool {
	const step = 1 << 16 // assembly cannot be preempted
	for ; len(x) > step; x = x[step:] {
		if Poison(set, x[:step]) != 0 {
			return false
		}
	}
	return Poison(set, x) == 0
}

func subScalar[T float](dst, x, y []T) {
	for i := range dst {
		dst[i] = x[i] - y[i]
	}
}

func dotScalar[T float](x, y []T) (sum T) {
	for i, v := range x {
		sum += v * y[i]
	}
	return sum
}

func squaredDistanceScalar[T float](x, y []T) (sum T) {
	for i, v := range x {
		sum += (v - y[i]) * (v - y[i])
	}
	return sum
}

func poisonScalar[T float](x []T) (sum T) {
	for _, v := range x {
		sum += 0 * v
	}
	return sum
}
