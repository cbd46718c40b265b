package bench

import (
	"slices"
	"testing"

	"github.com/simdist/simdist/asm"
	"github.com/simdist/simdist/grid"
	"github.com/simdist/simdist/internal/base/isa"
	"github.com/simdist/simdist/internal/base/scratch"
	"github.com/simdist/simdist/internal/base/testkit"
)

// BenchmarkTileKernels times the kernels of the window distances, on a tile in L1.
func BenchmarkTileKernels(b *testing.B) {
	b.Run("float32", benchmarkTileKernels[float32])
	b.Run("float64", benchmarkTileKernels[float64])
}

func benchmarkTileKernels[T grid.Float](b *testing.B) {
	const height, window, plane, norms = 48, 16, 200, 3
	testkit.EachISA(b, func(b *testing.B, set isa.Set) {
		lanes := isa.Lanes[T](set)
		width := 4 * lanes
		values := func(n int) []T {
			filled, rng := scratch.Aligned[T](n), testkit.Rand(1)
			for i := range filled {
				filled[i] = T(rng.Float64())
			}
			return filled
		}
		x, y, zeros := values(8*plane), values(8*plane), scratch.Aligned[T]((height+window)*width)
		tile, sums, rows, columns := values(height*width), values(height*width), values(2*height*lanes), values(2*plane)
		first, found, low := rows[:height*lanes], values(2*height*width), slices.Repeat([]T{-1e6}, height+width)
		for _, k := range []struct {
			name string
			call func()
		}{
			{"SlideSquares", func() { asm.SlideSquares(set, tile, x, y, window) }},
			{"SlideProducts", func() { asm.SlideProducts(set, sums, x, y, x, y, window) }},
			{"Correlate", func() { asm.Correlate(set, tile, sums, x, y, x, y, window, plane, plane, norms, window) }},
			{"SlideCorrelations", func() { asm.SlideCorrelations(set, tile, sums, x, y, window, plane, plane, norms, window) }},
			{"ChannelSquares", func() { asm.ChannelSquares(set, tile, x, y, 3, plane, plane) }},
			{"SlideSums", func() { asm.SlideSums(set, zeros, width, height, window) }},
			{"WeighSums", func() { asm.WeighSums(set, zeros, x[:window], width, height) }},
			{"PanelDistances", func() {
				for i := 0; i < height; i += 4 {
					asm.PanelDistances(set, tile[:4*width], x, y[:(window+2)*width], nil)
				}
			}},
			{"TileGaussians", func() { asm.TileGaussians(set, rows, columns, tile, zeros, 1, -0.1) }},
			{"TileLadder", func() { asm.TileLadder(set, rows, columns, tile, 1, 2, len(first), plane, -0.1) }},
			{"TileMinima", func() { asm.TileMinima(set, rows, columns, tile, 1) }},
			{"FirstBelow", func() { asm.FirstBelow(set, tile, -1) }},
			{"MinSquaredDistances", func() { asm.MinSquaredDistances(set, first, columns, sums, x, y, window) }},
			{"MinCorrelationDistances", func() { asm.MinCorrelationDistances(set, first, columns, sums, x, y, window, plane, plane, 0, window) }},
			{"CollectEntries", func() { asm.CollectEntries(set, found, low[:height], low, tile, 1) }},
			{"CollectSquares", func() { asm.CollectSquares(set, found, low[:height], low, sums, x, y, window) }},
			{"CollectCorrelations", func() {
				asm.CollectCorrelations(set, found, low[:height], low, sums, x, y, window, plane, plane, 0, window)
			}},
		} {
			copy(tile, values(len(tile)))
			b.Run(k.name, func(b *testing.B) {
				for b.Loop() {
					k.call()
				}
				reportWindowPairs(b, float64(len(tile)))
			})
		}
	})
}
