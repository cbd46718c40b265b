package asm

import "image/color"

func widenScalar[T float](dst []T, src []byte, rows, width, dstStride, srcStride int) {
	for r := range rows {
		to := dst[r*dstStride:][:width]
		for i, v := range src[r*srcStride:][:width] {
			to[i] = T(v)
		}
	}
}

// toByte rounds by adding the number just below ½: with ½ itself, that number
// would be rounded up to 1.
func toByte[T float](x T) byte {
	switch {
	case x >= 255:
		return 255
	case x > 0:
		return byte(float64(x) + (0.5 - 0x1p-54))
	}
	return 0
}

func narrowScalar[T float](dst []byte, src []T, rows, width, dstStride, srcStride int) {
	for r := range rows {
		to := dst[r*dstStride:][:width]
		for i, v := range src[r*srcStride:][:width] {
			to[i] = toByte(v)
		}
	}
}

func widenRGBAScalar[T float](dst []T, src []byte, planes, rows, width, planeStride, dstStride, srcStride int) T {
	least := byte(255)
	for r := range rows {
		to, from := dst[r*dstStride:], src[r*srcStride:][:4*width]
		for i := range width {
			for c, v := range from[4*i:][:planes] {
				to[c*planeStride+i] = T(v)
			}
			least = min(least, from[4*i+3])
		}
	}
	return T(least)
}

func narrowRGBAScalar[T float](dst []byte, src []T, planes, rows, width, planeStride, dstStride, srcStride int) {
	for r := range rows {
		to, from := dst[r*dstStride:][:4*width], src[r*srcStride:]
		for i := range width {
			to[4*i+3] = 255
			for c := range planes {
				to[4*i+c] = toByte(from[c*planeStride+i])
			}
		}
	}
}

func widenYCbCrScalar[T float](dst []T, y, cb, cr []byte, width, planeStride int) {
	for i := range width {
		r, g, b := color.YCbCrToRGB(y[i], cb[i], cr[i])
		dst[i], dst[planeStride+i], dst[2*planeStride+i] = T(r), T(g), T(b)
	}
}

// addFixed adds ⌊tap·src[i]·2^shift/2¹⁵ + ½⌋ to sums[i].
func addFixed[E byte | int16](sums []int16, src []E, tap int16, shift int) {
	for i, v := range src[:len(sums)] {
		sums[i] += int16((int32(tap)<<shift*int32(v) + 1<<14) >> 15)
	}
}

func blurColumnsScalar(dst []int16, src []byte, taps []int16, width, dstStride, srcStride int) {
	for r := range 4 {
		sums := dst[r*dstStride:][:width]
		clear(sums)
		for k := range len(taps) / 2 {
			addFixed(sums, src[(r+k)*srcStride:], taps[2*k], 7)
		}
	}
}

func blurRowsScalar(dst []byte, src, taps []int16, step, rows, width, dstStride, srcStride int) {
	for r := range rows {
		for first := 0; first < width; first += 256 {
			sums := make([]int16, 256)[:min(256, width-first)]
			for k := range len(taps) / 2 {
				addFixed(sums, src[r*srcStride+k*step+first:], taps[2*k], 0)
			}
			for i, sum := range sums {
				dst[r*dstStride+first+i] = byte((sum + 64) >> 7)
			}
		}
	}
}
