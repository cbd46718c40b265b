package asm

import "slices"

func slideCorrelationsScalar[T float](dst, sums, x, y []T, window, xPlane, yPlane, norms int, size T) {
	slideProductsScalar(sums[:len(dst)], x, y, x, y, window)
	correlateScalar(dst, sums, x[window-1:], y[window-1:], x, y, window, xPlane, yPlane, norms, size)
}

// eachSquares stores the entries of count rows in sums, a block at a time, and
// tells use its first row.
func eachSquares[T float](sums, x, y []T, count, window int, use func(first int)) {
	for i := 0; i < count; i += window {
		slideSquaresScalar(block(sums, count-i, window), x[i:], y[i:], window)
		use(i)
	}
}

func eachCorrelations[T float](sums, x, y []T, count, window, xPlane, yPlane, norms int, size T, use func(first int)) {
	for i := 0; i < count; i += window {
		tile := block(sums, count-i, window)
		slideProductsScalar(tile, x[i:], y[i:], x[i:], y[i:], window)
		correlateRows(tile, tile, x[i+window-1:], y[i+window-1:], x[i:], y[i:], window, xPlane, yPlane, norms, size, true)
		use(i)
	}
}

// block returns the part of sums that holds the next block of the rows left.
func block[T float](sums []T, left, window int) []T { return sums[:min(left, window)*tileWidth] }

func minSquaredDistancesScalar[T float](rows, columns, sums, x, y []T, window int) {
	eachSquares(sums, x, y, len(rows), window, func(i int) {
		tileMinimaScalar(rows[i:], columns[i:], block(sums, len(rows)-i, window), 1)
	})
}

func leastCorrelationsScalar[T float](rows, columns, sums, x, y []T, window, xPlane, yPlane, norms int, size T) {
	eachCorrelations(sums, x, y, len(rows), window, xPlane, yPlane, norms, size, func(i int) {
		tileMinimaScalar(rows[i:], columns[i:], block(sums, len(rows)-i, window), 1)
	})
}

func screenSquaresScalar[T float](sums, x, y []T, count, window int, limit T) T {
	eachSquares(sums, x, y, count, window, func(i int) { limit = min(limit, slices.Min(block(sums, count-i, window))) })
	return limit
}

func screenCorrelationsScalar[T float](sums, x, y []T, count, window, xPlane, yPlane, norms int, size, limit T) T {
	eachCorrelations(sums, x, y, count, window, xPlane, yPlane, norms, size, func(i int) {
		limit = min(limit, slices.Min(block(sums, count-i, window)))
	})
	return limit
}
