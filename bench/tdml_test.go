package bench

import (
	"fmt"
	"strconv"
	"testing"

	"github.com/simdist/simdist/grid"
	"github.com/simdist/simdist/internal/base/testkit"
	"github.com/simdist/simdist/metric"
	"github.com/simdist/simdist/tdml"
)

// BenchmarkLearned has the sizes of ORL's training part, small and whole, and
// of USPS.
func BenchmarkLearned(b *testing.B) {
	for _, c := range []struct{ items, classes, rows, columns int }{{80, 40, 28, 23}, {80, 40, 112, 92}, {7291, 10, 16, 16}} {
		b.Run(fmt.Sprintf("%dx%dx%d", c.items, c.rows, c.columns), func(b *testing.B) {
			rng := testkit.Rand(1)
			items, labels := make([]grid.Grid[float64], c.items), make([]string, c.items)
			for i := range items {
				items[i] = grid.Grid[float64]{Shape: []int{c.rows, c.columns}, Data: testkit.Normal[float64](rng, c.rows*c.columns)}
				labels[i] = strconv.Itoa(i % c.classes)
			}
			benchmarkLearned(b, "tdml", items, func() (metric.Transformer[float64], error) {
				s, err := tdml.Learn(b.Context(), items, labels, tdml.Options{})
				if err != nil {
					return nil, err
				}
				return tdml.New[float64](s)
			})
			benchmarkLearned(b, "xnz", items, func() (metric.Transformer[float64], error) {
				p, err := tdml.LearnXNZ(b.Context(), items, labels, tdml.XNZOptions{Threads: 1})
				if err != nil {
					return nil, err
				}
				return tdml.NewXNZ[float64](p)
			})
		})
	}
}

func benchmarkLearned(b *testing.B, name string, items []grid.Grid[float64], learn func() (metric.Transformer[float64], error)) {
	m, err := learn()
	if err != nil {
		b.Fatal(err)
	}
	b.Run(name+"/learn", func(b *testing.B) {
		for b.Loop() {
			_, _ = learn()
		}
	})
	b.Run(name+"/distance", func(b *testing.B) {
		for b.Loop() {
			_, _ = m.Distance(items[0], items[1])
		}
	})
}
