package bench

import (
	"fmt"
	"image"
	"image/draw"
	"testing"

	"github.com/simdist/simdist/conv"
	"github.com/simdist/simdist/grid"
	"github.com/simdist/simdist/internal/base/isa"
)

// BenchmarkPictures times a 1080p picture on its way through the adapters and the filters.
func BenchmarkPictures(b *testing.B) {
	for _, channels := range []int{1, 3} {
		x, y := convNoise[float32](1, channels, 1080, 1920), grid.New[float32]([]int{1080, 1920}, channels)
		for i, v := range x.Data {
			x.Data[i] = 128 + 40*v
		}
		src, _ := grid.ToImage(x, 8)
		dst, _ := grid.ToImage(y, 8)
		run := func(name string, call func() error) {
			convTime(b, fmt.Sprintf("channels=%d/%s", channels, name), func(isa.Set) (func() error, error) { return call, nil })
		}
		run("FromImage", func() error { return grid.FromImage[float32](src).Validate() })
		run("FromImageInto", func() error { return grid.FromImageInto(&y, src) })
		run("ToImageInto", func() error { return grid.ToImageInto(dst.(draw.Image), x) })
		options := conv.Options{Edge: conv.Reflect, Threads: 1}
		for _, k := range []int{3, 5, 9, 31} {
			taps, _ := conv.Gaussian[float32](float64(k)/6, k/2)
			convTime(b, fmt.Sprintf("channels=%d/ApplyImage/taps=%d", channels, k), func(isa.Set) (func() error, error) {
				blur, err := conv.NewSeparable(options, taps, taps)
				return func() error { return blur.ApplyImage(dst.(draw.Image), src) }, err
			})
			convTime(b, fmt.Sprintf("channels=%d/Separable/taps=%d", channels, k), func(isa.Set) (func() error, error) {
				blur, err := conv.NewSeparable(options, taps, taps)
				return func() error { return blur.Apply(y, x) }, err
			})
			convTime(b, fmt.Sprintf("channels=%d/Filter/taps=%d", channels, k), func(isa.Set) (func() error, error) {
				filter, err := conv.NewFilter(options, convNoise[float32](2, 1, k, k))
				return func() error { return filter.Apply(y, x) }, err
			})
		}
	}
	photo, thumbnail := image.NewYCbCr(image.Rect(0, 0, 1920, 1080), image.YCbCrSubsampleRatio420), grid.New[float32]([]int{144, 256}, 3)
	convTime(b, "thumbnail", func(isa.Set) (func() error, error) {
		return func() error { return grid.FromImageInto(&thumbnail, photo) }, nil
	})
}
