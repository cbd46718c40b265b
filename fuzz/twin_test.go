package fuzz

import (
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/simdist/simdist/internal/base/isa"
	"github.com/simdist/simdist/internal/base/testkit"
)

// A twin holds kernels, whose results do not depend on the width of a vector,
// against their plain Go form. Operands are small integers, so that sums and
// products are exact, and no longer than a kernel requires.
type twin[T float32 | float64] struct {
	*rand.Rand
	t     *testing.T
	set   isa.Set
	lanes int
	atEnd bool
}

func fuzzTwins(f *testing.F, single func(twin[float32]), double func(twin[float64])) {
	for i := range 40 {
		f.Add(uint64(i), i%3 != 0)
	}
	f.Fuzz(func(t *testing.T, seed uint64, atEnd bool) {
		for _, set := range isa.Available() {
			single(twin[float32]{testkit.Rand(seed), t, set, isa.Lanes[float32](set), atEnd})
			double(twin[float64]{testkit.Rand(seed), t, set, isa.Lanes[float64](set), atEnd})
		}
	})
}

func (c twin[T]) values(n int) []T {
	x := make([]T, n)
	for i := range x {
		x[i] = T(c.IntN(9) - 4)
	}
	return testkit.Guarded(c.t, x, c.atEnd)
}

// matrix returns rows with gaps between them, and beyond more values after the last.
func (c twin[T]) matrix(rows, width, beyond int) (values []T, pitch int) {
	pitch = width + 2*c.IntN(3)
	return c.values((rows-1)*pitch + width + beyond), pitch
}

// agree runs a kernel in both forms from the same outputs, and compares all of those.
func (c twin[T]) agree(name string, tolerance float64, run func(isa.Set), outputs ...[]T) {
	c.t.Helper()
	before := slices.Concat(outputs...)
	run(isa.Set{})
	want := slices.Concat(outputs...)
	for _, output := range outputs {
		before = before[copy(output, before):]
	}
	run(c.set)
	c.expect(name, slices.Concat(outputs...), want, tolerance)
}

func (c twin[T]) expect(name string, got, want []T, tolerance float64) {
	c.t.Helper()
	for i, v := range got {
		if v != want[i] && !testkit.Near(float64(v), float64(want[i]), tolerance, tolerance) {
			c.t.Fatalf("%v, %T: %s gives %v at %d of %d, want %v", c.set, v, name, v, i, len(got), want[i])
		}
	}
}
