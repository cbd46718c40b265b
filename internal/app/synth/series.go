// Package synth makes labelled sets whose classes are known by construction,
// for the demonstration, the tests and the experiments. Each depends on its
// seed alone.
package synth

import (
	"math"
	"math/rand/v2"

	"gonum.org/v1/gonum/floats"

	"github.com/simdist/simdist/grid"
)

// The sets of Das, Mhaskar and Cloninger (2021): series j, from 1, has a
// background unlike all the others, and starts with a short foreground of
// class A if j is odd and of class B if it is even.
const (
	seriesCount  = 21
	seriesLength = 1000
	lengthA      = 50
	lengthB      = 25
	burnIn       = 200
)

// Univariate returns the kdiff paper's first set: AR(5) backgrounds whose
// means are 100 or more apart, under AR(1) foregrounds about 10 and −10.
func Univariate(seed uint64) (items []grid.Grid[float64], labels []string) {
	return univariate(seed, 1)
}

// Noisy is [Univariate] with errors of deviation 10 in class A's foreground.
func Noisy(seed uint64) (items []grid.Grid[float64], labels []string) {
	return univariate(seed, 10)
}

func univariate(seed uint64, deviationA float64) (items []grid.Grid[float64], labels []string) {
	rng := rand.New(rand.NewPCG(seed, 0))
	for j := 1; j <= seriesCount; j++ {
		values := autoregress(rng, seriesLength, backgroundMean(j), 1, 0.5, 0.1, 0.1, 0.1, 0.1)
		if j%2 == 1 {
			copy(values, autoregress(rng, lengthA, 10, deviationA, 0.1))
		} else {
			copy(values, autoregress(rng, lengthB, -10, 1, 0.1))
		}
		items, labels = append(items, grid.Series(values)), append(labels, class(j))
	}
	return items, labels
}

func class(j int) string { return [2]string{"B", "A"}[j%2] }

func backgroundMean(j int) float64 {
	switch {
	case j <= 10:
		return float64(100 * j)
	case j <= 20:
		return float64(100 * (10 - j))
	}
	return 0
}

// Sphere returns the paper's third set, of three channels: each background and
// each class of foreground wanders over its own patch of the unit sphere.
func Sphere(seed uint64) (items []grid.Grid[float64], labels []string) {
	rng := rand.New(rand.NewPCG(seed, 0))
	const step = math.Pi / 2 / seriesCount
	for j := 1; j <= seriesCount; j++ {
		values := wander(rng, seriesLength, float64(j-1)*step, float64(j)*step)
		if j%2 == 1 {
			copy(values, wander(rng, lengthA, math.Pi/2, 5*math.Pi/8))
		} else {
			copy(values, wander(rng, lengthB, 3*math.Pi/4, 7*math.Pi/8))
		}
		item := grid.Grid[float64]{Shape: []int{seriesLength}, Channels: 3, Data: values}
		items, labels = append(items, item), append(labels, class(j))
	}
	return items, labels
}

// wander returns n points of the sphere whose two angles are AR(1) processes
// stretched onto [low, high].
func wander(rng *rand.Rand, n int, low, high float64) []float64 {
	angles := func() []float64 {
		values := autoregress(rng, n, 0, 1, 0.1)
		floats.AddConst(-floats.Min(values), values)
		floats.Scale((high-low)/floats.Max(values), values)
		floats.AddConst(low, values)
		return values
	}
	azimuth, polar := angles(), angles()
	points := make([]float64, 0, 3*n)
	for i := range n {
		sinA, cosA := math.Sincos(azimuth[i])
		sinP, cosP := math.Sincos(polar[i])
		points = append(points, sinP*cosA, sinP*sinA, cosP)
	}
	return points
}

// autoregress returns n values of mean + w, where w[i] is the sum of
// coefficients[k]·w[i−1−k] and a normal error of the given deviation.
func autoregress(rng *rand.Rand, n int, mean, deviation float64, coefficients ...float64) []float64 {
	w := make([]float64, burnIn+n)
	for i := range w {
		w[i] = deviation * rng.NormFloat64()
		for k, c := range coefficients[:min(i, len(coefficients))] {
			w[i] += c * w[i-1-k]
		}
	}
	floats.AddConst(mean, w)
	return w[burnIn:]
}
