package asm

func filterRowScalar[T float](dst, src, _, taps []T, starts []int, run, rows, width, dstStride, srcStride int) {
	for r := range rows {
		weightedSums(dst[r*dstStride:][:width], src[r*srcStride:], taps, func(k int) int { return starts[k/run] + k%run })
	}
}

func filterSquaresScalar[T float](src, _, taps []T, width int) (squares T) {
	var piece [64]T
	for i := 0; i < width; i += len(piece) {
		sums := piece[:min(len(piece), width-i)]
		weightedSums(sums, src[i:], taps, func(k int) int { return k })
		squares += dotScalar(sums, sums)
	}
	return squares
}
