package neon

import (
	"bytes"
	"fmt"
	"math/bits"

	"github.com/simdist/simdist/gen/internal/ir"
)

// The instructions that the passes look for.
const (
	moveVector = "FMOVQ"
	prefetch   = "PRFM"
	decrease   = "SUB"
	ifPositive = "BGT"
)

// indexed returns a register that holds a without its offset, adding the index
// into spare if there is one.
func (m *machine) indexed(a ir.Mem, spare string) string {
	switch {
	case a.Constant():
		return constants
	case a.Index.Class == ir.None:
		return integer(a.Base)
	}
	m.put("ADD", fmt.Sprintf("%s<<%d", integer(a.Index), bits.TrailingZeros(uint(a.Scale))), integer(a.Base), spare)
	return spare
}

// address computes a into dst.
func (m *machine) address(a ir.Mem, dst string) {
	switch base := m.indexed(a, dst); {
	case a.Offset < 0:
		m.put("SUB", immediate(-a.Offset), base, dst)
	case a.Offset > 0 || base != dst:
		m.put("ADD", immediate(a.Offset), base, dst)
	}
}

// mem returns a as an operand with an offset.
func (m *machine) mem(a ir.Mem) string {
	return fmt.Sprintf("%d(%s)", a.Offset, m.indexed(a, temporary))
}

// bare returns a as an operand with no offset.
func (m *machine) bare(a ir.Mem) string {
	if a.Offset == 0 {
		return "(" + m.indexed(a, temporary) + ")"
	}
	m.address(a, temporary)
	return "(" + temporary + ")"
}

func (m *machine) load(mnemonic string, dst ir.Reg, a ir.Mem, view func(ir.Reg) string) ir.Reg {
	return m.Add(ir.Inst{Op: mnemonic, Dst: dst, Mem: a, Emit: func(in *ir.Inst) { m.put(mnemonic, m.mem(in.Mem), view(in.Dst)) }})
}

func (m *machine) store(mnemonic string, a ir.Mem, x ir.Reg, view func(ir.Reg) string) {
	m.Add(ir.Inst{Kind: ir.Effect, Op: mnemonic, Src: []ir.Reg{x}, Mem: a, Emit: func(in *ir.Inst) {
		m.put(mnemonic, view(in.Src[0]), m.mem(in.Mem))
	}})
}

func (m *machine) Zero() ir.Reg {
	return m.Add(ir.Inst{Dst: m.New(ir.Vector), Emit: m.plain("VMOVI", 1, immediate(0))})
}

func (m *machine) Splat(lane []byte) ir.Reg { return m.Load(m.Constant(bytes.Repeat(lane, m.lanes()))) }

func (m *machine) Load(a ir.Mem) ir.Reg { return m.load(moveVector, m.New(ir.Vector), a, scalar) }

func (m *machine) Store(a ir.Mem, x ir.Reg) { m.store(moveVector, a, x, scalar) }

func (m *machine) Broadcast(a ir.Mem) ir.Reg {
	return m.Add(ir.Inst{Kind: ir.Broadcast, Dst: m.New(ir.Vector), Mem: a, Emit: func(in *ir.Inst) {
		m.put("VLD1R", m.bare(in.Mem), "["+blocks(in.Dst, m.laneSize)+"]")
	}})
}

func (m *machine) LoadEvens(a ir.Mem) ir.Reg {
	x := m.Load(a)
	return m.apply("VTRN1", m.laneSize, x, x)
}

func (m *machine) StoreFirst(a ir.Mem, x ir.Reg) { m.store(m.moveScalar(), a, x, scalar) }

func (m *machine) LoadWidening(a ir.Mem) ir.Reg {
	return m.word("FCVTL", m.load("FMOVD", m.New(ir.Vector), a, scalar))
}

func (m *machine) StoreNarrowing(a ir.Mem, x ir.Reg) { m.store("FMOVD", a, m.word("FCVTN", x), scalar) }

// Tail is just the count: NEON has no masks, so tails move lane by lane.
func (m *machine) Tail(n ir.Reg) ir.Reg {
	count := m.New(ir.Int)
	m.Move(count, n)
	return count
}

// eachLane writes access for the lanes below count, with the operand that walks
// over them.
func (m *machine) eachLane(a ir.Mem, count ir.Reg, access func(i int, mem string)) {
	m.tails++
	end := fmt.Sprint("tail", m.tails)
	m.address(a, temporary)
	for i := range m.lanes() {
		m.put("CMP", immediate(i), integer(count))
		m.put("BLE", end)
		access(i, fmt.Sprintf("%d(%s)", m.laneSize, temporary))
	}
	m.putLabel(end)
}

func (m *machine) LoadTail(a ir.Mem, tail ir.Reg) ir.Reg {
	return m.Add(ir.Inst{Dst: m.Zero(), Updates: true, Src: []ir.Reg{tail}, Mem: a, Emit: func(in *ir.Inst) {
		m.eachLane(in.Mem, in.Src[0], func(i int, mem string) { m.put("VLD1.P", mem, m.lane(in.Dst, i)) })
	}})
}

func (m *machine) StoreTail(a ir.Mem, x, tail ir.Reg) {
	m.Add(ir.Inst{Kind: ir.Effect, Src: []ir.Reg{x, tail}, Mem: a, Emit: func(in *ir.Inst) {
		m.eachLane(in.Mem, in.Src[1], func(i int, mem string) { m.put("VST1.P", m.lane(in.Src[0], i), mem) })
	}})
}

func (m *machine) Prefetch(a ir.Mem) {
	m.Add(ir.Inst{Kind: ir.Effect, Op: prefetch, Mem: a, Emit: func(in *ir.Inst) { m.put(prefetch, m.bare(in.Mem), "PLDL1KEEP") }})
}
