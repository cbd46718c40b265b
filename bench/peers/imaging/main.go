// Command imaging races simdist against github.com/disintegration/imaging from
// one JPEG to another. For each work it prints a name, our seconds and the
// peer's, separated by tabs. Both sides use the standard library's codec.
package main

import (
	"bytes"
	"fmt"
	"image"
	"image/jpeg"
	"io"
	"log"
	"math"
	"time"

	"github.com/disintegration/imaging"

	"github.com/simdist/simdist/conv"
	"github.com/simdist/simdist/grid"
)

const (
	sigma          = 2
	rows, columns  = 3000, 4000 // a phone's 12 megapixels
	shrink, rounds = 20, 5
)

type step func(image.Image) (image.Image, error)

func main() {
	file, err := photograph()
	if err != nil {
		log.Fatal(err)
	}
	for _, work := range []struct {
		name       string
		ours, peer step
	}{
		{"12-megapixel JPEG to blurred JPEG", blur, func(src image.Image) (image.Image, error) {
			return imaging.Blur(src, sigma), nil
		}},
		{"12-megapixel JPEG to thumbnail", thumbnail, func(src image.Image) (image.Image, error) {
			return imaging.Resize(src, columns/shrink, rows/shrink, imaging.Box), nil
		}},
	} {
		seconds, err := race(file, work.ours, work.peer)
		if err != nil {
			log.Fatalf("%s: %v", work.name, err)
		}
		fmt.Printf("%s\t%g\t%g\n", work.name, seconds[0], seconds[1])
	}
}

func blur(src image.Image) (image.Image, error) {
	taps, err := conv.Gaussian[float32](sigma, 3*sigma) // the peer's radius
	if err != nil {
		return nil, err
	}
	filter, err := conv.NewSeparable(conv.Options{Edge: conv.Reflect}, taps, taps)
	if err != nil {
		return nil, err
	}
	dst := image.NewRGBA(src.Bounds())
	return dst, filter.ApplyImage(dst, src)
}

func thumbnail(src image.Image) (image.Image, error) {
	small := grid.New[float32]([]int{rows / shrink, columns / shrink}, 3)
	if err := grid.FromImageInto(&small, src); err != nil {
		return nil, err
	}
	return grid.ToImage(small, 8)
}

// race returns each side's best time, and fails if their pictures differ.
func race(file []byte, ours, peer step) ([2]float64, error) {
	best := [2]float64{math.Inf(1), math.Inf(1)}
	var results [2]image.Image
	for range rounds {
		for i, side := range []step{ours, peer} {
			start := time.Now()
			src, err := jpeg.Decode(bytes.NewReader(file))
			if err == nil {
				results[i], err = side(src)
			}
			if err == nil {
				err = jpeg.Encode(io.Discard, results[i], nil)
			}
			if err != nil {
				return best, err
			}
			best[i] = min(best[i], time.Since(start).Seconds())
		}
	}
	a, b := grid.FromImage[float32](results[0]), grid.FromImage[float32](results[1])
	var sum float64
	for i := range a.Data {
		sum += math.Abs(float64(a.Data[i] - b.Data[i]))
	}
	if mean := sum / float64(len(a.Data)); mean > 1 {
		return best, fmt.Errorf("the results differ by %.1f levels on average", mean)
	}
	return best, nil
}

// photograph returns a JPEG of waves, which get finer from one corner to the other.
func photograph() ([]byte, error) {
	img := image.NewRGBA(image.Rect(0, 0, columns, rows))
	for i := range img.Pix {
		x, y, channel := i/4%columns, i/4/columns, i%4
		img.Pix[i] = 255
		if channel < 3 {
			img.Pix[i] = uint8(128 + 100*math.Sin(float64(x*y)/float64(8000+500*channel)))
		}
	}
	var file bytes.Buffer
	err := jpeg.Encode(&file, img, nil)
	return file.Bytes(), err
}
