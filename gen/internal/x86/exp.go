package x86

import (
	"github.com/mmcloughlin/avo/operand"
	avo "github.com/mmcloughlin/avo/x86"

	"github.com/simdist/simdist/gen/internal/ir"
	"github.com/simdist/simdist/gen/internal/vec"
)

func (m *machine) Scaler() vec.Scaler { return pick[vec.Scaler](m.wide, m, nil) }

// Sixteenths adds a number whose last bit is worth 1/16, which leaves the index
// in the low bits. The table fills one vector of float32, or two of float64.
func (m *machine) Sixteenths(x ir.Reg, table [16]float64) (entry, rest ir.Reg) {
	const fourBitsDownQuietly = 4<<4 | 8 | 1
	rounder := m.Splat(vec.Pack(1, m.laneSize, func(int) uint64 {
		return vec.BitsOf(pick(m.laneSize == 4, 0x1.8p19, 0x1.8p48), m.laneSize)
	}))
	index := m.apply(m.typed(avo.VADDPS_RD_SAE, avo.VADDPD_RD_SAE), noImm, x, rounder)
	rest = m.apply(m.typed(avo.VREDUCEPS, avo.VREDUCEPD), fourBitsDownQuietly, x)
	part := func(first int) ir.Reg {
		return m.Load(m.Constant(vec.Pack(m.lanes(), m.laneSize, func(i int) uint64 { return vec.BitsOf(table[first+i], m.laneSize) })))
	}
	if m.laneSize == 4 {
		return m.Add(ir.Inst{
			Dst: m.New(ir.Vector), Src: []ir.Reg{part(0), index}, Foldable: []int{0}, Emit: m.plain(avo.VPERMPS, noImm),
		}), rest
	}
	return m.Add(ir.Inst{
		Dst: index, Updates: true, Src: []ir.Reg{part(8), part(0)}, Foldable: []int{0}, Emit: m.plain(avo.VPERMI2PD, noImm),
	}), rest
}

func (m *machine) Scale(x, y ir.Reg) ir.Reg {
	return m.apply(m.typed(avo.VSCALEFPS, avo.VSCALEFPD), noImm, y, x)
}

// Flush keeps the caller's control register in the frame meanwhile, since a C
// host may have chosen a rounding mode. Go does not preempt assembly, so no other
// code runs under ours.
func (m *machine) Flush(on bool) {
	const standard, flushToZero = 0x1f80, 0x8000
	m.frame = max(m.frame, controlSize)
	if !on {
		m.Add(ir.Inst{Kind: ir.Effect, Emit: func(*ir.Inst) { m.out.VLDMXCSR(operand.NewStackAddr(0)) }})
		return
	}
	control := m.Constant(vec.Pack(1, 8, func(int) uint64 { return standard | flushToZero }))
	m.Add(ir.Inst{Kind: ir.Effect, Mem: control, Emit: func(in *ir.Inst) {
		m.out.VSTMXCSR(operand.NewStackAddr(0))
		m.out.VLDMXCSR(m.mem(in.Mem))
	}})
}
