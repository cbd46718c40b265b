package tdml

import (
	"github.com/simdist/simdist/asm"
	"github.com/simdist/simdist/internal/base/isa"
	"github.com/simdist/simdist/internal/base/scratch"
)

// kernels is vector arithmetic on one instruction set.
type kernels struct{ set isa.Set }

// stretch is the most values for one call: assembly cannot be preempted.
const stretch = 1 << 16

func (k kernels) dot(x, y []float64) (sum float64) {
	for ; len(x) > stretch; x, y = x[stretch:], y[stretch:] {
		sum += asm.Dot(k.set, x[:stretch], y)
	}
	return sum + asm.Dot(k.set, x, y)
}

// addScaled adds c·x to dst, and returns the squared length of the result.
func (k kernels) addScaled(dst []float64, c float64, x []float64) (squares float64) {
	for ; len(dst) > stretch; dst, x = dst[stretch:], x[stretch:] {
		squares += asm.AddScaled(k.set, dst[:stretch], x, c)
	}
	return squares + asm.AddScaled(k.set, dst, x, c)
}

// newVectors returns count vectors of n zeros, each on a cache line of its own.
func newVectors(count, n int) [][]float64 {
	const line = 8
	stride := (n + line - 1) / line * line
	memory, vectors := scratch.Aligned[float64](count*stride), make([][]float64, count)
	for i := range vectors {
		vectors[i] = memory[i*stride:][:n:n]
	}
	return vectors
}
