package x86

import (
	"bytes"

	"github.com/mmcloughlin/avo/operand"
	avo "github.com/mmcloughlin/avo/x86"

	"github.com/simdist/simdist/gen/internal/ir"
	"github.com/simdist/simdist/gen/internal/vec"
)

func (m *machine) lanes() int { return m.VectorSize() / m.laneSize }

func (m *machine) load(kind ir.Kind, op opcode, dst ir.Reg, a ir.Mem) ir.Reg {
	return m.Add(ir.Inst{Kind: kind, Dst: dst, Mem: a, Emit: func(in *ir.Inst) {
		m.put(op, m.mem(in.Mem), m.reg(in.Dst))
	}})
}

// store stores the part of x that view names.
func (m *machine) store(op opcode, a ir.Mem, x ir.Reg, view func(ir.Reg) operand.Op) {
	m.Add(ir.Inst{Kind: ir.Effect, Src: []ir.Reg{x}, Mem: a, Emit: func(in *ir.Inst) {
		m.put(op, view(in.Src[0]), m.mem(in.Mem))
	}})
}

func (m *machine) Zero() ir.Reg {
	return m.Add(ir.Inst{Dst: m.New(ir.Vector), Emit: func(in *ir.Inst) {
		x := part(in.Dst, 16) // writing it clears the rest
		m.put(avo.VXORPS, x, x, x)
	}})
}

// Splat keeps a whole vector on AVX2, whose operands cannot broadcast.
func (m *machine) Splat(lane []byte) ir.Reg {
	if m.wide {
		return m.Broadcast(m.Constant(lane))
	}
	return m.Load(m.Constant(bytes.Repeat(lane, m.lanes())))
}

// indices returns a vector of integers as wide as the lanes.
func (m *machine) indices(lane func(i int) int) ir.Reg {
	return m.Load(m.Constant(vec.Pack(m.lanes(), m.laneSize, func(i int) uint64 { return uint64(lane(i)) })))
}

func (m *machine) Load(a ir.Mem) ir.Reg { return m.load(ir.Load, avo.VMOVUPS, m.New(ir.Vector), a) }

func (m *machine) Store(a ir.Mem, x ir.Reg) { m.store(avo.VMOVUPS, a, x, m.reg) }

func (m *machine) Broadcast(a ir.Mem) ir.Reg {
	return m.load(ir.Broadcast, m.typed(avo.VBROADCASTSS, avo.VBROADCASTSD), m.New(ir.Vector), a)
}

func (m *machine) LoadEvens(a ir.Mem) ir.Reg {
	if m.laneSize == 4 && a.Offset%8 == 4 { // They are the odd lanes of a vector that is likelier to be aligned.
		a.Offset -= 4
		return m.load(ir.Pure, m.typed(avo.VMOVSHDUP, avo.VMOVSHDUP), m.New(ir.Vector), a)
	}
	return m.load(ir.Pure, m.typed(avo.VMOVSLDUP, avo.VMOVDDUP), m.New(ir.Vector), a)
}

func (m *machine) StoreFirst(a ir.Mem, x ir.Reg) {
	m.store(m.typed(avo.VMOVSS, avo.VMOVSD), a, x, func(r ir.Reg) operand.Op { return part(r, 16) })
}

func (m *machine) LoadWidening(a ir.Mem) ir.Reg {
	return m.load(ir.Pure, avo.VCVTPS2PD, m.New(ir.Vector), a)
}

func (m *machine) StoreNarrowing(a ir.Mem, x ir.Reg) {
	half := func(r ir.Reg) operand.Op { return part(r, m.VectorSize()/2) }
	narrow := m.Add(ir.Inst{Dst: m.New(ir.Vector), Src: []ir.Reg{x}, Emit: func(in *ir.Inst) {
		m.put(pick(m.wide, avo.VCVTPD2PS, avo.VCVTPD2PSY), m.reg(in.Src[0]), half(in.Dst))
	}})
	m.store(avo.VMOVUPS, a, narrow, half)
}

// mask returns a register for a truth value in each lane.
func (m *machine) mask() ir.Reg { return m.New(pick(m.wide, ir.Mask, ir.Vector)) }

// Tail compares n with the lanes' numbers, which also clamps it.
func (m *machine) Tail(n ir.Reg) ir.Reg {
	count := m.Add(ir.Inst{Dst: m.New(ir.Vector), Src: []ir.Reg{n}, Emit: func(in *ir.Inst) {
		m.put(binaryOp(avo.VMOVQ), m.reg(in.Src[0]), part(in.Dst, 16))
		m.put(m.typed(avo.VPBROADCASTD, avo.VPBROADCASTQ), part(in.Dst, 16), m.reg(in.Dst))
	}})
	numbers := m.indices(func(i int) int { return i })
	return m.Add(ir.Inst{
		Dst: m.mask(), Src: []ir.Reg{numbers, count}, Foldable: []int{0},
		Emit: m.plain(m.typed(avo.VPCMPGTD, avo.VPCMPGTQ), noImm),
	})
}

func (m *machine) LoadTail(a ir.Mem, tail ir.Reg) ir.Reg {
	op := pick(m.wide, m.typed(ternary(avo.VMOVUPS_Z), ternary(avo.VMOVUPD_Z)), m.maskedMove())
	return m.Add(ir.Inst{Dst: m.New(ir.Vector), Src: []ir.Reg{tail}, Mem: a, Emit: func(in *ir.Inst) {
		m.put(op, m.mem(in.Mem), m.reg(in.Src[0]), m.reg(in.Dst))
	}})
}

func (m *machine) StoreTail(a ir.Mem, x, tail ir.Reg) {
	op := pick(m.wide, m.typed(avo.VMOVUPS, avo.VMOVUPD), m.maskedMove())
	m.Add(ir.Inst{Kind: ir.Effect, Src: []ir.Reg{x, tail}, Mem: a, Emit: func(in *ir.Inst) {
		m.put(op, m.reg(in.Src[0]), m.reg(in.Src[1]), m.mem(in.Mem))
	}})
}

func (m *machine) maskedMove() opcode {
	return m.typed(ternary(avo.VMASKMOVPS), ternary(avo.VMASKMOVPD))
}

func (m *machine) Prefetch(a ir.Mem) {
	m.Add(ir.Inst{Kind: ir.Effect, Mem: a, Emit: func(in *ir.Inst) { m.put(unary(avo.PREFETCHT0), m.mem(in.Mem)) }})
}
