// Package x86 lowers kernels to AVX2 with FMA and to AVX-512, through Avo.
//
// Avo checks each instruction's operands and prints the file. The registers
// come from package ir: Avo's own allocator would hand an AVX2 kernel Y16 and
// up, which only AVX-512 has.
package x86

import (
	"encoding/binary"
	"fmt"
	"slices"

	"github.com/mmcloughlin/avo/attr"
	"github.com/mmcloughlin/avo/build"
	avoir "github.com/mmcloughlin/avo/ir"
	"github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/pass"
	"github.com/mmcloughlin/avo/printer"
	"github.com/mmcloughlin/avo/reg"

	"github.com/simdist/simdist/gen/internal/ir"
	"github.com/simdist/simdist/gen/internal/vec"
)

// Sets names the instruction sets of this back end.
var Sets = []string{"AVX2", "AVX512"}

// Assemble returns the assembly of the kernels, from its #include on.
func Assemble(kernels []vec.Kernel) ([]byte, error) {
	out := build.NewContext()
	for _, k := range kernels {
		for _, set := range Sets {
			for _, v := range k.Variants(set) {
				if err := lower(out, v, set == "AVX512"); err != nil {
					return nil, fmt.Errorf("%s: %w", v.Name, err)
				}
			}
		}
	}
	file, err := out.Result()
	if err != nil {
		return nil, err
	}
	if err := pass.Compile.Execute(file); err != nil {
		return nil, err
	}
	text, err := printer.NewGoAsm(printer.Config{}).Print(file)
	if err != nil {
		return nil, err
	}
	return text[slices.Index(text, '#'):], nil
}

func lower(out *build.Context, v vec.Variant, wide bool) error {
	m := &machine{Program: new(ir.Program), out: out, wide: wide, laneSize: v.LaneSize}
	vec.Record(v, m.Program, m)
	m.Fold(wide)
	if m.Reorder {
		m.Schedule(m.Budget()[ir.Vector])
	}
	if err := m.Allocate(m.Budget()); err != nil {
		return err
	}
	if len(m.Constants) > 0 {
		m.constants = out.StaticGlobal(v.Name + "Constants")
		out.DataAttributes(attr.RODATA | attr.NOPTR)
		// The linker aligns a symbol by its size, so round that up to a vector.
		padded := slices.Concat(m.Constants, make([]byte, -len(m.Constants)&(m.VectorSize()-1)))
		for word := range slices.Chunk(padded, 8) {
			out.AppendDatum(operand.U64(binary.LittleEndian.Uint64(word)))
		}
	}
	out.Function(v.Name)
	if m.frame <= vec.MaxUncheckedFrame {
		out.Attributes(attr.NOSPLIT)
	}
	out.AllocLocal(m.frame)
	out.SignatureExpr("func" + v.Signature())
	m.Emit()
	return m.err
}

// A machine lowers one function.
type machine struct {
	*ir.Program
	out       *build.Context
	constants operand.Mem
	wide      bool // AVX-512
	laneSize  int
	frame     int // bytes: room for the control register, and then the local vectors
	err       error
}

const controlSize = 8

// integers lists BP last, since a function that takes it needs a frame.
var integers = []reg.Register{
	reg.RAX, reg.RCX, reg.RDX, reg.RBX, reg.RSI, reg.RDI,
	reg.R8, reg.R9, reg.R10, reg.R11, reg.R12, reg.R13, reg.R14, reg.R15, reg.RBP,
}

// masks leaves out K0, which cannot mask.
var masks = []reg.Register{reg.K1, reg.K2, reg.K3, reg.K4, reg.K5, reg.K6, reg.K7}

func (m *machine) VectorSize() int { return pick(m.wide, 64, 32) }

func (m *machine) Budget() map[ir.Class]int {
	return map[ir.Class]int{ir.Int: len(integers), ir.Vector: pick(m.wide, 32, 16), ir.Mask: len(masks)}
}

func pick[T any](first bool, a, b T) T {
	if first {
		return a
	}
	return b
}

// An opcode is one of Avo's instruction constructors.
type opcode = func(...operand.Op) (*avoir.Instruction, error)

// The constructors that take a fixed number of operands, as opcodes.
func unary(f func(a operand.Op) (*avoir.Instruction, error)) opcode {
	return func(ops ...operand.Op) (*avoir.Instruction, error) { return f(ops[0]) }
}

func binaryOp(f func(a, b operand.Op) (*avoir.Instruction, error)) opcode {
	return func(ops ...operand.Op) (*avoir.Instruction, error) { return f(ops[0], ops[1]) }
}

func ternary(f func(a, b, c operand.Op) (*avoir.Instruction, error)) opcode {
	return func(ops ...operand.Op) (*avoir.Instruction, error) { return f(ops[0], ops[1], ops[2]) }
}

func quaternary(f func(a, b, c, d operand.Op) (*avoir.Instruction, error)) opcode {
	return func(ops ...operand.Op) (*avoir.Instruction, error) { return f(ops[0], ops[1], ops[2], ops[3]) }
}

// typed returns the opcode for the machine's lanes.
func (m *machine) typed(single, double opcode) opcode { return pick(m.laneSize == 4, single, double) }

// put writes an instruction, with the operands in the order of Go's assembler.
func (m *machine) put(op opcode, operands ...operand.Op) *avoir.Instruction {
	in, err := op(operands...)
	if err != nil {
		m.err = fmt.Errorf("operands %v: %w", operands, err)
		return new(avoir.Instruction)
	}
	m.out.Instruction(in)
	return in
}

// reg returns a real register.
func (m *machine) reg(r ir.Reg) operand.Op {
	switch r.Class {
	case ir.Int:
		return integers[r.N]
	case ir.Mask:
		return masks[r.N]
	}
	return part(r, m.VectorSize())
}

// part returns the first 16, 32 or 64 bytes of a vector register.
func part(r ir.Reg, size int) operand.Op {
	return reg.LookupPhysical(reg.KindVector, reg.Index(r.N), map[int]reg.Spec{16: reg.S128, 32: reg.S256, 64: reg.S512}[size])
}

// low32 returns the first half of an integer register.
func low32(r ir.Reg) operand.Op { return integers[r.N].(reg.GP).As32() }

func (m *machine) mem(a ir.Mem) operand.Mem {
	if a.Constant() {
		return m.constants.Offset(a.Offset)
	}
	mem := operand.Mem{Base: integers[a.Base.N], Disp: a.Offset}
	if a.Index.Class != ir.None {
		mem = mem.Idx(integers[a.Index.N], uint8(a.Scale))
	}
	return mem
}

// source returns in.Src[i], or the memory operand that was folded into its place.
func (m *machine) source(in *ir.Inst, i int) operand.Op {
	if in.Src[i].Class == ir.None {
		return m.mem(in.Mem)
	}
	return m.reg(in.Src[i])
}

// putFolded is put for an instruction that may hold a folded broadcast.
func (m *machine) putFolded(in *ir.Inst, op opcode, operands ...operand.Op) {
	if out := m.put(op, operands...); in.Folded == ir.Broadcast {
		out.Suffixes = []string{"BCST"}
	}
}

// apply appends op over an optional immediate and registers in the assembler's
// order, and returns the vector that it makes.
func (m *machine) apply(op opcode, imm int, src ...ir.Reg) ir.Reg {
	return m.Add(ir.Inst{Dst: m.New(ir.Vector), Src: src, Emit: m.plain(op, imm)})
}

// noImm stands for no immediate operand.
const noImm = -1

func (m *machine) plain(op opcode, imm int) func(*ir.Inst) {
	return func(in *ir.Inst) {
		var operands []operand.Op
		if imm != noImm {
			operands = append(operands, operand.U8(imm))
		}
		for i := range in.Src {
			operands = append(operands, m.source(in, i))
		}
		m.putFolded(in, op, append(operands, m.reg(in.Dst))...)
	}
}
