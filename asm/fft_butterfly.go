package asm

import "math"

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

// smallRoots[n][k] is exp(2πi·k/n), for the radices that need them.
var smallRoots = func() (roots [17][16]number[float64]) {
	for _, n := range []int{3, 5, 7, 16} {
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
func smallDFT[T float](x *[16]number[T], n int, sign T) {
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
	case 16:
		dft16(x, sign)
	default:
		oddDFT(x, n, sign)
	}
}

func dft16[T float](x *[16]number[T], sign T) {
	var even, odd [16]number[T]
	for k := range 8 {
		even[k], odd[k] = x[2*k], x[2*k+1]
	}
	smallDFT(&even, 8, sign)
	smallDFT(&odd, 8, sign)
	for k, root := range smallRoots[16][:8] {
		y := odd[k].times(number[T]{T(root.re), sign * T(root.im)})
		x[k], x[k+8] = even[k].plus(y), even[k].minus(y)
	}
}

func oddDFT[T float](y *[16]number[T], n int, sign T) {
	x := [7]number[T](y[:])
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
