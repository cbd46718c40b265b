package asm

import "math"

func centerScalar[T float](dst, x, origin []T, scale T) (sum T) {
	for i := range dst {
		dst[i] = (x[i] - origin[i]) * scale
		sum += dst[i] * dst[i]
	}
	return sum
}

func prefetchScalar[T float]([]T) {}

func packBFloat16Scalar(high, low []float32) (lost float32) {
	rounded := func(x float32, rest uint32) uint32 {
		if -0x1p-40 < x && x < 0x1p-40 {
			x = 0x1p-40
		}
		return (math.Float32bits(x) + 0x8000 - rest) >> 16
	}
	for i := range high {
		x, y := high[i], low[i]
		bits := rounded(y, 0)
		high[i], low[i] = math.Float32frombits(rounded(x, bits)<<16|bits), math.Float32frombits(bits<<16)
		lost += (high[i]-x)*(high[i]-x) + (low[i]-y)*(low[i]-y)
	}
	return lost
}

func candidatesScalar(sums []float32, hits []int, queries, limits, starts, panel []float32, slack float32) (found int) {
	const run = 128
	low := func(word float32) float32 { return math.Float32frombits(math.Float32bits(word) << 16) }
	n, depth := len(limits)/2, len(panel)/3*2
	rows := min(n, 3)
	for i := range n {
		row, k := [3]float32(starts), i/rows*rows*depth+i%rows
		for at := 0; at < len(panel); at += 3 * run {
			var a, b, c float32
			for words := panel[at:min(at+3*run, len(panel))]; len(words) >= 3; k, words = k+2*rows, words[3:] {
				even, odd := queries[k], queries[k+rows]
				a += even*words[0] + odd*low(words[0])
				b += even*words[1] + odd*low(words[1])
				c += even*words[2] + odd*low(words[2])
			}
			row = [3]float32{row[0] + a, row[1] + b, row[2] + c}
		}
		reach, set := limits[2*i]+slack, 0
		for j, sum := range row {
			if sum < reach*reach-limits[2*i+1] {
				set |= 1 << j
			}
		}
		if set != 0 {
			copy(sums[3*found:], row[:])
			hits[2*found], hits[2*found+1] = i, set
			found++
		}
	}
	return found
}
