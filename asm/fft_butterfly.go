package asm

import (
	"math"

	"github.com/simdist/simdist/internal/base/butterfly"
)

// A number is a complex number whose parts generic code can reach.
type number[T float] struct{ re, im T }

func numberAt[T float](x []T, i int) number[T] { return number[T]{x[i], x[i+1]} }

func (a number[T]) put(x []T, i int)            { x[i], x[i+1] = a.re, a.im }
func (a number[T]) plus(b number[T]) number[T]  { return number[T]{a.re + b.re, a.im + b.im} }
func (a number[T]) minus(b number[T]) number[T] { return number[T]{a.re - b.re, a.im - b.im} }
func (a number[T]) scaled(c T) number[T]        { return number[T]{c * a.re, c * a.im} }
func (a number[T]) conjugate() number[T]        { return number[T]{a.re, -a.im} }

// timesI returns sign·i·a.
func (a number[T]) timesI(sign T) number[T] { return number[T]{-sign * a.im, sign * a.re} }

func (a number[T]) times(b number[T]) number[T] {
	return number[T]{a.re*b.re - a.im*b.im, a.re*b.im + a.im*b.re}
}

// operands has room for the inputs or outputs of any butterfly.
type operands[T float] [butterfly.MaxRadix]number[T]

// smallRoots[n][k] is exp(2πi·k/n), for each radix n.
var smallRoots = func() (roots [butterfly.MaxRadix + 1]operands[float64]) {
	for _, n := range butterfly.Radices() {
		for k := range n/2 + 1 {
			sin, cos := math.Sincos(2 * math.Pi * float64(k) / float64(n))
			roots[n][(n-k)%n], roots[n][k] = number[float64]{cos, -sin}, number[float64]{cos, sin}
		}
	}
	return roots
}()

func dft4[T float](a, b, c, d number[T], sign T) (_, _, _, _ number[T]) {
	a, c, b, d = a.plus(c), a.minus(c), b.plus(d), b.minus(d).timesI(sign)
	return a.plus(b), c.plus(d), a.minus(b), c.minus(d)
}

// smallDFT transforms the first n numbers of x in place.
func smallDFT[T float](x *operands[T], n int, sign T) {
	switch n {
	case 2:
		x[0], x[1] = x[0].plus(x[1]), x[0].minus(x[1])
	case 4:
		x[0], x[1], x[2], x[3] = dft4(x[0], x[1], x[2], x[3], sign)
	case 8:
		e0, e1, e2, e3 := dft4(x[0], x[2], x[4], x[6], sign)
		o0, o1, o2, o3 := dft4(x[1], x[3], x[5], x[7], sign)
		o1, o2, o3 = o1.plus(o1.timesI(sign)).scaled(math.Sqrt2/2), o2.timesI(sign), o3.timesI(sign).minus(o3).scaled(math.Sqrt2/2)
		x[0], x[1], x[2], x[3] = e0.plus(o0), e1.plus(o1), e2.plus(o2), e3.plus(o3)
		x[4], x[5], x[6], x[7] = e0.minus(o0), e1.minus(o1), e2.minus(o2), e3.minus(o3)
	case 3, 5, 7, 9, 15:
		oddDFT(x, n, sign)
	case 6, 10, 12, 14, 16, 20, 32:
		evenDFT(x, n, sign)
	}
}

// evenDFT is one step of decimation in time.
func evenDFT[T float](x *operands[T], n int, sign T) {
	var even, odd operands[T]
	for k := range n / 2 {
		even[k], odd[k] = x[2*k], x[2*k+1]
	}
	smallDFT(&even, n/2, sign)
	smallDFT(&odd, n/2, sign)
	for k, root := range smallRoots[n][:n/2] {
		y := odd[k].times(number[T]{T(root.re), sign * T(root.im)})
		x[k], x[k+n/2] = even[k].plus(y), even[k].minus(y)
	}
}

func oddDFT[T float](y *operands[T], n int, sign T) {
	var x [15]number[T]
	copy(x[:], y[:n])
	y[0] = sumsAndDifferences(x[:n], sign)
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

// sumsAndDifferences replaces x[j] and x[n − j] with their sum and their difference
// times sign·i, which real coefficients then turn into outputs. It returns the total.
func sumsAndDifferences[T float](x []number[T], sign T) number[T] {
	total := x[0]
	for j, k := 1, len(x)-1; j < k; j, k = j+1, k-1 {
		x[j], x[k] = x[j].plus(x[k]), x[j].minus(x[k]).timesI(sign)
		total = total.plus(x[j])
	}
	return total
}
