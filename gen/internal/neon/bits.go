package neon

import (
	"github.com/simdist/simdist/gen/internal/ir"
	"github.com/simdist/simdist/gen/internal/vec"
)

func (m *machine) ShiftRight(x ir.Reg, bits int) ir.Reg {
	return m.Add(ir.Inst{Dst: m.New(ir.Vector), Src: []ir.Reg{x}, Emit: m.plain("VUSHR", m.laneSize, immediate(bits))})
}

func (m *machine) ComputeBits(op vec.Op, x, y ir.Reg) ir.Reg {
	return m.apply("V"+integerOps[op], m.laneSize, y, x)
}

func (m *machine) StoreInt(a ir.Mem, x ir.Reg) { m.store("MOVD", a, x, integer) }
