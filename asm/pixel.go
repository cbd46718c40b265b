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
