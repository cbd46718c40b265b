//go:build !linux

package capacity

import "math"

func availableMemory() float64 { return math.Inf(1) }

func freeAddresses() float64 { return math.Inf(1) }
