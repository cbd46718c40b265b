package fft

import (
	"math"
	"unsafe"

	"github.com/simdist/simdist/asm"
	"github.com/simdist/simdist/internal/base/isa"
	"github.com/simdist/simdist/internal/base/scratch"
)

type float interface{ float32 | float64 }

// A pair is a complex number whose parts generic code can reach.
type pair[T float] struct{ re, im T }

// pairs views complex numbers, or reals two at a time, as pairs.
func pairs[T float, V Complex | float](x []V) []pair[T] {
	n := uintptr(len(x)) * unsafe.Sizeof(x[0]) / unsafe.Sizeof(pair[T]{})
	return unsafe.Slice((*pair[T])(unsafe.Pointer(unsafe.SliceData(x))), n)
}

// floats views pairs as the kernels take them.
func floats[T float](x []pair[T]) []T {
	return unsafe.Slice((*T)(unsafe.Pointer(unsafe.SliceData(x))), 2*len(x))
}

// A matrix is rows of complex numbers that start pitch apart.
type matrix[T float] struct {
	data  []pair[T]
	pitch int
}

// from returns the part of m whose corner is at the given row and column.
func (m matrix[T]) from(row, column int) matrix[T] {
	return matrix[T]{m.data[row*m.pitch+column:], m.pitch}
}

// row returns the first n values of row i.
func (m matrix[T]) row(i, n int) []pair[T] { return m.data[i*m.pitch:][:n] }

// A style is what all the parts of one transform share.
type style struct {
	set   isa.Set
	sign  float64 // of the exponent: −1 forward, +1 inverse
	scale float64 // a factor on the result
}

func (s style) unscaled() style { return style{s.set, s.sign, 1} }

// lanes returns how many complex numbers a vector of set holds.
func lanes[T float](set isa.Set) int { return max(isa.Lanes[T](set)/2, 1) }

var sets = isa.Available()

// fit returns the widest set, up to limit, whose vectors are no longer than
// width. Kernels take whole vectors only.
func fit[T float](limit isa.Set, width int) isa.Set {
	for i := len(sets) - 1; i > 0; i-- {
		if sets[i].Kind() <= limit.Kind() && lanes[T](sets[i]) <= width {
			return sets[i]
		}
	}
	return isa.Set{}
}

// inBytes returns how many complex numbers fit in the given number of bytes.
func inBytes[T float](bytes int) int { return bytes / int(unsafe.Sizeof(pair[T]{})) }

// Blocking is by fixed sizes, so that results do not depend on the machine.
const (
	lineBytes  = 64
	blockBytes = 16 << 10 // stays in the first-level cache beside its source
)

// rowsInBlock returns how many rows of n numbers fit a block, and at least 1.
func rowsInBlock[T float](n int) int { return max(inBytes[T](blockBytes)/n, 1) }

// mostPerCall bounds the numbers in one call of a kernel that sweeps over rows,
// since assembly cannot be preempted.
const mostPerCall = 1 << 15

// multiply stores the products over x in dst.
func multiply[T float](set isa.Set, dst, x, y []pair[T]) {
	for i := 0; i < len(x); i += mostPerCall {
		end := min(i+mostPerCall, len(x))
		asm.ComplexProduct(set, floats(dst[i:end]), floats(x[i:]), floats(y[i:]))
	}
}

func scaleRows[T float](set isa.Set, dst, src matrix[T], rows, width int, scale T) {
	asm.FFTScale(set, floats(dst.data), floats(src.data), rows, 2*width, 2*dst.pitch, 2*src.pitch, scale)
}

// transposeSide is the least side that [asm.FFTTranspose] takes in vectors.
const transposeSide = 4

func transposeSet[T float](limit isa.Set, rows, columns int) isa.Set {
	if min(rows, columns) < transposeSide {
		return isa.Set{}
	}
	return fit[T](limit, min(rows, columns))
}

func transpose[T float](set isa.Set, dst, src matrix[T], rows, columns int) {
	twiddleAndTranspose(set, dst, src, nil, nil, rows, columns)
}

func twiddleAndTranspose[T float](set isa.Set, dst, src matrix[T], twiddles, common []pair[T], rows, columns int) {
	asm.FFTTranspose(transposeSet[T](set, rows, columns), floats(dst.data), floats(src.data), floats(twiddles), floats(common),
		rows, columns, 2*dst.pitch, 2*src.pitch)
}

// transposeReals covers rows × columns reals with whole squares, of which those along
// the far edges overlap their neighbours.
func transposeReals[T float](limit isa.Set, dst, src []T, rows, columns, dstPitch, srcPitch int) {
	set := fit[T](limit, min(rows, columns)/2)
	side := isa.Lanes[T](set)
	for _, i := range [2]int{0, rows - side} {
		for _, j := range [2]int{0, columns - side} {
			asm.Transpose(set, dst[j*dstPitch+i:], src[i*srcPitch+j:], (rows-i)&-side, (columns-j)&-side, dstPitch, srcPitch)
			if columns%side == 0 {
				break
			}
		}
		if rows%side == 0 {
			break
		}
	}
}

// root returns exp(sign·2πi·k/n). The angle is brought into the first octant
// in integers, so the error does not grow with k or n.
func root(sign float64, k, n int) complex128 {
	k %= n
	if 2*k > n {
		k, sign = n-k, -sign
	}
	var sin, cos float64
	switch eighths, unit := 8*k, math.Pi/4/float64(n); {
	case eighths <= n:
		sin, cos = math.Sincos(unit * float64(eighths))
	case eighths <= 3*n:
		cos, sin = math.Sincos(unit * float64(2*n-eighths))
	default:
		sin, cos = math.Sincos(unit * float64(4*n-eighths))
		cos = -cos
	}
	return complex(cos, sign*sin)
}

// table returns the rows × columns values of f, on a cache line and with a
// spare value at the end: a kernel reads imaginary parts as the real parts of
// a vector that starts half a value later.
func table[T float](rows, columns int, f func(i, j int) complex128) []pair[T] {
	values := pairs[T](scratch.Aligned[T](2 * (rows*columns + 1)))
	for i := range rows {
		for j := range columns {
			z := f(i, j)
			values[i*columns+j] = pair[T]{T(real(z)), T(imag(z))}
		}
	}
	return values
}

// A loan is scratch memory for complex numbers, or nothing.
type loan[T float] struct{ scratch.Buffer[T] }

func borrow[T float](n int) loan[T] { return loan[T]{scratch.Get[T](2 * n)} }

func (l loan[T]) pairs() []pair[T] { return pairs[T](l.Data) }

func (l loan[T]) release() {
	if l.Data != nil {
		l.Release()
	}
}

// workspace returns where rows of length n can wait between src and dst. That is
// dst itself, which spares the cache a third array, unless dst is src.
func workspace[T float](dst, src matrix[T], n int) (matrix[T], loan[T]) {
	if &dst.data[0] != &src.data[0] {
		return dst, loan[T]{}
	}
	buffer := borrow[T](n)
	return matrix[T]{buffer.pairs(), 0}, buffer
}
