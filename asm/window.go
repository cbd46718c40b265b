package asm

// tileWidth is the entries in a row of a tile, in plain Go.
const tileWidth = 4

// pivotReach returns how many places hold the pivots of a tile's rows.
func pivotReach(rows, window int) int {
	if rows <= window { // the common case, without a division
		return window
	}
	return int(uint32(rows+window-1)/uint32(window)) * window
}

// slideBlocks stores sliding sums in count rows, step apart, as a suffix of one
// block of terms plus a prefix of the next. term returns a row's four terms,
// for the block with the given pivot.
func slideBlocks[T float](dst []T, step, count, window int, term func(i, pivot int) (a, b, c, d T)) {
	for start := 0; start < count; start += window {
		pivot := start + window - 1
		var s0, s1, s2, s3 T
		for i := pivot; i >= start; i-- {
			a, b, c, d := term(i, pivot)
			if s0, s1, s2, s3 = s0+a, s1+b, s2+c, s3+d; i < count {
				row := dst[i*step:][:tileWidth]
				row[0], row[1], row[2], row[3] = s0, s1, s2, s3
			}
		}
		s0, s1, s2, s3 = 0, 0, 0, 0
		for i := start + 1; i < min(start+window, count); i++ {
			a, b, c, d := term(i+window-1, pivot)
			s0, s1, s2, s3 = s0+a, s1+b, s2+c, s3+d
			row := dst[i*step:][:tileWidth]
			row[0], row[1], row[2], row[3] = row[0]+s0, row[1]+s1, row[2]+s2, row[3]+s3
		}
	}
}

func slideSquaresScalar[T float](dst, x, y []T, window int) {
	slideBlocks(dst, tileWidth, len(dst)/tileWidth, window, func(i, _ int) (a, b, c, d T) {
		u, v := x[i], y[i:][:tileWidth]
		a, b, c, d = u-v[0], u-v[1], u-v[2], u-v[3]
		return a * a, b * b, c * c, d * d
	})
}

func slideProductsScalar[T float](dst, x, y, xPivots, yPivots []T, window int) {
	slideBlocks(dst, tileWidth, len(dst)/tileWidth, window, func(i, pivot int) (a, b, c, d T) {
		u, v, p := x[i]-xPivots[pivot], y[i:][:tileWidth], yPivots[pivot:][:tileWidth]
		return u * (v[0] - p[0]), u * (v[1] - p[1]), u * (v[2] - p[2]), u * (v[3] - p[3])
	})
}

func slideSumsScalar[T float](rows []T, step, count, window int) {
	slideBlocks(rows, step, count, window, func(i, _ int) (a, b, c, d T) {
		row := rows[i*step:][:tileWidth]
		return row[0], row[1], row[2], row[3]
	})
}

func correlateScalar[T float](dst, sums, x, y, xPivots, yPivots []T, window, xPlane, yPlane, norms int, size T) {
	correlateRows(dst, sums, x, y, xPivots, yPivots, window, xPlane, yPlane, norms, size, false)
}

// correlateRows with even takes size for the norms that it is not given.
func correlateRows[T float](dst, sums, x, y, xPivots, yPivots []T, window, xPlane, yPlane, norms int, size T, even bool) {
	pivot := window - 1
	for i := range len(dst) / tileWidth {
		if i > pivot {
			pivot += window
		}
		u := (x[i] - xPivots[pivot] + x[xPlane+i]) * size
		for l := range tileWidth {
			j, at := i+l, i*tileWidth+l
			v, base := y[j]-yPivots[pivot+l]+y[yPlane+j], dst[at]
			if norms > 0 {
				base = x[norms*xPlane+i] + y[norms*yPlane+j]
			} else if even {
				base = 2 * size
			}
			dst[at] = base - (sums[at]-u*v)*y[2*yPlane+j]*x[2*xPlane+i]
		}
	}
}

// stripSquares stores in row the squared distances from a point of x to four
// neighbouring points of y. Their n coordinates are xStep and yStep apart.
func stripSquares[T float](row, x, y []T, n, xStep, yStep int) {
	var s0, s1, s2, s3 T
	for k := range n {
		u, v := x[k*xStep], y[k*yStep:][:tileWidth]
		a, b, c, d := u-v[0], u-v[1], u-v[2], u-v[3]
		s0, s1, s2, s3 = s0+a*a, s1+b*b, s2+c*c, s3+d*d
	}
	row[0], row[1], row[2], row[3] = s0, s1, s2, s3
}

func channelSquaresScalar[T float](dst, x, y []T, channels, xPlane, yPlane int) {
	for i := range len(dst) / tileWidth {
		stripSquares(dst[i*tileWidth:], x[i:], y[i:], channels, xPlane, yPlane)
	}
}

func weighSumsScalar[T float](rows, weights []T, step, count int) {
	for i := range count {
		var s0, s1, s2, s3 T
		for k, weight := range weights {
			row := rows[(i+k)*step:][:tileWidth]
			s0, s1, s2, s3 = s0+weight*row[0], s1+weight*row[1], s2+weight*row[2], s3+weight*row[3]
		}
		row := rows[i*step:][:tileWidth]
		row[0], row[1], row[2], row[3] = s0, s1, s2, s3
	}
}
