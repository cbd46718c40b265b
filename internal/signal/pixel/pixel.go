// Package pixel moves rectangles between the pictures of package image and planes
// of floating-point values.
//
// Samples are as stored, from 0 to the picture's [FullScale], and colours are
// premultiplied by alpha.
package pixel

import (
	"image"
	"image/color"

	"github.com/simdist/simdist/internal/base/isa"
	"github.com/simdist/simdist/internal/base/num"
)

// Planes holds a rectangle of samples: grey alone; red, green and blue; or those
// and alpha.
type Planes[T num.Float] struct {
	Data        []T
	Count       int // 1, 3 or 4
	Stride      int // from row to row
	PlaneStride int
}

// At returns the planes from column x of row y on.
func (p Planes[T]) At(x, y int) Planes[T] {
	p.Data = p.Data[y*p.Stride+x:]
	return p
}

// Row returns the first n samples of a plane.
func (p Planes[T]) Row(plane, n int) []T { return p.Data[plane*p.PlaneStride:][:n] }

// Clear makes the first rows and columns of every plane zeros.
func (p Planes[T]) Clear(rows, width int) {
	for c := range p.Count {
		for y := range rows {
			clear(p.At(0, y).Row(c, width))
		}
	}
}

// Colors returns 1 for a picture with a grey colour model, and 3 for any other.
func Colors(img image.Image) int {
	if model := colorModel(img); model == color.GrayModel || model == color.Gray16Model {
		return 1
	}
	return 3
}

// FullScale returns 65535 for a picture with a 16-bit colour model, and 255 for
// any other.
func FullScale(img image.Image) float64 {
	switch colorModel(img) {
	case color.Gray16Model, color.RGBA64Model, color.NRGBA64Model:
		return 65535
	}
	return 255
}

// colorModel passes over a palette, which would be allocated to make it a model.
func colorModel(img image.Image) color.Model {
	if _, ok := img.(*image.Paletted); ok {
		return color.NRGBAModel
	}
	return img.ColorModel()
}

// Memory returns the pixels of a picture of a standard type, or their luma. It
// returns nil for other types, of which one cannot know what they share, or
// whether several goroutines may use them.
func Memory(img image.Image) []byte {
	switch img := img.(type) {
	case *image.Gray:
		return img.Pix
	case *image.Gray16:
		return img.Pix
	case *image.RGBA:
		return img.Pix
	case *image.RGBA64:
		return img.Pix
	case *image.NRGBA:
		return img.Pix
	case *image.NRGBA64:
		return img.Pix
	case *image.Alpha:
		return img.Pix
	case *image.Alpha16:
		return img.Pix
	case *image.CMYK:
		return img.Pix
	case *image.Paletted:
		return img.Pix
	case *image.YCbCr:
		return img.Y
	case *image.NYCbCrA:
		return img.Y
	}
	return nil
}

// fitting returns set if width fills that many of its vectors, and else plain Go.
func fitting[T num.Float](set isa.Set, width, vectors int) isa.Set {
	if width < vectors*isa.Lanes[T](set) {
		return isa.Set{}
	}
	return set
}
