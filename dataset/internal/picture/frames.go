package picture

// The formats here may be animations, of which the libraries would give the first frame.

import (
	"bytes"
	"encoding/binary"
	"image"
	"image/draw"
	"image/gif"
	"image/png"
	"io"
	"math"

	"golang.org/x/image/riff"
	"golang.org/x/image/webp"
)

func decodePNG(data []byte) (img image.Image, exif []byte, err error) {
	for at := int64(8); at+12 <= int64(len(data)); at += 12 + int64(binary.BigEndian.Uint32(data[at:])) {
		switch name := string(data[at+4 : at+8]); {
		case name == "acTL" && binary.BigEndian.Uint32(data[at+8:]) > 1:
			return nil, nil, errFrames
		case name == "eXIf":
			exif = data[at+8:]
		}
	}
	img, err = png.Decode(bytes.NewReader(data))
	return img, exif, err
}

// decodeGIF stops at the first frame, where DecodeAll would hold every one.
func decodeGIF(data []byte) (img image.Image, exif []byte, err error) {
	r := bytes.NewReader(data)
	frame, err := gif.Decode(r)
	if err != nil {
		return nil, nil, err
	}
	// Extensions start with '!' and are runs of counted blocks; a frame starts with ','.
	at := len(data) - r.Len()
	for ; at < len(data) && data[at] == '!'; at++ {
		for at += 2; at < len(data) && data[at] != 0; {
			at += 1 + int(data[at])
		}
	}
	if at < len(data) && data[at] == ',' {
		return nil, nil, errFrames
	}
	c, _ := gif.DecodeConfig(bytes.NewReader(data)) // Decode has been here
	screen := image.Rect(0, 0, c.Width, c.Height)
	if frame.Bounds() == screen {
		return frame, nil, nil
	}
	canvas := image.NewNRGBA(screen)
	draw.Draw(canvas, frame.Bounds(), frame, frame.Bounds().Min, draw.Src)
	return canvas, nil, nil
}

func decodeWebP(data []byte) (img image.Image, exif []byte, err error) {
	_, chunks, err := riff.NewReader(bytes.NewReader(data))
	for err == nil {
		var name riff.FourCC
		var chunk io.Reader
		if name, _, chunk, err = chunks.Next(); string(name[:]) == "ANIM" {
			return nil, nil, errFrames
		} else if err == nil && string(name[:]) == "EXIF" {
			exif, err = io.ReadAll(chunk)
		}
	}
	switch img, err = webp.Decode(bytes.NewReader(data)); img := img.(type) {
	case *image.YCbCr:
		stretchLevels(img)
	case *image.NYCbCrA:
		stretchLevels(&img.YCbCr)
	}
	return img, exif, err
}

// stretchLevels gives lossy WebP, whose luma spans 16 to 235 and chroma 16 to 240
// (ITU-R BT.601), the full range that image.YCbCr stands for.
func stretchLevels(img *image.YCbCr) {
	stretch := func(plane []byte, from, to, span float64) {
		var levels [256]byte
		for v := range levels {
			levels[v] = byte(min(max(math.Round(to+(float64(v)-from)*255/span), 0), 255))
		}
		for i, v := range plane {
			plane[i] = levels[v]
		}
	}
	stretch(img.Y, 16, 0, 235-16)
	stretch(img.Cb, 128, 128, 240-16)
	stretch(img.Cr, 128, 128, 240-16)
}
