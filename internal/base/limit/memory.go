package limit

import (
	"errors"
	"fmt"
	"unsafe"

	"github.com/simdist/simdist/internal/base/capacity"
)

// ErrMemory is in the error of work that is refused for the memory it needs.
var ErrMemory = errors.New("too large for this machine")

// WorthAsking is the fewest bytes for which the system is asked, which takes
// about as long as touching a megabyte.
const WorthAsking = 1 << 25

// Fits returns an error if the machine cannot spare so many bytes. Go cannot
// recover from a failed allocation, and a small archive can ask for a large one.
func Fits(bytes float64) error {
	if bytes < WorthAsking {
		return nil
	}
	if err := capacity.Memory(bytes); err != nil {
		return fmt.Errorf("%w: %w", ErrMemory, err)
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
