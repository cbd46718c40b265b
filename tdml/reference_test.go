package tdml_test

import (
	"fmt"
	"math"
	"math/cmplx"
	"testing"

	"github.com/simdist/simdist/grid"
	"github.com/simdist/simdist/internal/base/testkit"
	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"
	"gonum.org/v1/gonum/stat"
)

// labelled returns noisy copies of a template for each class, with the classes
// taking turns.
func labelled[T grid.Float](shape []int, channels int, sizes ...int) (items []grid.Grid[T], labels []string) {
	rng := testkit.Rand(7)
	n := len(grid.New[T](shape, channels).Data)
	templates := testkit.Normal[T](rng, n*len(sizes))
	for turn, more := 0, true; more; turn++ {
		more = false
		for class, size := range sizes {
			if turn >= size {
				continue
			}
			values := testkit.Normal[T](rng, n)
			for i := range values {
				values[i] = templates[class*n+i] + values[i]*T(1+i%3)/2
			}
			items = append(items, grid.Grid[T]{Shape: shape, Channels: channels, Data: values})
			labels, more = append(labels, fmt.Sprint(class)), true
		}
	}
	return items, labels
}

func difference[T grid.Float](a, b grid.Grid[T]) grid.Grid[float64] {
	d := grid.Convert[float64](a)
	floats.Sub(d.Data, grid.Convert[float64](b).Data)
	return d
}

// wave returns exp(−2πi k·p/shape) for the flat indices k and p.
func wave(shape []int, k, p int) complex128 {
	turns := 0.0
	for axis := len(shape) - 1; axis >= 0; axis-- {
		n := shape[axis]
		turns += float64(k%n*(p%n)%n) / float64(n)
		k, p = k/n, p/n
	}
	return cmplx.Rect(1, -2*math.Pi*turns)
}

// dft returns the transform of one channel, from its definition.
func dft(x grid.Grid[float64], channel int) []complex128 {
	f := make([]complex128, x.Positions())
	for k := range f {
		for p := range f {
			f[k] += wave(x.Shape, k, p) * complex(x.Data[p*x.NumChannels()+channel], 0)
		}
	}
	return f
}

func power(x grid.Grid[float64]) []float64 {
	sum := make([]float64, x.Positions())
	for channel := range x.NumChannels() {
		for k, v := range dft(x, channel) {
			sum[k] += real(v * cmplx.Conj(v))
		}
	}
	return sum
}

// eachPair calls f with the difference of every pair, and 0 for classmates or 1.
func eachPair[T grid.Float](items []grid.Grid[T], labels []string, f func(kind int, d grid.Grid[float64])) {
	for i := range items {
		for j := range i {
			kind := 1
			if labels[i] == labels[j] {
				kind = 0
			}
			f(kind, difference(items[i], items[j]))
		}
	}
}

// bruteSpectra returns p_w and p_b, pair by pair.
func bruteSpectra[T grid.Float](items []grid.Grid[T], labels []string) (within, between []float64) {
	n := items[0].Positions()
	sums, counts := [2][]float64{make([]float64, n), make([]float64, n)}, [2]float64{}
	eachPair(items, labels, func(kind int, d grid.Grid[float64]) {
		floats.Add(sums[kind], power(d))
		counts[kind]++
	})
	floats.Scale(1/counts[0], sums[0])
	floats.Scale(1/counts[1], sums[1])
	return sums[0], sums[1]
}

func bruteWeights(within, between []float64, ratio bool, shrink float64) []float64 {
	weights := floats.DivTo(make([]float64, len(within)), between, within)
	for k := 0; k < len(weights) && !ratio; k++ {
		weights[k] = max(between[k]-within[k], 0) / math.Pow(within[k]+shrink*stat.Mean(within, nil), 2)
	}
	floats.Scale(1/stat.Mean(weights, nil), weights)
	return weights
}

func bruteTransform(weights []float64, x grid.Grid[float64]) []float64 {
	y := make([]float64, len(x.Data))
	for channel := range x.NumChannels() {
		for k, v := range dft(x, channel) {
			for p := range weights {
				y[p*x.NumChannels()+channel] += math.Sqrt(weights[k]) * real(v*cmplx.Conj(wave(x.Shape, k, p))) / float64(len(weights))
			}
		}
	}
	return y
}

// bruteScatter returns S_w and S_b, pair by pair.
func bruteScatter(items []grid.Grid[float64], labels []string) (within, between *mat.SymDense) {
	n := len(items[0].Data)
	sums := [2]*mat.SymDense{mat.NewSymDense(n, nil), mat.NewSymDense(n, nil)}
	eachPair(items, labels, func(kind int, d grid.Grid[float64]) {
		sums[kind].SymRankOne(sums[kind], 1, mat.NewVecDense(n, d.Data))
	})
	return sums[0], sums[1]
}

// closeTo fails unless got is within tolerance·‖want‖ of want.
func closeTo(t *testing.T, what string, got, want []float64, tolerance float64) {
	t.Helper()
	if len(got) != len(want) || !(floats.Distance(got, want, 2) <= tolerance*floats.Norm(want, 2)) {
		t.Errorf("%s:\n got %v\nwant %v", what, got, want)
	}
}

func must[V any](v V, err error) V {
	if err != nil {
		panic(err)
	}
	return v
}
