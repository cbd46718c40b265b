package neon

import (
	"fmt"

	"github.com/simdist/simdist/gen/internal/ir"
	"github.com/simdist/simdist/gen/internal/vec"
)

func slot(p vec.Param) string { return fmt.Sprintf("%s+%d(FP)", p.Name, p.Offset) }

// moveScalar is the mnemonic that loads or stores one lane.
func (m *machine) moveScalar() string { return "FMOV" + letters[m.laneSize] }

func (m *machine) Argument(class ir.Class, p vec.Param) ir.Reg {
	return m.Add(ir.Inst{Dst: m.New(class), Emit: func(in *ir.Inst) {
		if class == ir.Int {
			m.put("MOVD", slot(p), integer(in.Dst))
			return
		}
		m.put(m.moveScalar(), slot(p), scalar(in.Dst))
		m.put("VDUP", m.lane(in.Dst, 0), blocks(in.Dst, m.laneSize))
	}})
}

func (m *machine) Return(result vec.Param, value ir.Reg) {
	m.Add(ir.Inst{Kind: ir.Return, Src: []ir.Reg{value}, Emit: func(in *ir.Inst) {
		switch value := in.Src[0]; value.Class {
		case ir.Int:
			m.put("MOVD", integer(value), slot(result))
		case ir.Vector:
			m.put(m.moveScalar(), scalar(value), slot(result))
		}
		m.put("RET")
	}})
}

func (m *machine) putLabel(name string) { fmt.Fprintf(m.out, "\n%s:\n", name) }

func (m *machine) Label(name string) {
	m.Add(ir.Inst{Kind: ir.Label, Label: name, Emit: func(*ir.Inst) { m.putLabel(name) }})
}

func (m *machine) Jump(label string) {
	m.Add(ir.Inst{Kind: ir.Jump, Label: label, Emit: func(*ir.Inst) { m.put("B", label) }})
}

var branches = map[vec.Relation]string{vec.RelLess: "BLT", vec.RelAtLeast: "BGE", vec.RelEqual: "BEQ", vec.RelNotEqual: "BNE"}

// operand returns y, whose register is the last source of in.
func operand(in *ir.Inst, y vec.Int) string {
	if y.Constant() {
		return immediate(y.Value)
	}
	return integer(in.Src[len(in.Src)-1])
}

func (m *machine) Branch(rel vec.Relation, x ir.Reg, y vec.Int, label string) {
	op := ""
	if rel == vec.RelAtLeast && y == vec.N(1) {
		op = ifPositive
	}
	m.Add(ir.Inst{Kind: ir.Branch, Op: op, Src: []ir.Reg{x, y.Reg}, Label: label, Emit: func(in *ir.Inst) {
		m.put("CMP", operand(in, y), integer(in.Src[0]))
		m.put(branches[rel], label)
	}})
}

func (m *machine) Move(dst, src ir.Reg) {
	emit := m.plain("VMOV", 1)
	if dst.Class == ir.Int {
		emit = func(in *ir.Inst) { m.put("MOVD", integer(in.Src[0]), integer(in.Dst)) }
	}
	m.Add(ir.Inst{Kind: ir.Move, Dst: dst, Src: []ir.Reg{src}, Emit: emit})
}

func (m *machine) SetInt(dst ir.Reg, value int) {
	m.Add(ir.Inst{Dst: dst, Emit: func(in *ir.Inst) { m.put("MOVD", immediate(value), integer(in.Dst)) }})
}

var integerOps = map[vec.Op]string{vec.OpAdd: "ADD", vec.OpSub: "SUB", vec.OpMul: "MUL"}

func (m *machine) UpdateInt(op vec.Op, dst ir.Reg, y vec.Int) {
	switch {
	case y.Constant() && op == vec.OpMul:
		factor := m.New(ir.Int)
		m.SetInt(factor, y.Value)
		y = vec.Int{Reg: factor}
	case y.Constant() && op == vec.OpAdd && y.Value < 0: // immediates are unsigned
		op, y.Value = vec.OpSub, -y.Value
	}
	m.Add(ir.Inst{Op: integerOps[op], Dst: dst, Updates: true, Src: []ir.Reg{y.Reg}, Emit: func(in *ir.Inst) {
		m.put(in.Op, operand(in, y), integer(in.Dst))
	}})
}

func (m *machine) Address(dst ir.Reg, a ir.Mem) {
	m.Add(ir.Inst{Dst: dst, Mem: a, Emit: func(in *ir.Inst) { m.address(in.Mem, integer(in.Dst)) }})
}

func (m *machine) LoadInt(a ir.Mem) ir.Reg { return m.load("MOVD", m.New(ir.Int), a, integer) }

// Local starts past the saved link register, at the stack's own alignment.
func (m *machine) Local(size int) ir.Reg {
	m.frame = max(m.frame, size+8)
	return m.Add(ir.Inst{Dst: m.New(ir.Int), Emit: func(in *ir.Inst) { m.put("ADD", immediate(16), "RSP", integer(in.Dst)) }})
}
