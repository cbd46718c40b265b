package conv_test

import (
	"errors"
	"image"
	"image/color"
	"image/draw"
	"math"
	"slices"
	"testing"

	"github.com/simdist/simdist/conv"
	"github.com/simdist/simdist/grid"
	"github.com/simdist/simdist/internal/base/testkit"
)

// anyImage hides the type of a picture.
type anyImage struct{ draw.Image }

// scribble fills img with random colours, and makes the given rectangle translucent.
func scribble(img draw.Image, translucent image.Rectangle) draw.Image {
	rng, bounds := testkit.Rand(3), img.Bounds()
	for y := bounds.Min.Y; y < bounds.Max.Y; y++ {
		for x := bounds.Min.X; x < bounds.Max.X; x++ {
			c := color.NRGBA{byte(rng.Int()), byte(rng.Int()), byte(rng.Int()), 255}
			if image.Pt(x, y).In(translucent) {
				c.A = byte(rng.Int())
			}
			img.Set(x, y, c)
		}
	}
	return img
}

// premultiplied returns the four 16-bit samples of each pixel, by At.
func premultiplied(img image.Image) grid.Grid[float64] {
	bounds := img.Bounds()
	g := grid.Grid[float64]{Shape: []int{bounds.Dy(), bounds.Dx()}, Channels: 4}
	for y := bounds.Min.Y; y < bounds.Max.Y; y++ {
		for x := bounds.Min.X; x < bounds.Max.X; x++ {
			red, green, blue, a := img.At(x, y).RGBA()
			g.Data = append(g.Data, float64(red), float64(green), float64(blue), float64(a))
		}
	}
	return g
}

func TestApplyImage(t *testing.T) { everywhere(t, testApplyImage[float32], testApplyImage[float64]) }

func testApplyImage[T grid.Float](t *testing.T) {
	bounds, none, late := image.Rect(-3, 2, 290, 41), image.Rectangle{}, image.Rect(270, 36, 290, 41)
	gray := func(r image.Rectangle) draw.Image { return image.NewGray(r) }
	rgba := func(r image.Rectangle) draw.Image { return image.NewRGBA(r) }
	nrgba := func(r image.Rectangle) draw.Image { return image.NewNRGBA(r) }
	deep := func(r image.Rectangle) draw.Image { return image.NewRGBA64(r) }
	hidden := func(r image.Rectangle) draw.Image { return anyImage{image.NewRGBA64(r)} }
	sharpen, blur := []float64{-0.25, 1.5, -0.25}, []float64{0.1, 0.4, 0.3, 0.1, 0.05, 0.05}
	for i, c := range []struct {
		dst, src    func(image.Rectangle) draw.Image
		translucent image.Rectangle
		taps        []float64
		levels      float64 // of 255 that rounding may take
	}{
		{rgba, rgba, none, []float64{0.3, 0.2}, 0.51}, {gray, gray, none, sharpen, 0.51}, {rgba, rgba, late, sharpen, 0.51},
		{nrgba, nrgba, bounds, blur, 1.01}, {deep, nrgba, late, blur, 0.01}, {nrgba, deep, none, blur, 0.51},
		{rgba, gray, none, blur, 0.51}, {hidden, rgba, late, sharpen, 0.01}, {rgba, hidden, none, blur, 0.51},
		{gray, gray, none, blur, 0.6}, {nrgba, rgba, none, blur, 0.6}, {rgba, rgba, bounds, []float64{1}, 0.6}, {rgba, nrgba, none, blur, 0.6},
		{rgba, rgba, late, blur, 0.6}, {rgba, rgba, none, must(conv.Gaussian[float64](6, 0)), 0.7}, {nrgba, rgba, late, blur, 1.01},
		{gray, gray, none, must(conv.Gaussian[float64](20, 0)), 0.51},
	} {
		options := conv.Options{Size: conv.Size(i % 3), Edge: conv.PerAxis(conv.Edge(i%5), conv.Edge(i*2%5))}
		if len(c.taps) > bounds.Dy() {
			options.Size = conv.Same
		}
		src := scribble(c.src(bounds), c.translucent)
		want := apply(must(conv.NewSeparable(options, c.taps, blur)), premultiplied(src))
		dst := c.dst(image.Rect(7, -1, 7+want.Shape[1], want.Shape[0]-1))
		narrow := func(taps []float64) []T { return grid.Convert[T](grid.Series(taps)).Data }
		must(0, must(conv.NewSeparable(options, narrow(c.taps), narrow(blur))).ApplyImage(dst, src))
		for at, got := range premultiplied(dst).Data {
			if c.translucent == none {
				want.Data[at|3] = 65535
			}
			if want := max(min(want.Data[at], want.Data[at|3], 65535), 0); math.Abs(got-want) > c.levels*257 {
				t.Fatalf("case %d: sample %d of pixel %d is %v, want %v", i, at%4, at/4, got, want)
			}
		}
	}
}

func TestApplyImageLetsNoHiddenColorOut(t *testing.T) {
	img := &image.NRGBA{Pix: []byte{200, 0, 0, 255, 0, 255, 0, 0, 0, 255, 0, 0}, Stride: 12, Rect: image.Rect(0, 0, 3, 1)}
	must(0, must(conv.NewSeparable(conv.Options{Edge: conv.Nearest}, []float32{1}, []float32{0.25, 0.5, 0.25})).ApplyImage(img, img))
	if want := []byte{200, 0, 0, 191, 200, 0, 0, 64, 0, 0, 0, 0}; !slices.Equal(img.Pix, want) {
		t.Errorf("got %v, want %v", img.Pix, want)
	}
}

func TestApplyImageInPlaceAndOnThreads(t *testing.T) {
	bounds, taps := image.Rect(0, 0, 600, 300), must(conv.Gaussian[float32](2, 0))
	img, want := scribble(image.NewRGBA(bounds), image.Rect(0, 290, 9, 300)).(*image.RGBA), image.NewRGBA(bounds)
	serial := must(conv.NewSeparable(conv.Options{Threads: 1}, taps, taps))
	must(0, serial.ApplyImage(want, img))
	must(0, must(conv.NewSeparable(conv.Options{Threads: 3}, taps, taps)).ApplyImage(img, img))
	if !slices.Equal(img.Pix, want.Pix) {
		t.Error("the results differ")
	}
	if err := serial.ApplyImage(image.NewRGBA(image.Rect(0, 0, 300, 600)), img); !errors.Is(err, grid.ErrShape) {
		t.Errorf("a turned dst gives %v", err)
	}
	testkit.NoAllocs(t, func() { must(0, serial.ApplyImage(img, img)) })
}
