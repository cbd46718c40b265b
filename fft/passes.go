package fft

import (
	"github.com/simdist/simdist/asm"
	"github.com/simdist/simdist/internal/isa"
)

// passes is Cooley and Tukey's transform, by decimation in time, of all the
// columns of a matrix at once. A vector holds neighbouring columns, so every
// lane does the same work and shares its twiddles.
//
// The first pass takes the rows in digit-reversed order, and the rest work in
// place.
type passes[T float] struct {
	set         isa.Set
	lanes, n    int
	sign, scale T
	stages      []stage[T]
}

// A stage joins radix transforms of length span into one.
type stage[T float] struct {
	radix, span int
	step        int       // rows of the source between those transforms' first inputs
	twiddles    []pair[T] // span × (radix − 1); nil in the first stage
	roots       []pair[T] // for a prime radix without a kernel of its own
}

// newPasses plans for a smooth length n and at least width columns.
func newPasses[T float](s style, n, width int) *passes[T] {
	set := fit[T](s.set, width)
	p := &passes[T]{set: set, lanes: lanes[T](set), n: n, sign: T(s.sign), scale: T(s.scale)}
	span := 1
	for _, radix := range radices(n, asm.FFTWidestRadix(set)) {
		st := stage[T]{radix: radix, span: span, step: n / (span * radix), roots: primeRoots[T](radix)}
		if span > 1 {
			st.twiddles = table[T](span, radix-1, func(j, k int) complex128 { return root(s.sign, j*(k+1), span*radix) })
		}
		p.stages = append(p.stages, st)
		span *= radix
	}
	return p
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
	p.join(1, last-1, work, p.stages[last].radix)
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
	copyRows(p.set, dst.from(0, tail), work, p.n, p.lanes)
}

// finish transforms rows that already stand in their places in work, and fill
// its pitch. dst may be work.
func (p *passes[T]) finish(dst, work matrix[T]) {
	last := len(p.stages) - 1
	p.join(0, last-1, work, p.stages[last].radix)
	p.pass(last, dst, work, 1, work.pitch)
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
	w := walk{
		blocks: 1, groups: second.radix, width: width,
		dst: strides{group: second.span * work.pitch, leg: work.pitch},
		src: strides{group: second.step * src.pitch, leg: first.step * src.pitch},
	}
	if s == 2 {
		third := &p.stages[2]
		w.blocks, w.dst.block, w.src.block = third.radix, third.span*work.pitch, third.step*src.pitch
	}
	p.butterflies(first, work.data, src.data, &w)
}

// join does the stages first to s in place, for count consecutive transforms
// of stage s. It goes depth first until they fit the cache.
func (p *passes[T]) join(first, s int, work matrix[T], count int) {
	if s < first {
		return
	}
	st := &p.stages[s]
	rows, batch := st.radix*st.span, count
	if limit := inBytes[T](2 * blockBytes); count*rows*work.pitch > limit {
		batch = max(limit/(rows*work.pitch), 1)
	}
	for i := 0; i < count; i += batch {
		part, n := work.from(i*rows, 0), min(batch, count-i)
		p.join(first, s-1, part, n*st.radix)
		p.pass(s, part, part, n, work.pitch)
	}
}

// pass does stage s for count consecutive transforms.
func (p *passes[T]) pass(s int, dst, src matrix[T], count, width int) {
	st := &p.stages[s]
	w := walk{
		blocks: count, groups: st.span, width: width,
		dst: strides{st.radix * st.span * dst.pitch, dst.pitch, st.span * dst.pitch},
		src: strides{st.radix * st.span * src.pitch, src.pitch, st.span * src.pitch},
	}
	p.butterflies(st, dst.data, src.data, &w)
}
