package x86

import (
	avo "github.com/mmcloughlin/avo/x86"

	"github.com/simdist/simdist/gen/internal/ir"
	"github.com/simdist/simdist/gen/internal/vec"
)

func (m *machine) ShiftRight(x ir.Reg, bits int) ir.Reg {
	return m.apply(m.typed(avo.VPSRLD, avo.VPSRLQ), bits, x)
}

func (m *machine) ComputeBits(op vec.Op, x, y ir.Reg) ir.Reg {
	return m.apply(pick(op == vec.OpAdd, m.typed(avo.VPADDD, avo.VPADDQ), m.typed(avo.VPSUBD, avo.VPSUBQ)), noImm, y, x)
}

func (m *machine) StoreInt(a ir.Mem, x ir.Reg) { m.store(movq, a, x, m.reg) }
