package main

import (
	"context"
	"fmt"
	"math"

	"github.com/simdist/simdist/kdiff"
)

// A curve is the cost of a unit of work at several sizes.
type curve struct {
	Name, Unit  string
	Sizes       []int
	Nanoseconds []float64
}

// A sweep makes a job at some size, and says how many units it does.
type sweep struct {
	name, unit string
	sizes      []int
	at         func(n int) (setUp, func() []array, float64)
}

func windowSweep(name string, sizes []int, at func(n int) (shape, window []int)) sweep {
	return sweep{name, "pair of windows", sizes, func(n int) (setUp, func() []array, float64) {
		shape, window := at(n)
		windows := 1.0
		for axis := range shape {
			windows *= float64(shape[axis] - window[axis] + 1)
		}
		o := kdiff.Options{Window: window, Bandwidth: 2 * math.Sqrt(float64(array{Shape: window}.Positions()))}
		return ourWindows[float64](kdiff.New[float64], o), two(wander, shape...), 2 * windows * windows
	}}
}

var sweeps = []sweep{
	{"blur of n×n, 9 taps", "pixel", []int{16, 50, 128, 500, 1024, 3000}, func(n int) (setUp, func() []array, float64) {
		return ourBlur[float64], given(func() array { return noise(1, n, n) }, func() array { return gaussian(9) }), float64(n * n)
	}},
	{"IMED of n×n", "pixel", []int{16, 50, 128, 500, 1024, 3000}, func(n int) (setUp, func() []array, float64) {
		return ourIMED[float64], two(noise, n, n), float64(n * n)
	}},
	{"FFT of n", "n·log₂n", []int{96, 1001, 4099, 6000, 50000, 1000000}, func(n int) (setUp, func() []array, float64) {
		return ourFFT[complex128], two(noise, n, 2), float64(n) * math.Log2(float64(n))
	}},
	windowSweep("kdiff of n values, window 32", []int{100, 300, 1000, 3000, 10000, 20000},
		func(n int) ([]int, []int) { return []int{n}, []int{32} }),
	windowSweep("kdiff of 10,000 values, window n", []int{4, 16, 50, 128, 512, 2000},
		func(n int) ([]int, []int) { return []int{10000}, []int{n} }),
	windowSweep("kdiff of 96x96, window n×n", []int{3, 5, 8, 12, 16, 32},
		func(n int) ([]int, []int) { return []int{96, 96}, []int{n, n} }),
	{"DTW matrix of 64 series of n", "cell", []int{24, 60, 150, 400, 700, 1000}, func(n int) (setUp, func() []array, float64) {
		return ourDTW[float64], two(wander, 64, n), float64(64 * 63 / 2 * n * n)
	}},
}

// measureGrowth runs the sizes of each sweep in turn, in float64 on one thread.
func measureGrowth(ctx context.Context) ([]curve, error) {
	var curves []curve
	for _, s := range sweeps {
		jobs, units := make([]job, len(s.sizes)), make([]float64, len(s.sizes))
		for i, n := range s.sizes {
			setUp, inputs, count := s.at(n)
			j, err := setUp(ctx, inputs(), 1)
			if err != nil {
				return nil, fmt.Errorf("%s at %d: %w", s.name, n, err)
			}
			jobs[i], units[i] = j, count
		}
		times, err := contest(jobs...)
		if err != nil {
			return nil, err
		}
		c := curve{Name: s.name, Unit: s.unit, Sizes: s.sizes}
		for i := range times {
			c.Nanoseconds = append(c.Nanoseconds, 1e9*median(times[i])/units[i])
		}
		curves = append(curves, c)
	}
	return curves, nil
}
