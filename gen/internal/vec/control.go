package vec

import (
	"fmt"

	"github.com/simdist/simdist/gen/internal/ir"
)

// An Int is a signed 64-bit integer: in Reg or, without one, the constant Value.
type Int struct {
	Reg   ir.Reg
	Value int
}

// N returns a constant, which takes no register.
func N(value int) Int { return Int{Value: value} }

// Constant reports whether x is known while generating.
func (x Int) Constant() bool { return x.Reg.Class == ir.None }

func (b *Builder) register(x Int) ir.Reg {
	if x.Constant() {
		x = b.CopyInt(x)
	}
	return x.Reg
}

// CopyInt returns a new variable that starts as x.
func (b *Builder) CopyInt(x Int) Int {
	dst := Int{Reg: b.program.New(ir.Int)}
	b.SetInt(dst, x)
	return dst
}

// SetInt assigns x to dst.
func (b *Builder) SetInt(dst, x Int) {
	b.need(!dst.Constant(), "a constant is assigned to")
	if x.Constant() {
		b.machine.SetInt(dst.Reg, x.Value)
	} else {
		b.machine.Move(dst.Reg, x.Reg)
	}
}

func (b *Builder) computeInt(op Op, x, y Int) Int {
	dst := b.CopyInt(x)
	b.machine.UpdateInt(op, dst.Reg, y)
	return dst
}

// AddInt returns x + y.
func (b *Builder) AddInt(x, y Int) Int { return b.computeInt(OpAdd, x, y) }

// SubInt returns x − y.
func (b *Builder) SubInt(x, y Int) Int { return b.computeInt(OpSub, x, y) }

// MulInt returns x·y.
func (b *Builder) MulInt(x, y Int) Int { return b.computeInt(OpMul, x, y) }

// Increase adds y to the variable x.
func (b *Builder) Increase(x, y Int) {
	b.need(!x.Constant(), "a constant is increased")
	b.machine.UpdateInt(OpAdd, x.Reg, y)
}

// A Cond is a comparison of integers. It is made anew each time it is tested.
type Cond struct {
	rel  Relation
	x, y Int
}

// Less is the condition x < y.
func Less(x, y Int) Cond { return Cond{RelLess, x, y} }

// AtLeast is the condition x ≥ y.
func AtLeast(x, y Int) Cond { return Cond{RelAtLeast, x, y} }

// Equal is the condition x = y.
func Equal(x, y Int) Cond { return Cond{RelEqual, x, y} }

// Positive is the condition x > 0.
func Positive(x Int) Cond { return AtLeast(x, N(1)) }

// Not negates c.
func (c Cond) Not() Cond { return Cond{c.rel ^ 1, c.x, c.y} }

func (b *Builder) label(purpose string) string {
	b.labels++
	return fmt.Sprint(purpose, b.labels)
}

func (b *Builder) branch(c Cond, label string) {
	b.machine.Branch(c.rel, b.register(c.x), c.y, label)
}

// If runs then where c holds.
func (b *Builder) If(c Cond, then func()) {
	end := b.label("skip")
	b.branch(c.Not(), end)
	then()
	b.machine.Label(end)
}

// IfElse runs then where c holds, and otherwise where it does not.
func (b *Builder) IfElse(c Cond, then, otherwise func()) {
	end := b.label("join")
	b.If(c, func() {
		then()
		b.machine.Jump(end)
	})
	otherwise()
	b.machine.Label(end)
}

// DoWhile runs body, and again for as long as c holds.
func (b *Builder) DoWhile(c Cond, body func()) {
	top := b.label("loop")
	b.machine.Label(top)
	body()
	b.branch(c, top)
}

// While runs body for as long as c holds.
func (b *Builder) While(c Cond, body func()) {
	b.If(c, func() { b.DoWhile(c, body) })
}

// Chunks takes size from the variable n, and runs body, as often as it can. The
// remainder stays in n.
func (b *Builder) Chunks(n Int, size int, body func()) {
	b.While(AtLeast(n, N(size)), func() {
		body()
		b.Increase(n, N(-size))
	})
}

// Repeat runs body n times, and leaves n alone.
func (b *Builder) Repeat(n Int, body func()) { b.Chunks(b.CopyInt(n), 1, body) }

// Sweep walks the pointers over n elements, and uses up the variable n. It
// calls body for unroll vectors at a time, then for single ones, and last for
// a tail; k counts the vectors of a step, and so names an accumulator.
func (b *Builder) Sweep(n Int, unroll int, pointers []Ptr, body func(k int, tail Tail)) {
	step := func(vectors int) {
		b.Chunks(n, vectors*b.Lanes, func() {
			for k := range vectors {
				body(k, Tail{})
			}
			for _, p := range pointers {
				b.Advance(p, N(vectors*b.Lanes))
			}
		})
	}
	if unroll > 1 {
		step(unroll)
	}
	step(1)
	b.If(Positive(n), func() { body(0, b.Tail(n)) })
}
