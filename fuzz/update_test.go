package fuzz

import (
	"math"
	"testing"

	"github.com/simdist/simdist/asm"
	"github.com/simdist/simdist/internal/base/isa"
	"github.com/simdist/simdist/internal/base/testkit"
)

func FuzzAddScaled(f *testing.F) {
	for n := range 80 {
		f.Add(uint64(n), uint16(n), n%5 != 0)
	}
	f.Fuzz(func(t *testing.T, seed uint64, n uint16, atEnd bool) {
		rng := testkit.Rand(seed)
		before, c := testkit.Normal[float64](rng, int(n)), rng.NormFloat64()
		x := testkit.Guarded(t, testkit.Normal[float64](rng, int(n)), atEnd)
		for _, set := range isa.Available() {
			dst := testkit.Guarded(t, before, atEnd)
			got, want := asm.AddScaled(set, dst, x, c), 0.0
			for i, v := range dst {
				if !testkit.Near(v, before[i]+c*x[i], 0x1p-51, 0x1p-52*math.Abs(c*x[i])) {
					t.Fatalf("%v: element %d of %d is %v, want %v", set, i, n, v, before[i]+c*x[i])
				}
				want += v * v
			}
			if !testkit.Near(got, want, float64(n)*0x1p-52, 0) {
				t.Errorf("%v: the squares of %d add up to %v, want %v", set, n, got, want)
			}
		}
	})
}
