package fuzz

import (
	"math"
	"testing"

	"github.com/simdist/simdist/asm"
	"github.com/simdist/simdist/internal/base/isa"
	"github.com/simdist/simdist/internal/base/testkit"
)

// A slice that ends at a guard page starts at every alignment as its length varies.
func FuzzVector(f *testing.F) {
	for n := range 150 {
		f.Add(uint64(n), uint16(n), n%5 != 0)
	}
	f.Fuzz(func(t *testing.T, seed uint64, n uint16, atEnd bool) {
		for _, set := range isa.Available() {
			checkVector[float32](t, set, seed, int(n), atEnd)
			checkVector[float64](t, set, seed, int(n), atEnd)
		}
	})
}

func checkVector[T float32 | float64](t *testing.T, set isa.Set, seed uint64, n int, atEnd bool) {
	rng := testkit.Rand(seed)
	random := func() []T { return testkit.Guarded(t, testkit.Normal[T](rng, n), atEnd) }
	x, y, dst := random(), random(), random()

	asm.Sub(set, dst, x, y)
	var dot, squared, size float64
	for i := range x {
		if dst[i] != x[i]-y[i] {
			t.Fatalf("%v: Sub of %d: element %d is %v, want %v", set, n, i, dst[i], x[i]-y[i])
		}
		a, b := float64(x[i]), float64(y[i])
		dot, squared, size = dot+a*b, squared+(a-b)*(a-b), size+a*a+b*b
	}
	slack := float64(n+4) * testkit.Epsilon[T]() * size
	if got := asm.Dot(set, x, y); !testkit.Near(float64(got), dot, 0, slack) {
		t.Errorf("%v: Dot of %d is %v, want %v", set, n, got, dot)
	}
	if got := asm.SquaredDistance(set, x, y); !testkit.Near(float64(got), squared, 0, slack) {
		t.Errorf("%v: SquaredDistance of %d is %v, want %v", set, n, got, squared)
	}

	if !asm.Finite(set, x) {
		t.Errorf("%v: %d finite values are not Finite", set, n)
	}
	if n > 0 {
		x[rng.IntN(n)] = T([]float64{math.NaN(), math.Inf(1), math.Inf(-1)}[rng.IntN(3)])
		if asm.Finite(set, x) {
			t.Errorf("%v: a missing value among %d was overlooked", set, n)
		}
	}
}
