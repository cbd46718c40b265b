package bench

import (
	"testing"

	"github.com/simdist/simdist/asm"
	"github.com/simdist/simdist/internal/base/isa"
	"github.com/simdist/simdist/internal/base/scratch"
	"github.com/simdist/simdist/internal/base/testkit"
)

func BenchmarkAddScaled(b *testing.B) {
	const n = 1024
	x, dst := scratch.Aligned[float64](n), scratch.Aligned[float64](n)
	copy(x, testkit.Normal[float64](testkit.Rand(1), n))
	testkit.EachISA(b, func(b *testing.B, set isa.Set) {
		for b.Loop() {
			asm.AddScaled(set, dst, x, 0.5)
		}
	})
}
