package fft

// Cooley and Tukey's transform (1965), by mixed-radix decimation in time, of all the
// columns of a matrix at once. A vector holds neighbouring columns, so every lane
// does the same work and shares its twiddles. The first pass takes the rows in
// digit-reversed order, and the rest work in place, depth first.

import (
	"github.com/simdist/simdist/asm"
	"github.com/simdist/simdist/internal/base/butterfly"
	"github.com/simdist/simdist/internal/base/isa"
	"github.com/simdist/simdist/internal/base/num"
	"github.com/simdist/simdist/internal/base/scratch"
)

// passes transforms columns of length n.
type passes[T float] struct {
	set      isa.Set
	lanes, n int
	sign     T
	stages   []stage[T]
}

// A stage joins radix transforms of length span into one.
type stage[T float] struct {
	radix, span int
	step        int       // rows of the source between those transforms' first inputs
	twiddles    []pair[T] // span × (radix − 1); nil in the first stage
	roots       []pair[T] // for a prime radix without a kernel of its own
}

func newPasses[T float](set isa.Set, sign float64, radices []int) *passes[T] {
	n, span := product(radices), 1
	p := &passes[T]{set: set, lanes: lanes[T](set), n: n, sign: T(sign)}
	for _, radix := range radices {
		st := stage[T]{radix: radix, span: span, step: n / (span * radix), roots: primeRoots[T](radix)}
		if span > 1 {
			st.twiddles = table[T](span, radix-1, func(j, k int) complex128 { return root(sign, j*(k+1), span*radix) })
		}
		p.stages = append(p.stages, st)
		span *= radix
	}
	return p
}

// primeRoots returns the table that [asm.FFTPrimePass] takes, or nil for a
// radix that has a butterfly of its own.
func primeRoots[T float](radix int) []pair[T] {
	if butterfly.Exists(radix) {
		return nil
	}
	half := radix / 2
	return table[T](num.CeilDiv(half, 3), 3*half, func(three, i int) complex128 { return root(1, (1+i/3)*(1+3*three+i%3), radix) })
}

// place returns where the first pass wants row i of the source.
func (p *passes[T]) place(i int) int {
	row := 0
	for _, st := range p.stages {
		row += i / st.step % st.radix * st.span
	}
	return row
}

// transform takes width columns from src through work to dst, which may be
// src. The pitch of work is width rounded up to whole vectors: a last, partial
// vector is moved back to overlap its neighbour in src and dst, but has a place
// of its own in work.
func (p *passes[T]) transform(dst, src, work matrix[T], width int) {
	last, whole, tail := len(p.stages)-1, width&-p.lanes, width-p.lanes
	if last == 0 {
		p.transformOnce(dst, src, work, width)
		return
	}
	p.gather(last, work, src, whole)
	if whole < width {
		p.gather(last, work.from(0, whole), src.from(0, tail), p.lanes)
	}
	if last > 1 {
		p.schedule(1, last-1, 0, p.stages[last].radix, work.pitch, func(s, row, count int) {
			part := work.from(row, 0)
			p.pass(s, part, part, count, work.pitch)
		})
	}
	p.pass(last, dst, work, 1, whole)
	if whole < width {
		p.pass(last, dst.from(0, tail), work.from(0, whole), 1, p.lanes)
	}
}

// transformOnce is transform for a length that is itself a radix.
func (p *passes[T]) transformOnce(dst, src, work matrix[T], width int) {
	whole, tail := width&-p.lanes, width-p.lanes
	if whole == width {
		p.pass(0, dst, src, 1, width)
		return
	}
	p.pass(0, work, src.from(0, tail), 1, p.lanes)
	p.pass(0, dst, src, 1, whole)
	scaleRows(p.set, dst.from(0, tail), work, p.n, p.lanes, 1)
}

// gather does the first pass for one transform of stage s, from the source's
// order into place. The kernel's two loops reverse two digits, and the
// recursion the others.
func (p *passes[T]) gather(s int, work, src matrix[T], width int) {
	if s > 2 {
		st := &p.stages[s]
		for k := range st.radix {
			p.gather(s-1, work.from(k*st.span, 0), src.from(k*st.step, 0), width)
		}
		return
	}
	first, second := &p.stages[0], &p.stages[1]
	to, from := 2*work.pitch, 2*src.pitch
	w := butterfly.Walk{
		Radix: first.radix, Blocks: 1, Groups: second.radix, Width: 2 * width,
		DstGroup: second.span * to, DstLeg: to, SrcGroup: second.step * from, SrcLeg: first.step * from,
	}
	if s == 2 {
		third := &p.stages[2]
		w.Blocks, w.DstBlock, w.SrcBlock = third.radix, third.span*to, third.step*from
	}
	p.butterflies(first, floats(work.data), floats(src.data), &w)
}

// schedule calls do for each pass that takes count consecutive transforms of
// stage s, from the given row on, through the stages first to s. It goes depth
// first until they fit the cache.
func (p *passes[T]) schedule(first, s, row, count, pitch int, do func(s, row, count int)) {
	st := &p.stages[s]
	rows, batch := st.radix*st.span, count
	if limit := inBytes[T](2 * blockBytes); count*rows*pitch > limit {
		batch = max(limit/(rows*pitch), 1)
	}
	for i := 0; i < count; i += batch {
		n := min(batch, count-i)
		if s > first {
			p.schedule(first, s-1, row+i*rows, n*st.radix, pitch, do)
		}
		do(s, row+i*rows, n)
	}
}

// pass does stage s for count consecutive transforms.
func (p *passes[T]) pass(s int, dst, src matrix[T], count, width int) {
	var w butterfly.Walk
	p.stages[s].walk(&w, count, width, dst.pitch, src.pitch)
	p.butterflies(&p.stages[s], floats(dst.data), floats(src.data), &w)
}

func (st *stage[T]) walk(w *butterfly.Walk, count, width, dstPitch, srcPitch int) {
	w.Radix, w.Blocks, w.Groups, w.Width = st.radix, count, st.span, 2*width
	w.DstGroup, w.SrcGroup = 2*dstPitch, 2*srcPitch
	w.DstLeg, w.SrcLeg = st.span*w.DstGroup, st.span*w.SrcGroup
	w.DstBlock, w.SrcBlock = st.radix*w.DstLeg, st.radix*w.SrcLeg
}

func (p *passes[T]) butterflies(st *stage[T], dst, src []T, w *butterfly.Walk) {
	if st.roots == nil {
		asm.FFTPass(p.set, dst, src, floats(st.twiddles), w.Ints(), p.sign)
		return
	}
	work := scratch.Get[T](2 * st.radix * p.lanes)
	asm.FFTPrimePass(p.set, dst, src, floats(st.twiddles), floats(st.roots), work.Data, w.Ints(), p.sign)
	work.Release()
}
