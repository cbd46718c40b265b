// Package scratch lends working memory that starts on a cache line, so that
// steady use allocates nothing and no vector straddles two lines.
package scratch

import (
	"math/bits"
	"sync"
	"unsafe"
)

// Element is what scratch memory can hold: nothing with a pointer.
type Element interface {
	float32 | float64 | complex64 | complex128 | int | int16 | byte
}

const line = 64

// A Buffer is lent memory. It must not be used after Release.
type Buffer[T Element] struct {
	Data  []T
	block *block
}

type block struct {
	memory []byte
	class  int
}

// pools[c] holds blocks of 2^c bytes.
var pools [bits.UintSize]sync.Pool

// Get lends n elements with arbitrary contents, which may be NaN.
func Get[T Element](n int) Buffer[T] {
	class := bits.Len(uint(max(n*int(unsafe.Sizeof(T(0))), line) - 1))
	b, ok := pools[class].Get().(*block)
	if !ok {
		b = &block{aligned(1 << class), class}
	}
	return Buffer[T]{unsafe.Slice((*T)(unsafe.Pointer(&b.memory[0])), n), b}
}

// Release gives the memory back.
func (b Buffer[T]) Release() { pools[b.block.class].Put(b.block) }

// Aligned returns n zeros that start on a cache line, for the caller to keep.
func Aligned[T Element](n int) []T {
	memory := aligned(max(n*int(unsafe.Sizeof(T(0))), 1))
	return unsafe.Slice((*T)(unsafe.Pointer(&memory[0])), n)
}

func aligned(size int) []byte {
	memory := make([]byte, size+line)
	skip := int(-uintptr(unsafe.Pointer(&memory[0])) % line)
	return memory[skip : skip+size]
}
