//go:build !linux

package capacity

import "math"

// allowance returns the bytes that a process can address.
func allowance() float64 { return math.MaxInt }
