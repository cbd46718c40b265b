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
		{"Screen", productScreen},
		{"SquaredDistances/float32", productDistances[float32]},
		{"SquaredDistances/float64", productDistances[float64]},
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

func productScreen(set isa.Set) (func(), int) {
	const rows, depth = 8, 256
	values, w := productValues[float32], 3*isa.Lanes[float32](set)
	out, least, start, queries, panel := values(rows*w), values(rows), values(w), values(rows*depth), values(w*depth/2)
	return func() { asm.Screen(set, out, least, start, 0, queries, panel) }, 2 * rows * w * depth
}

func productDistances[T float32 | float64](set isa.Set) (func(), int) {
	const depth = 128
	w := max(2*isa.Lanes[T](set), 4)
	dst, rows, columns := productValues[T](w*w), productValues[T](w*depth), productValues[T](w*depth)
	return func() { asm.SquaredDistances(set, dst, rows, columns) }, 3 * w * w * depth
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
