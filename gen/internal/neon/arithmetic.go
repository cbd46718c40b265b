package neon

import (
	"fmt"

	"github.com/simdist/simdist/gen/internal/ir"
	"github.com/simdist/simdist/gen/internal/vec"
)

var arithmetic = map[vec.Op]string{
	vec.OpAdd: "FADD", vec.OpSub: "FSUB", vec.OpMul: "FMUL", vec.OpDiv: "FDIV",
	vec.OpMin: "FMIN", vec.OpMax: "FMAX", vec.OpSqrt: "FSQRT",
}

func (m *machine) Compute(op vec.Op, x ...ir.Reg) ir.Reg {
	switch op {
	case vec.OpAnd:
		return m.apply("VAND", 1, x...)
	case vec.OpFMA:
		return m.update("VFMLA", m.laneSize, x[2], x[0], x[1])
	case vec.OpFNMA:
		return m.update("VFMLS", m.laneSize, x[2], x[0], x[1])
	case vec.OpFMS:
		return m.update("VFMLA", m.laneSize, m.word("FNEG", x[2]), x[0], x[1])
	case vec.OpFMSA:
		evenSigns := vec.Pack(m.lanes(), m.laneSize, func(i int) uint64 { return uint64(1-i%2) << (8*m.laneSize - 1) })
		return m.update("VFMLA", m.laneSize, m.apply("VEOR", 1, x[2], m.Load(m.Constant(evenSigns))), x[0], x[1])
	}
	return m.word(arithmetic[op], x...)
}

// Flush does nothing, since NEON takes denormal numbers at full speed.
func (*machine) Flush(bool) {}

func (*machine) Scaler() vec.Scaler { return nil }

func (m *machine) ShiftLeft(x ir.Reg, bits int) ir.Reg {
	return m.Add(ir.Inst{Dst: m.New(ir.Vector), Src: []ir.Reg{x}, Emit: m.plain("VSHL", m.laneSize, immediate(bits))})
}

func (m *machine) Less(x, y ir.Reg) ir.Reg { return m.word("FCMGT", y, x) }

func (m *machine) Select(mask, x, y ir.Reg) ir.Reg { return m.update("VBSL", 1, mask, y, x) }

// Bits keeps bit i of lane i, and adds the lanes up.
func (m *machine) Bits(mask ir.Reg) ir.Reg {
	weights := m.Load(m.Constant(vec.Pack(m.lanes(), m.laneSize, func(i int) uint64 { return 1 << i })))
	kept := m.apply("VAND", 1, mask, weights)
	sum := m.Add(ir.Inst{Dst: m.New(ir.Vector), Src: []ir.Reg{kept}, Emit: func(in *ir.Inst) {
		m.put("VADDV", blocks(in.Src[0], 4), fmt.Sprint("V", in.Dst.N))
	}})
	return m.Add(ir.Inst{Dst: m.New(ir.Int), Src: []ir.Reg{sum}, Emit: func(in *ir.Inst) {
		m.put("FMOVS", scalar(in.Src[0]), integer(in.Dst))
	}})
}
