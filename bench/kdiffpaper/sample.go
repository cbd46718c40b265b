package main

import (
	"context"
	"fmt"
	"math"
	"math/rand/v2"
	"strconv"

	"gonum.org/v1/gonum/stat"

	"github.com/simdist/simdist/bench/internal/markdown"
	"github.com/simdist/simdist/grid"
	"github.com/simdist/simdist/kdiff"
)

// sample shows the paper's Theorem 3: the witness from M windows is off by O(1/√M).
func (l lab) sample(ctx context.Context) error {
	markdown.Table(l.out, "The witness's error against its closed form: the mean over 20 draws.",
		"stride", "windows M", "greatest error", "times √M")
	const length = 1 << 14
	var logCounts, logErrors []float64
	for stride := 256; stride >= sampleWindow; stride /= 4 {
		worst, err := witnessError(ctx, length, stride, 20)
		if err != nil {
			return err
		}
		count := float64(length / stride)
		markdown.Row(l.out, strconv.Itoa(stride), fmt.Sprint(count), fmt.Sprintf("%.4f", worst), fmt.Sprintf("%.2f", worst*math.Sqrt(count)))
		logCounts, logErrors = append(logCounts, math.Log(count)), append(logErrors, math.Log(worst))
	}
	_, slope := stat.LinearRegression(logCounts, logErrors, nil, false)
	_, err := fmt.Fprintf(l.out, "\nThe error goes as M to the power %.2f.\n", slope)
	return err
}

// The series are white noise of deviation 1, so windows that do not overlap are
// the theorem's independent samples.
const (
	sampleWindow    = 4
	sampleBandwidth = 1.5
	sampleShift     = 1.0 // the mean of the second series; the first has 0
)

// witnessError returns the greatest error of the witness over the first series'
// windows, as a mean over some draws.
func witnessError(ctx context.Context, length, stride, draws int) (mean float64, err error) {
	k, err := kdiff.New[float64](kdiff.Options{Window: []int{sampleWindow}, Bandwidth: sampleBandwidth, Stride: []int{stride}})
	if err != nil {
		return 0, err
	}
	rng, a, b := rand.New(rand.NewPCG(1, 3)), make([]float64, length), make([]float64, length)
	for range draws {
		for i := range a {
			a[i], b[i] = rng.NormFloat64(), rng.NormFloat64()+sampleShift
		}
		witness, _, err := k.Witness(ctx, grid.Series(a), grid.Series(b))
		if err != nil {
			return 0, err
		}
		worst := 0.0
		for i, got := range witness.Data {
			z := a[i*stride:][:sampleWindow]
			worst = max(worst, math.Abs(got-(meanKernel(z, 0)-meanKernel(z, sampleShift))))
		}
		mean += worst / float64(draws)
	}
	return mean, nil
}

// meanKernel returns the expectation of K(z, x) where x is white noise around a
// mean. It is a convolution of two Gaussians, whose variances add.
func meanKernel(z []float64, mean float64) float64 {
	const variance = sampleBandwidth*sampleBandwidth + 1
	product := 1.0
	for _, v := range z {
		product *= sampleBandwidth / math.Sqrt(variance) * math.Exp(-(v-mean)*(v-mean)/(2*variance))
	}
	return product
}
