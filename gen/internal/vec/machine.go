package vec

import "github.com/simdist/simdist/gen/internal/ir"

// An Op is an operation on every lane, or on an integer.
type Op uint8

// The operations. See the [Builder] methods of the same names.
const (
	OpAdd Op = iota
	OpSub
	OpMul
	OpDiv
	OpMin
	OpMax
	OpAnd
	OpSqrt
	OpFMA
	OpFNMA
	OpFMS
	OpFMSA
)

// A Relation compares two signed integers. Flipping its lowest bit negates it.
type Relation uint8

// The relations.
const (
	RelLess Relation = iota
	RelAtLeast
	RelEqual
	RelNotEqual
)

// A Machine is a back end: it appends the instructions for each abstract
// operation to a program. The [Builder] documents the operations, and has
// checked their arguments. Widths and shifts are in bytes.
type Machine interface {
	ByteMachine
	FixedMachine
	// VectorSize returns the bytes in a vector.
	VectorSize() int
	// Budget returns how many registers of each class a kernel may use.
	Budget() map[ir.Class]int

	Argument(class ir.Class, p Param) ir.Reg
	Return(result Param, value ir.Reg)
	Label(name string)
	Jump(label string)
	Branch(rel Relation, x ir.Reg, y Int, label string)

	Move(dst, src ir.Reg)
	SetInt(dst ir.Reg, value int)
	UpdateInt(op Op, dst ir.Reg, y Int)
	Address(dst ir.Reg, m ir.Mem)
	LoadInt(m ir.Mem) ir.Reg
	Local(size int) ir.Reg

	Zero() ir.Reg
	Splat(lane []byte) ir.Reg
	Load(m ir.Mem) ir.Reg
	Store(m ir.Mem, x ir.Reg)
	Broadcast(m ir.Mem) ir.Reg
	LoadEvens(m ir.Mem) ir.Reg
	StoreFirst(m ir.Mem, x ir.Reg)
	LoadWidening(m ir.Mem) ir.Reg
	StoreNarrowing(m ir.Mem, x ir.Reg)
	Tail(n ir.Reg) ir.Reg
	LoadTail(m ir.Mem, tail ir.Reg) ir.Reg
	StoreTail(m ir.Mem, x, tail ir.Reg)
	Prefetch(m ir.Mem)

	Compute(op Op, x ...ir.Reg) ir.Reg
	ShiftLeft(x ir.Reg, bits int) ir.Reg
	Flush(on bool)
	// Scaler returns nil if the machine has none.
	Scaler() Scaler
	Less(x, y ir.Reg) ir.Reg
	Select(mask, x, y ir.Reg) ir.Reg
	Bits(mask ir.Reg) ir.Reg

	Interleave(x, y ir.Reg) (low, high ir.Reg)
	Deinterleave(x, y ir.Reg) (even, odd ir.Reg)
	Exchange(x, y ir.Reg, width int) (ir.Reg, ir.Reg)
	Swap(x ir.Reg, width int) ir.Reg
	Reverse(x ir.Reg, width int) ir.Reg
	Slide(x, y ir.Reg, shift int) ir.Reg
	SlideParts(x, y ir.Reg, shift int) ir.Reg
}

// MaxUncheckedFrame is the largest frame, in bytes, for which a kernel skips the
// check of its stack. Go's linker allows 800 to a chain of such calls.
const MaxUncheckedFrame = 512

// Pack returns the bytes of n little-endian lanes of the given size.
func Pack(n, size int, lane func(i int) uint64) []byte {
	data := make([]byte, 0, n*size)
	for i := range n {
		for shift := range size {
			data = append(data, byte(lane(i)>>(8*shift)))
		}
	}
	return data
}
