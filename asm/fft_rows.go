package asm

import "github.com/simdist/simdist/internal/base/butterfly"

func fftTransposingPassScalar[T float](dst, src, twiddles []T, places []int, radix, rows, dstPitch, srcPitch int, sign, scale T) {
	var x operands[T]
	for i := range rows {
		for j, place := range places {
			weigh(x[:radix], numbers(src[i*srcPitch+2*j:]), nil, len(places))
			smallDFT(&x, radix, sign)
			weigh(numbers(dst[i*dstPitch+place:])[:radix], x[:], numbers(twiddles)[j*(radix-1):][:radix-1], 1)
			x[0].scaled(scale).put(dst, i*dstPitch+place)
		}
	}
}

func fftShortScalar[T float](dst, src, twiddles []T, n, rows, dstPitch, srcPitch int, sign, scale T) {
	var (
		x    operands[T]
		work [butterfly.MaxShort]number[T]
	)
	radix := butterfly.ShortRadix(n)
	columns := n / radix
	for i := range rows {
		to, from, w := numbers(dst[i*dstPitch:]), numbers(src[i*srcPitch:]), twiddles
		for j := range columns {
			weigh(x[:radix], from[j:], nil, columns)
			smallDFT(&x, radix, sign)
			work[j*radix] = x[0].scaled(scale)
			for k := 1; k < radix; k++ {
				work[j*radix+k], w = x[k].times(number[T]{w[0], w[3]}), w[4:]
			}
		}
		for k := range radix {
			weigh(x[:columns], work[k:], nil, radix)
			smallDFT(&x, columns, sign)
			for j, y := range x[:columns] {
				to[j*radix+k] = y
			}
		}
	}
}

func fftRowsScalar[T float](dst, src []T, radix, rows, dstPitch, srcPitch int, sign, scale T) {
	var x operands[T]
	for i := range rows {
		copy(x[:radix], numbers(src[i*srcPitch:]))
		smallDFT(&x, radix, sign)
		for k, y := range x[:radix] {
			y.scaled(scale).put(dst, i*dstPitch+2*k)
		}
	}
}

func fftTransposeScalar[T float](dst, src, twiddles, common []T, rows, columns, dstPitch, srcPitch int) {
	for j := range columns {
		for i := range rows {
			x := numberAt(src, i*srcPitch+2*j)
			if len(twiddles) > 0 {
				x = x.times(numberAt(twiddles, 2*(j*rows+i))).times(numberAt(common, 2*i))
			}
			x.put(dst, j*dstPitch+2*i)
		}
	}
}

func fftDenseScalar[T float](dst, src, matrix []T) {
	for k := 0; k < len(dst); k += 2 {
		var sum number[T]
		for j := 0; j < len(src); j += 2 {
			sum = sum.plus(numberAt(src, j).times(numberAt(matrix, j)))
		}
		sum.put(dst, k)
		matrix = matrix[len(src):]
	}
}
