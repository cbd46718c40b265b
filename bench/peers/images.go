package main

import (
	"context"
	"fmt"

	"github.com/simdist/simdist/conv"
	"github.com/simdist/simdist/grid"
	"github.com/simdist/simdist/metric"
)

func imageWorks() (works []work) {
	for _, size := range []struct {
		shape  []int
		target float64
	}{{[]int{384, 256}, 2}, {[]int{1080, 1920}, 1.5}} {
		image := array{Shape: size.shape}
		for _, taps := range []int{5, 9, 31} {
			works = append(works, work{
				group: "Images", name: fmt.Sprintf("blur %s, %d taps", image.Describe(), taps),
				inputs: given(func() array { return noise(1, size.shape...) }, func() array { return gaussian(taps) }),
				ours:   both(ourBlur[float64], ourBlur[float32]), peer: peer{function: "opencv"}, target: size.target,
				operations: perLane(float64(2 * taps * image.Positions())),
			})
		}
	}
	return append(works, work{
		group: "Images", name: "IMED of 384x256", inputs: two(noise, 384, 256),
		ours: both(ourIMED[float64], ourIMED[float32]), peer: peer{function: "imed"}, target: 10, serial: true,
	})
}

// gaussian returns symmetric taps, for which OpenCV has its fastest code.
func gaussian(taps int) array {
	values, err := conv.Gaussian[float32](float64(taps)/6, taps/2)
	if err != nil {
		panic(err)
	}
	return grid.Series(widen(values))
}

func ourBlur[T grid.Float](_ context.Context, in []array, threads int) (job, error) {
	src, dst, taps := grid.Convert[T](in[0]), grid.New[T](in[0].Shape, 1), grid.Convert[T](in[1]).Data
	blur, err := conv.NewSeparable(conv.Options{Threads: threads}, taps, taps)
	if err != nil {
		return job{}, err
	}
	return goJob(func() error { return blur.Apply(dst, src) }, func() []float64 { return widen(dst.Data) })
}

func ourIMED[T grid.Float](_ context.Context, in []array, _ int) (job, error) {
	imed, err := metric.NewIMED[T](metric.IMEDOptions{})
	return pairJob(imed, err, in)
}

// pairJob makes a job of the distance between two inputs.
func pairJob[T grid.Float](d metric.Distance[T], err error, in []array) (job, error) {
	if err != nil {
		return job{}, err
	}
	a, b, distance := grid.Convert[T](in[0]), grid.Convert[T](in[1]), 0.0
	return goJob(func() (err error) {
		distance, err = d.Distance(a, b)
		return err
	}, func() []float64 { return []float64{distance} })
}
