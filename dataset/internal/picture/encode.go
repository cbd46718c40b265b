package picture

import (
	"fmt"
	"image"
	"image/color"
	"image/draw"
	"image/gif"
	"image/jpeg"
	"io"

	"golang.org/x/image/tiff"

	"github.com/simdist/simdist/grid"
)

// Encode writes g in the format that the extension names.
func Encode[T grid.Float](w io.Writer, extension string, g grid.Grid[T], bits int) error {
	f := byExtension(extension)
	if f == nil || f.encode == nil {
		return fmt.Errorf("%q is no picture format that is written: use .png, .tif, .pgm, .ppm, .bmp, .gif or .jpg", extension)
	}
	if bits == 16 && !f.deep {
		return fmt.Errorf("a %s picture cannot hold 16 bits: use .png or .tif", f.name)
	}
	if extension == ".pgm" && g.NumChannels() > 1 {
		return fmt.Errorf("a PGM picture cannot hold %d channels: use .ppm or .png", g.Channels)
	}
	img, err := grid.ToImage(g, bits)
	if err != nil {
		return err
	}
	return f.encode(w, img)
}

func encodeJPEG(w io.Writer, img image.Image) error {
	return jpeg.Encode(w, img, &jpeg.Options{Quality: 95})
}

func encodeTIFF(w io.Writer, img image.Image) error {
	return tiff.Encode(w, img, &tiff.Options{Compression: tiff.Deflate})
}

// encodeGIF keeps every level of grey, which the default palette would dither.
func encodeGIF(w io.Writer, img image.Image) error {
	if gray, ok := img.(*image.Gray); ok {
		levels := make(color.Palette, 256)
		for i := range levels {
			levels[i] = color.Gray{Y: uint8(i)}
		}
		img = &image.Paletted{Pix: gray.Pix, Stride: gray.Stride, Rect: gray.Rect, Palette: levels}
	}
	return gif.Encode(w, img, nil)
}

// encodePPM writes three channels even for a grey picture.
func encodePPM(w io.Writer, img image.Image) error {
	var canvas draw.Image = image.NewRGBA(img.Bounds())
	if isDeep(img) {
		canvas = image.NewRGBA64(img.Bounds())
	}
	draw.Draw(canvas, img.Bounds(), img, img.Bounds().Min, draw.Src)
	return encodeNetpbm(w, canvas)
}
