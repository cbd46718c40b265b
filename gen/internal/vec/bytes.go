package vec

import "github.com/simdist/simdist/gen/internal/ir"

// A ByteMachine converts between lanes and the 8-bit samples of pictures.
type ByteMachine interface {
	LoadBytes(m ir.Mem) ir.Reg
	LoadPixels(m ir.Mem) [4]ir.Reg
	StoreBytes(m ir.Mem, x [4]ir.Reg, interleaved bool)
}

// bytes returns the address of p, whose elements must be bytes.
func (b *Builder) bytes(p Ptr) ir.Mem {
	b.need(p.element == "byte", "%s is accessed as bytes", p.element)
	return p.mem()
}

// LoadBytes returns the b.Lanes bytes at p as numbers from 0 to 255.
func (b *Builder) LoadBytes(p Ptr) Vec { return Vec{b.machine.LoadBytes(b.bytes(p))} }

// LoadPixels is LoadBytes for pixels of four bytes, with a vector for each of
// the four. Those that are not used cost nothing.
func (b *Builder) LoadPixels(p Ptr) (channels [4]Vec) {
	for c, reg := range b.machine.LoadPixels(b.bytes(p)) {
		channels[c].reg = reg
	}
	return channels
}

// StoreBytes stores four vectors at p, one after the other, as 4·b.Lanes bytes.
// Halves round up, the results are clamped to 0 … 255, and NaN becomes 0.
func (b *Builder) StoreBytes(p Ptr, x [4]Vec) {
	b.machine.StoreBytes(b.bytes(p), [4]ir.Reg{x[0].reg, x[1].reg, x[2].reg, x[3].reg}, false)
}

// StorePixels undoes LoadPixels, and rounds as StoreBytes does.
func (b *Builder) StorePixels(p Ptr, x [4]Vec) {
	b.machine.StoreBytes(b.bytes(p), [4]ir.Reg{x[0].reg, x[1].reg, x[2].reg, x[3].reg}, true)
}
