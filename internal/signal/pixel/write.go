package pixel

import (
	"encoding/binary"
	"image"
	"image/color"
	"image/draw"

	"github.com/simdist/simdist/asm"
	"github.com/simdist/simdist/internal/base/isa"
	"github.com/simdist/simdist/internal/base/num"
)

// Write stores src in a rectangle of img, rounded and clamped to its full scale,
// with 0 for NaN. It may change src if that has alpha.
func Write[T num.Float](set isa.Set, img draw.Image, rect image.Rectangle, src Planes[T]) {
	x, y, width, rows := rect.Min.X, rect.Min.Y, rect.Dx(), rect.Dy()
	gray := src.Count == 1
	if gray {
		src.Count, src.PlaneStride = 3, 0
	}
	narrowRGBA := func(pix []byte, stride int) {
		asm.NarrowRGBA(fitting[T](set, width, 1), pix, src.Data, src.Count, rows, width, src.PlaneStride, stride, src.Stride)
	}
	switch img := img.(type) {
	case *image.RGBA:
		src.limitToAlpha(rows, width)
		narrowRGBA(img.Pix[img.PixOffset(x, y):], img.Stride)
		return
	case *image.NRGBA:
		src.unpremultiply(rows, width, 255)
		narrowRGBA(img.Pix[img.PixOffset(x, y):], img.Stride)
		return
	case *image.RGBA64:
		src.limitToAlpha(rows, width)
		src.writeDeep(img.Pix[img.PixOffset(x, y):], 4, rows, width, img.Stride)
		return
	case *image.NRGBA64:
		src.unpremultiply(rows, width, 65535)
		src.writeDeep(img.Pix[img.PixOffset(x, y):], 4, rows, width, img.Stride)
		return
	case *image.Gray:
		if gray {
			asm.Narrow(fitting[T](set, width, 4), img.Pix[img.PixOffset(x, y):], src.Data, rows, width, img.Stride, src.Stride)
			return
		}
	case *image.Gray16:
		if gray {
			src.writeDeep(img.Pix[img.PixOffset(x, y):], 1, rows, width, img.Stride)
			return
		}
	}
	src.limitToAlpha(rows, width)
	src.writeColors(img, rect)
}

// limitToAlpha keeps premultiplied colours valid where a filter has overshot.
func (p Planes[T]) limitToAlpha(rows, width int) {
	for row := 0; row < rows && p.Count == 4; row++ {
		line := p.At(0, row)
		red, green, blue := line.Row(0, width), line.Row(1, width), line.Row(2, width)
		for i, a := range line.Row(3, width) {
			if red[i] > a || green[i] > a || blue[i] > a {
				red[i], green[i], blue[i] = min(red[i], a), min(green[i], a), min(blue[i], a)
			}
		}
	}
}

// unpremultiply divides the colours by alpha. A pixel whose alpha rounds to 0
// gets no colour.
func (p Planes[T]) unpremultiply(rows, width int, white T) {
	for row := 0; row < rows && p.Count == 4; row++ {
		line := p.At(0, row)
		red, green, blue := line.Row(0, width), line.Row(1, width), line.Row(2, width)
		for i, a := range line.Row(3, width) {
			if a < white {
				var gain T
				if a >= 0.5 {
					gain = white / a
				}
				red[i], green[i], blue[i] = red[i]*gain, green[i]*gain, blue[i]*gain
			}
		}
	}
}

// sample rounds as asm.Narrow does, for any white.
func sample[T num.Float](v, white T) uint16 {
	switch {
	case v >= white:
		return uint16(white)
	case v > 0:
		return uint16(float64(v) + (0.5 - 0x1p-54))
	}
	return 0
}

// writeDeep stores pixels of the given number of big-endian 16-bit samples.
func (p Planes[T]) writeDeep(pix []byte, samples, rows, width, stride int) {
	for row := range rows {
		for c := range samples {
			to := pix[row*stride+2*c:]
			if c == p.Count {
				for i := range width {
					binary.BigEndian.PutUint16(to[2*samples*i:], 65535)
				}
				break
			}
			for i, v := range p.At(0, row).Row(c, width) {
				binary.BigEndian.PutUint16(to[2*samples*i:], sample(v, 65535))
			}
		}
	}
}

// writeColors leaves the conversion to the picture's colour model.
func (p Planes[T]) writeColors(img draw.Image, rect image.Rectangle) {
	white := T(FullScale(img))
	unit := uint16(65535 / white)
	direct, _ := img.(draw.RGBA64Image) // which allocates no colour
	for y := rect.Min.Y; y < rect.Max.Y; y++ {
		for x := rect.Min.X; x < rect.Max.X; x++ {
			from, samples := p.At(x-rect.Min.X, y-rect.Min.Y).Data, [4]uint16{3: 65535}
			for c := range p.Count {
				samples[c] = sample(from[c*p.PlaneStride], white) * unit
			}
			if c := (color.RGBA64{R: samples[0], G: samples[1], B: samples[2], A: samples[3]}); direct != nil {
				direct.SetRGBA64(x, y, c)
			} else {
				img.Set(x, y, c)
			}
		}
	}
}
