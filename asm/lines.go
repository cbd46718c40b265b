package asm

import "math"

// offsetsWithin reports whether each offset is from 0 to limit.
func offsetsWithin(offsets []int, limit int) bool {
	for _, offset := range offsets {
		if offset < 0 || offset > limit {
			return false
		}
	}
	return true
}

func lineSquaresScalar[T float](dst, x, y, factors []T, lines, width, pitch, xPitch, yPitch, planes, xPlane, yPlane int) {
	for line := range lines {
		sums := dst[line*pitch:][:width]
		clear(sums)
		for k := range planes {
			u, v := x[line*xPitch+k*xPlane:][:width], y[line*yPitch+k*yPlane:][:width]
			factor := factorAt(factors, k)
			for i := range sums {
				difference := (u[i] - v[i]) * factor
				sums[i] += difference * difference
			}
		}
	}
}

func lineProductsScalar[T float](dst, x, y []T, lines, width, pitch, xPitch, yPitch, planes, xPlane, yPlane int) {
	for line := range lines {
		clear(dst[line*pitch:][:width])
	}
	addLineProducts(dst, x, y, lines, width, pitch, xPitch, yPitch, planes, xPlane, yPlane)
}

func addLineProducts[T float](dst, x, y []T, lines, width, pitch, xPitch, yPitch, planes, xPlane, yPlane int) {
	for line := range lines {
		for k := range planes {
			sums, u, v := dst[line*pitch:][:width], x[line*xPitch+k*xPlane:][:width], y[line*yPitch+k*yPlane:][:width]
			for i := range sums {
				sums[i] += u[i] * v[i]
			}
		}
	}
}

func lineSumsScalar[T float](dst, src []T, offsets []int, lines, width, pitch, srcPitch int) {
	for line := range lines {
		sums, terms := dst[line*pitch:][:width], src[line*srcPitch:]
		for i := range sums {
			var sum T
			for _, offset := range offsets {
				sum += terms[i+offset]
			}
			sums[i] = sum
		}
	}
}

func lineCovariancesScalar[T float](dst, src, x, y []T, offsets []int, lines, width, pitch, srcPitch, xPitch, yPitch, xPlane, yPlane int) {
	lineSumsScalar(dst, src, offsets, lines, width, pitch, srcPitch)
	addLineProducts(dst, x, y, lines, width, pitch, xPitch, yPitch, len(offsets)-1, xPlane, yPlane)
}

func lineDistancesScalar[T float](dst, src, x, y []T, lines, width, pitch, srcPitch, xPitch, yPitch, xScales, yScales, fresh int) {
	for line := range lines {
		entries, u, v := dst[line*pitch:][:width], x[line*xPitch:], y[line*yPitch:]
		for i, sum := range src[line*srcPitch:][:width] {
			if fresh > 0 {
				entries[i] = u[i] + v[i]
			}
			if xScales > 0 {
				sum *= -u[xScales+i]
				sum *= v[yScales+i]
			}
			entries[i] += sum
		}
	}
}

func padLinesScalar[T float](dst []T, lines, width int, lane T) {
	for line := 0; line < lines && lane <= 0; line++ {
		dst[(line+1)*width-1] = T(math.Inf(1))
	}
}

func lineGaussiansScalar[T float](rows, columns, tile []T, lines, width, rowPitch, columnPitch int, rate, bias T) {
	for line := range lines {
		for i, entry := range tile[line*width:][:width] {
			term := exp2(rate*entry + bias)
			rows[line*rowPitch+i] += term
			columns[line*columnPitch+i] += term
		}
	}
}
