// Package picture reads and writes picture files.
//
// The standard library and x/image decode PNG, JPEG, GIF and WebP, and expand
// what TIFF compresses. The structure of TIFF, BMP and Netpbm is read here, since
// x/image refuses or misreads ordinary files of the first two and lacks the third.
package picture

import (
	"bytes"
	"errors"
	"fmt"
	"image"
	"image/color"
	"image/gif"
	"image/jpeg"
	"image/png"
	"io"
	"slices"
	"strings"

	"golang.org/x/image/bmp"
	"golang.org/x/image/webp"

	"github.com/simdist/simdist/internal/base/limit"
)

// A Picture is a file whose header has been read and checked.
type Picture struct {
	Pages, Height, Width int     // as stored, before any turn
	Channels             int     // as stored, less any opacity
	FullScale            float64 // the value of white, or 0 for floats and signed integers
	NoData               string  // the value that the file says is none
	Notes                []string
	Transparent          bool // Read has laid some of it over white

	name        string
	orientation int // as TIFF and Exif number them, or 0
	decode      func(page int) (page, error)
}

// A page is an image, or else samples that no type of image can hold.
type page struct {
	image   image.Image
	samples *raster
}

type format struct {
	name       string
	extensions []string
	magics     []string
	density    int  // the most pixels that one byte of a file can stand for
	deep       bool // it can hold 16 bits
	open       func(data []byte) (*Picture, error)
	encode     func(io.Writer, image.Image) error
}

var formats = []format{
	{"PNG", []string{".png"}, []string{"\x89PNG"}, 8 * limit.Deflate, true, library(png.DecodeConfig, decodePNG), png.Encode},
	{"JPEG", []string{".jpg", ".jpeg", ".jfif"}, []string{"\xff\xd8\xff"}, 1 << 10, false, library(jpeg.DecodeConfig, decodeJPEG), encodeJPEG},
	{"GIF", []string{".gif"}, []string{"GIF87a", "GIF89a"}, 1 << 12, false, library(gif.DecodeConfig, decodeGIF), encodeGIF},
	{"WebP", []string{".webp"}, []string{"RIFF????WEBP"}, 1 << 24, false, library(webp.DecodeConfig, decodeWebP), nil},
	{"BMP", []string{".bmp"}, []string{"BM"}, 1 << 12, false, openBMP, bmp.Encode},
	{"TIFF", []string{".tif", ".tiff", ".btf"}, []string{"II*\x00", "MM\x00*", "II+\x00", "MM\x00+"}, 1 << 15, true, openTIFF, encodeTIFF},
	{"PBM", []string{".pbm"}, []string{"P1", "P4"}, 8, false, openNetpbm, nil},
	{"PGM", []string{".pgm", ".pnm"}, []string{"P2", "P5"}, 1, true, openNetpbm, encodeNetpbm},
	{"PPM", []string{".ppm"}, []string{"P3", "P6"}, 1, true, openNetpbm, encodePPM},
	{"PAM", []string{".pam"}, []string{"P7"}, 1, true, openNetpbm, nil},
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
		if slices.ContainsFunc(f.magics, func(magic string) bool { return StartsWith(data, magic) }) {
			return &formats[i]
		}
	}
	return nil
}

// StartsWith reports whether data has the magic, in which ? stands for any byte.
func StartsWith(data []byte, magic string) bool {
	for i := range len(magic) {
		if i == len(data) || magic[i] != '?' && magic[i] != data[i] {
			return false
		}
	}
	return true
}

// HasExtension reports whether an extension such as ".png" names a format.
func HasExtension(extension string) bool { return byExtension(extension) != nil }

// HasMagic reports whether a file that starts with head is a picture.
func HasMagic(head []byte) bool {
	f := byContent(head)
	if f == nil || len(f.magics[0]) > 2 {
		return f != nil
	}
	_, err := f.open(head) // two letters could start a table
	return err == nil
}

// Open reads the header of a picture, whose format it takes from the content.
func Open(data []byte) (*Picture, error) {
	f := byContent(data)
	if f == nil {
		return nil, errors.New("not a PNG, JPEG, GIF, BMP, TIFF, WebP or Netpbm picture: save it as one of these")
	}
	p, err := f.open(data)
	switch {
	case err != nil:
	case p.Width < 1 || p.Height < 1:
		err = errors.New("it has no pixels")
	case float64(p.Pages)*float64(p.Width)*float64(p.Height) > float64(f.density)*float64(len(data)):
		err = fmt.Errorf("it is cut short: %d bytes cannot hold the %dx%d pixels that it claims", len(data), p.Height, p.Width)
	default:
		_, err = limit.Count("an item", limit.Item, p.Pages, p.Height, p.Width, p.Channels)
	}
	if err != nil {
		return nil, unreadable(f.name, err)
	}
	p.name = f.name
	return p, nil
}

// An unsupported feature is one that a sound file may have.
type unsupported string

func (u unsupported) Error() string { return "it has " + string(u) + ", which is not read" }

var (
	errCut    = errors.New("it is cut short")
	errHeader = errors.New("its header is damaged")
	errFrames = errors.New("it has several frames: save each to a file of its own, or all as the pages of a TIFF")
)

func unreadable(name string, err error) error {
	if errors.As(err, new(unsupported)) || errors.As(err, new(jpeg.UnsupportedError)) {
		err = fmt.Errorf("%w: save it as PNG, or its values as .npy", err)
	}
	return fmt.Errorf("cannot read the %s picture: %w", name, err)
}

// library opens a format that another package decodes. The decoder also returns
// any Exif data.
func library(config func(io.Reader) (image.Config, error), decode func([]byte) (image.Image, []byte, error)) func([]byte) (*Picture, error) {
	return func(data []byte) (*Picture, error) {
		c, err := config(bytes.NewReader(data))
		p := &Picture{Pages: 1, Height: c.Height, Width: c.Width, Channels: 3}
		if isGray(c.ColorModel) {
			p.Channels = 1
		}
		p.decode = func(int) (page, error) {
			img, exif, err := decode(data)
			p.orientation = exifOrientation(exif)
			return page{image: img}, err
		}
		return p, err
	}
}

func isGray(m color.Model) bool { return m == color.GrayModel || m == color.Gray16Model }

func isDeep(img image.Image) bool {
	m := img.ColorModel()
	return m == color.Gray16Model || m == color.RGBA64Model || m == color.NRGBA64Model
}
