package x86

import (
	avoir "github.com/mmcloughlin/avo/ir"
	"github.com/mmcloughlin/avo/operand"
	avo "github.com/mmcloughlin/avo/x86"

	"github.com/simdist/simdist/gen/internal/ir"
	"github.com/simdist/simdist/gen/internal/vec"
)

var movq = binaryOp(avo.MOVQ)

func (m *machine) Argument(class ir.Class, p vec.Param) ir.Reg {
	op := pick(class == ir.Int, movq, m.typed(avo.VBROADCASTSS, avo.VBROADCASTSD))
	return m.Add(ir.Inst{Dst: m.New(class), Emit: func(in *ir.Inst) {
		m.put(op, operand.NewParamAddr(p.Name, p.Offset), m.reg(in.Dst))
	}})
}

func (m *machine) Return(result vec.Param, value ir.Reg) {
	m.Add(ir.Inst{Kind: ir.Return, Src: []ir.Reg{value}, Emit: func(in *ir.Inst) {
		slot := operand.NewParamAddr(result.Name, result.Offset)
		switch value := in.Src[0]; value.Class {
		case ir.Int:
			m.put(movq, m.reg(value), slot)
		case ir.Vector:
			m.put(m.typed(avo.VMOVSS, avo.VMOVSD), part(value, 16), slot)
		}
		m.out.VZEROUPPER()
		m.out.RET()
	}})
}

func (m *machine) Label(name string) {
	m.Add(ir.Inst{Kind: ir.Label, Label: name, Emit: func(*ir.Inst) { m.out.Label(name) }})
}

func (m *machine) Jump(label string) {
	m.Add(ir.Inst{Kind: ir.Jump, Label: label, Emit: func(*ir.Inst) { m.out.JMP(operand.LabelRef(label)) }})
}

var jumps = map[vec.Relation]func(operand.Op) (*avoir.Instruction, error){
	vec.RelLess: avo.JL, vec.RelAtLeast: avo.JGE, vec.RelEqual: avo.JE, vec.RelNotEqual: avo.JNE,
}

// integer returns y, whose register is the last source of in.
func (m *machine) integer(in *ir.Inst, y vec.Int) operand.Op {
	if y.Constant() {
		return operand.I32(y.Value)
	}
	return m.reg(in.Src[len(in.Src)-1])
}

func (m *machine) Branch(rel vec.Relation, x ir.Reg, y vec.Int, label string) {
	m.Add(ir.Inst{Kind: ir.Branch, Src: []ir.Reg{x, y.Reg}, Label: label, Emit: func(in *ir.Inst) {
		m.put(binaryOp(avo.CMPQ), m.reg(in.Src[0]), m.integer(in, y))
		m.put(unary(jumps[rel]), operand.LabelRef(label))
	}})
}

func (m *machine) Move(dst, src ir.Reg) {
	m.Add(ir.Inst{Kind: ir.Move, Dst: dst, Src: []ir.Reg{src}, Emit: m.plain(pick(dst.Class == ir.Int, movq, avo.VMOVAPS), noImm)})
}

func (m *machine) SetInt(dst ir.Reg, value int) {
	m.Add(ir.Inst{Dst: dst, Emit: func(in *ir.Inst) { m.put(movq, operand.I32(value), m.reg(in.Dst)) }})
}

var integerOps = map[vec.Op]opcode{
	vec.OpAdd: binaryOp(avo.ADDQ), vec.OpSub: binaryOp(avo.SUBQ), vec.OpMul: avo.IMULQ,
}

func (m *machine) UpdateInt(op vec.Op, dst ir.Reg, y vec.Int) {
	m.Add(ir.Inst{Dst: dst, Updates: true, Src: []ir.Reg{y.Reg}, Emit: func(in *ir.Inst) {
		if op == vec.OpMul && y.Constant() {
			m.out.IMUL3Q(m.integer(in, y), m.reg(in.Dst), m.reg(in.Dst))
			return
		}
		m.put(integerOps[op], m.integer(in, y), m.reg(in.Dst))
	}})
}

func (m *machine) Address(dst ir.Reg, a ir.Mem) { m.load(ir.Pure, binaryOp(avo.LEAQ), dst, a) }

func (m *machine) LoadInt(a ir.Mem) ir.Reg { return m.load(ir.Pure, movq, m.New(ir.Int), a) }

// Local rounds up to a vector, since Go aligns its stacks to 8 bytes only.
func (m *machine) Local(size int) ir.Reg {
	m.frame = max(m.frame, controlSize+m.VectorSize()+size)
	return m.Add(ir.Inst{Dst: m.New(ir.Int), Emit: func(in *ir.Inst) {
		m.out.LEAQ(operand.NewStackAddr(controlSize+m.VectorSize()), m.reg(in.Dst))
		m.out.ANDQ(operand.I32(-m.VectorSize()), m.reg(in.Dst))
	}})
}
