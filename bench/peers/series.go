package main

import (
	"context"
	"fmt"
	"math"

	"gonum.org/v1/gonum/mat"

	"github.com/simdist/simdist/grid"
	"github.com/simdist/simdist/kdiff"
	"github.com/simdist/simdist/metric"
	"github.com/simdist/simdist/pairwise"
)

// The vector operations that a pair of windows, or a cell, needs.
const (
	slideOperations = 5                   // a difference and a product for the suffix and for the prefix, and their sum
	rawOperations   = slideOperations + 1 // and a minimum
	znormOperations = rawOperations + 4   // and the means and scales
	warpOperations  = 4                   // a difference, a product and two minima
)

// gaussianOperations adds to a sliding sum its rate, the exponential, and the sums
// by row and by column.
func gaussianOperations(r result) float64 {
	exponential := map[string]float64{double: 16, single: 11}
	if r.Set == "avx512" {
		exponential = map[string]float64{double: 10, single: 7}
	}
	return slideOperations + 3 + exponential[r.Precision]
}

func seriesWorks() (works []work) {
	for _, c := range []struct {
		window int
		target float64
	}{{10, 3.5}, {32, 5}, {128, 10}} {
		o := kdiff.Options{Window: []int{c.window}, Bandwidth: 2 * math.Sqrt(float64(c.window)), Alpha: 0.5}
		n := float64(12000 - c.window + 1)
		works = append(works, work{
			group: "Series", name: fmt.Sprint("kdiff of 12,000, window ", c.window), inputs: two(wander, 12000),
			ours:   both(ourWindows[float64](kdiff.New[float64], o), ourWindows[float32](kdiff.New[float32], o)),
			peer:   peer{function: "kdiff", args: arguments{"window": c.window, "bandwidth": o.Bandwidth, "alpha": o.Alpha}},
			target: c.target, operations: func(r result) float64 { return perLane(2 * n * n * gaussianOperations(r))(r) },
		})
	}
	const n, window = 16384, 100
	const pairs = (n - window + 1) * (n - window + 1)
	for _, c := range []struct {
		name       string
		znorm      bool
		target     float64
		operations func(result) float64
	}{{"z-normalised", true, 17, always(pairs * znormOperations)}, {"raw", false, 100, perLane(pairs * rawOperations)}} {
		o := kdiff.Options{Window: []int{window}, ZNorm: c.znorm}
		works = append(works, work{
			group: "Series", name: "MPdist of 16,384, window 100, " + c.name, inputs: two(wander, n),
			ours:   both(ourWindows[float64](kdiff.NewMPdist[float64], o), ourWindows[float32](kdiff.NewMPdist[float32], o)),
			peer:   peer{function: "mpdist", args: arguments{"window": window, "znorm": c.znorm}, onlyDouble: true},
			target: c.target, operations: c.operations,
		})
	}
	return append(works, work{
		group: "Series", name: "DTW matrix, 100 series of 500", inputs: given(func() array { return wander(1, 100, 500) }),
		ours: both(ourDTW[float64], ourDTW[float32]), peer: peer{function: "dtw", onlyDouble: true},
		target: 30, operations: perLane(100 * 99 / 2 * 500 * 500 * warpOperations),
	})
}

func ourWindows[T grid.Float, D metric.Distance[T]](create func(kdiff.Options) (D, error), o kdiff.Options) setUp {
	return func(_ context.Context, in []array, threads int) (job, error) {
		o.Threads = threads
		d, err := create(o)
		return pairJob[T](d, err, in)
	}
}

func ourDTW[T grid.Float](ctx context.Context, in []array, threads int) (job, error) {
	dtw, err := metric.NewDTW[T](metric.DTWOptions{})
	if err != nil {
		return job{}, err
	}
	var matrix *mat.SymDense
	series := items[T](in[0])
	return goJob(func() (err error) {
		matrix, err = pairwise.Matrix(ctx, dtw, series, pairwise.WithThreads(threads))
		return err
	}, func() []float64 { return mat.DenseCopyOf(matrix).RawMatrix().Data })
}
