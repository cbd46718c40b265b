package asm

import (
	"unsafe"

	"github.com/simdist/simdist/internal/base/butterfly"
)

func walkOf(ints []int) *butterfly.Walk { return butterfly.Of(ints) }

func isRadix(radix int) bool { return butterfly.Exists(radix) }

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

// weigh fills x with the inputs of a butterfly, times their twiddles if there are any.
func weigh[T float](x, from, twiddles []number[T], leg int) {
	if twiddles == nil {
		for k := range x {
			x[k] = from[k*leg]
		}
		return
	}
	x[0] = from[0]
	for k, w := range twiddles {
		x[k+1] = from[(k+1)*leg].times(w)
	}
}

func fftPassScalar[T float](dst, src, twiddles []T, walk []int, sign T) {
	var x operands[T]
	w := walkOf(walk)
	radix, dstLeg, srcLeg := w.Radix, w.DstLeg/2, w.SrcLeg/2
	eachButterfly(dst, src, twiddles, w, func(to, from, twiddles []number[T]) {
		weigh(x[:radix], from, twiddles, srcLeg)
		smallDFT(&x, radix, sign)
		for k, y := range x[:radix] {
			to[k*dstLeg] = y
		}
	})
}

func fftPrimePassScalar[T float](dst, src, twiddles, roots, work []T, walk []int, sign T) {
	w := walkOf(walk)
	n, half, dstLeg := w.Radix, w.Radix/2, w.DstLeg/2
	x := numbers(work)[:n]
	eachButterfly(dst, src, twiddles, w, func(to, from, twiddles []number[T]) {
		weigh(x, from, twiddles, w.SrcLeg/2)
		to[0] = sumsAndDifferences(x, sign)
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

func fftScaleScalar[T float](dst, src []T, rows, width, dstPitch, srcPitch int, scale T) {
	for i := range rows {
		for j, x := range src[i*srcPitch:][:width] {
			dst[i*dstPitch+j] = scale * x
		}
	}
}

func complexProductScalar[T float](dst, x, y []T) {
	for i := 0; i < len(dst); i += 2 {
		numberAt(x, i).times(numberAt(y, i)).put(dst, i)
	}
}
