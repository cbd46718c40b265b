package main

import (
	"context"
	"fmt"
	"io"
	"math"
	"path/filepath"

	"github.com/simdist/simdist/fft"
	"github.com/simdist/simdist/grid"
	"github.com/simdist/simdist/internal/app/plot"
	"github.com/simdist/simdist/internal/app/synth"
	"github.com/simdist/simdist/internal/base/atomicfile"
	"github.com/simdist/simdist/metric"
	"github.com/simdist/simdist/tdml"
)

// period is n + 2m in both of the paper's examples.
const period = 60

// filters draws Figure 1 and a learned filter, and prints the templates.
func (l lab) filters(ctx context.Context) error {
	ged, err := circular("GED, r = 0.6", 15, func(k float64) float64 { return math.Pow(0.6, math.Abs(k)) })
	if err != nil {
		return err
	}
	imed, err := circular("IMED, σ = 1", 4, gaussian)
	if err != nil {
		return err
	}
	figure := plot.Spectra{Title: "GED and IMED are low-pass filters", Metrics: []plot.Spectrum{ged, imed}}
	if err := l.draw("image-filters.png", figure); err != nil {
		return err
	}
	if err := l.learned(ctx); err != nil {
		return err
	}
	return l.templates()
}

// learned draws what TDML makes of shifted and noisy shapes.
func (l lab) learned(ctx context.Context) error {
	items, labels := synth.Shapes(50, 1)
	s, err := tdml.Learn(ctx, items, labels, tdml.Options{})
	if err != nil {
		return err
	}
	filter, err := s.Filter()
	if err != nil {
		return err
	}
	return l.draw("learned-filter.png", plot.Spectra{
		Title:   fmt.Sprintf("TDML on %d shifted and noisy shapes: J0 = %.2f", len(items), s.J0),
		Metrics: []plot.Spectrum{{Weights: grid.Grid[float64]{Shape: s.Shape, Data: s.Weights}, Filter: filter}},
	})
}

func (l lab) draw(name string, figure plot.Figure) error {
	path := filepath.Join(l.images, name)
	fmt.Fprintln(l.out, "drawing", path)
	return atomicfile.Write(context.Background(), path, func(w io.Writer) error { return plot.Write(w, plot.PNG, figure) })
}

// gaussian is IMED's filter on one axis, at σ = 1.
func gaussian(k float64) float64 { return math.Exp(-k*k/2) / math.Sqrt(2*math.Pi) }

// circular applies Theorem 3 to the filter g[i]·g[j], cut to [−m, m]².
func circular(name string, m int, g func(k float64) float64) (plot.Spectrum, error) {
	side := 2*m + 1
	taps := grid.New[float64]([]int{side, side}, 1)
	for i := range taps.Data {
		taps.Data[i] = g(float64(i/side-m)) * g(float64(i%side-m))
	}
	root, err := metric.CircularRoot(taps, []int{period - 2*m, period - 2*m})
	if err != nil {
		return plot.Spectrum{}, err
	}
	plan, err := fft.NewPlan[complex128](period, period)
	if err != nil {
		return plot.Spectrum{}, err
	}
	spectrum := make([]complex128, len(root.Data))
	for i, v := range root.Data {
		spectrum[i] = complex(v, 0)
	}
	plan.Forward(spectrum, spectrum)
	weights := grid.New[float64](root.Shape, 1)
	for i, v := range spectrum {
		weights.Data[i] = real(v) * real(v)
	}
	return plot.Spectrum{Name: name, Weights: weights, Filter: root}, nil
}

// templates prints the two 5x5 templates that the paper does.
func (l lab) templates() error {
	imed, err := metric.NewIMED[float64](metric.IMEDOptions{})
	if err != nil {
		return err
	}
	ged, err := metric.NewGED[float64](metric.GEDOptions{Decay: []float64{math.Exp(-2)}})
	if err != nil {
		return err
	}
	for i, tapsOf := range []func(int) ([]float64, error){imed.TemplateTaps, ged.TemplateTaps} {
		taps, err := tapsOf(0)
		if err != nil {
			return err
		}
		fmt.Fprintf(l.out, "\nThe template of %s:\n\n", []string{"IMED, σ = 1", "GED, α = 2"}[i])
		square := outer[float64](taps)
		for row := range taps {
			fmt.Fprintf(l.out, "    %.4f\n", square.Data[row*len(taps):][:len(taps)])
		}
	}
	return nil
}

// outer returns the 2-D filter with the given taps on both axes.
func outer[T grid.Float](taps []float64) grid.Grid[T] {
	n := len(taps)
	square := grid.New[T]([]int{n, n}, 1)
	for i := range square.Data {
		square.Data[i] = T(taps[i/n] * taps[i%n])
	}
	return square
}
