package neon

import (
	"fmt"

	"github.com/simdist/simdist/gen/internal/ir"
	"github.com/simdist/simdist/gen/internal/vec"
)

func (m *machine) LoadBytesFixed(a ir.Mem) ir.Reg {
	bytes := m.load("FMOVD", m.New(ir.Vector), a, scalar)
	return m.Add(ir.Inst{Dst: m.New(ir.Vector), Src: []ir.Reg{bytes}, Emit: func(in *ir.Inst) {
		m.put("VUSHLL", immediate(vec.FixedBits), fmt.Sprintf("V%d.B8", in.Src[0].N), blocks(in.Dst, 2))
	}})
}

func (m *machine) StoreFixedBytes(a ir.Mem, low, high ir.Reg) {
	m.Store(a, m.apply("VUZP1", 1, high, low))
}

// MulFixed is SQRDMULH, which Go's assembler lacks.
func (m *machine) MulFixed(x, y ir.Reg) ir.Reg {
	return m.Add(ir.Inst{Dst: m.New(ir.Vector), Src: []ir.Reg{x, y}, Emit: func(in *ir.Inst) {
		dst, x, y := in.Dst.N, in.Src[0].N, in.Src[1].N
		m.putWord(0x6e60b400|uint32(dst|x<<5|y<<16), fmt.Sprintf("SQRDMULH V%d.8H, V%d.8H, V%d.8H", dst, x, y))
	}})
}

func (m *machine) AddFixed(x, y ir.Reg) ir.Reg { return m.apply("VADD", 2, x, y) }
