package fft

import (
	"sync"

	"github.com/simdist/simdist/internal/isa"
)

// A walk is the loops of one pass, in complex numbers.
type walk struct {
	blocks, groups, width int
	dst, src              strides
}

type strides struct{ block, group, leg int }

func widestRadix(isa.Set) int { return 8 }

func primeRoots[T float](radix int) []pair[T] {
	return table[T](1, radix, func(_, k int) complex128 { return root(1, k, radix) })
}

func (a pair[T]) mul(b pair[T]) pair[T] { return pair[T]{a.re*b.re - a.im*b.im, a.re*b.im + a.im*b.re} }

func dft[T float](y, x, roots []pair[T], sign T) {
	for j := range x {
		var sum pair[T]
		for k, v := range x {
			w := roots[j*k%len(x)]
			v = v.mul(pair[T]{w.re, sign * w.im})
			sum = pair[T]{sum.re + v.re, sum.im + v.im}
		}
		y[j] = sum
	}
}

func (p *passes[T]) butterflies(st *stage[T], dst, src []pair[T], w *walk) {
	var x, y [maxPrime]pair[T]
	for b := range w.blocks {
		for g := range w.groups {
			for i := range w.width {
				for k := range st.radix {
					x[k] = src[b*w.src.block+g*w.src.group+k*w.src.leg+i]
					if st.twiddles == nil {
						x[k] = x[k].mul(pair[T]{p.scale, 0})
					} else if k > 0 {
						x[k] = x[k].mul(st.twiddles[g*(st.radix-1)+k-1])
					}
				}
				dft(y[:], x[:st.radix], st.roots, p.sign)
				for k := range st.radix {
					dst[b*w.dst.block+g*w.dst.group+k*w.dst.leg+i] = y[k]
				}
			}
		}
	}
}

var (
	roots64 = primeRoots[float64](8)
)

func (t *turned[T]) turn(dst, src []pair[T]) {
	var x, y, roots [8]pair[T]
	for k := range roots {
		roots[k] = pair[T]{T(roots64[k].re), T(roots64[k].im)}
	}
	for v := 0; v*t.lanes < t.n; v++ {
		for l := range t.lanes {
			j := min(v*t.lanes, t.n-t.lanes) + l
			for k := range x {
				x[k] = src[j+k*t.n]
			}
			dft(y[:], x[:], roots[:], t.sign)
			for k := 1; k < 8; k++ {
				y[k] = y[k].mul(t.twiddles[(v*7+k-1)*t.lanes+l])
			}
			copy(dst[t.places[j]/2:], y[:])
		}
	}
}

func copyRows[T float](_ isa.Set, dst, src matrix[T], rows, width int) {
	for i := range rows {
		copy(dst.row(i, width), src.row(i, width))
	}
}

func transpose[T float](_ isa.Set, dst, src, twiddles matrix[T], rows, columns int) {
	for i := range rows {
		for j, v := range src.row(i, columns) {
			if twiddles.data != nil {
				v = v.mul(twiddles.data[i*twiddles.pitch+j])
			}
			dst.data[j*dst.pitch+i] = v
		}
	}
}

func multiply[T float](_ isa.Set, dst, x, w []pair[T]) {
	for i, v := range x {
		dst[i] = v.mul(w[i])
	}
}

func (r *evenRows[T]) untangle(dst, src matrix[T], rows int) {
	for i := range rows {
		x, y := src.row(i, r.half), dst.row(i, r.half)
		for k := 1; 2*k <= r.half; k++ {
			z, c := x[k], x[r.half-k]
			d := pair[T]{z.re - c.re, z.im + c.im}.mul(r.weights[k-1])
			y[k], y[r.half-k] = pair[T]{c.re + d.re, d.im - c.im}, pair[T]{z.re - d.re, d.im - z.im}
		}
	}
}

type loan[T float] struct{ data *[]float64 }

var pool = sync.Pool{New: func() any { return new([]float64) }}

func borrow[T float](n int) loan[T] {
	data := pool.Get().(*[]float64)
	if len(*data) < 2*n {
		*data = make([]float64, 2*n)
	}
	return loan[T]{data}
}

func (l loan[T]) pairs() []pair[T] { return pairs[T](*l.data) }
func (l loan[T]) held() bool       { return l.data != nil }
func (l loan[T]) release()         { pool.Put(l.data) }
