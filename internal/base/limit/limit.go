// Package limit holds the sizes past which an input is refused before memory
// is taken for it. docs/formats.md states them.
package limit

import (
	"fmt"
	"math"
)

const (
	// Item is the most values in one item: 2 GiB in float64.
	Item = min(1<<28, addressable)
	// Items is the most items in an array, each of which has a header and a name.
	Items = 1 << 25
	// Unpacked is the most values in a table or in one array of an .npz.
	Unpacked = min(1<<30, addressable)
	// Array is the most values in an .npy, which holds all that it claims.
	Array = addressable
	// File is the most bytes in a picture or a text file, which are read whole.
	File = min(1<<34, math.MaxInt/4)
	// Stream is the most bytes taken from a pipe, whose size is not known ahead.
	Stream = min(1<<30, File)
	// Deflate is the most bytes that one deflated byte can stand for.
	Deflate = 1032

	addressable = math.MaxInt / 32
)

// Count returns the product of the lengths, which are not negative, or an error
// if it is above most. The error calls the whole by the given name.
func Count(name string, most int, lengths ...int) (int, error) {
	n, claimed := 1, 1.0
	for _, length := range lengths {
		if length == 0 {
			return 0, nil
		}
		n, claimed = n*length, claimed*float64(length)
	}
	if claimed > float64(most) {
		return 0, fmt.Errorf("%s of %.0f values is above the limit of %d", name, claimed, most)
	}
	return n, nil
}

// Narrow copies src to dst. It refuses a value too large for T, which would
// otherwise turn into an infinity and so pass for missing.
func Narrow[T float32 | float64](dst []T, src []float64) error {
	for i, v := range src {
		dst[i] = T(v)
		if math.Abs(v) > math.MaxFloat32 && math.IsInf(float64(dst[i]), 0) && !math.IsInf(v, 0) {
			return fmt.Errorf("the value %g is too large for float32: leave out --float32", v)
		}
	}
	return nil
}
