package asm

import (
	"math"
	"unsafe"

	"github.com/simdist/simdist/internal/isa"
)

// FFTWidestRadix returns the largest power of two that FFTPass and FFTTurn take
// as a radix: AVX2 has too few registers for 16.
func FFTWidestRadix(set isa.Set) int {
	if kind := set.Kind(); kind == isa.AVX512 || kind == isa.NEON {
		return 16
	}
	return 8
}

// FFTShortRadix returns the radix of FFTShort's first pass.
func FFTShortRadix(n int) int {
	if n < 64 {
		return 4
	}
	return 8
}

// An FFTWalk is the loops of a pass. It has a butterfly for each block b, group
// g and complex number i within Width reals, whose input k starts at
// src[b·SrcBlock + g·SrcGroup + k·SrcLeg + 2i]. The outputs lie likewise in dst.
type FFTWalk struct {
	Radix, Blocks, Groups, Width int
	DstBlock, DstGroup, DstLeg   int
	SrcBlock, SrcGroup, SrcLeg   int
}

const walkLen = 10

// Ints returns w as the kernels take it.
func (w *FFTWalk) Ints() []int { return (*[walkLen]int)(unsafe.Pointer(w))[:] }

func walkOf(ints []int) *FFTWalk { return (*FFTWalk)(unsafe.Pointer((*[walkLen]int)(ints))) }

// fits reports whether w takes whole vectors, and stays within slices of the
// given lengths.
func (w *FFTWalk) fits(dst, src, twiddles, lanes int) bool {
	k, b, g := w.Radix-1, w.Blocks-1, w.Groups-1
	return k|b|g|(w.Width-1)|w.DstBlock|w.DstGroup|w.DstLeg|w.SrcBlock|w.SrcGroup|w.SrcLeg >= 0 &&
		w.Width&(lanes-1) == 0 && (w.Width|w.DstLeg|w.SrcLeg)&1 == 0 &&
		dst >= b*w.DstBlock+g*w.DstGroup+k*w.DstLeg+w.Width &&
		src >= b*w.SrcBlock+g*w.SrcGroup+k*w.SrcLeg+w.Width &&
		(twiddles == 0 || twiddles >= 2*w.Groups*k)
}

// A number is a complex number whose parts generic code can reach.
type number[T float] struct{ re, im T }

func numberAt[T float](x []T, i int) number[T] { return number[T]{x[i], x[i+1]} }

func (a number[T]) put(x []T, i int)            { x[i], x[i+1] = a.re, a.im }
func (a number[T]) plus(b number[T]) number[T]  { return number[T]{a.re + b.re, a.im + b.im} }
func (a number[T]) minus(b number[T]) number[T] { return number[T]{a.re - b.re, a.im - b.im} }
func (a number[T]) scaled(c T) number[T]        { return number[T]{c * a.re, c * a.im} }
func (a number[T]) conjugate() number[T]        { return number[T]{a.re, -a.im} }

// turned returns sign·i·a.
func (a number[T]) turned(sign T) number[T] { return number[T]{-sign * a.im, sign * a.re} }

func (a number[T]) times(b number[T]) number[T] {
	return number[T]{a.re*b.re - a.im*b.im, a.re*b.im + a.im*b.re}
}

// smallRoots[n][k] is exp(2πi·k/n).
var smallRoots = func() (roots [9][8]number[float64]) {
	for n := 1; n < len(roots); n++ {
		for k := range n/2 + 1 {
			sin, cos := math.Sincos(2 * math.Pi * float64(k) / float64(n))
			roots[n][(n-k)%n], roots[n][k] = number[float64]{cos, -sin}, number[float64]{cos, sin}
		}
	}
	return roots
}()

func dft4[T float](a, b, c, d number[T], sign T) (_, _, _, _ number[T]) {
	a, c, b, d = a.plus(c), a.minus(c), b.plus(d), b.minus(d).turned(sign)
	return a.plus(b), c.plus(d), a.minus(b), c.minus(d)
}

// smallDFT transforms the first n numbers of x in place.
func smallDFT[T float](x *[8]number[T], n int, sign T) {
	switch n {
	case 2:
		x[0], x[1] = x[0].plus(x[1]), x[0].minus(x[1])
	case 4:
		x[0], x[1], x[2], x[3] = dft4(x[0], x[1], x[2], x[3], sign)
	case 8:
		e0, e1, e2, e3 := dft4(x[0], x[2], x[4], x[6], sign)
		o0, o1, o2, o3 := dft4(x[1], x[3], x[5], x[7], sign)
		o1, o2, o3 = o1.plus(o1.turned(sign)).scaled(math.Sqrt2/2), o2.turned(sign), o3.turned(sign).minus(o3).scaled(math.Sqrt2/2)
		x[0], x[1], x[2], x[3] = e0.plus(o0), e1.plus(o1), e2.plus(o2), e3.plus(o3)
		x[4], x[5], x[6], x[7] = e0.minus(o0), e1.minus(o1), e2.minus(o2), e3.minus(o3)
	default:
		oddDFT(x, n, sign)
	}
}

func oddDFT[T float](y *[8]number[T], n int, sign T) {
	x := *y
	y[0] = fold(x[:n], sign)
	for k := 1; 2*k < n; k++ {
		cos, sin := x[0], number[T]{}
		for j, jk := 1, k; 2*j < n; j++ {
			root := smallRoots[n][jk]
			cos, sin = cos.plus(x[j].scaled(T(root.re))), sin.plus(x[n-j].scaled(T(root.im)))
			if jk += k; jk >= n {
				jk -= n
			}
		}
		y[k], y[n-k] = cos.plus(sin), cos.minus(sin)
	}
}

// fold replaces x[j] and x[n − j] with their sum and their difference times
// sign·i, which real coefficients then turn into outputs. It returns the total.
func fold[T float](x []number[T], sign T) number[T] {
	total := x[0]
	for j, k := 1, len(x)-1; j < k; j, k = j+1, k-1 {
		x[j], x[k] = x[j].plus(x[k]), x[j].minus(x[k]).turned(sign)
		total = total.plus(x[j])
	}
	return total
}

// numbers views x as complex numbers.
func numbers[T float](x []T) []number[T] {
	return unsafe.Slice((*number[T])(unsafe.Pointer(unsafe.SliceData(x))), len(x)/2)
}

// eachButterfly calls do with the outputs, inputs and twiddles of each butterfly
// of a walk.
func eachButterfly[T float](dst, src, twiddles []T, w *FFTWalk, do func(to, from, twiddles []number[T])) {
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
	var x [8]number[T]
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
	var x [8]number[T]
	for k := range radix {
		x[k] = numberAt(src, 2*k*columns)
	}
	smallDFT(&x, radix, sign)
	x[0].scaled(scale).put(dst, 0)
	for k := 1; k < radix; k++ {
		x[k].times(numberAt(twiddles, 2*k-2)).put(dst, 2*k)
	}
}

// sixteenths[k] is exp(2πi·k/16).
var sixteenths = func() (roots [8]number[float64]) {
	for k := range roots {
		roots[k].im, roots[k].re = math.Sincos(math.Pi / 8 * float64(k))
	}
	return roots
}()

func fftShortScalar[T float](dst, src, work, twiddles []T, n, rows, dstPitch, srcPitch, workPitch int, sign, scale T) {
	for i := range rows {
		shortRow(dst[i*dstPitch:], src[i*srcPitch:], work[i*workPitch:], twiddles, n, sign, scale)
	}
}

func shortRow[T float](dst, src, work, twiddles []T, n int, sign, scale T) {
	radix := FFTShortRadix(n)
	rows := n / radix
	for j := range rows {
		turnColumn(work[2*j*radix:], src[2*j:], twiddles[2*j*(radix-1):], radix, rows, sign, scale)
	}
	for i := 0; i < 2*radix; i += 2 {
		var even, odd [8]number[T]
		for k := range rows / 2 {
			even[k], odd[k] = numberAt(work, i+4*k*radix), numberAt(work, i+(4*k+2)*radix)
		}
		smallDFT(&even, rows/2, sign)
		smallDFT(&odd, rows/2, sign)
		for k := range rows / 2 {
			root := sixteenths[k*16/rows]
			x := odd[k].times(number[T]{T(root.re), sign * T(root.im)})
			even[k].plus(x).put(dst, i+2*k*radix)
			even[k].minus(x).put(dst, i+(2*k+rows)*radix)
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

func complexProductScalar[T float](dst, x, y []T) {
	for i := 0; i < len(dst); i += 2 {
		numberAt(x, i).times(numberAt(y, i)).put(dst, i)
	}
}
