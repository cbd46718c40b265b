package asm

import (
	"math/bits"
	"unsafe"

	"github.com/simdist/simdist/internal/base/butterfly"
	"github.com/simdist/simdist/internal/base/isa"
)

// FFTWidestRadix returns the largest power of two that FFTPass and FFTTurn take
// as a radix: AVX2 has too few registers for 16.
func FFTWidestRadix(set isa.Set) int {
	if kind := set.Kind(); kind == isa.AVX512 || kind == isa.NEON {
		return 16
	}
	return 8
}

// FFTShortRadix returns the radix of FFTShort's first pass: the largest power of
// two up to √n.
func FFTShortRadix(_ isa.Set, n int) int { return 1 << ((bits.Len(uint(n)) - 1) / 2) }

func walkOf(ints []int) *butterfly.Walk { return butterfly.Of(ints) }

// numbers views x as complex numbers.
func numbers[T float](x []T) []number[T] {
	return unsafe.Slice((*number[T])(unsafe.Pointer(unsafe.SliceData(x))), len(x)/2)
}

// eachButterfly calls do with the outputs, inputs and twiddles of each butterfly
// of a walk.
func eachButterfly[T float](dst, src, twiddles []T, w *butterfly.Walk, do func(to, from, twiddles []number[T])) {
	for b := range w.Blocks {
		for g := range w.Groups {
			to, from := numbers(dst[b*w.DstBlock+g*w.DstGroup:]), numbers(src[b*w.SrcBlock+g*w.SrcGroup:])
			var own []number[T]
			if len(twiddles) > 0 {
				own = numbers(twiddles)[g*(w.Radix-1):][:w.Radix-1]
			}
			for i := range w.Width / 2 {
				do(to[i:], from[i:], own)
			}
		}
	}
}

// weigh fills x with the inputs of a butterfly, times their twiddles or the scale.
func weigh[T float](x, from, twiddles []number[T], leg int, scale T) {
	if twiddles == nil {
		for k := range x {
			x[k] = from[k*leg].scaled(scale)
		}
		return
	}
	x[0] = from[0]
	for k, w := range twiddles {
		x[k+1] = from[(k+1)*leg].times(w)
	}
}

func fftPassScalar[T float](dst, src, twiddles []T, walk []int, sign, scale T) {
	var x [16]number[T]
	w := walkOf(walk)
	radix, dstLeg, srcLeg := w.Radix, w.DstLeg/2, w.SrcLeg/2
	eachButterfly(dst, src, twiddles, w, func(to, from, twiddles []number[T]) {
		weigh(x[:radix], from, twiddles, srcLeg, scale)
		smallDFT(&x, radix, sign)
		for k, y := range x[:radix] {
			to[k*dstLeg] = y
		}
	})
}

func fftPrimePassScalar[T float](dst, src, twiddles, roots, work []T, walk []int, sign, scale T) {
	w := walkOf(walk)
	n, half, dstLeg := w.Radix, w.Radix/2, w.DstLeg/2
	x := numbers(work)[:n]
	eachButterfly(dst, src, twiddles, w, func(to, from, twiddles []number[T]) {
		weigh(x, from, twiddles, w.SrcLeg/2, scale)
		to[0] = fold(x, sign)
		for k := 1; k <= half; k++ {
			row := numbers(roots)[(k-1)/3*3*half+(k-1)%3:]
			cos, sin := x[0], number[T]{}
			for j := 1; j <= half; j++ {
				root := row[3*(j-1)]
				cos, sin = cos.plus(x[j].scaled(root.re)), sin.plus(x[n-j].scaled(root.im))
			}
			to[k*dstLeg], to[(n-k)*dstLeg] = cos.plus(sin), cos.minus(sin)
		}
	})
}

func fftTurnScalar[T float](dst, src, twiddles []T, places []int, radix, columns int, sign T) {
	for j, place := range places {
		turnColumn(dst[place:], src[2*j:], twiddles[2*j*(radix-1):], radix, columns, sign, 1)
	}
}

func turnColumn[T float](dst, src, twiddles []T, radix, columns int, sign, scale T) {
	var x [16]number[T]
	for k := range radix {
		x[k] = numberAt(src, 2*k*columns)
	}
	smallDFT(&x, radix, sign)
	x[0].scaled(scale).put(dst, 0)
	for k := 1; k < radix; k++ {
		x[k].times(numberAt(twiddles, 2*k-2)).put(dst, 2*k)
	}
}

func fftShortScalar[T float](dst, src, work, twiddles []T, n, rows, dstPitch, srcPitch, workPitch int, sign, scale T) {
	for i := range rows {
		shortRow(dst[i*dstPitch:], src[i*srcPitch:], work[i*workPitch:], twiddles, n, sign, scale)
	}
}

func shortRow[T float](dst, src, work, twiddles []T, n int, sign, scale T) {
	radix := FFTShortRadix(isa.Set{}, n)
	rows := n / radix
	for j := range rows {
		turnColumn(work[2*j*radix:], src[2*j:], twiddles[2*j*(radix-1):], radix, rows, sign, scale)
	}
	pass := butterfly.Walk{Radix: rows, Blocks: 1, Groups: 1, Width: 2 * radix, DstLeg: 2 * radix, SrcLeg: 2 * radix}
	fftPassScalar(dst, work, nil, pass.Ints(), sign, 1)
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

func complexProductScalar[T float](dst, x, y []T) {
	for i := 0; i < len(dst); i += 2 {
		numberAt(x, i).times(numberAt(y, i)).put(dst, i)
	}
}
