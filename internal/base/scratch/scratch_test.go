package scratch_test

import (
	"testing"
	"unsafe"

	"github.com/simdist/simdist/internal/base/scratch"
	"github.com/simdist/simdist/internal/base/testkit"
)

func TestMemoryStartsOnALine(t *testing.T) {
	for n := range 300 {
		lent := scratch.Get[float32](n)
		for _, values := range [][]float32{lent.Data, scratch.Aligned[float32](n)} {
			if at := uintptr(unsafe.Pointer(unsafe.SliceData(values))); len(values) != n || at%64 != 0 {
				t.Errorf("asked for %d values, got %d at %#x", n, len(values), at)
			}
		}
		lent.Release()
	}
}

func TestSteadyUseAllocatesNothing(t *testing.T) {
	testkit.NoAllocs(t, func() { scratch.Get[complex128](1000).Release() })
}
