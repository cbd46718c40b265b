package limit

import (
	"fmt"
	"unsafe"

	"github.com/simdist/simdist/internal/base/capacity"
)

// Fits returns an error if the machine cannot spare so many bytes. Go cannot
// recover from a failed allocation, and a small archive can ask for a large one.
func Fits(bytes float64) error {
	const worthAsking = 1 << 26
	if bytes < worthAsking {
		return nil
	}
	if err := capacity.Memory(bytes); err != nil {
		return fmt.Errorf("too large for this machine: %w", err)
	}
	return nil
}

// Make returns n zeros, if they fit the memory.
func Make[E byte | int32 | int64 | float32 | float64](n int) ([]E, error) {
	size := int(unsafe.Sizeof(E(0)))
	if err := Fits(float64(n) * float64(size)); err != nil {
		return nil, err
	}
	s := make([]E, n)
	preferHugePages(unsafe.Slice((*byte)(unsafe.Pointer(unsafe.SliceData(s))), n*size))
	return s, nil
}
