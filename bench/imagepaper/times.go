package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"math"
	"math/rand/v2"
	"path/filepath"
	"runtime"
	"slices"
	"time"

	"github.com/simdist/simdist/bench/internal/markdown"
	"github.com/simdist/simdist/conv"
	"github.com/simdist/simdist/grid"
	"github.com/simdist/simdist/metric"
	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat"
)

// times prints Table 1, and the error of the template.
func (l lab) times(ctx context.Context) error {
	var names []string
	var sets [][]grid.Grid[float64]
	if train := filepath.Join(l.data, "usps_train.npz"); !absent(train) {
		var usps []grid.Grid[float64]
		for _, path := range []string{train, filepath.Join(l.data, "usps_test.npz")} {
			set, err := read(ctx, path, nil)
			if err != nil {
				return err
			}
			usps = append(usps, set.Items...)
		}
		names, sets = append(names, "USPS"), append(sets, usps)
	}
	large, err := textures(1762, 384, 256)
	if err != nil {
		return err
	}
	names, sets = append(names, "generated"), append(sets, large)

	markdown.Table(l.out, "Table 1: milliseconds to transform all the images, on one thread.",
		"images", "precision", "Algorithm 1", "Algorithm 2", "Algorithm 3", "Algorithm 4")
	for i, images := range sets {
		names[i] = fmt.Sprintf("%s, %d of %s", names[i], len(images), images[0].Describe())
		single := make([]grid.Grid[float32], len(images))
		for j, image := range images {
			single[j] = grid.Convert[float32](image)
		}
		if err := errors.Join(timeAll(l.out, names[i], images), timeAll(l.out, names[i], single)); err != nil {
			return err
		}
	}
	markdown.Table(l.out, "The template's distances against exact IMED, over neighbouring pairs.", "images", "mean error", "greatest error")
	for i, images := range sets {
		errs, err := templateErrors(images)
		if err != nil {
			return err
		}
		markdown.Row(l.out, names[i], fmt.Sprintf("%.2f%%", 100*stat.Mean(errs, nil)), fmt.Sprintf("%.2f%%", 100*floats.Max(errs)))
	}
	return nil
}

// timeAll prints each algorithm's median time over all the images. They take
// turns, so that a slow spell of the machine falls on all alike.
func timeAll[T grid.Float](out io.Writer, name string, images []grid.Grid[T]) error {
	const rounds = 3
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(1))
	shape := images[0].Shape
	all, err := algorithms[T](shape[0], shape[1])
	if err != nil {
		return err
	}
	dst := grid.New[T](shape, 1)
	var times [len(all)][rounds]float64
	for round := range rounds {
		for a, transform := range all {
			start := time.Now()
			for i := 0; transform != nil && i < len(images); i++ {
				if err := transform(dst, images[i]); err != nil {
					return err
				}
			}
			times[a][round] = 1e3 * time.Since(start).Seconds()
		}
	}
	cells := slices.Repeat([]string{"too large"}, len(all))
	for a, transform := range all {
		if slices.Sort(times[a][:]); transform != nil {
			cells[a] = fmt.Sprintf("%.1f", times[a][rounds/2])
		}
	}
	markdown.Row(out, name, append([]string{fmt.Sprintf("%T", T(0))}, cells...)...)
	return nil
}

// templateErrors returns, for each image and the next, the relative error of the
// Euclidean distance after the template.
func templateErrors(images []grid.Grid[float64]) ([]float64, error) {
	imed, err := metric.NewIMED[float64](metric.IMEDOptions{})
	if err != nil {
		return nil, err
	}
	var errs []float64
	difference := grid.New[float64](images[0].Shape, 1)
	for i, image := range images[1:] {
		exact, err := imed.Distance(image, images[i])
		if err != nil {
			return nil, err
		}
		floats.SubTo(difference.Data, image.Data, images[i].Data)
		if _, err := imed.Template(difference.Data, difference); err != nil {
			return nil, err
		}
		if exact > 0 {
			errs = append(errs, math.Abs(math.Sqrt(floats.Dot(difference.Data, difference.Data))/exact-1))
		}
	}
	return errs, nil
}

// textures returns cuttings of a sheet of noise that has, like a photograph,
// about the same power in each octave.
func textures(count, rows, columns int) ([]grid.Grid[float64], error) {
	const side = 1024
	rng := rand.New(rand.NewPCG(1, 0))
	sheet, layer := grid.New[float64]([]int{side, side}, 1), grid.New[float64]([]int{side, side}, 1)
	for sigma := 0.5; sigma <= 32; sigma *= 2 {
		for i := range layer.Data {
			layer.Data[i] = rng.NormFloat64()
		}
		taps, err := conv.Gaussian[float64](sigma, 0)
		if err != nil {
			return nil, err
		}
		blur, err := conv.NewSeparable(conv.Options{Edge: conv.Wrap}, taps, taps)
		if err != nil {
			return nil, err
		}
		if err := blur.Apply(layer, layer); err != nil {
			return nil, err
		}
		floats.AddScaled(sheet.Data, sigma, layer.Data)
	}
	images := make([]grid.Grid[float64], count)
	for i := range images {
		images[i] = grid.New[float64]([]int{rows, columns}, 1)
		corner := rng.IntN(side-rows)*side + rng.IntN(side-columns)
		for row := range rows {
			copy(images[i].Data[row*columns:][:columns], sheet.Data[corner+row*side:])
		}
	}
	return images, nil
}
