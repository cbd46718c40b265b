package asm

import "math"

func standardizeScalar(dst, x []float64, size, _ float64) float64 {
	first, mean, scatter := x[0], 0.0, 0.0
	for _, v := range x {
		mean += v - first
	}
	mean /= size
	for _, v := range x {
		scatter += (v - first - mean) * (v - first - mean)
	}
	deviation := math.Sqrt(scatter / size)
	if !(0x1p-450 < deviation && deviation < 0x1p450) {
		return 0
	}
	scale := 1 / deviation
	for i, v := range x {
		dst[i] = (v - first - mean) * scale
	}
	return deviation
}
