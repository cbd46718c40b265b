package x86

import (
	"math"

	"github.com/mmcloughlin/avo/operand"
	avo "github.com/mmcloughlin/avo/x86"

	"github.com/simdist/simdist/gen/internal/ir"
	"github.com/simdist/simdist/gen/internal/vec"
)

// Between bytes and lanes stand 32-bit integers, which for lanes of float64
// fill half a register.

// words returns the part of a register that holds an integer for each lane.
func (m *machine) words(r ir.Reg) operand.Op { return part(r, 4*m.lanes()) }

// onWords appends op over integers, with the sources in the assembler's order.
func (m *machine) onWords(op opcode, src ...ir.Reg) ir.Reg {
	return m.Add(ir.Inst{Dst: m.New(ir.Vector), Src: src, Emit: func(in *ir.Inst) {
		var operands []operand.Op
		for _, r := range in.Src {
			operands = append(operands, m.words(r))
		}
		m.put(op, append(operands, m.words(in.Dst))...)
	}})
}

// withTable appends op over integers x and a constant of the same size.
func (m *machine) withTable(op opcode, x ir.Reg, table []byte) ir.Reg {
	return m.Add(ir.Inst{Dst: m.New(ir.Vector), Src: []ir.Reg{x}, Mem: m.Constant(table), Emit: func(in *ir.Inst) {
		m.put(op, m.mem(in.Mem), m.words(in.Src[0]), m.words(in.Dst))
	}})
}

// shuffleBytes takes byte i of each 16 from byte from(i) of the same 16.
func (m *machine) shuffleBytes(x ir.Reg, from func(i int) int) ir.Reg {
	return m.withTable(avo.VPSHUFB, x, vec.Pack(4*m.lanes(), 1, func(i int) uint64 { return uint64(from(i % 16)) }))
}

func (m *machine) loadWords(op opcode, a ir.Mem) ir.Reg {
	return m.Add(ir.Inst{Dst: m.New(ir.Vector), Mem: a, Emit: func(in *ir.Inst) { m.put(op, m.mem(in.Mem), m.words(in.Dst)) }})
}

func (m *machine) wordsToLanes(x ir.Reg) ir.Reg {
	return m.Add(ir.Inst{Dst: m.New(ir.Vector), Src: []ir.Reg{x}, Emit: func(in *ir.Inst) {
		m.put(m.typed(avo.VCVTDQ2PS, avo.VCVTDQ2PD), m.words(in.Src[0]), m.reg(in.Dst))
	}})
}

// lanesToWords rounds by adding the number just below ½ and truncating. What is
// too large for an integer would come out negative, as NaN does, so it is
// capped first. VMINPS passes on a NaN only from this one of its operands.
func (m *machine) lanesToWords(x ir.Reg) ir.Reg {
	splat := func(value float64) ir.Reg {
		return m.Splat(vec.Pack(1, m.laneSize, func(int) uint64 { return vec.BitsOf(value, m.laneSize) }))
	}
	half := pick(m.laneSize == 4, float64(math.Nextafter32(0.5, 0)), math.Nextafter(0.5, 0))
	capped := m.apply(m.typed(avo.VMINPS, avo.VMINPD), noImm, m.Compute(vec.OpAdd, x, splat(half)), splat(255))
	return m.Add(ir.Inst{Dst: m.New(ir.Vector), Src: []ir.Reg{capped}, Emit: func(in *ir.Inst) {
		m.put(m.typed(avo.VCVTTPS2DQ, pick(m.wide, avo.VCVTTPD2DQ, avo.VCVTTPD2DQY)), m.reg(in.Src[0]), m.words(in.Dst))
	}})
}

func (m *machine) LoadBytes(a ir.Mem) ir.Reg { return m.wordsToLanes(m.loadWords(avo.VPMOVZXBD, a)) }

func (m *machine) LoadPixels(a ir.Mem) (channels [4]ir.Reg) {
	const zero = 0x80
	pixels := m.loadWords(avo.VMOVUPS, a)
	for c := range channels {
		channels[c] = m.wordsToLanes(m.shuffleBytes(pixels, func(i int) int { return pick(i%4 == 0, i+c, zero) }))
	}
	return channels
}

// StoreBytes packs with saturation, which works within each 16 bytes, and
// leaves there four bytes of each of the four vectors.
func (m *machine) StoreBytes(a ir.Mem, x [4]ir.Reg, interleaved bool) {
	pair := func(low, high ir.Reg) ir.Reg {
		return m.onWords(avo.VPACKSSDW, m.lanesToWords(high), m.lanesToWords(low))
	}
	packed := m.onWords(avo.VPACKUSWB, pair(x[2], x[3]), pair(x[0], x[1]))
	switch parts := m.lanes() / 4; {
	case interleaved:
		packed = m.shuffleBytes(packed, func(i int) int { return i%4*4 + i/4 })
	case parts > 1:
		order := vec.Pack(m.lanes(), 4, func(i int) uint64 { return uint64(i%parts*4 + i/parts) })
		packed = m.onWords(avo.VPERMD, packed, m.loadWords(avo.VMOVUPS, m.Constant(order)))
	}
	m.store(avo.VMOVUPS, a, packed, m.words)
}
