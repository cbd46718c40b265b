package picture

import (
	"bytes"
	"encoding/binary"
	"image"
	"io"
	"slices"

	"golang.org/x/image/tiff"
)

// Tags and values of TIFF 6.0.
const (
	compressionTag = 259
	photometricTag = 262
	samplesTag     = 277
	planarTag      = 284

	fax3, fax4   = 3, 4
	blackIsZero  = 1
	planeByPlane = 2
)

// decodeTIFF makes up for what x/image overlooks: further pages, colours stored
// plane by plane, and fax coding in which 0 is black.
func decodeTIFF(data []byte) (image.Image, error) {
	tags, err := shortTags(data)
	if err != nil {
		return nil, err
	}
	if tags[planarTag] == planeByPlane && tags[samplesTag] > 1 {
		return nil, tiff.UnsupportedError("colours stored plane by plane")
	}
	img, err := tiff.Decode(bytes.NewReader(data))
	fax := tags[compressionTag] == fax3 || tags[compressionTag] == fax4
	if gray, ok := img.(*image.Gray); ok && fax && tags[photometricTag] == blackIsZero {
		for i, v := range gray.Pix {
			gray.Pix[i] = ^v
		}
	}
	return img, err
}

// shortTags returns the first 16 bits of each tag of a file of one page.
func shortTags(data []byte) (map[uint16]uint16, error) {
	const entrySize = 12
	var order binary.ByteOrder = binary.LittleEndian
	if data[0] == 'M' {
		order = binary.BigEndian
	}
	directory := data[order.Uint32(data[4:]):] // DecodeConfig has been here
	end := 2 + entrySize*int(order.Uint16(directory))
	if end+4 > len(directory) {
		return nil, io.ErrUnexpectedEOF
	}
	if order.Uint32(directory[end:]) != 0 {
		return nil, errFrames
	}
	tags := map[uint16]uint16{}
	for entry := range slices.Chunk(directory[2:end], entrySize) {
		tags[order.Uint16(entry)] = order.Uint16(entry[8:])
	}
	return tags, nil
}
