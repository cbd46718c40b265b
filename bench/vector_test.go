package bench

import (
	"testing"

	"github.com/simdist/simdist/asm"
	"github.com/simdist/simdist/internal/base/isa"
	"github.com/simdist/simdist/internal/base/scratch"
	"github.com/simdist/simdist/internal/base/testkit"
)

func BenchmarkVector(b *testing.B) {
	b.Run("float32", benchmarkVector[float32])
	b.Run("float64", benchmarkVector[float64])
}

func benchmarkVector[T float32 | float64](b *testing.B) {
	const n = 1024
	x, y, dst := scratch.Aligned[T](n), scratch.Aligned[T](n), scratch.Aligned[T](n)
	copy(x, testkit.Normal[T](testkit.Rand(1), n))
	for _, k := range []struct {
		name string
		call func(isa.Set)
	}{
		{"Sub", func(set isa.Set) { asm.Sub(set, dst, x, y) }},
		{"Dot", func(set isa.Set) { asm.Dot(set, x, y) }},
		{"SquaredDistance", func(set isa.Set) { asm.SquaredDistance(set, x, y) }},
		{"Poison", func(set isa.Set) { asm.Poison(set, x) }},
	} {
		b.Run(k.name, func(b *testing.B) {
			testkit.EachISA(b, func(b *testing.B, set isa.Set) {
				for b.Loop() {
					k.call(set)
				}
			})
		})
	}
}
