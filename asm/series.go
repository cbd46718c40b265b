package asm

func slideCorrelationsScalar[T float](dst, sums, x, y []T, window, xPlane, yPlane, norms int, size T) {
	slideProductsScalar(sums[:len(dst)], x, y, x, y, window)
	correlateScalar(dst, sums, x[window-1:], y[window-1:], x, y, window, xPlane, yPlane, norms, size)
}

// lowerByBlocks takes the minima of a block of rows at a time, which fill stores
// in sums.
func lowerByBlocks[T float](rows, columns, sums []T, window int, fill func(tile []T, first int)) {
	for i := 0; i < len(rows); i += window {
		tile := sums[:min(window, len(rows)-i)*tileWidth]
		fill(tile, i)
		tileMinimaScalar(rows[i:], columns[i:], tile, 1)
	}
}

func leastSquaresScalar[T float](rows, columns, sums, x, y []T, window int) {
	lowerByBlocks(rows, columns, sums, window, func(tile []T, i int) { slideSquaresScalar(tile, x[i:], y[i:], window) })
}

func leastCorrelationsScalar[T float](rows, columns, sums, x, y []T, window, xPlane, yPlane, norms int, size T) {
	lowerByBlocks(rows, columns, sums, window, func(tile []T, i int) {
		slideProductsScalar(tile, x[i:], y[i:], x[i:], y[i:], window)
		correlateRows(tile, tile, x[i+window-1:], y[i+window-1:], x[i:], y[i:], window, xPlane, yPlane, norms, size, true)
	})
}
