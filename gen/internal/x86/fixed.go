package x86

import (
	avo "github.com/mmcloughlin/avo/x86"

	"github.com/simdist/simdist/gen/internal/ir"
	"github.com/simdist/simdist/gen/internal/vec"
)

func (m *machine) LoadBytesFixed(a ir.Mem) ir.Reg {
	return m.apply(avo.VPSLLW, vec.FixedBits, m.load(ir.Pure, avo.VPMOVZXBW, m.New(ir.Vector), a))
}

// StoreFixedBytes packs within each 16 bytes, which leaves there eight bytes of
// low and then eight of high.
func (m *machine) StoreFixedBytes(a ir.Mem, low, high ir.Reg) {
	packed := m.apply(avo.VPACKUSWB, noImm, high, low)
	if m.wide {
		order := m.Load(m.Constant(vec.Pack(8, 8, func(i int) uint64 { return uint64(i%4*2 + i/4) })))
		m.Store(a, m.apply(avo.VPERMQ, noImm, packed, order))
		return
	}
	m.Store(a, m.apply(avo.VPERMQ, 0b11_01_10_00, packed))
}

// MulFixed lets only x be a memory operand, since words cannot be broadcast.
func (m *machine) MulFixed(x, y ir.Reg) ir.Reg {
	return m.Add(ir.Inst{Dst: m.New(ir.Vector), Src: []ir.Reg{x, y}, Foldable: []int{0}, Emit: m.plain(avo.VPMULHRSW, noImm)})
}

func (m *machine) AddFixed(x, y ir.Reg) ir.Reg { return m.apply(avo.VPADDW, noImm, x, y) }
