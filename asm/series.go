package asm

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

func minCorrelationDistancesScalar[T float](rows, columns, sums, x, y []T, window, xPlane, yPlane, norms int, size T) {
	eachCorrelations(sums, x, y, len(rows), window, xPlane, yPlane, norms, size, func(i int) {
		tileMinimaScalar(rows[i:], columns[i:], block(sums, len(rows)-i, window), 1)
	})
}

// collectRows is CollectEntries for a tile that starts at row first. It appends to found.
func collectRows[T float](found, rows, columns, tile []T, first, skew int) []T {
	for i := first; len(tile) > 0; i, tile = i+1, tile[tileWidth:] {
		for l, entry := range tile[:tileWidth] {
			if entry < rows[i] || entry < columns[i*skew+l] {
				found = append(append(found, tile[:tileWidth]...), T(i), -1)
				break
			}
		}
	}
	return found
}

func endRecords[T float](found []T) { found[len(found):cap(found)][tileWidth] = -1 }

func collectEntriesScalar[T float](found, rows, columns, tile []T, skew int) {
	endRecords(collectRows(found[:0], rows, columns, tile[:len(rows)*tileWidth], 0, skew))
}

func collectSquaresScalar[T float](found, rows, columns, sums, x, y []T, window int) {
	found = found[:0]
	eachSquares(sums, x, y, len(rows), window, func(i int) {
		found = collectRows(found, rows, columns, block(sums, len(rows)-i, window), i, 1)
	})
	endRecords(found)
}

func collectCorrelationsScalar[T float](found, rows, columns, sums, x, y []T, window, xPlane, yPlane, norms int, size T) {
	found = found[:0]
	eachCorrelations(sums, x, y, len(rows), window, xPlane, yPlane, norms, size, func(i int) {
		found = collectRows(found, rows, columns, block(sums, len(rows)-i, window), i, 1)
	})
	endRecords(found)
}

func sumSquareGaussiansScalar[T float](totals, sums, x, y []T, count, window int, rate T) {
	eachSquares(sums, x, y, count, window, func(i int) {
		stripGaussiansScalar(totals[:tileWidth], block(sums, count-i, window), rate)
	})
}

func sumCorrelationGaussiansScalar[T float](totals, sums, tile, x, y []T, count, window, xPlane, yPlane, norms int, size, rate T) {
	for i := 0; i < count && len(tile) > 0; i += window {
		var entries [tileWidth]T
		rows := block(sums, count-i, window)
		slideProductsScalar(rows, x[i:], y[i:], x[i:], y[i:], window)
		for r := range len(rows) / tileWidth {
			copy(entries[:], tile[(i+r)*tileWidth:])
			correlateScalar(entries[:], rows[r*tileWidth:], x[i+r+window-1:], y[i+r+window-1:], x[i:], y[i:], window, xPlane, yPlane, 0, size)
			stripGaussiansScalar(totals[:tileWidth], entries[:], rate)
		}
	}
	if len(tile) > 0 {
		return
	}
	eachCorrelations(sums, x, y, count, window, xPlane, yPlane, norms, size, func(i int) {
		stripGaussiansScalar(totals[:tileWidth], block(sums, count-i, window), rate)
	})
}
