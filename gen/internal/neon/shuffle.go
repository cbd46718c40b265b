package neon

import "github.com/simdist/simdist/gen/internal/ir"

// both appends the two instructions of a family such as VZIP.
func (m *machine) both(family string, width int, x, y ir.Reg) (ir.Reg, ir.Reg) {
	return m.apply(family+"1", width, y, x), m.apply(family+"2", width, y, x)
}

func (m *machine) Interleave(x, y ir.Reg) (low, high ir.Reg) { return m.both("VZIP", m.laneSize, x, y) }

func (m *machine) Deinterleave(x, y ir.Reg) (even, odd ir.Reg) {
	return m.both("VUZP", m.laneSize, x, y)
}

func (m *machine) Exchange(x, y ir.Reg, width int) (ir.Reg, ir.Reg) {
	return m.both("VTRN", width, x, y)
}

func (m *machine) Swap(x ir.Reg, width int) ir.Reg {
	if width == 4 {
		return m.apply("VREV64", 4, x)
	}
	return m.Slide(x, x, 8)
}

func (m *machine) Reverse(x ir.Reg, width int) ir.Reg {
	for ; width < m.VectorSize(); width *= 2 {
		x = m.Swap(x, width)
	}
	return x
}

func (m *machine) Slide(x, y ir.Reg, shift int) ir.Reg {
	return m.Add(ir.Inst{Dst: m.New(ir.Vector), Src: []ir.Reg{y, x}, Emit: m.plain("VEXT", 1, immediate(shift))})
}

func (m *machine) SlideParts(x, y ir.Reg, shift int) ir.Reg { return m.Slide(x, y, shift) }
