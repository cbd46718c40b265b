package bench

import (
	"fmt"
	"testing"

	"github.com/simdist/simdist/grid"
	"github.com/simdist/simdist/internal/base/isa"
	"github.com/simdist/simdist/internal/base/testkit"
	"github.com/simdist/simdist/metric"
	"github.com/simdist/simdist/pairwise"
)

func BenchmarkDTW(b *testing.B) {
	b.Run("float32", benchmarkDTW[float32])
	b.Run("float64", benchmarkDTW[float64])
}

// A matrix runs on WarpStrip, a pair on WarpAntidiagonals or WarpNarrow, and a search
// adds the envelope's kernels. The rate counts the cells of whole tables.
func benchmarkDTW[T grid.Float](b *testing.B) {
	for _, n := range []int{24, 128, 500} {
		items, rng := make([]grid.Grid[T], 64), testkit.Rand(1)
		for i := range items {
			items[i] = grid.Series(testkit.Normal[T](rng, n))
			for j := 1; j < n; j++ {
				items[i].Data[j] += items[i].Data[j-1]
			}
		}
		run := func(name string, pairs int, band *int, work func(b *testing.B, dtw *metric.DTW[T]) error) {
			b.Run(fmt.Sprint(name, "/", n), func(b *testing.B) {
				testkit.EachISA(b, func(b *testing.B, _ isa.Set) {
					dtw, err := metric.NewDTW[T](metric.DTWOptions{Band: band})
					for err == nil && b.Loop() {
						err = work(b, dtw)
					}
					if err != nil {
						b.Fatal(err)
					}
					b.ReportMetric(float64(b.N)*float64(pairs*n*n)/float64(b.Elapsed()), "Gcells/s")
				})
			})
		}
		pair := func(_ *testing.B, dtw *metric.DTW[T]) error {
			_, err := dtw.Distance(items[0], items[1])
			return err
		}
		run("pair", 1, nil, pair)
		run("band2", 1, new(2), pair)
		run("band10", 1, new(10), pair)
		run("align", 1, nil, func(b *testing.B, dtw *metric.DTW[T]) error {
			_, err := dtw.Align(b.Context(), items[0], items[1])
			return err
		})
		run("matrix", len(items)*(len(items)-1)/2, nil, func(b *testing.B, dtw *metric.DTW[T]) error {
			_, err := pairwise.Matrix(b.Context(), dtw, items, pairwise.WithThreads(1))
			return err
		})
		run("search", 8*(len(items)-8), new(n/10), func(b *testing.B, dtw *metric.DTW[T]) error {
			index, err := pairwise.NewIndex(b.Context(), dtw, items[8:], pairwise.WithThreads(1))
			if err == nil {
				_, err = index.NearestEach(b.Context(), items[:8], 1, pairwise.WithThreads(1))
			}
			return err
		})
	}
}
