package asm

import (
	"math"

	"github.com/simdist/simdist/internal/base/isa"
)

// holds reports whether n elements hold rows of the given width and stride.
func holds(n, rows, width, stride int) bool {
	return rows > 0 && width > 0 && stride >= 0 && n >= width && (rows-1)*stride <= n-width
}

// farthest returns the greatest offset, or more than any slice holds if one is
// negative.
func farthest(offsets []int) int {
	var most uint
	for _, offset := range offsets {
		most = max(most, uint(offset))
	}
	return int(min(most, math.MaxInt))
}

// weightedSums stores the sum of weights[k]·src[offset(k) + i] in dst[i].
func weightedSums[T float](dst, src, weights []T, offset func(k int) int) {
	clear(dst)
	k := 0
	for ; k+2 <= len(weights); k += 2 {
		u, v, x, y := weights[k], weights[k+1], src[offset(k):][:len(dst)], src[offset(k+1):][:len(dst)]
		for i := range dst {
			dst[i] = dst[i] + u*x[i] + v*y[i]
		}
	}
	if k < len(weights) {
		u, x := weights[k], src[offset(k):][:len(dst)]
		for i := range dst {
			dst[i] += u * x[i]
		}
	}
}

func filterScalar[T float](dst, src, taps []T, offsets []int, rows, width, dstStride, srcStride int) {
	for r := range rows {
		weightedSums(dst[r*dstStride:][:width], src[r*srcStride:], taps, func(k int) int { return offsets[k] })
	}
}

func filterColumnsScalar[T float](dst, src, _, taps []T, width, dstStride, srcStride int) {
	for r := range 4 {
		weightedSums(dst[r*dstStride:][:width], src[r*srcStride:], taps, func(k int) int { return k * srcStride })
	}
}

func gemmScalar[T float](dst, weights, src []T, rows, depth, width, dstStride, weightStride, srcStride int) {
	for r := range rows {
		weightedSums(dst[r*dstStride:][:width], src, weights[r*weightStride:][:depth], func(k int) int { return k * srcStride })
	}
}

func flushed[T float](x, floor T) T {
	if math.Abs(float64(x)) < float64(floor) {
		return 0
	}
	return x
}

func recurScalar[T float](dst, src, state []T, rows, width, srcStride int, gain, decay, floor T) {
	state = state[:width]
	for r := range rows {
		to, from := dst[r*width:][:width], src[r*srcStride:][:width]
		for i, y := range state {
			y = flushed(gain*from[i]+decay*y, floor)
			to[i], state[i] = y, y
		}
	}
}

func recurRowScalar[T float](dst, src []T, state, gain, decay, floor T) {
	for i, x := range src[:len(dst)] {
		state = flushed(gain*x+decay*state, floor)
		dst[i] = state
	}
}

func transposeScalar[T float](dst, src []T, rows, width, dstStride, srcStride int) {
	for r := range rows {
		for i, v := range src[r*srcStride:][:width] {
			dst[i*dstStride+r] = v
		}
	}
}

// TransposeAny is Transpose for any number of rows and columns.
func TransposeAny[T float](set isa.Set, dst, src []T, rows, width, dstStride, srcStride int) {
	lanes := isa.Lanes[T](set)
	if rows < lanes || width < lanes {
		transposeScalar(dst, src, rows, width, dstStride, srcStride)
		return
	}
	// What is left over is covered by squares that overlap the others.
	parts := func(n int) [2][2]int {
		return [2][2]int{{0, n &^ (lanes - 1)}, {n - lanes, min(n&(lanes-1), 1) * lanes}}
	}
	for _, r := range parts(rows) {
		for _, c := range parts(width) {
			if r[1] > 0 && c[1] > 0 {
				Transpose(set, dst[c[0]*dstStride+r[0]:], src[r[0]*srcStride+c[0]:], r[1], c[1], dstStride, srcStride)
			}
		}
	}
}
