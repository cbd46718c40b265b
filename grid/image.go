package grid

import (
	"fmt"
	"image"
	"image/color"
	"math"
)

// FromImage returns a copy of img, whose bounds may start anywhere, as a grid of
// rows and columns. A grey colour model gives one channel, and any other gives
// red, green and blue, with transparency laid over white. Values are as stored:
// up to 65535 in the 16-bit colour models, and up to 255 in the rest.
func FromImage[T Float](img image.Image) Grid[T] {
	channels, white := 3, 255.0
	switch img.ColorModel() {
	case color.GrayModel:
		channels = 1
	case color.Gray16Model:
		channels, white = 1, 65535
	case color.RGBA64Model, color.NRGBA64Model:
		white = 65535
	}
	bounds := img.Bounds()
	g, pixel := New[T]([]int{bounds.Dy(), bounds.Dx()}, channels), pixelReader(img, white)
	g.FullScale = white
	gray, _ := img.(*image.Gray)
	for y, data := bounds.Min.Y, g.Data; y < bounds.Max.Y; y++ {
		if gray != nil {
			for x, v := range gray.Pix[gray.PixOffset(bounds.Min.X, y):][:bounds.Dx()] {
				data[x] = T(v)
			}
			data = data[bounds.Dx():]
			continue
		}
		for x := bounds.Min.X; x < bounds.Max.X; x++ {
			rgb := pixel(x, y)
			for c := range channels {
				data[c] = T(rgb[c])
			}
			data = data[channels:]
		}
	}
	return g
}

// pixelReader returns a function that gives a pixel over white. The types that
// store colour apart from opacity are read as they are, since the image
// package's conversions round.
func pixelReader(img image.Image, white float64) func(x, y int) [3]float64 {
	switch img := img.(type) {
	case *image.NRGBA:
		return func(x, y int) [3]float64 { c := img.NRGBAAt(x, y); return overWhite(c.R, c.G, c.B, c.A) }
	case *image.NRGBA64:
		return func(x, y int) [3]float64 { c := img.NRGBA64At(x, y); return overWhite(c.R, c.G, c.B, c.A) }
	case *image.YCbCr:
		return func(x, y int) [3]float64 {
			c := img.YCbCrAt(x, y)
			r, g, b := color.YCbCrToRGB(c.Y, c.Cb, c.Cr)
			return [3]float64{float64(r), float64(g), float64(b)}
		}
	case *image.Paletted:
		var palette [256][3]float64
		for i, c := range img.Palette[:min(len(img.Palette), len(palette))] {
			n, _ := color.NRGBAModel.Convert(c).(color.NRGBA)
			palette[i] = overWhite(n.R, n.G, n.B, n.A)
		}
		return func(x, y int) [3]float64 { return palette[img.ColorIndexAt(x, y)] }
	case image.RGBA64Image:
		return func(x, y int) [3]float64 { return premultipliedOverWhite(img.RGBA64At(x, y), white) }
	}
	return func(x, y int) [3]float64 {
		c, _ := color.RGBA64Model.Convert(img.At(x, y)).(color.RGBA64)
		return premultipliedOverWhite(c, white)
	}
}

func overWhite[U uint8 | uint16](r, g, b, a U) [3]float64 {
	white := float64(^U(0))
	blend := func(v U) float64 { return float64(v)*float64(a)/white + (white - float64(a)) }
	return [3]float64{blend(r), blend(g), blend(b)}
}

func premultipliedOverWhite(c color.RGBA64, white float64) [3]float64 {
	blend := func(v uint16) float64 { return (float64(v) + float64(^c.A)) * white / 65535 }
	return [3]float64{blend(c.R), blend(c.G), blend(c.B)}
}

// ToImage returns a copy of g, which has two axes and one or three channels, as
// an image of 8 or 16 bits a sample. Values are rounded and clamped to that
// range, and NaN becomes 0.
func ToImage[T Float](g Grid[T], bits int) (image.Image, error) {
	if err := g.Validate(); err != nil {
		return nil, err
	}
	if len(g.Shape) != 2 || g.NumChannels() != 1 && g.Channels != 3 {
		return nil, fmt.Errorf("%w: %s is no picture, which has two axes and one or three channels", ErrShape, g.Describe())
	}
	if bits != 8 && bits != 16 {
		return nil, fmt.Errorf("a picture has 8 or 16 bits a sample, not %d", bits)
	}
	pix, bounds := samples(g, bits), image.Rect(0, 0, g.Shape[1], g.Shape[0])
	stride := len(pix) / g.Shape[0]
	switch {
	case g.Channels == 3 && bits == 8:
		return &image.RGBA{Pix: pix, Stride: stride, Rect: bounds}, nil
	case g.Channels == 3:
		return &image.RGBA64{Pix: pix, Stride: stride, Rect: bounds}, nil
	case bits == 8:
		return &image.Gray{Pix: pix, Stride: stride, Rect: bounds}, nil
	}
	return &image.Gray16{Pix: pix, Stride: stride, Rect: bounds}, nil
}

// samples returns g as the image package stores it: big-endian, and with full
// opacity after each colour.
func samples[T Float](g Grid[T], bits int) []byte {
	white := 1<<bits - 1
	pix := make([]byte, 0, g.Positions()*(g.NumChannels()+1)*bits/8)
	put := func(sample int) {
		if bits == 16 {
			pix = append(pix, byte(sample>>8))
		}
		pix = append(pix, byte(sample))
	}
	for i, v := range g.Data {
		if v > 0 {
			put(int(math.Round(min(float64(v), float64(white)))))
		} else {
			put(0)
		}
		if g.Channels == 3 && i%3 == 2 {
			put(white)
		}
	}
	return pix
}
