package picture

import (
	"bytes"
	"errors"
	"fmt"
	"image"
	"image/color"
	"io"
	"math"
	"slices"
)

// netpbm reads a PGM or PPM file, plain or binary.
type netpbm struct {
	rest                  []byte
	plain                 bool
	channels              int
	width, height, maxval int
}

const whiteSpace = " \t\n\v\f\r"

func openNetpbm(data []byte) (*netpbm, error) {
	n := &netpbm{rest: data[2:], plain: data[1] <= '3', channels: 1}
	if data[1] == '3' || data[1] == '6' {
		n.channels = 3
	}
	for _, field := range []*int{&n.width, &n.height, &n.maxval} {
		var ok bool
		if *field, ok = n.number(); !ok {
			return nil, errors.New("its header is damaged")
		}
	}
	if n.maxval < 1 || n.maxval > math.MaxUint16 {
		return nil, fmt.Errorf("its largest value, %d, is not between 1 and 65535", n.maxval)
	}
	return n, nil
}

// number takes a decimal number after any white space and comments.
func (n *netpbm) number() (value int, ok bool) {
	for n.rest = bytes.TrimLeft(n.rest, whiteSpace); n.skipComment(); {
		n.rest = bytes.TrimLeft(n.rest, whiteSpace)
	}
	for ; len(n.rest) > 0 && n.rest[0]-'0' <= 9; n.rest = n.rest[1:] {
		if value >= math.MaxInt32/10 {
			return 0, false
		}
		value, ok = 10*value+int(n.rest[0]-'0'), true
	}
	return value, ok
}

// skipComment moves to the end of the line if a comment starts here.
func (n *netpbm) skipComment() bool {
	end := -1
	if len(n.rest) > 0 && n.rest[0] == '#' {
		end = bytes.IndexAny(n.rest, "\r\n")
	}
	n.rest = n.rest[max(end, 0):]
	return end > 0
}

// depth returns the bytes in one sample.
func (n *netpbm) depth() int { return 1 + min(n.maxval>>8, 1) }

// samples returns the raster as big-endian samples.
func (n *netpbm) samples() ([]byte, error) {
	count := n.width * n.height * n.channels
	if n.plain {
		return n.plainSamples(count)
	}
	// One byte ends the header, and the next is a pixel whatever it looks like.
	// Only the size can show that Windows wrote two.
	size, gap := count*n.depth(), 1
	n.skipComment()
	if len(n.rest) >= size+2 && bytes.HasPrefix(n.rest, []byte("\r\n")) {
		gap = 2
	}
	if len(n.rest) < gap+size {
		return nil, fmt.Errorf("it is cut short: %dx%d pixels need %d bytes, and it holds %d", n.height, n.width, size, max(len(n.rest)-gap, 0))
	}
	raster := n.rest[gap : gap+size]
	n.rest = n.rest[gap+size:]
	return raster, nil
}

func (n *netpbm) plainSamples(count int) (raster []byte, err error) {
	for i := range count {
		v, ok := n.number()
		if !ok || v > n.maxval {
			return nil, fmt.Errorf("value %d of %d is absent, or not a number from 0 to %d", i+1, count, n.maxval)
		}
		if n.depth() == 2 {
			raster = append(raster, byte(v>>8))
		}
		raster = append(raster, byte(v))
	}
	if _, more := n.number(); more {
		return nil, fmt.Errorf("it holds more than the %d values that its header claims", count)
	}
	return raster, nil
}

func netpbmConfig(data []byte) (image.Config, error) {
	n, err := openNetpbm(data)
	if err != nil {
		return image.Config{}, err
	}
	c := image.Config{ColorModel: color.GrayModel, Width: n.width, Height: n.height}
	if n.channels == 3 {
		c.ColorModel = color.RGBAModel
	}
	return c, nil
}

// decodeNetpbm keeps the values as stored, whatever the header's largest value.
func decodeNetpbm(data []byte) (image.Image, error) {
	n, err := openNetpbm(data)
	if err != nil {
		return nil, err
	}
	pix, err := n.samples()
	if err != nil {
		return nil, err
	}
	if bytes.HasPrefix(bytes.TrimLeft(n.rest, whiteSpace), data[:2]) {
		return nil, errFrames
	}
	bounds, depth := image.Rect(0, 0, n.width, n.height), n.depth()
	if n.channels == 3 {
		rgba := make([]byte, 0, len(pix)/3*4)
		for rgb := range slices.Chunk(pix, 3*depth) {
			rgba = append(append(rgba, rgb...), "\xff\xff"[:depth]...)
		}
		pix = rgba
	}
	switch stride := len(pix) / n.height; {
	case n.channels == 1 && depth == 1:
		return &image.Gray{Pix: pix, Stride: stride, Rect: bounds}, nil
	case n.channels == 1:
		return &image.Gray16{Pix: pix, Stride: stride, Rect: bounds}, nil
	case depth == 1:
		return &image.RGBA{Pix: pix, Stride: stride, Rect: bounds}, nil
	default:
		return &image.RGBA64{Pix: pix, Stride: stride, Rect: bounds}, nil
	}
}

// encodeNetpbm writes a binary PGM for a grey picture, and else a binary PPM.
func encodeNetpbm(w io.Writer, img image.Image) error {
	magic, channels, maxval, bounds := "P6", 3, math.MaxUint8, img.Bounds()
	if isGray(img.ColorModel()) {
		magic, channels = "P5", 1
	}
	if isDeep(img) {
		maxval = math.MaxUint16
	}
	data := fmt.Appendf(nil, "%s\n%d %d\n%d\n", magic, bounds.Dx(), bounds.Dy(), maxval)
	for y := bounds.Min.Y; y < bounds.Max.Y; y++ {
		for x := bounds.Min.X; x < bounds.Max.X; x++ {
			r, g, b, _ := img.At(x, y).RGBA()
			for _, v := range []uint32{r, g, b}[:channels] {
				if data = append(data, byte(v>>8)); maxval > math.MaxUint8 {
					data = append(data, byte(v))
				}
			}
		}
	}
	_, err := w.Write(data)
	return err
}
