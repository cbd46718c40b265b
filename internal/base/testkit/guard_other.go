//go:build !linux && !darwin

package testkit

import (
	"slices"
	"testing"
)

// Guarded returns a plain copy of values on systems where we set no guard
// pages.
func Guarded[T float32 | float64 | int | int16 | byte](_ testing.TB, values []T, _ bool) []T {
	return slices.Clip(slices.Clone(values))
}
