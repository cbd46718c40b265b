package x86

import (
	avo "github.com/mmcloughlin/avo/x86"

	"github.com/simdist/simdist/gen/internal/ir"
	"github.com/simdist/simdist/gen/internal/vec"
)

// gather is AVX-512's shuffle of two vectors: lane i of the result is element
// from(i) of x followed by y. The table is loaded each time and overwritten,
// which costs no register and no slot of the vector units.
func (m *machine) gather(x, y ir.Reg, from func(i int) int) ir.Reg {
	return m.Add(ir.Inst{
		Dst: m.indices(from), Updates: true, Src: []ir.Reg{y, x},
		Emit: m.plain(m.typed(avo.VPERMI2PS, avo.VPERMI2PD), noImm),
	})
}

// halves returns the low halves of x and y, and their high halves.
func (m *machine) halves(x, y ir.Reg) (low, high ir.Reg) {
	if m.wide {
		return m.apply(avo.VSHUFF64X2, 0x44, y, x), m.apply(avo.VSHUFF64X2, 0xee, y, x)
	}
	return m.apply(vperm2f128, 0x20, y, x), m.apply(vperm2f128, 0x31, y, x)
}

var vperm2f128 = quaternary(avo.VPERM2F128)

func (m *machine) Interleave(x, y ir.Reg) (low, high ir.Reg) {
	if n := m.lanes(); m.wide {
		return m.gather(x, y, func(i int) int { return i/2 + i%2*n }),
			m.gather(x, y, func(i int) int { return (n+i)/2 + i%2*n })
	}
	return m.halves(
		m.apply(m.typed(avo.VUNPCKLPS, avo.VUNPCKLPD), noImm, y, x),
		m.apply(m.typed(avo.VUNPCKHPS, avo.VUNPCKHPD), noImm, y, x))
}

func (m *machine) Deinterleave(x, y ir.Reg) (even, odd ir.Reg) {
	if m.wide {
		return m.gather(x, y, func(i int) int { return 2 * i }), m.gather(x, y, func(i int) int { return 2*i + 1 })
	}
	x, y = m.halves(x, y)
	if m.laneSize == 8 {
		return m.Exchange(x, y, 8)
	}
	return m.apply(avo.VSHUFPS, 0x88, y, x), m.apply(avo.VSHUFPS, 0xdd, y, x)
}

func (m *machine) Exchange(x, y ir.Reg, width int) (ir.Reg, ir.Reg) {
	switch {
	case width == 8: // VSHUFPD has two ports on Intel's AVX2, and VUNPCKLPD one
		return m.apply(avo.VSHUFPD, 0x00, y, x), m.apply(avo.VSHUFPD, 0xff, y, x)
	case 2*width == m.VectorSize():
		return m.halves(x, y)
	case m.wide:
		n, k := m.lanes(), width/m.laneSize
		even := func(i int) int { return pick(i&k == 0, i, n+i-k) }
		return m.gather(x, y, even), m.gather(x, y, func(i int) int { return even(i) + k })
	}
	blend := quaternary(avo.VBLENDPS)
	return m.apply(blend, 0xaa, m.apply(avo.VMOVSLDUP, noImm, y), x),
		m.apply(blend, 0xaa, y, m.apply(avo.VMOVSHDUP, noImm, x))
}

func (m *machine) Swap(x ir.Reg, width int) ir.Reg {
	const neighbours, pairs = 0b10_11_00_01, 0b01_00_11_10 // orders of four parts
	switch {
	case width <= 8:
		return m.apply(avo.VSHUFPS, pick(width == 4, neighbours, pairs), x, x)
	case m.wide:
		return m.apply(avo.VSHUFF64X2, pick(width == 16, neighbours, pairs), x, x)
	}
	return m.apply(vperm2f128, 0x01, x, x) // VPERMPD is two operations on Zen
}

func (m *machine) Reverse(x ir.Reg, width int) ir.Reg {
	const backwards = 0b00_01_10_11
	switch blocks := m.VectorSize() / width; {
	case blocks == 2:
		return m.Swap(x, width)
	case blocks == 4 && m.wide:
		return m.apply(avo.VSHUFF64X2, backwards, x, x)
	case blocks == 4:
		return m.apply(avo.VPERMPD, backwards, x)
	}
	words, perBlock := m.VectorSize()/4, width/4
	table := vec.Pack(words, 4, func(i int) uint64 { return uint64(i ^ (words - perBlock)) })
	return m.apply(avo.VPERMPS, noImm, x, m.Load(m.Constant(table)))
}

func (m *machine) Slide(x, y ir.Reg, shift int) ir.Reg {
	if m.wide {
		return m.apply(avo.VALIGND, shift/4, x, y)
	}
	middle := m.apply(vperm2f128, 0x21, y, x)
	switch {
	case shift < 16:
		return m.SlideParts(x, middle, shift)
	case shift > 16:
		return m.SlideParts(middle, y, shift-16)
	}
	return middle
}

func (m *machine) SlideParts(x, y ir.Reg, shift int) ir.Reg {
	return m.apply(avo.VPALIGNR, shift, x, y)
}
