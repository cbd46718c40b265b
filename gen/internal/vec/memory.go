package vec

import (
	"cmp"
	"fmt"

	"github.com/simdist/simdist/gen/internal/ir"
)

// A Ptr is the address of an element of a slice. At and Index cost no
// instruction: they only shape the operand of the access that follows.
type Ptr struct {
	base, index ir.Reg
	offset      int
	scale       int // of the index, in bytes; 0 stands for an element
	element     string
}

// At returns the address k elements on.
func (p Ptr) At(k int) Ptr {
	p.offset += k
	return p
}

// Index returns the address i elements on. It follows later changes of i.
func (p Ptr) Index(i Int) Ptr {
	if i.Constant() {
		return p.At(i.Value)
	}
	if p.index.Class != ir.None || isSlice(p.element) {
		panic("an address takes one variable index, and a slice of slices none: use CopyPtr or Advance")
	}
	p.index = i.Reg
	return p
}

// IndexBytes returns the address times·n bytes on, where times is 1, 2, 4 or 8.
// So one variable reaches several rows.
func (p Ptr) IndexBytes(n Int, times int) Ptr {
	if n.Constant() {
		return p.At(times * n.Value / sizeOf(p.element))
	}
	p = p.Index(n)
	p.scale = times
	return p
}

// Local returns the address of that many aligned vectors in the kernel's frame.
// Every call gives the same memory, which starts with arbitrary contents.
func (b *Builder) Local(vectors int) Ptr {
	return Ptr{base: b.machine.Local(vectors * b.Lanes * b.LaneSize), element: fmt.Sprint("float", 8*b.LaneSize)}
}

func (p Ptr) mem() ir.Mem {
	size := sizeOf(p.element)
	return ir.Mem{Base: p.base, Index: p.index, Scale: cmp.Or(p.scale, size), Offset: p.offset * size}
}

// lanes returns the address of p, whose elements must be lanes.
func (b *Builder) lanes(p Ptr) ir.Mem {
	b.need(b.isLane(p.element), "%s is accessed as lanes of %d bytes", p.element, b.LaneSize)
	return p.mem()
}

// CopyPtr returns a new variable that starts as p.
func (b *Builder) CopyPtr(p Ptr) Ptr {
	dst := Ptr{base: b.program.New(ir.Int), element: p.element}
	b.SetPtr(dst, p)
	return dst
}

// SetPtr assigns p to the variable dst.
func (b *Builder) SetPtr(dst, p Ptr) {
	b.need(dst.offset == 0 && dst.index.Class == ir.None, "an address is assigned to")
	if p.offset == 0 && p.index.Class == ir.None {
		b.machine.Move(dst.base, p.base)
	} else {
		b.machine.Address(dst.base, p.mem())
	}
}

// Advance moves p, and every address made from it, n elements on.
func (b *Builder) Advance(p Ptr, n Int) {
	p = Ptr{base: p.base, element: p.element}
	if n.Constant() {
		b.machine.UpdateInt(OpAdd, p.base, N(n.Value*sizeOf(p.element)))
	} else {
		b.SetPtr(p, p.Index(n))
	}
}

// LoadInt returns the int at p.
func (b *Builder) LoadInt(p Ptr) Int {
	b.need(p.element == "int", "%s is loaded as an int", p.element)
	return Int{Reg: b.machine.LoadInt(p.mem())}
}

func (b *Builder) converts(p Ptr) bool { return p.element == "float32" && b.LaneSize == 8 }

// Load returns the vector at p, which need not be aligned. Lanes of float64 can
// be loaded from a []float32. On x86 a load with one reader, in the same
// straight run of code and with no store between, becomes that reader's operand
// and takes no register.
func (b *Builder) Load(p Ptr) Vec {
	if b.converts(p) {
		return Vec{b.machine.LoadWidening(p.mem())}
	}
	return Vec{b.machine.Load(b.lanes(p))}
}

// Store stores x at p. Lanes of float64 can be rounded into a []float32.
func (b *Builder) Store(p Ptr, x Vec) {
	if b.converts(p) {
		b.machine.StoreNarrowing(p.mem(), x.reg)
		return
	}
	b.machine.Store(b.lanes(p), x.reg)
}

// Broadcast returns the element at p in every lane. On AVX-512 it is folded
// into its reader as a load is.
func (b *Builder) Broadcast(p Ptr) Vec { return Vec{b.machine.Broadcast(b.lanes(p))} }

// LoadEvens returns the even lanes of the vector at p, each twice: p0 p0 p2 p2 ….
// On x86 it costs no more than a load.
func (b *Builder) LoadEvens(p Ptr) Vec { return Vec{b.machine.LoadEvens(b.lanes(p))} }

// StoreFirst stores the first lane of x at p.
func (b *Builder) StoreFirst(p Ptr, x Vec) { b.machine.StoreFirst(b.lanes(p), x.reg) }

// Prefetch asks for the cache line at p, which need not exist.
func (b *Builder) Prefetch(p Ptr) { b.machine.Prefetch(p.mem()) }

// A Tail is some first lanes of a vector. The zero Tail is all of them, at no
// cost, so that one text serves a loop and its remainder.
type Tail struct{ reg ir.Reg }

// Tail returns the first n lanes: none if n ≤ 0, and all if n ≥ Lanes.
func (b *Builder) Tail(n Int) Tail { return Tail{b.machine.Tail(b.register(n))} }

// LoadTail is Load for the lanes of t. The others are zero, and their memory is
// not touched.
func (b *Builder) LoadTail(p Ptr, t Tail) Vec {
	if t == (Tail{}) {
		return b.Load(p)
	}
	return Vec{b.machine.LoadTail(b.lanes(p), t.reg)}
}

// StoreTail is Store for the lanes of t.
func (b *Builder) StoreTail(p Ptr, x Vec, t Tail) {
	if t == (Tail{}) {
		b.Store(p, x)
		return
	}
	b.machine.StoreTail(b.lanes(p), x.reg, t.reg)
}
