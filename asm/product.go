package asm

import "math"

func centerScalar[T float](dst, x, origin []T, scale T) (sum T) {
	for i := range dst {
		dst[i] = (x[i] - origin[i]) * scale
		sum += dst[i] * dst[i]
	}
	return sum
}

func screenScalar(out, least, start []float32, stride int, queries, panel []float32) {
	low := func(word float32) float32 { return math.Float32frombits(math.Float32bits(word) << 16) }
	n := len(least)
	for i := range least {
		var a, b, c float32
		for k, words := i, panel; len(words) >= 3; k, words = k+2*n, words[3:] {
			even, odd := queries[k], queries[k+n]
			a += even*words[0] + odd*low(words[0])
			b += even*words[1] + odd*low(words[1])
			c += even*words[2] + odd*low(words[2])
		}
		a, b, c = a+start[i*stride], b+start[i*stride+1], c+start[i*stride+2]
		out[3*i], out[3*i+1], out[3*i+2], least[i] = a, b, c, min(a, b, c)
	}
}

func squaredDistancesScalar[T float](dst, rows, columns []T) {
	// A compiler might fuse the products in some columns only.
	square := func(x T) T { return T(x * x) } //nolint:unconvert // the conversion forbids fusing
	for i := range len(dst) / 4 {
		var a, b, c, d T
		for k, y := i, columns; len(y) >= 4; k, y = k+4, y[4:] {
			x := rows[k]
			a, b, c, d = a+square(x-y[0]), b+square(x-y[1]), c+square(x-y[2]), d+square(x-y[3])
		}
		dst[4*i], dst[4*i+1], dst[4*i+2], dst[4*i+3] = a, b, c, d
	}
}

func swapCostsScalar(joined, losses, strip, near, far []float64, owner []int) {
	for i, m := range owner {
		loss := losses[32*m:][:32]
		for c, d := range strip[32*i:][:32] {
			kept := min(d, near[i])
			joined[c] += kept
			loss[c] += min(d, far[i]) - kept
		}
	}
}

// allBelow reports whether every index is from 0 to n − 1.
func allBelow(indices []int, n int) bool {
	for _, i := range indices {
		if uint(i) >= uint(n) {
			return false
		}
	}
	return true
}
