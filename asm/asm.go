// Package asm tells which instruction set simdist computes with.
//
// The choice is made once, at start: the widest of avx512, avx2 (with FMA), neon
// and scalar that the processor has. The environment variable SIMDIST_ISA, set
// to one of these names, caps it; any other value is ignored. GODEBUG's cpu
// settings, such as cpu.avx512f=off, hide features as they do from Go itself.
// The build tags purego and noasm leave the assembly out altogether.
//
// Only [Selected] and [Available] are for users. The other functions are the
// generated kernels; each takes an instruction set of an internal type, so that
// only simdist can call them, and they may change in any release.
package asm

import (
	"unsafe"

	"github.com/simdist/simdist/internal/base/isa"
)

//go:generate go run ../gen .

// Selected returns the name of the instruction set in use.
func Selected() string { return isa.Selected().String() }

// Available returns the names of the instruction sets that this processor and
// this build can run, from scalar to the widest.
func Available() []string {
	var names []string
	for _, set := range isa.Available() {
		names = append(names, set.String())
	}
	return names
}

type float interface{ float32 | float64 }

// single reports whether T is float32. It is a constant in each instantiation.
func single[T float]() bool { return unsafe.Sizeof(T(0)) == 4 }

// cast gives a slice of T the concrete type that single has shown it to have.
func cast[To, From any](x From) To { return *(*To)(unsafe.Pointer(&x)) }
