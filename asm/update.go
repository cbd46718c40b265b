package asm

func addScaledScalar(dst, x []float64, c float64) (squares float64) {
	for i := range dst {
		dst[i] += c * x[i]
		squares += dst[i] * dst[i]
	}
	return squares
}
