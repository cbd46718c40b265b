package fft

import (
	"github.com/simdist/simdist/asm"
	"github.com/simdist/simdist/internal/base/butterfly"
	"github.com/simdist/simdist/internal/base/isa"
	"github.com/simdist/simdist/internal/base/scratch"
)

// primeRoots returns the table that [asm.FFTPrimePass] takes, or nil for a
// radix that has a butterfly of its own.
func primeRoots[T float](radix int) []pair[T] {
	if radix%2 == 0 || radix <= 7 {
		return nil
	}
	half := radix / 2
	return table[T](roundUp(half, 3)/3, 3*half, func(three, i int) complex128 { return root(1, (1+i/3)*(1+3*three+i%3), radix) })
}

func (p *passes[T]) butterflies(st *stage[T], dst, src []T, w *butterfly.Walk) {
	if st.roots == nil {
		asm.FFTPass(p.set, dst, src, floats(st.twiddles), w.Ints(), p.sign, p.scale)
		return
	}
	work := scratch.Get[T](2 * st.radix * p.lanes)
	asm.FFTPrimePass(p.set, dst, src, floats(st.twiddles), floats(st.roots), work.Data, w.Ints(), p.sign, p.scale)
	work.Release()
}

// copyRows copies whole vectors, as a pass of radix 1.
func copyRows[T float](set isa.Set, dst, src matrix[T], rows, width int) {
	w := butterfly.Walk{Radix: 1, Blocks: 1, Groups: rows, Width: 2 * width, DstGroup: 2 * dst.pitch, SrcGroup: 2 * src.pitch}
	asm.FFTPass(set, floats(dst.data), floats(src.data), nil, w.Ints(), 1, 1)
}

func transpose[T float](set isa.Set, dst, src matrix[T], rows, columns int) {
	twist(set, dst, src, nil, nil, rows, columns)
}

// twist transposes, and multiplies by twiddles; see [asm.FFTTranspose].
func twist[T float](set isa.Set, dst, src matrix[T], twiddles, common []pair[T], rows, columns int) {
	asm.FFTTranspose(fit[T](set, min(rows, columns)), floats(dst.data), floats(src.data), floats(twiddles), floats(common),
		rows, columns, 2*dst.pitch, 2*src.pitch)
}

// mostPerCall bounds the numbers in one call of a kernel that sweeps over a row,
// since assembly cannot be preempted.
const mostPerCall = 1 << 15

// multiply stores the products over x in dst.
func multiply[T float](set isa.Set, dst, x, y []pair[T]) {
	for i := 0; i < len(x); i += mostPerCall {
		end := min(i+mostPerCall, len(x))
		asm.ComplexProduct(set, floats(dst[i:end]), floats(x[i:]), floats(y[i:]))
	}
}

// untangle does all frequencies but 0 and n/2, from both ends inwards.
func (r *evenRows[T]) untangle(dst, src matrix[T], rows int) {
	if r.half == 1 {
		return
	}
	for k, places := 0, len(r.weights)-1; k < places; {
		front := nextStrip(mostPerCall, places-k, lanes[T](r.set))
		asm.FFTUntangle(r.set, floats(dst.data[1+k:]), floats(src.data[1+k:]), floats(r.weights[k:]),
			rows, r.half-1-2*k, front, 2*dst.pitch, 2*src.pitch)
		k += front
	}
}
