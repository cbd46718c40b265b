//go:build linux || darwin

package testkit

import (
	"os"
	"syscall"
	"testing"
	"unsafe"
)

// Guarded returns a copy of values that ends right before a page that faults
// when touched or, if atEnd is false, starts right after one. The copy lasts
// until the test ends.
func Guarded[T float32 | float64 | int | int16 | byte](tb testing.TB, values []T, atEnd bool) []T {
	tb.Helper()
	page, size := os.Getpagesize(), len(values)*int(unsafe.Sizeof(T(0)))
	inner := (size/page + 1) * page
	memory, err := syscall.Mmap(-1, 0, inner+2*page, syscall.PROT_NONE, syscall.MAP_ANON|syscall.MAP_PRIVATE)
	if err != nil {
		tb.Fatal(err)
	}
	tb.Cleanup(func() {
		if err := syscall.Munmap(memory); err != nil {
			tb.Error(err)
		}
	})
	if err := syscall.Mprotect(memory[page:page+inner], syscall.PROT_READ|syscall.PROT_WRITE); err != nil {
		tb.Fatal(err)
	}
	start := page
	if atEnd {
		start += inner - size
	}
	guarded := unsafe.Slice((*T)(unsafe.Pointer(&memory[start])), len(values))
	copy(guarded, values)
	return guarded
}
