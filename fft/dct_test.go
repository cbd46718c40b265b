package fft_test

import (
	"math"
	"slices"
	"testing"

	"gonum.org/v1/gonum/floats"

	"github.com/simdist/simdist/fft"
	"github.com/simdist/simdist/internal/base/isa"
	"github.com/simdist/simdist/internal/base/testkit"
	"github.com/simdist/simdist/internal/base/testkit/dft"
)

func newDCTPlan[T float32 | float64](t *testing.T, options fft.DCTOptions, shape []int, axes ...int) *fft.DCTPlan[T] {
	t.Helper()
	plan, err := fft.NewDCTPlanAlong[T](options, shape, axes...)
	if err != nil {
		t.Fatal(err)
	}
	return plan
}

// The values are those of scipy.fft.dctn and idctn.
func TestDCTAgainstSciPy(t *testing.T) {
	x := []float64{3, 1, 4, 1, 5, 9}
	for _, c := range []struct {
		options          fft.DCTOptions
		axes             []int
		forward, inverse []float64
	}{
		{
			fft.DCTOptions{}, []int{0, 1},
			[]float64{92, -31.1769145362, 10, -19.7989898732, 17.1464281995, 7.07106781187},
			[]float64{1.46340146438, -1.21006794001, 0.298443170927, -0.735730563753, 0.793401273348, 0.140552595109},
		},
		{
			fft.DCTOptions{Type: 2}, []int{1},
			[]float64{16, -1.73205080757, 5, 30, -13.8564064606, -1.7763568394e-15},
			[]float64{1.45534180126, -0.833333333333, 0.877991532072, 3.11004233964, -2.83333333333, 0.223290993693},
		},
		{
			fft.DCTOptions{Type: 2, Orthonormal: true}, []int{0, 1},
			[]float64{9.38971068067, -4.5, 1.44337567297, -2.85773803325, 3.5, 1.44337567297},
			[]float64{8.38576991159, -5.87256033761, 2.38576991159, -2.62687909205, 3.70324792688, 1.37312090795},
		},
		{
			fft.DCTOptions{Type: 2, Orthonormal: true}, []int{1},
			[]float64{4.61880215352, -0.707106781187, 2.04124145232, 8.66025403784, -5.65685424949, 0},
			[]float64{4.07215075061, -1.53393551614, 2.65793718824, 7.7871187893, -6.77111895916, 0.716050977432},
		},
		{
			fft.DCTOptions{Type: 3}, []int{0, 1},
			[]float64{35.1216351452, -29.0416305603, 7.16263610225, -17.6575335301, 19.0416305603, 3.37326228262},
			[]float64{3.83333333333, -1.29903810568, 0.416666666667, -0.824957911384, 0.714434508312, 0.294627825494},
		},
		{
			fft.DCTOptions{Type: 3}, []int{1},
			[]float64{8.73205080757, -5, 5.26794919243, 18.6602540378, -17, 1.33974596216},
			[]float64{2.66666666667, -0.288675134595, 0.833333333333, 5, -2.30940107676, -2.22044604925e-16},
		},
		{
			fft.DCTOptions{Type: 3, Orthonormal: true}, []int{1},
			[]float64{4.07215075061, -1.53393551614, 2.65793718824, 7.7871187893, -6.77111895916, 0.716050977432},
			[]float64{4.61880215352, -0.707106781187, 2.04124145232, 8.66025403784, -5.65685424949, 0},
		},
	} {
		plan, forward, inverse := newDCTPlan[float64](t, c.options, []int{2, 3}, c.axes...), make([]float64, 6), make([]float64, 6)
		plan.Forward(forward, x)
		plan.Inverse(inverse, x)
		if !floats.EqualApprox(forward, c.forward, 1e-10) || !floats.EqualApprox(inverse, c.inverse, 1e-10) {
			t.Errorf("%+v along %v gave %v and %v, want %v and %v", c.options, c.axes, forward, inverse, c.forward, c.inverse)
		}
	}
}

// A cosineExample is the real part of an example, with its transform by the definition.
type cosineExample struct {
	example
	options fft.DCTOptions
	want    []complex128
}

func newCosineExample(c example, options fft.DCTOptions) cosineExample {
	x := c.real
	for _, axis := range c.axes {
		n, stride, y := c.shape[axis], product(c.shape[axis+1:]), make([]complex128, len(x))
		roots, terms, ones := dft.Roots(4*n), make([]complex128, n), slices.Repeat([]complex128{1}, n)
		for i := range y {
			to := i / stride % n
			for from := range terms {
				k, j := to, from
				if options.Type == 3 {
					k, j = from, to
				}
				weight := 2.0
				if options.Orthonormal {
					weight = math.Sqrt(float64(min(k+1, 2)) / float64(n))
				} else if options.Type == 3 && k == 0 {
					weight = 1
				}
				terms[from] = x[i+(from-to)*stride] * complex(weight*real(roots[k*(2*j+1)%(4*n)]), 0)
			}
			y[i] = dft.Bin(terms, 1, 0, ones)
		}
		x = y
	}
	return cosineExample{c, options, x}
}

func (c cosineExample) check(t *testing.T, offset int) {
	t.Helper()
	checkDCT[float32](t, c, offset)
	checkDCT[float64](t, c, offset)
}

func checkDCT[T float32 | float64](t *testing.T, c cosineExample, offset int) {
	t.Helper()
	plan := newDCTPlan[T](t, c.options, c.shape, c.axes...)
	x, y := guarded[T, T](t, len(c.real), offset), guarded[T, T](t, len(c.real), offset)
	for i, v := range c.real {
		x[i] = T(real(v))
	}
	expect := func(what string, want []complex128) {
		t.Helper()
		got := make([]complex128, len(y))
		for i, v := range y {
			got[i] = complex(float64(v), 0)
		}
		if e, bound := dft.RelativeError(got, want), 2*dft.Bound[T](c.shape...); !(e <= bound) {
			t.Errorf("%v, %T, %+v of %v along %v: %s is off by %.3g, want at most %.3g",
				isa.Selected(), T(0), c.options, c.shape, c.axes, what, e, bound)
		}
	}
	plan.Forward(y, x)
	expect("Forward", c.want)
	plan.Inverse(y, y)
	expect("Inverse in place", c.real)
}

func TestDCTAgainstItsDefinition(t *testing.T) {
	examples := []example{
		newExample(1, 0, []int{8}), newExample(1, 40, []int{8, 8}), newExample(2, 19, []int{72}), newExample(3, 1, []int{75, 20}),
		newExample(4, 2, []int{70, 3}, 0), newExample(5, 1, []int{3, 18, 5}, 1), newExample(6, 1, []int{2, 1, 3}, 2, 0, 1),
	}
	for n := 1; n <= 101; n++ {
		if !testing.Short() || n%9 < 2 {
			examples = append(examples, newExample(7, 1+n%2, []int{n}))
		}
	}
	if !testing.Short() {
		examples = append(examples, newExample(8, 1, []int{1024}), newExample(9, 1, []int{80, 70}, 0), newExample(10, 1, []int{8, 600}, 0))
	}
	var all []cosineExample
	for i, c := range examples {
		for _, kind := range []int{2, 3} {
			all = append(all, newCosineExample(c, fft.DCTOptions{Type: kind, Orthonormal: (i/2+kind)%2 == 0}))
		}
	}
	testkit.EachISA(t, func(t *testing.T, _ isa.Set) {
		for i, c := range all {
			c.check(t, i/4%2)
		}
	})
}
