// Package picture reads and writes picture files. The standard library and
// x/image do the coding, but for PGM and PPM; this package refuses what they
// would read in part or take too much memory for.
package picture

import (
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"image"
	"image/color"
	"image/draw"
	"image/gif"
	"image/jpeg"
	"image/png"
	"io"
	"slices"
	"strings"

	"golang.org/x/image/bmp"
	"golang.org/x/image/tiff"

	"github.com/simdist/simdist/grid"
	"github.com/simdist/simdist/internal/base/limit"
)

// A Picture is a decoded file. It has one channel if it is grey throughout,
// however it was stored, and else three.
type Picture[T grid.Float] struct {
	grid.Grid[T]
	Bits        int  // 8 or 16
	Transparent bool // some of it was laid over white
}

type format struct {
	name       string
	extensions []string
	magics     []string
	density    int  // the most pixels that one byte of a file can stand for
	deep       bool // it can hold 16 bits
	config     func(data []byte) (image.Config, error)
	decode     func(data []byte) (image.Image, error)
	encode     func(io.Writer, image.Image) error
}

var formats = []format{
	{"PNG", []string{".png"}, []string{"\x89PNG"}, 8 * limit.Deflate, true, fromBytes(png.DecodeConfig), decodePNG, png.Encode},
	{"JPEG", []string{".jpg", ".jpeg"}, []string{"\xff\xd8\xff"}, 1 << 10, false, fromBytes(jpeg.DecodeConfig), fromBytes(jpeg.Decode), encodeJPEG},
	{"GIF", []string{".gif"}, []string{"GIF87a", "GIF89a"}, 1 << 12, false, fromBytes(gif.DecodeConfig), decodeGIF, encodeGIF},
	{"BMP", []string{".bmp"}, []string{"BM"}, 8, false, fromBytes(bmp.DecodeConfig), fromBytes(bmp.Decode), bmp.Encode},
	{"TIFF", []string{".tif", ".tiff"}, []string{"II*\x00", "MM\x00*"}, 1 << 15, true, fromBytes(tiff.DecodeConfig), decodeTIFF, encodeTIFF},
	{"PGM", []string{".pgm", ".pnm"}, []string{"P2", "P5"}, 1, true, netpbmConfig, decodeNetpbm, encodeNetpbm},
	{"PPM", []string{".ppm"}, []string{"P3", "P6"}, 1, true, netpbmConfig, decodeNetpbm, encodePPM},
}

func byExtension(extension string) *format {
	for i, f := range formats {
		if slices.Contains(f.extensions, strings.ToLower(extension)) {
			return &formats[i]
		}
	}
	return nil
}

func byContent(data []byte) *format {
	for i, f := range formats {
		for _, magic := range f.magics {
			if bytes.HasPrefix(data, []byte(magic)) {
				return &formats[i]
			}
		}
	}
	return nil
}

// HasExtension reports whether an extension such as ".png" names a format.
func HasExtension(extension string) bool { return byExtension(extension) != nil }

// HasMagic reports whether a file that starts with head is a picture.
func HasMagic(head []byte) bool {
	f := byContent(head)
	if f == nil || len(f.magics[0]) > 2 {
		return f != nil
	}
	_, err := f.config(head) // two letters could start a table
	return err == nil
}

// Decode reads a picture, whose format it takes from the content. A grey one of
// 8 bits goes into room if that is just its size.
func Decode[T grid.Float](data []byte, room []T) (Picture[T], error) {
	f := byContent(data)
	if f == nil && (bytes.HasPrefix(data, []byte("II+\x00")) || bytes.HasPrefix(data, []byte("MM\x00+"))) {
		return Picture[T]{}, errors.New("the picture is a BigTIFF: save it as a plain TIFF or as PNG")
	}
	if f == nil {
		return Picture[T]{}, errors.New("not a PNG, JPEG, GIF, BMP, TIFF, PGM or PPM picture: save it as one of these")
	}
	img, err := f.read(data)
	if err != nil {
		if unsupported(err) {
			err = fmt.Errorf("%w: save it as PNG, or its values as .npy", err)
		}
		return Picture[T]{}, fmt.Errorf("cannot read the %s picture: %w", f.name, err)
	}
	size := img.Bounds().Size()
	if gray, ok := img.(*image.Gray); ok && len(room) == size.X*size.Y && len(room) == len(gray.Pix) {
		for i, v := range gray.Pix[:len(room)] {
			room[i] = T(v)
		}
		return Picture[T]{Grid: grid.Grid[T]{Shape: []int{size.Y, size.X}, Channels: 1, Data: room}, Bits: 8}, nil
	}
	p := Picture[T]{Grid: grid.FromImage[T](img), Bits: 8}
	if isDeep(img) {
		p.Bits = 16
	}
	if o, ok := img.(interface{ Opaque() bool }); ok {
		p.Transparent = !o.Opaque()
	}
	p.dropEqualChannels()
	return p, nil
}

func unsupported(err error) bool {
	return errors.As(err, new(tiff.UnsupportedError)) || errors.As(err, new(jpeg.UnsupportedError)) || errors.Is(err, bmp.ErrUnsupported)
}

func (f *format) read(data []byte) (image.Image, error) {
	c, err := f.config(data)
	switch {
	case err != nil:
		return nil, err
	case c.Width < 1 || c.Height < 1:
		return nil, errors.New("it has no pixels")
	case float64(c.Width)*float64(c.Height) > float64(f.density)*float64(len(data)):
		return nil, fmt.Errorf("it is cut short: %d bytes cannot hold the %dx%d pixels that it claims", len(data), c.Height, c.Width)
	}
	channels := 3
	if isGray(c.ColorModel) {
		channels = 1
	}
	n, err := limit.Count("an item", limit.Item, c.Height, c.Width, channels)
	if err != nil {
		return nil, err
	}
	if err := limit.Fits(8 * float64(n)); err != nil {
		return nil, err
	}
	img, err := f.decode(data)
	if p, ok := img.(*image.Paletted); ok && err == nil && int(slices.Max(p.Pix)) >= len(p.Palette) {
		return nil, errors.New("a pixel has no colour in the palette")
	}
	return img, err
}

func isGray(m color.Model) bool { return m == color.GrayModel || m == color.Gray16Model }

func isDeep(img image.Image) bool {
	m := img.ColorModel()
	return m == color.Gray16Model || m == color.RGBA64Model || m == color.NRGBA64Model
}

func (p *Picture[T]) dropEqualChannels() {
	if p.Channels != 3 {
		return
	}
	for rgb := range slices.Chunk(p.Data, 3) {
		if rgb[0] != rgb[1] || rgb[0] != rgb[2] {
			return
		}
	}
	gray := grid.New[T](p.Shape, 1)
	for i := range gray.Data {
		gray.Data[i] = p.Data[3*i]
	}
	p.Grid = gray
}

func fromBytes[R any](decode func(io.Reader) (R, error)) func([]byte) (R, error) {
	return func(data []byte) (R, error) { return decode(bytes.NewReader(data)) }
}

var errFrames = errors.New("it has several pages or frames: save each to a file of its own, or the stack as .npy")

func decodePNG(data []byte) (image.Image, error) {
	for at := int64(8); at+12 <= int64(len(data)); at += 12 + int64(binary.BigEndian.Uint32(data[at:])) {
		if string(data[at+4:at+8]) == "acTL" && binary.BigEndian.Uint32(data[at+8:]) > 1 {
			return nil, errFrames
		}
	}
	return png.Decode(bytes.NewReader(data))
}

// decodeGIF stops at the first frame, where DecodeAll would hold every one.
func decodeGIF(data []byte) (image.Image, error) {
	r := bytes.NewReader(data)
	frame, err := gif.Decode(r)
	if err != nil {
		return nil, err
	}
	// Extensions start with '!' and are runs of counted blocks; a frame starts with ','.
	at := len(data) - r.Len()
	for ; at < len(data) && data[at] == '!'; at++ {
		for at += 2; at < len(data) && data[at] != 0; {
			at += 1 + int(data[at])
		}
	}
	if at < len(data) && data[at] == ',' {
		return nil, errFrames
	}
	c, _ := gif.DecodeConfig(bytes.NewReader(data)) // Decode has been here
	screen := image.Rect(0, 0, c.Width, c.Height)
	if frame.Bounds() == screen {
		return frame, nil
	}
	canvas := image.NewNRGBA(screen)
	draw.Draw(canvas, frame.Bounds(), frame, frame.Bounds().Min, draw.Src)
	return canvas, nil
}
