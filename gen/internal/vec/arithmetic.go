package vec

import (
	"math"

	"github.com/simdist/simdist/gen/internal/ir"
)

// A Vec is a vector of b.Lanes floating-point values.
type Vec struct{ reg ir.Reg }

// Set assigns x to dst. It costs nothing unless both values are needed later.
func (b *Builder) Set(dst, x Vec) { b.machine.Move(dst.reg, x.reg) }

// Copy returns a new variable that starts as x.
func (b *Builder) Copy(x Vec) Vec {
	dst := Vec{b.program.New(ir.Vector)}
	b.Set(dst, x)
	return dst
}

// Zero returns a new variable that starts as zeros.
func (b *Builder) Zero() Vec { return Vec{b.machine.Zero()} }

// Zeros returns n new variables that start as zeros.
func (b *Builder) Zeros(n int) []Vec {
	zeros := make([]Vec, n)
	for i := range zeros {
		zeros[i] = b.Zero()
	}
	return zeros
}

func (b *Builder) bitsOf(value float64) uint64 { return BitsOf(value, b.LaneSize) }

// BitsOf returns the bits of value in a lane of the given size.
func BitsOf(value float64, laneSize int) uint64 {
	if laneSize == 4 {
		return uint64(math.Float32bits(float32(value)))
	}
	return math.Float64bits(value)
}

// Const returns value in every lane. It is a load: made where it is used, it
// takes no register on x86; made before a loop, it stays in one.
func (b *Builder) Const(value float64) Vec {
	return Vec{b.machine.Splat(Pack(1, b.LaneSize, func(int) uint64 { return b.bitsOf(value) }))}
}

// Table is Const with a value of its own for each lane.
func (b *Builder) Table(lane func(i int) float64) Vec {
	data := Pack(b.Lanes, b.LaneSize, func(i int) uint64 { return b.bitsOf(lane(i)) })
	return Vec{b.machine.Load(b.program.Constant(data))}
}

func (b *Builder) compute(op Op, operands ...Vec) Vec {
	regs := make([]ir.Reg, len(operands))
	for i, x := range operands {
		b.need(x.reg.Class == ir.Vector, "an operand has no value")
		regs[i] = x.reg
	}
	return Vec{b.machine.Compute(op, regs...)}
}

// Add returns x + y.
func (b *Builder) Add(x, y Vec) Vec { return b.compute(OpAdd, x, y) }

// Sub returns x − y.
func (b *Builder) Sub(x, y Vec) Vec { return b.compute(OpSub, x, y) }

// Mul returns x·y.
func (b *Builder) Mul(x, y Vec) Vec { return b.compute(OpMul, x, y) }

// Div returns x/y.
func (b *Builder) Div(x, y Vec) Vec { return b.compute(OpDiv, x, y) }

// Sqrt returns √x.
func (b *Builder) Sqrt(x Vec) Vec { return b.compute(OpSqrt, x) }

// Min returns the lesser of x and y. The machines disagree on NaN: let none
// reach it.
func (b *Builder) Min(x, y Vec) Vec { return b.compute(OpMin, x, y) }

// Max returns the greater of x and y, with the caution of Min.
func (b *Builder) Max(x, y Vec) Vec { return b.compute(OpMax, x, y) }

// FMA returns x·y + z, rounded once.
func (b *Builder) FMA(x, y, z Vec) Vec { return b.compute(OpFMA, x, y, z) }

// FNMA returns z − x·y, rounded once.
func (b *Builder) FNMA(x, y, z Vec) Vec { return b.compute(OpFNMA, x, y, z) }

// FMS returns x·y − z, rounded once.
func (b *Builder) FMS(x, y, z Vec) Vec { return b.compute(OpFMS, x, y, z) }

// FMSA is FMS in the even lanes and FMA in the odd ones, as a complex product
// needs.
func (b *Builder) FMSA(x, y, z Vec) Vec { return b.compute(OpFMSA, x, y, z) }

// Accumulate adds x·y to the variable sum.
func (b *Builder) Accumulate(sum, x, y Vec) { b.Set(sum, b.FMA(x, y, sum)) }

// Abs returns |x|.
func (b *Builder) Abs(x Vec) Vec {
	magnitude := Pack(1, b.LaneSize, func(int) uint64 { return 1<<(8*b.LaneSize-1) - 1 })
	return b.compute(OpAnd, x, Vec{b.machine.Splat(magnitude)})
}

// ShiftLeft shifts the bit pattern of each lane.
func (b *Builder) ShiftLeft(x Vec, bits int) Vec {
	b.need(0 < bits && bits < 8*b.LaneSize, "a shift by %d bits", bits)
	return Vec{b.machine.ShiftLeft(x.reg, bits)}
}

// A Mask is a truth value for each lane.
type Mask struct{ reg ir.Reg }

// Less returns the lanes where x < y. NaN is less than nothing, and nothing is
// less than it.
func (b *Builder) Less(x, y Vec) Mask { return Mask{b.machine.Less(x.reg, y.reg)} }

// Select returns x in the lanes of m, and y in the others.
func (b *Builder) Select(m Mask, x, y Vec) Vec { return Vec{b.machine.Select(m.reg, x.reg, y.reg)} }

// Bits returns m with lane i as bit i.
func (b *Builder) Bits(m Mask) Int { return Int{Reg: b.machine.Bits(m.reg)} }

// Combine joins vectors pairwise with op, such as b.Add or b.Min.
func (*Builder) Combine(op func(x, y Vec) Vec, vectors []Vec) Vec {
	for len(vectors) > 1 {
		vectors = append(vectors[2:len(vectors):len(vectors)], op(vectors[0], vectors[1]))
	}
	return vectors[0]
}

// Reduce joins the lanes of x with op, and returns the result in every lane.
func (b *Builder) Reduce(op func(x, y Vec) Vec, x Vec) Vec {
	for k := b.Lanes / 2; k > 0; k /= 2 {
		x = op(x, b.Swap(x, k))
	}
	return x
}

// Sum returns the sum of all lanes of all the vectors, in every lane.
func (b *Builder) Sum(vectors ...Vec) Vec { return b.Reduce(b.Add, b.Combine(b.Add, vectors)) }
