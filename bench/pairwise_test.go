package bench

import (
	"fmt"
	"testing"

	"github.com/simdist/simdist/asm"
	"github.com/simdist/simdist/grid"
	"github.com/simdist/simdist/internal/base/isa"
	"github.com/simdist/simdist/internal/base/testkit"
	"github.com/simdist/simdist/metric"
	"github.com/simdist/simdist/pairwise"
)

// The pairwise benchmarks use GOMAXPROCS threads: compare them with -cpu 1,2.
func BenchmarkPairwise(b *testing.B) {
	b.Run("float32", benchmarkPairwise[float32])
	b.Run("float64", benchmarkPairwise[float64])
}

// pairwiseNoise returns n square images of uniform noise, and the memory that
// they share. Noise is the hard case for a search: all distances are alike.
func pairwiseNoise[T grid.Float](seed uint64, n, side int) (items []grid.Grid[T], memory []T) {
	rng, memory := testkit.Rand(seed), make([]T, n*side*side)
	for i := range memory {
		memory[i] = T(rng.Float32())
	}
	for i := range n {
		items = append(items, grid.Grid[T]{Shape: []int{side, side}, Data: memory[i*side*side:][:side*side]})
	}
	return items, memory
}

func pairwiseCheck[V any](v V, err error) func(*testing.B) V {
	return func(b *testing.B) V {
		if err != nil {
			b.Fatal(err)
		}
		return v
	}
}

func benchmarkPairwise[T grid.Float](b *testing.B) {
	imed := pairwiseCheck(metric.NewIMED[T](metric.IMEDOptions{}))(b)
	b.Run("Classify", func(b *testing.B) {
		gallery, _ := pairwiseNoise[T](1, 7291, 16)
		queries, _ := pairwiseNoise[T](2, 2007, 16)
		for b.Loop() {
			index := pairwiseCheck(pairwise.NewIndex(b.Context(), imed, gallery))(b)
			pairwiseCheck(index.NearestEach(b.Context(), queries, 1))(b)
		}
	})
	b.Run("Thumbnails", func(b *testing.B) {
		gallery, memory := pairwiseNoise[T](1, 100_000, 32)
		queries, _ := pairwiseNoise[T](2, 1, 32)
		index := pairwiseCheck(pairwise.NewIndex(b.Context(), imed, gallery, pairwise.WithSharedItems()))(b)
		b.Run("OneQuery", func(b *testing.B) {
			for b.Loop() {
				pairwiseCheck(index.Nearest(b.Context(), queries[0], 5))(b)
			}
		})
		b.Run("OnePass", func(b *testing.B) {
			for b.Loop() {
				asm.Finite(isa.Selected(), memory)
			}
		})
	})
	for _, size := range []struct{ n, side int }{{3000, 2}, {3000, 16}, {1000, 32}, {200, 200}} {
		b.Run(fmt.Sprintf("Matrix/%dx%d²", size.n, size.side), func(b *testing.B) {
			items, _ := pairwiseNoise[T](1, size.n, size.side)
			for b.Loop() {
				pairwiseCheck(pairwise.Matrix(b.Context(), imed, items))(b)
			}
			b.ReportMetric(float64(b.Elapsed())/float64(b.N*size.n*(size.n-1)/2), "ns/pair")
		})
	}
}

func BenchmarkKMedoids(b *testing.B) {
	for _, size := range []struct{ n, k int }{{40, 5}, {500, 10}, {2000, 100}, {5000, 10}} {
		b.Run(fmt.Sprintf("%d/k=%d", size.n, size.k), func(b *testing.B) {
			items, _ := pairwiseNoise[float64](1, size.n, 4)
			m := pairwiseCheck(pairwise.Matrix(b.Context(), metric.NewEuclidean[float64](), items))(b)
			for b.Loop() {
				pairwiseCheck(pairwise.KMedoids(b.Context(), m, size.k))(b)
			}
		})
	}
}
