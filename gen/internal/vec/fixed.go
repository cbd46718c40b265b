package vec

import "github.com/simdist/simdist/gen/internal/ir"

// A FixedMachine computes on 16-bit fixed-point numbers. A vector holds two for
// each lane of four bytes.
type FixedMachine interface {
	LoadBytesFixed(m ir.Mem) ir.Reg
	StoreFixedBytes(m ir.Mem, low, high ir.Reg)
	MulFixed(x, y ir.Reg) ir.Reg
	AddFixed(x, y ir.Reg) ir.Reg
}

// FixedBits is how many binary places a byte is given as a fixed-point number.
const FixedBits = 7

// fixed returns the address of p, whose elements must be int16.
func (b *Builder) fixed(p Ptr) ir.Mem {
	b.need(p.element == "int16" && b.LaneSize == 4, "%s is accessed as fixed-point numbers", p.element)
	return p.mem()
}

// LoadFixed returns the 2·b.Lanes numbers at p.
func (b *Builder) LoadFixed(p Ptr) Vec { return Vec{b.machine.Load(b.fixed(p))} }

// StoreFixed undoes LoadFixed.
func (b *Builder) StoreFixed(p Ptr, x Vec) { b.machine.Store(b.fixed(p), x.reg) }

// BroadcastFixed returns the two numbers at p in every lane. It must be the second
// factor of a product.
func (b *Builder) BroadcastFixed(p Ptr) Vec { return Vec{b.machine.Broadcast(b.fixed(p))} }

// LoadBytesFixed returns the 2·b.Lanes bytes at p, each times 2^FixedBits.
func (b *Builder) LoadBytesFixed(p Ptr) Vec { return Vec{b.machine.LoadBytesFixed(b.bytes(p))} }

// StoreFixedBytes undoes LoadBytesFixed for two vectors. Halves round up, and the
// results must be from 0 to 255.
func (b *Builder) StoreFixedBytes(p Ptr, low, high Vec) {
	const unit = 1 << (15 - FixedBits)
	down := Vec{b.machine.Splat(Pack(2, 2, func(int) uint64 { return unit }))}
	b.machine.StoreFixedBytes(b.bytes(p), b.MulFixed(low, down).reg, b.MulFixed(high, down).reg)
}

// MulFixed returns ⌊x·y/2¹⁵ + ½⌋. The machines disagree where both are −2¹⁵.
func (b *Builder) MulFixed(x, y Vec) Vec { return Vec{b.machine.MulFixed(x.reg, y.reg)} }

// AddFixed returns x + y, modulo 2¹⁶.
func (b *Builder) AddFixed(x, y Vec) Vec { return Vec{b.machine.AddFixed(x.reg, y.reg)} }
