package main

import (
	"slices"
	"sync"

	"github.com/simdist/simdist/grid"
	"github.com/simdist/simdist/internal/base/testkit"
)

// noise returns standard normal values.
func noise(seed uint64, shape ...int) array {
	a := array{Shape: shape}
	a.Data = widen(testkit.Normal[float32](testkit.Rand(seed), a.Positions()))
	return a
}

// wander returns series along the last axis that remember nine tenths of their
// last value, so that their windows lie at all distances from each other.
func wander(seed uint64, shape ...int) array {
	a := noise(seed, shape...)
	for series := range slices.Chunk(a.Data, shape[len(shape)-1]) {
		for i := 1; i < len(series); i++ {
			series[i] = float64(float32(series[i] + 0.9*series[i-1]))
		}
	}
	return a
}

// given returns inputs that are made when first needed.
func given(makers ...func() array) func() []array {
	return sync.OnceValue(func() (inputs []array) {
		for _, f := range makers {
			inputs = append(inputs, f())
		}
		return inputs
	})
}

// two returns a pair of inputs of one kind and shape.
func two(kind func(seed uint64, shape ...int) array, shape ...int) func() []array {
	return given(func() array { return kind(1, shape...) }, func() array { return kind(2, shape...) })
}

func widen[T grid.Float](values []T) []float64 {
	return grid.Convert[float64](grid.Series(values)).Data
}

// items splits an array along its first axis.
func items[T grid.Float](a array) (all []grid.Grid[T]) {
	for data := range slices.Chunk(grid.Convert[T](a).Data, len(a.Data)/a.Shape[0]) {
		all = append(all, grid.Grid[T]{Shape: a.Shape[1:], Data: data})
	}
	return all
}

func both(inDouble, inSingle setUp) map[string]setUp {
	return map[string]setUp{double: inDouble, single: inSingle}
}

// perLane returns the operations of a work that does n in its own precision, as
// the float64 ones that would take as long.
func perLane(n float64) func(result) float64 {
	return func(r result) float64 { return n * sizes[r.Precision] / 8 }
}

// always is perLane for a work whose arithmetic does not follow the items' precision.
func always(n float64) func(result) float64 { return func(result) float64 { return n } }
