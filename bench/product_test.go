package bench

import (
	"testing"

	"github.com/simdist/simdist/asm"
	"github.com/simdist/simdist/internal/base/isa"
	"github.com/simdist/simdist/internal/base/scratch"
	"github.com/simdist/simdist/internal/base/testkit"
)

func BenchmarkProduct(b *testing.B) {
	for _, k := range []struct {
		name string
		// setUp returns a call, and the arithmetic operations that it does.
		setUp func(isa.Set) (call func(), operations int)
	}{
		{"Center/float32", productCenter[float32]},
		{"Center/float64", productCenter[float64]},
		{"Candidates", productCandidates},
		{"PanelProduct/float32", productPanels[float32]},
		{"PanelProduct/float64", productPanels[float64]},
		{"SwapCosts", productSwaps},
	} {
		b.Run(k.name, func(b *testing.B) {
			testkit.EachISA(b, func(b *testing.B, set isa.Set) {
				call, operations := k.setUp(set)
				for b.Loop() {
					call()
				}
				b.ReportMetric(float64(operations)*float64(b.N)/float64(b.Elapsed()), "GFLOP/s")
			})
		})
	}
}

// productValues returns n values whose 16-bit halves are all normal numbers.
func productValues[T float32 | float64](n int) []T {
	values := scratch.Aligned[T](n)
	for i := range values {
		values[i] = T(i%7+1) / 3.1
	}
	return values
}

func productCenter[T float32 | float64](set isa.Set) (func(), int) {
	const n = 1024
	dst, x, origin := productValues[T](n), productValues[T](n), productValues[T](n)
	return func() { asm.Center(set, dst, x, origin, 2) }, 4 * n
}

func productCandidates(set isa.Set) (func(), int) {
	const n, depth = 96, 64
	values, w, hits := productValues[float32], asm.PanelWidth[float32](set), make([]int, 2*n)
	sums, limits, starts, queries, panel := values(n*w), values(2*n), values(w), values(n*depth), values(w*depth/2)
	return func() { asm.Candidates(set, sums, hits, queries, limits, starts, panel, 0) }, 2 * n * w * depth
}

func productPanels[T float32 | float64](set isa.Set) (func(), int) {
	const depth = 128
	w := asm.PanelWidth[T](set)
	dst, rows, columns := productValues[T](w*w), productValues[T](w*depth), productValues[T](w*depth)
	return func() { asm.PanelProduct(set, dst, rows, columns, 1) }, 2 * w * w * depth
}

func productSwaps(set isa.Set) (func(), int) {
	const n, medoids, width = 128, 10, 32
	values, owner := productValues[float64], make([]int, n)
	for i := range owner {
		owner[i] = i % medoids
	}
	joined, losses, strip, near, far := values(width), values(medoids*width), values(n*width), values(n), values(n)
	return func() { asm.SwapCosts(set, joined, losses, strip, near, far, owner) }, 5 * n * width
}
