package vec

import (
	"fmt"
	"strings"

	"github.com/simdist/simdist/gen/internal/ir"
)

// A Builder records one variant of a kernel. Its operations return fresh
// values, and a value that a loop carries is assigned with Set or SetInt.
// Registers are allocated afterwards and never spilled.
//
// A mistake in a kernel's text panics.
type Builder struct {
	Lanes     int // elements in a vector
	LaneSize  int // bytes in an element: 4 or 8
	Registers int // vectors that can be alive at once; on AVX2 masks and tails count

	variant  Variant
	program  *ir.Program
	machine  Machine
	labels   int
	flushing bool
}

// Record runs the variant's text against a machine that appends to program.
func Record(v Variant, program *ir.Program, m Machine) {
	b := &Builder{
		Lanes: m.VectorSize() / v.LaneSize, LaneSize: v.LaneSize, Registers: m.Budget()[ir.Vector],
		variant: v, program: program, machine: m,
	}
	v.Body(b)
	if v.Result.Type == "" {
		m.Return(v.Result, ir.Reg{})
	}
	b.need(program.Insts[len(program.Insts)-1].Kind == ir.Return, "it does not end with Return")
	program.Prune()
}

// Reorder lets the generator reorder the kernel's instructions to hide their latency.
// It changes no result.
func (b *Builder) Reorder() { b.program.Reorder = true }

func (b *Builder) need(ok bool, format string, args ...any) {
	if !ok {
		panic(b.variant.Name + ": " + fmt.Sprintf(format, args...))
	}
}

func (b *Builder) param(name string, fits func(goType string) bool) Param {
	for _, p := range b.variant.Params {
		if p.Name == name && fits(p.Type) {
			return p
		}
	}
	panic(fmt.Sprintf("%s: no parameter %s of that kind", b.variant.Name, name))
}

func isSlice(goType string) bool { return strings.HasPrefix(goType, "[]") }

func (b *Builder) isLane(goType string) bool { return goType == fmt.Sprint("float", 8*b.LaneSize) }

// Slice returns the address of a slice parameter's first element. Like Len, Int
// and Scalar it reads the stack frame, so calling it again where the value is
// needed saves a register in between.
func (b *Builder) Slice(name string) Ptr {
	p := b.param(name, isSlice)
	reg := b.machine.Argument(ir.Int, Param{Name: name + "_base", Offset: p.Offset})
	return Ptr{base: reg, element: p.Type[len("[]"):]}
}

// Len returns the length of a slice parameter.
func (b *Builder) Len(name string) Int {
	p := b.param(name, isSlice)
	return Int{Reg: b.machine.Argument(ir.Int, Param{Name: name + "_len", Offset: p.Offset + 8})}
}

// Int returns an int parameter.
func (b *Builder) Int(name string) Int {
	return Int{Reg: b.machine.Argument(ir.Int, b.param(name, func(t string) bool { return t == "int" }))}
}

// Scalar returns a floating-point parameter in every lane.
func (b *Builder) Scalar(name string) Vec {
	return Vec{b.machine.Argument(ir.Vector, b.param(name, b.isLane))}
}

// Return ends the kernel with the first lane of x as its result.
func (b *Builder) Return(x Vec) {
	b.need(b.isLane(b.variant.Result.Type), "the result is not a lane")
	b.leave(x.reg)
}

// ReturnInt ends the kernel with x as its result.
func (b *Builder) ReturnInt(x Int) {
	b.need(b.variant.Result.Type == "int", "the result is not an int")
	b.leave(b.register(x))
}

func (b *Builder) leave(result ir.Reg) {
	b.need(!b.flushing, "it returns inside Flushing")
	b.machine.Return(b.variant.Result, result)
}
