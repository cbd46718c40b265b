package vec

import "github.com/simdist/simdist/gen/internal/ir"

// A BitMachine takes the bit pattern of each lane for an unsigned integer. Every
// [Machine] is one.
type BitMachine interface {
	ShiftRight(x ir.Reg, bits int) ir.Reg
	// ComputeBits takes OpAdd or OpSub.
	ComputeBits(op Op, x, y ir.Reg) ir.Reg
	StoreInt(m ir.Mem, x ir.Reg)
}

// ShiftRight shifts the bit pattern of each lane, and fills it with zeros.
func (b *Builder) ShiftRight(x Vec, bits int) Vec {
	b.need(0 < bits && bits < 8*b.LaneSize, "a shift by %d bits", bits)
	return Vec{b.machine.(BitMachine).ShiftRight(x.reg, bits)}
}

// AddBits returns the sum of the bit patterns of x and y, which wraps around.
func (b *Builder) AddBits(x, y Vec) Vec {
	return Vec{b.machine.(BitMachine).ComputeBits(OpAdd, x.reg, y.reg)}
}

// SubBits returns the difference of the bit patterns of x and y, which wraps around.
func (b *Builder) SubBits(x, y Vec) Vec {
	return Vec{b.machine.(BitMachine).ComputeBits(OpSub, x.reg, y.reg)}
}

// ConstBits is Const for a bit pattern.
func (b *Builder) ConstBits(bits uint64) Vec {
	return Vec{b.machine.Splat(Pack(1, b.LaneSize, func(int) uint64 { return bits }))}
}

// StoreInt stores x at p.
func (b *Builder) StoreInt(p Ptr, x Int) {
	b.need(p.element == "int", "an int is stored as %s", p.element)
	b.machine.(BitMachine).StoreInt(p.mem(), b.register(x))
}
