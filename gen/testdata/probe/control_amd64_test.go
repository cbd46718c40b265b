package asm

import (
	"runtime"
	"testing"

	"github.com/simdist/simdist/internal/base/isa"
)

// swapControl sets MXCSR, and returns what it held.
func swapControl(next uint32) (previous uint32)

func TestFlushingRestoresTheControlRegister(t *testing.T) {
	const roundingDown = 0x1f80 | 1<<13
	runtime.LockOSThread()
	defer runtime.UnlockOSThread()
	for _, set := range isa.Available()[1:] {
		standard := swapControl(roundingDown)
		tiny, whole := Flushed(set, 1e-160, 1e-160), Flushed(set, 2.0, 3.0)
		if after := swapControl(standard); after != roundingDown || tiny != 0 || whole != 6 {
			t.Errorf("%v: MXCSR went from %#x to %#x, and the products are %v and %v, want 0 and 6", set, roundingDown, after, tiny, whole)
		}
	}
}
